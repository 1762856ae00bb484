package lex

import "testing"

func TestEightBytesAtOnce(t *testing.T) {
	for b := range 256 {
		c := byte(b)
		for at := range 16 {
			word := []byte("aZ_09\xc3\xa9zA_mixed_case_too.........")
			word[at] = c
			want := at
			if isLetter(c) || isDigit(c) {
				want = 24
			}
			if got := leadingWordBytes(word); got != want {
				t.Errorf("%q starts with %d bytes of a word, want %d", word, got, want)
			}

			blanks := []byte("                ")
			blanks[at] = c
			want = min(at, 8)
			if c == ' ' {
				want = 8
			}
			if got := leadingCopies(blanks, ' '); got != want {
				t.Errorf("%q starts with %d spaces, want %d", blanks, got, want)
			}
		}
	}
}
