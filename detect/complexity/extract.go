package complexity

import (
	"fmt"
	"slices"
	"strings"

	"audit/internal/phrase"
	"audit/internal/syntax/funcs"
)

// What makes a block worth a function of its own.
const (
	leastCost   = 3
	leastLines  = 5
	mostOutputs = 2 // variables that it would have to hand back
	mostCuts    = 8
)

// cuts returns the blocks to extract, in the order of the source: the costliest, until
// the rest is within the limit, and then their peers, so that like cases are treated alike.
func (t trial) cuts() []*funcs.Block {
	var chosen []*funcs.Block
	rest := t.Cognitive
	for _, b := range costliest(t.movable(t.Body), mostCuts) {
		isPeer := func(c *funcs.Block) bool { return c.Kind == b.Kind && 3*b.Cost >= 2*c.Cost }
		if rest > t.limits.Cognitive || len(chosen) == 0 || slices.ContainsFunc(chosen, isPeer) {
			chosen, rest = append(chosen, b), rest-b.Cost
		}
	}
	slices.SortStableFunc(chosen, func(a, b *funcs.Block) int { return a.Line - b.Line })
	return chosen
}

// movable returns the outermost blocks in b that can be a function each. It looks inside
// one that is nearly the whole, since extracting that would only move the problem.
func (t trial) movable(b *funcs.Block) []*funcs.Block {
	var found []*funcs.Block
	for _, inner := range b.Inner {
		isExpression := inner.Kind == funcs.Logic || inner.Kind == funcs.Ternary
		switch {
		case inner.Cost < leastCost, inner.Cost == inner.Own, size(inner) < leastLines:
		case isExpression && !t.holdsMarkup(inner):
		case t.isPinned(inner), len(t.outputs(inner)) > mostOutputs:
			found = append(found, t.movable(inner)...)
		case t.isSideline(inner):
			found = append(found, inner)
		case isMost(inner, t.Cognitive), inner.Cost >= highCost, inner.Kind == funcs.Switch && 2*inner.Cost > t.limits.Cognitive:
			found = append(found, t.innerOrWhole(inner)...)
		default:
			found = append(found, inner)
		}
	}
	return found
}

// isSideline reports whether the block is a job of its own: a branch that would pass as a
// function, beside much other work.
func (t trial) isSideline(b *funcs.Block) bool {
	isBranch := b.Kind == funcs.If || b.Kind == funcs.ElseIf || b.Kind == funcs.Else
	return isBranch && b.Cost < mediumCost && 4*size(b) <= 3*size(t.Body)
}

// innerOrWhole divides a large block, unless its cost is spread over trifles.
func (t trial) innerOrWhole(b *funcs.Block) []*funcs.Block {
	inner := t.movable(b)
	if 3*totalCost(inner) < b.Cost && !isMost(b, t.Cognitive) {
		return []*funcs.Block{b}
	}
	return inner
}

func totalCost(blocks []*funcs.Block) (cost int) {
	for _, b := range blocks {
		cost += b.Cost
	}
	return cost
}

// sufficient reports whether the cuts take away enough to be worth proposing.
func (t trial) sufficient(cuts []*funcs.Block) bool { return 3*totalCost(cuts) >= t.Cognitive }

func (t trial) extract(cuts []*funcs.Block) advice {
	const rationale = "It does several jobs in one body, and each level of nesting is one more thing to remember."
	if t.isSeries(cuts) {
		return advice{extractHelpers, rationale, t.split()}
	}
	// A loop that is too much for one function gains nothing by moving, so even small cuts are better.
	if !t.sufficient(cuts) && (len(cuts) == 0 || t.Cognitive < highCost) {
		return advice{extractHelpers, rationale, t.withoutCuts()}
	}
	into := "function"
	if !slices.ContainsFunc(cuts, func(b *funcs.Block) bool { return !t.holdsMarkup(b) }) {
		into = "component"
	}
	if len(cuts) == 1 {
		into = "a " + into + " of its own"
	} else {
		into += "s of their own"
	}
	proposal := fmt.Sprintf("Extract %s into %s, which leaves a cognitive complexity of about %d.",
		describeAll(cuts), into, t.remainder(cuts))
	return advice{extractHelpers, rationale, strings.Join(append([]string{proposal}, t.caveats(cuts)...), " ")}
}

// isSeries reports whether the cuts are many small steps of the body, which are better
// gathered into a few phases than given a function each.
func (t trial) isSeries(cuts []*funcs.Block) bool {
	const fewest = 6
	steps := 0
	for _, b := range cuts {
		if (b.Kind == funcs.If || b.Kind == funcs.Loop) && b.Cost <= t.limits.Cognitive && slices.Contains(t.Body.Inner, b) {
			steps++
		}
	}
	return len(cuts) >= fewest && 3*steps >= 2*len(cuts)
}

