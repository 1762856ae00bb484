package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lookup"
	"audit/internal/phrase"
	"audit/ledger"
)

// A passage's own ruling is never actionable. It records which text and code the model saw,
// so that they are not paid for again. Each fault is a finding of its own, which stands
// for as long as its quotes do.

const (
	// hashJoint stands between the hashes of a passage's text and of its code.
	hashJoint = "."
	// faulty is the category of a passage in which faults were found.
	faulty = "faulty"
)

// IsSuperseded reports whether the finding is a passage whose faults are reported in its place.
func IsSuperseded(f *ledger.Finding) bool { return f.Category == faulty && !f.Actionable }

// recallPassage goes by the text alone. Finding the code is costly, and only a model could use the result.
func recallPassage(x *index.Index, f *ledger.Finding, passage detect.Passage) {
	f.Rule = f.Seed.Case.Judge().Rule
	switch {
	case f.Ruling == nil:
	case strings.HasPrefix(f.Ruling.Hash, passage.Wording()+hashJoint):
		apply(x, f)
	default:
		f.Ruling = nil
	}
}

// fault is a false claim in a passage.
type fault struct {
	ruling *ledger.Ruling
	words  lookup.Match // in the page
}

func (j *Judge) readPassage(t *task, first answer) (verdict, error) {
	var faults []fault
	for i, a := range append([]answer{first}, first.More...) {
		if i > 0 {
			a.Actionable, a.Rationale = new(t.prompt.actionable[a.Category]), cmp.Or(a.Rationale, a.Summary)
		}
		if err := a.check(t.prompt); err != nil {
			return verdict{}, err
		}
		if !*a.Actionable {
			continue
		}
		found, err := j.readFault(t, a)
		if err != nil {
			return verdict{}, err
		}
		if !slices.ContainsFunc(faults, func(other fault) bool { return overlap(other.words, found.words) }) {
			faults = append(faults, found)
		}
	}
	own := first
	if len(faults) > 0 {
		own = answer{Category: faulty, Actionable: new(false), Severity: detect.Low}
		own.Summary = "Judged, and found to have " + phrase.Count(len(faults), "fault")
	}
	own.Quotes = nil
	return verdict{j.rulingOf(t, own), faults}, nil
}

func overlap(a, b lookup.Match) bool { return a.Start < b.End && b.Start < a.End }

// readFault finds the answer's quotes, and rewrites them as the files have them, that of the passage first.
func (j *Judge) readFault(t *task, a answer) (found fault, err error) {
	at := t.finding.Locations[0]
	page := lookup.Quotable(j.Index, at.Path)
	var claims, proofs []ledger.Quote
	for _, quote := range a.Quotes {
		matches := matchesInPage(page, quote.Text)
		i := slices.IndexFunc(matches, func(m lookup.Match) bool { return at.StartLine <= m.EndLine && m.Line <= at.EndLine })
		code := t.codeQuotes(j.Index, quote)
		switch isOfPage := len(code) == 0 || quote.Path == at.Path; {
		case isOfPage && i >= 0 && claims == nil:
			found.words = matches[i]
			claims = []ledger.Quote{{Path: at.Path, Text: wholeWords(page, matches[i])}}
		case isOfPage && len(matches) > 0: // no proof, and not needed to place the fault
		case len(code) == 0:
			return found, errInvented(quote)
		default:
			proofs = append(proofs, code...)
		}
	}
	switch {
	case claims == nil:
		return found, errors.New("a fault does not quote the false words of the passage")
	case proofs == nil:
		return found, errors.New("a fault does not quote the code that contradicts the passage")
	}
	a.Quotes = slices.Compact(append(claims, proofs...))
	found.ruling = j.rulingOf(t, a)
	return found, nil
}

// codeQuotes returns what a quote of code stands for. One that spans a gap in an excerpt gives its lines.
func (t *task) codeQuotes(x *index.Index, quote ledger.Quote) (quotes []ledger.Quote) {
	code := t.brief.Exhibits[1:]
	shows := func(e detect.Exhibit) bool { return e.At.Path != "" && lookup.Find(e.Text, quote.Text) > 0 }
	if lookup.Quoted(x, quote.Path, quote.Text) == 0 || quote.Path == t.finding.Locations[0].Path {
		i := slices.IndexFunc(code, shows)
		if i < 0 {
			return nil
		}
		quote.Path = code[i].At.Path
	}
	text, parts := lookup.Quotable(x, quote.Path), []string{quote.Text}
	if lookup.Find(text, quote.Text) == 0 {
		parts = strings.Split(quote.Text, "\n")
	}
	for _, part := range parts {
		if matches := lookup.Matches(text, part); len(matches) > 0 {
			quotes = append(quotes, ledger.Quote{Path: quote.Path, Text: unique(text, matches, code)})
		}
	}
	if quotes == nil { // it is from a diff, and so will not be stored
		return []ledger.Quote{quote}
	}
	return quotes
}

