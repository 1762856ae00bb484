package lookup

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"audit/detect/index"
	"audit/internal/secret"
)

// shortestQuote keeps a bracket or a keyword from passing as evidence.
const shortestQuote = 4

// Quoted returns the line of a file on which a model's quote starts, or 0 if it is not there.
func Quoted(x *index.Index, path, quote string) int { return Find(Quotable(x, path), quote) }

// Quotable returns the text of a file, or nothing if there is none that may be quoted.
func Quotable(x *index.Index, path string) string {
	f := x.File(path)
	if f == nil || secret.IsFile(path) {
		return ""
	}
	return string(f.Peek())
}

// Find returns the line of text on which quote first starts, or 0.
func Find(text, quote string) int {
	if matches := Matches(text, quote); len(matches) > 0 {
		return matches[0].Line
	}
	return 0
}

// Match is a place where a quote stands.
type Match struct {
	Start, End    int // in bytes
	Line, EndLine int
}

// Matches returns each place of quote in text. Models re-wrap and re-indent what
// they copy, so white space does not count.
func Matches(text, quote string) (matches []Match) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	squeezed, quote := squeeze(text), squeeze(quote)
	if len(quote) < shortestQuote {
		return nil
	}
	offset, line := 0, 1
	// pass moves over so many bytes of the squeezed text, and then over white space if asked to.
	pass := func(n int, space bool) {
		for offset < len(text) {
			r, size := utf8.DecodeRuneInString(text[offset:])
			switch isSpace := unicode.IsSpace(r); {
			case n <= 0 && (!space || !isSpace):
				return
			case r == '\n':
				line++
			case !isSpace:
				n -= size
			}
			offset += size
		}
	}
	for {
		before, after, found := strings.Cut(squeezed, quote)
		if !found {
			return matches
		}
		pass(len(before), true)
		m := Match{Start: offset, Line: line}
		pass(len(quote), false)
		m.End, m.EndLine = offset, line
		matches, squeezed = append(matches, m), after
	}
}
