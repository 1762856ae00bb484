package fragmentation

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/modules"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

// reference is an import that leads to a file of the workspace.
type reference struct {
	to    *index.File
	names []imports.Name // never empty
	mode  imports.Mode
}

// moduleLinker links JavaScript, TypeScript or Python, where a file is a module
// and a barrel hands on the names of others.
type moduleLinker struct {
	*graph
	reexports map[*index.File][]reference
	offers    map[*index.File]map[string][]offer
}

// offer is a name in the file to which a barrel leads.
type offer struct {
	file *index.File
	name string
}

func (g *graph) linkModules(files []*index.File) {
	resolved, err := parallel.Map(g.ctx, files, g.references)
	if err != nil || len(files) == 0 {
		return
	}
	l := moduleLinker{g, map[*index.File][]reference{}, map[*index.File]map[string][]offer{}}
	for i, f := range files {
		for _, ref := range resolved[i] {
			if g.imports(f, ref.to, ref.mode); ref.mode&imports.Reexport != 0 {
				l.reexports[f] = append(l.reexports[f], ref)
			}
		}
	}
	for i, f := range files {
		for _, ref := range resolved[i] {
			l.link(f, ref)
		}
	}
	l.pinPublic(files)
}

func (l moduleLinker) link(user *index.File, ref reference) {
	if ref.mode&imports.Reexport != 0 && !l.isTest(user) {
		return // those who import it from here are the users
	}
	for _, name := range ref.names {
		for _, f := range l.reach(offer{ref.to, name.Name}, map[offer]bool{}) {
			l.use(user, f, name.As)
		}
	}
}

// reach returns the files that importing a name passes through or ends in.
func (l moduleLinker) reach(o offer, seen map[offer]bool) []*index.File {
	if seen[o] {
		return nil
	}
	seen[o] = true
	files := []*index.File{o.file}
	for _, next := range l.offersOf(o.file)[o.name] {
		files = append(files, l.reach(next, seen)...)
	}
	return files
}

// offersOf tells where each name that a barrel hands on comes from; "*" leads to them all.
func (l moduleLinker) offersOf(barrel *index.File) map[string][]offer {
	offers, known := l.offers[barrel]
	if known || len(l.reexports[barrel]) == 0 {
		return offers
	}
	offers = map[string][]offer{}
	l.offers[barrel] = offers // now, as barrels can form a cycle
	for _, ref := range l.reexports[barrel] {
		for _, name := range ref.names {
			offers["*"] = append(offers["*"], offer{ref.to, name.Name})
			for _, each := range l.expand(ref.to, name) {
				offers[each.As] = append(offers[each.As], offer{ref.to, each.Name})
			}
		}
	}
	return offers
}

// expand spells out the names that a re-exported star stands for.
func (l moduleLinker) expand(f *index.File, name imports.Name) []imports.Name {
	if name.As != "*" {
		return []imports.Name{name}
	}
	var names []imports.Name
	for _, declared := range summary.Of(f).Declares {
		names = append(names, imports.Name{Name: declared, As: declared})
	}
	for handedOn := range l.offersOf(f) {
		if handedOn != "*" {
			names = append(names, imports.Name{Name: handedOn, As: handedOn})
		}
	}
	return names
}

// pinPublic keeps apart the entry points and all that they hand on.
func (l moduleLinker) pinPublic(files []*index.File) {
	var entries []*index.File
	if files[0].Language == syntax.Python {
		entries = slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool { return stemOf(f) != "__init__" })
	} else {
		entries = l.scriptEntries()
	}
	seen := map[offer]bool{}
	for _, entry := range entries {
		for _, f := range l.reach(offer{entry, "*"}, seen) {
			l.pin(f, publicAPI)
		}
	}
}

func (l moduleLinker) scriptEntries() (entries []*index.File) {
	for _, p := range l.modules.Packages() {
		for _, f := range l.modules.Programs(p) {
			l.pin(f, entryPoint)
		}
		for _, entry := range l.modules.Entries(p) {
			entries = append(entries, entry.File)
		}
	}
	return entries
}

// references resolves a file's imports. It is safe for concurrent use.
func (g *graph) references(f *index.File) (refs []reference) {
	add := func(to *index.File, mode imports.Mode, names ...imports.Name) {
		if len(names) == 0 {
			names = []imports.Name{{Name: "*"}}
		}
		if to != nil && to != f && ecosystem(to) == ecosystem(f) {
			refs = append(refs, reference{to, names, mode})
		}
	}
	for _, imp := range summary.Of(f).Imports {
		if f.Language != syntax.Python {
			for _, to := range g.scriptTargets(f, imp.From) {
				add(to, imp.Mode, imp.Names...)
			}
			continue
		}
		module := g.python.File(f.Path, imp.From)
		for _, name := range imp.Names {
			if sub := g.submodule(f, module, imp.From, name.Name); sub != nil {
				add(sub, imp.Mode, imports.Name{Name: "*", As: name.As})
			} else {
				add(module, imp.Mode, name)
			}
		}
	}
	return refs
}

// submodule returns the module that "from pkg import name" gives, if it is one.
func (g *graph) submodule(user, pkg *index.File, from, name string) *index.File {
	if name == "*" || pkg != nil && stemOf(pkg) != "__init__" {
		return nil
	}
	if !strings.HasSuffix(from, ".") {
		from += "."
	}
	return g.python.File(user.Path, from+name)
}

// scriptTargets resolves a specifier. One that is computed, as in import(`./pages/${name}`),
// may lead to any file with that prefix.
func (g *graph) scriptTargets(f *index.File, specifier string) []*index.File {
	prefix, computed := strings.CutSuffix(specifier, "${")
	if !computed {
		return []*index.File{g.modules.Script(f.Path, specifier)}
	}
	if !modules.IsRelative(prefix) {
		return nil
	}
	dir, start := path.Split(prefix)
	dir = path.Join(dirOf(f), dir)
	return slices.DeleteFunc(slices.Clone(g.x.Under(dir)), func(to *index.File) bool {
		return !strings.HasPrefix(to.Path, path.Join(dir, start))
	})
}
