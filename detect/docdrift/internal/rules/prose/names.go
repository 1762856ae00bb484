package prose

import (
	"slices"
	"strings"
	"unicode"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func (r *reader) checkNames() {
	// A plain word is no name, and the surface need not be read for it.
	mentions := slices.DeleteFunc(mentionsIn(r.doc.Blocks), func(m mention) bool {
		return m.isFileName() || slices.ContainsFunc(m.steps, func(s step) bool { return claim.Placeholder(s.name) }) ||
			len(m.steps) == 1 && !m.last().called && len(claim.Words(m.last().name)) < 2
	})
	trails, fitting := make([]trail, len(mentions)), map[string]int{}
	for i, m := range mentions {
		if trails[i] = r.follow(m.reference); len(m.steps) > 1 && len(trails[i].found) > 0 {
			fitting[m.steps[0].name]++
		} else if len(trails[i].owners) > 0 {
			fitting[m.steps[0].name]--
		}
	}
	for i, m := range mentions {
		t := trails[i]
		if t.doubt == guessed && fitting[m.steps[0].name] > 0 {
			t.doubt = shared // most of the page's uses of the name fit the guess
		}
		r.checkMention(m, t)
	}
}

func (r *reader) checkMention(m mention, t trail) {
	switch {
	case len(t.owners) > 0:
		r.checkMember(m, t)
	case len(t.found) > 0 && t.doubt <= shared:
		r.checkSignature(m, t.found)
	case len(m.steps) == 1 && len(t.found) == 0:
		r.checkBare(m)
	}
	if m.defines && m.last().called && len(t.found) == 0 {
		r.checkCase(m)
	}
}

// checkMember reports a name that none of its possible owners has.
func (r *reader) checkMember(m mention, t trail) {
	var members []*lang.Symbol
	for _, o := range t.owners {
		own, _ := o.by.Members(o.Symbol)
		if members = append(members, own...); !o.lacks(t.missing.name) {
			return
		}
	}
	owner, name := t.owners[0], t.missing.name
	if !t.missing.called && isPlural(name, members) {
		return
	}
	fault := claim.Missing(r.page, m.line, owner.Symbol, members, nounOf(t.missing, owner), name)
	slip := fault.Sure && !inflects(name, fault.New) && (t.missing.called || sameStyle(name, fault.New))
	if !slip && t.doubt == shared && len(t.owners) > 1 && r.surface().byName[name] != nil {
		return // a variable that the page uses for several types may stand for one more
	}
	if (slip || r.claimsMember(m, owner, t.missing)) && r.overcomes(t.doubt, name, fault.New != "", slip) {
		r.faults = append(r.faults, fault)
	}
}

// isPlural reports whether running text means several of a type, as in "your `orm.Models`".
func isPlural(name string, members []*lang.Symbol) bool {
	one, several := strings.CutSuffix(name, "s")
	return several && slices.ContainsFunc(members, func(s *lang.Symbol) bool {
		return s.Name == one && s.Kind == decl.Type || s.Name == strings.ToLower(name) && s.Kind == decl.Module
	})
}

// overcomes reports whether there are witnesses enough for the doubt: a member
// that is like the name or only a slip away, and the name's absence from the source.
func (r *reader) overcomes(d doubt, name string, alike, slip bool) bool {
	switch d {
	case shared:
		return alike || !r.inSource(name)
	case guessed:
		return alike && !r.inSource(name)
	case foreign:
		return slip && !r.inSource(name)
	}
	return true
}

// claimsMember tells a member from the other things that are written after a name and a dot.
func (r *reader) claimsMember(m mention, owner symbol, s step) bool {
	switch {
	case len(s.name) == 1, r.examples().Declared[s.name] && !m.defines: // X, or the reader's own
		return false
	case !isExported(s.name) && (owner.Language == syntax.Go || owner.Language == syntax.Java && strings.Contains(s.name, "_")):
		return false
	case owner.Kind != decl.Module:
		return s.called || isExported(m.steps[0].name) || len(claim.Words(s.name)) > 1
	case !s.called && !isExported(s.name):
		// Loggers, metrics and events are named after a package and stand in its source; an editor's settings are in camel case.
		return owner.Language == syntax.Python && strings.ToLower(s.name) == s.name && !r.inSource(s.name)
	}
	return !r.isVariableLike(owner, s.name)
}

func nounOf(s step, owner symbol) string {
	switch {
	case !s.called:
		return "member"
	case owner.Kind == decl.Module:
		return "function"
	}
	return "method"
}

// isVariableLike reports whether `session.Save` may mean a variable that is named
// like its package, as one of the package's types has that member.
func (r *reader) isVariableLike(module symbol, name string) bool {
	members, _ := module.members()
	return slices.ContainsFunc(members, func(s symbol) bool { return s.Kind == decl.Type && len(s.member(name)) > 0 }) ||
		len(r.surface().named(name, func(s symbol) bool {
			return s.Owner != nil && strings.Contains(keyOf(s.Owner.Name), keyOf(module.Name))
		})) > 0 ||
		module.Language.IsScript() && len(module.member("default")) > 0 && r.inSource(name) // named like the factory that made it
}

// checkBare reports a name with no owner. That takes two witnesses: a declared name
// that it is a slip for, and its absence from all of the source.
func (r *reader) checkBare(m mention) {
	name := m.last().name
	if len(name) < 6 || len(claim.Words(name)) < 2 || strings.ToUpper(name) == name || r.surface().byName[name] != nil ||
		r.examples().Declared[name] || len(r.examples().Foreign[name]) > 0 {
		return
	}
	alike := slices.DeleteFunc(slices.Clone(r.surface().names), func(other string) bool { return max(len(other)-len(name), len(name)-len(other)) > 1 })
	meant, likeness := claim.Nearest(name, alike)
	if likeness != claim.Typo || inflects(name, meant) || name+"s" == meant || len(claim.Words(meant)) < 2 || !sameStyle(name, meant) || r.inSource(name) {
		return
	}
	r.faults = append(r.faults, claim.Fault{
		Page: r.page, Line: m.line, Category: claim.MissingSymbol, Subject: name, Old: name, New: meant, Sure: true,
		Summary: "Nothing is named " + name,
		Proof:   []claim.Proof{claim.Declares(r.surface().byName[meant][0].Symbol), {Says: name + " occurs nowhere in the source"}},
	})
}

// checkCase reports a function that a page describes in one letter case and the source
// has only in another. It needs no owner, and so works where none can be resolved.
func (r *reader) checkCase(m mention) {
	name := m.last().name
	if len(name) < 6 || r.examples().Declared[name] || r.surface().byName[name] != nil || r.inSource(name) {
		return
	}
	if proof, meant := r.spelling(name); meant != "" && sameStyle(name, meant) {
		r.faults = append(r.faults, claim.Fault{
			Page: r.page, Line: m.line, Category: claim.MissingSymbol, Subject: name, Old: name, New: meant, Sure: true,
			Summary: "Nothing is named " + name, Proof: []claim.Proof{proof, {Says: name + " occurs nowhere in the source"}},
		})
	}
}

func isExported(name string) bool { return unicode.IsUpper(rune(name[0])) }

// sameStyle reports whether two names follow one convention. Otherwise one may be
// the other's spelling in a settings file or a template.
func sameStyle(a, b string) bool {
	return isExported(a) == isExported(b) && strings.Contains(a, "_") == strings.Contains(b, "_") && (a[0] == '_') == (b[0] == '_') &&
		(a[0] == '$') == (b[0] == '$') && (strings.ToUpper(a) == a) == (strings.ToUpper(b) == b)
}

// inflects reports whether name is the other in the plural, with another number, or with an X for "any".
func inflects(name, other string) bool {
	const endings = "0123456789XN*"
	return name == other+"s" && isExported(name) || strings.TrimRight(name, endings) == strings.TrimRight(other, endings) ||
		strings.Map(withoutDigit, name) == strings.Map(withoutDigit, other)
}

func withoutDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
