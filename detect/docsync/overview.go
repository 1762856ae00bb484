package docsync

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"audit/detect"
)

// tablesOf returns the state of each pair, and then the grades of each pair's sections.
func tablesOf(outcomes []outcome) []detect.Table {
	overview := detect.Table{Title: "Translations", Header: []string{"Page", "Locale", "State", "Sections in step", "Translation"}}
	var grades []detect.Table
	for _, o := range outcomes {
		if len(o.sections)+len(o.missing) > 0 {
			overview.Rows = append(overview.Rows, o.overview())
		}
		if len(o.sections) > 0 {
			grades = append(grades, o.grades())
		}
	}
	if len(overview.Rows) == 0 {
		return nil
	}
	slices.SortFunc(overview.Rows, slices.Compare)
	return append([]detect.Table{overview}, grades...)
}

func (o outcome) overview() []string {
	translation, original := roles(o.pair)
	same := 0
	for _, c := range o.sections {
		if len(c.differences) == 0 {
			same++
		}
	}
	state, share := "in step", ""
	switch {
	case o.state != nil:
		state = o.state.Name
	case same < len(o.sections):
		state = "out of step"
	}
	if len(o.sections) > 0 {
		share = fmt.Sprintf("%d of %d (%d%%)", same, len(o.sections), 100*same/len(o.sections))
	}
	return []string{original, cmp.Or(localeOf(translation), "default"), state, share, translation}
}

// grades lists how each section of the pair fared under the rules.
func (o outcome) grades() detect.Table {
	heading := func(p *passage) string {
		if p == nil {
			return ""
		}
		return p.Title + " (line " + strconv.Itoa(p.Line) + ")"
	}
	return detect.Table{
		Title:  o.pair.Left + " and " + o.pair.Right,
		Header: []string{"Left", "Right", "Grade"},
		Rows:   mapped(o.sections, func(c sectionCase) []string { return []string{heading(c.left), heading(c.right), c.category()} }),
	}
}
