package gocode

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/index"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/syntax"
)

// doubt returns the reason not to believe a fault in the use of a declaration, or nil.
func (p *page) doubt(o observation, fault *claim.Fault, all []observation) *detect.Reason {
	pkg := p.resolver.Package(o.Dir)
	switch {
	case p.heldBefore(o):
		return nil
	case o.Bare && (o.Needs > 1 || slices.ContainsFunc(all, func(other observation) bool { return other.Bare && other.Text != o.Text })):
		return OnlyNamed
	case o.isTopLevel() && p.codeUses(pkg, o.Text):
		return product.UsedInCode
	case o.Absent && len(o.Names) > 0 && p.somePackageHas(o.Receiver, o.Text):
		return claim.UnknownOwner // a variable hides the package that is meant
	case fault.Sure || p.isImported(pkg, &p.fences[o.Fence]):
		return nil
	case p.qualifiers[pkg.Name].own == pkg:
		if reason := p.doubtPackage(o, pkg, fault); reason != nil {
			return reason
		}
	}
	if (o.isTopLevel() || p.isGenerated(pkg)) && p.readersGenerate(append(p.namesakes(pkg), pkg)) {
		return claim.ReadersOwn
	}
	return nil
}

// isTopLevel reports whether it is the package itself that lacks a name.
func (o observation) isTopLevel() bool { return o.Absent && len(o.Names) == 0 }

// OnlyNamed is the reason for f() where a page shows what there is, and not how to call it.
var OnlyNamed = &detect.Reason{
	Name: "only-named",
	Doc:  "The Go call is a statement with no arguments at all. It needs several, or the page names other functions in that way.",
}

// heldBefore reports whether the change under review took away the member, or gave the function its parameters.
func (p *page) heldBefore(o observation) bool {
	if p.Change == nil || !o.Absent && !o.Bare {
		return false
	}
	before := golang.Of(p.Change.Before)
	s := follow(before, before.Package(o.Dir), o.Names)
	if o.Bare {
		return s != nil && len(s.Params) == 0
	}
	return s != nil && before.Member(s, o.Text) != nil
}

// follow returns the declaration to which the names lead from a package, or nil.
func follow(r *golang.Resolver, s *lang.Symbol, names []string) *lang.Symbol {
	for _, name := range names {
		if s != nil {
			s = r.Member(s, name)
		}
	}
	return s
}

// codeUses reports whether other packages select the name from this one. A build then supplies it.
func (p *page) codeUses(pkg *lang.Symbol, name string) bool {
	return pkg.Import != "" && slices.ContainsFunc(p.Index.Files(), func(f *index.File) bool {
		return f.Language == syntax.Go && product.IsRun(p.Index, f) && f.HasWord(name) &&
			product.Imports(f, pkg.Import, pkg.Name) && product.Selects(f, pkg.Name, name)
	})
}

func (p *page) isImported(pkg *lang.Symbol, f *fence) bool {
	return slices.ContainsFunc(f.Imports, func(i imported) bool { return p.resolver.Imported(i.Path) == pkg })
}

func (p *page) somePackageHas(qualifier, name string) bool {
	return slices.ContainsFunc(p.packagesNamed(strings.ToLower(qualifier)), func(pkg *lang.Symbol) bool { return p.resolver.Member(pkg, name) != nil })
}

// doubtPackage asks whether the example means another package of the same name.
func (p *page) doubtPackage(o observation, pkg *lang.Symbol, fault *claim.Fault) *detect.Reason {
	holds := func(name string) bool { return p.resolver.Member(pkg, name) != nil }
	isBorneOut := p.isRoot(pkg) || p.isAbout(pkg) || slices.ContainsFunc(p.fences[o.Fence].Uses[pkg.Name], holds)
	hasIt := func(other *lang.Symbol) bool {
		return follow(p.resolver, other, append(slices.Clip(o.Names), o.Text)) != nil
	}
	isForeign := func(importPath string) bool {
		return importPath != pkg.Import && p.resolver.Imported(importPath) == nil
	}
	switch {
	case o.Absent && slices.ContainsFunc(p.namesakes(pkg), hasIt):
		return claim.UnknownOwner
	case o.isTopLevel() && slices.ContainsFunc(p.qualifiers[pkg.Name].imports, isForeign):
		return claim.OtherPackage
	case o.isTopLevel() && o.Noun == "function" && !p.isRoot(pkg) && p.someTypeHas(pkg, []string{o.Text}):
		return claim.UnknownOwner // it is a variable that is named after its package
	case o.isTopLevel() && !isBorneOut && fault.New == "":
		return claim.UnknownOwner
	}
	return nil
}

// namesakes returns the other packages in folders of the package's name, samples among them.
func (p *page) namesakes(pkg *lang.Symbol) []*lang.Symbol {
	var found []*lang.Symbol
	for _, f := range p.Index.Files() {
		if dir := path.Dir(f.Path); f.Language == syntax.Go && path.Base(dir) == pkg.Name {
			if other := p.resolver.Package(dir); other != nil && other != pkg && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// readersGenerate reports whether a tool has written several of the packages, as it will the reader's.
func (p *page) readersGenerate(namesakes []*lang.Symbol) bool {
	first := slices.IndexFunc(namesakes, p.isGenerated)
	return first >= 0 && slices.ContainsFunc(namesakes[first+1:], p.isGenerated)
}

// isGenerated reports whether a tool wrote most of the package's files.
func (p *page) isGenerated(pkg *lang.Symbol) bool {
	generated, all := 0, 0
	for _, f := range p.Index.Under(pkg.Path) {
		if f.Language != syntax.Go || path.Dir(f.Path) != pkg.Path {
			continue
		}
		all++
		if p.Index.Traits(f)&index.Generated != 0 {
			generated++
		}
	}
	return 2*generated > all
}
