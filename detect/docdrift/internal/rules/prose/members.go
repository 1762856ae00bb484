package prose

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

func readQualified(page *claim.Page) []mention { return qualifiedMentions(page, false) }
func readGuessed(page *claim.Page) []mention   { return qualifiedMentions(page, true) }

// qualifiedMentions returns the names after a dot whose owner is a guess, or else the others.
func qualifiedMentions(page *claim.Page, guesses bool) []mention {
	var mentions []mention
	for _, m := range readerOf(page).mentions() {
		resolved := len(m.trail.found)+len(m.trail.owners) > 0
		isGuess := resolved && (m.trail.doubt == guessed || m.trail.doubt == confirmed)
		if m.qualified() && isGuess == guesses {
			mentions = append(mentions, m)
		}
	}
	return mentions
}

func judgeGuessed(page *claim.Page, m mention) claim.Ruling {
	return judgeMember(page, m).Guessing("members of the repository's " + m.first())
}

// judgeMember rules on a name that follows an owner and a dot.
func judgeMember(page *claim.Page, m mention) claim.Ruling {
	r, t := readerOf(page), m.trail
	switch {
	case len(t.found) > 0:
		return holds(t.found[0])
	case m.mayBeFileName():
		return claim.NotOne()
	case t.doubt == foreign:
		return claim.Abstain(claim.OtherPackage)
	case len(t.owners) == 0:
		return claim.Abstain(claim.UnknownOwner)
	case slices.ContainsFunc(m.steps, func(s step) bool { return claim.Placeholder(s.name) }), len(t.missing.name) == 1:
		return claim.Abstain(claim.StandIn)
	}

	owner, name := t.owners[0], t.missing.name
	var members []*lang.Symbol
	for _, o := range t.owners {
		if !o.lacks(name) {
			return claim.Abstain(claim.OpenOwner)
		}
		own, _ := o.by.Members(o.Symbol)
		members = append(members, own...)
	}
	if !t.missing.called && (isPlural(name, members) || isProperty(name, members)) {
		return claim.NotOne()
	}

	fault := claim.Missing(page, m.Line, owner.Symbol, members, nounOf(t.missing, owner), name)
	misspelt := fault.Sure && !inflects(name, fault.New) && (t.missing.called || sameStyle(name, fault.New))
	if !misspelt {
		switch {
		case r.view().Declares(name) && !m.defines:
			return claim.Abstain(claim.ReadersOwn)
		case !r.readsAsMember(m, owner):
			return claim.NotOne()
		case t.doubt != certain && len(t.owners) > 1 && r.surface().byName[name] != nil:
			// A variable that the page uses for several types may stand for one more.
			return claim.Abstain(claim.UnknownOwner)
		}
	}
	return r.weighDoubt(t.doubt, name, fault)
}

// weighDoubt asks for more evidence the less sure the owner is: a member that is like
// the name, or the name's absence from the whole source, or both.
func (r *reader) weighDoubt(d doubt, name string, fault claim.Fault) claim.Ruling {
	alike := fault.New != ""
	switch {
	case d == certain, alike && d != guessed:
		return claim.False(fault)
	case r.words.Has(name):
		return claim.Abstain(claim.StillSpelled)
	case d == guessed && !alike:
		return claim.Abstain(claim.UnknownOwner)
	}
	return claim.False(fault)
}

// isPlural reports whether running text means several of a type, as in "your `orm.Models`".
func isPlural(name string, members []*lang.Symbol) bool {
	one, several := strings.CutSuffix(name, "s")
	return several && slices.ContainsFunc(members, func(s *lang.Symbol) bool {
		return s.Name == one && s.Kind == decl.Type || s.Name == strings.ToLower(name) && s.Kind == decl.Module
	})
}

// isProperty reports whether the name is that of a Java setter without its "set".
func isProperty(name string, members []*lang.Symbol) bool {
	return slices.ContainsFunc(members, func(s *lang.Symbol) bool {
		property, ok := propertyOf(symbol{Symbol: s})
		return ok && property.name == name
	})
}

// readsAsMember tells a member from the other things that are written after a name and
// a dot: settings, loggers, metrics and events.
func (r *reader) readsAsMember(m mention, owner symbol) bool {
	s := m.trail.missing
	lowerCase := !isExported(s.name)
	switch {
	case lowerCase && owner.Language == syntax.Go:
		return false
	case lowerCase && owner.Language == syntax.Java && strings.Contains(s.name, "_"):
		return false
	case owner.Kind != decl.Module:
		return s.called || isExported(m.first()) || isCompound(s.name)
	case lowerCase && !s.called:
		// A logger or an event stands in the source, and an editor's setting is in camel case.
		return owner.Language == syntax.Python && strings.ToLower(s.name) == s.name && !r.words.Has(s.name)
	}
	return !r.mayBeVariable(owner, s.name)
}

// mayBeVariable reports whether `session.Save` may mean a variable that is named like its package.
func (r *reader) mayBeVariable(module symbol, name string) bool {
	members, _ := module.members()
	if slices.ContainsFunc(members, func(s symbol) bool { return isType(s) && len(s.member(name)) > 0 }) {
		return true
	}
	ownedByNamesake := func(s symbol) bool {
		return s.Owner != nil && strings.Contains(keyOf(s.Owner.Name), keyOf(module.Name))
	}
	if slices.ContainsFunc(r.surface().byName[name], ownedByNamesake) {
		return true
	}
	// It may be named like the factory that made it.
	return module.Language.IsScript() && len(module.member("default")) > 0 && r.words.Has(name)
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
