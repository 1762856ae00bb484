package funcs

import (
	"slices"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// startLine counts the line that token i starts, and ends the statement before it
// if that is sure to be over. Statements that share a line are taken for one.
func (s *sieve) startLine(i int) {
	if opener := s.top().opener; (opener == 0 || opener == '{') && s.startsStatement(i) {
		s.endStatement(i)
	}
	now := &s.top().now
	now.own.Lines++
	now.all.Lines++
}

func (s *sieve) startsStatement(i int) bool {
	now, t, before := &s.top().now, s.tokens[i], s.token(i-1)
	if t.Kind != lex.Ident && t.Kind != lex.Keyword && t.Code != '@' && t.Code != '#' {
		return false
	}
	ended := before.Code == ';' || before.Code == '}'
	return ended && !s.goesOn[string(t.Text(s.src))] && (!now.hasDo || s.of[t.Code] != cueLoop)
}

// declaresType reports whether the tokens before a block make it the body of a
// class or the like, and cannot be the signature of a function.
func (s *sieve) declaresType(from, to int) bool {
	const longest = 200
	found, parens := false, 0
	for _, t := range s.tokens[from:min(to, from+longest)] {
		switch {
		case t.Code == '(':
			parens++
			found = false
		case t.Code == ')':
			parens--
		case parens > 0:
		case s.isOfFunction(t), t.Code == ':' && !found: // a result type, or C#'s where T : class
			return false
		default:
			found = found || slices.Contains(s.types, string(t.Text(s.src)))
		}
	}
	return found && to-from <= longest
}

func (s *sieve) isOfFunction(t lex.Token) bool {
	return t.Code == '{' || s.of[t.Code] >= cueClosure || s.lang == syntax.Rust && t.Is(s.src, "fn")
}
