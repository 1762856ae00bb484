// Package python resolves names against a repository's Python packages.
package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Declarations is what a Python file declares.
var Declarations = index.Tracked(index.Fact[decl.Decl]{
	Name:    "python-decls",
	Compute: func(f *index.File) (decl.Decl, error) { return Read(f.Text()), nil },
})

type symbol = lang.Symbol

type rules struct {
	dynamic.Table
	paths   *Paths
	modules map[string]*symbol // by the path of their file, or of a namespace package's folder

	entries        dynamic.Memo[dynamic.Set]
	targets, calls dynamic.Memo[[]*symbol]
	types, results dynamic.Memo[*symbol]
}

// New returns the snapshot's resolver.
func New(x *index.Index) *dynamic.Resolver {
	type shared struct{ *dynamic.Resolver }
	return index.Shared(x, func(x *index.Index) shared {
		r := &rules{Table: dynamic.Table{Index: x}, paths: PathsOf(x), modules: map[string]*symbol{}}
		return shared{dynamic.New(&r.Table, r)}
	}).Resolver
}

// Modules lists the top-level packages, and the lone modules of a project that has none.
func (r *rules) Modules() []*symbol {
	var found []*symbol
	for _, name := range r.paths.Packages() {
		if m := r.Import("", name); m != nil {
			found = append(found, m)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, f := range r.Index.Files() {
		if dir := path.Dir(f.Path); f.Language == syntax.Python && (dir == "." || dir == "src") {
			if m := r.Import("", r.paths.Name(f.Path)); m != nil && !slices.Contains(found, m) {
				found = append(found, m)
			}
		}
	}
	return found
}

// Import finds only what a reader can install. Tests and samples go by names, such
// as app and main, that readers give to their own files.
func (r *rules) Import(from, name string) *symbol {
	f := r.paths.File(from, name)
	if f == nil || strings.HasPrefix(name, ".") || r.paths.Name(f.Path) != name || r.Index.Traits(f)&(index.Test|index.Vendored) != 0 {
		return nil
	}
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/__init__"), "/")
	for _, part := range parts[:max(0, len(parts)-strings.Count(name, "."))] {
		if slices.Contains([]string{
			"docs", "doc", "docs_src", "examples", "example", "samples", "demo", "demos", "scripts", "tools", "bench", "benchmarks",
			"setup", "conftest", "noxfile", "manage", "main", "templates",
		}, part) {
			return nil
		}
	}
	return r.module(f.Path)
}

// module returns the symbol for a file or folder, without reading it.
func (r *rules) module(name string) *symbol {
	if r.modules[name] == nil {
		dotted := r.paths.Name(name)
		last := dotted[strings.LastIndex(dotted, ".")+1:]
		r.modules[name] = &symbol{
			Decl: &decl.Decl{Name: last, Kind: decl.Module, Public: !strings.HasPrefix(last, "_"), Signature: "module " + dotted},
			Path: name, Language: syntax.Python, Import: dotted,
		}
	}
	return r.modules[name]
}

// imported returns the module that a declaration imports from, or nil.
func (r *rules) imported(s *symbol) *symbol {
	if f := r.paths.File(s.Path, s.From); f != nil && (strings.HasPrefix(s.From, ".") || r.paths.Name(f.Path) == s.From) {
		return r.module(f.Path)
	}
	return nil
}

func (r *rules) declarations(name string) decl.Decl {
	if f := r.Index.File(name); f != nil {
		return Declarations.Of(f)
	}
	return decl.Decl{}
}

// globals lists the names that a module binds, including those that it imports with a star.
func (r *rules) globals(module *symbol) dynamic.Set {
	return r.entries.Get(&r.Table, dynamic.Key{Of: module, Text: "globals"}, func() dynamic.Set {
		file := r.declarations(module.Path)
		own := r.Make(dynamic.Key{Of: module}, func() []decl.Decl { return r.exported(module, file.Members) })
		set := dynamic.Set{Closed: file.Kind == decl.Module && !file.Dynamic && r.Index.File(module.Path+"i") == nil}
		set.Symbols = dynamic.Filter(own, func(s *symbol) bool { return s.Name != "*" })
		for _, star := range dynamic.Named(own, "*") {
			set.Inherit(r.starred(r.imported(star)))
		}
		return set
	})
}

// exported hides the imports that a module has for its own use.
func (r *rules) exported(module *symbol, members []decl.Decl) []decl.Decl {
	members = slices.Clone(members)
	if slices.ContainsFunc(members, func(d decl.Decl) bool { return d.Name == "__all__" }) {
		return members
	}
	top, _, _ := strings.Cut(module.Import, ".")
	for i, d := range members {
		if first, _, _ := strings.Cut(d.From, "."); d.From != "" && (!isPackage(module) || first != "" && first != top) {
			members[i].Public = false
		}
	}
	return members
}

// starred lists what `from module import *` binds.
func (r *rules) starred(module *symbol) dynamic.Set {
	if module == nil {
		return dynamic.Set{}
	}
	set := r.Entries(module)
	listed, complete := map[string]bool{}, false
	for i, all := range dynamic.Named(set.Symbols, "__all__") {
		names, plain := listedNames(all.Value)
		complete = plain && (i == 0 || complete)
		for _, name := range names {
			listed[name] = true
		}
	}
	set.Symbols = dynamic.Filter(set.Symbols, func(s *symbol) bool { return listed[s.Name] || !complete && !strings.HasPrefix(s.Name, "_") })
	return set
}

// lazyExports lists the names in the __all__ of a module whose __getattr__ supplies them on first use.
func (r *rules) lazyExports(module *symbol) []*symbol {
	return r.Make(dynamic.Key{Of: module, Text: "lazy"}, func() (exports []decl.Decl) {
		members := r.declarations(module.Path).Members
		if !declares(members, "__getattr__") {
			return nil
		}
		for _, all := range members {
			if all.Name != "__all__" {
				continue
			}
			names, _ := listedNames(all.Value)
			for _, name := range names {
				exports = append(exports, decl.Decl{
					Name: name, Kind: decl.Variable, Line: all.Line, EndLine: all.EndLine, Signature: name,
					Public: true, Dynamic: true,
				})
			}
		}
		return exports
	})
}

func isPackage(module *symbol) bool { return strings.HasPrefix(path.Base(module.Path), "__init__.") }

// submodules lists what lies in a package's folder. An extension module has no source to read.
func (r *rules) submodules(module *symbol) []*symbol {
	if !isPackage(module) {
		return nil
	}
	var found []*symbol
	dir, seen := path.Dir(module.Path), map[string]bool{"__init__": true}
	for _, f := range r.Index.Under(dir) {
		child, _, nested := strings.Cut(strings.TrimPrefix(f.Path, dir+"/"), "/")
		name, _, _ := strings.Cut(child, ".")
		if seen[name] || name == "" || !f.Language.IsCode() && !f.Opaque() && path.Ext(f.Path) != ".pyx" {
			continue
		}
		seen[name] = true
		if source := r.paths.File(module.Path, "."+name); source != nil {
			found = append(found, r.module(source.Path))
		} else if nested || f.Language != syntax.Python {
			found = append(found, r.Implied(module, name)...)
		}
	}
	return found
}

func (r *rules) Entries(owner *symbol) dynamic.Set {
	return r.entries.Get(&r.Table, dynamic.Key{Of: owner}, func() dynamic.Set {
		switch owner.Kind {
		case decl.Module:
			set := r.globals(owner)
			set.Inherit(dynamic.Set{Symbols: r.submodules(owner), Closed: true})
			set.Inherit(dynamic.Set{Symbols: r.lazyExports(owner), Closed: true})
			set.Inherit(dynamic.Set{Symbols: r.Implied(owner, "__name__ __doc__ __file__ __path__ __dict__"), Closed: true})
			return set
		case decl.Type:
			return r.classEntries(owner)
		case decl.Function, decl.Method:
			return dynamic.Set{}
		}
		if class := r.TypeOf(owner); class != nil {
			return r.Entries(class)
		}
		return dynamic.Set{}
	})
}

func (r *rules) Follow(s *symbol) []*symbol {
	if s.From == "" && (s.Value == "" || s.Kind == decl.Function || s.Kind == decl.Method) {
		return []*symbol{s}
	}
	targets := r.targets.Get(&r.Table, dynamic.Key{Of: s}, func() []*symbol {
		if s.From != "" {
			return r.importTargets(s)
		}
		if s.Kind == decl.Field && s.Signature != s.Name+" = "+s.Value {
			return nil // an attribute of the instance, or a field with its default
		}
		return dynamic.Filter(r.lookup(s, s.Value), func(target *symbol) bool {
			return target.Kind == decl.Type || target.Kind == decl.Method || target.Kind == decl.Function && s.Kind != decl.Field
		})
	})
	if len(targets) == 0 {
		return []*symbol{s}
	}
	return targets
}

func (r *rules) importTargets(s *symbol) []*symbol {
	module := r.imported(s)
	switch {
	case module == nil:
		return nil
	case s.Value == "":
		return []*symbol{module}
	}
	// The package may have the name only through this very import.
	if sub := r.paths.File(module.Path, "."+s.Value); sub != nil && isPackage(module) &&
		(module.Path == s.Path || !slices.ContainsFunc(r.declarations(module.Path).Members, func(d decl.Decl) bool { return d.Name == s.Value })) {
		return []*symbol{r.module(sub.Path)}
	}
	return dynamic.FollowAll(r, r.Named(r.Entries(module).Symbols, s.Value))
}

// lookup resolves a dotted name as it is written in a declaration.
func (r *rules) lookup(from *symbol, dotted string) []*symbol {
	if strings.ContainsAny(dotted, "([{ \"'") {
		return nil
	}
	first, rest, more := strings.Cut(dotted, ".")
	found := dynamic.FollowAll(r, r.visible(from, first))
	for more {
		if len(found) != 1 {
			return nil
		}
		first, rest, more = strings.Cut(rest, ".")
		found = dynamic.FollowAll(r, r.Named(r.Entries(found[0]).Symbols, first))
	}
	return found
}

// visible returns the declarations to which a plain name refers.
func (r *rules) visible(from *symbol, name string) []*symbol {
	scope := cmp.Or(from.Owner, from)
	for ; scope.Owner != nil; scope = scope.Owner {
		// A class body sees what stands above in it.
		above := dynamic.Filter(r.Named(r.Own(scope), name), func(s *symbol) bool { return s.Line < from.Line })
		if len(above) > 0 {
			return above
		}
	}
	return dynamic.Filter(r.Named(r.globals(scope).Symbols, name), func(s *symbol) bool { return s != from })
}

// TopLevel lists what a file binds.
func TopLevel(f *index.File) []decl.Decl { return Declarations.Of(f).Members }
