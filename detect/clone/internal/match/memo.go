package match

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"audit/internal/parallel"
)

// Search is what one search found at each step. The next, in a corpus with mostly
// the same sources, takes from it all that does not rest on the others. It is immutable.
type Search struct {
	corpus  Corpus
	limits  Limits
	crowded int

	// These are by source.
	seeds    [][]seed
	pairs    [][]pair
	complete []bool

	components map[pair]component // by the first link

	regrown, regrouped int // how many sources and components were not taken from the search before
}

// Again is [Find], with the same result. The search before may be nil. Sources that
// the two corpora share are the same by address, and must stand in the same order.
func Again(ctx context.Context, last *Search, c Corpus, limits Limits) (Result, *Search, error) {
	s := &Search{corpus: c, limits: limits, pairs: make([][]pair, len(c)), complete: make([]bool, len(c))}
	var earlier *Search
	var stale []bool
	var err error
	if last != nil && last.limits == limits {
		earlier, stale = s.reseed(last)
	}
	if earlier == nil {
		earlier, stale = new(Search), slices.Repeat([]bool{true}, len(c))
		if s.seeds, s.crowded, err = c.allSeeds(ctx); err != nil {
			return Result{}, nil, err
		}
	}
	for _, isStale := range stale {
		if isStale {
			s.regrown++
		}
	}
	err = parallel.Range(ctx, len(c), func(i int) {
		if stale[i] {
			s.pairs[i], s.complete[i] = c.pairs(s.seeds[i], limits)
		} else {
			s.pairs[i], s.complete[i] = earlier.pairs[i], earlier.complete[i]
		}
	})
	if err != nil {
		return Result{}, nil, err
	}
	groups, err := s.regroup(ctx, earlier)
	return c.result(groups, s.complete, s.crowded), s, err
}

// reseed seeds again the windows that a source which came or went has. It returns the last search with this one's
// numbers for the sources, and which of those have other seeds now. It returns nil if that would not pay.
func (s *Search) reseed(last *Search) (earlier *Search, stale []bool) {
	moved, changed := last.corpus.positionsIn(s.corpus)
	if len(changed) > len(s.corpus)/2+2 { // an edited source counts twice
		return nil, nil
	}
	dirty := hashesOf(changed)
	fresh := s.corpus.seeds(s.corpus.placesOf(dirty))
	s.crowded = last.crowded - last.corpus.seeds(last.corpus.placesOf(dirty)).crowded + fresh.crowded

	earlier = last.renumbered(s.corpus, moved)
	s.seeds, stale = s.corpus.bySource([]*seeder{fresh}), make([]bool, len(s.corpus))
	for i, added := range s.seeds {
		var removed []seed
		for _, old := range earlier.seeds[i] {
			if dirty.has(old.a.hash) {
				removed = append(removed, old)
			}
		}
		slices.SortFunc(added, compareSeeds)
		slices.SortFunc(removed, compareSeeds)
		if stale[i] = earlier.corpus[i] == nil || !slices.Equal(added, removed); stale[i] {
			s.seeds[i] = slices.DeleteFunc(slices.Clone(earlier.seeds[i]), func(old seed) bool { return dirty.has(old.a.hash) })
			s.seeds[i] = append(s.seeds[i], added...)
		} else {
			s.seeds[i] = earlier.seeds[i]
		}
	}
	return earlier, stale
}

func compareSeeds(s, t seed) int {
	return cmp.Or(int(s.b.source-t.b.source), int(s.a.start-t.a.start), int(s.b.start-t.b.start), cmp.Compare(s.a.hash, t.a.hash))
}

// gone is the number of a source that the later corpus lacks.
const gone = -1

// positionsIn returns where each source stands in a later corpus, and the sources that only one of them has.
func (c Corpus) positionsIn(later Corpus) (moved []int32, changed []*Source) {
	positions := make(map[*Source]int32, len(later))
	for i, source := range later {
		positions[source] = int32(i)
	}
	moved = make([]int32, len(c))
	for i, source := range c {
		position, kept := positions[source]
		if !kept {
			position, changed = gone, append(changed, source)
		}
		moved[i] = position
		delete(positions, source)
	}
	for source := range positions {
		changed = append(changed, source)
	}
	return moved, changed
}

