package commands

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"golang.org/x/mod/module"

	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang/cli"
	"audit/internal/modules"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// entry is a program as its manifest announces it. Its source is read on first use.
type entry struct {
	names    []string
	home     string // the folder of its manifest, or of its main package
	declared func() *program
	// workspace, if set, links the code of all packages, for a program that has its parser in another.
	workspace func() *program
}

// catalog lists a snapshot's programs.
type catalog struct {
	index    *index.Index
	entries  []*entry
	projects map[string]bool // the names of the packages and programs, in lower case
}

func catalogOf(x *index.Index) *catalog { return index.Shared(x, newCatalog) }

func newCatalog(x *index.Index) *catalog {
	c := &catalog{index: x, projects: map[string]bool{}}
	for _, m := range modules.Of(x).GoModules() {
		c.noteProject(m.Dir, goName(m.Path))
	}
	for _, f := range x.Files() {
		if add := c.manifestReader(f); add != nil && product.Includes(x, f) {
			add(f)
		}
	}
	for _, f := range x.Files() {
		if mayBeMain(f) && product.Includes(x, f) {
			c.addMain(f)
		}
	}
	c.addUnannounced()
	return c
}

func (c *catalog) manifestReader(f *index.File) func(*index.File) {
	switch path.Base(f.Path) {
	case "package.json":
		return c.addNode
	case "Cargo.toml":
		return c.addRust
	case "pyproject.toml", "setup.py", "setup.cfg":
		return c.addPython
	}
	return nil
}

