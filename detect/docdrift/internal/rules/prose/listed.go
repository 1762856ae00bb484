package prose

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/lang/languages"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// listed is an entry of a group that has an owner.
type listed struct {
	claim.Claim
	entry
	group *group
}

func readListed(page *claim.Page) []listed {
	var all []listed
	for _, g := range readerOf(page).groups() {
		if len(g.owners) == 0 {
			continue
		}
		for _, e := range g.entries {
			all = append(all, listed{claim.Claim{Line: e.line, Text: e.name}, e, g})
		}
	}
	return all
}

// judgeListed rules on whether the group's owner has the entry.
func judgeListed(page *claim.Page, l listed) claim.Ruling {
	r, g, o := readerOf(page), l.group, l.group.owners[0]
	if options := g.optionsOf(l.entry); len(options) > 0 {
		return holds(options[0].of).Guessing(g.guess())
	}
	meant, likeness := claim.Nearest(l.name, g.unlisted())
	misspelt := likeness == claim.Typo
	isOpen := slices.ContainsFunc(g.owners, func(o owner) bool { return !o.closed || o.hasMembers() && !o.lacks(l.name) })
	isSure := g.named || g.isLandslide()
	switch {
	case !l.namesCode(), !misspelt && l.standsOut():
		return claim.NotOne()
	case o.hasMembers() && len(o.member("__"+l.name+"__")) > 0:
		return claim.NotOne() // a built-in function, such as len, that the type supports
	case r.labelsTest(l):
		return claim.NotOne()
	case r.hasUnexported(o, l.name):
		return claim.Abstain(claim.StillSpelled)
	case claim.Placeholder(l.name):
		return claim.Abstain(claim.StandIn)
	case !isOpen && misspelt && sameStyle(l.name, meant) && r.surface().byName[l.name] == nil &&
		(g.named || !r.words.InCode(l.name)):
		isSure = true // a misspelling needs no more evidence
	case r.mayBeComposed(l.name):
		return claim.Abstain(claim.StillSpelled)
	case !g.named && r.isTitledOtherwise(g):
		return claim.Abstain(claim.UnknownOwner)
	case (isOpen || o.Kind == decl.Module) && r.isLoneStranger(l):
		isSure = false
	case isOpen:
		return claim.Abstain(claim.OpenOwner)
	case o.Kind == decl.Module:
		return claim.Abstain(claim.UnknownOwner) // a list of functions may take in any other
	case r.isSurelyOwners(l, meant):
	case r.words.Has(l.name):
		return claim.Abstain(claim.StillSpelled)
	case g.votes < quorum || 10*g.votes < 7*len(g.entries):
		return claim.Abstain(claim.UnknownOwner) // too many of its neighbours are strangers too
	}

	fault := claim.Fault{
		Category: claim.MissingSymbol,
		Subject:  o.title() + "." + l.name,
		Summary:  o.title() + " has no " + l.noun() + " " + l.name,
		Proof:    []claim.Proof{claim.Declares(o.Symbol)},
	}
	fault.Doubtful = !isSure
	if replacement, ok := o.options[keyOf(meant)]; ok {
		fault.New, fault.Sure = meant, misspelt
		fault.Proof = []claim.Proof{claim.Declares(replacement.of.Symbol)}
	}
	return claim.False(fault).Guessing(g.guess())
}

// benchmarkResult is a figure as a benchmark prints it.
var benchmarkResult = pattern.Lazy(`\d ?(?:[nµμm]s|B|allocs)/(?:op|iter)\b`)

// labelsTest reports whether the entry names a benchmark or a test of one of the owner's members, as ParseEmpty does of Parse.
func (r *reader) labelsTest(l listed) bool {
	o := l.group.owners[0]
	extends := func(e entry) bool { return strings.HasPrefix(l.name, e.name) && o.declares(e.name) }
	if !slices.ContainsFunc(l.group.entries, extends) || r.changeTook(o.symbol, l.name) {
		return false
	}
	if benchmarkResult().MatchString(r.page.File.Lines(l.line, l.line)) {
		return true
	}
	code := source.Of(r.index)
	return code.InCode("Benchmark"+l.name) || code.InCode("Test"+l.name)
}

// hasUnexported reports whether a Go type has a method or field of the name, which its list of members leaves out.
func (r *reader) hasUnexported(o owner, name string) bool {
	if o.Language != syntax.Go || o.Kind != decl.Type || isExported(name) {
		return false
	}
	isNamed := func(d decl.Decl) bool { return d.Name == name }
	declares := func(d decl.Decl) bool {
		return d.Receiver == o.Name && isNamed(d) || d.Name == o.Name && slices.ContainsFunc(d.Members, isNamed)
	}
	return slices.ContainsFunc(r.filesWith(name), func(f *index.File) bool {
		return path.Dir(f.Path) == path.Dir(o.Path) && slices.ContainsFunc(languages.Declarations(f), declares)
	})
}

