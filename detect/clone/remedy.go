package clone

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/internal/phrase"
)

// remedy says how to make the copies one.
func (c *clone) remedy() string {
	p := c.parts[0]
	if len(c.parts) > 1 {
		return fmt.Sprintf("Move %s into one place%s, and use them from each.", c.pieces(), c.home())
	}
	parameters, differing := c.parameters(p), c.differingLines(p)
	types := c.swappedTypes(p.Copies[0], p.best)
	if len(types) == 1 && c.swapsReceiver(p.Copies[0], p.best) {
		types = nil // a helper is given the fields, whoever has them
	}
	if p.function && len(parameters)+len(differing)+len(types) == 0 && len(p.worthy) == len(p.Diffs) {
		return c.unite(p)
	}
	shared := c.locate(c.sharedRun(p))
	remedy := fmt.Sprintf("Extract the shared statements, lines %d-%d of %s, into one helper", shared.StartLine, shared.EndLine, path.Base(shared.Path))
	if len(parameters) > 0 {
		remedy = fmt.Sprintf("Extract one helper that takes %s for %s", noun(len(parameters), "parameter"), phrase.List(capped(parameters)))
	}
	if home := c.home(); home != "" {
		remedy += ", put it" + home
	}
	remedy += ", and call it from " + c.callers(p) + "."
	if len(types) > 0 {
		remedy += " Make it generic over " + phrase.List(capped(types)) + ", or pass just the fields that it uses."
	}
	if len(differing) > 0 {
		remedy += fmt.Sprintf(" Check whether the copies are meant to differ at %s; if so, leave that with the callers or pass it in.",
			phrase.List(capped(differing)))
	}
	return remedy
}

// sharedRun returns the longest run of whole statements in the first copy that no edit
// interrupts, if that is most of the copy, and otherwise all of it.
func (c *clone) sharedRun(p *part) match.Span {
	whole := p.Copies[0]
	if _, start, end := c.function(whole); p.function {
		whole.Start, whole.End = max(whole.Start, int32(start)+1), min(whole.End, int32(end))
	}
	interrupted := func(run match.Span) bool {
		return slices.ContainsFunc(p.best.Edits, func(e match.Edit) bool { return e.A.Start < run.End && run.Start < e.A.End })
	}
	var best, run match.Span
	starts := c.outerStatements(whole)
	for i := 1; i < len(starts); i++ {
		if run.End != starts[i-1] || run.Start == run.End {
			run = match.Span{Source: whole.Source, Start: starts[i-1]}
		}
		run.End = starts[i]
		if interrupted(run) {
			run.Start = run.End
		} else if run.End-run.Start > best.End-best.Start {
			best = run
		}
	}
	if 2*(best.End-best.Start) <= whole.End-whole.Start {
		return p.Copies[0]
	}
	return best
}

// outerStatements returns where each outermost statement of a span starts, and where the last ends.
func (s *survey) outerStatements(at match.Span) []int32 {
	starts, depth := []int32{at.Start}, 0
	for i, st := range s.Stmts(at) {
		if st.Has(stmt.Closes) {
			depth--
		}
		if st.Has(stmt.Opens) {
			depth++
		}
		if depth < 0 {
			break // the end of the function
		}
		if depth == 0 {
			starts = append(starts, at.Start+int32(i)+1)
		}
	}
	return starts
}

// callers names the copies that the helper can replace, if it cannot replace all.
func (c *clone) callers(p *part) string {
	if len(p.worthy) == len(p.Diffs) {
		return "each place"
	}
	places := []string{c.brief(p.Copies[0])}
	for _, i := range p.worthy {
		places = append(places, c.brief(p.Copies[i+1]))
	}
	return phrase.List(capped(places)) + "; the others are better left"
}

// brief returns where a span starts, without its folder unless that alone tells the copies apart.
func (c *clone) brief(at match.Span) string {
	l := c.locate(at)
	hasNamesake := slices.ContainsFunc(c.copies, func(other match.Span) bool {
		return other.Source != at.Source && path.Base(c.files[other.Source].Path) == path.Base(l.Path)
	})
	if !hasNamesake {
		l.Path = path.Base(l.Path)
	}
	return l.String()
}

// unite is the remedy for functions that are the same in all but their names.
func (c *clone) unite(p *part) string {
	keep := c.locate(p.Copies[0])
	switch {
	case c.usesReceiver(p.Copies[0]):
		return fmt.Sprintf("Move the body of %s into one function or base type%s, given the fields that it uses, and have each copy call it.",
			keep.Symbol, c.home())
	case c.home() != "":
		return fmt.Sprintf("Keep one %s%s, and use it in place of the rest.", keep.Symbol, c.home())
	}
	return fmt.Sprintf("Keep one %s, such as the one in %s, and use it in place of the rest.", keep.Symbol, keep.Path)
}

// home says where shared code can go, if the copies lie in different folders.
func (c *clone) home() string {
	first := path.Dir(c.files[c.copies[0].Source].Path)
	common, spread := first, false
	for _, at := range c.copies[1:] {
		dir := path.Dir(c.files[at.Source].Path)
		spread = spread || dir != first
		for common != "." && !strings.HasPrefix(dir+"/", common+"/") {
			common = path.Dir(common)
		}
	}
	switch {
	case !spread:
		return ""
	case common == ".":
		return " in a shared module"
	}
	return " in a shared module under " + common + "/"
}

// pieces names the parts of a clone that has several.
func (c *clone) pieces() string {
	var names []string
	for _, p := range c.parts {
		at := c.locate(p.sorted[0])
		if p.function {
			names = append(names, at.Symbol)
		} else {
			names = append(names, fmt.Sprintf("lines %d-%d", at.StartLine, at.EndLine))
		}
	}
	return phrase.List(capped(names)) + " of " + c.files[c.copies[0].Source].Path
}

// parameters returns what the first copy has where some other has something else.
func (c *clone) parameters(p *part) (names []string) {
	seen := map[uint32]bool{}
	for _, i := range p.worthy {
		for _, swap := range p.Diffs[i].Swaps {
			if !isParameter(swap) || seen[swap.A.Hash()] {
				continue
			}
			seen[swap.A.Hash()] = true
			if name := c.parameter(p.Copies[0], swap.A); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// parameter spells a name or a short literal. A long string, or a piece of a template, goes by its line.
func (c *clone) parameter(in match.Span, name stmt.Name) string {
	text := c.spell(in, name)
	isTorn := strings.HasPrefix(text, "}") || strings.HasSuffix(text, "${") || strings.HasSuffix(text, "…")
	isMarkupText := !strings.ContainsAny(text, "\"'`") && strings.ContainsAny(text, " \t")
	if name.Role() != stmt.Literal || !isTorn && !isMarkupText && text != "" {
		return text
	}
	return fmt.Sprintf("the string at line %d", name.Line(c.files[in.Source].Text()))
}

// differingLines returns where each run of statements that sets the copies apart starts.
func (c *clone) differingLines(p *part) (places []string) {
	for _, i := range p.worthy {
		for _, edit := range p.Diffs[i].Edits {
			side := edit.A
			if side.Start == side.End {
				side = edit.B
			}
			if place := c.brief(side); !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places
}
