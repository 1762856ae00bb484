package references

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/golang"
	"audit/internal/lang/java"
	"audit/internal/lang/languages"
	"audit/internal/lang/python"
	"audit/internal/lang/rust"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// scope is the place from which a page names things.
type scope struct {
	page     *claim.Page
	language syntax.Language
	resolver lang.Resolver
	owners   []*lang.Symbol // whose members need no qualifier, the innermost first
}

// scopeAt returns the scope of a line in a comment, or that of the module and class in force on a page.
func scopeAt(page *claim.Page, line int, module, class string) scope {
	s := scope{page: page, language: page.File.Language}
	if s.language.IsCode() {
		s.resolver = languages.Resolver(page.Index, s.language)
		s.enter(s.fileModule(), page.Document().PartAt(line).Name)
		return s
	}
	// Roles and directives are Python's, in Sphinx and mkdocstrings alike.
	s.language, s.resolver = syntax.Python, python.New(page.Index)
	var outer *lang.Symbol
	if found := s.absolute(strings.Split(module, ".")); found.complete() {
		outer = found.symbols[0]
	}
	if class == "" {
		s.enter(outer, "")
	} else if found := s.absolute(strings.Split(class, ".")); found.complete() {
		s.enter(outer, "")
		s.owners = append(found.symbols[:1:1], s.owners...)
	} else {
		s.enter(outer, class)
	}
	return s
}

// enter sets the owners to a module and the declarations along a dotted path in it.
func (s *scope) enter(module *lang.Symbol, dotted string) {
	if module != nil {
		s.owners = []*lang.Symbol{module}
	}
	for name := range strings.FieldsFuncSeq(dotted, func(c rune) bool { return c == '.' }) {
		var inner []*lang.Symbol
		if len(s.owners) > 0 {
			inner, _ = s.member(s.owners[0], name)
		}
		if len(inner) == 0 && len(s.owners) <= 1 && s.page.File.Language.IsCode() {
			inner = s.declaredHere(name)
		}
		if len(inner) == 0 {
			return
		}
		// In Java a method may be named like a nested class, and only the class has members.
		first := max(0, slices.IndexFunc(inner, func(m *lang.Symbol) bool { return m.Kind == decl.Type }))
		s.owners = slices.Insert(s.owners, 0, inner[first])
	}
}

// fileModule returns the module or package of the page's source file, if the resolver knows it.
func (s *scope) fileModule() *lang.Symbol {
	x, name := s.page.Index, s.page.Path
	switch s.language {
	case syntax.Go:
		return golang.Of(x).Package(path.Dir(name))
	case syntax.Python:
		if m := python.New(x).Import("", python.PathsOf(x).Name(name)); m != nil && m.Path == name {
			return m
		}
	case syntax.Java:
		top := strings.TrimSuffix(path.Base(name), path.Ext(name))
		if t := s.resolver.Resolve(&lang.Symbol{Decl: new(decl.Decl), Path: name}, top); t != nil && t.Path == name {
			return t.Owner
		}
	}
	return nil
}

// declaredHere finds what the page's own file declares by a name, in the languages whose
// resolvers have no symbol for a file.
func (s *scope) declaredHere(name string) []*lang.Symbol {
	if s.language != syntax.Rust && !s.language.IsScript() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.exported()[name]), func(found *lang.Symbol) bool { return found.Path != s.page.Path })
}

// crate returns the library that the page's Rust file is in, or nil.
func (s *scope) crate() (found *lang.Symbol) {
	for _, c := range rust.Of(s.page.Index).Modules() {
		if strings.HasPrefix(s.page.Path, path.Dir(c.Path)+"/") && (found == nil || len(c.Path) > len(found.Path)) {
			found = c
		}
	}
	return found
}

// catalogue lists what a language's modules offer at any depth, by name.
type catalogue map[string][]*lang.Symbol

type (
	pythonCatalogue catalogue
	rustCatalogue   catalogue
	scriptCatalogue catalogue
)

func (s *scope) exported() catalogue {
	repo := s.page.Repository
	switch {
	case s.language == syntax.Python:
		return catalogue(claim.Shared(repo, func(*claim.Repository) pythonCatalogue { return pythonCatalogue(list(s.resolver)) }))
	case s.language == syntax.Rust:
		return catalogue(claim.Shared(repo, func(*claim.Repository) rustCatalogue { return rustCatalogue(list(s.resolver)) }))
	case s.language.IsScript():
		return catalogue(claim.Shared(repo, func(*claim.Repository) scriptCatalogue { return scriptCatalogue(list(s.resolver)) }))
	}
	return nil
}

