// Package modules resolves imports to the files of a snapshot, for Go modules and
// npm packages, and has helpers for the languages that do so themselves.
// It reads manifests and file names, never source code, and only on demand.
// What lies outside the workspace resolves to nothing. A manifest that does not
// parse counts as empty: its own toolchain reports that better.
package modules

import (
	"iter"
	"path"
	"strings"
	"sync"

	"audit/detect/index"
)

// Resolver answers questions about one snapshot. It is safe for concurrent use.
type Resolver struct {
	x *index.Index

	packages  func() npmWorkspace
	configs   func() map[string]*tsconfig
	goModules func() []GoModule
}

// Of returns the snapshot's resolver.
func Of(x *index.Index) *Resolver {
	return index.Shared(x, func(x *index.Index) *Resolver {
		r := &Resolver{x: x}
		r.packages = sync.OnceValue(r.readPackages)
		r.configs = sync.OnceValue(r.readConfigs)
		r.goModules = sync.OnceValue(r.readGoModules)
		return r
	})
}

// Named yields the files that have this base name, except in installed dependencies.
func Named(x *index.Index, base string) iter.Seq[*index.File] {
	return func(yield func(*index.File) bool) {
		for _, f := range x.Files() {
			if strings.HasSuffix(f.Path, base) && path.Base(f.Path) == base &&
				!strings.Contains(f.Path, "node_modules/") && !yield(f) {
				return
			}
		}
	}
}

// First returns the first of the paths that is a file, or nil.
func First(x *index.Index, names ...string) *index.File {
	for _, name := range names {
		if f := x.File(name); f != nil {
			return f
		}
	}
	return nil
}

// Ancestors yields the folders that hold a path, from the nearest up to ".".
func Ancestors(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); yield(dir) && dir != "." && dir != "/"; dir = path.Dir(dir) {
			continue
		}
	}
}

// Below returns name relative to dir, if it is dir or lies within it.
func Below(dir, name string) (string, bool) {
	switch dir {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// matchStar matches s against a pattern with at most one "*", and returns what the star stood for.
func matchStar(pattern, s string) (star string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return "", pattern == s
	}
	if star, ok = strings.CutPrefix(s, prefix); ok {
		star, ok = strings.CutSuffix(star, suffix)
	}
	return star, ok
}

// substitute returns the targets of the pattern that fits s best, with their star
// filled in. An exact pattern wins, and then the one with the longest prefix.
func substitute(table map[string][]string, s string) []string {
	if targets, ok := table[s]; ok {
		return targets
	}
	var best, filling string
	for pattern := range table {
		star, ok := matchStar(pattern, s)
		if ok && (best == "" || moreSpecific(pattern, best)) {
			best, filling = pattern, star
		}
	}
	var targets []string
	for _, target := range table[best] {
		targets = append(targets, strings.ReplaceAll(target, "*", filling))
	}
	return targets
}

// moreSpecific compares two different patterns that match the same string.
func moreSpecific(a, b string) bool {
	if i, j := strings.Index(a, "*"), strings.Index(b, "*"); i != j {
		return i > j
	}
	return len(a) > len(b)
}
