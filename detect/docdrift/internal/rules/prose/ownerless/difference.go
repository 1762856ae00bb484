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
	shortWord                   // a letter makes another word of one, as set is to get
	innerWord                   // one is added or dropped between the first and the last
	lastWord                    // or at the end
	firstWord                   // or the page has one more at the start
	otherWord                   // an unrelated word is in the place of one, as after a rename
)

// isSlight reports whether no whole word differs.
func (d difference) isSlight() bool { return d < shortWord }

func (d difference) String() string {
	return [...]string{
		letter: "they differ by a letter", plural: "they differ by a plural", wordForm: "they differ in the form of a word",
		shortWord: "they differ by a letter",
		wordOrder: "they have the same words", innerWord: "one has a word more", lastWord: "one has a word more",
		firstWord: "one has a word more", otherWord: "they differ in one word",
	}[d]
}

// minStem is how many letters two forms of one word share, as do max and maximum.
const minStem = 3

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
		kind := differenceInWord(word, name, letter)
		if kind == letter && isAnotherWord(word, name) {
			kind = shortWord
		}
		all = append(all, near{name: name, difference: kind})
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
	// A name with a word before this one is another thing, such as its subclass or its setter.
	add(strings.Join(words, " ")+" *", lastWord)
	for i := 1; i < len(words); i++ {
		add(strings.Join(slices.Insert(slices.Clone(words), i, "*"), " "), innerWord)
		kind := innerWord
		if i == len(words)-1 {
			kind = lastWord
		}
		shorter := strings.Join(slices.Delete(slices.Clone(words), i, i+1), "")
		for _, name := range e.plausible(word, e.spellings.Under(shorter)) {
			all = append(all, near{name: name, difference: kind})
		}
	}
	all = append(all, e.longerOnPage(words)...)
	all = slices.DeleteFunc(all, func(n near) bool {
		hasSameWords := lettersOf(word) == lettersOf(n.name) || slices.Equal(words, claim.Words(n.name))
		return !sameStyle(word, n.name) || isVariant(word, n.name) || hasSameWords || sharesOnlyLetter(word, n.name)
	})
	return append(all, e.withoutFirstWord(word)...)
}

// withoutFirstWord returns the declared names that are the rest of the word.
// A single word has no style to compare. As a type's name, such as Config, it ends too many others.
func (e *examiner) withoutFirstWord(word string) []near {
	var all []near
	for _, name := range e.spellings.Under(strings.Join(claim.Words(word)[1:], "")) {
		isAlike := sameStyle(word, name) || !isCodeLike(name) && isLower(name[0]) && isLower(word[0])
		if isAlike && len(e.declared()[name]) > 0 {
			all = append(all, near{name: name, difference: firstWord})
		}
	}
	return all
}

// longerOnPage returns the page's names that have all of many words in another order, and one more.
func (e *examiner) longerOnPage(words []string) []near {
	if len(words) < manyWords {
		return nil
	}
	var all []near
	seen, wanted := map[string]bool{}, anyOrder(words)
	for _, u := range e.uses {
		if seen[u.Text] || !isCodeLike(u.Text) {
			continue
		}
		seen[u.Text] = true
		longer := claim.Words(u.Text)
		if len(longer) != len(words)+1 || longer[0] != words[0] {
			continue
		}
		for i := range longer {
			if rest := slices.Delete(slices.Clone(longer), i, i+1); !slices.Equal(rest, words) && anyOrder(rest) == wanted {
				all = append(all, near{name: u.Text, difference: innerWord})
			}
		}
	}
	return all
}

// isAnotherWord reports whether the letter in which two names differ is likely to change their meaning.
func isAnotherWord(word, name string) bool {
	own, other := differingWords(word, name)
	return len(own) != 1 || len(other) != 1 || len(own[0]) <= maxShortWord || own[0][0] != other[0][0]
}

// sharesOnlyLetter reports whether two names have no more in common than a prefix, as IReader and IWriter have.
func sharesOnlyLetter(word, name string) bool {
	own, _ := differingWords(word, name)
	return len(lettersOf(word))-len(strings.Join(own, "")) == 1
}

// endsWithWord reports whether the last word of a name is the one given.
func endsWithWord(name, word string) bool { return strings.HasSuffix(lettersOf(name), word) }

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
	case long == short+"s", long == short+"es", long == strings.TrimSuffix(short, "y")+"ies":
		return plural
	case otherwise == letter:
	case extends(short, long), abbreviates(short, long), sharesStem(short, long):
		return wordForm
	}
	return otherwise
}

// extends reports whether one word is the other with an ending, as with lock and locked. User is no form of use.
func extends(short, long string) bool {
	return strings.HasPrefix(long, short) && (len(short) > minStem || len(short) == minStem && len(long) > minStem+1)
}

// sharesStem reports whether two words begin alike, as do validate and validation.
func sharesStem(short, long string) bool {
	common := 0
	for common < len(short) && short[common] == long[common] {
		common++
	}
	return common > minStem && 2*common >= len(short)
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
