package docdrift

import (
	"path"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang/languages"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// maxSteps bounds the search for what an edit of declarations reaches. Beyond it, most pages are affected anyway.
const maxSteps = 100

// step is one move of that search.
type step struct {
	name string
	way  direction
}

type direction uint8

const (
	toUsers   direction = iota // the declarations that are made of the name
	toOwner                    // the type of that name, whose members have changed
	toMembers                  // all that the name offers, as it has come into sight or gone out of it
	toModule                   // the same for a module, if it is one of the repository's
)

// spread finds the names and places that the edit of one file's declarations reaches.
type spread struct {
	*effect
	edit      *index.Edit
	pending   []step
	unbounded string
}

// addCode adds the edit of a file that is no document, or else names what keeps that from being bounded.
func (eff *effect) addCode(e *index.Edit, a index.Alteration) (unbounded string) {
	eff.files[e.After.Path] = true
	for _, word := range a.Words {
		eff.addWord(word)
	}
	eff.lookedUp = append(eff.lookedUp, a.Words...)
	for _, name := range a.Names {
		eff.addNear(name)
	}
	s := &spread{effect: eff, edit: e}
	for _, list := range a.Declarations {
		s.compare(list.Before, list.After, nil)
	}
	for len(s.pending) > 0 && s.unbounded == "" {
		next := s.pending[0]
		s.pending = s.pending[1:]
		s.take(next)
	}
	// Whoever searched for a declaration's name is reached with the declaration. Of another text there is no telling.
	if slices.ContainsFunc(a.Texts, func(text string) bool { return !eff.followed[step{text, toUsers}] }) {
		return "the lines with some text"
	}
	if len(eff.near) > maxSteps {
		return "many names"
	}
	return s.unbounded
}

// compare finds the innermost declarations that differ. The owner is as it was, and nil at the top.
func (s *spread) compare(before, after []decl.Decl, owner *decl.Decl) {
	for _, name := range index.Differing(s.edit, before, after, func(d decl.Decl) string { return d.Name }) {
		isOther := func(d decl.Decl) bool { return d.Name != name }
		was, is := slices.DeleteFunc(slices.Clone(before), isOther), slices.DeleteFunc(slices.Clone(after), isOther)
		if len(was) == 1 && len(is) == 1 && s.edit.Keeps(withoutMembers(was[0]), withoutMembers(is[0])) {
			s.compare(was[0].Members, is[0].Members, &was[0])
		} else {
			s.addChanged(name, was, is, owner)
		}
	}
}

func withoutMembers(d decl.Decl) decl.Decl {
	d.Members = nil
	return d
}

// addChanged adds the declarations of one name, of which either side may have none.
func (s *spread) addChanged(name string, was, is []decl.Decl, owner *decl.Decl) {
	both, isNewOrGone := slices.Concat(was, is), len(was) == 0 || len(is) == 0
	isSpecial := strings.HasPrefix(name, "__") && isNewOrGone || name == "default" || name == "" || !source.IsWordByte(name[0])
	if owner == nil && (isSpecial || name == decl.WholeExport) || slices.ContainsFunc(both, isModule) {
		s.unbounded = "what a module offers"
		return
	}
	for i := range was {
		s.addPlace(s.edit.Before.Path, &was[i])
	}
	s.addName(name)
	s.follow(name, toUsers)
	isPublic := func(d decl.Decl) bool { return d.Public }
	comesOrGoes := slices.ContainsFunc(was, isPublic) != slices.ContainsFunc(is, isPublic)
	if comesOrGoes {
		s.addNear(name)
		s.members = true
	}
	for i := range both {
		d := &both[i]
		s.addOffer(d)
		if !isHelper(d) {
			s.addOwner(d, owner)
		}
	}
	had, has := offeredBy(was), offeredBy(is)
	for _, offer := range slices.Concat(had, has) {
		if comesOrGoes || slices.Contains(had, offer) != slices.Contains(has, offer) {
			s.addName(offer.name)
			s.follow(offer.name, offer.way)
		}
	}
}

func isModule(d decl.Decl) bool { return d.Kind == decl.Module }

func isCallable(d *decl.Decl) bool { return d.Kind == decl.Function || d.Kind == decl.Method }

// isHelper reports whether a member is a method that tells nothing of its type. A constructor or a hook does.
func isHelper(d *decl.Decl) bool {
	return isCallable(d) && !d.Public && !strings.HasPrefix(d.Name, "__") && d.Name != "constructor"
}

// addPlace takes lines of either tree.
func (s *spread) addPlace(name string, d *decl.Decl) {
	s.places[name] = append(s.places[name], lines{d.Line, max(d.Line, d.EndLine)})
}

// addOffer adds the members, parameters and keys by which a page can speak of a declaration without its name.
func (s *spread) addOffer(d *decl.Decl) {
	for i := range d.Members {
		if m := &d.Members[i]; !isHelper(m) {
			s.addName(m.Name)
			s.addOffer(m)
		}
	}
	for _, key := range d.Keys {
		for _, name := range append([]string{key.Name}, key.Aliases...) {
			s.addName(name)
		}
	}
	for _, base := range d.Bases {
		s.follow(decl.CalleeName(base), toMembers)
	}
	if !isHelper(d) {
		s.addList(d)
	}
}

func (s *spread) addList(d *decl.Decl) {
	var names []string
	for _, p := range d.Params {
		names = append(names, lettersOf(p.Name))
	}
	for _, holder := range append([]decl.Decl{*d}, d.Options...) {
		for _, m := range holder.Members {
			names = append(names, lettersOf(m.Name))
			for _, key := range m.Keys {
				names = append(names, lettersOf(key.Name))
			}
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 1 {
		s.lists = append(s.lists, names)
	}
}

func (s *spread) addOwner(member, owner *decl.Decl) {
	if member.Receiver != "" {
		s.follow(member.Receiver, toOwner)
	}
	if owner != nil {
		s.addType(s.edit.Before.Path, owner)
	}
}

// addType adds a type whose members are no longer the same.
func (s *spread) addType(file string, d *decl.Decl) {
	s.addName(d.Name)
	s.addPlace(file, d)
	s.addList(d)
	s.follow(d.Name, toUsers)
}

// offeredBy returns the steps to what some declarations pass on: by import, as an alias, or as an object of options.
func offeredBy(decls []decl.Decl) (offers []step) {
	for i := range decls {
		switch d := &decls[i]; {
		case d.From != "" && (d.Value == "" || d.Value == "default"):
			// Python's "shop.cart" and JavaScript's "./cart.js" both have a dot.
			for name := range strings.SplitSeq(path.Base(d.From), ".") {
				offers = append(offers, step{name, toModule})
			}
		case !isCallable(d):
			for word := range source.Split(d.Value + " " + d.Type) {
				offers = append(offers, step{word, toMembers})
			}
		}
	}
	return offers
}

func (s *spread) follow(name string, way direction) {
	if next := (step{name, way}); !s.followed[next] {
		s.followed[next] = true
		s.pending = append(s.pending, next)
	}
	if len(s.followed) > maxSteps {
		s.unbounded = "a widely used declaration"
	}
}

// take looks at the declarations in each file whose code has the name.
func (s *spread) take(next step) {
	for _, f := range s.tree.Files() {
		if !f.Language.IsCode() || !source.Counts(f) {
			continue
		}
		// In Python, "from shop import cart" may give a module.
		mayBeModule := next.way == toModule || next.way == toMembers && f.Language == syntax.Python
		if mayBeModule && isModuleNamed(f, next.name) {
			s.unbounded = "the import of a module"
			return
		}
		if next.way != toModule && source.CodeContains(f, " "+next.name+" ") && s.tree.Traits(f)&index.Test == 0 {
			s.visit(f.Path, languages.Declarations(f), next)
		}
	}
}

// isModuleNamed takes the empty name for that of any folder, as in an import from "..".
func isModuleNamed(f *index.File, name string) bool {
	stem, _, _ := strings.Cut(path.Base(f.Path), ".")
	isEntry := stem == "__init__" || stem == "index" || stem == "mod"
	return stem == name || isEntry && (name == "" || path.Base(path.Dir(f.Path)) == name)
}

func (s *spread) visit(file string, decls []decl.Decl, next step) {
	for i := range decls {
		d := &decls[i]
		switch {
		case next.way == toUsers:
			s.addUser(file, d, next.name)
		case d.Name != next.name:
		case next.way == toOwner:
			s.addType(file, d)
		default:
			s.addOffer(d)
			for _, offer := range offeredBy(decls[i : i+1]) {
				s.follow(offer.name, offer.way)
			}
		}
		if next.way == toMembers && d.Receiver == next.name && !isHelper(d) {
			s.addName(d.Name)
		}
		s.visit(file, d.Members, next)
	}
}

// addUser adds the declaration if it has the name. It goes on from one that stands for the name, or inherits from it.
func (s *spread) addUser(file string, d *decl.Decl, name string) {
	has := func(text string) bool { return hasField(text, name) }
	hasParam := func(p decl.Param) bool { return has(p.Type) || has(p.Default) || has(p.Fallback) || has(p.PassedTo) }
	switch {
	case slices.ContainsFunc(d.Bases, has), slices.ContainsFunc(d.Decorators, has):
		s.addType(file, d)
	case d.Kind != decl.Field && !isCallable(d) && (has(d.Value) || has(d.Type)):
		s.addName(d.Name)
		s.addPlace(file, d)
		s.follow(d.Name, toUsers)
	case has(d.Value), has(d.Type), d.Receiver == name, slices.ContainsFunc(d.Results, has),
		slices.ContainsFunc(d.Params, hasParam), slices.ContainsFunc(d.TypeParams, hasParam):
		s.addName(d.Name)
		s.addPlace(file, d)
	}
}