// mayBeMain goes by the path, so that finding the programs reads few files.
func mayBeMain(f *index.File) bool {
	if !hasReader(f.Language) || f.Language == syntax.Rust {
		return false
	}
	dir, name := path.Dir(f.Path), strings.ToLower(stem(f.Path))
	switch {
	case name == "main", name == "cli", name == "__main__":
		return true
	case dir == ".":
		return name != "setup"
	}
	return path.Base(dir) == "bin" || name == path.Base(dir) && path.Base(path.Dir(dir)) == "cmd"
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// named returns the program that a shell would run for the word, or nil. Two programs of one name are none.
func (c *catalog) named(name string) *entry {
	if strings.HasPrefix(name, "./") && !c.index.IsDir(name[2:]) {
		name = strings.TrimPrefix(name[2:], "bin/") // it has just been built
	}
	var found *entry
	for _, e := range c.entries {
		switch {
		case !slices.Contains(e.names, name):
		case found == nil || found.declared().isEmpty():
			found = e
		case !e.declared().isEmpty() && !slices.Equal(found.declared().files, e.declared().files):
			return nil
		}
	}
	return found
}

func (c *catalog) isOurs(name string) bool { return c.projects[name] }

// noteProject passes over a nested package, which is often named for another product that it adapts.
func (c *catalog) noteProject(dir, name string) {
	scope, bare, scoped := strings.Cut(strings.TrimPrefix(strings.ToLower(name), "@"), "/")
	if scoped || !strings.Contains(dir, "/") {
		c.projects[scope] = true
	}
	if scoped && dir == "." {
		c.projects[bare] = true
	}
}

func (c *catalog) add(home string, names []string, load func() *program) {
	if len(names) > 0 {
		c.projects[strings.ToLower(names[0])] = true
		c.entries = append(c.entries, &entry{names: names, home: home, declared: sync.OnceValue(load)})
	}
}

// sources returns the files under dir in the same family of languages as the given one.
func (c *catalog) sources(dir string, language syntax.Language) []*index.File {
	return slices.DeleteFunc(slices.Clone(c.index.Under(dir)), func(f *index.File) bool {
		related := f.Language == language || f.Language.IsScript() && language.IsScript()
		return !related || !product.Includes(c.index, f)
	})
}

func (c *catalog) addNode(manifest *index.File) {
	var pkg struct {
		Name string
		Bin  json.RawMessage
	}
	if json.Unmarshal(manifest.Text(), &pkg) != nil {
		return
	}
	dir := path.Dir(manifest.Path)
	c.noteProject(dir, pkg.Name)
	if pkg.Bin == nil {
		return
	}
	names := []string{path.Base(pkg.Name)}
	if bins := map[string]string{}; json.Unmarshal(pkg.Bin, &bins) == nil {
		names = sortedKeys(bins)
	}
	c.add(dir, names, func() *program { return link(withoutChores(dir, c.sources(dir, syntax.JavaScript))) })
	if dir != "." && len(names) > 0 {
		c.entries[len(c.entries)-1].workspace = func() *program { return link(withoutChores(".", c.sources(".", syntax.JavaScript))) }
	}
}

// withoutChores drops the maintainers' own scripts, whose flags are not the product's.
func withoutChores(dir string, files []*index.File) []*index.File {
	return slices.DeleteFunc(files, func(f *index.File) bool {
		folder, _, _ := strings.Cut(strings.TrimPrefix(f.Path, dir+"/"), "/")
		return slices.Contains([]string{"scripts", "tools", "docs", "benchmark", "website"}, folder)
	})
}

var (
	projectName = pattern.Lazy(`(?m)^\s*name\s*=\s*['"]?([\w.-]+)`)
	entryPoint  = pattern.Lazy(`(?m)(?:^|['"])\s*([\w.-]+)['"]?\s*=\s*['"]?(\w+)[\w.]*:[\w.]+\s*(?:['"\[]|$)`)
)

func (c *catalog) addPython(manifest *index.File) {
	dir := path.Dir(manifest.Path)
	if match := projectName().FindSubmatch(manifest.Text()); match != nil {
		c.noteProject(dir, string(match[1]))
	}
	for _, match := range entryPoint().FindAllStringSubmatch(string(manifest.Text()), -1) {
		name, top := strings.TrimPrefix(match[1], "scripts."), match[2] // TOML may spell the table as a dotted key
		for _, place := range []string{top, top + ".py", "src/" + top, "src/" + top + ".py"} {
			if place = path.Join(dir, place); len(c.index.Under(place)) > 0 {
				c.add(dir, []string{name}, func() *program { return link(c.sources(place, syntax.Python)) })
			}
		}
	}
}

func (c *catalog) addRust(manifest *index.File) {
	type target struct{ Name, Path string }
	var crate struct {
		Package target
		Bin     []target
	}
	if toml.Unmarshal(manifest.Text(), &crate) != nil {
		return
	}
	dir := path.Dir(manifest.Path)
	c.noteProject(dir, crate.Package.Name)
	renamed := slices.ContainsFunc(crate.Bin, func(bin target) bool { return bin.Path == "src/main.rs" })
	if !renamed && c.index.File(path.Join(dir, "src/main.rs")) != nil {
		crate.Bin = slices.Insert(crate.Bin, 0, crate.Package)
	}
	var names []string
	for _, bin := range crate.Bin {
		names = append(names, bin.Name)
	}
	for _, f := range c.index.Under(path.Join(dir, "src/bin")) {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.Path, path.Join(dir, "src/bin")+"/"), "/")
		names = append(names, strings.TrimSuffix(name, ".rs"))
	}
	if len(names) > 0 && dir == "." && !slices.Contains(names, crate.Package.Name) {
		names = append(names, crate.Package.Name) // an installer may copy itself to that name
	}
	// Arguments may be flattened in from any crate of the workspace.
	c.add(dir, names, func() *program { return link(c.sources(path.Dir(dir), syntax.Rust)) })
}

// addMain adds a Go main package, or a program that no manifest announces.
func (c *catalog) addMain(f *index.File) {
	declared, dir := declarations.Of(f), path.Dir(f.Path)
	names := slices.DeleteFunc(slices.Clone(declared.Programs), c.hasProgram)
	switch {
	case declared.Main:
		c.addGo(dir)
	case f.Language == syntax.Java:
		c.add(".", names, func() *program { return link(inSourceRoots(c.sources(".", syntax.Java))) })
	case f.Language != syntax.Go && len(declared.Flags) > 0:
		names = append(names, f.Path)
		if path.Base(f.Path) == "__main__.py" {
			names = append(names, path.Base(dir))
		}
		c.add(dir, names, func() *program { return link(c.sources(dir, f.Language)) })
	}
}

func (c *catalog) hasProgram(name string) bool {
	return slices.ContainsFunc(c.entries, func(e *entry) bool { return slices.Contains(e.names, name) })
}

