package examples

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/internal/source"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// basis is the ground for a guess. The later, the weaker.
type basis uint8

const (
	unimported  basis = iota // the repository exports one thing of this name
	reusedName               // an earlier example bound the name, but others bind it to other things
	resemblance              // a variable is named like a class, or a subclass may not be shown whole
)

// guess is what a name is taken for where the page does not say.
type guess struct {
	basis     basis
	name      string
	symbol    *symbol // nil if it is not a guess at a declaration
	confirmed bool    // some use that rests on it holds
}

type guessKey struct {
	basis basis
	name  string
}

func (j *judge) guessed(on basis, name string, s *symbol) *guess {
	key := guessKey{on, name}
	if j.guesses[key] == nil {
		j.guesses[key] = &guess{basis: on, name: name, symbol: s}
	}
	return j.guesses[key]
}

// weaken returns the weaker of a guess, which may be nil, and a new one.
func (j *judge) weaken(g *guess, on basis, name string) *guess {
	if g != nil && g.basis >= on {
		return g
	}
	return j.guessed(on, name, nil)
}

// confirm notes that a use of a member holds. Any type may have a new or a builder,
// so those say little of which one is meant.
func (g *guess) confirm(member *symbol) {
	isGeneric := slices.Contains([]string{"new", "builder", "default", "from"}, member.Name)
	if g != nil && member.Public && (!isGeneric || len(claim.Words(g.name)) > 1) {
		g.confirmed = true
	}
}

// pending is a ruling that waits for the end of the page, where its guess is weighed.
type pending struct {
	checked.Use
	guess      *guess
	owner      *symbol // of a member
	usage      *usage  // of a name that is absent
	mayBeAdded bool    // it is false unless an example gives the owner this member
}

func (j *judge) conclude() []checked.Use {
	uses := make([]checked.Use, len(j.rulings))
	misread := j.misreadOwners()
	for i, p := range j.rulings {
		if misread[p.owner] && p.Ruling.Outcome == detect.False && !j.changeAltered(p.Text) {
			p.Ruling = withdrawn(p.Ruling, claim.UnknownOwner)
		}
		if p.mayBeAdded && j.pageAdds(p.Text) {
			p.Ruling = withdrawn(p.Ruling, claim.ReadersOwn)
		}
		if p.guess != nil {
			j.weigh(&p)
		}
		if p.usage != nil && p.Ruling.Outcome == detect.False && j.hasPrecedent(p.usage, p.Text) {
			p.Ruling = withdrawn(p.Ruling, product.UsedInCode)
		}
		uses[i] = p.Use
	}
	return uses
}

// misreadOwners returns the types that a doc comment does not import, and that have none of the several
// members which it selects. Its example then means a namesake of what stands near.
func (j *judge) misreadOwners() map[*symbol]bool {
	const several = 3
	held, lacking := map[*symbol]bool{}, map[*symbol][]string{}
	for _, p := range j.rulings {
		switch {
		case !j.example.inComment || p.owner == nil || p.owner.Kind == decl.Module:
		case p.Ruling.Outcome == detect.Holds:
			held[p.owner] = true
		case p.Ruling.Outcome == detect.False && !slices.Contains(lacking[p.owner], p.Text):
			lacking[p.owner] = append(lacking[p.owner], p.Text)
		}
	}
	misread := map[*symbol]bool{}
	for owner, names := range lacking {
		misread[owner] = len(names) >= several && !held[owner] && !ViewOf(j.page).Ours(owner.Name)
	}
	return misread
}

func isAbsence(fault *claim.Fault) bool { return fault.Category == claim.MissingSymbol }

func withdrawn(r claim.Ruling, reason *detect.Reason) claim.Ruling {
	r.Outcome, r.Reason = detect.Abstained, reason
	return r
}

// weigh hands a ruling that rests on a guess to the rule for those.
func (j *judge) weigh(p *pending) {
	isFalse := p.Ruling.Outcome == detect.False
	if isFalse && p.Ruling.Fault.Sure {
		p.Kind = checked.Misspelling
		return
	}
	p.Kind, p.Ruling.Guess = checked.Guessed, "uses of the repository's "+p.guess.name
	switch {
	case !isFalse:
	case !j.convinces(p):
		p.Ruling = withdrawn(p.Ruling, claim.UnknownOwner)
	case j.needsOtherArtifact() && !j.changeAltered(p.Text):
		p.Ruling = withdrawn(p.Ruling, claim.OtherPackage)
	}
}

// convinces reports whether a fault is more likely than that the guess is wrong.
func (j *judge) convinces(p *pending) bool {
	g, fault := p.guess, p.Ruling.Fault
	if !isAbsence(fault) {
		return j.isCompiled() && g.confirmed && g.basis != resemblance
	}
	hasNamesake := fault.New != ""
	isNowhere := func() bool { return !source.Of(j.page.Index).InCode(fault.Old) }
	switch {
	case g.basis == resemblance:
		return g.confirmed && hasNamesake && isNowhere()
	case g.basis == reusedName:
		// A script's name for a class is given anew by every other example, often out of sight.
		return hasNamesake && (j.isCompiled() || isNowhere() && !use.Capitalised(g.name))
	case j.isCompiled():
		return g.confirmed || hasNamesake && isDistinctive(g.symbol) && j.namesakeFits(p)
	}
	return hasNamesake || g.confirmed && isNowhere()
}

// namesakeFits reports whether the member that is most like a false one could stand in its place.
// In Java, what is selected from a class must be static.
func (j *judge) namesakeFits(p *pending) bool {
	if j.syntax != syntax.Java || p.usage == nil || p.usage.receiver != p.guess.name {
		return true
	}
	return slices.ContainsFunc(j.Member(p.guess.symbol, p.Ruling.Fault.New).Symbols, func(m *symbol) bool {
		return m.Kind != decl.Method || strings.Contains(m.Signature, "static ")
	})
}

// isDistinctive reports whether a type's name is unlikely to be another library's: it has
// several words, or is the project's own.
func isDistinctive(t *symbol) bool {
	module := t
	for module.Import == "" && module.Owner != nil {
		module = module.Owner
	}
	outer := strings.FieldsFunc(module.Import, func(c rune) bool { return c == '.' || c == ':' })
	return len(claim.Words(t.Name)) > 1 || slices.Contains(outer[:min(len(outer), 2)], strings.ToLower(t.Name))
}

// pageAdds reports whether any example on the page may give objects a member of this name.
// Only now, with a fault at stake, are those parsed that name nothing of ours but have this name.
func (j *judge) pageAdds(name string) bool {
	if j.unread == nil {
		j.unread = map[string][]*example{}
		for _, e := range j.skipped {
			for _, word := range slices.Compact(slices.Sorted(source.Split(e.Text))) {
				j.unread[word] = append(j.unread[word], e)
			}
		}
	}
	for _, e := range j.unread[name] {
		j.noteAdded(usesOf(j.page.Index, j.language, e))
	}
	delete(j.unread, name)
	return j.added[name]
}
