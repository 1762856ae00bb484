package clone

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
	"audit/detect/index"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

// facts are what the family draws from each file, under one choice of settings.
type facts struct {
	limits match.Limits
	source index.Fact[*match.Source]
	// prints are the hashes of a source's windows, four bytes each. They let a
	// change be checked without reading the files that share nothing with it.
	prints index.Fact[[]byte]
}

func newFacts(limits match.Limits, tests bool) facts {
	opts := stmt.Options{WallTokens: limits.Tokens, Tests: tests}
	variant := fmt.Sprintf("-%d-%t", limits.Tokens, tests)
	k := facts{limits: limits}
	k.source = index.Fact[*match.Source]{
		Name: "clone-statements" + variant, Transient: true,
		Compute: func(f *index.File) (*match.Source, error) {
			return match.NewSource(stmt.Cut(f.Language, f.Text(), opts), uint32(dialect(f.Language)), limits), nil
		},
	}
	k.prints = index.Fact[[]byte]{
		Name: "clone-prints" + variant,
		Compute: func(f *index.File) (prints []byte, _ error) {
			for hash := range k.sourceOf(f).Prints {
				prints = binary.LittleEndian.AppendUint32(prints, hash)
			}
			return prints, nil
		},
	}
	return k
}

// release frees the family's tables for the families that run longer.
func (k facts) release(x *index.Index) {
	k.source.Release(x)
	k.prints.Release(x)
}

// dialect is the same for languages that can share a helper.
func dialect(lang syntax.Language) syntax.Language {
	switch {
	case lang.IsScript():
		return syntax.JavaScript
	case lang == syntax.CPP:
		return syntax.C
	}
	return lang
}

// sourceOf gives a file that had to be skipped no statements.
func (k facts) sourceOf(f *index.File) *match.Source {
	if source := k.source.Of(f); source != nil {
		return source
	}
	return &match.Source{File: new(stmt.File)}
}

// affected keeps the changed files and those that share a window with one.
func (k facts) affected(ctx context.Context, files []*index.File, change *detect.Change) ([]*index.File, error) {
	changed := slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool { return !changes(change, f.Path) })
	prints, err := parallel.Map(ctx, changed, k.prints.Of)
	if err != nil {
		return nil, err
	}
	wanted := map[uint32]bool{}
	var sieve [1 << 16]bool // spares the map nearly all of a million look-ups
	for hash := range slices.Chunk(slices.Concat(prints...), 4) {
		wanted[binary.LittleEndian.Uint32(hash)], sieve[binary.LittleEndian.Uint16(hash[2:])] = true, true
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	kept, err := parallel.Map(ctx, files, func(f *index.File) *index.File {
		for rest := k.prints.Of(f); len(rest) >= 4; rest = rest[4:] {
			if hash := binary.LittleEndian.Uint32(rest); sieve[hash>>16] && wanted[hash] {
				return f
			}
		}
		return nil
	})
	return slices.DeleteFunc(kept, func(f *index.File) bool { return f == nil }), err
}

func changes(change *detect.Change, path string) bool {
	_, found := slices.BinarySearch(change.Paths, path)
	return found
}
