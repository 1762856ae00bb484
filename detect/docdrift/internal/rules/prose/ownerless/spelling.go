package ownerless

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
)

// misspelt returns the one name of which the word is plainly a misspelling, or nil.
func (e *examiner) misspelt(u *unknown) *candidate {
	isUsed := e.anyUse(u, func(at use) bool { return at.called || at.member || at.example })
	isMarked := e.anyUse(u, func(at use) bool {
		// A title or a table's label may be a product's name, which is capitalised as its makers like.
		return !at.unmarked || at.defines && !isCapitalised(u.word)
	})
	meant := slices.DeleteFunc(e.spellings.Under(lettersOf(u.word)), func(name string) bool {
		f, _ := e.Find(name)
		// A type that we only use is another library's, and the reader's own may be named like it.
		isOurs := len(e.declared()[name]) > 0 || !isCapitalised(name) && (e.isKnown(name) || isUsed && e.index.AuditsPath(f))
		// Plain text capitalises as it likes.
		return !isCodeLike(name) || !sameStyle(u.word, name) || !isOurs || !isUsed && !isMarked
	})
	meant = slices.DeleteFunc(meant, func(name string) bool { return e.isContrasted(u, name) || e.isVariable(u) })
	if len(meant) > 1 {
		meant = e.plausible(u.word, meant)
	}
	if len(meant) == 1 {
		return e.placesOf(meant[0])[0].cite()
	}
	if name := e.brokenName(u.word); name != "" && len(meant) == 0 {
		return e.placesOf(name)[0].cite()
	}
	return nil
}

// isContrasted reports whether a line has each of two spellings once, to tell them apart.
func (e *examiner) isContrasted(u *unknown, name string) bool {
	return e.anyUse(u, func(at use) bool {
		line := slices.Clone(e.uses.between(at.Line, at.Line))
		return len(slices.DeleteFunc(line, func(other use) bool { return other.Text != name })) == 1
	})
}

// brokenName returns the one name from which a letter makes the word, and leaves a part of it that is no word.
func (e *examiner) brokenName(word string) string {
	if !isCodeLike(word) || e.hasOtherForm(word) {
		return ""
	}
	meant := slices.DeleteFunc(e.oneEditAway(word), func(name string) bool {
		return !isAlike(word, name) || !e.breaksWord(word, name) || !e.isKnown(name) && !e.isLongInProduct(name)
	})
	if len(meant) > 1 {
		meant = slices.DeleteFunc(meant, func(name string) bool { return !e.isOnPage(name) })
	}
	if len(meant) != 1 {
		return ""
	}
	return meant[0]
}

// mistypedName returns the [examiner.brokenName] if two letters are swapped or one is doubled.
// Nobody chooses such a name, so it is wrong whoever's it seems to be.
func (e *examiner) mistypedName(word string) string {
	name := e.brokenName(word)
	if name == "" || e.manual.importsElsewhere(word) {
		return ""
	}
	typed, meant := []byte(lettersOf(word)), []byte(lettersOf(name))
	isDoubled := len(typed) > len(meant) && slices.Equal(slices.Compact(slices.Clone(typed)), slices.Compact(slices.Clone(meant)))
	if isDoubled || haveSameLetters(string(typed), string(meant)) {
		return name
	}
	return ""
}

func haveSameLetters(a, b string) bool {
	return anyOrder(strings.Split(a, "")) == anyOrder(strings.Split(b, ""))
}

// plausible keeps those of the names that a writer may have meant by the word: they are
// written alike, and are declared or in the manual rather than local to some function.
func (e *examiner) plausible(word string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !e.isKnown(name) || !isAlike(word, name)
	})
}

func isAlike(word, name string) bool {
	return isCodeLike(name) && sameStyle(word, name) && !isVariant(word, name)
}

// isLongInProduct reports whether the product's code has a name so long that no other is a letter from it by chance.
func (e *examiner) isLongInProduct(name string) bool {
	return len(name) >= longName && product.WordsOf(e.index).Has(name)
}

// longName is a length in letters. Shorter names of variables and products are one letter from each other.
const longName = 12

func (e *examiner) isKnown(name string) bool {
	return len(e.declared()[name]) > 0 || e.manual.has(name)
}

// isVariant reports whether the word is made from the name on purpose: by a number, by
// a letter that is a word of its own, as in RunE and OptionX, or as the plural of a type.
func isVariant(word, name string) bool {
	withoutDigits := func(s string) string {
		return strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, s)
	}
	switch own, _ := differingWords(word, name); {
	case lettersOf(word) == lettersOf(name):
		return false
	case withoutDigits(word) == withoutDigits(name), word == name+"s" && isCapitalised(word):
		return true
	default:
		return len(own) == 1 && (len(own[0]) == 1 || strings.ContainsAny(own[0], "0123456789"))
	}
}

// differingWords returns the words of each name between those with which both begin and end.
func differingWords(a, b string) (ofA, ofB []string) {
	ofA, ofB = claim.Words(a), claim.Words(b)
	for len(ofA) > 0 && len(ofB) > 0 && ofA[0] == ofB[0] {
		ofA, ofB = ofA[1:], ofB[1:]
	}
	for len(ofA) > 0 && len(ofB) > 0 && ofA[len(ofA)-1] == ofB[len(ofB)-1] {
		ofA, ofB = ofA[:len(ofA)-1], ofB[:len(ofB)-1]
	}
	return ofA, ofB
}

// maxShortWord is the length up to which changing a letter tends to give another word, as with port and post.
const maxShortWord = 4

// breaksWord reports whether the edit that makes the word from the name leaves a part that is no word.
func (e *examiner) breaksWord(word, name string) bool {
	own, other := differingWords(word, name)
	if len(own) != 1 || len(other) == 0 {
		return false
	}
	// Without its capital, a word joins the one before.
	part, meant := own[0], strings.Join(other, "")
	switch {
	case part == meant+"s" && !strings.HasSuffix(meant, "s"), meant == part+"s":
		return false
	case len(part) == len(meant) && len(part) <= maxShortWord && !haveSameLetters(part, meant):
		return false
	}
	return !e.parts.Has(part) && !e.manual.has(part)
}
