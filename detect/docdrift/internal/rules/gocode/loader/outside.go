package loader

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"audit/detect/index"
	"audit/internal/gotool"
	"audit/internal/modules"
)

// requirements maps each module that a go.mod asks for to the version that supplies
// it. Of several go.mod files, the outermost has the say.
func requirements(x *index.Index) map[string]module.Version {
	required := map[string]module.Version{}
	for _, m := range modules.Of(x).GoModules() {
		file, err := modfile.Parse("go.mod", x.File(path.Join(m.Dir, "go.mod")).Text(), nil)
		if err != nil {
			continue
		}
		for _, r := range file.Require {
			if _, known := required[r.Mod.Path]; !known || m.Dir == "." {
				required[r.Mod.Path] = replaced(file, r.Mod)
			}
		}
	}
	return required
}

func replaced(file *modfile.File, m module.Version) module.Version {
	for _, r := range file.Replace {
		if r.Old.Path == m.Path && (r.Old.Version == "" || r.Old.Version == m.Version) {
			return r.New
		}
	}
	return m
}

// Dependency returns the required module that would hold a package, or "".
func (l *Loader) Dependency(importPath string) string {
	for prefix := range modules.Ancestors(importPath + "/_") {
		if _, ok := l.required()[prefix]; ok {
			return prefix
		}
	}
	return ""
}

// locate returns the folder on disk of a package from outside the workspace, or "".
func (l *Loader) locate(importPath string) string {
	if module.CheckImportPath(importPath) != nil {
		return ""
	}
	name := l.Dependency(importPath)
	return l.tools().Dir(l.required()[name], strings.TrimPrefix(importPath, name))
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

func parseDir(fset *token.FileSet, dir string) []*ast.File {
	var files []*ast.File
	for name, text := range gotool.Files(dir, namedForBuild) {
		if builds(name, text) {
			file, _ := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
			prune(file)
			files = append(files, file)
		}
	}
	return files
}