func list(r lang.Resolver) catalogue {
	all, seen := catalogue{}, map[*lang.Symbol]bool{}
	for queue := r.Modules(); len(queue) > 0; queue = queue[1:] {
		members, _ := r.Members(queue[0])
		for _, m := range members {
			if seen[m] || m.From != "" {
				continue
			}
			seen[m] = true
			if m.Kind == decl.Module {
				queue = append(slices.Clip(queue), m)
			}
			if !slices.ContainsFunc(all[m.Name], func(other *lang.Symbol) bool { return other.Path == m.Path && other.Line == m.Line }) {
				all[m.Name] = append(all[m.Name], m)
			}
		}
	}
	return all
}

// member returns the owner's members of a name, and whether their absence proves anything.
func (s *scope) member(owner *lang.Symbol, name string) (found []*lang.Symbol, closed bool) {
	if r, ok := s.resolver.(*dynamic.Resolver); ok {
		set := r.Member(owner, name)
		return set.Symbols, set.Closed
	}
	members, closed := s.resolver.Members(owner)
	if r, ok := s.resolver.(*golang.Resolver); ok && owner.Kind == decl.Module {
		return r.Declared(owner, name), closed
	}
	for _, m := range members {
		if m.Name == name {
			found = append(found, m)
		}
	}
	return found, closed
}

// lookup is how far a path could be followed.
type lookup struct {
	symbols []*lang.Symbol // what the last name that was found stands for; none if not even the first was
	rest    []string       // the names after it
	closed  bool           // the first of those cannot be a member that the resolver missed
	guessed bool           // the first name was found only as the one of its kind in the repository
}

func (l lookup) complete() bool { return len(l.symbols) > 0 && len(l.rest) == 0 }

// follow looks the names up from a start.
func (s *scope) follow(start []*lang.Symbol, names []string) lookup {
	l := lookup{symbols: start, rest: names}
	for len(l.symbols) > 0 && len(l.rest) > 0 {
		var next []*lang.Symbol
		l.closed = true
		for _, owner := range l.symbols {
			found, closed := s.member(owner, l.rest[0])
			// What follows a variable's name is a matter of its value.
			next, l.closed = append(next, found...), l.closed && closed && (owner.Kind == decl.Type || owner.Kind == decl.Module)
		}
		if len(next) == 0 {
			break
		}
		l.symbols, l.rest = next, l.rest[1:]
	}
	return l
}

// absolute looks up a path that starts with the name of a package or crate.
func (s *scope) absolute(names []string) lookup {
	// Sphinx imports as much of the path as it can, whatever else the packages bind to those names.
	for end := len(names); end > 1 && s.language == syntax.Python; end-- {
		module := python.New(s.page.Index).Import("", strings.Join(names[:end], "."))
		if module == nil {
			continue
		}
		if l := s.follow([]*lang.Symbol{module}, names[end:]); l.complete() {
			return l
		}
		break
	}
	for _, m := range s.resolver.Modules() {
		if m.Name == names[0] {
			return s.follow([]*lang.Symbol{m}, names[1:])
		}
	}
	return lookup{rest: names}
}

// relative looks up a path from each owner in turn, and returns the attempt that got furthest.
func (s *scope) relative(names []string) lookup {
	best := lookup{rest: names}
	for _, owner := range s.owners {
		first, _ := s.member(owner, names[0])
		if l := s.follow(first, names[1:]); len(first) > 0 && len(l.rest) < len(best.rest) {
			best = l
		}
	}
	return best
}

// anywhere looks up a path whose first name may be declared in any module.
func (s *scope) anywhere(names []string) lookup {
	start := s.exported()[names[0]]
	if len(start) == 0 {
		return lookup{rest: names}
	}
	l := s.follow(start, names[1:])
	l.guessed = true
	return l
}

// find looks up a reference's path as its language's generator would.
func (s *scope) find(ref document.Reference, names []string) lookup {
	switch s.language {
	case syntax.Go:
		return s.findGo(ref, names)
	case syntax.Java:
		return s.findJava(ref, names)
	case syntax.Rust:
		return s.findRust(names)
	case syntax.Python:
		return s.findPython(ref, names)
	}
	if l := s.relative(names); len(l.symbols) > 0 {
		return l
	}
	return s.anywhere(names)
}

func (s *scope) findGo(ref document.Reference, names []string) lookup {
	if ref.Module != "" {
		if pkg := golang.Of(s.page.Index).Imported(ref.Module); pkg != nil {
			return s.follow([]*lang.Symbol{pkg}, names[1:])
		}
		return lookup{rest: names}
	}
	if l := s.relative(names); len(l.symbols) > 0 || len(s.owners) == 0 {
		return l
	}
	pkg := s.owners[len(s.owners)-1:]
	// A package may import a later major version of its namesake, as json does encoding/json/v2.
	if names[0] == pkg[0].Name && len(s.page.File.LinesWith("/"+names[0]+"/v")) == 0 {
		return s.follow(pkg, names[1:])
	}
	return lookup{rest: names}
}

