// Package gocode checks the Go in a page's fences against the workspace's own
// packages: examples by their types, and quoted declarations by their text.
package gocode

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/docdrift/internal/rules/gocode/loader"
	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/modules"
	"audit/internal/syntax"
)

// Check judges the Go on a page.
func Check(doc *claim.Page) []checked.Use {
	blocks := goBlocks(doc.Document())
	if len(blocks) == 0 {
		return nil
	}
	w := claim.Shared(doc.Repository, openWorkspace)
	if w == nil {
		return nil
	}
	p := &page{workspace: w, Page: doc}
	p.readFences(blocks)
	p.qualifiers = p.readQualifiers()
	p.homes = sync.OnceValue(p.findHomes)
	p.checkImports()
	p.checkQuotes()
	observed := p.observe()
	for _, o := range observed {
		p.prove(o, observed)
	}
	p.checkNamesakes()
	return p.uses
}

type workspace struct {
	resolver *golang.Resolver
	loader   *loader.Loader
}

// openWorkspace returns nil for a repository with no Go.
func openWorkspace(repo *claim.Repository) *workspace {
	if !slices.ContainsFunc(repo.Index.Files(), func(f *index.File) bool { return f.Language == syntax.Go }) {
		return nil
	}
	return &workspace{resolver: golang.Of(repo.Index), loader: loader.New(repo.Context, repo.Index)}
}

// page is one document under examination.
type page struct {
	*workspace
	*claim.Page
	fences     []fence
	digest     string // of the fences and their places
	qualifiers map[string]qualifier
	homes      func() []*lang.Symbol
	uses       []checked.Use
}

// rule records what became of a claim in a fence.
func (p *page) rule(f *fence, kind checked.Kind, c claim.Claim, ruling claim.Ruling) {
	switch {
	case f.Sketch && kind != checked.Import:
		ruling.Outcome, ruling.Reason = detect.Abstained, claim.NotCode
	case ruling.Outcome == detect.False && p.showsOlderMajor(c.Line):
		ruling.Outcome, ruling.Reason = detect.Abstained, OlderMajor
	}
	p.uses = append(p.uses, checked.Use{Claim: c, Kind: kind, Ruling: ruling})
}

// typed is what go/types made of a page.
type typed struct {
	Observations []observation
	Absent       []string // the modules that it could not read
}

// observe type-checks the page, unless neither it nor the API that it uses has changed.
func (p *page) observe() []observation {
	var paths []string
	own := false
	for _, name := range slices.Sorted(maps.Keys(p.qualifiers)) {
		q := p.qualifiers[name]
		paths, own = append(paths, q.paths...), own || q.own != nil
		if importPath := standard(name); importPath != "" {
			paths = append(paths, importPath)
		}
	}
	if !own {
		return nil
	}
	api := p.loader.API(paths)
	found, _ := index.Cached(p.Index, "go-examples", p.Path+p.digest+api.Key, func() (typed, error) {
		absent := p.loader.Locate(api)
		return typed{p.typeCheck(), absent}, p.Context.Err()
	})
	const limit = "so Go examples were checked only as far as the workspace's own source proves"
	switch {
	case !p.loader.HasToolchain():
		p.Warn("the go command did not run, " + limit + "; put Go on the PATH to check them in full")
	case len(found.Absent) > 0:
		p.Warn("the module cache lacks some dependencies, " + limit + "; run go mod download to check them in full")
	}
	return found.Observations
}

// observation is a use of one of the workspace's declarations, which holds unless it has
// a Summary or an Absent. It names declarations and not their places, which change far more often.
type observation struct {
	Kind     checked.Kind
	Fence    int
	Line     int
	Text     string
	Dir      string         // of the package
	Names    []string       // the way from the package to the declaration
	Absent   bool           `cbor:",omitempty"` // the declaration has no member Text
	Open     bool           `cbor:",omitempty"` // but it embeds a type that is unknown
	Noun     string         `cbor:",omitempty"` // what the example takes that member for
	Bare     bool           `cbor:",omitempty"` // the call is a statement, and lacks all its arguments
	Needs    int            `cbor:",omitempty"` // how many
	Receiver string         `cbor:",omitempty"` // what stands before the dot
	Category claim.Category `cbor:",omitempty"`
	Subject  string         `cbor:",omitempty"`
	Summary  string         `cbor:",omitempty"`
	Proposal string         `cbor:",omitempty"`
}