// addUnannounced adds the programs in languages whose manifests we do not read.
// Their names are those of the README's title, of manual pages, of executables and of the folder of a main file.
func (c *catalog) addUnannounced() {
	// A stray C file in a Python project does not make it a C program.
	balance := 0
	for _, f := range c.index.Files() {
		if isUnannounced(f) {
			balance++
		} else if f.Language.IsCode() {
			balance--
		}
	}
	if balance <= 0 {
		return
	}
	load := sync.OnceValue(func() *program {
		files := slices.DeleteFunc(product.Code(c.index, "."), func(f *index.File) bool { return !isUnannounced(f) })
		return link(inSourceRoots(files))
	})
	for _, f := range c.index.Files() {
		if name := programNamedBy(f); programShape().MatchString(name) && !c.hasProgram(name) && product.Includes(c.index, f) {
			c.add(".", []string{name}, load)
		}
	}
}

// inSourceRoots leaves out loose scripts, if the project has the layout of Maven and Gradle.
func inSourceRoots(files []*index.File) []*index.File {
	isLoose := func(f *index.File) bool { return !strings.Contains("/"+f.Path, "/src/main/") }
	if rooted := slices.DeleteFunc(slices.Clone(files), isLoose); len(rooted) > 0 {
		return rooted
	}
	return files
}

func isUnannounced(f *index.File) bool {
	return f.Language.IsCode() && (!hasReader(f.Language) || f.Language == syntax.Java)
}

var (
	programShape = pattern.Lazy(`^[a-z][\w.-]+$`)
	titleName    = pattern.Lazy(`^\W*([\w.-]+)\s*(?:(?:[:–—|]| - ).*)?$`) // a name, and perhaps a motto
)

func programNamedBy(f *index.File) string {
	dir, base := path.Dir(f.Path), strings.TrimSuffix(path.Base(f.Path), ".in")
	switch ext := path.Ext(base); {
	case ext == ".1", ext == ".gemspec", ext == "" && (dir == "bin" || dir == "exe"):
		return stem(base)
	case isUnannounced(f) && (strings.EqualFold(stem(base), "main") || stem(base) == "Program"):
		return strings.ToLower(path.Base(dir))
	case dir != "." || !strings.EqualFold(stem(base), "readme") || !f.Language.IsDocument():
		return ""
	}
	for _, b := range f.Document().Blocks {
		if b.Kind == document.Heading {
			return strings.ToLower(titleName().ReplaceAllString(b.Plain(), "$1"))
		}
	}
	return ""
}

func goName(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return path.Base(prefix)
}

func (c *catalog) addGo(dir string) {
	name := path.Base(dir)
	if m, ok := modules.Of(c.index).GoModuleOf(dir); ok && (m.Dir == dir || path.Join(m.Dir, "cmd") == dir) {
		name = goName(m.Path)
	}
	names := []string{name, "./" + dir}
	for _, f := range c.goPackage(dir) {
		names = append(names, declarations.Of(f).Programs...)
	}
	c.add(dir, names, func() *program { return c.linkGo(dir) })
}

func (c *catalog) goPackage(dir string) []*index.File {
	return slices.DeleteFunc(slices.Clone(c.index.Under(dir)), func(f *index.File) bool {
		return f.Language != syntax.Go || path.Dir(f.Path) != dir || f.Opaque() || strings.HasSuffix(f.Path, "_test.go")
	})
}

// linkGo links a main package with all of the repository that it imports.
func (c *catalog) linkGo(main string) *program {
	files, seen := c.goPackage(main), map[string]bool{main: true}
	dirs := map[string]string{} // by import path; empty for a package of others
	mountsForeign := false
	for i := 0; i < len(files); i++ {
		declared := declarations.Of(files[i])
		for _, imported := range declared.Imports {
			dir, known := dirs[imported]
			if !known {
				dir, _ = modules.Of(c.index).GoDir(imported)
				dirs[imported] = dir
			}
			switch {
			case dir == "":
				mountsForeign = mountsForeign || slices.Contains(declared.Mounts, imported)
			case !seen[dir]:
				seen[dir], files = true, append(files, c.goPackage(dir)...)
			}
		}
	}
	p := link(files)
	if mountsForeign {
		p.habits |= cli.OpenCommands
	}
	return p
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
