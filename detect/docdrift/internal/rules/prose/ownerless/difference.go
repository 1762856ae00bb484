package ownerless

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
)

// difference is the way in which a name is not the word on the page.
type difference uint8

const (
	letter    difference = iota // one is added, dropped, changed or swapped: needsBackof
	plural                      // of one word: raiseErrors for raiseError
	wordForm                    // an ending or an abbreviation: validateSchema for validationSchema
	wordOrder                   // VisitorStamping for StampingVisitor
	innerWord                   // one is added or dropped between the first and the last
	otherWord                   // an unrelated word is in the place of one, as after a rename
)

// near is a name of the source that is like an unknown word.
type near struct {
	name       string
	difference difference
	rivals     int // how many other names differ in the same place
}

// nearNames returns the names that may have been meant by the word, in a fixed order.
func (e *examiner) nearNames(word string) []near {
	var all []near
	for _, name := range e.plausible(word, e.oneEditAway(word)) {
		all = append(all, near{name: name, difference: differenceInWord(word, name, letter)})
	}
	add := func(pattern string, kind difference) {
		found := slices.Concat(e.patterns()[pattern], e.manual.patterns()[pattern])
		for _, name := range found {
			all = append(all, near{name: name, difference: differenceInWord(word, name, kind), rivals: len(found) - 1})
		}
	}
	words := claim.Words(word)
	add(anyOrder(words), wordOrder)
	for _, pattern := range replacements(words) {
		add(pattern, otherWord)
	}
	// A word before or after a name makes another thing of it, such as a subclass.
	for i := 1; i < len(words); i++ {
		add(strings.Join(slices.Insert(slices.Clone(words), i, "*"), " "), innerWord)
	}
	for i := 1; i < len(words)-1; i++ {
		shorter := strings.Join(slices.Delete(slices.Clone(words), i, i+1), "")
		for _, name := range e.plausible(word, e.spellings.Under(shorter)) {
			all = append(all, near{name: name, difference: innerWord})
		}
	}
	return slices.DeleteFunc(all, func(n near) bool {
		hasSameWords := lettersOf(word) == lettersOf(n.name) || slices.Equal(words, claim.Words(n.name))
		return !sameStyle(word, n.name) || isVariant(word, n.name) || hasSameWords
	})
}

// differenceInWord tells a plural or another form of one word from the plainer difference that is given.
func differenceInWord(word, name string, otherwise difference) difference {
	own, other := differingWords(word, name)
	if len(own) != 1 || len(other) != 1 {
		return otherwise
	}
	short, long := own[0], other[0]
	if len(short) > len(long) {
		short, long = long, short
	}
	switch {
	case long == short+"s":
		return plural
	case otherwise != letter && (sharesStem(short, long) || abbreviates(short, long)):
		return wordForm
	}
	return otherwise
}

// sharesStem reports whether two words begin alike, as do lock and locked, or validate and validation.
func sharesStem(short, long string) bool {
	common := 0
	for common < len(short) && short[common] == long[common] {
		common++
	}
	return common == len(short) && common >= minStem || common > minStem && 2*common >= len(short)
}

// abbreviates reports whether a word is another with letters left out, as is opts of options.
func abbreviates(short, long string) bool {
	if len(short) < 2 || len(short) > maxShortWord || short[0] != long[0] || strings.ContainsAny(short[1:], "aeiou") {
		return false
	}
	for _, c := range short {
		_, rest, found := strings.Cut(long, string(c))
		if !found {
			return false
		}
		long = rest
	}
	return true
}
