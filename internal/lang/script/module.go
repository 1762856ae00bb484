// Package script resolves names against a repository's JavaScript and TypeScript packages.
package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/modules"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

type symbol = lang.Symbol

type rules struct {
	dynamic.Table
	paths   *modules.Resolver
	modules map[string]*symbol // by path
	offered map[*modules.Package]*offer
	scopes  map[*symbol]map[string][]*symbol

	entries, shapes dynamic.Memo[dynamic.Set]
	targets, calls  dynamic.Memo[[]*symbol]
	types, held     dynamic.Memo[*symbol]
}

// New returns the snapshot's resolver.
func New(x *index.Index) *dynamic.Resolver {
	type shared struct{ *dynamic.Resolver }
	return index.Shared(x, func(x *index.Index) shared {
		r := &rules{
			Table: dynamic.Table{Index: x}, paths: modules.Of(x),
			modules: map[string]*symbol{}, offered: map[*modules.Package]*offer{}, scopes: map[*symbol]map[string][]*symbol{},
		}
		return shared{dynamic.New(&r.Table, r)}
	}).Resolver
}

// Modules lists the entry points of the packages that are published or, if none is, of all.
func (r *rules) Modules() []*symbol {
	packages := r.paths.Packages()
	published := slices.ContainsFunc(packages, func(p *modules.Package) bool { return !p.Private && r.Import("", p.Name) != nil })
	var found []*symbol
	seen := map[*symbol]bool{nil: true}
	for _, p := range packages {
		if p.Private && published {
			continue
		}
		for _, specifier := range mainEntries(p.Name, r.offer(p).specifiers) {
			if m := r.Import("", specifier); !seen[m] {
				seen[m], found = true, append(found, m)
			}
		}
	}
	return found
}

// mainEntries thins out a package that offers each of its files, or each in a folder such as its locales.
func mainEntries(name string, specifiers []string) []string {
	const most, crowd = 64, 16
	if len(specifiers) <= most || specifiers[0] != name {
		return specifiers
	}
	siblings := map[string]int{}
	for _, s := range specifiers[1:] {
		siblings[path.Dir(s)]++
	}
	if kept := slices.DeleteFunc(slices.Clone(specifiers), func(s string) bool { return siblings[path.Dir(s)] > crowd }); len(kept) <= most {
		return kept
	}
	return specifiers[:1]
}

// offer is a package's entry points.
type offer struct {
	specifiers []string                 // sorted
	files      map[string][]*index.File // by specifier, under any of the conditions
	names      map[*index.File]string   // the first specifier that leads to each
}

func (r *rules) offer(p *modules.Package) *offer {
	if r.offered[p] != nil {
		return r.offered[p]
	}
	o := &offer{files: map[string][]*index.File{}, names: map[*index.File]string{}}
	for _, entry := range r.paths.Entries(p) {
		if o.files[entry.Specifier] == nil {
			o.specifiers = append(o.specifiers, entry.Specifier)
		}
		for _, f := range [...]*index.File{r.typesOf(entry.File), entry.File} {
			o.files[entry.Specifier], o.names[f] = append(o.files[entry.Specifier], f), cmp.Or(o.names[f], entry.Specifier)
		}
	}
	r.offered[p] = o
	return o
}

// Import finds a workspace package by name. Relative paths in an example are the reader's.
func (r *rules) Import(_, specifier string) *symbol {
	p, _ := r.paths.PackageNamedBy(specifier)
	if p == nil || slices.ContainsFunc(strings.Split(p.Dir, "/"), func(dir string) bool {
		return slices.Contains([]string{"test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata", "examples", "example", "templates", "playground"}, dir)
	}) {
		return nil
	}
	// A site keeps copies of other people's packages for its own examples.
	if above := strings.Split(path.Dir(p.Dir), "/"); slices.Contains(above, "website") || slices.Contains(above, "docs") {
		return nil
	}
	files := r.offer(p).files[specifier]
	if len(files) == 0 {
		if f := r.paths.Script("", specifier); f != nil && f.Language.IsScript() {
			return r.module(r.typesOf(f))
		}
		return nil
	}
	// What has types says the most.
	return r.module(files[max(0, slices.IndexFunc(files, func(f *index.File) bool { return f.Language != syntax.JavaScript }))])
}

