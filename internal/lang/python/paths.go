package python

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/modules"
	"audit/internal/syntax"
)

// Paths resolves imports to files. It reads names and manifests, never code, and is safe for concurrent use.
type Paths struct {
	x     *index.Index
	roots func() map[string][]string
	files sync.Map // from a folder and a module to the *index.File
}

// PathsOf returns the snapshot's paths.
func PathsOf(x *index.Index) *Paths {
	return index.Shared(x, func(x *index.Index) *Paths {
		ps := &Paths{x: x}
		ps.roots = sync.OnceValue(ps.findRoots)
		return ps
	})
}

// File resolves a module as written in the file from, which may be any path:
// "pkg.mod", ".sibling" or "..". A package gives its __init__.py. The result is
// nil for what the workspace does not hold, and for a namespace package.
func (ps *Paths) File(from, module string) *index.File {
	key := [2]string{from[:strings.LastIndexByte(from, '/')+1], module}
	stored, known := ps.files.Load(key)
	if !known {
		stored, _ = ps.files.LoadOrStore(key, ps.resolve(from, module))
	}
	f, _ := stored.(*index.File)
	return f
}

func (ps *Paths) resolve(from, module string) *index.File {
	dotted := strings.TrimLeft(module, ".")
	rel := strings.ReplaceAll(dotted, ".", "/")
	if dots := len(module) - len(dotted); dots > 0 {
		return ps.file(path.Join(path.Dir(from), strings.Repeat("../", dots-1), rel))
	}
	if rel == "" {
		return nil
	}
	// What is near wins: a script's own folder, then those of its project.
	for dir := range modules.Ancestors(from) {
		if dir != "." && ps.isPackage(dir) {
			continue
		}
		for _, root := range [...]string{dir, path.Join(dir, "src")} {
			if f := ps.file(path.Join(root, rel)); f != nil {
				return f
			}
		}
	}
	top, _, _ := strings.Cut(dotted, ".")
	for _, root := range ps.roots()[top] {
		if f := ps.file(path.Join(root, rel)); f != nil {
			return f
		}
	}
	return nil
}

// Packages lists the names of the workspace's top-level packages, sorted.
// They include those of tests and examples.
func (ps *Paths) Packages() []string { return slices.Sorted(maps.Keys(ps.roots())) }

// Name returns the dotted name by which a file is imported.
func (ps *Paths) Name(name string) string {
	rel, _ := modules.Below(ps.root(name), strings.TrimSuffix(name, path.Ext(name)))
	return strings.ReplaceAll(strings.TrimSuffix(rel, "/__init__"), "/", ".")
}

// root returns the folder that must be on the import path for a file: the
// one above its outermost package. Folders between packages are namespaces.
func (ps *Paths) root(name string) string {
	root := path.Dir(name)
	for dir := range modules.Ancestors(name) {
		if dir == "." || modules.First(ps.x, dir+"/pyproject.toml", dir+"/setup.py") != nil && !ps.isPackage(dir) {
			break
		}
		if path.Base(dir) == "src" && !ps.isPackage(dir) {
			return dir
		}
		if ps.isPackage(dir) {
			root = path.Dir(dir)
		}
	}
	return root
}

func (ps *Paths) isPackage(dir string) bool {
	return modules.First(ps.x, dir+"/__init__.py", dir+"/__init__.pyi") != nil
}

func (ps *Paths) file(stem string) *index.File {
	return modules.First(ps.x, path.Join(stem, "__init__.py"), stem+".py", path.Join(stem, "__init__.pyi"), stem+".pyi")
}

// findRoots maps each top-level package to the folders that hold one of that name.
func (ps *Paths) findRoots() map[string][]string {
	roots := map[string][]string{}
	seen := map[string]bool{}
	for _, f := range ps.x.Files() {
		if f.Language != syntax.Python || seen[path.Dir(f.Path)] {
			continue
		}
		seen[path.Dir(f.Path)] = true
		root := ps.root(f.Path)
		rel, _ := modules.Below(root, f.Path)
		if top, _, nested := strings.Cut(rel, "/"); nested && !slices.Contains(roots[top], root) {
			roots[top] = append(roots[top], root)
		}
	}
	for _, dirs := range roots {
		slices.SortStableFunc(dirs, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	}
	return roots
}
