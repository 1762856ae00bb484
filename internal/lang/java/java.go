// Package java resolves names against the Java sources of a snapshot.
package java

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

var declarations = index.Tracked(index.Fact[File]{Name: "java-decl", Compute: func(f *index.File) (File, error) {
	root, err := parse(f.Text())
	return Read(root), err
}})

// Resolver is the [lang.Resolver] for Java. A package's Name is its whole dotted name.
type Resolver struct {
	index    *index.Index
	packages func() map[string]*pack
	members  lang.MemberCache

	mu       sync.Mutex
	types    map[*index.File][]*lang.Symbol
	declared map[*lang.Symbol][]*lang.Symbol
}

// pack is a package, which may lie in the folders of several modules.
type pack struct {
	symbol *lang.Symbol
	files  []*index.File
	byType map[string]*index.File // by the name of the file, without its extension
	mixed  bool                   // other languages, or a generator, may add to it
}

// Of returns the snapshot's resolver.
func Of(x *index.Index) *Resolver {
	return index.Shared(x, func(x *index.Index) *Resolver {
		r := &Resolver{index: x, types: map[*index.File][]*lang.Symbol{}, declared: map[*lang.Symbol][]*lang.Symbol{}}
		r.packages = sync.OnceValue(r.findPackages)
		return r
	})
}

func (r *Resolver) findPackages() map[string]*pack {
	packages, names := map[string]*pack{}, map[string]string{}
	var others []string
	for _, f := range r.index.Files() {
		dir := path.Dir(f.Path)
		if slices.Contains([]string{".kt", ".scala", ".groovy", ".proto", ".thrift", ".g4"}, path.Ext(f.Path)) {
			others = append(others, f.Path)
		}
		if f.Language != syntax.Java || f.Opaque() || !isLibrary(dir) {
			continue
		}
		if names[dir] == "" {
			names[dir] = packageName(f)
		}
		name := names[dir]
		if packages[name] == nil {
			packages[name] = &pack{symbol: &lang.Symbol{Decl: &decl.Decl{Name: name, Kind: decl.Module, Public: true}, Path: dir, Language: syntax.Java, Import: name}}
		}
		packages[name].add(f)
	}
	delete(packages, "")
	for name, p := range packages {
		folder := "/" + strings.ReplaceAll(name, ".", "/")
		p.mixed = slices.ContainsFunc(others, func(other string) bool {
			return strings.HasSuffix(path.Dir(other), folder) || slices.Contains([]string{".proto", ".thrift"}, path.Ext(other)) && isLibrary(path.Dir(other))
		})
	}
	return packages
}

func (p *pack) add(f *index.File) {
	if p.byType == nil {
		p.byType = map[string]*index.File{}
	}
	name := strings.TrimSuffix(path.Base(f.Path), ".java")
	p.files, p.byType[name] = append(p.files, f), cmp.Or(p.byType[name], f)
}

// packageName spares the reading of a file that lies where Maven and Gradle put it.
func packageName(f *index.File) string {
	if _, folders, ok := strings.Cut(path.Dir(f.Path), "src/main/java/"); ok {
		return strings.ReplaceAll(folders, "/", ".")
	}
	return declarations.Of(f).Package
}

func isLibrary(dir string) bool {
	module, _, _ := strings.Cut(dir, "src/main/")
	return !slices.ContainsFunc(strings.FieldsFunc(module, func(c rune) bool { return c == '/' || c == '-' }), func(part string) bool {
		return slices.Contains([]string{"test", "tests", "testdata", "androidTest", "example", "examples", "sample", "samples", "demo", "benchmarks", "jmh"}, part)
	})
}

// Modules lists the packages by name.
func (r *Resolver) Modules() []*lang.Symbol {
	var modules []*lang.Symbol
	for _, name := range slices.Sorted(maps.Keys(r.packages())) {
		modules = append(modules, r.packages()[name].symbol)
	}
	return modules
}

// Package returns the package of this name, or nil, and whether all its types are known.
func (r *Resolver) Package(name string) (symbol *lang.Symbol, complete bool) {
	if p := r.packages()[name]; p != nil {
		return p.symbol, !p.mixed
	}
	return nil, false
}