// prove rules on one of all the page's observations.
func (p *page) prove(o observation, all []observation) {
	s := p.resolver.Package(o.Dir)
	for _, name := range o.Names {
		if member := p.resolver.Member(s, name); member != nil || o.Summary != "" || o.Absent {
			s = member
		}
	}
	if s == nil || !p.describes(s) {
		return
	}
	ruling := claim.Holds(s.Path, s.Line)
	switch {
	case o.Open:
		ruling = claim.Abstain(claim.OpenOwner)
	case o.Absent:
		ruling = p.member(s, o.Noun, o.Text)
	case o.Summary != "":
		ruling = claim.False(claim.Fault{
			Category: o.Category, Subject: o.Subject, Summary: o.Summary,
			Proof: []claim.Proof{claim.Declares(s)}, Proposal: o.Proposal,
		})
	}
	if pkg := golang.PackageOf(s); !p.isImported(pkg, &p.fences[o.Fence]) {
		ruling.Guess = "uses of the package " + pkg.Import
	}
	if ruling.Outcome == detect.False {
		if reason := p.doubt(o, ruling.Fault, all); reason != nil {
			ruling.Outcome, ruling.Reason = detect.Abstained, reason
		}
	}
	p.rule(&p.fences[o.Fence], o.Kind, claim.Claim{Line: o.Line, Text: o.Text}, ruling)
}

// describes reports whether the page answers for s. A mapping can name single files.
func (p *page) describes(s *lang.Symbol) bool {
	return p.Inferred || p.Describes(s.Path) ||
		slices.ContainsFunc(p.Code, func(name string) bool { return path.Dir(name) == s.Path })
}

// member rules on the name of a member, which holds if any platform has it.
func (p *page) member(owner *lang.Symbol, noun, name string) claim.Ruling {
	if found := p.resolver.Member(owner, name); found != nil {
		return claim.Holds(found.Path, found.Line)
	}
	if _, whole := p.resolver.Members(golang.PackageOf(owner)); !whole {
		return claim.Abstain(claim.OpenOwner)
	}
	members, _ := p.resolver.Members(owner)
	fault := claim.Missing(nil, 0, owner, members, noun, name)
	if !fault.Sure && claim.Placeholder(name) {
		return claim.Abstain(claim.StandIn)
	}
	return claim.False(fault)
}

// checkImports judges the imports of packages from a module of the workspace.
func (p *page) checkImports() {
	for at := range p.fences {
		f := &p.fences[at]
		for _, i := range f.Imports {
			c := claim.Claim{Line: i.Line, Text: i.Path}
			if m, ok := p.lacking(i.Path); ok {
				p.rule(f, checked.Import, c, claim.False(p.missingPackage(i, m)))
			} else if own := p.resolver.Imported(i.Path); own != nil {
				p.rule(f, checked.Import, c, claim.Holds(own.Path, 0))
			}
		}
	}
}

// lacking returns the module that should hold the package and does not.
func (p *page) lacking(importPath string) (modules.GoModule, bool) {
	all := modules.Of(p.Index)
	if _, ok := all.GoDir(importPath); ok {
		return modules.GoModule{}, false
	}
	for _, m := range slices.Backward(all.GoModules()) {
		rest, within := strings.CutPrefix(importPath, m.Path+"/")
		if !within || !p.Index.AuditsPath(p.Index.File(path.Join(m.Dir, "go.mod"))) || !isLibrary(m) {
			continue
		}
		elsewhere := len(p.loader.Dependency(importPath)) > len(m.Path) || slices.ContainsFunc(strings.Split(rest, "/"), namesNoFolder)
		opaque := false
		for dir := range modules.Ancestors(path.Join(m.Dir, rest, "_")) {
			opaque = opaque || p.Index.File(dir) != nil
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
		Category: claim.MissingSymbol, Subject: i.Path, Old: i.Path,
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
