package clone

import "audit/detect/clone/internal/match"

// allowMargin dismisses a clone that a maintainer would live with, though a helper could replace it.
// That is the margin of the default limits. Several pieces in a row are too much to live with.
func (c *clone) allowMargin() {
	if c.dismissal != "" || len(c.parts) > 1 {
		return
	}
	p := c.parts[0]
	var why dismissal
	for _, i := range p.worthy {
		if why = c.tolerable(p.Group, i); why == "" {
			return
		}
	}
	c.dismissal = why
}

// tolerable says why the copy after i can be lived with, if it can.
func (s *survey) tolerable(g match.Group, i int) dismissal {
	a, b, d := g.Copies[0], g.Copies[i+1], &g.Diffs[i]
	k, together, function := knobsOf(d), a.Source == b.Source, s.isFunction(a) && s.isFunction(b)
	namesakes := function && s.locate(a).Symbol == s.locate(b).Symbol
	switch {
	case d.Lines < longFunction && (!namesakes || d.LogicLines < minLogic):
		// A few lines are cheaper to repeat than to import. Within a file, a helper costs nothing.
		const leastRepeated = 9 // lines of logic in all the copies after the first
		if !together || len(d.Edits) > 0 || d.LogicLines*len(g.Diffs) < leastRepeated {
			return slight
		}
	case !function && k.cost() > 0 && d.LogicLines < mediumLogic:
		return slight
	case together && function && k.edits > 0 && k.names > 1:
		return mirrored
	}
	return ""
}
