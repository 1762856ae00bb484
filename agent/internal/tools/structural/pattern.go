// Package structural searches and rewrites code by its syntax: ast_grep and ast_edit.
//
// A pattern is never parsed, as a fragment seldom parses alone and each grammar
// would need its own scaffolding. It is laid over the tokens of a file's tree
// instead, where a hole must cover whole nodes. So the tree still decides what
// binds to what, and one matcher serves every language.
package structural

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"audit/internal/pattern"
)

const maxPatternBytes = 8 << 10

var (
	holeStart = pattern.Lazy(`^(?:\$\$\$(?:[A-Z][A-Z0-9_]*\b|_\b)?|\$[A-Z][A-Z0-9_]*\b|\$_\b)`)
	anyHole   = pattern.Lazy(`(?:\$\$\$|\$)[A-Z][A-Z0-9_]*\b`)
	quoted    = pattern.Lazy(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`" + `|\\.`)
)

// hole is a variable as it is written: $NAME, $_, $$$NAME or $$$.
type hole string

// cutHole splits off the hole that text starts with, if any.
func cutHole(text string) (h hole, rest string) {
	if !strings.HasPrefix(text, "$") {
		return "", text
	}
	found := holeStart().FindString(text)
	return hole(found), text[len(found):]
}

func (h hole) many() bool { return strings.HasPrefix(string(h), "$$$") }

// name is empty for a hole that captures nothing.
func (h hole) name() string { return strings.TrimLeft(string(h), "$_") }

// check finds the mistakes that would otherwise look like a search with no match.
func check(query string) error {
	switch {
	case strings.TrimSpace(query) == "":
		return errors.New("the pattern is empty")
	case len(query) > maxPatternBytes:
		return fmt.Errorf("the pattern is longer than %d KiB; put holes such as $$$ in it", maxPatternBytes>>10)
	}
	// An apostrophe may be Rust's lifetime, so either reading will do.
	if !balanced(quoted().ReplaceAllString(query, "")) && !balanced(query) {
		return errors.New("the pattern's brackets do not pair up; write whole code, such as f($$$ARGS)")
	}
	return nil
}

func balanced(code string) bool {
	for _, pair := range []string{"()", "[]", "{}"} {
		if strings.Count(code, pair[:1]) != strings.Count(code, pair[1:]) {
			return false
		}
	}
	return true
}

// cutToken removes a token from the start of the pattern, unless that would split a word.
func cutToken(query, token string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(query, token)
	last, _ := utf8.DecodeLastRuneInString(token)
	next, _ := utf8.DecodeRuneInString(rest)
	return rest, ok && (!isWord(last) || !isWord(next))
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func trimSpace(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }
