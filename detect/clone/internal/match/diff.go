package match

import (
	"math"
	"slices"

	"audit/detect/clone/internal/stmt"
)

const (
	// minSimilarity is the share of its tokens, in percent, that a copy has in common with the other.
	minSimilarity = 70
	// clashCost is what a name that breaks the renaming takes from the shared tokens.
	clashCost = 4
	// lineTokens keeps a statement that a formatter has spread out from counting as many lines of logic.
	lineTokens = 10
)

// Diff is how two similar spans differ.
type Diff struct {
	Swaps       []Swap
	Edits       []Edit
	HalfRenamed int // of the edits, those where a renaming of locals was only left incomplete

	// These count what the spans share.
	Tokens, Lines   int
	Logic, Branches int // statements
	LogicLines      int
	HeaderLines     int // of signatures
	Functions       int
	Shapes          int // of logic statements, each counted once
	Anchors         int // uses of members and callees
	SwappedAnchors  int
}

// Edit is statements that one span has where the other has others, or none.
type Edit struct{ A, B Span }

// similar reports whether the spans are copies, and how many tokens they share.
func (g *aligner) similar(a, b Span, steps []step) (shared int, ok bool) {
	x, y := g.Corpus[a.Source], g.Corpus[b.Source]
	anchors, swapped := 0, 0
	for _, s := range steps {
		from, to := &x.Stmts[s.a], &y.Stmts[s.b]
		shared += int(max(from.Tokens, to.Tokens))
		if anchors += int(from.Anchors); from.Anchor != to.Anchor {
			swapped += int(from.Anchors)
		}
	}
	left, _ := g.Size(a)
	right, _ := g.Size(b)
	slack := shared - minSimilarity*max(left, right)/100
	if 4*swapped > 3*anchors && anchors > 2 {
		// With little but their outline in common, only a strict renaming makes them copies.
		if slack = 0; len(steps) < int(max(a.End-a.Start, b.End-b.Start)) {
			return 0, false
		}
	}
	if slack < 0 {
		return 0, false
	}
	g.learn(x, y, steps)
	for i := 0; i < len(steps) && slack >= 0; i++ {
		slack -= clashCost * g.clashes(x, y, steps[i])
	}
	return shared, slack >= 0
}

// Compare aligns two spans, and reports whether they are copies.
func (c Corpus) Compare(a, b Span) (Diff, bool) {
	g := aligner{Corpus: c}
	_, ok := g.alike(a, b)
	g.learn(c[a.Source], c[b.Source], g.steps)
	return g.diff(a, b), ok
}

// alike aligns two whole spans. The walk is greedy, so it may do better from the other end.
func (g *aligner) alike(a, b Span) (shared int, ok bool) {
	x, y := g.Corpus[a.Source].Stmts, g.Corpus[b.Source].Stmts
	g.steps = g.steps[:0]
	g.walk(track{x, a.Start, a.End, 1, false}, track{y, b.Start, b.End, 1, false}, math.MaxInt32)
	if shared, ok = g.similar(a, b, g.steps); ok || len(g.steps) == int(min(a.End-a.Start, b.End-b.Start)) {
		return shared, ok
	}
	g.steps = g.steps[:0]
	g.walk(track{x, a.End - 1, a.Start - 1, -1, false}, track{y, b.End - 1, b.Start - 1, -1, false}, math.MaxInt32)
	slices.Reverse(g.steps)
	return g.similar(a, b, g.steps)
}

// diff describes the alignment and the renaming that alike has left behind.
func (g *aligner) diff(a, b Span) Diff {
	x, y := g.Corpus[a.Source], g.Corpus[b.Source]
	d := Diff{Swaps: slices.Clone(g.swaps)}

	var shapes [4]uint64
	next := step{a.Start, b.Start}
	for _, s := range g.steps {
		d.count(x, y, s, &shapes)
		if g.clashes(x, y, s) > 0 {
			continue
		}
		if s != next {
			d.Edits = append(d.Edits, Edit{Span{a.Source, next.a, s.a}, Span{b.Source, next.b, s.b}})
		}
		next = step{s.a + 1, s.b + 1}
	}
	if next != (step{a.End, b.End}) {
		d.Edits = append(d.Edits, Edit{Span{a.Source, next.a, a.End}, Span{b.Source, next.b, b.End}})
	}
	if !slices.ContainsFunc(d.Swaps, func(s Swap) bool { return !s.Local }) {
		d.HalfRenamed = g.halfRenamed(d.Edits)
	}
	return d
}

func (c Corpus) halfRenamed(edits []Edit) (count int) {
	for _, e := range edits {
		if slices.EqualFunc(c.Stmts(e.A), c.Stmts(e.B), func(a, b stmt.Stmt) bool { return a.Anchor == b.Anchor }) {
			count++
		}
	}
	return count
}

func (d *Diff) count(x, y *Source, at step, shapes *[4]uint64) {
	s := &x.Stmts[at.a]
	d.Tokens += int(s.Tokens)
	d.Lines += int(s.Lines)
	d.Anchors += int(s.Anchors)
	if s.Anchor != y.Stmts[at.b].Anchor {
		d.SwappedAnchors += swappedAnchors(x.Names(int(at.a)), y.Names(int(at.b)))
	}
	if !s.Has(stmt.Logic) {
		if s.Has(stmt.Header) {
			d.Functions++
			d.HeaderLines += int(s.Lines)
		}
		return
	}
	if d.Logic++; s.Has(stmt.Data) {
		d.LogicLines++
	} else {
		d.LogicLines += min(int(s.Lines), 1+int(s.Tokens)/lineTokens)
	}
	if s.Has(stmt.Branch) {
		d.Branches++
	}
	if word, bit := &shapes[s.Shape>>30], uint64(1)<<(s.Shape&63); *word&bit == 0 {
		*word |= bit
		d.Shapes++
	}
}

func swappedAnchors(from, to []stmt.Name) (count int) {
	for i := range min(len(from), len(to)) {
		if role := from[i].Role(); (role == stmt.Member || role == stmt.Callee) && from[i].Hash() != to[i].Hash() {
			count++
		}
	}
	return count
}
