package evaluate

import (
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lang/languages"
	"audit/internal/lookup"
	"audit/internal/syntax/decl"
	"audit/ledger"
)

// The first release gave one ruling on each H1 or H2 chapter. It did not have to quote the
// page, and it could quote a declaration as it was shown and not as it is written.

// isOfChapter reports whether the ruling is of that release.
func isOfChapter(r *ledger.Ruling) bool { return !strings.Contains(r.Hash, hashJoint) }

// chapterSeed places a ruling that quotes no words of its page. It returns nil if the
// chapter has changed, or the code that was quoted.
func (s *stored) chapterSeed(x *index.Index, passages []*ledger.Finding) *detect.Seed {
	const chapterLevel = 2
	was := s.Places[0]
	page := x.File(was.Path)
	if page == nil || !s.quotesStand(x) {
		return nil
	}
	for _, chapter := range page.Document().Sections(chapterLevel) {
		var texts []string
		for _, b := range chapter.Blocks[min(1, len(chapter.Blocks)-1):] {
			texts = append(texts, b.Text)
		}
		if mark := detect.Digest(texts...); s.HasMark(mark) {
			return &detect.Seed{
				Key: detect.Digest("section", was.Path, chapter.Title()), Marks: []string{mark},
				Locations: []detect.Location{{Path: was.Path, StartLine: chapter.Line, EndLine: chapter.EndLine, Symbol: chapter.Title()}},
				Review:    detect.Proved, Case: ruled{passages[0].Rule},
			}
		}
	}
	return nil
}

// foretells reports whether a ruling that quotes no words of its page is of the same fault:
// one in its chapter that rests on the same code.
func (s *stored) foretells(x *index.Index, passage *ledger.Finding, found fault) bool {
	if s.passage != nil || !isOfChapter(s.ruling) || !s.ruling.Actionable || !isUnder(x, passage.Locations[0], s.Places[0].Symbol) {
		return false
	}
	for _, was := range s.ruling.Quotes {
		for _, now := range found.ruling.Quotes[1:] {
			if lookup.Find(was.Text, now.Text) > 0 || lookup.Find(now.Text, was.Text) > 0 {
				return true
			}
		}
	}
	return false
}

// declarationsOf writes a file's declarations as that release showed them.
func declarationsOf(f *index.File) string {
	var text strings.Builder
	var write func([]decl.Decl)
	write = func(decls []decl.Decl) {
		for _, d := range decls {
			text.WriteString(d.Doc + "\n" + d.Signature)
			if !strings.Contains(d.Signature, d.Value) {
				text.WriteString(" = " + d.Value)
			}
			for _, member := range d.Members {
				text.WriteString("\n" + member.Signature)
			}
			write(d.Members)
		}
	}
	write(languages.Declarations(f))
	return text.String()
}
