// Package match finds groups of similar runs of statements:
//
//	windows -> seeds (two equal windows) -> pairs, grown and trimmed -> groups
//
// Each step costs time linear in its input, however repetitive that is.
package match

import (
	"cmp"
	"context"
	"slices"

	"audit/detect/clone/internal/stmt"
	"audit/internal/parallel"
)

// Limits are the least that a copy has.
type Limits struct{ Tokens, Lines int }

// Source is one file, ready to be matched.
type Source struct {
	*stmt.File
	windows []window
}

// Span is the statements of a source from Start up to End.
type Span struct{ Source, Start, End int32 }

// Compare orders spans by where they start, the longer first.
func (s Span) Compare(t Span) int {
	switch {
	case s.Source != t.Source:
		return cmp.Compare(s.Source, t.Source)
	case s.Start != t.Start:
		return cmp.Compare(s.Start, t.Start)
	}
	return cmp.Compare(t.End, s.End)
}

func (s Span) overlaps(t Span) bool {
	return s.Source == t.Source && s.Start < t.End && t.Start < s.End
}

// Group is copies that do not overlap, each of them similar to the first.
type Group struct {
	Copies []Span
	Diffs  []Diff // between Copies[0] and each of the others
}

// Result is what [Find] found.
type Result struct {
	Groups []Group
	// Crowded counts the windows so common that each place was compared only with
	// those most like it.
	Crowded int
	// Unfinished are the sources too repetitive to be searched to the end.
	Unfinished []int
}

// Corpus is the sources that spans refer to.
type Corpus []*Source

// Stmts returns the statements of a span.
func (c Corpus) Stmts(s Span) []stmt.Stmt { return c[s.Source].Stmts[s.Start:s.End] }

// Size returns the tokens of a span, and the lines that hold them.
func (c Corpus) Size(s Span) (tokens, lines int) {
	stmts := c.Stmts(s)
	for i := range stmts {
		tokens += int(stmts[i].Tokens)
		lines += int(stmts[i].Lines)
	}
	return tokens, lines
}

// Find returns the groups, ordered by their first copies.
func Find(ctx context.Context, c Corpus, limits Limits) (Result, error) {
	seeds, crowded, err := c.allSeeds(ctx)
	if err != nil {
		return Result{}, err
	}
	pairs, complete := make([][]pair, len(c)), make([]bool, len(c))
	if err := parallel.Range(ctx, len(c), func(i int) { pairs[i], complete[i] = c.pairs(seeds[i], limits) }); err != nil {
		return Result{}, err
	}
	groups, err := parallel.Map(ctx, components(slices.Concat(pairs...)), c.cluster)
	return c.result(groups, complete, crowded), err
}

// allSeeds returns the seeds by source, and how many windows are crowded.
func (c Corpus) allSeeds(ctx context.Context) (seeds [][]seed, crowded int, err error) {
	shards, err := c.shard(ctx)
	if err != nil {
		return nil, 0, err
	}
	buckets, err := parallel.Map(ctx, shards, c.seeds)
	if err != nil {
		return nil, 0, err
	}
	for _, b := range buckets {
		crowded += b.crowded
	}
	return c.bySource(buckets), crowded, nil
}

func (c Corpus) result(groups [][]Group, complete []bool, crowded int) Result {
	result := Result{Groups: c.dropCovered(slices.Concat(groups...)), Crowded: crowded}
	slices.SortFunc(result.Groups, func(a, b Group) int { return slices.CompareFunc(a.Copies, b.Copies, Span.Compare) })
	for i := range complete {
		if !complete[i] {
			result.Unfinished = append(result.Unfinished, i)
		}
	}
	return result
}

// bySource sorts the seeds by their first place. Taking them file by file keeps its statements in the processor's cache.
func (c Corpus) bySource(buckets []*seeder) [][]seed {
	counts := make([]int, len(c))
	for _, b := range buckets {
		for i := range b.seeds {
			counts[b.seeds[i].a.source]++
		}
	}
	seeds := make([][]seed, len(c))
	for i, count := range counts {
		seeds[i] = make([]seed, 0, count)
	}
	for _, b := range buckets {
		for _, s := range b.seeds {
			seeds[s.a.source] = append(seeds[s.a.source], s)
		}
	}
	return seeds
}
