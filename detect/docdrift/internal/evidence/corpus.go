// Package evidence finds the code against which a model is to check a passage.
//
// A passage seldom names that code. It names an option, and the truth is in the few lines
// that read the option. So the source is cut into pieces of a declaration or a few
// statements, and these are searched by the passage's terms, the rarest counting most.
package evidence

import (
	"context"
	"math/bits"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/parallel"
	"audit/internal/secret"
)

// Corpus is a snapshot's source, cut up and indexed. It is safe for concurrent use.
type Corpus struct {
	pieces   []*piece
	byPath   map[string][]*piece
	postings map[term][]posting
}

// posting is a piece that has a term.
type posting struct {
	*piece
	role role
}

// Read indexes the code that is the repository's own, without its tests.
func Read(x *index.Index) *Corpus {
	// Passages are briefed after the context of their family's run has ended.
	files, _ := parallel.Map(context.Background(), x.Files(), func(f *index.File) []*piece {
		if !isSource(x, f) {
			return nil
		}
		return cut(f)
	})
	c := &Corpus{pieces: slices.Concat(files...), byPath: map[string][]*piece{}, postings: map[term][]posting{}}
	for i, p := range c.pieces {
		p.order = i
		c.byPath[p.file.Path] = append(c.byPath[p.file.Path], p)
		for t, role := range p.terms {
			c.postings[t] = append(c.postings[t], posting{p, role})
		}
	}
	return c
}

// isSource reports whether the file is code that can show what the product does.
func isSource(x *index.Index, f *index.File) bool {
	return f != nil && f.Language.IsCode() && !secret.IsFile(f.Path) && x.Traits(f) == 0 && f.Readable()
}

// rarity grows by one each time that the share of pieces with a term halves. It moves in
// whole steps, so that an edit elsewhere seldom changes a choice, which would be paid for again.
func (c *Corpus) rarity(holders int) float64 {
	// In a tiny repository, no term would be rare.
	const leastPieces = 256
	return float64(bits.Len(uint(max(len(c.pieces), leastPieces) / max(holders, 1))))
}

// isStub reports whether the file only declares what is implemented elsewhere.
func isStub(name string) bool {
	return slices.ContainsFunc([]string{".d.ts", ".d.mts", ".d.cts", ".pyi"}, func(ending string) bool {
		return strings.HasSuffix(name, ending)
	})
}

// isSample reports whether the file shows the product in use, and so may be as stale as the page.
func isSample(name string) bool {
	for folder := range strings.SplitSeq(name, "/") {
		switch strings.TrimSuffix(strings.TrimPrefix(folder, "_"), "s") {
		case "example", "sample", "demo", "benchmark", "doc", "documentation":
			return true
		}
	}
	return false
}
