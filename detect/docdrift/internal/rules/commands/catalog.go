package commands

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/cli"
)

// entry is a program as its manifest announces it. Its source is read on first use.
type entry struct {
	names   []string
	home    string // the folder of its manifest, or of its main package
	program func() *program
}

// catalog lists a snapshot's programs.
type catalog struct {
	index    *index.Index
	entries  []entry
	modules  map[string]string // Go's: the folder of each
	projects map[string]bool   // the names of the packages and programs, and the first word of each
}

func newCatalog(x *index.Index) *catalog {
	c := &catalog{index: x, modules: map[string]string{}, projects: map[string]bool{}}
	var mains []*index.File
	for _, f := range x.Files() {
		switch base := path.Base(f.Path); {
		case mayBeMain(f) && isProduct(f):
			mains = append(mains, f)
		case !isManifest(base) || !isProduct(f):
		case base == "go.mod":
			modulePath := modfile.ModulePath(f.Text())
			c.modules[modulePath] = path.Dir(f.Path)
			prefix, _, _ := module.SplitPathVersion(modulePath)
			c.noteProject(f, path.Base(prefix))
		case base == "package.json":
			c.addNode(f)
		case base == "Cargo.toml":
			c.addRust(f)
		default:
			c.addPython(f)
		}
	}
	for _, f := range mains {
		c.addMain(f)
	}
	return c
}

