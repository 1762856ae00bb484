package loader

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"audit/detect/index"
	"audit/internal/gotool"
	"audit/internal/modules"
)

// requirements is what the workspace's go.mod files ask for.
type requirements struct {
	by      map[string]string        // the folder of the go.mod that requires each module; the outermost has the say
	modules map[string]gotool.Module // by folder
	stamp   string                   // changes with them, and with what is on this machine
}

func readRequirements(x *index.Index, tools gotool.Toolchain) requirements {
	r := requirements{by: map[string]string{}, modules: map[string]gotool.Module{}}
	hash := sha256.New()
	for _, m := range modules.Of(x).GoModules() {
		files := gotool.Module{Mod: x.File(path.Join(m.Dir, "go.mod")).Text()}
		parsed, err := modfile.Parse("go.mod", files.Mod, nil)
		if err != nil {
			continue
		}
		if sum := x.File(path.Join(m.Dir, "go.sum")); sum != nil {
			files.Sum = sum.Peek()
		}
		r.modules[m.Dir] = files
		fmt.Fprintln(hash, m.Dir, sha256.Sum256(files.Mod), sha256.Sum256(files.Sum))
		for _, required := range parsed.Require {
			if _, known := r.by[required.Mod.Path]; !known || m.Dir == "." {
				r.by[required.Mod.Path] = m.Dir
			}
		}
	}
	fmt.Fprint(hash, tools.Stamp(slices.Sorted(maps.Keys(r.by))))
	r.stamp = fmt.Sprintf("%x", hash.Sum(nil))
	return r
}

// Dependency returns the required module that would hold a package, or "".
func (l *Loader) Dependency(importPath string) string {
	for prefix := range modules.Ancestors(importPath + "/_") {
		if _, ok := l.required().by[prefix]; ok {
			return prefix
		}
	}
	return ""
}

// Locate finds the packages from outside the workspace that an [API] rests on, so that
// they can be imported. It returns the required modules that are not on this machine.
func (l *Loader) Locate(api API) (absent []string) {
	if l.tools().Version == "" {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	wanted := map[string][]string{} // by the folder of the go.mod that says where they are
	for _, importPath := range api.outside {
		dependency := l.Dependency(importPath)
		if _, asked := l.located[importPath]; !asked && (dependency != "" || isStandard(importPath)) {
			dir := l.required().by[dependency]
			wanted[dir] = append(wanted[dir], importPath)
			l.located[importPath] = nil
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(wanted)) {
		l.ask(dir, wanted[dir])
	}
	for _, importPath := range api.outside {
		if dependency := l.Dependency(importPath); dependency != "" && len(l.located[importPath]) == 0 {
			absent = append(absent, dependency)
		}
	}
	return slices.Compact(absent)
}

// ask runs the go command, unless the cache has its answer. What it cannot find stays
// unknown, and so proves nothing.
func (l *Loader) ask(dir string, importPaths []string) {
	key := sha256.Sum256(fmt.Appendln(nil, l.required().stamp, dir, importPaths))
	found, _ := index.Cached(l.index, "go-packages", string(key[:]), func() (map[string][]string, error) {
		return l.locate(l.required().modules[dir], importPaths)
	})
	for importPath, files := range found {
		if len(l.located[importPath]) == 0 {
			l.located[importPath] = files
		}
	}
}

// isStandard reports whether a path may be that of a standard package. The go command takes some words for patterns.
func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".") && !slices.Contains([]string{"all", "std", "cmd", "tool", "work", "main", "C"}, first)
}

// isPlainPath reports whether a path from a page names one package, and is no flag, folder or pattern.
func isPlainPath(importPath string) bool {
	return module.CheckImportPath(importPath) == nil && !strings.Contains(importPath, "...") && !strings.HasSuffix(importPath, ".go")
}

// builds reports whether a file is part of a build for Linux. One platform for
// all keeps findings the same on every machine.
func builds(name string, text []byte) bool {
	target := build.Context{
		GOOS: "linux", GOARCH: "amd64", Compiler: "gc", ReleaseTags: build.Default.ReleaseTags, ToolTags: build.Default.ToolTags,
		OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil },
	}
	match, _ := target.MatchFile("", path.Base(name))
	return match
}

func namedForBuild(name string) bool { return builds(name, []byte("package p")) }

func parseFiles(fset *token.FileSet, names []string) []*ast.File {
	var files []*ast.File
	for _, name := range names {
		text, err := gotool.Read(name)
		if err != nil {
			return nil // half a package would lack members that it has
		}
		file, _ := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
		prune(file)
		files = append(files, file)
	}
	return files
}
