package use

import (
	"slices"
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Gap stands in a mended example for a value that was left out. It is as long as "..." and "…".
const Gap = "___"

// tokens are one example. Positions outside it hold empty tokens.
type tokens struct {
	code    string
	list    []lex.Token
	partner []int // of each bracket that has one
	depth   []int // how many brackets enclose each token
}

func tokenize(language syntax.Language, code string) tokens {
	t := tokens{code: code, list: lex.Append(nil, language, []byte(code))}
	t.partner, t.depth = make([]int, len(t.list)), make([]int, len(t.list))
	var open []int
	for at, token := range t.list {
		t.depth[at] = len(open)
		switch token.Code {
		case '(', '[', '{':
			open = append(open, at)
		case ')', ']', '}':
			if last := len(open) - 1; last >= 0 {
				t.partner[open[last]], t.partner[at] = at, open[last]
				open = open[:last]
			}
		}
	}
	return t
}

func (t *tokens) text(at int) string {
	if at < 0 || at >= len(t.list) {
		return ""
	}
	return t.code[t.list[at].Start:t.list[at].End]
}

func (t *tokens) isName(at int) bool {
	return at >= 0 && at < len(t.list) && t.list[at].Kind == lex.Ident
}

func (t *tokens) line(at int) int { return int(t.list[at].Line) }

// find returns the first of the words from a token on, or the position itself if none is near.
func (t *tokens) find(from int, words ...string) int {
	for at := from; at < min(from+maxReach, len(t.list)); at++ {
		if slices.Contains(words, t.text(at)) {
			return at
		}
	}
	return from
}

// lineEnd returns the position after the last token of a token's line.
func (t *tokens) lineEnd(from int) int {
	at := from
	for at < min(from+maxReach, len(t.list)) && t.line(at) == t.line(from) {
		at++
	}
	return at
}

// onLine is find within one line.
func (t *tokens) onLine(from int, words ...string) int {
	for at, end := from, t.lineEnd(from); at < end; at++ {
		if slices.Contains(words, t.text(at)) {
			return at
		}
	}
	return from
}

// indented reports whether a token's line begins with a space.
func (t *tokens) indented(at int) bool {
	for from := at; at > 0 && !t.list[at].First && from-at < maxReach; {
		at--
	}
	start := t.list[at].Start
	return start > 0 && t.code[start-1] != '\n'
}

func isDot(text string) bool { return text == "." || text == "::" || text == "?." }

// Capitalised reports whether a name begins as types' names do.
func Capitalised(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// FillGaps rewrites the ellipses of an example in a language with braces, so that it
// may parse. Every other byte stays in its place.
func FillGaps(language syntax.Language, code string) string {
	code = strings.ReplaceAll(code, "…", "...")
	if !strings.Contains(code, "...") {
		return code
	}
	t, mended := tokenize(language, code), []byte(code)
	open := []string{"{"}
	for at, token := range t.list {
		switch text := t.text(at); {
		case text == "(" || text == "[" || text == "{":
			open = append(open[:t.depth[at]+1], text)
		case mended[token.Start] == '.' && strings.HasPrefix(code[token.Start:], "..."):
			copy(mended[token.Start:], t.filler(at, open[t.depth[at]]))
		}
	}
	return string(mended)
}

// filler returns what to write over the ellipsis at a token, within a bracket.
func (t *tokens) filler(at int, bracket string) string {
	rest := t.code[t.list[at].Start:]
	after := strings.TrimLeft(rest, ".")
	dots := len(rest) - len(after)
	after = strings.TrimLeft(after, " \t\r")
	before := t.text(at - 1)
	switch {
	case after != "" && !strings.ContainsAny(after[:1], ",;)]}>/\n"):
		return "" // it spreads, or marks a variadic parameter
	case slices.Contains([]string{"=", ":", "=>", "->", "return", "<"}, before),
		bracket != "{" && before != ")" && before != "}":
		return strings.Repeat("_", dots)
	case strings.HasPrefix(after, ","):
		return strings.Repeat(" ", len(rest)-len(after)+1)
	}
	return strings.Repeat(" ", dots)
}
