package match

import (
	"slices"
	"sync"

	"audit/detect/clone/internal/stmt"
)

const (
	// maxGap is the most statements that one edit may add, drop or change.
	maxGap = 6
	// An edit costs editCost tokens and half of its own, up to maxCost for each
	// statement. A match stops growing when it is maxLoss below its best.
	editCost, maxCost, maxLoss = 2, 8, 36
)

// step pairs two statements of one shape.
type step struct{ a, b int32 }

// aligner holds the buffers for comparing spans.
type aligner struct {
	Corpus
	steps  []step
	nests  []nest
	walked int // steps in all, as a measure of work
	renaming
}

var aligners = sync.Pool{New: func() any { return new(aligner) }}

func (c Corpus) aligner() *aligner {
	g, _ := aligners.Get().(*aligner)
	g.Corpus = c
	return g
}

func (g *aligner) release() {
	g.Corpus = nil
	aligners.Put(g)
}

// track is the statements that lie ahead of a walk, in either direction.
type track struct {
	stmts     []stmt.Stmt
	at, limit int32 // the next statement, and the first one out of bounds
	dir       int32
	walled    bool
}

// ahead returns the nth statement from here, or nil. Ask for them in order.
func (t *track) ahead(n int32) *stmt.Stmt {
	i := t.at + n*t.dir
	if (t.limit-i)*t.dir <= 0 {
		return nil
	}
	// A wall is a flag on the statement after it, which going backwards is the one just left.
	if t.walled && t.stmts[i-t.dir>>1].Has(stmt.Wall) {
		t.limit = i
		return nil
	}
	return &t.stmts[i]
}

func (t *track) skip(n int32) (cost int32) {
	for ; n > 0; n-- {
		cost += min(t.stmts[t.at].Tokens/2, maxCost)
		t.at += t.dir
	}
	return cost
}

// grow aligns the statements around two places, as far as that pays.
func (g *aligner) grow(a, b place) {
	x, y := g.Corpus[a.source].Stmts, g.Corpus[b.source].Stmts
	floor, ceiling := int32(-1), int32(len(x))
	if a.source == b.source {
		ceiling = b.start
	}
	g.steps = append(g.steps[:0], step{a.start, b.start})
	g.walk(track{x, a.start + 1, ceiling, 1, true}, track{y, b.start + 1, int32(len(y)), 1, true}, maxLoss)
	if a.source == b.source {
		floor = g.steps[len(g.steps)-1].a
	}
	slices.Reverse(g.steps)
	g.walk(track{x, a.start - 1, -1, -1, true}, track{y, b.start - 1, floor, -1, true}, maxLoss)
	slices.Reverse(g.steps)
}

// walk appends steps along two tracks, across edits, up to where the score is best.
func (g *aligner) walk(x, y track, tolerance int32) {
	score, best, kept := int32(0), int32(0), len(g.steps)
	for score > best-tolerance {
		dx, dy, ok := resume(&x, &y)
		if !ok {
			break
		}
		if dx+dy > 0 {
			score -= editCost + max(x.skip(dx), y.skip(dy))
		}
		a, b := &x.stmts[x.at], &y.stmts[y.at]
		g.steps = append(g.steps, step{x.at, y.at})
		x.at, y.at = x.at+x.dir, y.at+y.dir
		if score += worth(a, b); score >= best {
			best, kept = score, len(g.steps)
		}
	}
	g.walked += len(g.steps)
	if tolerance == maxLoss {
		g.steps = g.steps[:kept]
	}
}

// worth is high for the end of a block, since reaching it keeps the block whole.
func worth(a, b *stmt.Stmt) int32 {
	const blockEnd = 5
	switch {
	case a.Has(stmt.Closes):
		return a.Tokens + blockEnd
	case a.Anchor == b.Anchor:
		return a.Tokens
	}
	return a.Tokens / 3
}

// resume returns how many statements to skip on each track for them to agree again.
func resume(x, y *track) (dx, dy int32, ok bool) {
	a, b := x.ahead(0), y.ahead(0)
	if a == nil || b == nil {
		return 0, 0, false
	}
	if a.Anchor == b.Anchor || a.Shape == b.Shape && !outOfStep(x, y) {
		return 0, 0, true
	}
	var left, right [maxGap + 1]landing
	return nearest(x.landings(&left), y.landings(&right))
}

// nearest picks the two landings that agree and cost least to reach.
func nearest(xs, ys []landing) (dx, dy int32, ok bool) {
	least := int32(4 * maxGap)
	for i, a := range xs {
		for j, b := range ys {
			way := int32(i + j + max(i, j))
			if way >= least {
				break
			}
			if a.key != b.key || i+j == 0 {
				continue
			}
			if cost := way + distance(a.Stmt, b.Stmt); cost < least {
				least, dx, dy, ok = cost, int32(i), int32(j), true
			}
		}
	}
	return dx, dy, ok
}

// distance ranks the statements of one shape as counterparts.
func distance(a, b *stmt.Stmt) int32 {
	switch {
	case a.Exact == b.Exact:
		return 0
	case a.Anchor == b.Anchor:
		return 2
	}
	return 4
}

// outOfStep reports whether a statement only looks like its counterpart, which comes next.
func outOfStep(x, y *track) bool {
	a, b := x.ahead(1), y.ahead(1)
	if a != nil && b != nil && a.Shape == b.Shape && a.Anchor == b.Anchor {
		return false
	}
	return a != nil && a.Anchor == y.ahead(0).Anchor || b != nil && b.Anchor == x.ahead(0).Anchor
}

// landing is a statement at which a walk could go on.
type landing struct {
	*stmt.Stmt
	key uint32 // its shape, and how much deeper it lies
}

func (t *track) landings(all *[maxGap + 1]landing) []landing {
	depth := uint32(0)
	for n := range all {
		s := t.ahead(int32(n))
		if s == nil {
			return all[:n]
		}
		all[n].Stmt, all[n].key = s, s.Shape+depth
		depth += uint32(s.Flags&stmt.Opens) - uint32(s.Flags&stmt.Closes>>1)
	}
	return all[:]
}

// nest is a block that the steps have entered, and the whole statements in it so far.
type nest struct{ first, last int }

// trim cuts the steps into runs of whole statements, with the blocks that they open.
func (g *aligner) trim(a, b int32, keep func(a, b Span, steps []step)) {
	if len(g.steps) == 0 {
		return
	}
	stmts := g.Corpus[a].Stmts
	flush := func(n nest) {
		if n.first >= 0 && n.last >= n.first {
			first, last := g.steps[n.first], g.steps[n.last]
			keep(Span{a, first.a, last.a + 1}, Span{b, first.b, last.b + 1}, g.steps[n.first:n.last+1])
		}
	}
	g.nests = append(g.nests[:0], nest{-1, -1})
	next := 0
	for i := g.steps[0].a; next < len(g.steps); i++ {
		at := -1
		if g.steps[next].a == i {
			at = next
			next++
		}
		g.visit(&stmts[i], at, flush)
	}
	for _, n := range g.nests {
		flush(n)
	}
}

// visit takes in one statement, which is the step at, or an edit if at is -1.
func (g *aligner) visit(s *stmt.Stmt, at int, flush func(nest)) {
	if n := len(g.nests) - 1; s.Has(stmt.Closes) {
		// The inner run counts by itself unless an outer one can take it in.
		if n == 0 || g.nests[n-1].first < 0 || at < 0 && !s.Has(stmt.Opens) {
			flush(g.nests[n])
		}
		if g.nests[n] = (nest{-1, -1}); n > 0 {
			g.nests = g.nests[:n]
		}
	}
	top := &g.nests[len(g.nests)-1]
	if top.first < 0 && !s.Has(stmt.Closes) {
		top.first = at
	}
	if s.Has(stmt.Opens) {
		g.nests = append(g.nests, nest{-1, -1})
	} else if at >= 0 {
		top.last = at
	}
}
