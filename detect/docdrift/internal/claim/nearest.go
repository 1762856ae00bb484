package claim

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Likeness is how plainly one name was meant for another.
type Likeness uint8

// The degrees of likeness.
const (
	Unlike  Likeness = iota
	Related          // they share most of their words, or one begins with the other
	Typo             // they differ by letter case or separators, or one misspells the other
)

// How much two names must have in common to be related: less will do if no other is as close.
const (
	closeShare = 0.75
	halfShare  = 0.5
)

// Nearest returns the candidate that was most likely meant by name. Likeness is
// Typo only if no other candidate is as close.
func Nearest(name string, candidates []string) (string, Likeness) {
	best, bestScore, tied := "", 0.0, false
	words := Words(name)
	joined := strings.Join(words, "")
	for _, candidate := range candidates {
		if !mayBeNear(words, joined, candidate) {
			continue
		}
		switch score := similarity(words, Words(candidate)); {
		case candidate == name || candidate == best:
		case score > bestScore:
			best, bestScore, tied = candidate, score, false
		case score == bestScore:
			best, tied = min(best, candidate), true
		}
	}
	switch {
	case bestScore > 1 && !tied:
		return best, Typo
	case bestScore >= closeShare, bestScore >= halfShare && !tied:
		return best, Related
	}
	return "", Unlike
}

// mayBeNear spares most candidates of a large package being cut into words. One whose [similarity]
// is at least halfShare has the name's first letter, its last, or one of its words.
func mayBeNear(words []string, joined, candidate string) bool {
	const usualLength = 64
	letters := make([]byte, 0, usualLength)
	for i := range len(candidate) {
		switch c := candidate[i]; {
		case c >= utf8.RuneSelf:
			return true
		case 'A' <= c && c <= 'Z':
			letters = append(letters, c-'A'+'a')
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			letters = append(letters, c)
		}
	}
	if len(letters) == 0 || joined == "" {
		return false
	}
	if letters[0] == joined[0] || letters[len(letters)-1] == joined[len(joined)-1] {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(letters, []byte(word)) })
}

// similarity is above 1 for a misspelling, and otherwise the share that is common.
func similarity(wordsA, wordsB []string) float64 {
	x, y := strings.Join(wordsA, ""), strings.Join(wordsB, "")
	shorter, longer := min(len(x), len(y)), max(len(x), len(y))
	switch {
	case shorter == 0:
		return 0
	case x == y:
		return 3
	case shorter >= 3 && OneEdit(x, y) && changesWord(wordsA, wordsB):
		return closeShare
	case shorter >= 3 && OneEdit(x, y):
		return 2
	}
	prefix := commonPrefix(x, y)
	share := float64(prefix) / float64(longer)
	if prefix == shorter && shorter >= 3 {
		share = 0.5 + share/2
	}
	common := 0
	for _, word := range wordsA {
		if slices.Contains(wordsB, word) {
			common++
		}
	}
	return max(share, min(0.95, 2*float64(common)/float64(len(wordsA)+len(wordsB)))+share/100)
}

// changesWord reports whether one edit makes another word rather than a misspelling: Set is
// not Get, nor Reader Header, nor Base32 Base64. Typists get a word's first letter right.
func changesWord(a, b []string) bool {
	const shortWord = 4
	x, y, ok := DifferingWord(a, b)
	if !ok {
		return false
	}
	isSwap := len(x) == len(y) && slices.Equal(slices.Sorted(slices.Values([]byte(x))), slices.Sorted(slices.Values([]byte(y))))
	at := commonPrefix(x, y)
	switch {
	case isSwap:
		return false
	case at == 0, at < len(x) && unicode.IsDigit(rune(x[at])), at < len(y) && unicode.IsDigit(rune(y[at])):
		return true
	}
	return len(x) == len(y) && len(x) <= shortWord
}

// DifferingWord returns the one word in which two names differ, if they differ in just one.
func DifferingWord(a, b []string) (x, y string, ok bool) {
	if len(a) != len(b) {
		return "", "", false
	}
	differences := 0
	for i := range a {
		if a[i] != b[i] {
			x, y = a[i], b[i]
			differences++
		}
	}
	return x, y, differences == 1
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// OneEdit reports whether a byte added, dropped, changed or swapped with the next makes a into b.
func OneEdit(a, b string) bool {
	n := commonPrefix(a, b)
	if a, b = a[n:], b[n:]; len(a) < len(b) {
		a, b = b, a
	}
	if len(a) != len(b) {
		return a[1:] == b
	}
	return a[1:] == b[1:] || len(a) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
}

// Words splits a name in any case convention into its lower-case words.
func Words(name string) []string {
	const usual = 4
	words := make([]string, 0, usual)
	start, afterUpper := 0, false // of the word that is being read
	cut := func(end, next int) {
		if start < end {
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = next
	}
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		isUpper := unicode.IsUpper(r)
		if isUpper {
			if next, _ := utf8.DecodeRuneInString(name[i+size:]); !afterUpper || unicode.IsLower(next) {
				cut(i, i)
			}
		} else if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			cut(i, i+size)
		}
		i, afterUpper = i+size, isUpper
	}
	cut(len(name), len(name))
	return words
}
