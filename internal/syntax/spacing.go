package syntax

import "unicode/utf8"

// IsPlainlySpaced reports whether text is ASCII, with no white space but single blanks between words.
func IsPlainlySpaced(text string) bool {
	before := byte(' ')
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c >= utf8.RuneSelf || c == ' ' && before == ' ' {
			return false
		}
		before = c
	}
	return before != ' ' || text == ""
}