func (s *scope) findJava(ref document.Reference, names []string) lookup {
	typ, member, _ := strings.Cut(withoutArguments(ref.Target), "#")
	if len(s.owners) == 0 {
		return lookup{rest: names}
	}
	if typ == "" {
		if l := s.relative(names); len(l.symbols) > 0 {
			return l
		}
		types := slices.DeleteFunc(slices.Clone(s.owners), func(o *lang.Symbol) bool { return o.Kind != decl.Type })
		return s.follow(types, names)
	}
	owner := s.resolver.Resolve(s.owners[0], typ)
	if owner == nil {
		// A type that is missing from one of our packages is told from another library's.
		at := strings.LastIndexByte(typ, '.')
		if pkg, _ := java.Of(s.page.Index).Package(typ[:max(0, at)]); pkg != nil {
			return lookup{symbols: []*lang.Symbol{pkg}, rest: []string{typ[at+1:]}}
		}
		return lookup{rest: names}
	}
	if member == "" {
		return lookup{symbols: []*lang.Symbol{owner}}
	}
	if l := s.follow([]*lang.Symbol{owner}, []string{member}); member != owner.Name || l.complete() {
		return l
	}
	return lookup{symbols: []*lang.Symbol{owner}} // its implicit constructor
}

func (s *scope) findRust(names []string) lookup {
	switch names[0] {
	case "crate":
		if crate := s.crate(); crate != nil {
			return s.follow([]*lang.Symbol{crate}, names[1:])
		}
	case "Self":
		if i := slices.IndexFunc(s.owners, func(o *lang.Symbol) bool { return o.Kind == decl.Type }); i >= 0 {
			return s.follow(s.owners[i:i+1], names[1:])
		}
	case "self", "super":
		if len(names) > 1 {
			return s.findRust(names[1:])
		}
	}
	if l := s.absolute(names); len(l.symbols) > 0 {
		return l
	}
	if here := s.declaredHere(names[0]); len(here) > 0 {
		return s.follow(here, names[1:])
	}
	return s.anywhere(names)
}

func (s *scope) findPython(ref document.Reference, names []string) lookup {
	near, far := s.relative(names), s.absolute(names)
	switch {
	case near.complete():
		return near
	case far.complete():
		return far
	case !isDirective(ref.Role) && s.byEnding(ref, names).complete():
		return s.byEnding(ref, names)
	case isDirective(ref.Role) && len(far.symbols) == 0 && len(near.symbols) == 0:
		// A directive describes a member of the very class or module that is in force.
		if ref.Class != "" && ref.Module == "" && len(s.owners) == 0 {
			return s.anywhere(slices.Concat([]string{ref.Class}, names)) // the manual names no module
		}
		if ref.Class != "" && (len(s.owners) == 0 || s.owners[0].Kind != decl.Type) {
			return lookup{rest: names}
		}
		if ref.Class != "" && len(names) > 1 && names[0] == s.owners[0].Name {
			names = names[1:] // it repeats the class
		}
		if len(names) > 1 && strings.ToLower(names[0]) == names[0] {
			return lookup{rest: names} // it names a module of its own, which is another project's
		}
		return s.follow(s.owners[:min(1, len(s.owners))], names)
	case len(far.symbols) > 0 && !strings.HasPrefix(ref.Target, "."):
		return far
	case len(near.symbols) > 0 && near.symbols[0].Kind == decl.Type:
		return near
	}
	// A module of ours may share its name with one of the standard library's.
	if l := s.anywhere(names); l.complete() || len(l.symbols) > 0 && l.symbols[0].Kind == decl.Type {
		return l
	}
	return lookup{rest: names}
}

// byEnding looks up a path as the end of a longer one. After a leading dot, Sphinx searches
// so among all names. Without one, a class's name may still mean the module that is named after it.
func (s *scope) byEnding(ref document.Reference, names []string) lookup {
	isSearch := strings.HasPrefix(ref.Target, ".")
	if len(names) == 1 {
		return lookup{rest: names}
	}
	starts := slices.DeleteFunc(slices.Concat(s.owners, s.exported()[names[0]]), func(start *lang.Symbol) bool {
		return start.Name != names[0] || !isSearch && start.Kind != decl.Module
	})
	return s.follow(starts, names[1:])
}
