package prose

import (
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang"
	"audit/internal/lang/languages"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// symbol is a declaration with the resolver that knows it.
type symbol struct {
	*lang.Symbol
	by lang.Resolver
}

func (s symbol) wrap(other *lang.Symbol) symbol { return symbol{other, s.by} }

// members returns what may follow the symbol and a dot, and whether that is all.
func (s symbol) members() (members []symbol, closed bool) {
	found, closed := s.by.Members(s.Symbol)
	members = make([]symbol, len(found))
	for i, m := range found {
		members[i] = s.wrap(m)
	}
	return members, closed
}

// member returns each declaration of the name: there may be overloads.
func (s symbol) member(name string) (found []symbol) {
	members, _ := s.by.Members(s.Symbol)
	for _, m := range members {
		if m.Name == name {
			found = append(found, s.wrap(m))
		}
	}
	return found
}

// lacks reports whether the name's absence from the symbol's members proves anything.
func (s symbol) lacks(name string) bool {
	if doubter, ok := s.by.(interface {
		MayHave(*lang.Symbol, string) bool
	}); ok && doubter.MayHave(s.Symbol, name) {
		return false
	}
	_, closed := s.by.Members(s.Symbol)
	return closed
}

func (s symbol) callable() bool   { return s.Kind == decl.Function || s.Kind == decl.Method }
func (s symbol) hasMembers() bool { return s.Kind == decl.Module || s.Kind == decl.Type }

// isTopLevel reports whether a module declares the symbol itself.
func (s symbol) isTopLevel() bool { return s.Owner != nil && s.Owner.Kind == decl.Module }

// title names the symbol as a reader would.
func (s symbol) title() string {
	if s.Owner == nil || s.Owner.Kind == decl.Module || s.Owner.Kind == decl.Function || s.Owner.Kind == decl.Method {
		return s.Name
	}
	return s.Owner.Name + "." + s.Name
}

// library holds a snapshot's catalogs, one for each body of code that pages describe.
type library struct {
	index    *index.Index
	words    *source.Vocabulary
	modules  func() []symbol
	catalogs sync.Map // from the code's paths to func() *catalog
	files    sync.Map // from a word to func() []*index.File
}

func libraryOf(x *index.Index) *library {
	return index.Shared(x, func(x *index.Index) *library {
		return &library{index: x, words: source.Of(x), modules: sync.OnceValue(func() []symbol { return modulesOf(x) })}
	})
}

func modulesOf(x *index.Index) []symbol {
	var modules []symbol
	for _, resolver := range languages.Resolvers(x) {
		for _, module := range resolver.Modules() {
			modules = append(modules, symbol{module, resolver})
		}
	}
	return modules
}

// once returns the key's value in a map that holds only values of type func() T.
func once[T any](m *sync.Map, key string, build func() T) T {
	stored, _ := m.LoadOrStore(key, sync.OnceValue(build))
	get, _ := stored.(func() T)
	return get()
}

// catalog is the public surface of some modules, by name.
type catalog struct {
	all    []symbol
	byName map[string][]symbol
	byKey  func() map[string][]symbol // those that have an option with the key
	owners sync.Map                   // from each of those that was asked for to its owner
}

// described returns the modules that the page describes. A page that stands apart
// from any, as on a documentation site, describes them all.
func (l *library) described(page *claim.Page) []symbol {
	modules := slices.DeleteFunc(slices.Clone(l.modules()), func(m symbol) bool {
		return !page.Describes(m.Path) && !slices.ContainsFunc(page.Code, func(code string) bool { return isFileOf(m, code) })
	})
	if len(modules) == 0 && page.Inferred && slices.Contains(strings.Split(strings.ToLower(page.Path), "/"), "docs") {
		return l.modules()
	}
	return modules
}

// isFileOf reports whether a doc-map's path is one of the module's own files.
func isFileOf(module symbol, code string) bool {
	return syntax.LanguageOf(code).IsCode() && (path.Dir(code) == module.Path || path.Dir(code) == path.Dir(module.Path))
}

func (l *library) catalog(modules []symbol) *catalog {
	var key strings.Builder
	for _, m := range modules {
		key.WriteString(m.Path + "\n")
	}
	return once(&l.catalogs, key.String(), func() *catalog {
		c := &catalog{byName: map[string][]symbol{}}
		c.byKey = sync.OnceValue(c.listHolders)
		seen := map[*lang.Symbol]bool{}
		for _, module := range modules {
			c.add(module, seen)
		}
		return c
	})
}

func (c *catalog) add(s symbol, seen map[*lang.Symbol]bool) {
	if seen[s.Symbol] || !s.Public && s.Kind != decl.Module {
		return
	}
	seen[s.Symbol] = true
	c.all = append(c.all, s)
	c.byName[s.Name] = append(c.byName[s.Name], s)
	if s.hasMembers() {
		members, _ := s.members()
		for _, m := range members {
			c.add(m, seen)
		}
	}
}

// holders returns the owners of an option with the key.
func (c *catalog) holders(key string) []owner {
	symbols := c.byKey()[key]
	owners := make([]owner, len(symbols))
	for i, s := range symbols {
		known, ok := c.owners.Load(s.Symbol)
		if !ok {
			known, _ = c.owners.LoadOrStore(s.Symbol, ownerOf(s))
		}
		owners[i], _ = known.(owner)
	}
	return owners
}

// listHolders keeps no owner, as the options of all would take more memory than the declarations.
func (c *catalog) listHolders() map[string][]symbol {
	holders := map[string][]symbol{}
	seen := map[*lang.Symbol]bool{}
	for _, s := range c.all {
		for _, holder := range append(s.optionObjects(), s) {
			if !holder.hasMembers() && len(holder.Params) == 0 || seen[holder.Symbol] {
				continue
			}
			seen[holder.Symbol] = true
			for key := range ownerOf(holder).options {
				holders[key] = append(holders[key], holder)
			}
		}
	}
	return holders
}

// optionObjects returns the types of a JavaScript function's parameters, which need not be exported or even named.
func (s symbol) optionObjects() []symbol {
	if !s.callable() || !s.Language.IsScript() {
		return nil
	}
	var objects []symbol
	for _, p := range s.Params {
		typ := p.Type
		if typ == "" || strings.HasPrefix(typ, "{") || s.Language == syntax.JavaScript {
			typ = p.Name
		}
		if object := s.by.Resolve(s.Symbol, typ); object != nil {
			objects = append(objects, s.wrap(object))
		}
	}
	return objects
}

// named returns the symbols of that name that pass the test.
func (c *catalog) named(name string, keep func(symbol) bool) []symbol {
	return slices.DeleteFunc(slices.Clone(c.byName[name]), func(s symbol) bool { return !keep(s) })
}

// filesWith returns the files whose code has the word.
func (l *library) filesWith(word string) []*index.File {
	if !l.words.InCode(word) {
		return nil
	}
	return once(&l.files, word, func() []*index.File {
		var files []*index.File
		for _, f := range l.index.Files() {
			if !f.Language.IsCode() || !source.Counts(f) {
				continue
			}
			if source.CodeContains(f, " "+word+" ") {
				files = append(files, f)
			}
		}
		return files
	})
}
