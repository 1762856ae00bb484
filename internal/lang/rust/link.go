package rust

import (
	"context"
	"maps"
	"slices"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/parallel"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

var declarations = index.Tracked(index.Fact[Module]{Name: "rust-decl", Compute: func(f *index.File) (Module, error) {
	root, err := parse(f.Text())
	if err != nil {
		return Module{Open: true}, err
	}
	return Read(root), nil
}})

// workspace is all library crates, linked. It does not change once it is built. An impl
// block may stand anywhere, so those for types of the same name are pooled.
type workspace struct {
	files    *Paths
	crates   map[string]*lang.Symbol
	modules  map[*lang.Symbol]*module
	declared map[*lang.Symbol][]*lang.Symbol // a type's fields, variants or trait items
	types    map[string][]*lang.Symbol
	impls    map[string][]impl // by the name of their type
	inMacros map[string]bool
	scopes   map[*lang.Symbol]*module // where the members of impl blocks stand
}

type module struct {
	symbol *lang.Symbol
	path   string
	items  []*lang.Symbol
	uses   []Use
	open   bool
}

type impl struct {
	Impl
	in      *module
	members []*lang.Symbol
}

// source is where a module's items, and the files of its children, are found.
type source struct {
	file   *index.File
	inline string // the enclosing inline modules, as in "outer/inner/"
}

func link(x *index.Index, crates []*lang.Symbol) *workspace {
	w := &workspace{
		files: PathsOf(x), crates: map[string]*lang.Symbol{}, modules: map[*lang.Symbol]*module{},
		declared: map[*lang.Symbol][]*lang.Symbol{}, types: map[string][]*lang.Symbol{},
		impls: map[string][]impl{}, inMacros: map[string]bool{}, scopes: map[*lang.Symbol]*module{},
	}
	sources := slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool {
		return f.Language != syntax.Rust || f.Opaque() || !x.AuditsPath(f)
	})
	_, _ = parallel.Map(context.Background(), sources, declarations.Of) // only to parse on all cores
	for _, crate := range crates {
		w.crates[crate.Name] = crate
		w.load(crate, declarations.Of(x.File(crate.Path)), source{file: x.File(crate.Path)})
	}
	for _, blocks := range w.impls {
		for i := range blocks {
			w.attach(&blocks[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.types)) {
		// What is implemented for an alias belongs to the type that it stands for.
		if target := Name(w.types[name][0].Type); target != "" && target != name {
			w.impls[target] = append(w.impls[target], w.impls[name]...)
		}
	}
	return w
}

func (w *workspace) load(symbol *lang.Symbol, declared Module, at source) {
	m := &module{symbol: symbol, path: at.file.Path, uses: declared.Uses, open: declared.Open || !at.file.Readable()}
	w.modules[symbol] = m
	for _, d := range declared.Items {
		s := &lang.Symbol{Decl: &d, Path: at.file.Path, Language: syntax.Rust, Owner: symbol}
		m.items = append(m.items, s)
		switch {
		case d.Kind == decl.Module:
			s.Import = symbol.Import + "::" + d.Name
			w.loadChild(s, declared, at)
		case d.Kind == decl.Type:
			w.types[d.Name], w.declared[s] = append(w.types[d.Name], s), place(d.Members, s.Path, s)
			for _, variant := range w.declared[s] {
				w.declared[variant] = place(variant.Members, s.Path, variant)
			}
		case d.Kind == decl.Function && d.Dynamic && d.Public: // an exported macro belongs to the crate
			root := w.modules[crateOf(symbol)]
			root.items = append(root.items, s)
		}
	}
	for _, block := range declared.Impls {
		w.impls[block.Type] = append(w.impls[block.Type], impl{block, m, place(block.Members, at.file.Path, symbol)})
	}
	for _, name := range declared.InMacros {
		w.inMacros[name] = true
	}
}

func (w *workspace) loadChild(s *lang.Symbol, parent Module, at source) {
	if inline, ok := parent.Inline[s.Name]; ok {
		w.load(s, inline, source{at.file, at.inline + s.Name + "/"})
	} else if f := w.files.Child(at.file, at.inline+s.Name); f != nil && !s.Dynamic && !encloses(s, f) {
		w.load(s, declarations.Of(f), source{file: f})
	} else {
		w.modules[s] = &module{symbol: s, open: true}
	}
}

// encloses reports whether the module would hold itself, were it loaded from f.
func encloses(s *lang.Symbol, f *index.File) bool {
	return s != nil && (s.Path == f.Path || encloses(s.Owner, f))
}

// attach makes the block's type the owner of its members.
func (w *workspace) attach(block *impl) {
	owner := w.follow(block.in, []string{block.Type}, trail{})
	if named := w.types[block.Type]; owner == nil && len(named) == 1 {
		owner = named[0]
	}
	for _, member := range block.members {
		if w.scopes[member] = block.in; owner != nil {
			member.Owner = owner
		}
	}
}

func place(decls []decl.Decl, file string, owner *lang.Symbol) []*lang.Symbol {
	symbols := make([]*lang.Symbol, len(decls))
	for i, d := range decls {
		symbols[i] = &lang.Symbol{Decl: &d, Path: file, Language: syntax.Rust, Owner: owner}
	}
	return symbols
}

func crateOf(s *lang.Symbol) *lang.Symbol {
	for s.Owner != nil {
		s = s.Owner
	}
	return s
}

// trail holds the names already sought in one lookup, since imports may go in a circle.
type trail map[step]bool

type step struct {
	in   *module
	name string
}

// follow returns what a path means in a module, or nil if it leaves the workspace.
func (w *workspace) follow(m *module, path []string, seen trail) *lang.Symbol {
	at := m.symbol
	for i, name := range path {
		switch {
		case at == nil:
			return nil
		case name == "crate":
			at = crateOf(at)
		case name == "super":
			at = at.Owner
		case name == "self":
		case w.modules[at] == nil:
			at = find(w.declared[at], name)
		default:
			if at = w.lookup(w.modules[at], name, seen); at == nil && i == 0 {
				at = w.crates[name]
			}
		}
	}
	return at
}

func (w *workspace) lookup(m *module, name string, seen trail) *lang.Symbol {
	if s := find(m.items, name); s != nil || seen[step{m, name}] {
		return s
	}
	seen[step{m, name}] = true
	if i := slices.IndexFunc(m.uses, func(use Use) bool { return use.Name == name }); i >= 0 {
		s := w.follow(m, m.uses[i].Path, seen)
		if s != nil {
			delete(seen, step{m, name})
		}
		return s
	}
	for _, use := range m.uses {
		if use.Name != "*" {
			continue
		}
		if s := w.follow(m, append(slices.Clip(use.Path), name), seen); s != nil {
			return s
		}
	}
	return nil
}

func find(symbols []*lang.Symbol, name string) *lang.Symbol {
	if i := slices.IndexFunc(symbols, func(s *lang.Symbol) bool { return s.Name == name }); i >= 0 {
		return symbols[i]
	}
	return nil
}

// TopLevel lists a file's items, and then the members of its impl blocks.
func TopLevel(f *index.File) []decl.Decl { return topLevel(declarations.Of(f)) }

func topLevel(m Module) []decl.Decl {
	all := slices.Clone(m.Items)
	for i, item := range all {
		if item.Kind == decl.Module {
			all[i].Members = topLevel(m.Inline[item.Name])
		}
	}
	for _, block := range m.Impls {
		all = append(all, block.Members...)
	}
	return all
}
