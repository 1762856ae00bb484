// Package product is what the rules about an application's flags, variables and settings
// share: which files are the application, what it is called, which names its code spells,
// and how a page lists such names.
package product

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/detect/internal/source"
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
	all            *source.Vocabulary
	folded, starts *source.Groups
}

var (
	byFold  = source.NewGrouping("a name in any case", func(word string) []string { return []string{Fold(word)} })
	byStart = source.NewGrouping("the start of a name", startOf)
)

// WordsOf returns the words of the snapshot's product.
func WordsOf(x *index.Index) *Words {
	return index.Shared(x, func(x *index.Index) *Words {
		all := source.Over(x, Code(x, "."))
		return &Words{all: all, folded: byFold.Of(all), starts: byStart.Of(all)}
	})
}

// Has reports whether the code has the name, letter for letter.
func (w *Words) Has(name string) bool { return w.all.InCode(name) }

// HasInAnyCase reports whether the code has the name in any case convention.
func (w *Words) HasInAnyCase(name string) bool { return w.folded.Has(Fold(name)) }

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
	if start := startOf(name); start != nil {
		return w.starts.Under(start[0])
	}
	return nil
}

// startOf returns a name's first word with the byte after it, or nothing if it has but one.
func startOf(name string) []string {
	end := strings.IndexFunc(name[1:], func(c rune) bool { return c < 'a' || c > 'z' })
	if end < 0 {
		return nil
	}
	return []string{name[:end+2]}
}
