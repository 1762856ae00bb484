package examples

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// value is what an expression stands for. The zero value is anything unknown or
// not of this repository, about which nothing is ever said.
type value struct {
	symbols  []*symbol // the declarations that it names: overloads, or a class and its namespace
	instance bool      // it is an object of the type in symbols, not the type itself
	pending  bool      // it must be awaited first
	carried  bool      // an earlier fence bound it
	guessed  bool      // the page never bound it
	manager  bool      // it must be entered by a with statement first
	// doubt is how plainly a false name must resemble a true one to be reported, when the
	// value rests on a name that the page does not bind, or binds to several things.
	doubt claim.Likeness
}

func (v value) known() bool { return len(v.symbols) > 0 && !v.pending && !v.manager }

func (v value) same(other value) bool {
	return slices.Equal(v.symbols, other.symbols) && v.instance == other.instance
}

func (v value) awaited() value {
	v.pending = false
	return v
}

func named(symbols ...*symbol) value {
	if slices.Contains(symbols, nil) {
		return value{}
	}
	return value{symbols: symbols}
}

// instanceOf returns an object of the type that v names.
func instanceOf(v value) value {
	types := dynamic.Filter(v.symbols, func(s *symbol) bool { return s.Kind == decl.Type })
	return value{symbols: types, instance: true, doubt: v.doubt}
}

// binding is a name's value, and the fence that gave it.
type binding struct {
	value
	fence  int
	reused bool // other fences give the name other values
}

// scopes holds the names of a page. The outermost scope lasts from fence to fence.
type scopes []map[string]binding

func (j *judge) bind(name string, v value) {
	scope := j.scopes[len(j.scopes)-1]
	before, again := scope[name]
	scope[name] = binding{v, j.fence.line, before.reused || again && !before.same(v)}
}

// assign changes the value of a name in whichever scope holds it.
func (j *judge) assign(name string, v value) {
	for _, scope := range j.scopes[:len(j.scopes)-1] {
		if before, ok := scope[name]; ok && !before.same(v) {
			scope[name] = binding{fence: j.fence.line, reused: true}
		}
	}
	j.bind(name, v)
}

// within runs walk in a scope of its own.
func (j *judge) within(walk func()) {
	j.scopes = append(j.scopes, map[string]binding{})
	walk()
	inner := j.scopes[len(j.scopes)-1]
	j.scopes = j.scopes[:len(j.scopes)-1]
	// A later fence may go on with the inside of a function.
	for name, b := range inner {
		outer := j.scopes[len(j.scopes)-1]
		if before, ok := outer[name]; ok && !before.same(b.value) {
			before.reused = true
			outer[name] = before
		} else if !ok && len(j.scopes) == 1 {
			b.reused = true
			outer[name] = b
		}
	}
}

func (j *judge) lookup(name string) value {
	for _, scope := range slices.Backward(j.scopes) {
		if b, ok := scope[name]; ok {
			if b.carried = b.fence != j.fence.line; b.reused && b.carried {
				b.doubt = max(b.doubt, claim.Related)
			}
			return b.value
		}
	}
	v := j.unbound(name)
	j.scopes[0][name] = binding{value: v}
	return v
}

// unbound returns what a name that the page has not bound is taken for: a package of
// that name, the one thing so named that the packages export, or an object of the
// class that is so named but for its letter case.
func (j *judge) unbound(name string) value {
	for _, module := range j.described() {
		if module.Import != name && (strings.Contains(module.Import, "/") || camelCase(module.Import) != name) {
			continue
		}
		if module.Language == syntax.Python {
			return value{symbols: []*symbol{module}, guessed: true}
		}
		// It may as well be an instance, or the export of the same name.
		v := j.defaultOf(module)
		if own := j.resolver.Member(module, name).Symbols; len(own) > 0 {
			v = named(own...)
		}
		v.doubt = claim.Related
		return v
	}
	if found := j.exported(name); len(found) > 0 {
		return value{symbols: found, doubt: claim.Related}
	}
	return instanceOf(value{symbols: j.exported(camelCase("a_" + name)[1:]), doubt: claim.Typo})
}

func camelCase(name string) string {
	words := claim.Words(name)
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// exported returns the declarations of a public name, if the packages agree on them.
func (j *judge) exported(name string) []*symbol {
	var found []*symbol
	for _, module := range j.described() {
		own := dynamic.Filter(j.resolver.Member(module, name).Symbols, func(s *symbol) bool { return s.Public && s.From == "" && s.Kind != decl.Module })
		if len(own) > 0 && found != nil && !slices.Equal(found, own) {
			return nil
		} else if len(own) > 0 {
			found = own
		}
	}
	return found
}

// described returns the modules that the page describes; all, if it stands apart from them.
func (j *judge) described() []*symbol {
	if j.modules == nil {
		all := j.resolver.Modules()
		if j.modules = dynamic.Filter(all, func(m *symbol) bool { return j.page.Describes(m.Path) }); j.modules == nil {
			j.modules = append([]*symbol{}, all...)
		}
	}
	return j.modules
}

// defaultOf returns a module's default export. Without one, tools hand over the module.
func (j *judge) defaultOf(module *symbol) value {
	if module == nil {
		return value{}
	}
	if found := j.resolver.Member(module, "default").Symbols; len(found) > 0 {
		return named(found...)
	}
	return named(module)
}
