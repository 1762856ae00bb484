package examples

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// expectedType judges a type that nothing declares or imports, where its place calls for one of the repository's.
func (j *judge) expectedType(u *use.Use, of value) {
	view := ViewOf(j.page)
	if _, foreign := view.Foreign(u.Text); foreign || view.Declares(u.Text) || view.Ours(u.Text) || !use.Capitalised(u.Text) {
		return
	}
	var expected []*symbol
	switch {
	case j.lookup(u.Text).known() || claim.Placeholder(u.Text):
		return
	case u.Kind == use.Holder && of.known() && of.instance && of.own == nil:
		expected = j.withBases(of.symbols)
	case u.Kind == use.Constant && of.site != nil:
		expected = j.typesWithConstant(of.site.signatures, u.Slot.Position, u.Names[0])
	}
	if len(expected) == 0 || !j.isNowhere(u.Text) {
		return
	}
	fault := claim.Missing(nil, 0, expected[0], expected, "type", u.Text)
	if fault.New != "" {
		fault.Subject, fault.Summary = u.Text, "There is no type "+u.Text+", and the example needs "+fault.New+" here"
		j.rule(checked.Guessed, u.Word, claim.False(fault), of.guess)
	}
}

// withBases returns the types, and all of the repository's from which they derive.
func (j *judge) withBases(types []*symbol) []*symbol {
	all := slices.Clone(types)
	for i := 0; i < len(all); i++ {
		for _, expr := range all[i].Bases {
			if base := j.Resolve(all[i], expr); base != nil && !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	return all
}

// typesWithConstant returns those types of a parameter that have a member of the name.
func (j *judge) typesWithConstant(signatures []*symbol, position int, name string) []*symbol {
	var types []*symbol
	for _, s := range signatures {
		if position >= len(s.Params) {
			continue
		}
		if t := j.Resolve(s, s.Params[position].Type); t != nil && len(j.Member(t, name).Symbols) > 0 {
			types = append(types, t)
		}
	}
	return types
}

// renamedHook judges a method of the reader's subclass whose name is nowhere in the source. If the page
// does not call it, only the base can. The base then has it by the same parameters under a name like it.
func (j *judge) renamedHook(u *use.Use, class value, members []*symbol) {
	words := claim.Words(u.Text)
	if len(u.Names) == 0 || len(words) < 2 || claim.Placeholder(u.Text) || j.pageSelects(u.Text) || j.mayBeDispatched(u.Text) {
		return
	}
	like := dynamic.Filter(members, func(m *symbol) bool {
		_, _, differsByWord := claim.DifferingWord(words, claim.Words(m.Name))
		return m.Kind == decl.Method && m.Public && differsByWord && slices.Equal(paramNames(m), u.Names)
	})
	// Of several, as in a family of handlers, the reader's may be one more.
	if len(like) != 1 || product.PageHas(j.page, like[0].Name) {
		return
	}
	fault := claim.Missing(nil, 0, class.symbols[0], like, "method", u.Text)
	fault.Summary += " to override"
	j.rule(checked.Guessed, u.Word, claim.False(fault), class.guess)
}

// pageSelects reports whether any example has the name after a dot, or as a string.
func (j *judge) pageSelects(name string) bool {
	return slices.ContainsFunc(ViewOf(j.page).examples, func(e example) bool {
		isQuoted := strings.Contains(e.Text, name+`"`) || strings.Contains(e.Text, name+"'")
		return isQuoted || slices.ContainsFunc(e.Accesses, func(a use.Access) bool { return a.Name == name })
	})
}

// mayBeDispatched reports whether Python code has the start or end of the name by itself, as in "on_" + event.
func (j *judge) mayBeDispatched(name string) bool {
	if j.syntax != syntax.Python {
		return false
	}
	for i, c := range name {
		if c == '_' && (!j.isNowhere(name[:i+1]) || !j.isNowhere(name[i:])) {
			return true
		}
	}
	return !strings.Contains(name, "_")
}
