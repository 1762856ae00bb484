// Package loader type-checks the API of Go packages without building them. The
// workspace's come from the snapshot; the rest are read from where go/packages
// finds them, if they are on this machine. Whatever is missing has an invalid type.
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
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/gotool"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/parallel"
)

// ownPrefix starts the path of each of the workspace's packages, and its folder
// follows: without a go.mod they have no import path.
const ownPrefix = "workspace:"

// Loader loads the packages of one snapshot. It is safe for concurrent use.
type Loader struct {
	Fset *token.FileSet

	index    *index.Index
	resolver *golang.Resolver
	tools    func() gotool.Toolchain
	required func() requirements
	locate   func(gotool.Module, []string) (map[string][]string, error)

	mu       sync.Mutex
	located  map[string][]string       // the files of packages from outside
	packages map[string]*types.Package // nil for one that is being loaded, or has no source

	summaryMu sync.Mutex
	summaries map[string]summary
}

// machine is the toolchain and the module cache.
var machine = index.NewOutside(func(ctx context.Context, x *index.Index) string { return readRequirements(x, gotool.Find(ctx)).stamp })

// New returns a loader that has done no work yet.
func New(ctx context.Context, x *index.Index) *Loader {
	tools := sync.OnceValue(func() gotool.Toolchain {
		machine.Note(x)
		return gotool.Find(ctx)
	})
	return &Loader{
		Fset: token.NewFileSet(), index: x, resolver: golang.Of(x), tools: tools,
		required: sync.OnceValue(func() requirements { return readRequirements(x, tools()) }),
		locate: func(m gotool.Module, importPaths []string) (map[string][]string, error) {
			return tools().Locate(ctx, m, importPaths)
		},
		located: map[string][]string{}, packages: map[string]*types.Package{}, summaries: map[string]summary{},
	}
}

// HasToolchain reports whether the go command runs.
func (l *Loader) HasToolchain() bool { return l.tools().Version != "" }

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
	if own == nil && len(l.located[importPath]) == 0 {
		return nil, errAbsent
	}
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
		return parseFiles(l.Fset, l.located[importPath])
	}
	var built, others []*index.File
	for _, f := range l.resolver.Files(own) {
		if stubs.Of(f).Built && namedForBuild(f.Path) {
			built = append(built, f)
		} else {
			others = append(others, f)
		}
	}
	var files []*ast.File
	declared := map[string]bool{}
	for _, f := range slices.Concat(built, others) {
		file, _ := parser.ParseFile(l.Fset, f.Path, stubs.Of(f).source(declared), parser.SkipObjectResolution)
		files = append(files, file)
	}
	return files
}

// summary stands for one of the workspace's packages in a cache key.
type summary struct {
	digest  string
	imports []string
	outside bool
}

// API is some packages with all that they import.
type API struct {
	Key     string   // changes with anything that an importer can see
	outside []string // those that the snapshot does not hold, sorted
}

// API describes the packages without loading them.
func (l *Loader) API(importPaths []string) API {
	l.summaryMu.Lock()
	defer l.summaryMu.Unlock()
	var api API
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
		if s.outside && isPlainPath(name) {
			api.outside = append(api.outside, name)
		}
		fmt.Fprintln(hash, name, s.digest)
		queue = append(queue, s.imports...)
	}
	slices.Sort(api.outside)
	api.Key = fmt.Sprintf("%s %x", l.required().stamp, hash.Sum(nil))
	return api
}

func (l *Loader) summarize(importPath string) summary {
	own, canonical := l.source(importPath)
	if own == nil {
		return summary{outside: true}
	}
	if canonical != importPath {
		return summary{imports: []string{canonical}}
	}
	hash := sha256.New()
	var imports []string
	files := l.resolver.Files(own)
	// The work is bounded, and its result is shared by runs with different contexts.
	found, _ := parallel.Map(context.Background(), files, stubs.Of)
	for i, s := range found {
		fmt.Fprintln(hash, string(s.Sum[:]), namedForBuild(files[i].Path), s.Built)
		imports = append(imports, s.Imports...)
	}
	slices.Sort(imports)
	return summary{digest: string(hash.Sum(nil)), imports: slices.Compact(imports)}
}
