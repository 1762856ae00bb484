package chains

import (
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// tokens are one example. Positions outside it hold empty tokens.
type tokens struct {
	source  string
	list    []lex.Token
	first   int         // the page's line on which it starts
	partner map[int]int // of each opening bracket that is closed
}

// hiddenLine is rustdoc's mark for a line that is compiled and not shown.
var hiddenLine = pattern.Lazy(`(?m)^[ \t]*#(?: |$)`)

func tokenize(lang syntax.Language, fence *document.Block) tokens {
	t := tokens{source: hiddenLine().ReplaceAllString(fence.Text, ""), first: fence.TextLine(0), partner: map[int]int{}}
	t.list = lex.Append(nil, lang, []byte(t.source))
	var open []int
	for at, token := range t.list {
		switch {
		case token.Code == '(' || token.Code == '[' || token.Code == '{':
			open = append(open, at)
		case len(open) > 0 && (token.Code == ')' || token.Code == ']' || token.Code == '}'):
			t.partner[open[len(open)-1]], open = at, open[:len(open)-1]
		}
	}
	return t
}

func (t *tokens) text(at int) string {
	if at < 0 || at >= len(t.list) {
		return ""
	}
	return t.source[t.list[at].Start:t.list[at].End]
}

func (t *tokens) isName(at int) bool {
	return at >= 0 && at < len(t.list) && t.list[at].Kind == lex.Ident
}

func (t *tokens) line(at int) int { return t.first + int(t.list[at].Line) - 1 }

// next returns the first of the words from a token on, or the position itself if none is near.
func (t *tokens) next(from int, words ...string) int {
	const reach = 200
	for at := from; at < min(from+reach, len(t.list)); at++ {
		for _, word := range words {
			if t.text(at) == word {
				return at
			}
		}
	}
	return from
}

// pastTypeArguments returns the position after <...>, if that starts at the token.
func (t *tokens) pastTypeArguments(from int) int {
	const reach = 60
	depth := 0
	for at := from; t.text(from) == "<" && at < from+reach && t.text(at) != ";"; at++ {
		if depth += strings.Count(t.text(at), "<") - strings.Count(t.text(at), ">"); depth <= 0 {
			return at + 1
		}
	}
	return from
}

// items returns where each item starts in the brackets that open at the token. It is
// not exact if something is left out, or if a comma may not be a separator.
func (t *tokens) items(open int) (starts []int, exact bool) {
	end := t.partner[open]
	inside := t.source[t.list[open].End:t.list[end].Start]
	exact = !strings.Contains(inside, "/*") && !strings.Contains(inside, "…") && (end > open+1 || strings.TrimSpace(inside) == "")
	for at := open + 1; at < end; at = max(at, t.partner[at]) + 1 {
		if at == open+1 || t.text(at-1) == "," {
			starts = append(starts, at)
		}
		if text := t.text(at); text == "<" || text == "|" || strings.HasPrefix(text, "..") || text == "." && t.text(at+1) == "." {
			exact = false
		}
	}
	return starts, exact
}
