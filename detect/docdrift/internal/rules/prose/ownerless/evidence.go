package ownerless

import (
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/syntax"
)

// The signs that a name fits the place of an unknown word are weighed. None is proof, as any two
// common words are near some name. The weights were fitted on 21 repositories, to tell planted
// renames and mistakes that their maintainers mended from the other words of their manuals.
const (
	weak     = 1
	fair     = 2
	strong   = 3
	decisive = 4

	mistakeThreshold = 6
	renameThreshold  = 10
)

const (
	// reach is how many uses before and after a word are its neighbours.
	reach = 12
	// maxPlaces and maxFiles bound the search for one word.
	maxPlaces, maxFiles = 4, 6
	// maxStrangers is how many neighbours may be unknown too, before the passage is about other code.
	maxStrangers = 2
	// fewRivals is the number of names with one pattern, such as get*, from which it says little.
	fewRivals = 3
	// manySiblings is the number of neighbours from one file that shows a passage to be about that file.
	manySiblings = 3
	// linesBefore and linesAfter take in a declaration's comment and the start of its body.
	linesBefore, linesAfter = 6, 5
	// minStem is how many letters two forms of one word share, as do lock and locked.
	minStem = 3
)

// bestFit returns the name that fits the word's places best, if it fits well enough.
func (e *examiner) bestFit(u *unknown) *candidate {
	// The reader's own files, and notes for agents, coin names freely.
	if !isCodeLike(u.word) || e.view.Local(u.word) || syntax.IsAgentFile(e.page.Path) && e.manual.topics(u.word) == 1 {
		return nil
	}
	var best *candidate
	margin := -1
	mayBeRenamed := sync.OnceValue(func() bool { return e.mayBeRenamed(u.word) })
	for _, n := range e.nearNames(u.word) {
		weigh, threshold := e.weighMistake, mistakeThreshold
		switch {
		case n.difference == otherWord && mayBeRenamed() && len(e.manual.pages[n.name]) == 0:
			// A name that the manual has is simply another thing.
			weigh, threshold = e.weighRename, renameThreshold
		case n.difference == otherWord, !e.mayBeMistake(u, n):
			continue
		}
		for _, d := range e.placesOf(n.name) {
			for _, at := range u.places[:min(len(u.places), maxPlaces)] {
				if score := weigh(u, n, e.fitOf(at, d)); score-threshold > margin {
					best, margin = d.cite(), score-threshold
				}
			}
		}
	}
	return best
}

// placesOf returns where a name is declared, or else where it stands.
func (e *examiner) placesOf(name string) []declared {
	if places := e.declared()[name]; len(places) > 0 {
		return places[:min(len(places), maxFiles)]
	}
	f, line := e.Find(name)
	return []declared{{declaration{Name: name, Line: line}, f}}
}

// fit is one use of a word, seen beside one declaration.
type fit struct {
	use
	declared  declared
	siblings  int // neighbours that the same file declares
	strangers int // neighbours that nothing accounts for
	// sharesReceiver says that the receiver is named like the file, or is used with the file's other names.
	sharesReceiver bool
}

func (e *examiner) fitOf(at int, d declared) fit {
	f := fit{use: e.uses[at], declared: d}
	isSibling := func(u use) bool {
		return slices.ContainsFunc(e.declared()[u.Text], func(other declared) bool { return other.file == d.file })
	}
	siblings := map[string]bool{}
	for _, u := range e.uses[max(0, at-reach):min(len(e.uses), at+reach+1)] {
		switch {
		case u.Text == f.Text:
		case e.isStranger(u.Text):
			f.strangers++
		case isCodeLike(u.Text) && isSibling(u):
			siblings[u.Text] = true
		}
	}
	f.siblings = len(siblings)
	isOwner := func(other declared) bool { return other.file == d.file && other.Kind == typeName }
	f.ours = f.ours || !f.chained && slices.ContainsFunc(e.declared()[f.receiver], isOwner)
	isNamedLikeFile := len(f.receiver) > minStem && strings.Contains(lettersOf(path.Base(d.file.Path)), lettersOf(f.receiver))
	// What lies deep in a chain, as does style, is often the platform's.
	f.sharesReceiver = isNamedLikeFile || !f.chained && slices.ContainsFunc(e.members[f.receiver], isSibling)
	return f
}