func isManifest(base string) bool {
	return slices.Contains([]string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml", "setup.py", "setup.cfg"}, base)
}

// mayBeMain goes by the path, so that finding the programs reads few files.
func mayBeMain(f *index.File) bool {
	if !cli.Readable(f.Language) || f.Language == syntax.Rust {
		return false
	}
	dir, stem := path.Dir(f.Path), strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
	return stem == "main" || stem == "cli" || stem == "__main__" || dir == "." && stem != "setup" || path.Base(dir) == "bin" ||
		stem == path.Base(dir) && path.Base(path.Dir(dir)) == "cmd"
}

// isProduct leaves out tests, examples and other people's code.
func isProduct(f *index.File) bool {
	for part := range strings.SplitSeq(path.Dir(f.Path), "/") {
		switch strings.Trim(part, "_") {
		case "test", "tests", "testdata", "fixtures", "example", "examples", "vendor", "node_modules", "third_party", "dist", "template", "templates":
			return false
		}
	}
	base := path.Base(f.Path)
	return !f.Opaque() && !strings.HasPrefix(base, "test_") && !strings.HasSuffix(base, "_test.go") && !strings.Contains(base, ".test.") && !strings.Contains(base, ".spec.")
}

// named returns the program that a shell would run for the word. Two programs of
// one name are none.
func (c *catalog) named(name string) *program {
	if strings.HasPrefix(name, "./") && !c.index.IsDir(name[2:]) {
		name = strings.TrimPrefix(name[2:], "bin/") // it has just been built
	}
	var found *program
	for _, e := range c.entries {
		if !slices.Contains(e.names, name) || e.program() == nil {
			continue
		}
		if found != nil && !slices.Equal(found.files, e.program().files) {
			return nil
		}
		found = e.program()
	}
	return found
}

// near returns the programs of the code that a page describes.
func (c *catalog) near(page *claim.Page) []entry {
	var found []entry
	for _, e := range c.entries {
		if (page.Describes(e.home) || e.home == ".") && e.program() != nil {
			found = append(found, e)
		}
	}
	return found
}

// noteProject passes over a nested package, which is often named for another product that it adapts.
func (c *catalog) noteProject(manifest *index.File, name string) {
	if strings.Count(manifest.Path, "/") > 1 && !strings.HasPrefix(name, "@") {
		return
	}
	name = strings.ToLower(strings.TrimPrefix(name, "@"))
	c.projects[name] = true
	if first := strings.IndexAny(name, "/-_"); first > 0 && !slices.Contains([]string{"go", "node", "python", "rust", "docker", "git", "aws", "github", "npm", "cargo"}, name[:first]) {
		c.projects[name[:first]] = true
	}
}

func (c *catalog) add(home string, names []string, load func() *program) {
	if len(names) > 0 {
		c.projects[strings.ToLower(names[0])] = true
		c.entries = append(c.entries, entry{names, home, sync.OnceValue(load)})
	}
}

// sources returns the files under dir in the same family of languages as lang.
func (c *catalog) sources(dir string, lang syntax.Language) []*index.File {
	var files []*index.File
	for _, f := range c.index.Under(dir) {
		if (f.Language == lang || f.Language.IsScript() && lang.IsScript()) && isProduct(f) {
			files = append(files, f)
		}
	}
	return files
}

func (c *catalog) addNode(manifest *index.File) {
	var pkg struct {
		Name string
		Bin  json.RawMessage
	}
	if json.Unmarshal(manifest.Text(), &pkg) != nil {
		return
	}
	if c.noteProject(manifest, pkg.Name); pkg.Bin == nil {
		return
	}
	names := []string{path.Base(pkg.Name)}
	if bins := map[string]string{}; json.Unmarshal(pkg.Bin, &bins) == nil {
		names = sortedKeys(bins)
	}
	dir := path.Dir(manifest.Path)
	c.add(dir, names, func() *program { return link(withoutChores(dir, c.sources(dir, syntax.JavaScript))) })
}

// withoutChores drops the maintainers' own scripts, whose flags are not the product's.
func withoutChores(dir string, files []*index.File) []*index.File {
	return slices.DeleteFunc(files, func(f *index.File) bool {
		folder, _, _ := strings.Cut(strings.TrimPrefix(f.Path, dir+"/"), "/")
		return slices.Contains([]string{"scripts", "tools", "docs", "benchmark", "benchmarks", "website"}, folder)
	})
}

var projectName = pattern.Lazy(`(?m)^\s*name\s*=\s*['"]?([\w.-]+)`)

var entryPoint = pattern.Lazy(`(?m)(?:^|['"])\s*([\w.-]+)['"]?\s*=\s*['"]?(\w+)[\w.]*:[\w.]+\s*(?:['"\[]|$)`)

func (c *catalog) addPython(manifest *index.File) {
	dir := path.Dir(manifest.Path)
	if match := projectName().FindSubmatch(manifest.Text()); match != nil {
		c.noteProject(manifest, string(match[1]))
	}
	for _, match := range entryPoint().FindAllStringSubmatch(string(manifest.Text()), -1) {
		name, top := match[1], match[2]
		for _, place := range []string{top, top + ".py", "src/" + top, "src/" + top + ".py"} {
			if files := c.sources(path.Join(dir, place), syntax.Python); len(files) > 0 {
				c.add(dir, []string{name}, func() *program { return link(files) })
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
	c.noteProject(manifest, crate.Package.Name)
	if !slices.ContainsFunc(crate.Bin, func(bin target) bool { return bin.Path == "src/main.rs" }) && c.index.File(path.Join(dir, "src/main.rs")) != nil {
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
	c.add(dir, names, func() *program {
		own := link(c.sources(path.Join(dir, "src"), syntax.Rust))
		if own == nil || dir == "." {
			return own
		}
		return link(c.sources(path.Dir(dir), syntax.Rust)) // arguments may be flattened in from a sibling crate
	})
}

// addMain adds a Go main package, or a script that no manifest announces.
func (c *catalog) addMain(f *index.File) {
	declared, dir := cliFact.Of(f), path.Dir(f.Path)
	switch {
	case declared.Main:
		c.addGo(dir)
	case f.Language != syntax.Go && len(declared.Flags) > 0:
		names := slices.DeleteFunc(slices.Clone(declared.Programs), func(name string) bool {
			return slices.ContainsFunc(c.entries, func(e entry) bool { return slices.Contains(e.names, name) })
		})
		if names = append(names, f.Path); path.Base(f.Path) == "__main__.py" {
			names = append(names, path.Base(dir))
		}
		c.add(dir, names, func() *program { return link(c.sources(dir, f.Language)) })
	}
}

func (c *catalog) addGo(dir string) {
	name := path.Base(dir)
	for modulePath, home := range c.modules {
		if prefix, _, _ := module.SplitPathVersion(modulePath); home == dir || path.Join(home, "cmd") == dir {
			name = path.Base(prefix)
		}
	}
	names := []string{name, "./" + dir}
	for _, f := range c.goPackage(dir) {
		names = append(names, cliFact.Of(f).Programs...)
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
	var habits cli.Habits
	for i := 0; i < len(files); i++ {
		declared := cliFact.Of(files[i])
		for _, imported := range declared.Imports {
			if dir := c.goFolder(imported); dir != "" && !seen[dir] {
				seen[dir], files = true, append(files, c.goPackage(dir)...)
			}
		}
		if slices.ContainsFunc(declared.Mounts, func(imported string) bool { return c.goFolder(imported) == "" }) {
			habits |= cli.OpenCommands
		}
	}
	p := link(files)
	if p != nil {
		p.habits |= habits
	}
	return p
}

// goFolder returns the folder of an import, or "" if it is another project's.
func (c *catalog) goFolder(imported string) string {
	for prefix := imported; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if home, ok := c.modules[prefix]; ok {
			return path.Join(home, strings.TrimPrefix(imported, prefix))
		}
	}
	return ""
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
