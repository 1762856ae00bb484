package fragmentation

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/golang"
	"audit/internal/lang/imports"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

// goImports is a small fact, as finding a package's importers loads it for many files.
var goImports = index.Fact[imports.Words]{
	Name:    "go-imports",
	Compute: func(f *index.File) (imports.Words, error) { return golang.ImportPaths(f.Text()), nil },
}

// goLinks remembers how far Go has been linked. Within a package, a file uses
// those whose names it mentions. A package of one file stands as that file.
type goLinks struct {
	linkedDirs map[string]bool
	dirs       map[string]string                   // by import path; empty for another project's
	soleFiles  map[string]*index.File              // by folder
	importers  map[string]map[string][]*index.File // by the folder searched, then by import path
}

func (g *graph) goFiles(dir string) []*index.File {
	return slices.DeleteFunc(slices.Clone(g.folder(dir)), func(f *index.File) bool { return f.Language != syntax.Go })
}

func (g *graph) linkGoPackage(dir string) {
	if g.linkedDirs[dir] {
		return
	}
	g.linkedDirs[dir] = true
	files := g.summarise(g.goFiles(dir))
	// Only a small file can be a satellite, so only its users matter.
	declarers := map[string][]*index.File{}
	for _, f := range files {
		if g.isSmall(f) {
			for _, name := range summary.Of(f).Declares {
				declarers[name] = append(declarers[name], f)
			}
		}
	}
	for _, f := range files {
		g.linkNames(f, summary.Of(f).Uses, declarers)
		g.linkGoImports(f)
	}
	g.linkGoMembers(files)
}

// linkGoMembers adds the users that reach a small file's fields or methods through a
// value, without naming its type. A selector alone is too weak a sign to give a file its first user.
func (g *graph) linkGoMembers(files []*index.File) {
	declarers := map[string][]*index.File{}
	for _, f := range files {
		if g.isSmall(f) && len(g.node(f).users) == 1 {
			for _, name := range summary.Of(f).Members.List() {
				declarers[name] = append(declarers[name], f)
			}
		}
	}
	for _, f := range files {
		g.linkNames(f, summary.Of(f).Uses, declarers)
	}
}

// linkNames makes user a user of each file that declares one of the names.
func (g *graph) linkNames(user *index.File, names imports.Words, declarers map[string][]*index.File) {
	const ambiguous = 8 // a name with more declarers tells nothing, and would cost quadratic time
	if len(declarers) == 0 {
		return
	}
	for name := range strings.FieldsSeq(string(names)) {
		if files := declarers[name]; len(files) <= ambiguous {
			for _, f := range files {
				g.use(user, f, strings.TrimPrefix(name, "."))
			}
		}
	}
}

func (g *graph) linkGoImports(user *index.File) {
	for _, imp := range summary.Of(user).Imports {
		if dir := g.goDir(imp.From); dir != "" {
			if f := g.soleFile(dir); f != nil && !g.isPublicGo(f) {
				g.imports(user, f, imp.Mode)
				g.use(user, f, path.Base(dir))
			}
		}
	}
}

func (g *graph) goDir(importPath string) string {
	if _, known := g.dirs[importPath]; !known {
		g.dirs[importPath] = ""
		if dir, ok := g.modules.GoDir(importPath); ok {
			g.dirs[importPath] = dir
		}
	}
	return g.dirs[importPath]
}

// soleFile returns the file of a package that has only one, beside tests and doc.go.
func (g *graph) soleFile(dir string) *index.File {
	sole, known := g.soleFiles[dir]
	if !known {
		files := slices.DeleteFunc(g.goFiles(dir), func(f *index.File) bool {
			return strings.HasSuffix(f.Path, "_test.go") || stemOf(f) == "doc"
		})
		if len(files) == 1 {
			sole = files[0]
		}
		g.soleFiles[dir] = sole
	}
	return sole
}

// linkGoImporters completes the users of a file that is a whole package, unless
// it is plain already that there are several. The search is the costliest step of a hook.
func (g *graph) linkGoImporters(f *index.File) {
	dir := dirOf(f)
	if g.soleFile(dir) != f || g.isPublicGo(f) || len(slices.DeleteFunc(slices.Clone(g.linksOf(f).users), g.isTest)) > 1 && !g.isTest(f) {
		return
	}
	// Only the tree above an internal folder may import what is in it.
	scope := "."
	if i := strings.LastIndex(dir+"/", "/internal/"); i >= 0 {
		scope = dir[:i]
	}
	if g.importers[scope] == nil {
		g.importers[scope] = g.findGoImporters(scope)
	}
	for _, user := range g.importers[scope][g.modules.GoImportPath(dir)] {
		g.use(user, f)
	}
}

func (g *graph) findGoImporters(scope string) map[string][]*index.File {
	files := g.filesIn(scope, syntax.Go)
	paths, _ := parallel.Map(g.ctx, files, goImports.Of) // the run reports the context's error
	importers := map[string][]*index.File{}
	for i, f := range files {
		for importPath := range strings.FieldsSeq(string(paths[i])) {
			importers[importPath] = append(importers[importPath], f)
		}
	}
	return importers
}

// isPublicGo reports whether code that the graph does not follow may use f.
func (g *graph) isPublicGo(f *index.File) bool {
	dir, traits := dirOf(f), summary.Of(f).Traits
	switch {
	case traits&imports.Exported == 0 || traits&imports.MainPackage != 0:
		return false
	case g.soleFile(dir) != f:
		return true
	case strings.Contains("/"+dir+"/", "/internal/"):
		return false
	}
	// A module that is a program at its root is no library.
	module, _ := g.modules.GoModuleOf(dir)
	return !slices.ContainsFunc(g.goFiles(module.Dir), func(root *index.File) bool {
		return summary.Of(root).Traits&(imports.Program|imports.Conditional) == imports.Program
	})
}
