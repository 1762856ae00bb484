package docsync

import (
	"fmt"
	"slices"
	"strings"
)

// comparePair compares two documents section by section, in the left one's order.
// If their outlines cannot be aligned, it compares them whole.
func comparePair(left, right *side) (all []*comparison, aligned bool) {
	matches, ok := alignSections(left.sections, right.sections)
	if !ok {
		return []*comparison{compareWhole(left, right)}, false
	}
	lefts := group(left, right, matches)
	rights := group(right, left, mapped(matches, func(m match) match { return match{m.right, m.left} }))
	for _, m := range matches {
		switch l, r := lefts[m.left], rights[m.right]; {
		case l != nil && r != nil:
			all = append(all, compare(l, r))
		case l != nil:
			all = append(all, (&comparison{left: l}).lacking(l))
		case r != nil:
			all = append(all, (&comparison{right: r}).lacking(r))
		}
	}
	return all, true
}

// group returns the passages of one side by the place of their first section. A
// section with no counterpart takes in its subsections that have none either. One
// whose content the other side has without the heading joins the section before it.
func group(own, other *side, matches []match) map[int]*passage {
	partner := make([]int, len(own.sections))
	for _, m := range matches {
		if m.left >= 0 {
			partner[m.left] = m.right
		}
	}
	passages := map[int]*passage{}
	for start, end := 0, 1; start < len(own.sections); start, end = end, end+1 {
		first := &own.sections[start]
		belongs := func(s *section) bool { return first.Level > 0 && s.Level > first.Level }
		if partner[start] >= 0 {
			counterpart := other.passage(&other.sections[partner[start]])
			spare := len(counterpart.Shape) - len(first.Shape)
			belongs = func(s *section) bool {
				spare -= len(s.Shape)
				return spare >= -len(s.Shape)/2 && isCovered(s, counterpart.words())
			}
		}
		for end < len(own.sections) && partner[end] < 0 && belongs(&own.sections[end]) {
			end++
		}
		s := merge(own.sections[start:end])
		if partner[start] >= 0 || !isDispensable(s, other) && !isAbsorbed(s, other, partner[max(start-1, 0):min(end+1, len(partner))]) {
			passages[start] = own.passage(s)
		}
	}
	return passages
}

// isAbsorbed reports whether the other side has the section's examples without
// its heading, in the counterpart of a neighbour.
func isAbsorbed(s *section, other *side, neighbours []int) bool {
	return slices.ContainsFunc(neighbours, func(j int) bool {
		if j < 0 || len(s.Examples) == 0 || len(other.sections[j].Shape) <= len(s.Shape) {
			return false
		}
		text := other.passage(&other.sections[j]).words()
		return !slices.ContainsFunc(s.Examples, func(e example) bool {
			return len(e.Words) == 0 || slices.ContainsFunc(e.Words, func(t term) bool { return !text.has(t.Text) })
		})
	})
}

// isCovered reports whether most of the code in s is in the text.
func isCovered(s *section, text vocabulary) bool {
	code := s.code()
	found := 0
	for _, t := range code {
		if mentions(text, t.Text) {
			found++
		}
	}
	return 4*found >= 3*len(code)
}

// isDispensable reports whether a section can be on one side alone: a bare
// heading, a table of contents, or a note on the translation above the title.
func isDispensable(s *section, other *side) bool {
	if s.Level == 0 || s.Shape == "" {
		return isCovered(s, other.words())
	}
	return len(s.code())+len(s.Links) == 0 && strings.Count(s.Shape, "i") >= len(other.sections)/2 && !strings.ContainsAny(s.Shape, "pct")
}

// lacking notes a section that only one side has.
func (c *comparison) lacking(p *passage) *comparison {
	c.differences = []difference{{
		weight: major, kind: kindSection, only: p,
		text: fmt.Sprintf("%s:%d: section %q is only on this side", p.path(), p.Line, p.Title),
	}}
	seen := map[string]bool{}
	c.only(p, hint, kindContent, slices.DeleteFunc(p.code(), func(t term) bool {
		repeated := seen[t.Text]
		seen[t.Text] = true
		return repeated || isNumber(t.Text)
	})...)
	return c
}