// renumbered returns the search as far as it concerns the sources that a later corpus has too. Its corpus has nil for the others.
func (s *Search) renumbered(later Corpus, moved []int32) *Search {
	r := &Search{
		corpus: make(Corpus, len(later)), seeds: make([][]seed, len(later)), pairs: make([][]pair, len(later)),
		complete: make([]bool, len(later)), components: s.components,
	}
	for i, to := range moved {
		if to == gone {
			continue
		}
		r.corpus[to], r.complete[to], r.seeds[to], r.pairs[to] = s.corpus[i], s.complete[i], s.seeds[i], s.pairs[i]
		if int(to) != i {
			r.components = nil // they are quick to form, and spans stand in all their parts
		} else if !slices.ContainsFunc(s.seeds[i], func(d seed) bool { return moved[d.b.source] != d.b.source }) {
			continue
		}
		r.seeds[to], r.pairs[to] = slices.Clone(s.seeds[i]), slices.Clone(s.pairs[i])
		for n := range r.seeds[to] {
			d := &r.seeds[to][n]
			d.a.source, d.b.source = to, moved[d.b.source]
		}
		for n := range r.pairs[to] {
			p := &r.pairs[to][n]
			p.a.Source, p.b.Source = to, moved[p.b.Source]
		}
	}
	return r
}

// hashes is a set of the hashes of windows.
type hashes struct {
	all   map[uint32]bool
	sieve *[1 << 16]bool // spares the map nearly all look-ups
}

func hashesOf(sources []*Source) hashes {
	h := hashes{map[uint32]bool{}, new([1 << 16]bool)}
	for _, source := range sources {
		for hash := range source.Prints {
			h.all[hash], h.sieve[hash>>16] = true, true
		}
	}
	return h
}

func (h hashes) has(hash uint32) bool { return h.sieve[hash>>16] && h.all[hash] }

func (c Corpus) placesOf(wanted hashes) (places []place) {
	for i, source := range c {
		for _, w := range source.windows {
			if wanted.has(w.hash) {
				places = append(places, place{w.hash, w.before, int32(i), w.start})
			}
		}
	}
	return places
}

// component is a set of links, in the order in which they were found, and its groups.
type component struct {
	links  []link
	groups []Group
}

// regroup clusters the components that the earlier search did not have.
func (s *Search) regroup(ctx context.Context, earlier *Search) ([][]Group, error) {
	sets := components(slices.Concat(s.pairs...))
	isEdited := func(l link) bool { return earlier.corpus[l.a.Source] == nil || earlier.corpus[l.b.Source] == nil }
	var regrouped atomic.Int64
	groups, err := parallel.Map(ctx, sets, func(links []link) []Group {
		if old := earlier.components[links[0].pair]; areAlike(old.links, links) && !slices.ContainsFunc(links, isEdited) {
			return old.groups
		}
		regrouped.Add(1)
		return s.corpus.cluster(slices.Clone(links))
	})
	s.components, s.regrouped = make(map[pair]component, len(sets)), int(regrouped.Load())
	for i, links := range sets {
		s.components[links[0].pair] = component{links, groups[i]}
	}
	return groups, err
}

// areAlike reports whether two lists have the same pairs, and take the same spans for one copy.
func areAlike(a, b []link) bool {
	forth, back := map[int32]int32{}, map[int32]int32{}
	corresponds := func(x, y int32) bool {
		to, isPaired := forth[x]
		if _, isTaken := back[y]; !isPaired && !isTaken {
			forth[x], back[y] = y, x
			return true
		}
		return isPaired && to == y
	}
	return slices.EqualFunc(a, b, func(l, m link) bool {
		return l.pair == m.pair && corresponds(l.from, m.from) && corresponds(l.to, m.to)
	})
}
