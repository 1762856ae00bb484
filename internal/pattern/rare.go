package pattern

import (
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// Rare is [Lazy] for a pattern that few of its texts match. Package regexp takes some
// 100 ns for a byte, so a text is first searched for the literals of which a match needs one.
func Rare(expr string) func() *Filtered {
	return sync.OnceValue(func() *Filtered {
		f := &Filtered{full: Lazy(expr)}
		if parsed, err := syntax.Parse(expr, syntax.Perl); err == nil { // or else the first match panics, as with Lazy
			f.require(needed(parsed))
		}
		return f
	})
}

// Filtered answers as a [regexp.Regexp] does.
type Filtered struct {
	full     func() *regexp.Regexp
	literals []string // none if any text may match
	// Each has a bit for every literal that has the byte in that place, in either case.
	first, second [256]uint64
}

// MatchString is [regexp.Regexp.MatchString].
func (f *Filtered) MatchString(text string) bool {
	return f.mayMatch(text) && f.full().MatchString(text)
}

// Match is [regexp.Regexp.Match].
func (f *Filtered) Match(text []byte) bool {
	return f.MatchString(unsafe.String(unsafe.SliceData(text), len(text)))
}

// MatchLine reports whether some line of the text matches. It tries only those that have a literal.
func (f *Filtered) MatchLine(text string) bool {
	for at := f.nextLiteral(text); at >= 0; at = f.nextLiteral(text) {
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, rest, more := strings.Cut(text[start:], "\n")
		if f.full().MatchString(line) {
			return true
		}
		if !more {
			break
		}
		text = rest
	}
	return false
}

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch].
func (f *Filtered) FindStringSubmatch(text string) []string {
	if !f.mayMatch(text) {
		return nil
	}
	return f.full().FindStringSubmatch(text)
}

// The bounds on the literals, which the tables set.
const (
	mostLiterals    = 62 // two more are added
	shortestLiteral = 2
)

func (f *Filtered) require(literals []string) {
	if len(literals) == 0 || len(literals) > mostLiterals {
		return
	}
	// The long s and the Kelvin sign are the only other letters that fold to ASCII ones.
	f.literals = slices.Concat(literals, []string{"\u017f", "\u212a"})
	for i, literal := range f.literals {
		for c := range 256 {
			if lower(byte(c)) == lower(literal[0]) {
				f.first[c] |= 1 << i
			}
			if lower(byte(c)) == lower(literal[1]) {
				f.second[c] |= 1 << i
			}
		}
	}
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}

func (f *Filtered) mayMatch(text string) bool { return f.nextLiteral(text) >= 0 }

// nextLiteral returns the offset of the first literal in the text, or -1. If the pattern needs none, that is 0.
func (f *Filtered) nextLiteral(text string) int {
	if f.literals == nil {
		return 0
	}
	for i := 1; i < len(text); i++ {
		for starting := f.first[text[i-1]] & f.second[text[i]]; starting != 0; starting &= starting - 1 {
			literal, rest := f.literals[bits.TrailingZeros64(starting)], text[i-1:]
			if len(rest) >= len(literal) && strings.EqualFold(rest[:len(literal)], literal) {
				return i - 1
			}
		}
	}
	return -1
}

// needed returns ASCII literals of which each match has one, in some letter case, or nil if it knows of none.
func needed(re *syntax.Regexp) (literals []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if text := string(re.Rune); len(text) >= shortestLiteral && utf8.RuneCountInString(text) == len(text) {
			return []string{text}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needed(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if others := needed(part); shortest(others) > shortest(literals) {
				literals = others
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			others := needed(choice)
			if others == nil {
				return nil
			}
			literals = append(literals, others...)
		}
	}
	return literals
}

func shortest(literals []string) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
