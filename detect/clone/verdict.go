package clone

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/internal/phrase"
)

// Caps on what one verdict spells out. The rest is counted.
const (
	shownCopies = 4
	shownItems  = 6
	shownEdits  = 3
	shownChars  = 80
)

// Judge says how the copies differ and what to do about them.
func (c *clone) Judge() detect.Verdict {
	why := c.dismissal
	v := detect.Verdict{Category: c.category(), Rule: c.rule().Name, Actionable: why == "", Severity: c.severity()}
	v.Summary = fmt.Sprintf("%d %s copies of %s", len(c.copies), v.Category, c.subject())
	if !v.Actionable {
		v.Evidence = c.contrast(c.parts[0], 0, c.locate(c.parts[0].Copies[0]), 0)
		v.Rationale, v.Proposal = string(why), "Leave the copies as they are."
		return v
	}
	v.Evidence = c.evidence()
	v.Rationale = fmt.Sprintf("The copies share %s of logic, so a fix to one is needed in every other.",
		phrase.Count(c.total(func(p *part) int { return p.best.LogicLines }), "line"))
	v.Proposal = fmt.Sprintf("%s That saves about %s.", c.remedy(), phrase.Count(c.total((*part).saved), "line"))
	return v
}

func (c *clone) rule() detect.Rule {
	if slices.ContainsFunc(c.parts, func(p *part) bool { return p.function }) {
		return copiedFunction
	}
	return copiedBlock
}

func (c *clone) category() string {
	category := "exact"
	for _, p := range c.parts {
		for i := range p.Diffs {
			if d := &p.Diffs[i]; len(d.Edits) > 0 {
				return "near-miss"
			} else if slices.ContainsFunc(d.Swaps, func(s match.Swap) bool { return !c.namesFunction(p, s) }) {
				category = "renamed"
			}
		}
	}
	return category
}

// namesFunction reports whether the swap is of the copied function's own name,
// which two copies in one scope cannot share.
func (c *clone) namesFunction(p *part, s match.Swap) bool {
	name, _, _ := c.function(p.Copies[0])
	return s.A.Hash() == name.Hash()
}

// subject names the copies without line numbers, as the ledger keeps it.
func (c *clone) subject() string {
	var names []string
	for _, at := range c.copies[:min(len(c.copies), 4*shownCopies)] {
		l := c.locate(at)
		if l.Symbol == "" || len(c.parts) > 1 {
			l.Symbol = l.Path
		}
		if !slices.Contains(names, l.Symbol) {
			names = append(names, l.Symbol)
		}
	}
	if len(names) > shownCopies {
		names = append(names[:shownCopies-1], "others")
	}
	if len(c.parts) == 1 && c.parts[0].function {
		return phrase.List(names)
	}
	return "code in " + phrase.List(names)
}

func (c *clone) evidence() []string {
	var lines []string
	for _, p := range c.parts[:min(len(c.parts), shownItems)] {
		first := c.locate(p.Copies[0])
		for i := range min(len(p.Diffs), max(shownCopies/len(c.parts), 1)) {
			lines = append(lines, c.contrast(p, i, first, shownEdits)...)
		}
	}
	if more := len(c.parts) - shownItems; more > 0 {
		lines = append(lines, "and "+phrase.Count(more, "more piece"))
	}
	return lines
}

// contrast sets the copy after i against the first.
func (c *clone) contrast(p *part, i int, first detect.Location, edits int) []string {
	d, other := &p.Diffs[i], p.Copies[i+1]
	line := c.locate(other).String() + " repeats " + phrase.Count(d.Lines, "line") + " of " + first.String()
	if len(d.Swaps) > 0 {
		swaps := make([]string, len(d.Swaps))
		for n, swap := range d.Swaps[:min(len(swaps), shownItems)] {
			swaps[n] = c.spell(other, swap.B) + " for " + c.spell(p.Copies[0], swap.A)
		}
		line += ", with " + phrase.List(capped(swaps))
	}
	lines := []string{line}
	for _, edit := range d.Edits[:min(len(d.Edits), edits)] {
		switch {
		case edit.A.Start == edit.A.End:
			lines = append(lines, "only "+c.cite(edit.B))
		case edit.B.Start == edit.B.End:
			lines = append(lines, "only "+c.cite(edit.A))
		case c.content(edit.A) == c.content(edit.B):
			lines = append(lines, c.cite(edit.B)+" as in the other copy, although a name in it is swapped elsewhere")
		default:
			lines = append(lines, c.cite(edit.B)+" where "+c.cite(edit.A))
		}
	}
	if more := len(d.Edits) - edits; more > 0 {
		lines = append(lines, "they differ in "+phrase.Count(len(d.Edits), "place")+" in all")
	}
	return lines
}

// cite quotes the start of a span.
func (s *survey) cite(at match.Span) string {
	l := s.locate(at)
	text := strings.TrimSpace(s.files[at.Source].Lines(l.StartLine, l.StartLine))
	if l.EndLine > l.StartLine {
		text += " …"
	}
	return l.String() + " has `" + clip(text) + "`"
}

func (s *survey) spell(in match.Span, name stmt.Name) string {
	text, _, cut := strings.Cut(strings.ToValidUTF8(string(name.Text(s.files[in.Source].Text())), ""), "\n")
	if cut || name.Long() {
		text += "…"
	}
	return text
}

func clip(text string) string {
	if len(text) <= shownChars {
		return text
	}
	end := shownChars
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func capped(items []string) []string {
	if more := len(items) - shownItems; more > 0 {
		return append(items[:shownItems], fmt.Sprint(more, " more"))
	}
	return items
}

func noun(n int, thing string) string {
	if n == 1 {
		return "a " + thing
	}
	return thing + "s"
}
