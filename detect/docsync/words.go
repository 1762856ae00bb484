package docsync

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words yields the runs of ASCII in text that could be names or numbers, with
// their offsets. Hyphens stay inside a name, and dots inside a number. Chinese
// puts no space around a name, but an accented letter makes its whole word prose.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); {
			end := wordEnd(text, start)
			if end == start {
				start++
				continue
			}
			word := strings.TrimRight(text[start:end], "-")
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[end:])
			if strings.Trim(word, "-_$") != "" && !isAccented(before) && !isAccented(after) && !yield(start, word) {
				return
			}
			start = end
		}
	}
}

func wordEnd(text string, start int) int {
	end := start
	for ; end < len(text); end++ {
		c := text[end]
		between := end > start && end+1 < len(text) && isDigit(text[end-1]) && isDigit(text[end+1])
		if !isDigit(c) && !isLetter(c) && c != '_' && c != '-' && (c != '.' || !between) {
			break
		}
	}
	return end
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAccented(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) }

// isForeign reports whether text has letters that no program's names have.
func isForeign(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) })
}

// isCoined reports whether a word is spelt as no human language spells: in
// camelCase or snake_case, or as a flag.
func isCoined(word string) bool {
	for i := 1; i < len(word); i++ {
		if 'a' <= word[i-1] && word[i-1] <= 'z' && 'A' <= word[i] && word[i] <= 'Z' {
			return true
		}
		if i > 1 && len(word) > i+2 && isCapitalised(word[i:]) && strings.ToUpper(word[i-2:i]) == word[i-2:i] && isLetter(word[i-1]) {
			return true // a word after an abbreviation, as in HTTPClient
		}
	}
	return strings.HasPrefix(word, "--") || strings.Contains(strings.Trim(word, "_"), "_")
}

// isNumber accepts a number or version, with or without a unit.
func isNumber(word string) bool {
	word = strings.TrimLeft(word, "-vV")
	return word != "" && isDigit(word[0])
}

// fold returns the spelling under which a word is looked for on the other side.
func fold(word string) string {
	if isNumber(word) {
		word = strings.TrimLeft(word, "-vV")
		digits := strings.TrimRightFunc(word, func(r rune) bool { return r > '9' || r < '0' })
		return strings.ToLower(digits)
	}
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

// vocabulary is every word of some text, wherever it stands: a name that one
// side sets as code is not missing if the other has it in a comment or in prose.
type vocabulary map[string]bool

func newVocabulary(text string) vocabulary {
	v := vocabulary{}
	for _, word := range words(text) {
		v[word], v[fold(word)] = true, true
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == '_' }) {
			v[part], v[fold(part)] = true, true
		}
		v[strings.Trim(word, "_")] = true // emphasis
		if _, rest, ok := strings.Cut(word, "-"); ok {
			v[fold(rest)] = true // <ui-date-picker> mentions DatePicker
		}
	}
	return v
}

func (v vocabulary) has(word string) bool { return v[fold(word)] }

// squeeze returns text without its white space, which wrapping and table padding change.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

// excerpt shortens text to fit in a line of evidence.
func excerpt(text string) string {
	const most = 100
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
