package prose

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/pattern"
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
	certain   doubt = iota
	shared          // it is a plain word that other libraries use too, or a variable whose type the page shows
	confirmed       // it is a guess that most of the page's uses of the name fit
	guessed         // it is only named like a type or a nested package
	foreign         // the page imports it from another package
)

// follow resolves a reference from its first name.
func (r *reader) follow(ref reference) trail {
	if ref.relative {
		return trail{}
	}
	current, doubt := r.roots(ref.first(), ref.qualified())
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
func (r *reader) roots(name string, qualified bool) ([]symbol, doubt) {
	if _, ok := r.view().Foreign(name); ok {
		return nil, foreign
	}
	if qualified && len(r.view().Origins(name)) > 0 {
		return r.variable(name), shared
	}
	if modules := r.modulesNamed(name); len(modules) > 0 {
		return modules, r.doubtOfModule(modules[0])
	}
	if !qualified {
		return r.surface().named(name, symbol.isTopLevel), certain
	}
	if types := r.surface().named(name, func(s symbol) bool { return isType(s) && s.isTopLevel() }); len(types) > 0 {
		return types, r.doubtOfType(types)
	}
	// A page writes reply.send for a method of Reply.
	return r.surface().named(strings.ToUpper(name[:1])+name[1:], isType), guessed
}

// modulesNamed returns the modules that a page could call by the name, and what may be meant instead.
func (r *reader) modulesNamed(name string) []symbol {
	var named []symbol
	for _, m := range r.modules() {
		// Python, Java and Rust name a module by its whole path.
		byLastName := m.Language == syntax.Go || m.Language.IsScript()
		if m.Name == name && (byLastName || !strings.ContainsAny(m.Import, ".:")) {
			named = append(named, m)
		}
	}
	// A file may be named after what another exports.
	if len(named) > 0 && named[0].Language.IsScript() && named[0].Import != name {
		exported := r.surface().named(name, func(s symbol) bool { return s.Kind != decl.Module && s.isTopLevel() })
		named = append(named, exported...)
	}
	return named
}

// doubtOfModule allows for a nested package such as log or stream, whose name every platform has too.
func (r *reader) doubtOfModule(m symbol) doubt {
	switch {
	case m.Import == m.Name, m.Language == syntax.Go && r.index.File(path.Join(m.Path, "go.mod")) != nil:
		return certain // it is the project's own name
	case r.view().Ours(m.Name):
		return certain // the page imports it from us
	case slices.Contains(claim.Words(r.page.Path), m.Name), isCompound(m.Name):
		return shared
	}
	return guessed
}

// doubtOfType allows for a type such as Request or List, whose name every platform has too.
func (r *reader) doubtOfType(types []symbol) doubt {
	t := types[0]
	switch {
	case len(types) > 1, r.view().Declares(t.Name):
		return guessed
	case r.view().Ours(t.Name):
		return certain
	case t.Language == syntax.Java && r.importsNamesake(t):
		return guessed
	case isCompound(t.Name):
		return certain
	case t.Language == syntax.Go, t.Language == syntax.Python:
		return shared // these keep their libraries' types behind the names of packages
	case t.Language == syntax.Java:
		return shared
	}
	return guessed
}

var javaImport = pattern.Lazy(`^import ([\w.]+)\.(\w+);`)

// importsNamesake reports whether the source also imports a type of this name from another package.
func (l *library) importsNamesake(t symbol) bool {
	for _, f := range l.filesWith(t.Name) {
		for line := range dynamic.LinesWith(f.LinesWith(t.Name), t.Name) {
			match := javaImport().FindStringSubmatch(string(line))
			if match != nil && match[2] == t.Name && match[1] != t.Owner.Name {
				return true
			}
		}
	}
	return false
}

// variable returns the type that all of the page's examples give to a variable.
func (r *reader) variable(name string) []symbol {
	var types []symbol
	for _, source := range slices.Compact(slices.Sorted(slices.Values(r.view().Origins(name)))) {
		ref, ok := parseReference(source)
		if !ok || ref.qualified() && len(r.view().Origins(ref.first())) > 0 {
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