// Named returns the one public top-level type with this simple name, or nil.
func (r *Resolver) Named(name string) *lang.Symbol {
	var found *lang.Symbol
	for _, p := range r.packages() {
		if t := r.typeIn(p, name); t != nil && t.Public {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

// InFile returns the outermost type of this name that a file declares, or nil.
func (r *Resolver) InFile(f *index.File, name string) *lang.Symbol {
	p := r.packages()[packageName(f)]
	if p == nil {
		return nil
	}
	for todo := slices.Clone(r.typesOf(f, p.symbol)); len(todo) > 0; todo = todo[1:] {
		if todo[0].Kind == decl.Type && todo[0].Name == name {
			return todo[0]
		}
		todo = append(todo, r.own(todo[0])...)
	}
	return nil
}

// typeIn finds a type by the name of its file.
func (r *Resolver) typeIn(p *pack, name string) *lang.Symbol {
	if p == nil || p.byType[name] == nil {
		return nil
	}
	return typeAmong(r.typesOf(p.byType[name], p.symbol), name)
}

func typeAmong(symbols []*lang.Symbol, name string) *lang.Symbol {
	if i := slices.IndexFunc(symbols, func(s *lang.Symbol) bool { return s.Kind == decl.Type && s.Name == name }); i >= 0 {
		return symbols[i]
	}
	return nil
}

func (r *Resolver) typesOf(f *index.File, owner *lang.Symbol) []*lang.Symbol {
	types := declarations.Of(f).Types
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.types[f] == nil {
		r.types[f] = r.place(types, f.Path, owner)
	}
	return r.types[f]
}

func (r *Resolver) place(decls []decl.Decl, file string, owner *lang.Symbol) []*lang.Symbol {
	var symbols []*lang.Symbol
	for _, d := range decls {
		s := &lang.Symbol{Decl: &d, Path: file, Language: syntax.Java, Owner: owner}
		if symbols = append(symbols, s); d.Kind == decl.Type {
			r.declared[s] = r.place(d.Members, file, s)
		}
	}
	return symbols
}

func (r *Resolver) own(t *lang.Symbol) []*lang.Symbol {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.declared[t]
}

// Members implements [lang.Resolver]. A package is never closed, since other
// artifacts, and names of properties, go on from its name.
func (r *Resolver) Members(owner *lang.Symbol) (members []*lang.Symbol, closed bool) {
	return r.members.Get(owner, r.listMembers)
}

func (r *Resolver) listMembers(owner *lang.Symbol) (members []*lang.Symbol, closed bool) {
	if p := r.packages()[owner.Name]; p != nil && p.symbol == owner {
		for _, f := range p.files {
			members = append(members, r.typesOf(f, owner)...)
		}
		return members, false
	}
	closed = owner.Kind == decl.Type
	inherited, _ := platformMembers("Object")
	for queue, i := []*lang.Symbol{owner}, 0; i < len(queue); i++ {
		t := queue[i]
		members, closed = append(members, r.own(t)...), closed && !t.Dynamic
		for _, name := range t.Bases {
			if base := r.Resolve(t, name); base == nil {
				names, known := platformMembers(erased(name))
				inherited, closed = inherited+" "+names, closed && known
			} else if !slices.Contains(queue, base) {
				queue = append(queue, base)
			}
		}
	}
	return append(members, lang.Inherited(owner, inherited)...), closed
}

// platformMembers lists what the small types of the JDK hand down.
func platformMembers(name string) (string, bool) {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "Object":
		return "class this super new equals hashCode toString getClass notify notifyAll wait clone finalize", true
	case "Serializable", "Cloneable":
		return "", true
	case "Closeable", "AutoCloseable":
		return "close", true
	case "Flushable":
		return "flush", true
	case "Comparable":
		return "compareTo", true
	case "Runnable":
		return "run", true
	case "Iterable":
		return "iterator forEach spliterator", true
	case "Annotation":
		return "annotationType", true
	case "Throwable", "Exception", "RuntimeException", "Error", "IOException", "IllegalArgumentException", "IllegalStateException":
		return "getMessage getLocalizedMessage getCause initCause printStackTrace fillInStackTrace getStackTrace " +
			"setStackTrace addSuppressed getSuppressed", true
	case "Enum":
		return "values valueOf name ordinal compareTo getDeclaringClass describeConstable", true
	}
	return "", false
}

func erased(typ string) string {
	name, _, _ := strings.Cut(typ, "<")
	return strings.TrimSpace(name)
}

// TypeOf implements [lang.Resolver].
func (r *Resolver) TypeOf(s *lang.Symbol) *lang.Symbol {
	if len(s.Results) > 0 {
		return r.Resolve(s, s.Results[0])
	}
	return r.Resolve(s, s.Type)
}

// Resolve implements [lang.Resolver].
func (r *Resolver) Resolve(from *lang.Symbol, expr string) *lang.Symbol {
	if expr == "" || strings.HasSuffix(expr, "]") || strings.Contains(expr, ">.") {
		return nil
	}
	parts := strings.Split(erased(expr), ".")
	t := r.visible(from, parts[0])
	if t == nil {
		return r.qualified(parts)
	}
	return r.nested(t, parts[1:])
}

func (r *Resolver) nested(t *lang.Symbol, names []string) *lang.Symbol {
	for _, name := range names {
		t = typeAmong(r.own(t), name)
	}
	return t
}

func (r *Resolver) qualified(parts []string) *lang.Symbol {
	for i := 1; i < len(parts); i++ {
		if t := r.typeIn(r.packages()[strings.Join(parts[:i], ".")], parts[i]); t != nil {
			return r.nested(t, parts[i+1:])
		}
	}
	return nil
}

// visible returns the type that a simple name means where from is declared.
func (r *Resolver) visible(from *lang.Symbol, name string) *lang.Symbol {
	f := r.index.File(from.Path)
	if f == nil {
		return r.typeIn(r.packages()[from.Name], name)
	}
	for s := from; s != nil; s = s.Owner {
		if t := typeAmong(r.own(s), name); t != nil {
			return t
		}
	}
	file := declarations.Of(f)
	if i := slices.IndexFunc(file.Imports, func(imported string) bool { return strings.HasSuffix(imported, "."+name) }); i >= 0 {
		return r.qualified(strings.Split(file.Imports[i], "."))
	}
	for _, imported := range append([]string{file.Package + ".*"}, file.Imports...) {
		if t := r.typeIn(r.packages()[strings.TrimSuffix(imported, ".*")], name); t != nil {
			return t
		}
	}
	return nil
}

// Fold implements [lang.Resolver].
func (r *Resolver) Fold(from *lang.Symbol, expr string) (lang.Value, bool) {
	return literal.Constant{Expr: expr, Scope: r.scope(from)}.Fold(syntax.Java)
}

// scope gives the constants that are visible from a declaration.
func (r *Resolver) scope(from *lang.Symbol) literal.Scope {
	return func(name string) literal.Constant {
		owner := from
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			owner, name = r.Resolve(from, name[:dot]), name[dot+1:]
		}
		for ; owner != nil; owner = owner.Owner {
			for _, m := range r.own(owner) {
				if m.Name == name && m.Kind == decl.Constant {
					return literal.Constant{Expr: m.Value, Type: m.Type, Scope: r.scope(m)}
				}
			}
		}
		return literal.Constant{}
	}
}

// ParamDefaults implements [lang.Resolver]. Java's parameters have none.
func (r *Resolver) ParamDefaults(*lang.Symbol, string) []lang.Default { return nil }

// Defaults implements [lang.Resolver]. An annotation's element counts as a field.
func (r *Resolver) Defaults(field *lang.Symbol) []lang.Default {
	if field.Kind == decl.Method && !field.Optional {
		field = r.setBy(field)
	}
	if field == nil {
		return nil
	}
	given := *field.Decl
	for _, constructor := range r.own(field.Owner) {
		if constructor.Kind != decl.Function || len(constructor.Params) > 0 {
			continue
		}
		if i := slices.IndexFunc(constructor.Locals, func(d decl.Decl) bool { return d.Name == field.Name }); i >= 0 {
			given = constructor.Locals[i]
		}
	}
	if value, ok := r.Fold(field, given.Value); ok {
		return []lang.Default{{Value: value, Path: field.Path, Line: given.Line, Text: given.Signature}}
	}
	return nil
}

// setBy returns the field in which a setter or a builder's method puts its argument, or nil.
func (r *Resolver) setBy(method *lang.Symbol) *lang.Symbol {
	for _, assigned := range method.Locals {
		for _, field := range r.own(method.Owner) {
			if field.Kind == decl.Field && field.Name == assigned.Name && assigned.Value == method.Params[0].Name {
				return field
			}
		}
	}
	return nil
}

// TopLevel lists the types that a file declares.
func TopLevel(f *index.File) []decl.Decl { return declarations.Of(f).Types }
