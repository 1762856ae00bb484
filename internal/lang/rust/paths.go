package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"audit/detect/index"
	"audit/internal/modules"
)

// Paths resolves imports to files. It reads names and manifests, never code, and is safe for concurrent use.
type Paths struct {
	x         *index.Index
	crates    func() []*Crate
	crateDirs func() map[string]*Crate
}

// PathsOf returns the snapshot's paths.
func PathsOf(x *index.Index) *Paths {
	return index.Shared(x, func(x *index.Index) *Paths {
		ps := &Paths{x: x}
		ps.crates, ps.crateDirs = sync.OnceValue(ps.readCrates), sync.OnceValue(ps.mapCrates)
		return ps
	})
}

// Crate is a Cargo package.
type Crate struct {
	Name string // as code spells it, with underscores
	Dir  string
	Lib  *index.File // nil if it has only programs

	roots []*index.File // of the targets that the manifest or the usual names give
}

// Crates lists the workspace's Cargo packages, ordered by the path of their manifest.
func (ps *Paths) Crates() []*Crate { return ps.crates() }

// CrateOf returns the nearest Cargo package that holds a file, or nil.
func (ps *Paths) CrateOf(name string) *Crate {
	for dir := range modules.Ancestors(name) {
		if c := ps.crateDirs()[dir]; c != nil {
			return c
		}
	}
	return nil
}

// IsRoot reports whether f is the root of a library, program, test or example.
func (ps *Paths) IsRoot(f *index.File) bool {
	dir, base := path.Split(f.Path)
	if base == "lib.rs" || base == "main.rs" {
		return true
	}
	c := ps.CrateOf(f.Path)
	if c == nil {
		return false
	}
	rel, _ := modules.Below(c.Dir, path.Clean(dir))
	return slices.Contains(c.roots, f) || slices.Contains([]string{"src/bin", "tests", "examples", "benches"}, rel)
}

// Child returns the file that "mod name;" in parent loads, or nil. A module
// declared within an inline one has a name such as "outer/inner".
func (ps *Paths) Child(parent *index.File, name string) *index.File {
	dir := strings.TrimSuffix(parent.Path, ".rs")
	if path.Base(parent.Path) == "mod.rs" || ps.IsRoot(parent) {
		dir = path.Dir(parent.Path)
	}
	return modules.First(ps.x, path.Join(dir, name+".rs"), path.Join(dir, name, "mod.rs"))
}

// Parent returns the file that declares f as a module, going by the layout
// of folders, or nil for a root. A library wins over a program beside it.
func (ps *Paths) Parent(f *index.File) *index.File {
	if ps.IsRoot(f) {
		return nil
	}
	dir := path.Dir(f.Path)
	if path.Base(f.Path) == "mod.rs" {
		dir = path.Dir(dir)
	}
	parent := modules.First(ps.x, path.Join(dir, "lib.rs"), path.Join(dir, "main.rs"), path.Join(dir, "mod.rs"), dir+".rs")
	if c := ps.CrateOf(f.Path); parent == nil && c != nil {
		if i := slices.IndexFunc(c.roots, func(root *index.File) bool { return path.Dir(root.Path) == dir }); i >= 0 {
			parent = c.roots[i]
		}
	}
	if parent == f {
		return nil
	}
	return parent
}

// File follows a path such as crate::a::b::Item, split at "::", through module
// files as far as it goes. It returns the last file and the segments left over,
// or nil if the path starts outside the workspace. With a nil from, the path must
// start with the name of a crate.
func (ps *Paths) File(from *index.File, segments []string) (f *index.File, rest []string) {
	for i, segment := range segments {
		next := ps.step(cmp.Or(f, from), segment)
		if i == 0 && next == nil {
			next = ps.library(segment)
		}
		if next == nil {
			return f, segments[i:]
		}
		f = next
	}
	return f, nil
}

func (ps *Paths) step(f *index.File, segment string) *index.File {
	switch {
	case f == nil || segment == "self":
		return f
	case segment == "super":
		return ps.Parent(f)
	case segment == "crate":
		for parent := f; parent != nil; parent = ps.Parent(f) {
			f = parent
		}
		return f
	}
	return ps.Child(f, segment)
}

func (ps *Paths) library(name string) *index.File {
	for _, c := range ps.crates() {
		if c.Name == name && c.Lib != nil {
			return c.Lib
		}
	}
	return nil
}

func (ps *Paths) mapCrates() map[string]*Crate {
	byDir := map[string]*Crate{}
	for _, c := range ps.crates() {
		byDir[c.Dir] = c
	}
	return byDir
}

func (ps *Paths) readCrates() []*Crate {
	type target struct{ Name, Path string }
	var crates []*Crate
	for f := range modules.Named(ps.x, "Cargo.toml") {
		var manifest struct {
			Package, Lib              target
			Bin, Test, Example, Bench []target
		}
		if _, err := toml.Decode(string(f.Text()), &manifest); err != nil || manifest.Package.Name == "" {
			continue
		}
		dir := path.Dir(f.Path)
		c := &Crate{
			Name: strings.ReplaceAll(cmp.Or(manifest.Lib.Name, manifest.Package.Name), "-", "_"),
			Dir:  dir,
			Lib:  ps.x.File(path.Join(dir, cmp.Or(manifest.Lib.Path, "src/lib.rs"))),
		}
		for _, t := range slices.Concat([]target{manifest.Lib, {Path: "build.rs"}}, manifest.Bin, manifest.Test, manifest.Example, manifest.Bench) {
			if root := ps.x.File(path.Join(dir, t.Path)); root != nil {
				c.roots = append(c.roots, root)
			}
		}
		crates = append(crates, c)
	}
	return crates
}
