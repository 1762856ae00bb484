// Package golang resolves names against the Go packages of a snapshot. It needs
// no toolchain. Every file of a package counts, whatever its build constraints,
// so that a name is missing only if it is missing on every platform.
package golang

import (
	"bytes"
	"context"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/modules"
	"audit/internal/parallel"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Declarations is what a Go file declares, with the plain constants apart.
var Declarations = index.Tracked(index.Fact[File]{
	Name:    "go-decl",
	Compute: func(f *index.File) (File, error) { return readCompact(f.Text()) },
})

// clause is the name of a file's package, or "" if no build includes the file.
var clause = index.Tracked(index.Fact[string]{
	Name: "go-package",
	Compute: func(f *index.File) (string, error) {
		file, _ := parser.ParseFile(token.NewFileSet(), "", f.Text(), parser.PackageClauseOnly)
		head := f.Text()[:max(0, int(file.Package)-1)]
		if bytes.Contains(head, []byte("build ignore\n")) {
			return "", nil
		}
		return file.Name.Name, nil
	},
})

// Resolver is the [lang.Resolver] for Go.
type Resolver struct {
	x        *index.Index
	packages func() map[string]*pkg // by folder
	modules  func() []*lang.Symbol
}

// Of returns the snapshot's resolver.
func Of(x *index.Index) *Resolver {
	return index.Shared(x, func(x *index.Index) *Resolver {
		r := &Resolver{x: x}
		r.packages, r.modules = sync.OnceValue(r.listPackages), sync.OnceValue(r.listModules)
		return r
	})
}

// pkg is one folder of Go files.
type pkg struct {
	files   []*index.File
	symbol  func() *lang.Symbol // nil if no file is ever built
	content func() *content
}

// content is what a package declares.
type content struct {
	broken   bool
	members  []*lang.Symbol
	byName   map[string]*lang.Symbol
	twins    map[string][]*lang.Symbol       // all the members of each name that several have
	own      map[string][]*lang.Symbol       // by type: the fields and methods of all its variants
	nested   map[*lang.Symbol][]*lang.Symbol // the fields of anonymous structs
	defaults map[string][]placedDefault      // by the name of the field
	bases    map[string][]base
	aliases  map[string]bool
	varies   map[string]bool // names whose value depends on the platform

	mu   sync.Mutex
	sets map[*lang.Symbol]memberSet // of the types asked about so far
}

type placedDefault struct {
	Default
	path string
}

type memberSet struct {
	members []*lang.Symbol
	closed  bool
}

// base is a type from which another takes members.
type base struct {
	from    *lang.Symbol
	expr    string
	defined bool // "type T U" takes the fields of U, or its methods if it is an interface
}

func (r *Resolver) listPackages() map[string]*pkg {
	packages := map[string]*pkg{}
	for _, f := range r.x.Files() {
		if f.Language != syntax.Go || strings.HasSuffix(f.Path, "_test.go") {
			continue
		}
		dir := path.Dir(f.Path)
		if packages[dir] == nil {
			p := new(pkg)
			p.symbol = sync.OnceValue(func() *lang.Symbol { return r.name(dir, p) })
			p.content = sync.OnceValue(p.read)
			packages[dir] = p
		}
		packages[dir].files = append(packages[dir].files, f)
	}
	return packages
}

func (r *Resolver) name(dir string, p *pkg) *lang.Symbol {
	name := ""
	for _, f := range p.files {
		if found := clause.Of(f); found != "" {
			name = found
		}
		if name != "" && name != "main" { // a generator may lie beside the package
			break
		}
	}
	if name == "" {
		return nil
	}
	d := decl.Decl{Name: name, Kind: decl.Module, Public: name != "main", Signature: "package " + name}
	return &lang.Symbol{Decl: &d, Path: dir, Language: syntax.Go, Import: modules.Of(r.x).GoImportPath(dir)}
}

func (r *Resolver) listModules() []*lang.Symbol {
	var found []*lang.Symbol
	for dir, p := range r.packages() {
		if importable(dir) && p.symbol() != nil && p.symbol().Public {
			found = append(found, p.symbol())
		}
	}
	slices.SortFunc(found, func(a, b *lang.Symbol) int { return strings.Compare(a.Path, b.Path) })
	return found
}

func importable(dir string) bool {
	return dir == "." || !slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool {
		return folder[0] == '_' || folder[0] == '.' ||
			slices.Contains([]string{"internal", "testdata", "vendor", "third_party", "node_modules", "example", "examples"}, folder)
	})
}

// Modules lists the packages that other programs can import, ordered by folder.
func (r *Resolver) Modules() []*lang.Symbol { return r.modules() }

// Package returns the package in a folder, even an internal one, or nil.
func (r *Resolver) Package(dir string) *lang.Symbol {
	if p := r.packages()[dir]; p != nil {
		return p.symbol()
	}
	return nil
}

