package evaluate

import (
	"path"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lookup"
	"audit/ledger"
)

// stored is the ledger's entry for a fault, with what has become of its quotes.
type stored struct {
	ledger.Entry
	fault
	passage *ledger.Finding // that has the false words; nil if they are gone
	stands  bool            // the code's quotes are there too
}

// RecallFaults returns a finding for each stored fault in one family's passages whose quotes all
// still stand. It also returns how many open ones have ended.
func RecallFaults(x *index.Index, book *ledger.Ledger, findings []ledger.Finding) (faults []ledger.Finding, ended int) {
	var passages []*ledger.Finding
	for i := range findings {
		if _, ok := findings[i].Seed.Case.(detect.Passage); ok {
			passages = append(passages, &findings[i])
		}
	}
	for _, s := range storedFaults(x, book, passages) {
		var seed *detect.Seed
		switch {
		case s.stands:
			seed = s.seed(x, s.passage)
		case s.passage == nil && isOfChapter(s.ruling):
			seed = s.chapterSeed(x, passages)
		}
		if seed != nil {
			f := book.Adopt(s.Family(), s.ID, seed)
			f.Verdict, f.Ruling = seed.Case.Judge(), s.ruling
			apply(x, &f)
			faults = append(faults, f)
			continue
		}
		if s.Status == ledger.Open {
			ended++
		}
		// The claim may be as false of the new code, even where that lies outside the passage's brief.
		if s.passage != nil && s.Status != ledger.Resolved {
			s.passage.Verdict, s.passage.JudgedBy, s.passage.Ruling = detect.Verdict{Rule: s.passage.Rule}, "", nil
		}
	}
	return faults, ended
}

// storedFaults returns the faults that the ledger has for the passages' pages, or for pages that may have moved there.
func storedFaults(x *index.Index, book *ledger.Ledger, passages []*ledger.Finding) (faults []*stored) {
	if len(passages) == 0 {
		return nil
	}
	for _, e := range book.Entries() {
		if e.Family() != passages[0].Family || e.Ruling == nil || !e.Ruling.Actionable && !isOfChapter(e.Ruling) {
			continue
		}
		was := e.Places[0]
		moved := x.File(was.Path) == nil
		nearby := slices.DeleteFunc(slices.Clone(passages), func(p *ledger.Finding) bool { return !moved && p.Locations[0].Path != was.Path })
		if len(nearby) > 0 {
			s := &stored{Entry: e, fault: fault{ruling: new(*e.Ruling)}}
			s.ruling.Quotes = slices.Clone(e.Ruling.Quotes)
			s.locate(x, nearby)
			faults = append(faults, s)
		}
	}
	return faults
}

// locate looks for the false words under their old heading, or anywhere if the page no longer has that.
func (s *stored) locate(x *index.Index, passages []*ledger.Finding) {
	was := s.Places[0]
	i := slices.IndexFunc(s.ruling.Quotes, func(q ledger.Quote) bool { return q.Path == was.Path })
	if i < 0 || !s.ruling.Actionable {
		return
	}
	moved := x.File(was.Path) == nil
	var matches []lookup.Match
	var page string
	for _, p := range passages {
		at := p.Locations[0]
		if at.Path != page {
			page, matches = at.Path, s.places(lookup.Quotable(x, at.Path), s.ruling.Quotes[i].Text)
		}
		j := slices.IndexFunc(matches, func(m lookup.Match) bool { return at.StartLine <= m.EndLine && m.Line <= at.EndLine })
		if j >= 0 && (isUnder(x, at, was.Symbol) || !moved && !hasHeading(x, page, was.Symbol)) {
			s.passage, s.words, s.ruling.Quotes[i].Path = p, matches[j], page
			s.stands = s.quotesStand(x)
			return
		}
	}
}

func isUnder(x *index.Index, at detect.Location, title string) bool {
	for _, heading := range x.File(at.Path).Document().Trail(at.StartLine) {
		if heading.Plain() == title {
			return true
		}
	}
	return at.Symbol == title
}

func hasHeading(x *index.Index, page, title string) bool {
	const deepestHeading = 6
	for _, section := range x.File(page).Document().Sections(deepestHeading) {
		if section.Title() == title {
			return true
		}
	}
	return false
}

// places returns where a quote stands, and not as part of a longer name or number.
func (s *stored) places(text, quote string) []lookup.Match {
	matches := lookup.Matches(text, quote)
	if isOfChapter(s.ruling) {
		return matches // it may have been stored with a word cut in two
	}
	return slices.DeleteFunc(matches, func(m lookup.Match) bool { return splitsWord(text, m.Start) || splitsWord(text, m.End) })
}

// quotesStand looks for each quote in its file, and follows one whose file has moved.
func (s *stored) quotesStand(x *index.Index) bool {
	for i := range s.ruling.Quotes {
		quote := &s.ruling.Quotes[i]
		has := func(f *index.File) bool {
			if path.Ext(f.Path) != path.Ext(quote.Path) {
				return false
			}
			inFile := len(s.places(lookup.Quotable(x, f.Path), quote.Text)) > 0
			return inFile || isOfChapter(s.ruling) && lookup.Find(declarationsOf(f), quote.Text) > 0
		}
		files := x.Files()
		if f := x.File(quote.Path); f != nil {
			files = []*index.File{f}
		}
		home := slices.IndexFunc(files, has)
		if home < 0 {
			return false
		}
		quote.Path = files[home].Path
	}
	return true
}
