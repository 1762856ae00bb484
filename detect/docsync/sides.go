package docsync

import (
	"audit/detect"
	"audit/docmap"
)

func sidesOf(pair docmap.Pair) [2]detect.Side {
	translation, _ := roles(pair)
	side := func(name string) detect.Side {
		return detect.Side{Path: name, Locale: localeOf(name), IsTranslation: name == translation}
	}
	return [2]detect.Side{side(pair.Left), side(pair.Right)}
}

// Sides implements [detect.Parallel].
func (c missingCase) Sides() [2]detect.Side { return sidesOf(c.pair) }

// Sides implements [detect.Parallel].
func (c sectionCase) Sides() [2]detect.Side {
	sides := sidesOf(c.pair)
	add := func(side *detect.Side, terms ...term) {
		for _, t := range terms {
			side.Differing = append(side.Differing, detect.Item{Line: t.Line, Text: t.Text})
		}
	}
	left, right := &sides[0], &sides[1]
	for _, d := range c.faults() {
		switch d.only {
		case nil:
			add(left, d.terms[0])
			add(right, d.terms[1])
		case c.left:
			add(left, d.terms...)
		default:
			add(right, d.terms...)
		}
	}
	return sides
}
