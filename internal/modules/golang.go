package modules

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// GoModule is a folder with a go.mod.
type GoModule struct {
	Path string
	Dir  string
}

// prefix is what the import paths of the module's packages start with. Those of
// the standard library start with nothing.
func (m GoModule) prefix() string {
	if m.Path == "std" {
		return "."
	}
	return m.Path
}

// GoModules lists the workspace's Go modules, ordered by the path of their go.mod.
func (r *Resolver) GoModules() []GoModule { return r.goModules() }

// GoModuleOf returns the nearest module that holds a folder.
func (r *Resolver) GoModuleOf(dir string) (nearest GoModule, ok bool) {
	for _, m := range r.goModules() {
		if _, within := Below(m.Dir, dir); within && (!ok || nearest.Dir == "." || strings.HasPrefix(m.Dir, nearest.Dir+"/")) {
			nearest, ok = m, true
		}
	}
	return nearest, ok
}

// GoImportPath returns the import path of the package in a folder, or "" outside any module.
func (r *Resolver) GoImportPath(dir string) string {
	m, ok := r.GoModuleOf(dir)
	if !ok {
		return ""
	}
	rel, _ := Below(m.Dir, dir)
	return path.Join(m.prefix(), rel)
}

// GoDir returns the workspace's folder for an import path, if there is one.
func (r *Resolver) GoDir(importPath string) (dir string, ok bool) {
	longest := 0
	for _, m := range r.goModules() {
		rel, within := Below(m.prefix(), importPath)
		if !within || len(m.prefix()) <= longest {
			continue
		}
		if candidate := path.Join(m.Dir, rel); r.x.IsDir(candidate) {
			dir, longest = candidate, len(m.prefix())
		}
	}
	return dir, longest > 0
}

func (r *Resolver) readGoModules() []GoModule {
	var found []GoModule
	for f := range Named(r.x, "go.mod") {
		if name := modfile.ModulePath(f.Text()); name != "" {
			found = append(found, GoModule{name, path.Dir(f.Path)})
		}
	}
	return found
}