// Imported returns the workspace's package with an import path, or nil.
func (r *Resolver) Imported(importPath string) *lang.Symbol {
	if dir, ok := modules.Of(r.x).GoDir(importPath); ok {
		return r.Package(dir)
	}
	root := r.Package(".")
	if host, _, _ := strings.Cut(importPath, "/"); root == nil || root.Import != "" || !strings.Contains(host, ".") {
		return nil
	}
	// With no go.mod, the root package's name marks where the repository starts.
	for prefix := range modules.Ancestors(importPath + "/_") {
		if (Import{Path: prefix}).Qualifier() == root.Name {
			return r.Package(path.Join(".", strings.TrimPrefix(importPath, prefix)))
		}
	}
	return nil
}

// Files lists the files of a package, without its tests.
func (r *Resolver) Files(module *lang.Symbol) []*index.File {
	return slices.DeleteFunc(slices.Clone(r.packages()[module.Path].files), func(f *index.File) bool {
		return clause.Of(f) != module.Name
	})
}

// PackageOf returns the package that declares s, or s if it is one.
func PackageOf(s *lang.Symbol) *lang.Symbol {
	for s.Owner != nil {
		s = s.Owner
	}
	return s
}

func (r *Resolver) contentOf(s *lang.Symbol) *content {
	return r.packages()[PackageOf(s).Path].content()
}

func (p *pkg) read() *content {
	c := &content{
		byName: map[string]*lang.Symbol{}, own: map[string][]*lang.Symbol{}, bases: map[string][]base{},
		aliases: map[string]bool{}, varies: map[string]bool{}, sets: map[*lang.Symbol]memberSet{},
		twins: map[string][]*lang.Symbol{}, nested: map[*lang.Symbol][]*lang.Symbol{}, defaults: map[string][]placedDefault{},
	}
	// The work is bounded, and its result is shared by runs with different contexts.
	declared, _ := parallel.Map(context.Background(), p.files, Declarations.Of)
	var files []*index.File
	for i, f := range p.files {
		file := declared[i]
		if file.Package == p.symbol().Name {
			files = append(files, f)
			c.addFile(p.symbol(), f.Path, file)
		}
		c.broken = c.broken || file.Broken || !f.Readable()
	}
	for _, f := range files {
		for receiver, methods := range Declarations.Of(f).Methods {
			if owner := c.byName[receiver]; owner != nil {
				c.addMembers(owner, f.Path, methods)
			}
		}
	}
	return c
}

func (c *content) addFile(module *lang.Symbol, name string, file File) {
	for _, d := range file.Defaults {
		c.defaults[d.Field] = append(c.defaults[d.Field], placedDefault{d, name})
	}
	declared := file.declarations(c.isNews)
	symbols := make([]lang.Symbol, len(declared))
	for i, d := range declared {
		s := &symbols[i]
		*s = lang.Symbol{Decl: d, Path: name, Language: syntax.Go, Owner: module}
		c.add(s)
		if d.Kind != decl.Type {
			continue
		}
		c.addMembers(c.byName[d.Name], name, d.Members)
		for _, expr := range d.Bases {
			c.bases[d.Name] = append(c.bases[d.Name], base{from: s, expr: expr})
		}
		c.aliases[d.Name] = slices.Contains(file.Aliases, d.Name)
		if d.Type != "" {
			c.bases[d.Name] = append(c.bases[d.Name], base{s, d.Type, !c.aliases[d.Name]})
		}
	}
}

// isNews reports whether a constant says something that its twins for other platforms have not: that
// the name is declared, that it is so more than once, that its value varies, or what its comment says.
func (c *content) isNews(constant Constant) bool {
	twins := c.twins[constant.Name]
	if twins == nil || !c.varies[constant.Name] && twins[0].Value != constant.Value {
		return true
	}
	return !slices.ContainsFunc(twins, func(twin *lang.Symbol) bool { return twin.Doc == constant.Doc })
}

// add files a member of the package under its name.
func (c *content) add(s *lang.Symbol) {
	c.members = append(c.members, s)
	first := c.byName[s.Name]
	if first == nil {
		c.byName[s.Name] = s
		return
	}
	if c.twins[s.Name] == nil {
		c.twins[s.Name] = []*lang.Symbol{first}
	}
	c.twins[s.Name] = append(c.twins[s.Name], s)
	if first.Value != s.Value {
		c.varies[s.Name] = true
	}
}

func (c *content) addMembers(owner *lang.Symbol, file string, members []decl.Decl) {
	for i := range members {
		c.own[owner.Name] = append(c.own[owner.Name], c.place(&members[i], file, owner))
	}
}

// place makes the symbol for a member, and for the fields of its type if that is an anonymous struct.
func (c *content) place(d *decl.Decl, file string, owner *lang.Symbol) *lang.Symbol {
	s := &lang.Symbol{Decl: d, Path: file, Language: syntax.Go, Owner: owner}
	for i := range d.Members {
		c.nested[s] = append(c.nested[s], c.place(&d.Members[i], file, s))
	}
	return s
}

// TopLevel lists what a file declares, and then its methods.
func TopLevel(f *index.File) []decl.Decl {
	file := Declarations.Of(f)
	all := file.allDecls()
	for _, receiver := range slices.Sorted(maps.Keys(file.Methods)) {
		all = append(all, file.Methods[receiver]...)
	}
	return all
}
