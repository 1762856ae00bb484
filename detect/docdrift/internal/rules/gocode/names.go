package gocode

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/rules/gocode/loader"
	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/syntax/decl"
)

// qualifier is what a name before a dot may stand for in a fence that does not import it.
type qualifier struct {
	own      *lang.Symbol // the workspace's package, if the page means one
	paths    []string     // every package that it can mean
	imports  []string     // those of them that the page imports
	variable bool         // the page also has a variable of this name
}

// standard returns the package of the standard library that examples use by this name without a word.
func standard(name string) string {
	for importPath := range strings.FieldsSeq(`bufio bytes context crypto/tls database/sql embed encoding/json encoding/xml errors
		flag fmt html/template io io/fs log log/slog math math/rand net net/http net/http/httptest net/url os path path/filepath
		reflect regexp runtime sort strconv strings sync sync/atomic testing time
		expvar net/http/pprof net/mail net/netip net/rpc os/exec os/signal os/user encoding/csv encoding/base64 encoding/hex
		encoding/binary compress/gzip container/list crypto hash image maps mime mime/multipart plugin slices cmp iter go/ast go/parser go/token`) {
		if path.Base(importPath) == name {
			return importPath
		}
	}
	return ""
}

func (p *page) readQualifiers() map[string]qualifier {
	uses, imports, declared := map[string][]string{}, map[string][]string{}, map[string]bool{}
	for _, f := range p.fences {
		for name, members := range f.Uses {
			uses[name] = append(uses[name], members...)
		}
		for _, i := range f.Imports {
			name := p.importedAs(i.Import)
			imports[name], uses[name] = append(imports[name], i.Path), append(uses[name], "")
		}
		for _, name := range f.Declared {
			declared[name] = true
		}
	}
	qualifiers := map[string]qualifier{}
	for name, members := range uses {
		slices.Sort(members)
		q := p.qualify(name, imports[name], slices.Compact(members))
		if q.variable = declared[name]; q.own != nil {
			q.paths = append(q.paths, loader.PathOf(q.own))
		}
		qualifiers[name] = q
	}
	return qualifiers
}

func (p *page) importedAs(i golang.Import) string {
	if own := p.resolver.Imported(i.Path); own != nil && i.Name == "" {
		return own.Name
	}
	return i.Qualifier()
}

// qualify goes by the page's imports, and else by which package has the members that the page uses.
func (p *page) qualify(name string, imports, members []string) qualifier {
	q := qualifier{paths: slices.Clip(imports), imports: imports}
	var candidates []*lang.Symbol
	for _, importPath := range imports {
		if own := p.resolver.Imported(importPath); own != nil {
			candidates = append(candidates, own)
		}
	}
	if len(imports) == 0 {
		candidates = p.packagesNamed(name)
	}
	best := 0
	for _, candidate := range candidates {
		known := count(members, func(member string) bool { return p.resolver.Member(candidate, member) != nil })
		certain := len(imports) > 0 || p.isAbout(candidate) || p.isRoot(candidate)
		score := 2 * known
		if p.isAbout(candidate) || p.isRoot(candidate) {
			score++
		}
		if (certain || 2*known >= len(members)) && (q.own == nil || score > best) {
			q.own, best = candidate, score
		}
	}
	return q
}

func (p *page) packagesNamed(name string) []*lang.Symbol {
	return slices.DeleteFunc(slices.Clone(p.resolver.Modules()), func(s *lang.Symbol) bool { return s.Name != name })
}

// isAbout reports whether the page lies in the package's folder or bears its name.
func (p *page) isAbout(module *lang.Symbol) bool {
	name := p.File.Path
	return path.Dir(name) == module.Path || strings.EqualFold(strings.TrimSuffix(path.Base(name), path.Ext(name)), module.Name) ||
		path.Base(path.Dir(name)) == module.Name
}

func (p *page) isRoot(module *lang.Symbol) bool { return module.Path == "." }

func count(names []string, has func(string) bool) int {
	n := 0
	for _, name := range names {
		if has(name) {
			n++
		}
	}
	return n
}

// packageFor returns the package that a fence, which does not import it, means by name.
// Without one, it reports whether the name is free to be a variable.
func (p *page) packageFor(name string, members []string) (meant *types.Package, free bool) {
	q := p.qualifiers[name]
	var own, other *types.Package
	if q.own != nil {
		own, _ = p.loader.Import(loader.PathOf(q.own))
	}
	otherPath := standard(name)
	for _, importPath := range q.paths {
		if q.own == nil || importPath != loader.PathOf(q.own) && p.resolver.Imported(importPath) != q.own {
			otherPath = importPath
		}
	}
	if otherPath != "" {
		other, _ = p.loader.Import(otherPath)
	}
	known := func(pkg *types.Package) int {
		return count(members, func(member string) bool { return pkg != nil && pkg.Scope().Lookup(member) != nil })
	}
	switch {
	case known(other) == len(members) && known(own) < len(members):
		return other, false
	case own == nil, known(own) < len(members) && q.variable:
		return nil, known(own) == 0 || known(other) == 0
	case known(other) >= max(1, known(own)), other == nil && standard(name) != "":
		return nil, false // either could be meant
	case known(own) == 0 && (otherPath != "" || isCommonplace(name) || !p.isRoot(q.own) && p.someTypeHas(q.own, members)):
		return nil, false
	}
	return own, false
}

// isCommonplace reports whether so many libraries have a package of this name that a page may use two.
func isCommonplace(name string) bool {
	return isMajor(name) || slices.Contains(strings.Fields("api common config core model models pb proto types util utils"), name)
}

// someTypeHas reports whether the members could be those of a variable that is named after its package.
func (p *page) someTypeHas(module *lang.Symbol, members []string) bool {
	declared, _ := p.resolver.Members(module)
	return slices.ContainsFunc(declared, func(s *lang.Symbol) bool {
		return s.Kind == decl.Type && p.resolver.Member(s, members[0]) != nil
	})
}
