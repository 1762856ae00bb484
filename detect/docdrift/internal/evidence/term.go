package evidence

import (
	"iter"
	"strings"
	"unicode"

	"audit/internal/pattern"
)

// term is a name or one of its words, without letter case, separators or a plural's s.
// So dotenv-load, dotenv_load and DotenvLoad are one term.
type term string

// role is what a term is to a piece of code. A later one says more.
type role uint8

const (
	wordOfName   role = iota + 1 // part of a name that the piece uses, or a word of a message
	wordOfOwn                    // part of the name of the declaration that it belongs to
	called                       // a name that it calls, which says little of what that does
	used                         // a name that it uses
	tested                       // a name on which it decides
	defaulted                    // a name for which it has a fallback
	checked                      // a name of which it complains
	continuation                 // the name of the declaration, which starts in an earlier piece
	keyed                        // a key to which a literal gives a value
	field                        // the name of a field that it declares
	declared                     // any other name that it declares
)

func termOf(name string) term {
	folded := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	if len(folded) > len("has") && !strings.HasSuffix(folded, "ss") {
		folded = strings.TrimSuffix(folded, "s")
	}
	return term(folded)
}

var (
	namePattern     = pattern.Lazy(`\w+`)
	compoundPattern = pattern.Lazy(`\w+(?:-\w+)*(?:\.\w+(?:-\w+)*)*`)
	wordPattern     = pattern.Lazy(`[A-Z]+[a-z\d]*|[a-z\d]+`)
)

// namesIn yields the names in a text, and each two that a dot joins.
func namesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, compound := range compoundPattern().FindAllString(text, -1) {
			names := strings.Split(compound, ".")
			for i, name := range names {
				if len(name) > 1 && !yield(name) || i > 0 && !yield(names[i-1]+"."+name) {
					return
				}
			}
		}
	}
}

// wordsOf returns the words of a name, or nothing if it is just one.
func wordsOf(name string) []term {
	startsWord := func(r rune) bool { return unicode.IsUpper(r) || r == '_' || r == '-' }
	if name == "" || strings.Contains(name, ".") || !strings.ContainsFunc(name[1:], startsWord) {
		return nil
	}
	var words []term
	for _, word := range wordPattern().FindAllString(name, -1) {
		if len(word) > 1 && len(word) < len(name) {
			words = append(words, termOf(word))
		}
	}
	return words
}
