package clone

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/detect/index"
	"audit/internal/phrase"
)

// divergence is a copy that a change edited, and the copies that it left behind.
type divergence struct {
	at       detect.Location
	siblings []detect.Location
	edit     []string // the lines that went and came
}

// revision follows one copy through a change.
type revision struct {
	survey               // of two files: the copy's before the change, and after
	was, is match.Span   // the copy in each; is has no statements if the copy is gone
	edits   []match.Edit // those that are more than a renaming
}

// diverged finds the clones of which the change edited some copies but not all.
func (s *survey) diverged(in *detect.Input) []detect.Seed {
	var seeds []detect.Seed
	for _, old := range in.Change.Seeds {
		c, ok := old.Case.(*clone)
		if !ok {
			continue
		}
		for _, p := range c.parts {
			if p.dismissal == "" || p.dismissal == slight {
				seeds = append(seeds, c.divergences(p, in.Index)...)
			}
		}
	}
	return seeds
}

func (c *clone) divergences(p *part, after *index.Index) []detect.Seed {
	var edited, untouched []*revision
	for _, at := range p.sorted {
		switch r := c.follow(at, after); {
		case r == nil:
		case len(r.edits) > 0:
			edited = append(edited, r)
		default:
			untouched = append(untouched, r)
		}
	}
	for _, r := range edited {
		d := &divergence{at: r.locate(r.is)}
		for _, sibling := range untouched {
			if missed := r.missedBy(sibling); len(missed) > 0 {
				if d.siblings = append(d.siblings, sibling.locate(sibling.is)); d.edit == nil {
					d.edit = r.show(missed)
				}
			}
		}
		if len(d.siblings) > 0 {
			return []detect.Seed{{
				Key: "diverged " + r.content(r.is), Score: len(d.siblings), Review: detect.Proved, Case: d,
				Locations: append([]detect.Location{d.at}, d.siblings...), Metrics: map[string]int{"copies": len(p.sorted)},
			}}
		}
	}
	return nil
}

// follow returns nil if the copy is gone, or was rewritten into something else.
func (c *clone) follow(at match.Span, after *index.Index) *revision {
	before := c.files[at.Source]
	now := after.File(before.Path)
	if now == nil {
		return nil
	}
	r := &revision{survey: survey{
		facts: c.facts, files: []*index.File{before, now}, Corpus: match.Corpus{c.Corpus[at.Source], c.sourceOf(now)},
	}}
	r.was, r.is = match.Span{Start: at.Start, End: at.End}, match.Span{Source: 1, Start: at.Start, End: at.End}
	if now == before {
		return r
	}
	var kept bool
	if r.is, r.edits, kept = r.Follow(r.was, 1); !kept {
		return nil
	}
	return r
}

// missedBy returns the edits made to statements that the sibling also has, and
// that did not merely bring this copy into line with it.
func (r *revision) missedBy(sibling *revision) []match.Edit {
	both := match.Corpus{r.Corpus[0], sibling.Corpus[1]}
	d, _ := both.Compare(r.was, sibling.is)
	return slices.DeleteFunc(slices.Clone(r.edits), func(e match.Edit) bool {
		own := slices.ContainsFunc(d.Edits, func(o match.Edit) bool { return o.A.Start <= e.A.Start && e.A.End <= o.A.End })
		return own || r.retunes(e, d.Swaps)
	})
}

// retunes reports whether the edit changes only what already set the copies apart.
func (r *revision) retunes(e match.Edit, swaps []match.Swap) bool {
	if !slices.EqualFunc(r.Stmts(e.A), r.Stmts(e.B), func(a, b stmt.Stmt) bool { return a.Shape == b.Shape }) {
		return false
	}
	for i := range e.A.End - e.A.Start {
		same := slices.EqualFunc(r.Corpus[0].Names(int(e.A.Start+i)), r.Corpus[1].Names(int(e.B.Start+i)), func(a, b stmt.Name) bool {
			return a.Hash() == b.Hash() || slices.ContainsFunc(swaps, func(s match.Swap) bool { return !s.Local && s.A.Hash() == a.Hash() })
		})
		if !same {
			return false
		}
	}
	return true
}

// show prints edits as a diff does.
func (r *revision) show(edits []match.Edit) []string {
	const shown = 12
	var lines []string
	for _, e := range edits {
		for side, at := range []match.Span{e.A, e.B} {
			if tokens, _ := r.Size(at); tokens == 0 {
				continue
			}
			l := r.locate(at)
			for line := range strings.Lines(r.files[side].Lines(l.StartLine, l.EndLine)) {
				lines = append(lines, "-+"[side:side+1]+" "+clip(strings.TrimSpace(line)))
			}
		}
	}
	if more := len(lines) - shown; more > 0 {
		return append(lines[:shown], "and "+phrase.Count(more, "more line"))
	}
	return lines
}

// Judge reports the edit that the siblings missed.
func (d *divergence) Judge() detect.Verdict {
	var names, places []string
	for _, l := range d.siblings {
		names, places = append(names, describe(l)), append(places, l.String())
	}
	return detect.Verdict{
		Category: "diverged", Rule: divergedCopy.Name, Actionable: true, Severity: detect.Low,
		Summary:   fmt.Sprintf("%s was edited, but not its copy %s", describe(d.at), phrase.List(capped(names))),
		Rationale: "These were copies of each other before the change. A fix that reaches only one leaves the fault in the rest.",
		Proposal:  fmt.Sprintf("Make the same edit at %s, or unite the copies. If they are meant to differ, go on.", phrase.List(capped(places))),
		Evidence:  append([]string{"the edit at " + d.at.String() + ":"}, d.edit...),
	}
}

// Brief is never asked for, as the seed is proved.
func (d *divergence) Brief() detect.Brief { return detect.Brief{} }

func describe(l detect.Location) string {
	if l.Symbol == "" {
		return "code in " + l.Path
	}
	return l.Symbol + " in " + l.Path
}