// unique widens a quote that stands in several places until it names the one that the model saw.
// Otherwise it would seem to stand after that place had changed.
func unique(text string, matches []lookup.Match, shown []detect.Exhibit) string {
	const maxWidening = 4 // lines on each side
	if len(matches) == 1 {
		return wholeWords(text, matches[0])
	}
	lines := strings.Split(text, "\n")
	wasShown := func(line string) bool {
		return slices.ContainsFunc(shown, func(e detect.Exhibit) bool { return lookup.Find(e.Text, line) > 0 })
	}
	around := func(m lookup.Match, n int) []string { return lines[max(0, m.Line-1-n):min(len(lines), m.EndLine+n)] }
	familiarity := func(m lookup.Match) (n int) {
		for _, line := range around(m, maxWidening) {
			if wasShown(line) {
				n++
			}
		}
		return n
	}
	seen := slices.MaxFunc(matches, func(a, b lookup.Match) int { return familiarity(a) - familiarity(b) })
	for n := range maxWidening + 1 {
		if wider := strings.TrimSpace(strings.Join(around(seen, n), "\n")); len(lookup.Matches(text, wider)) == 1 {
			return wider
		}
	}
	return wholeWords(text, seen)
}

// wholeWords returns the matched text, or the start of a long one, with no word cut in two.
func wholeWords(text string, m lookup.Match) string {
	start := m.Start
	end := start + len(fmt.Sprintf("%.*s", maxQuoteRunes, text[m.Start:m.End]))
	for splitsWord(text, start) {
		start--
	}
	for splitsWord(text, end) {
		end++
	}
	return text[start:end]
}

// splitsWord reports whether the offset lies within a name or a number.
func splitsWord(text string, offset int) bool {
	if offset <= 0 || offset >= len(text) {
		return false
	}
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	inWord := func(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|' ' && c|' ' <= 'z' }
	isFraction := isDigit(text[offset-1]) && text[offset] == '.' && offset+1 < len(text) && isDigit(text[offset+1])
	return isFraction || inWord(text[offset-1]) && inWord(text[offset])
}

// settleFaults makes findings of a passage's faults. One that is already known keeps its id and its decision.
func (r *round) settleFaults(passage *ledger.Finding, v verdict) {
	book := cmp.Or(r.Ledger, new(ledger.Ledger))
	known := storedFaults(r.Index, book, []*ledger.Finding{passage})
	for _, found := range v.faults {
		i := slices.IndexFunc(known, func(s *stored) bool { return s.passage != nil && overlap(s.words, found.words) })
		if i < 0 {
			i = slices.IndexFunc(known, func(s *stored) bool { return s.foretells(r.Index, passage, found) })
		}
		id := ""
		if i >= 0 {
			same := known[i]
			known = slices.Delete(known, i, i+1)
			if same.stands || same.passage == nil && same.chapterSeed(r.Index, []*ledger.Finding{passage}) != nil {
				continue
			}
			id = same.ID
		}
		f := book.Adopt(passage.Family, id, found.seed(r.Index, passage))
		f.Rule = passage.Rule
		r.store(&f, found.ruling)
		r.tally.Faults = append(r.tally.Faults, f)
	}
	// An edit elsewhere in the passage is no reason to doubt a fault. Other code or another model is.
	if passage.Ruling == nil {
		return
	}
	for _, f := range r.findings {
		unconfirmed := slices.ContainsFunc(known, func(s *stored) bool { return s.ID == f.ID && s.passage != nil })
		if unconfirmed && f.Status != ledger.Accepted {
			withdrawal := *v.ruling
			withdrawal.Category, withdrawal.Summary = "accurate", "No longer found: "+f.Summary
			r.store(f, &withdrawal)
		}
	}
}

// ruled is the case of a fault, of which there is only the model's ruling.
type ruled struct{ rule string }

func (r ruled) Judge() detect.Verdict { return detect.Verdict{Rule: r.rule} }
func (ruled) Brief() detect.Brief     { return detect.Brief{} }

func (f fault) seed(x *index.Index, passage *ledger.Finding) *detect.Seed {
	at := passage.Locations[0]
	at.StartLine, at.EndLine = f.words.Line, f.words.EndLine
	page := lookup.Quotable(x, at.Path)
	if at.StartLine == at.EndLine {
		at.StartColumn = f.words.Start - strings.LastIndexByte(page[:f.words.Start], '\n')
		at.EndColumn = at.StartColumn + f.words.End - f.words.Start
	}
	quote := page[f.words.Start:f.words.End]
	return &detect.Seed{
		Key:   detect.Digest("fault", passage.Seed.Key, strings.Join(strings.Fields(quote), " ")),
		Quote: quote, Locations: []detect.Location{at}, Review: detect.Proved, Case: ruled{passage.Rule},
	}
}
