package prose

import (
	"path"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/pattern"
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
	if owner.Kind == decl.Module && r.spells(`"`+m.Text+`"`, name) {
		return claim.Abstain(claim.StillSpelled) // it names a logger, an event or a group of plugins
	}
	if page.Content != nil && len(owner.member("_"+name)) > 0 {
		return claim.NotOne() // a comment may leave out the mark of what is private
	}
	if page.Content != nil && !t.missing.called && isWireSpelling(name, members) && !r.changeTook(owner, name) {
		return claim.NotOne()
	}
	if !t.missing.called && (isPlural(name, members) || isProperty(name, members)) {
		return claim.NotOne()
	}

	fault := claim.Missing(page, m.Line, owner.Symbol, members, nounOf(t.missing, owner), name)
	misspelt := fault.Sure && !inflects(name, fault.New) && (sameStyle(name, fault.New) || t.missing.called && !r.words.InCode(name))
	fault.Sure = misspelt
	if !misspelt {
		switch {
		case r.view().Declares(name) && !m.defines:
			return claim.Abstain(claim.ReadersOwn)
		case !r.readsAsMember(m, owner):
			return claim.NotOne()
		case r.changeTook(owner, name):
		case r.isSpelledBy(owner, t.missing), r.spells(owner.Name+"."+name, name):
			return claim.Abstain(claim.StillSpelled)
		case strings.Contains(m.Text, "::") && owner.Language != syntax.Rust && owner.Language != syntax.Java && r.words.InCode(name):
			return claim.Abstain(claim.StillSpelled) // it is written in another of the repository's languages
		case r.isAnothersMember(owner, fault), r.mayExtend(owner, name):
			return claim.Abstain(claim.StillSpelled)
		case r.isCompared(m):
			return claim.Abstain(claim.OtherPackage)
		case t.doubt != certain && len(t.owners) > 1 && r.surface().byName[name] != nil:
			// A variable that the page uses for several types may stand for one more.
			return claim.Abstain(claim.UnknownOwner)
		}
	}
	if page.Content != nil && fault.New == "" {
		fault.Severity = detect.Low // a comment that does not link a name may use it loosely
	}
	ruling := r.weighDoubt(t.doubt, name, fault)
	// Steps that hold before the missing one, or a member that is like it, show that the owner is ours.
	isShown := t.missing != m.steps[1] || fault.New != "" || r.changeTook(owner, name)
	if ruling.Outcome == detect.False && !isShown && r.meansNamesake(m.first(), t.owners, name) {
		return claim.Abstain(namesake)
	}
	return ruling
}

// isSpelledBy reports whether the code of a type's own file has the name. The text then speaks
// loosely of something that is there. A call is meant exactly, where a compiler knows all methods.
func (r *reader) isSpelledBy(owner symbol, missing step) bool {
	isDynamic := owner.Language == syntax.Python || owner.Language.IsScript()
	if owner.Kind == decl.Module || missing.called && !isDynamic {
		return false
	}
	return slices.Contains(r.filesWith(missing.name), r.index.File(owner.Path))
}

// changeTook reports whether the change under review took the name out of the owner's file or folder, at least once.
func (r *reader) changeTook(owner symbol, name string) bool {
	if r.page.Change == nil {
		return false
	}
	return slices.ContainsFunc(r.page.Change.Paths, func(changed string) bool {
		if changed != owner.Path && path.Dir(changed) != owner.Path || !syntax.LanguageOf(changed).IsCode() {
			return false
		}
		return occurrences(r.page.Change.Before.File(changed), name) > occurrences(r.index.File(changed), name)
	})
}

func occurrences(f *index.File, name string) int {
	if f == nil {
		return 0
	}
	return len(source.Offsets(string(f.Text()), name))
}

// isAnothersMember reports whether a type has nothing like the name, and another type has it.
// Text names a method by the type through which one gets to it.
func (r *reader) isAnothersMember(owner symbol, fault claim.Fault) bool {
	isMember := func(s symbol) bool { return !s.isTopLevel() && s.Language == owner.Language }
	isConstant := strings.ToUpper(fault.Old) == fault.Old // which is reached through its own type alone
	return isType(owner) && !isConstant && fault.New == "" && slices.ContainsFunc(r.surface().byName[fault.Old], isMember)
}

// mayExtend reports whether Kotlin code has the name, by which it may extend a type of Java's.
func (r *reader) mayExtend(owner symbol, name string) bool {
	isKotlin := func(f *index.File) bool { return f.Language == syntax.Kotlin }
	return owner.Language == syntax.Java && slices.ContainsFunc(r.filesWith(name), isKotlin)
}

// comparison is what leads up to another library's name: "similar to", or "Retrofit's".
var comparison = pattern.Lazy(`(?:(?i:similar to|analogous to|akin to|equivalent (?:to|of)|inspired by|` +
	`(?:ported|borrowed|adapted) from|modell?ed (?:on|after))|\b[A-Z][\w.]*['’]s)\s+(?:the\s+)?$`)

// isCompared reports whether the text gives the name as something that ours is like.
func (r *reader) isCompared(m mention) bool {
	at := r.doc.At(m.Line)
	if at < 0 {
		return false
	}
	b := &r.doc.Blocks[at]
	return slices.ContainsFunc(b.Spans, func(span document.Span) bool {
		return claimAt(span) == m.Claim && comparison().MatchString(b.Text[:span.Offset])
	})
}

// isInTemplate reports whether the page has the name in a block that is no code, such as a template or settings.
func (r *reader) isInTemplate(m mention) bool {
	return slices.ContainsFunc(r.doc.Blocks, func(b document.Block) bool {
		isOther := b.Kind == document.Code && b.Lang != "" && !syntax.LanguageNamed(b.Lang).IsCode()
		return isOther && !strings.Contains(b.Text, ">>>") && strings.Contains(b.Text, m.first()+".")
	})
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
	case d != shared && !alike:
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

// isWireSpelling reports whether the name is a field's or a constant's in another style, as a protocol would write it.
func isWireSpelling(name string, members []*lang.Symbol) bool {
	return slices.ContainsFunc(members, func(s *lang.Symbol) bool {
		isData := s.Kind == decl.Field || s.Kind == decl.Constant || s.Kind == decl.Variable
		return isData && keyOf(s.Name) == keyOf(name) && !sameStyle(s.Name, name)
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
		return owner.Language == syntax.Python && strings.ToLower(s.name) == s.name && !r.words.Has(s.name) && !r.isInTemplate(m)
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
	// It may be named like the factory that made it, or be the package's export of the same name.
	return module.Language.IsScript() && r.words.Has(name) && !r.changeTook(module, name)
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
