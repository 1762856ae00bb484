package complexity

import (
	"cmp"
	"iter"
	"slices"

	"audit/internal/syntax/funcs"
)

// all yields the blocks in b, each before those in it.
func all(b *funcs.Block) iter.Seq[*funcs.Block] {
	return func(yield func(*funcs.Block) bool) {
		first(b, func(inner *funcs.Block) bool { return !yield(inner) })
	}
}

// first returns the first block in b that matches, or nil.
func first(b *funcs.Block, match func(*funcs.Block) bool) *funcs.Block {
	for _, inner := range b.Inner {
		if match(inner) {
			return inner
		}
		if found := first(inner, match); found != nil {
			return found
		}
	}
	return nil
}

// isFlatSwitch reports whether b is a switch of several cases, none with more
// than a few branches and those side by side.
func isFlatSwitch(b *funcs.Block) bool {
	const fewestCases, mostPaths = 4, 4
	return b.Kind == funcs.Switch && len(b.Inner) >= fewestCases && b.Depth <= 2 &&
		!slices.ContainsFunc(b.Inner, func(arm *funcs.Block) bool { return arm.Paths > mostPaths })
}

// tableCost returns the part of b's cost that no reader bears: a flat switch is
// read one case at a time, so only its costliest case weighs.
func tableCost(b *funcs.Block) (cost int) {
	if isFlatSwitch(b) {
		return b.Cost - b.Own - slices.MaxFunc(b.Inner, byCost).Cost
	}
	for _, inner := range b.Inner {
		cost += tableCost(inner)
	}
	return cost
}

// isChecklist reports whether most of the burden comes from simple branches, each
// of which a reader can forget on passing it. They stand at the top of the body,
// or of a loop that is all of the body.
func isChecklist(body *funcs.Block, burden int) bool {
	simple := 2
	if len(body.Inner) == 1 && body.Inner[0].Kind == funcs.Loop {
		body, simple = body.Inner[0], simple+1
	}
	flat, depth := 0, 0
	for _, b := range body.Inner {
		if depth = max(depth, b.Depth); b.Cost <= simple && b.Depth <= 1 {
			flat += b.Cost
		}
	}
	return flat*3 >= burden*2 && depth <= 2
}

func byCost(a, b *funcs.Block) int { return cmp.Compare(a.Cost, b.Cost) }

// costliest returns at most n of the blocks, the costliest first.
func costliest(blocks []*funcs.Block, n int) []*funcs.Block {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b *funcs.Block) bool { return b.Cost == 0 })
	slices.SortStableFunc(blocks, func(a, b *funcs.Block) int { return byCost(b, a) })
	return blocks[:min(n, len(blocks))]
}

// parts divides b into blocks that are worth a function each. It looks inside a
// block that is nearly the whole, since extracting that would only move the
// problem, and inside a switch, whose cases are its natural parts.
func parts(b *funcs.Block, whole int) []*funcs.Block {
	var found []*funcs.Block
	for _, inner := range b.Inner {
		if len(inner.Inner) > 0 && inner.Kind != funcs.Logic && (isMost(inner, whole) || inner.Kind == funcs.Switch) {
			found = append(found, parts(inner, whole)...)
		} else {
			found = append(found, inner)
		}
	}
	return found
}

func isMost(b *funcs.Block, whole int) bool { return b.Cost*4 > whole*3 }

func size(b *funcs.Block) int { return b.EndLine - b.Line + 1 }

// mainLoop returns the innermost loop that is nearly the whole, or nil.
func mainLoop(body *funcs.Block, whole int) (loop *funcs.Block) {
	for b := range all(body) {
		if b.Kind == funcs.Loop && isMost(b, whole) {
			loop = b
		}
	}
	return loop
}

// guard is an if that ends its body and has no else, so that it can be inverted.
type guard struct {
	*funcs.Block
	exit   string // the statement that would leave the body early
	saving int
}

// guards returns the ifs in a body that guard clauses can replace.
func guards(body *funcs.Block, exit string) []guard {
	var found []guard
	for i, b := range body.Inner {
		inner := ""
		switch {
		case b.Kind == funcs.Loop:
			inner = "continue"
		case b.Kind == funcs.Closure:
			inner = "return"
		case b.Kind == funcs.If && b.Last && exit != "" && b.Depth > 1 && endsChain(body.Inner[i+1:]):
			inner = exit
			found = append(found, guard{b, exit, surcharged(b)})
		}
		found = append(found, guards(b, inner)...)
	}
	return found
}

// endsChain reports whether no more than a plain else follows an if, as that
// becomes the body of the guard clause.
func endsChain(rest []*funcs.Block) bool {
	return len(rest) == 0 || rest[0].Kind == funcs.Else && rest[0].Cost == rest[0].Own
}

// surcharged counts the blocks in b that would each cost one less a level higher.
func surcharged(b *funcs.Block) (n int) {
	for inner := range all(b) {
		if inner.Kind.Surcharged() {
			n++
		}
	}
	return n
}
