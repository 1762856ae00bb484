package ownerless

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
)

// The signs that a name fits the place of an unknown word, by weight. None is proof, as
// any two common words are near some name. The weights and the threshold were set on
// renames planted in some forty repositories, against the words that those had already.
const (
	sign       = 1
	strongSign = 2
	// importSign is for a word that the page imports from the repository.
	importSign = 4

	threshold = 8
	// declaredThreshold is for a word that an example declares. It may quote a type of ours
	// or override a method, but is usually the reader's own.
	declaredThreshold = 11
)

const (
	// reach is how many uses before and after a word are its neighbours.
	reach = 12
	// maxPlaces and maxFiles bound the search for one word.
	maxPlaces, maxFiles = 4, 6
	// manyRivals is the number of names with one pattern, such as get*, from which it says little.
	manyRivals = 10
	// linesBefore and linesAfter take in a declaration's comment and the start of its body.
	linesBefore, linesAfter = 6, 5
	// minStem is how many letters two forms of one word share, as do lock and locked.
	minStem = 3
)

// bestFit returns the name that fits the word's places best, if it fits well enough.
func (e *examiner) bestFit(u *unknown, needed int) *candidate {
	if !isCodeLike(u.word) || strings.ToUpper(u.word) == u.word {
		return nil // names in capitals are often put together from a prefix
	}
	isMarked := func(i int) bool { return !e.uses[i].unmarked || e.uses[i].called || e.uses[i].member }
	if isCapitalised(u.word) && !slices.ContainsFunc(u.places, isMarked) {
		return nil // a title may name a whole family of types
	}
	var best *candidate
	for _, n := range e.nearNames(u.word) {
		for _, d := range e.placesOf(n.name) {
			score := e.weighPlaces(u, n, d)
			if n.slight {
				score += e.weighLikeness(u.word, n.name)
			} else if score+maxTraceWeight >= needed { // or else its file is not worth reading
				score += e.weighTraces(u.word, n.name, d)
			}
			if score >= needed {
				best, needed = d.cite(), score+1
			}
		}
	}
	return best
}

// nearNames returns the names that may have been meant by the word.
func (e *examiner) nearNames(word string) []near {
	var all []near
	hasOtherForm := e.hasOtherForm(word)
	if !hasOtherForm {
		for _, name := range e.plausible(word, e.oneEditAway(word)) {
			all = append(all, near{name: name, slight: true})
		}
	}
	for _, n := range e.oneWordAway(word) {
		switch {
		case !sameStyle(word, n.name), isVariant(word, n.name), lettersOf(word) == lettersOf(n.name):
		case n.slight && !hasOtherForm:
			all = append(all, n)
		case !n.slight && len(e.manual.pages[n.name]) == 0:
			// A name that the manual has is simply another thing.
			all = append(all, n)
		}
	}
	return all
}

// placesOf returns where a name is declared, or else where it stands.
func (e *examiner) placesOf(name string) []declared {
	if places := e.declared()[name]; len(places) > 0 {
		return places[:min(len(places), maxFiles)]
	}
	f, line := e.Find(name)
	return []declared{{declaration{Name: name, Line: line}, f}}
}

// weighPlaces adds up the signs that the name itself and the best of the word's places give.
func (e *examiner) weighPlaces(u *unknown, n near, d declared) int {
	best := -threshold
	for _, at := range u.places[:min(len(u.places), maxPlaces)] {
		// The keys in an example are as often data as options.
		if here := e.uses[at]; n.slight || !here.example || !here.key || isCapitalised(u.word) {
			best = max(best, e.weighNeighbours(at, d))
		}
	}
	return best +
		weigh(importSign, e.view.Ours(u.word)) +
		weigh(sign, areLong(u.word, n.name)) +
		weigh(sign, n.rivals < manyRivals) +
		weigh(sign, d.Kind == function || d.Kind == typeName) +
		weigh(sign, e.mostlyOurs)
}

func weigh(weight int, present bool) int {
	if present {
		return weight
	}
	return 0
}

// weighNeighbours adds up the signs that the names around one use give.
func (e *examiner) weighNeighbours(at int, d declared) int {
	here := e.uses[at]
	isSibling := func(u use) bool {
		return slices.ContainsFunc(e.declared()[u.Text], func(other declared) bool { return other.file == d.file })
	}
	siblings, strangers := map[string]bool{}, 0
	for _, u := range e.uses[max(0, at-reach):min(len(e.uses), at+reach+1)] {
		switch {
		case u.Text == here.Text:
		case e.isStranger(u.Text):
			strangers++
		case isCodeLike(u.Text) && isSibling(u):
			siblings[u.Text] = true
		}
	}
	sharesReceiver := slices.ContainsFunc(e.members[here.receiver], isSibling) ||
		len(here.receiver) > minStem && strings.Contains(lettersOf(path.Base(d.file.Path)), lettersOf(here.receiver))
	return weigh(sign, len(siblings) >= 2) +
		weigh(sign, len(siblings) >= 4) +
		weigh(sign, sharesReceiver) +
		weigh(sign, strangers == 0) +
		weigh(sign, here.defines)
}

// areLong reports whether two near names have more in common than one word.
func areLong(a, b string) bool { return min(len(claim.Words(a)), len(claim.Words(b))) > 2 }

// weighLikeness adds up the signs that a slight difference is a writer's mistake. Variables
// and other libraries' options differ from our names by a plural or an ending all the time.
func (e *examiner) weighLikeness(word, name string) int {
	own, other := differingWords(word, name)
	isInnerEdit := len(own) == 1 && len(other) == 1 && len(own[0]) > maxShortWord &&
		own[0][0] == other[0][0] && word[len(word)-1] == name[len(name)-1] && slices.Contains(e.oneEditAway(word), name)
	return strongSign +
		weigh(strongSign+sign, isInnerEdit) +
		weigh(strongSign, isCapitalised(word)) +
		weigh(sign, areLong(word, name)) +
		weigh(sign, len(e.manual.pages[name]) > len(e.manual.pages[word]))
}

const maxTraceWeight = 3*strongSign + sign

// weighTraces adds up what a rename leaves behind in the declaring file: the old name in its
// path or in another convention, and the replaced word in its comments and its code.
func (e *examiner) weighTraces(word, name string, d declared) int {
	lost, _ := differingWords(word, name)
	file := e.tracesIn(d.file)
	nearby := partsOf(source.Split(d.file.Lines(max(1, d.Line-linesBefore), d.Line+linesAfter)))
	return weigh(strongSign, strings.Contains(file.letters, lettersOf(word))) +
		weigh(strongSign, strings.Contains(lettersOf(d.file.Path), lettersOf(word))) +
		weigh(strongSign, nearby[lost[0]]) +
		weigh(sign, file.parts[lost[0]])
}
