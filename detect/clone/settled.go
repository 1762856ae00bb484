package clone

import (
	"slices"
	"sync"

	"audit/detect"
	"audit/detect/index"
)

// settled is a clone that lets go of the corpus once it is judged, as a seed lives to the end of the run.
type settled struct {
	index   *index.Index
	outcome func() (detect.Verdict, detect.Brief) // the exhibits lack their text
}

func settle(c *clone) settled {
	return settled{c.index, sync.OnceValues(func() (detect.Verdict, detect.Brief) { return c.Judge(), c.outline() })}
}

// Judge implements [detect.Case].
func (s settled) Judge() detect.Verdict {
	verdict, _ := s.outcome()
	verdict.Evidence = slices.Clone(verdict.Evidence)
	return verdict
}

// Brief implements [detect.Case].
func (s settled) Brief() detect.Brief {
	_, brief := s.outcome()
	return quoted(s.index, brief)
}

// quoted gives each exhibit its text.
func quoted(x *index.Index, brief detect.Brief) detect.Brief {
	brief.Exhibits = slices.Clone(brief.Exhibits)
	for i, e := range brief.Exhibits {
		brief.Exhibits[i].Text = x.File(e.At.Path).Lines(e.At.StartLine, e.At.EndLine)
	}
	return brief
}