// typesOf returns the declaration file that stands beside a JavaScript file, or else the file.
func (r *rules) typesOf(f *index.File) *index.File {
	if f == nil || f.Language != syntax.JavaScript {
		return f
	}
	return cmp.Or(r.Index.File(strings.TrimSuffix(f.Path, path.Ext(f.Path))+".d.ts"), f)
}

func isAmbient(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d")
}

// module returns the symbol for a file, without reading it.
func (r *rules) module(f *index.File) *symbol {
	if f == nil {
		return nil
	}
	if r.modules[f.Path] == nil {
		m := &symbol{Decl: &decl.Decl{Kind: decl.Module, Public: true}, Path: f.Path, Language: f.Language}
		m.Name, _, _ = strings.Cut(path.Base(f.Path), ".")
		if p := r.paths.PackageOf(f.Path); p != nil && p.Name != "" && r.offer(p).names[f] != "" {
			m.Import = r.offer(p).names[f]
			m.Name = path.Base(m.Import)
		}
		m.Signature = "module " + cmp.Or(m.Import, m.Name)
		r.modules[f.Path] = m
	}
	return r.modules[f.Path]
}

// imported returns the module that a specifier names in the file of s, or nil.
func (r *rules) imported(s *symbol, specifier string) *symbol {
	f := r.paths.Script(s.Path, specifier)
	if s.Language != syntax.JavaScript {
		f = r.typesOf(f)
	}
	return r.module(f)
}

// content returns the declaration of a scope. That of a module is read from its file.
func (r *rules) content(scope *symbol) decl.Decl {
	if scope.Owner != nil {
		return *scope.Decl
	}
	if language := scope.Language; language != syntax.JavaScript && language != syntax.TypeScript && language != syntax.TSX {
		return decl.Decl{}
	}
	file := Outline.Of(r.Index.File(scope.Path))
	for _, local := range file.Locals {
		if len(file.Members) == 0 && local.Kind == decl.Module && decl.Unquote(local.Name) == scope.Import && local.Name != scope.Import {
			return local // declare module "name" { ... }
		}
	}
	return file
}

func (r *rules) locals(scope *symbol) []*symbol {
	return r.Make(dynamic.Key{Of: scope, Text: "locals"}, func() []decl.Decl { return r.content(scope).Locals })
}

// local returns a scope's own declarations of a name.
func (r *rules) local(scope *symbol, name string) []*symbol {
	if r.scopes[scope] == nil && (scope.Owner == nil || len(scope.Locals) > 0) {
		byName := map[string][]*symbol{}
		for _, s := range r.locals(scope) {
			byName[s.Name] = append(byName[s.Name], s)
		}
		r.scopes[scope] = byName
	}
	return r.scopes[scope][name]
}

func (r *rules) exports(module *symbol) []*symbol {
	return r.Make(dynamic.Key{Of: module, Text: "members"}, func() []decl.Decl { return r.content(module).Members })
}

// moduleEntries lists the exports of a file or namespace.
func (r *rules) moduleEntries(module *symbol) dynamic.Set {
	own, content := r.exports(module), r.content(module)
	set := dynamic.Set{Closed: !content.Dynamic && (len(own) > 0 || module.Owner != nil)}
	set.Symbols = dynamic.Filter(own, func(s *symbol) bool { return s.Name != "*" })
	for _, star := range dynamic.Named(own, "*") {
		var more dynamic.Set
		if source := r.imported(star, star.From); source != nil {
			more = r.Entries(source)
		}
		more.Symbols = dynamic.Filter(more.Symbols, func(s *symbol) bool { return !dynamic.IsMain(s) })
		set.Inherit(more)
	}
	for _, whole := range r.whole(module) {
		set.Add(r.Entries(whole))
	}
	if module.Owner == nil && isAmbient(module.Path) {
		// A declaration file exports even what it does not mark.
		set.Inherit(dynamic.Set{Closed: true, Symbols: r.Make(dynamic.Key{Of: module, Text: "unmarked"}, func() (hidden []decl.Decl) {
			for _, local := range content.Locals {
				if local.From == "" {
					hidden = append(hidden, decl.Decl{Name: local.Name, Kind: decl.Variable, Line: local.Line, Value: local.Name})
				}
			}
			return hidden
		})})
	}
	return set
}