// mayBeComposed reports whether the name is that of a variable which the code may build from a prefix and an option.
func (r *reader) mayBeComposed(name string) bool {
	_, option, hasPrefix := strings.Cut(name, "_")
	return hasPrefix && styleOf(name).allCapitals && !r.words.InCode(name) && r.words.InCode(strings.ToLower(option))
}

// isLoneStranger reports whether the source lacks the entry altogether, where the owner has nearly all
// the others. Such a list keeps to what the owner declares, whatever else it might have.
func (r *reader) isLoneStranger(l listed) bool {
	g, o := l.group, l.group.owners[0]
	switch {
	case o.callable():
		return false // it hands its options on, to code that may be another library's
	case o.Kind == decl.Module && l.unmarked && !g.named:
		return false // a label may be only like the name
	}
	return g.isLandslide() && isCompound(l.name) && !r.words.Has(l.name) && !r.view().Declares(l.name)
}

// isTitledOtherwise reports whether the block that leads into the group opens with the name of another type than its owner.
func (r *reader) isTitledOtherwise(g *group) bool {
	if g.at == 0 {
		return false
	}
	name, _, _ := strings.Cut(r.doc.Blocks[g.at-1].Plain(), " ")
	if _, ok := parseReference(name); !ok || g.entries[0].heading {
		return false
	}
	return isExported(name) && isCompound(name) && !strings.Contains(g.owners[0].Name, name)
}

// minEntryName leaves out the x and y of a formula.
const minEntryName = 3

// namesCode reports whether the entry is meant to be a name in the owner's code.
func (l listed) namesCode() bool {
	o := l.group.owners[0]
	switch {
	case !l.group.exact, l.nested, len(l.name) < minEntryName:
		return false
	case strings.HasPrefix(l.name, "_"), strings.Contains(l.name, "-"), l.name == "constructor":
		return false
	case !l.row && l.unmarked && !l.called && !isCompound(l.name) && !l.isDetailed():
		return false // a plain word, such as Examples, may stand among any headings or items
	}
	// Only in Python is a parameter's name more than a label.
	return !o.callable() || o.Language == syntax.Python
}

// maxAcronym is the length up to which a name in capitals, such as TLS, fits among capitalised ones.
const maxAcronym = 5

// standsOut reports whether the entry's letter case is unlike that of all its neighbours that the owner has.
func (l listed) standsOut() bool {
	own := styleOf(l.name)
	isConstant := own.allCapitals && len(l.name) > maxAcronym
	return !slices.ContainsFunc(l.group.entries, func(e entry) bool {
		other := styleOf(e.name)
		return l.group.owners[0].declares(e.name) && other.capital == own.capital && (other.allCapitals || !isConstant)
	})
}

// isSurelyOwners reports whether the page names the owner, and the entry can be nothing but its part.
func (r *reader) isSurelyOwners(l listed, meant string) bool {
	g, o := l.group, l.group.owners[0]
	if !g.named || g.votes < quorum-1 {
		return false
	}
	if !l.isDetailed() && r.surface().byName[l.name] != nil {
		return false // another type's member
	}
	if !r.words.Has(l.name) {
		return true
	}
	if r.readsByName(o, l.name) {
		return false
	}
	return strings.Contains(meant, l.name) || !l.heading && 4*g.votes >= 3*len(g.entries)
}

// readsByName reports whether the owner may take an option that it does not declare.
func (r *reader) readsByName(o owner, name string) bool {
	f := r.index.File(o.Path)
	if f == nil {
		return true
	}
	if o.callable() && len(source.Offsets(string(f.LinesWith(name)), name)) > 0 {
		return true
	}
	// A script's object has whatever the code beside its type puts in it.
	isBeside := func(other *index.File) bool {
		return other.Language.IsScript() && path.Dir(other.Path) == path.Dir(o.Path)
	}
	if o.Language.IsScript() && slices.ContainsFunc(r.filesWith(name), isBeside) {
		return true
	}
	return !isExported(name) && r.spells(`"`+name+`"`, name)
}

// spells reports whether a file of the source has the text, of which the word is a part.
func (l *library) spells(text, word string) bool {
	for _, f := range l.filesWith(word) {
		if len(source.Offsets(string(f.LinesWith(text)), text)) > 0 {
			return true
		}
	}
	return false
}

func (l listed) noun() string {
	switch {
	case l.group.owners[0].callable():
		return "parameter"
	case l.called:
		return "method"
	}
	return "member"
}
