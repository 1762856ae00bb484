package match

import (
	"cmp"
	"context"
	"slices"

	"audit/internal/parallel"
)

const (
	// sameSpan is the share of its statements, in percent, from which an overlap makes two spans one copy.
	sameSpan = 75
	// maxTries bounds the groups that a copy is tried against.
	maxTries = 6
)

// link is a pair whose spans are numbered, alike where they nearly coincide.
type link struct {
	pair
	from, to int32
}

// components splits the pairs into sets that have no copy in common, the largest
// first, so that no core is left with it at the end.
func components(pairs []pair) [][]link {
	links, count := number(pairs)
	parent := make([]int32, count)
	for i := range parent {
		parent[i] = int32(i)
	}
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i], i = parent[parent[i]], parent[i]
		}
		return i
	}
	for _, l := range links {
		parent[root(l.to)] = root(l.from)
	}
	var sets [][]link
	setOf := make([]int, count)
	for _, l := range links {
		r := root(l.from)
		if setOf[r] == 0 {
			sets = append(sets, nil)
			setOf[r] = len(sets)
		}
		sets[setOf[r]-1] = append(sets[setOf[r]-1], l)
	}
	slices.SortFunc(sets, func(a, b []link) int { return len(b) - len(a) })
	return sets
}

func number(pairs []pair) (links []link, count int) {
	const reach = 16
	links = make([]link, len(pairs))
	for i, p := range pairs {
		links[i].pair = p
	}
	distinct := make([]Span, 0, len(pairs))
	for _, e := range sortedEnds(links) {
		id := len(distinct) - 1
		for id >= 0 && id >= len(distinct)-reach && !coincide(distinct[id], e.Span) {
			id--
		}
		if id < 0 || id < len(distinct)-reach {
			id, distinct = len(distinct), append(distinct, e.Span)
		}
		*e.id = int32(id)
	}
	return links, len(distinct)
}

// end is one span of a link, and the place for its number.
type end struct {
	Span
	id *int32
}

// sortedEnds deals the ends out by source, and then sorts those of each source on all cores.
func sortedEnds(links []link) []end {
	var last int32
	for i := range links {
		last = max(last, links[i].a.Source, links[i].b.Source)
	}
	counts := make([]int, last+1)
	for i := range links {
		counts[links[i].a.Source]++
		counts[links[i].b.Source]++
	}
	ends, bySource := make([]end, 2*len(links)), make([][]end, len(counts))
	start := 0
	for source, count := range counts {
		bySource[source] = ends[start:start]
		start += count
	}
	for i := range links {
		l := &links[i]
		bySource[l.a.Source] = append(bySource[l.a.Source], end{l.a, &l.from})
		bySource[l.b.Source] = append(bySource[l.b.Source], end{l.b, &l.to})
	}
	// The work is too short to be worth interrupting.
	_ = parallel.Range(context.Background(), len(bySource), func(source int) {
		slices.SortFunc(bySource[source], func(a, b end) int { return a.Compare(b.Span) })
	})
	return ends
}

func coincide(s, t Span) bool {
	return s.Source == t.Source && 100*(min(s.End, t.End)-max(s.Start, t.Start)) >= sameSpan*max(s.End-s.Start, t.End-t.Start)
}

// clusterer splits a component into groups. A copy joins a group only by being
// similar to its first copy, so that likeness never drifts along a chain.
type clusterer struct {
	*aligner
	groups  []Group
	groupOf map[int32]int
}

func (c Corpus) cluster(links []link) []Group {
	k := clusterer{aligner: c.aligner(), groupOf: map[int32]int{}}
	defer k.release()
	slices.SortFunc(links, func(p, q link) int {
		if p.strength != q.strength {
			return int(q.strength - p.strength)
		}
		return cmp.Or(p.a.Compare(q.a), p.b.Compare(q.b))
	})
	for _, l := range slices.Compact(links) {
		if a, b := k.settle(l.from, l.a, l.to), k.settle(l.to, l.b, l.from); a && b {
			continue
		}
		if _, ok := k.alike(l.a, l.b); ok {
			k.groupOf[l.from], k.groupOf[l.to] = len(k.groups), len(k.groups)
			k.groups = append(k.groups, Group{[]Span{l.a, l.b}, []Diff{k.diff(l.a, l.b)}})
		}
	}
	for i := range k.groups {
		k.groups[i].order()
	}
	return k.groups
}

// settle reports whether the copy is in a group, after trying its partner's and the strongest.
func (k *clusterer) settle(id int32, s Span, partner int32) bool {
	if _, ok := k.groupOf[id]; ok {
		return true
	}
	own, ok := k.groupOf[partner]
	if ok && k.join(id, s, own) {
		return true
	}
	for g := range min(len(k.groups), maxTries) {
		if (!ok || g != own) && k.join(id, s, g) {
			return true
		}
	}
	return false
}

func (k *clusterer) join(id int32, s Span, n int) bool {
	g := &k.groups[n]
	first := g.Copies[0]
	if short, long := min(s.End-s.Start, first.End-first.Start), max(s.End-s.Start, first.End-first.Start); 2*short < long || s.overlaps(first) {
		return false
	}
	if _, ok := k.alike(first, s); !ok {
		return false
	}
	g.Copies, g.Diffs = append(g.Copies, s), append(g.Diffs, k.diff(g.Copies[0], s))
	k.groupOf[id] = n
	return true
}

// order sorts the copies after the first, and drops any that overlaps the one before.
func (g *Group) order() {
	if len(g.Diffs) == 1 {
		return
	}
	index := make([]int, len(g.Diffs))
	for i := range index {
		index[i] = i
	}
	slices.SortFunc(index, func(i, j int) int { return g.Copies[i+1].Compare(g.Copies[j+1]) })
	sorted := Group{Copies: []Span{g.Copies[0]}}
	for _, i := range index {
		if s := g.Copies[i+1]; !s.overlaps(sorted.Copies[len(sorted.Copies)-1]) {
			sorted.Copies, sorted.Diffs = append(sorted.Copies, s), append(sorted.Diffs, g.Diffs[i])
		}
	}
	*g = sorted
}

// dropCovered leaves out each group whose copies all lie mostly within those of
// groups with longer copies: it would tell the same news twice.
func (c Corpus) dropCovered(groups []Group) []Group {
	slices.SortFunc(groups, func(a, b Group) int {
		if a.tokens() != b.tokens() {
			return b.tokens() - a.tokens()
		}
		return slices.CompareFunc(a.Copies, b.Copies, Span.Compare)
	})
	covered := make([][]bool, len(c))
	isNew := func(s Span) bool {
		count := 0
		for i := s.Start; i < s.End && covered[s.Source] != nil; i++ {
			if covered[s.Source][i] {
				count++
			}
		}
		return 100*count < sameSpan*int(s.End-s.Start)
	}
	return slices.DeleteFunc(groups, func(g Group) bool {
		if !slices.ContainsFunc(g.Copies, isNew) {
			return true
		}
		for _, s := range g.Copies {
			if covered[s.Source] == nil {
				covered[s.Source] = make([]bool, len(c[s.Source].Stmts))
			}
			for i := s.Start; i < s.End; i++ {
				covered[s.Source][i] = true
			}
		}
		return false
	})
}

func (g *Group) tokens() int { return g.Diffs[0].Tokens }
