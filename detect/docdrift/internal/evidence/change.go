package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"audit/detect"
	"audit/detect/index"
)

const (
	diffContext = 3
	// tellingRarity is that of a name which one piece in 64 has. An edit to a line with a
	// commoner one says nothing of a passage that has it too.
	tellingRarity = 7
)

// Edit is a run of changed lines in a source file.
type Edit struct {
	path   string
	now    span   // its lines after the change, or those around it if it only removes
	owners []term // the declarations that it changes
	names  []term // on the lines that it adds and removes
	diff   string
}

// Edits lists what a change did to the source.
func Edits(before, after *index.Index, paths []string) (edits []Edit) {
	for _, name := range paths {
		was, now := versionOf(before, name), versionOf(after, name)
		diff, err := udiff.ToUnifiedDiff(name, name, was.text, udiff.Lines(was.text, now.text), 0)
		if err != nil {
			continue // only for edits that do not fit the text
		}
		shift := 0
		for _, hunk := range diff.Hunks {
			removed := 0
			for _, l := range hunk.Lines {
				if l.Kind == udiff.Delete {
					removed++
				}
			}
			added := len(hunk.Lines) - removed
			from := span{hunk.FromLine, hunk.FromLine + removed - 1}
			to := span{hunk.FromLine + shift, hunk.FromLine + shift + added - 1}
			shift += added - removed
			if was.code(from) != now.code(to) {
				edits = append(edits, editOf(name, was, from, now, to))
			}
		}
	}
	return edits
}

// version is one side of a changed file. It is empty where there is no such source.
type version struct {
	*source
	text string
}

func versionOf(x *index.Index, name string) version {
	if f := x.File(name); isSource(x, f) {
		return version{read(f), string(f.Peek())}
	}
	return version{source: &source{lines: []line{{}}}}
}

func (s *source) within(at span) []line {
	first := min(max(at.first, 1), len(s.lines))
	return s.lines[first:max(first, min(at.last+1, len(s.lines)))]
}

// code returns the lines without their comments and layout.
func (s *source) code(at span) string {
	var words []string
	for _, l := range s.within(at) {
		if l.isCode {
			words = append(words, strings.Fields(l.text)...)
		}
	}
	return strings.Join(words, "")
}

func editOf(name string, was version, from span, now version, to span) Edit {
	e := Edit{path: name, now: span{min(to.first, to.last), max(to.first, to.last)}}
	for _, l := range slices.Concat(was.within(from), now.within(to)) {
		if l.owner != nil {
			e.owners = append(e.owners, termOf(l.owner.Name))
		}
		for _, name := range slices.Concat(l.names, l.calls) {
			e.names = append(e.names, termOf(name))
		}
	}
	var diff strings.Builder
	write := func(mark string, lines []line) {
		for _, l := range lines {
			fmt.Fprintf(&diff, "%s%.*s\n", mark, maxLine, l.text)
		}
	}
	diff.WriteString("@@")
	if changed := slices.Concat(now.within(to), was.within(from)); changed[0].owner != nil {
		diff.WriteString(" in " + changed[0].owner.Name)
	}
	diff.WriteString("\n")
	write(" ", now.within(span{to.first - diffContext, to.first - 1}))
	write("-", was.within(from))
	write("+", now.within(to))
	write(" ", now.within(span{to.last + 1, to.last + diffContext}))
	e.diff = diff.String()
	return e
}

// Diffs returns the edits to what the passage describes, as far as they fit in a number of bytes.
func (s *Selection) Diffs(edits []Edit, budget int) []detect.Exhibit {
	var exhibits []detect.Exhibit
	for _, e := range edits {
		if budget <= 0 || !s.describes(e) {
			continue
		}
		if len(exhibits) == 0 || exhibits[len(exhibits)-1].At.Path != e.path {
			at := detect.Location{Path: e.path, StartLine: max(e.now.first, 1), EndLine: e.now.last}
			exhibits = append(exhibits, detect.Exhibit{Label: "diff", At: at})
		}
		exhibits[len(exhibits)-1].Text += strings.ToValidUTF8(e.diff[:min(len(e.diff), budget)], "")
		budget -= len(e.diff)
	}
	return exhibits
}

// describes reports whether the passage names what the edit changes, or something that leans on that.
func (s *Selection) describes(e Edit) bool {
	if !s.query.Describes(e.path) {
		return false
	}
	named := func(t term) bool { return s.query.names[t] }
	telling := func(t term) bool { return named(t) && s.corpus.isTelling(t) }
	overlaps := func(p *piece) bool { return p.file.Path == e.path && p.first <= e.now.last && e.now.first <= p.last }
	return slices.ContainsFunc(e.owners, named) || slices.ContainsFunc(e.names, telling) || slices.ContainsFunc(s.close, overlaps)
}

// isTelling reports whether the term is a rare name that the repository declares, or no longer has.
func (c *Corpus) isTelling(t term) bool {
	postings := c.postings[t]
	isOurs := len(postings) == 0 || slices.ContainsFunc(postings, func(p posting) bool { return p.role >= continuation })
	return isOurs && c.rarity(len(postings)) >= tellingRarity
}
