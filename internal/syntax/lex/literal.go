package lex

import (
	"bytes"
	"strings"
)

// special reads a token whose first character does not tell its kind.
func (s *scanner) special(i int) int {
	c := s.src[i]
	if c == '.' {
		return s.dot(i)
	}
	if end := s.commentEnd(i); end > 0 {
		return s.comment(i, end)
	}
	if s.own != nil {
		if next := s.own(s, i); next > 0 {
			return next
		}
	}
	switch {
	case c == '"' || c == '\'':
		return s.span(String, i, s.closing(i+1, quoting{end: string(s.src[i : i+1])}, 0))
	case c == '#' && s.preprocessor && s.first:
		return s.span(Directive, i, s.directiveEnd(i))
	case c == '\\' && s.at(i+1) == '\n':
		s.line++
		return i + 2
	}
	return s.operator(i)
}

func (s *scanner) dot(i int) int {
	if before := s.at(i - 1); isDigit(s.at(i+1)) && !s.inWord[before] && before != ')' && before != ']' {
		return s.number(i)
	}
	return s.operator(i)
}

// commentEnd returns the end of the comment at i, or zero if there is none.
func (s *scanner) commentEnd(i int) int {
	switch c, next := s.src[i], s.at(i+1); {
	case c == '#' && s.hashComments && (next != '[' || s.noSlashComments):
		return s.lineCommentEnd(i)
	case c != '/' || s.noSlashComments:
		return 0
	case next == '/':
		return s.lineCommentEnd(i)
	case next != '*':
		return 0
	case s.nestedComments:
		return s.nestedCommentEnd(i)
	}
	return s.past(i+2, "*/")
}

func (s *scanner) lineCommentEnd(i int) int {
	if !s.hashComments || s.noSlashComments {
		return s.lineEnd(i)
	}
	// Only PHP has both kinds of comment, and there a closing tag ends one too.
	for i < len(s.src) && s.src[i] != '\n' && !s.has(i, "?>") {
		i++
	}
	return i
}

func (s *scanner) nestedCommentEnd(i int) int {
	for depth := 0; i < len(s.src); i++ {
		if s.has(i, "/*") {
			depth++
			i++
		} else if s.has(i, "*/") {
			if i++; depth == 1 {
				return i + 1
			}
			depth--
		}
	}
	return len(s.src)
}

// directiveEnd stops before a comment that runs to the end of the line or past it.
func (s *scanner) directiveEnd(i int) int {
	end := i
	for i < len(s.src) && s.src[i] != '\n' && !s.has(i, "//") {
		switch c := s.src[i]; {
		case s.has(i, "/*"):
			i = s.past(i+2, "*/")
		case c == '\\':
			i += 2
		case c == '"':
			i = s.closing(i+1, quoting{end: `"`}, 0)
			end = i
		case isSpace(c):
			i++
		default:
			i++
			end = i
		}
	}
	return end
}

// quoting describes one form of string.
type quoting struct {
	end   string
	open  byte   // nests, as in Ruby's %w(a (b))
	hole  string // opens an interpolation, which "}" closes
	raw   bool   // a backslash is no escape
	lines bool   // may hold line ends; otherwise an unclosed string stops at one
}

// maxHoles bounds the recursion through strings in interpolations in strings.
const maxHoles = 16

// closing returns the offset after a string whose content starts at i.
func (s *scanner) closing(i int, q quoting, holes int) int {
	for depth := 0; i < len(s.src); i++ {
		switch c := s.src[i]; {
		case s.inProse[c]:
		case c == '\\' && !q.raw:
			i++
		case c == q.end[0] && s.has(i, q.end):
			if depth--; depth < 0 {
				return i + len(q.end)
			}
		case c == '\n' && !q.lines:
			return i
		case c == q.open && c != 0:
			depth++
		case q.hole != "" && s.has(i, q.hole) && holes < maxHoles:
			i = s.holeEnd(i+len(q.hole), q, holes+1) - 1
		}
	}
	return len(s.src)
}

func (s *scanner) holeEnd(i int, q quoting, holes int) int {
	if q.hole == "{" && s.at(i) == '{' { // doubled, it stands for itself
		return i + 1
	}
	for depth := 0; i < len(s.src); i++ {
		switch c := s.src[i]; {
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i + 1
		case c == '}':
			depth--
		case c == '\n' && !q.lines, len(q.end) > 1 && s.has(i, q.end) && q.hole == "{":
			return i
		case c == '"' && s.at(i-1) != '$':
			i = s.closing(i+1, quoting{end: `"`, hole: strings.TrimPrefix(q.hole, "{")}, holes) - 1
		case c == '\'' && s.at(i-1) != '$':
			i = s.closing(i+1, quoting{end: "'"}, holes) - 1
		}
	}
	return len(s.src)
}

