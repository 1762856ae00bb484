// Package loader type-checks the API of Go packages without building them. The
// workspace's come from the snapshot; the rest are read from GOROOT and the
// module cache if they are there. Whatever is missing has an invalid type.
package loader

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"audit/detect/index"
	"audit/internal/gotool"
	"audit/internal/lang"
	"audit/internal/lang/golang"
)

// ownPrefix starts the path of each of the workspace's packages, and its folder
// follows: without a go.mod they have no import path.
const ownPrefix = "workspace:"

// Loader loads the packages of one snapshot. It is safe for concurrent use.
type Loader struct {
	Fset *token.FileSet

	resolver *golang.Resolver
	tools    func() gotool.Toolchain
	required func() map[string]module.Version

	mu       sync.Mutex
	packages map[string]*types.Package // nil for one that is missing or being loaded

	summaryMu sync.Mutex
	summaries map[string]summary
	absent    map[string]bool // modules
}

// New returns a loader that has done no work yet.
func New(ctx context.Context, x *index.Index) *Loader {
	return &Loader{
		Fset: token.NewFileSet(), resolver: golang.Of(x),
		tools:    sync.OnceValue(func() gotool.Toolchain { return gotool.Find(ctx) }),
		required: sync.OnceValue(func() map[string]module.Version { return requirements(x) }),
		packages: map[string]*types.Package{}, summaries: map[string]summary{}, absent: map[string]bool{},
	}
}

// PathOf returns the path by which to import one of the workspace's packages.
func PathOf(p *lang.Symbol) string { return ownPrefix + p.Path }

// Dir returns the folder of a package, if it is the workspace's own.
func Dir(p *types.Package) (string, bool) {
	if p == nil {
		return "", false
	}
	return strings.CutPrefix(p.Path(), ownPrefix)
}

// source returns the package of the snapshot that a path names, if any, and the path's canonical form.
func (l *Loader) source(importPath string) (*lang.Symbol, string) {
	if dir, ok := strings.CutPrefix(importPath, ownPrefix); ok {
		return l.resolver.Package(dir), importPath
	}
	if p := l.resolver.Imported(importPath); p != nil {
		return p, PathOf(p)
	}
	return l.resolver.Package("vendor/" + importPath), importPath
}

// Import implements [types.Importer].
func (l *Loader) Import(importPath string) (*types.Package, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return locked{l}.Import(importPath)
}

// locked imports on behalf of a caller that holds the lock.
type locked struct{ *Loader }

var errAbsent = errors.New("no source for the package")

func (l locked) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	own, importPath := l.source(importPath)
	if _, tried := l.packages[importPath]; !tried {
		l.packages[importPath] = nil
		if files := l.parse(own, importPath); len(files) > 0 {
			config := types.Config{Importer: l, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
			l.packages[importPath], _ = config.Check(importPath, l.Fset, files, nil)
		}
	}
	if p := l.packages[importPath]; p != nil {
		return p, nil
	}
	return nil, errAbsent
}

// parse puts the files for other platforms last: of two declarations, go/types keeps the first.
func (l *Loader) parse(own *lang.Symbol, importPath string) []*ast.File {
	if own == nil {
		return parseDir(l.Fset, l.locate(importPath))
	}
	var built, others []*ast.File
	for _, f := range l.resolver.Files(own) {
		s := stubs.Of(f)
		file, _ := parser.ParseFile(l.Fset, f.Path, s.Source, parser.SkipObjectResolution)
		if s.Built && namedForBuild(f.Path) {
			built = append(built, file)
		} else {
			others = append(others, file)
		}
	}
	return append(built, others...)
}

// summary stands for a package in a cache key.
type summary struct {
	digest  string
	imports []string
}

// Key names the API of the packages and of all that they import, without loading them.
func (l *Loader) Key(importPaths []string) string {
	l.summaryMu.Lock()
	defer l.summaryMu.Unlock()
	hash := sha256.New()
	seen := map[string]bool{}
	for queue := slices.Clone(importPaths); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		s, ok := l.summaries[name]
		if !ok {
			s = l.summarize(name)
			l.summaries[name] = s
		}
		fmt.Fprintln(hash, name, s.digest)
		queue = append(queue, s.imports...)
	}
	return fmt.Sprintf("%s %x", l.tools().Version, hash.Sum(nil))
}

func (l *Loader) summarize(importPath string) summary {
	own, canonical := l.source(importPath)
	if own == nil {
		dir := l.locate(importPath)
		if name := l.Dependency(importPath); dir == "" && name != "" {
			l.absent[name] = true
		}
		return summary{digest: dir}
	}
	if canonical != importPath {
		return summary{imports: []string{canonical}}
	}
	hash := sha256.New()
	var imports []string
	for _, f := range l.resolver.Files(own) {
		s := stubs.Of(f)
		fmt.Fprintln(hash, string(s.Sum[:]), namedForBuild(f.Path), s.Built)
		imports = append(imports, s.Imports...)
	}
	slices.Sort(imports)
	return summary{string(hash.Sum(nil)), slices.Compact(imports)}
}

// Warning says what [Loader.Key] found to be missing, if anything.
func (l *Loader) Warning() string {
	const limit = "so Go examples were checked only as far as the workspace's own source proves"
	absent := slices.Sorted(maps.Keys(l.absent))
	switch {
	case len(l.summaries) == 0:
		return ""
	case l.tools().Version == "":
		return "the go command did not run, " + limit + "; put Go on the PATH to check them in full"
	case len(absent) == 0:
		return ""
	case len(absent) > 1:
		absent[0] += fmt.Sprintf(" and %d more", len(absent)-1)
	}
	return fmt.Sprintf("the module cache lacks %s, %s; run go mod download to check them in full", absent[0], limit)
}