// isMere reports whether text only mentions the word, and shows no use of it.
func (u use) isMere() bool { return !u.example && !u.called && !u.member && !u.key && !u.defines }

// mayBeData reports whether the word is a key in an example, which is as often data as an option.
func (f fit) mayBeData() bool { return f.example && f.key && !isCapitalised(f.Text) }

func weigh(weight int, present bool) int {
	if present {
		return weight
	}
	return 0
}

// areLong reports whether two near names have more in common than one word.
func areLong(a, b string) bool { return min(len(claim.Words(a)), len(claim.Words(b))) > 2 }

// mayBeMistake reports whether a writer may have put the word for a name that differs slightly.
func (e *examiner) mayBeMistake(u *unknown, n near) bool {
	own, other := differingWords(u.word, n.name)
	switch {
	case u.excuse != nil, e.isComposed(u.word), e.isAboutAnother() && !e.view.Ours(u.word):
		return false
	case e.manual.topics(u.word) > 1:
		return false // a mistake is seldom made twice
	case n.difference == letter && (len(own) != 1 || len(other) != 1 || len(own[0]) <= maxShortWord || own[0][0] != other[0][0]):
		return false // it is another word, as set is to get
	case slices.Contains(own, "not"), slices.Contains(other, "not"):
		return false // it is the opposite
	case n.difference == innerWord && len(own) > 0:
		// A longer form of a name that we only use is its owner's too, as is HTMLFormElement.
		return len(e.declared()[n.name]) > 0
	}
	return len(e.declared()[n.name]) > 0 || product.WordsOf(e.index).Has(n.name)
}

// isComposed reports whether a name in capitals may be put together from a prefix and a name of the source.
func (e *examiner) isComposed(word string) bool {
	_, rest, _ := strings.Cut(word, "_")
	return strings.ToUpper(word) == word && strings.Contains(rest, "_") && len(e.spellings.Under(lettersOf(rest))) > 0
}

// weighMistake adds up the signs that a slight difference is a writer's mistake. Variables and other
// libraries' options differ from our names by a plural or an ending all the time, but not on a page that has both.
func (e *examiner) weighMistake(u *unknown, n near, f fit) int {
	documented := e.manual.pages[n.name]
	isOnPage := slices.Contains(documented, e.page)
	// Nobody names a type of their own with the very words of one that they use.
	isSwappedType := n.difference == wordOrder && isOnPage && f.declared.Kind == typeName
	if f.strangers > maxStrangers && !isSwappedType && !f.ours || f.isLoose() || f.mayBeData() && (!isOnPage || n.difference == plural) {
		return 0
	}
	isListedBeside := func(other use) bool { return other.Line == f.Line && other.Text == n.name }
	if n.difference == innerWord && slices.ContainsFunc(e.uses, isListedBeside) {
		return 0 // the writer means two things
	}
	if u.word == n.name+"s" && f.isMere() {
		return 0 // text means several of them
	}
	isOtherForm := n.difference == plural || n.difference == wordForm || n.difference == letter
	return weigh(decisive, e.view.Ours(u.word) || f.ours) +
		weigh(decisive, isOnPage) +
		weigh(strong, f.siblings >= manySiblings) +
		weigh(strong, isOtherForm && len(documented) > 0) +
		weigh(fair, f.defines) +
		weigh(fair, n.difference == wordForm && f.member && f.called && f.declared.Kind == function) +
		weigh(weak, e.mostlyOurs) +
		weigh(weak, f.strangers < maxStrangers) +
		weigh(weak, n.rivals == 0) +
		weigh(weak, areLong(u.word, n.name)) +
		weigh(weak, f.declared.Kind != 0)
}

// isLoose reports whether nothing shows that the word is meant as it is spelled. Text inflects
// names, and a title may name a whole family of types.
func (u use) isLoose() bool {
	return u.unmarked && !u.called && !u.member && (isCapitalised(u.Text) || !u.defines)
}

