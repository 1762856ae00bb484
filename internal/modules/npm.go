package modules

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect/index"
)

// Package is a folder with a package.json.
type Package struct {
	Name    string // may be empty
	Dir     string
	Private bool

	exports, imports map[string][]string // by subpath or pattern
	sealed           bool                // it has "exports", so other paths cannot be imported
	published        []string            // the subpaths and patterns that "publishConfig" exports
	programs         []string
}

// Hides reports whether the package's "exports" forbid a subpath, such as "./sub".
func (p *Package) Hides(subpath string) bool {
	for _, pattern := range slices.AppendSeq(slices.Clone(p.published), maps.Keys(p.exports)) {
		if _, ok := matchStar(pattern, subpath); ok || strings.HasSuffix(pattern, "/") && strings.HasPrefix(subpath, pattern) {
			return false
		}
	}
	return p.sealed
}

// Entry is a module that a package offers to its users.
type Entry struct {
	Specifier string // "pkg" or "pkg/sub"
	File      *index.File
}

type npmWorkspace struct {
	all           []*Package
	byDir, byName map[string]*Package
}

// Packages lists the workspace's npm packages, ordered by the path of their manifest.
func (r *Resolver) Packages() []*Package { return r.packages().all }

// PackageOf returns the nearest package that holds a file, or nil.
func (r *Resolver) PackageOf(name string) *Package {
	for dir := range Ancestors(name) {
		if p := r.packages().byDir[dir]; p != nil {
			return p
		}
	}
	return nil
}

// PackageNamedBy returns the workspace package that a specifier starts with, or
// nil, and the subpath within it: "." or "./sub".
func (r *Resolver) PackageNamedBy(specifier string) (p *Package, subpath string) {
	name, rest, _ := strings.Cut(specifier, "/")
	if strings.HasPrefix(name, "@") {
		scoped, _, _ := strings.Cut(rest, "/")
		name += "/" + scoped
	}
	if p = r.packages().byName[name]; p == nil {
		return nil, ""
	}
	return p, "." + specifier[min(len(name), len(specifier)):]
}

// Entries lists the source files behind a package's exports, or behind its main
// and types, sorted by specifier. A specifier can have several, such as index.js
// and index.d.ts; the first is the one that [Resolver.Script] gives.
func (r *Resolver) Entries(p *Package) []Entry {
	var entries []Entry
	seen := map[Entry]bool{}
	add := func(subpath string, f *index.File) {
		if entry := (Entry{p.Name + subpath[1:], f}); f != nil && f.Language.IsScript() && !seen[entry] {
			seen[entry], entries = true, append(entries, entry)
		}
	}
	for pattern := range p.exports {
		for _, subpath := range r.subpaths(p, pattern) {
			add(subpath, r.exported(p, subpath))
			for _, target := range substitute(p.exports, subpath) {
				add(subpath, r.source(p, target))
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Specifier, b.Specifier) })
	return entries
}

// subpaths expands a key of a package's exports to the subpaths that it may stand for.
func (r *Resolver) subpaths(p *Package, pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	// The star stands for some tail of a file's path; resolving tells which.
	roots := r.sourceRoots(p, pattern)
	found := map[string]bool{}
	for _, f := range r.x.Under(p.Dir) {
		tail, _ := Below(p.Dir, scriptStem(strings.TrimSuffix(f.Path, "x")))
		for more := f.Language.IsScript(); more; {
			if subpath := strings.Replace(pattern, "*", strings.TrimSuffix(tail, "/index"), 1); r.exported(p, subpath) == f {
				found[subpath] = true
			}
			var folder string
			folder, tail, more = strings.Cut(tail, "/")
			more = more && slices.Contains(roots, folder)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// sourceRoots returns the names of the folders that can come before what the star of a pattern stands for.
func (r *Resolver) sourceRoots(p *Package, pattern string) []string {
	paths := slices.Concat(p.exports[pattern], []string{pattern, "src", "source", "lib"})
	if c := r.configs()[p.Dir]; c != nil {
		paths = append(paths, c.rootDir)
	}
	return strings.Split(strings.Join(paths, "/"), "/")
}

// Programs lists the files that a package runs: its bin, and those named in its scripts.
func (r *Resolver) Programs(p *Package) []*index.File {
	var files []*index.File
	for _, name := range p.programs {
		if f := r.source(p, name); f != nil && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

func (r *Resolver) exported(p *Package, subpath string) *index.File {
	if f := r.firstSource(p, substitute(p.exports, subpath)); f != nil {
		return f
	}
	switch {
	case subpath == ".":
		return r.firstScript(p.Dir, "src/index", "source/index", "index", "src/main")
	case p.sealed:
		return nil
	}
	return r.source(p, subpath)
}

func (r *Resolver) readPackages() npmWorkspace {
	w := npmWorkspace{byDir: map[string]*Package{}, byName: map[string]*Package{}}
	for f := range Named(r.x, "package.json") {
		p := readPackage(f)
		w.all, w.byDir[p.Dir] = append(w.all, p), p
		// Examples and monorepo roots often reuse the name of the real package.
		if rival := w.byName[p.Name]; p.Name != "" && (rival == nil || p.outranks(rival)) {
			w.byName[p.Name] = p
		}
	}
	return w
}

func (p *Package) outranks(rival *Package) bool {
	if p.Private != rival.Private {
		return rival.Private
	}
	return len(p.Dir) < len(rival.Dir)
}

func readPackage(f *index.File) *Package {
	var manifest struct {
		Name                                      string
		Private                                   bool
		Source, Types, Typings, Module, Main, Bin targets
		Scripts                                   targets
		Exports, Imports                          json.RawMessage
		PublishConfig                             struct{ Exports json.RawMessage }
	}
	readJSON(f, &manifest)
	p := &Package{
		Name: manifest.Name, Dir: path.Dir(f.Path), Private: manifest.Private, programs: manifest.Bin,
		exports: subpathTable(manifest.Exports, "."), imports: subpathTable(manifest.Imports, "#"),
	}
	p.sealed = len(p.exports) > 0
	p.published = slices.Sorted(maps.Keys(subpathTable(manifest.PublishConfig.Exports, ".")))
	var conditions targets
	if !p.sealed && json.Unmarshal(manifest.Exports, &conditions) == nil {
		p.exports["."], p.sealed = conditions, len(conditions) > 0
	}
	p.exports["."] = slices.Concat(p.exports["."], manifest.Source, manifest.Types, manifest.Typings, manifest.Module, manifest.Main)
	for word := range strings.FieldsSeq(strings.Join(manifest.Scripts, " ")) {
		if word = strings.Trim(word, `"';,`); scriptStem(word) != word {
			p.programs = append(p.programs, word)
		}
	}
	return p
}

// subpathTable returns those members of a JSON object whose keys have the prefix.
func subpathTable(object json.RawMessage, prefix string) map[string][]string {
	var members map[string]targets
	_ = json.Unmarshal(object, &members) // what is no object has no subpaths
	table := map[string][]string{}
	for key, value := range members {
		if strings.HasPrefix(key, prefix) {
			table[key] = value
		}
	}
	return table
}