// quoted emits the string that starts at start and has its content from body.
func (s *scanner) quoted(start, body int, q quoting) int {
	return s.span(String, start, s.closing(body, q, 0))
}

func (s *scanner) golang(i int) int {
	if s.src[i] != '`' {
		return 0
	}
	return s.span(String, i, s.past(i+1, "`"))
}

func (s *scanner) java(i int) int {
	if !s.has(i, `"""`) {
		return 0
	}
	return s.quoted(i, i+3, quoting{end: `"""`, lines: true})
}

func (s *scanner) kotlin(i int) int {
	switch {
	case s.has(i, `"""`):
		return s.span(String, i, s.repeats(s.closing(i+3, quoting{end: `"""`, hole: "${", raw: true, lines: true}, 0), '"'))
	case s.src[i] == '"':
		return s.quoted(i, i+1, quoting{end: `"`, hole: "${", lines: true})
	case s.src[i] == '`':
		return s.span(Ident, i, s.closing(i+1, quoting{end: "`", raw: true}, 0))
	}
	return 0
}

func (s *scanner) python(i int) int {
	if s.src[i] != '"' && s.src[i] != '\'' {
		return 0
	}
	return s.pythonString(i, i, "")
}

func (s *scanner) pythonPrefixed(start, quote int) int {
	prefix := s.src[start:quote]
	if len(prefix) > 2 || len(bytes.Trim(prefix, "rRbBuUfFtT")) > 0 {
		return 0
	}
	if bytes.ContainsAny(prefix, "fFtT") {
		return s.pythonString(start, quote, "{")
	}
	return s.pythonString(start, quote, "")
}

func (s *scanner) pythonString(start, quote int, hole string) int {
	end := `"""`
	if s.src[quote] == '\'' {
		end = "'''"
	}
	if !s.has(quote, end) {
		end = end[:1]
	}
	if len(end) == 3 {
		hole = "" // no interpolation hides three quotes in practice
	}
	return s.quoted(start, quote+len(end), quoting{end: end, hole: hole, lines: len(end) == 3})
}

func (s *scanner) rust(i int) int {
	switch s.src[i] {
	case '"':
		return s.quoted(i, i+1, quoting{end: `"`, lines: true})
	case '\'':
		if end := s.wordEnd(i + 1); end > i+1 && s.at(end) != '\'' { // a lifetime or a label
			return s.span(Ident, i, end)
		}
	}
	return 0
}

func (s *scanner) rustPrefixed(start, end int) int {
	switch string(s.src[start:end]) {
	case "b", "c":
		if quote := s.src[end]; quote != '#' {
			return s.quoted(start, end+1, quoting{end: string(s.src[end : end+1]), lines: quote == '"'})
		}
	case "r", "br", "cr":
		quote := s.repeats(end, '#')
		if s.at(quote) == '"' {
			return s.span(String, start, s.past(quote+1, `"`+string(s.src[end:quote])))
		}
		if quote == end+1 { // a raw identifier
			return s.span(Ident, start, s.wordEnd(quote))
		}
	}
	return 0
}

func (s *scanner) cPrefixed(start, quote int) int {
	const maxDelimiter = 16
	switch string(s.src[start:quote]) {
	case "L", "u", "U", "u8":
		return s.quoted(start, quote+1, quoting{end: string(s.src[quote : quote+1])})
	case "R", "LR", "uR", "UR", "u8R":
		head := s.src[quote+1 : min(quote+2+maxDelimiter, len(s.src))]
		if delimiter, _, ok := bytes.Cut(head, []byte("(")); ok && s.src[quote] == '"' {
			return s.span(String, start, s.past(quote+len(delimiter)+2, ")"+string(delimiter)+`"`))
		}
	}
	return 0
}

func (s *scanner) csharp(start int) int {
	q, i := quoting{end: `"`}, start
	for ; i < start+4 && (s.at(i) == '$' || s.at(i) == '@'); i++ {
		if q.lines = true; s.src[i] == '$' {
			q.hole = "{"
		} else {
			q.raw = true
		}
	}
	body := i + 1
	switch {
	case s.at(i) != '"' && q.raw && s.inWord[s.at(i)]:
		return s.span(Ident, start, s.wordEnd(i))
	case s.at(i) != '"':
		return 0
	case !q.raw && s.has(i, `"""`):
		body = s.repeats(i, '"')
		return s.span(String, start, s.past(body, string(s.src[i:body])))
	}
	end := s.closing(body, q, 0)
	for q.raw && s.at(end) == '"' { // a doubled quote
		end = s.closing(end+1, q, 0)
	}
	return s.span(String, start, end)
}