// mayBeRenamed reports whether a name in which a whole word differs may have taken the word's place.
func (e *examiner) mayBeRenamed(word string) bool {
	return e.view.Ours(word) || !e.isComposed(word) && !e.isAboutAnother() && !e.describesOthers() && !e.isGivenAsString(word)
}

// describesOthers reports whether the page has more entries for unknown names than renames would leave.
func (e *examiner) describesOthers() bool {
	const maxRenamed = 4
	unknown := map[string]bool{}
	for _, u := range e.uses {
		if u.defines && e.isStranger(u.Text) {
			unknown[u.Text] = true
		}
	}
	return len(unknown) > maxRenamed
}

// isAboutAnother reports whether the page is named after another package that it imports, as a comparison is.
func (e *examiner) isAboutAnother() bool {
	stem, _, _ := strings.Cut(path.Base(e.page.Path), ".")
	words := claim.Words(stem)
	return slices.ContainsFunc(e.view.Packages(), func(other string) bool { return slices.Contains(words, other) })
}

// isGivenAsString reports whether an example passes the word as a string, and so chooses it.
func (e *examiner) isGivenAsString(word string) bool {
	return slices.ContainsFunc(e.page.Document().Blocks, func(b document.Block) bool {
		return b.Kind == document.Code && (strings.Contains(b.Text, "'"+word+"'") || strings.Contains(b.Text, `"`+word+`"`))
	})
}

// maxTraceWeight is the most that [examiner.weighTraces] gives.
const maxTraceWeight = decisive + strong + fair

// weighRename adds up the signs that the word is a declaration's former name.
func (e *examiner) weighRename(u *unknown, n near, f fit) int {
	isImported := e.view.Ours(u.word) || f.ours
	namesFile := f.declared.Kind != value && strings.Contains(lettersOf(f.declared.file.Path), lettersOf(u.word))
	isDescribed := f.defines && (f.called || isCapitalised(u.word)) && f.siblings > 0
	switch {
	case f.mayBeData(), f.isLoose():
		return 0
	case strings.ToUpper(u.word) == u.word && (!f.defines || f.siblings < manySiblings || !areLong(u.word, n.name)):
		return 0 // it may be any program's variable, unless it heads an entry among ours
	case f.key && !f.defines && !f.example: // a label in a signature
		return 0
	case u.excuse == otherForm && !isImported && !namesFile && !isDescribed && !f.sharesReceiver:
		return 0
	}
	score := weigh(decisive, isImported) +
		weigh(decisive, f.sharesReceiver) +
		weigh(strong, f.siblings > 0) +
		weigh(weak, f.siblings > 1) +
		weigh(weak, f.defines) +
		weigh(weak, f.declared.Kind != value) +
		weigh(weak, areLong(u.word, n.name)) +
		weigh(weak, n.rivals < fewRivals) -
		// What an example declares may quote a type of ours or override a method, but is usually the reader's own.
		weigh(decisive, u.excuse == claim.ReadersOwn && !isDescribed) -
		weigh(fair, f.strangers > maxStrangers) -
		// Text has labels of its own for arguments and values.
		weigh(fair, f.isMere() && f.declared.Kind == value && !isCapitalised(u.word)) -
		// A sketch of a type makes up the names of the types in it.
		weigh(fair, f.example && !f.called && !f.member && !isImported)
	if score+maxTraceWeight < renameThreshold {
		return score // its file is not worth reading
	}
	return score + e.weighTraces(u.word, n.name, f.declared)
}

// weighTraces adds up what a rename leaves behind in the declaring file: the old name in its
// path, and the replaced word in its comments and its code.
func (e *examiner) weighTraces(word, name string, d declared) int {
	lost, _ := differingWords(word, name)
	nearby := partsOf(source.Split(d.file.Lines(max(1, d.Line-linesBefore), d.Line+linesAfter)))
	return weigh(decisive, strings.Contains(lettersOf(d.file.Path), lettersOf(word))) +
		weigh(strong, nearby[lost[0]]) +
		weigh(fair, hasPart(d.file, lost[0]))
}
