package examples

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/java"
	"audit/internal/lang/python"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// binding is a name's value, and where it was given.
type binding struct {
	value
	example *example // nil if the page never bound it
	section int
	reused  bool // other examples give the name other values
}

// scope holds names. The outermost lasts from example to example.
type scope map[string]binding

func (j *judge) bind(name string, v value) {
	inner := j.scopes[len(j.scopes)-1]
	before, again := inner[name]
	differs := again && before.example != nil && !before.same(v)
	inner[name] = binding{value: v, example: j.example, section: j.section, reused: before.reused || differs}
}

// assign changes the value of a name in whichever scope holds it.
func (j *judge) assign(name string, v value) {
	for _, outer := range j.scopes[:len(j.scopes)-1] {
		if before, ok := outer[name]; ok && !before.same(v) {
			outer[name] = binding{example: j.example, reused: true}
		}
	}
	j.bind(name, v)
}

// closeScope keeps a trace of the inner names, as a later example may go on with the inside of a function.
func (j *judge) closeScope() {
	inner := j.scopes[len(j.scopes)-1]
	j.scopes = j.scopes[:len(j.scopes)-1]
	outer := j.scopes[len(j.scopes)-1]
	for name, b := range inner {
		switch before, ok := outer[name]; {
		case ok && !before.same(b.value):
			before.reused = true
			outer[name] = before
		case !ok && len(j.scopes) == 1:
			b.reused = true
			outer[name] = b
		}
	}
}

func (j *judge) bound(name string) (binding, bool) {
	for _, s := range slices.Backward(j.scopes) {
		if b, ok := s[name]; ok {
			return b, true
		}
	}
	return binding{}, false
}

func (j *judge) lookup(name string) value {
	b, ok := j.bound(name)
	if !ok {
		b = binding{value: j.unbound(name)}
		j.scopes[0][name] = b
	}
	b.carried = b.example != j.example
	if !b.carried || b.example == nil {
		return b.value
	}
	// A compiled example declares its variables, so one from another section is seldom meant.
	isDistant := j.isCompiled() && b.instance && b.section != j.section
	if b.reused || isDistant {
		b.guess = j.weaken(b.guess, reusedName, name)
	}
	return b.value
}

// isMeaningful reports whether a word may stand for something of the repository's.
func (j *judge) isMeaningful(word string) bool {
	if b, ok := j.bound(word); ok {
		return b.matters()
	}
	if _, isFixture := j.bound(use.FixturePrefix + word); isFixture {
		return true
	}
	return j.unbound(word).matters()
}

// unbound returns what a name that the page has not bound is taken for.
func (j *judge) unbound(name string) value {
	if strings.HasPrefix(name, use.FixturePrefix) || slices.Contains(j.standard, name) {
		return value{}
	}
	for _, all := range slices.Backward(j.starred) {
		if v, _ := j.find(all, name); len(v.symbols) > 0 && v.symbols[0].Public {
			return v
		}
	}
	if v := j.nearby(name); v.known() {
		return v
	}
	v := j.packageNamed(name)
	if found := j.exportsNamed(name); !v.known() && len(found) > 0 {
		v = value{symbols: found, guess: j.guessed(unimported, name, found[0])}
	}
	if !v.known() {
		v = j.resembling(name)
	}
	v.foreign = v.known() && j.isAnothersName(name)
	return v
}

// nearby returns what a name means to an example in a doc comment, whose file is in scope.
func (j *judge) nearby(name string) value {
	if !j.example.inComment {
		return value{}
	}
	if j.syntax == syntax.Python {
		home := named(j.Import("", python.PathsOf(j.page.Index).Name(j.page.Path)))
		// The modules that a file imports are for its own use: its examples have variables by those names.
		v, _ := j.find(home, name)
		return named(dynamic.Filter(v.symbols, func(s *symbol) bool { return s.Kind == decl.Type || isCallable(s) })...)
	}
	if j.syntax == syntax.Java && j.page.File.Language == syntax.Java {
		if own := java.Of(j.page.Index).InFile(j.page.File, name); own != nil {
			return named(own)
		}
	}
	return named(dynamic.Filter(j.exportsNamed(name), func(s *symbol) bool {
		return s.Path == j.page.Path || j.syntax == syntax.Java && path.Dir(s.Path) == path.Dir(j.page.Path)
	})...)
}

// packageNamed returns the package that goes by a name.
func (j *judge) packageNamed(name string) value {
	if j.isCompiled() {
		return value{}
	}
	module := j.moduleNames()[name]
	switch {
	case module == nil:
		return value{}
	case j.syntax == syntax.Python:
		return named(module)
	}
	// It may as well be an instance, or the export of the same name.
	v := j.defaultOf(module)
	if own := j.Member(module, name).Symbols; len(own) > 0 {
		v = named(own...)
	}
	return v.resting(j.guessed(unimported, name, module))
}

func (j *judge) moduleNames() map[string]*symbol {
	if j.byName == nil {
		j.byName = map[string]*symbol{}
		for _, module := range slices.Backward(j.described()) {
			if strings.Contains(module.Import, "/") {
				continue
			}
			j.byName[module.Import] = module
			// A script binds the package my-kit to myKit. Python's _kit is no kit.
			if j.syntax.IsScript() {
				j.byName[camelCase(module.Import)] = module
			}
		}
	}
	return j.byName
}

// resembling takes a variable for an object of the class that has its name, but for letter case.
func (j *judge) resembling(name string) value {
	class := camelCase("a_" + name)[1:]
	if class == "" || slices.Contains(j.standard, class) {
		return value{}
	}
	v := instanceOf(named(j.exportsNamed(class)...))
	if !v.known() {
		return value{}
	}
	v.foreign = j.isAnothersName(class)
	return v.resting(j.guessed(resemblance, name, v.symbols[0]))
}

func camelCase(name string) string {
	words := claim.Words(name)
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// exportsNamed returns the declarations of a public name, if the packages agree on them.
func (j *judge) exportsNamed(name string) []*symbol {
	if j.isCompiled() {
		if !use.Capitalised(name) {
			return nil
		}
		return j.exported(export{name: name})
	}
	var found []*symbol
	for _, module := range j.described() {
		switch own := j.exported(export{module, name}); {
		case len(own) == 0:
		case found != nil && !slices.Equal(found, own):
			return nil
		default:
			found = own
		}
	}
	return found
}

// described returns the modules that the page describes; all, if it stands apart from them.
func (j *judge) described() []*symbol {
	if j.modules == nil {
		all := j.Modules()
		j.modules = dynamic.Filter(all, func(m *symbol) bool { return j.page.Describes(m.Path) })
		if j.modules == nil {
			j.modules = all
		}
	}
	return j.modules
}

// defaultOf returns a module's default export. Without one, tools hand over the module.
func (j *judge) defaultOf(module *symbol) value {
	if found := j.Member(module, "default").Symbols; len(found) > 0 {
		return named(found...)
	}
	return named(module)
}
