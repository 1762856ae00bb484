// Package gocode checks the Go in a page's fences against the workspace's own
// packages: examples by their types, and quoted declarations by their text.
package gocode

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/gocode/loader"
	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/modules"
	"audit/internal/parallel"
	"audit/internal/syntax"
)

// Check is the [claim.Check] for Go fences.
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	var result claim.Result
	if !slices.ContainsFunc(in.Index.Files(), func(f *index.File) bool { return f.Language == syntax.Go }) {
		return result, nil
	}
	codeChanged := in.Changed == nil || slices.ContainsFunc(in.Changed, func(name string) bool {
		return path.Base(name) == "go.mod" || path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	})
	w := &workspace{x: in.Index, resolver: golang.Of(in.Index), loader: loader.New(ctx, in.Index)}
	faults, err := parallel.Map(ctx, in.Pages, func(p *claim.Page) []claim.Fault {
		if !codeChanged && !slices.Contains(in.Changed, p.File.Path) {
			return nil
		}
		return (&page{workspace: w, Page: p, fences: fences.Of(p.File)}).check()
	})
	result.Faults = slices.Concat(faults...)
	if warning := w.loader.Warning(); warning != "" {
		result.Warnings = []string{warning}
	}
	return result, err
}

type workspace struct {
	x        *index.Index
	resolver *golang.Resolver
	loader   *loader.Loader
}

// page is one document under examination.
type page struct {
	*workspace
	*claim.Page
	fences     []fence
	qualifiers map[string]qualifier
}

func (p *page) check() []claim.Fault {
	if len(p.fences) == 0 {
		return nil
	}
	p.qualifiers = p.readQualifiers()
	faults := append(p.checkImports(), p.checkQuotes()...)
	for _, m := range p.mistakes() {
		if fault, ok := p.prove(m); ok {
			faults = append(faults, fault)
		}
	}
	return slices.DeleteFunc(faults, p.showsOlderMajor)
}

// mistakes type-checks the page, unless neither it nor the API that it uses has changed.
func (p *page) mistakes() []mistake {
	var paths []string
	own := false
	for _, name := range slices.Sorted(maps.Keys(p.qualifiers)) {
		q := p.qualifiers[name]
		paths, own = append(paths, q.paths...), own || q.own != nil
	}
	if !own {
		return nil
	}
	key := p.File.Path + p.File.ID() + p.loader.Key(paths)
	found, _ := index.Cached(p.x, "go-examples", key, func() ([]mistake, error) { return p.typeCheck(), nil })
	return found
}

// mistake is a type error. It names declarations and not their places, which
// change far more often.
type mistake struct {
	Line     int
	Dir      string   // of the package at fault
	Names    []string // the way from the package to the declaration
	Absent   string   // a member that the declaration lacks
	Noun     string   // what the example takes that member for
	Category claim.Category
	Subject  string
	Summary  string
	Proposal string
}

func (p *page) prove(m mistake) (claim.Fault, bool) {
	s := p.resolver.Package(m.Dir)
	for _, name := range m.Names {
		s = p.resolver.Member(s, name)
	}
	if s == nil || !p.describes(s) {
		return claim.Fault{}, false
	}
	if m.Absent != "" {
		return p.missing(m.Line, s, m.Noun, m.Absent)
	}
	return claim.Fault{
		Page: p.Page, Line: m.Line, Category: m.Category, Subject: m.Subject, Summary: m.Summary,
		Proof: []claim.Proof{claim.Declares(s)}, Proposal: m.Proposal,
	}, true
}

// describes reports whether the page answers for s. A mapping can name single files.
func (p *page) describes(s *lang.Symbol) bool {
	return p.Inferred || p.Describes(s.Path) ||
		slices.ContainsFunc(p.Code, func(name string) bool { return path.Dir(name) == s.Path })
}

// missing is the fault of naming a member, unless some platform has it or the name is the reader's to choose.
func (p *page) missing(line int, owner *lang.Symbol, noun, name string) (claim.Fault, bool) {
	members, _ := p.resolver.Members(owner)
	fault := claim.Missing(p.Page, line, owner, members, noun, name)
	_, whole := p.resolver.Members(golang.PackageOf(owner))
	return fault, whole && p.resolver.Member(owner, name) == nil && (fault.Sure || !claim.Placeholder(name))
}

// checkImports finds the imports of packages that a module of the workspace lacks.
func (p *page) checkImports() []claim.Fault {
	var faults []claim.Fault
	for _, f := range p.fences {
		for _, i := range f.Imports {
			if m, ok := p.lacking(i.Path); ok {
				faults = append(faults, p.missingPackage(i, m))
			}
		}
	}
	return faults
}

// lacking returns the module that should hold the package and does not.
func (p *page) lacking(importPath string) (modules.GoModule, bool) {
	all := modules.Of(p.x)
	if _, ok := all.GoDir(importPath); ok {
		return modules.GoModule{}, false
	}
	for _, m := range slices.Backward(all.GoModules()) {
		rest, within := strings.CutPrefix(importPath, m.Path+"/")
		if !within || !p.x.AuditsPath(p.x.File(path.Join(m.Dir, "go.mod"))) || !isLibrary(m) {
			continue
		}
		elsewhere := len(p.loader.Dependency(importPath)) > len(m.Path) || slices.ContainsFunc(strings.Split(rest, "/"), namesNoFolder)
		opaque := false
		for dir := range modules.Ancestors(path.Join(m.Dir, rest, "_")) {
			opaque = opaque || p.x.File(dir) != nil
		}
		return m, !elsewhere && !opaque
	}
	return modules.GoModule{}, false
}

// isLibrary tells a published module from one that a tutorial has its reader write.
func isLibrary(m modules.GoModule) bool {
	host, _, _ := strings.Cut(m.Path, "/")
	return strings.Contains(host, ".")
}

// namesNoFolder recognises the parts of an import path that are a version or a placeholder.
func namesNoFolder(part string) bool {
	return isMajor(part) || claim.Placeholder(part) || strings.ContainsAny(part, "<{$*") || strings.Contains(part, "...") ||
		strings.HasPrefix(part, "your") || strings.HasPrefix(part, "my") && !strings.HasPrefix(part, "mysql")
}

func isMajor(folder string) bool {
	return len(folder) > 1 && strings.TrimRight(folder, "0123456789") == "v"
}

func (p *page) missingPackage(i imported, m modules.GoModule) claim.Fault {
	rest := strings.TrimPrefix(i.Path, m.Path+"/")
	fault := claim.Fault{
		Page: p.Page, Line: i.Line, Category: claim.MissingSymbol, Subject: i.Path, Old: i.Path,
		Summary:  fmt.Sprintf("%s has no package %s", m.Path, rest),
		Proof:    []claim.Proof{{Path: path.Join(m.Dir, "go.mod"), Says: fmt.Sprintf("declares module %s, which has no folder %s", m.Path, rest)}},
		Proposal: "Import the package that took its place, or remove the example.",
	}
	var names []string
	byName := map[string]*lang.Symbol{}
	for _, s := range slices.Backward(p.resolver.Modules()) {
		names, byName[s.Name] = append(names, s.Name), s
	}
	meant := path.Base(rest)
	if byName[meant] == nil {
		meant, _ = claim.Nearest(meant, names)
	}
	if s := byName[meant]; s != nil {
		fault.New, fault.Proposal = s.Import, ""
	}
	return fault
}
