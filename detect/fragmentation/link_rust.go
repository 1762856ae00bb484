package fragmentation

import (
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/lang/rust"
)

// linkRust follows paths through module files. What comes by a glob or a
// re-export is matched by name within the crate.
func (g *graph) linkRust(files []*index.File) {
	declarers := map[*rust.Crate]map[string][]*index.File{}
	for _, f := range files {
		crate := g.rust.CrateOf(f.Path)
		if declarers[crate] == nil {
			declarers[crate] = map[string][]*index.File{}
		}
		for _, name := range summary.Of(f).Declares {
			declarers[crate][name] = append(declarers[crate][name], f)
		}
	}
	for _, f := range files {
		g.linkRustFile(f, declarers[g.rust.CrateOf(f.Path)])
	}
	seen := map[*index.File]bool{}
	for _, crate := range g.rust.Crates() {
		g.pinPublicRust(crate.Lib, seen)
	}
}

func (g *graph) linkRustFile(user *index.File, declarers map[string][]*index.File) {
	s := summary.Of(user)
	globbed := false
	for _, imp := range s.Imports {
		f, rest := g.rustTarget(user, imp)
		if f == nil {
			continue
		}
		g.imports(user, f, imp.Mode)
		globbed = globbed || len(imp.Names) > 0 && imp.Names[0].Name == "*" || imp.Mode&imports.Reexport != 0
		if imp.Mode&(imports.Mount|imports.Reexport) != 0 {
			continue
		}
		g.use(user, f, append(rest, stemOf(f))...)
		if len(rest) > 0 && !slices.Contains(declarers[rest[0]], f) {
			g.linkNames(user, imports.Words(rest[0]), declarers)
		}
	}
	if globbed {
		g.linkNames(user, s.Uses, declarers)
	}
}

func (g *graph) rustTarget(user *index.File, imp imports.Import) (f *index.File, rest []string) {
	if imp.Mode&imports.Mount != 0 {
		return g.rust.Child(user, imp.From), nil
	}
	segments := strings.Split(imp.From, "::")
	if f, rest = g.rust.File(user, segments); f != nil {
		return f, rest
	}
	// After "use super::*", a path can start with any of the parent's modules.
	if parent := g.rust.Parent(user); parent != nil && g.rust.Child(parent, segments[0]) != nil {
		return g.rust.File(parent, segments)
	}
	return nil, nil
}

// pinPublicRust keeps apart all that other crates can reach from f.
func (g *graph) pinPublicRust(f *index.File, seen map[*index.File]bool) {
	if f == nil || seen[f] {
		return
	}
	seen[f] = true
	g.pin(f, publicAPI)
	for _, imp := range summary.Of(f).Imports {
		if imp.Mode&imports.Public != 0 {
			next, _ := g.rustTarget(f, imp)
			g.pinPublicRust(next, seen)
		}
	}
}
