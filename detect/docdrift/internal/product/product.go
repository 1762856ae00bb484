// Package product is what the rules about an application's flags, variables and settings
// share: which files are the application, what it is called, which names its code spells,
// and how a page lists such names.
package product

import (
	"context"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/parallel"
)

// Includes reports whether the file is part of what the repository ships, and so
// no test, example, build output or code of other people's.
func Includes(x *index.Index, f *index.File) bool {
	for folder := range strings.SplitSeq(path.Dir(f.Path), "/") {
		switch strings.Trim(folder, "_") {
		case "example", "examples", "template", "templates", "dist":
			return false
		}
	}
	return !f.Opaque() && x.Traits(f)&(index.Test|index.Vendored) == 0
}

// Code returns the product's source files under a folder.
func Code(x *index.Index, dir string) []*index.File {
	return slices.DeleteFunc(slices.Clone(x.Under(dir)), func(f *index.File) bool {
		return !f.Language.IsCode() || !Includes(x, f)
	})
}

// Words are the names that the product's code has outside its comments. A test or a
// sample configuration is no evidence for a name, since it may be as stale as the page.
type Words struct {
	exact, folded map[string]bool
}

// WordsOf returns the words of the snapshot's product.
func WordsOf(x *index.Index) *Words {
	return index.Shared(x, func(x *index.Index) *Words {
		// The work is bounded, and its result is shared by runs with different contexts.
		files, _ := parallel.Map(context.Background(), Code(x, "."), source.CodeWordsOf)
		w := &Words{exact: map[string]bool{}, folded: map[string]bool{}}
		for _, words := range files {
			for word := range words.Code() {
				if !w.exact[word] {
					w.exact[word], w.folded[Fold(word)] = true, true
				}
			}
		}
		return w
	})
}

// Has reports whether the code has the name, letter for letter.
func (w *Words) Has(name string) bool { return w.exact[name] }

// HasInAnyCase reports whether the code has the name in any case convention.
func (w *Words) HasInAnyCase(name string) bool { return w.folded[Fold(name)] }

// Fold gives the same for max-conns, maxConns, max.conns and MAX_CONNS.
func Fold(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '-' || c == '_' || c == '.' {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

// StartingLike returns the code's names that share the name's first word and the separator after it, sorted.
func (w *Words) StartingLike(name string) []string {
	end := strings.IndexFunc(name[1:], func(c rune) bool { return c < 'a' || c > 'z' })
	start := name[:min(len(name), end+2)]
	var found []string
	for word := range w.exact {
		if end >= 0 && strings.HasPrefix(word, start) {
			found = append(found, word)
		}
	}
	slices.Sort(found)
	return found
}
