// Package gotool asks a Go installation where it keeps the source of packages: the
// standard library and the module cache. It builds and downloads nothing, and never
// runs in the workspace.
package gotool

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"
)

// Toolchain is a Go installation. It is zero if there is none.
type Toolchain struct {
	Version       string
	root, modules string
}

// environment keeps the go command offline and from running anything else. An empty
// variable would fall back to the user's `go env -w`, so each has a value. One platform
// for all keeps findings the same on every machine.
func environment() []string {
	return append(os.Environ(),
		"GOPACKAGESDRIVER=off", "GOTOOLCHAIN=local", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-mod=readonly",
		"GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
}

// Find asks `go env`, outside the workspace so that no go.mod can choose a toolchain.
func Find(ctx context.Context) Toolchain {
	cmd := exec.CommandContext(ctx, "go", "env", "GOVERSION", "GOROOT", "GOMODCACHE")
	cmd.Dir, cmd.Env = os.TempDir(), environment()
	out, err := cmd.Output()
	lines := strings.Split(strings.ReplaceAll(string(out), "\r", ""), "\n")
	if err != nil || len(lines) < 3 {
		return Toolchain{}
	}
	return Toolchain{lines[0], lines[1], lines[2]}
}

// Stamp changes when the installation does, or when one of the modules is downloaded
// or removed. It is for the key under which an answer of [Toolchain.Locate] is kept.
func (t Toolchain) Stamp(modules []string) string {
	var stamp strings.Builder
	fmt.Fprintln(&stamp, t.Version, t.root, t.modules)
	for _, name := range modules {
		escaped, _ := module.EscapePath(name)
		// The folder's time would not do: the go command touches it whenever it misses a module.
		files, _ := os.ReadDir(filepath.Join(t.modules, "cache", "download", escaped, "@v"))
		for _, f := range files {
			if ext := filepath.Ext(f.Name()); ext == ".mod" || ext == ".zip" {
				fmt.Fprintln(&stamp, name, f.Name())
			}
		}
	}
	return stamp.String()
}

// Module is the text of a go.mod and its go.sum. The zero Module requires nothing.
type Module struct {
	Mod, Sum []byte
}

// Locate returns the Go files of the packages and of all that they import, by import
// path. A package that is not on this machine has none.
//
// The go command reads a copy of the module's requirements in a folder of its own. So it
// sees the snapshot's go.mod, which need not be the one on disk, and can change no file.
func (t Toolchain) Locate(ctx context.Context, m Module, importPaths []string) (map[string][]string, error) {
	dir, err := os.MkdirTemp("", "audit-go-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	requirements, err := t.requirements(m.Mod)
	if err != nil {
		return nil, err
	}
	for name, text := range map[string][]byte{"go.mod": requirements, "go.sum": m.Sum} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return nil, err
		}
	}
	// These modes need neither a compiler nor a parser.
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
	roots, err := packages.Load(&packages.Config{Context: ctx, Mode: mode, Dir: dir, Env: environment()}, importPaths...)
	if err != nil {
		return nil, err
	}
	files := map[string][]string{}
	for p := range packages.Postorder(roots) {
		files[p.ID] = p.GoFiles
	}
	return files, nil
}

// requirements returns a go.mod that asks for the same modules as the given one, but for
// those in local folders, and for no newer Go than this: either would fail the whole load.
func (t Toolchain) requirements(goMod []byte) ([]byte, error) {
	given, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	fmt.Fprintln(&text, "module audit.invalid/locate")
	if version.Lang(t.Version) != "" {
		release, _, _ := strings.Cut(strings.TrimPrefix(t.Version, "go"), " ")
		release, _, _ = strings.Cut(release, "-")
		fmt.Fprintln(&text, "go", release)
	}
	local := map[string]bool{}
	for _, r := range given.Replace {
		if r.New.Version == "" {
			local[r.Old.Path] = true
			continue
		}
		fmt.Fprintln(&text, "replace", modfile.AutoQuote(r.Old.Path), r.Old.Version, "=>", modfile.AutoQuote(r.New.Path), r.New.Version)
	}
	for _, r := range given.Require {
		if !local[r.Mod.Path] {
			fmt.Fprintln(&text, "require", modfile.AutoQuote(r.Mod.Path), r.Mod.Version)
		}
	}
	return []byte(text.String()), nil
}

// Read returns the text of a file that [Toolchain.Locate] named.
func Read(name string) ([]byte, error) { return os.ReadFile(name) }
