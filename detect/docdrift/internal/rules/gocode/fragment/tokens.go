package fragment

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

type lexeme struct {
	kind       token.Token
	start, end int
	line       int // from 0
}

// scan lists the tokens of text, the last of which is EOF.
func scan(text string) []lexeme {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	var tokens []lexeme
	for {
		pos, kind, literal := s.Scan()
		at := file.PositionFor(pos, false)
		if literal == "" {
			literal = kind.String()
		}
		tokens = append(tokens, lexeme{kind, at.Offset, min(len(text), at.Offset+len(literal)), at.Line - 1})
		if kind == token.EOF {
			return tokens
		}
	}
}

func (t lexeme) is(kinds ...token.Token) bool { return slices.Contains(kinds, t.kind) }

// mend rewrites elisions and bracketed lists as Go, keeping every line in its place.
func mend(text string) string {
	text = strings.NewReplacer("…", "...", "//line ", "// line ", "/*line ", "/* line ").Replace(text)
	tokens := slices.Insert(scan(text), 0, lexeme{kind: token.SEMICOLON})
	var mended strings.Builder
	done := 0
	for i := 1; i < len(tokens)-1; i++ {
		if with, end := replacement(tokens[i-1:]); with != "" && tokens[i].start >= done {
			mended.WriteString(text[done:tokens[i].start] + with)
			done = end
		}
	}
	return mended.String() + text[done:]
}

// replacement returns what to write for the text from the second token to end, if anything.
func replacement(tokens []lexeme) (with string, end int) {
	before, t, after := tokens[0], tokens[1], tokens[2]
	if t.kind == token.LBRACK && before.is(token.LPAREN, token.COMMA, token.COLON) && after.kind == token.STRING {
		rest := slices.IndexFunc(tokens[2:], func(t lexeme) bool { return !t.is(token.STRING, token.COMMA) })
		if closer := tokens[2+rest]; closer.kind == token.RBRACK && closer.line == t.line {
			return List + "{}", closer.end
		}
	}
	alone := after.line > t.line || after.is(token.RPAREN, token.RBRACE, token.COMMA, token.SEMICOLON, token.EOF)
	switch {
	case t.kind != token.ELLIPSIS || !alone:
		return "", 0
	case before.line == t.line && before.is(token.ASSIGN, token.DEFINE, token.COLON, token.RETURN):
		return Unknown, t.end
	case before.line == t.line && !before.is(token.LPAREN, token.LBRACE, token.COMMA, token.SEMICOLON):
		return "", 0
	case after.kind == token.COMMA && after.line == t.line:
		return Elision, after.end
	}
	return Elision, t.end
}

// split cuts text into its top-level pieces, and closes the last if it is left open.
func split(text string) []piece {
	closers := map[token.Token]string{token.LPAREN: ")", token.LBRACE: "\n}", token.LBRACK: "]"}
	var pieces []piece
	var open []string
	tokens := scan(text)
	first, header := 0, false // the header of an if, for or switch has semicolons of its own
	for i, t := range tokens {
		switch {
		case closers[t.kind] != "":
			open = append(open, closers[t.kind])
		case t.is(token.RPAREN, token.RBRACE, token.RBRACK) && len(open) > 0:
			open = open[:len(open)-1]
		case t.is(token.IF, token.FOR, token.SWITCH):
			header = true
		case t.kind == token.EOF, t.kind == token.SEMICOLON && len(open) == 0 && (!header || !strings.HasPrefix(text[t.start:], ";")):
			if start := tokens[first]; first < i {
				slices.Reverse(open)
				pieces = append(pieces, piece{start.kind, start.line, strings.TrimRight(text[start.start:t.start], " \t") + strings.Join(open, "")})
			}
			first, header = i+1, false
		}
	}
	return pieces
}