// whole returns what a module is as a value, if it says so by export = or module.exports.
func (r *rules) whole(module *symbol) []*symbol {
	return dynamic.FollowAll(r, dynamic.Named(r.exports(module), decl.WholeExport))
}

func (r *rules) defaults(module *symbol) []*symbol {
	return dynamic.FollowAll(r, dynamic.Named(r.exports(module), "default"))
}

// member returns what owner.name stands for. The default export of a CommonJS module is the module.
func (r *rules) member(owner *symbol, name string) []*symbol {
	found := dynamic.FollowAll(r, r.Named(r.Entries(owner).Symbols, name))
	if len(found) == 0 && name == "default" && owner.Owner == nil {
		return []*symbol{owner}
	}
	return found
}

func (r *rules) Follow(s *symbol) []*symbol {
	if s.From == "" && (s.Value == "" || s.Type != "" || s.Dynamic || len(s.Members) > 0 || s.Kind == decl.Function || s.Kind == decl.Method) {
		return []*symbol{s}
	}
	targets := r.targets.Get(&r.Table, dynamic.Key{Of: s}, func() []*symbol {
		if s.From == "" {
			return r.aliased(s)
		}
		switch module := r.imported(s, s.From); {
		case module == nil:
			return nil
		case s.Value == "":
			return []*symbol{module}
		default:
			return r.member(module, s.Value)
		}
	})
	if len(targets) == 0 {
		return []*symbol{s}
	}
	return targets
}

// aliased returns the declarations for which s is only another name. A field that
// starts with the value of a constant is not that constant.
func (r *rules) aliased(s *symbol) []*symbol {
	if s.Kind == decl.Field && s.Owner.Kind == decl.Type && s.Owner.Value == "" {
		return nil
	}
	targets := r.lookup(s, s.Value)
	if s.Kind == decl.Field && s.Value != s.Name && s.Owner.Kind != decl.Module {
		return dynamic.Filter(targets, func(target *symbol) bool { return target.Kind != decl.Constant && target.Kind != decl.Variable })
	}
	return targets
}

// lookup resolves a dotted name, which may start with require or import, as it is written in a declaration.
func (r *rules) lookup(from *symbol, dotted string) []*symbol {
	var found []*symbol
	first, rest, more := strings.Cut(dotted, ".")
	if callee, argument, ok := strings.Cut(dotted, "("); ok && slices.Contains([]string{"require", "import", "import "}, callee) {
		specifier, after, _ := strings.Cut(argument, ")")
		module := r.imported(from, decl.Unquote(specifier))
		if rest, more = strings.CutPrefix(after, "."); module != nil && (more || after == "") {
			found = []*symbol{module}
		}
	} else if !strings.ContainsAny(dotted, "([{ \"'") {
		found = dynamic.FollowAll(r, r.visible(from, first))
	}
	for more {
		first, rest, more = strings.Cut(rest, ".")
		var next []*symbol
		for _, owner := range found {
			next = append(next, r.member(owner, first)...)
		}
		found = dynamic.FollowAll(r, next)
	}
	return found
}

// visible returns the declarations to which a plain name refers.
func (r *rules) visible(from *symbol, name string) []*symbol {
	for scope := from; scope != nil; scope = scope.Owner {
		if slices.ContainsFunc(scope.Params, func(p decl.Param) bool { return dynamic.HasWord([]byte(p.Name), name) }) {
			return nil
		}
		if found := r.local(scope, name); len(found) > 0 {
			return found
		}
		// What a constructor assigns may be one of its own variables.
		if scope.Kind == decl.Field && strings.HasPrefix(scope.Signature, "this.") && name != strings.ToUpper(name) && scope.Value == name {
			return nil
		}
	}
	return nil
}

// TopLevel lists what a file binds, and then what it exports. It reads no Vue or Svelte component.
func TopLevel(f *index.File) []decl.Decl {
	if f.Language == syntax.Vue || f.Language == syntax.Svelte {
		return nil
	}
	module := Outline.Of(f)
	return slices.Concat(module.Locals, module.Members)
}