// remainder estimates the cognitive complexity after the cuts. A branch keeps its
// condition, and a block that leaves early leaves a check behind.
func (t trial) remainder(cuts []*funcs.Block) int {
	rest := t.Cognitive - totalCost(cuts)
	for _, b := range cuts {
		if b.Kind != funcs.Loop && b.Kind != funcs.Switch {
			rest += b.Own
		}
		if t.leavesEarly(b) && !t.endsInReturn(b) {
			rest++
		}
	}
	return rest
}

// caveats says what the new functions must hand back, and which of them can be one.
func (t trial) caveats(cuts []*funcs.Block) []string {
	var notes, leaving, outputs []string
	for _, b := range cuts {
		if t.leavesEarly(b) && !t.endsInReturn(b) {
			leaving = append(leaving, fmt.Sprint(b.Line))
		}
		outputs = append(outputs, t.outputs(b)...)
	}
	var alike []*funcs.Block
	for _, b := range cuts {
		peers := slices.DeleteFunc(slices.Clone(cuts), func(other *funcs.Block) bool { return !t.areAlike(b, other) })
		if len(peers) > len(alike) {
			alike = peers
		}
	}
	switch {
	case len(alike) > 1 && len(alike) == len(cuts):
		notes = append(notes, "They are alike, so one function can serve them all.")
	case len(alike) > 1:
		notes = append(notes, sentence(describeAll(alike)+" are alike, so one function can serve them"))
	}
	if slices.Sort(outputs); len(outputs) > 0 {
		notes = append(notes, "Return the new "+phrase.List(slices.Compact(outputs))+".")
	}
	switch {
	case len(leaving) == 1:
		notes = append(notes, "The one at line "+leaving[0]+" can leave early, so return that outcome to the caller.")
	case len(leaving) > 1:
		notes = append(notes, "Those at lines "+phrase.List(leaving)+" can leave early, so return that outcome to the caller.")
	}
	return notes
}

// withoutCuts advises on a function whose cost lies in no block that can be moved.
func (t trial) withoutCuts() string {
	loop := mainLoop(t.Body, t.Cognitive)
	switch {
	case t.isPinned(t.Body):
		return "Its costliest blocks are tied to its own control flow. Leave them in place, and move the decisions that they make into functions."
	case loop == nil:
		return t.split()
	case len(t.outputs(loop)) > mostOutputs:
		return fmt.Sprintf("Gather %s into one state, and give it a method for one round of %s.", phrase.List(t.outputs(loop)), describe(loop))
	}
	return fmt.Sprintf("Extract the body of %s into a function that handles one round.", describe(loop))
}

// split proposes where to cut a function that is a long series of steps: at the blocks
// that divide it into even shares.
func (t trial) split() string {
	body := t.Body
	for slices.ContainsFunc(body.Inner, func(b *funcs.Block) bool { return isMost(b, t.Cognitive) && len(b.Inner) > 1 }) {
		body = slices.MaxFunc(body.Inner, byCost)
	}
	steps := min(max(2, (t.Cognitive+t.limits.Cognitive-1)/t.limits.Cognitive), mostNamed+1)
	var ranges []string
	start, cost, floor := 0, 0, max(body.Line, t.BodyLine)
	for i, b := range body.Inner {
		cost += b.Cost
		last := i+1 == len(body.Inner)
		chained := !last && (body.Inner[i+1].Kind == funcs.ElseIf || body.Inner[i+1].Kind == funcs.Else)
		// How far the body has come, by cost and by length alike.
		progress := (float64(cost)/float64(max(1, body.Cost)) + float64(b.EndLine-body.Line)/float64(size(body))) / 2
		if last || !chained && progress*float64(steps) >= float64(len(ranges)+1) {
			ranges = append(ranges, fmt.Sprintf("%d-%d", t.paragraphStart(body.Inner[start].Line, floor), b.EndLine))
			start, floor = i+1, b.EndLine
		}
	}
	switch {
	case len(ranges) > 1 && body.Kind != funcs.Switch:
		return "Split it into steps with names of their own, such as lines " + phrase.List(ranges) + "."
	case body.Kind == funcs.Switch:
		return "Give the cases of " + describe(body) + " functions of their own, so that it only dispatches."
	case len(body.Inner) > mostNamed:
		return fmt.Sprintf("Replace the chain of branches at lines %s with a table, or with one function for each outcome.", ranges[0])
	}
	return "Split it into steps with names of their own."
}

// paragraphStart returns the first of the lines that lead up to this one without a
// blank between, below the line floor. They prepare what a block works on.
func (t trial) paragraphStart(line, floor int) int {
	for line-1 > floor && strings.TrimSpace(t.file.line(line-1)) != "" {
		line--
	}
	return line
}

// describeAll names blocks that are in the order of the source.
func describeAll(blocks []*funcs.Block) string {
	var names []string
	if len(blocks) <= mostNamed {
		for _, b := range blocks {
			names = append(names, describe(b))
		}
		return phrase.List(names)
	}
	kind := blocks[0].Kind.String()
	for _, b := range blocks {
		names = append(names, fmt.Sprintf("%d-%d", b.Line, b.EndLine))
		if b.Kind != blocks[0].Kind {
			kind = "block"
		}
	}
	return "the " + kind + "s at lines " + phrase.List(names)
}
