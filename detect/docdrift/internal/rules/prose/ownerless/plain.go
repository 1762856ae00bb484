package ownerless

import (
	"slices"
	"strings"
)

// longWord is the length from which two swapped letters seldom make another word.
const longWord = 8

// plainSuspects returns the misspellings among the words that do not look like a name of several parts.
// Most such words are English, so they are claims only where they are shown to be false.
func plainSuspects(n *names, all uses, examiner func() *examiner) []suspect {
	var suspects []suspect
	for _, u := range all {
		isName := len(u.Text) >= minLength && isWord(u.Text) && isLetter(u.Text[0]) && !u.unmarked && !u.pattern
		if !isName || u.isDistinctive() || n.Has(u.Text) {
			continue
		}
		meant := n.respellings(u)
		if len(meant) == 1 && examiner().meansDeclared(u, meant[0]) {
			suspects = append(suspects, suspect{u, &unknown{word: u.Text, meant: examiner().placesOf(meant[0])[0].cite()}})
		}
	}
	return suspects
}

// respellings returns the declared names from which the word differs by a doubled underscore,
// by the capital of an inner word, or by two swapped letters.
func (n *names) respellings(u use) []string {
	word := u.Text
	var found []string
	for _, name := range n.spellings.Under(lettersOf(word)) {
		// A keyword or a variable of the environment joins two names so, but no function does.
		isDoubled := u.called && strings.Replace(word, "__", "_", 1) == name
		lacksCapital := isCapitalised(word) && isCodeLike(name) && sameStyle(word, name) && !strings.Contains(word, "_")
		if isDoubled || lacksCapital && (u.example || u.called) {
			found = append(found, name)
		}
	}
	if len(word) >= longWord && !n.parts.Has(strings.ToLower(word)) {
		for i := 1; i+1 < len(word); i++ {
			if swapped := word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:]; n.Has(swapped) {
				found = append(found, swapped)
			}
		}
	}
	return slices.DeleteFunc(found, func(name string) bool { return len(n.declared()[name]) == 0 })
}

// meansDeclared reports whether nothing else accounts for the word, and the manual shows that the name is meant.
func (e *examiner) meansDeclared(u use, name string) bool {
	switch {
	case u.bound, e.manual.declares(u.Text), e.manual.importsElsewhere(u.Text), e.view.Local(u.Text):
		return false
	case e.view.ForeignReceiver(u.Line, u.Text), e.isBeside(u, name):
		return false
	case strings.EqualFold(u.Text, name): // other libraries capitalise the same word as they like
		return e.view.Ours(u.Text) || e.isOnPage(name) && !u.member
	}
	return e.manual.has(name) || strings.Contains(u.Text, "__")
}
