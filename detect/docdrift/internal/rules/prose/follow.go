package prose

import (
	"slices"
	"strings"
	"unicode"

	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// trail is how far a reference could be followed.
type trail struct {
	found   []symbol // what it names, if it could be followed to its end
	owners  []symbol // or else all that may be meant by the part before a missing step
	missing step
	doubt   doubt
}

// doubt is how likely the first name of a reference is to mean something else.
type doubt uint8

const (
	certain doubt = iota
	shared        // other types have its name, or it is a variable whose type the page shows
	guessed       // it is a variable that is only named like the type
	foreign       // the language's own library has that name
)

// follow resolves a reference from its first name.
func (r *reader) follow(ref reference) trail {
	if ref.relative {
		return trail{}
	}
	current, doubt := r.roots(ref.steps[0].name, len(ref.steps) > 1)
	for i, next := range ref.steps[1:] {
		owners := ownersAfter(current, ref.steps[i].called)
		current = nil
		for _, o := range owners {
			current = append(current, o.member(next.name)...)
		}
		if len(current) == 0 {
			return trail{owners: owners, missing: next, doubt: doubt}
		}
		if next.called && i+2 < len(ref.steps) {
			doubt = certain // a call that fits confirms a guess
		}
	}
	return trail{found: current, doubt: doubt}
}

// ownersAfter returns what holds the next name, or nothing if any of it is unknown.
func ownersAfter(current []symbol, called bool) []symbol {
	var owners []symbol
	for _, s := range current {
		switch {
		case s.Kind == decl.Type, s.Kind == decl.Module && !called:
		case s.callable() == called && s.Kind != decl.Module:
			s = s.wrap(s.by.TypeOf(s.Symbol))
		default:
			return nil
		}
		if s.Symbol == nil {
			return nil
		}
		owners = append(owners, s)
	}
	return owners
}

// roots returns what the first name of a reference may mean.
func (r *reader) roots(name string, qualified bool) (roots []symbol, _ doubt) {
	if r.importsFromElsewhere(name) {
		return nil, certain
	}
	if qualified && len(r.examples().Bound[name]) > 0 {
		return r.variable(name), shared
	}
	if roots = r.modulesNamed(name); len(roots) == 0 {
		roots = r.surface().named(name, func(s symbol) bool {
			return s.Owner != nil && s.Owner.Kind == decl.Module && (s.Kind == decl.Type || !qualified)
		})
	}
	if len(roots) == 0 && qualified && unicode.IsLower(rune(name[0])) {
		return r.surface().named(strings.ToUpper(name[:1])+name[1:], func(s symbol) bool { return s.Kind == decl.Type }), guessed
	}
	return roots, r.doubtOf(name, roots)
}

// modulesNamed returns the modules that a page could call by the name, and what may be meant instead.
func (r *reader) modulesNamed(name string) (roots []symbol) {
	for _, m := range r.modules {
		// Python and Java name a module by its whole path.
		if m.Name == name && (m.Language == syntax.Go || m.Language.IsScript() || !strings.ContainsAny(m.Import, ".:")) {
			roots = append(roots, m)
		}
	}
	if len(roots) > 0 && roots[0].Language.IsScript() && roots[0].Import != name { // a file may be named after what another exports
		roots = append(roots, r.surface().named(name, func(s symbol) bool { return s.Kind != decl.Module && s.Owner != nil && s.Owner.Kind == decl.Module })...)
	}
	return roots
}

func (r *reader) doubtOf(name string, roots []symbol) doubt {
	switch {
	case len(roots) == 0:
		return certain
	// Go and Python keep their libraries' types behind the names of packages.
	case isPlatform(name) && (roots[0].Kind == decl.Module || roots[0].Language != syntax.Go && roots[0].Language != syntax.Python):
		return foreign
	case roots[0].Kind != decl.Type:
		return certain
	case r.examples().Declared[name] || len(roots) > 1:
		return guessed
	case isPlatform(name):
		return shared
	}
	return certain
}

func (r *reader) importsFromElsewhere(name string) bool {
	return slices.ContainsFunc(r.examples().Foreign[name], func(source string) bool {
		return !slices.ContainsFunc(r.modules, func(m symbol) bool { return m.Import != "" && strings.HasPrefix(source, m.Import) })
	})
}

// variable returns the type that all of the page's examples give to a variable.
func (r *reader) variable(name string) []symbol {
	var types []symbol
	for _, source := range slices.Compact(slices.Sorted(slices.Values(r.examples().Bound[name]))) {
		ref, ok := parseReference(source)
		if !ok || len(ref.steps) > 1 && len(r.examples().Bound[ref.steps[0].name]) > 0 {
			return nil
		}
		owners := ownersAfter(r.follow(ref).found, true)
		if len(owners) == 0 {
			return nil
		}
		types = append(types, owners...)
	}
	return types
}
