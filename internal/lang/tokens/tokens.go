// Package tokens is a cursor over the lexer's output, for the readers that need no syntax tree.
package tokens

import (
	"bytes"
	"iter"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// List is the tokens of a source text. Its methods take positions, which may lie outside it.
type List struct {
	Source []byte
	Tokens []lex.Token

	closers []int32 // for an opening bracket, the position of its partner; 0 if it has none
}

// Span is the positions from Start up to End.
type Span struct{ Start, End int }

// Empty reports whether the span holds no token.
func (s Span) Empty() bool { return s.End <= s.Start }

// Of cuts source into tokens, without comments.
func Of(language syntax.Language, source []byte) *List {
	const bytesPerToken = 6 // about, in ordinary code
	return &List{Source: source, Tokens: lex.Append(make([]lex.Token, 0, len(source)/bytesPerToken+4), language, source)}
}

// All spans the whole list.
func (l *List) All() Span { return Span{0, len(l.Tokens)} }

// At returns a token, or the zero one.
func (l *List) At(i int) lex.Token {
	if uint(i) < uint(len(l.Tokens)) {
		return l.Tokens[i]
	}
	return lex.Token{}
}

// Text returns the source of a token.
func (l *List) Text(i int) string { return string(l.At(i).Text(l.Source)) }

// Slice returns the source of a span, with any comments within it.
func (l *List) Slice(s Span) string {
	if s.End = min(s.End, len(l.Tokens)); s.Empty() {
		return ""
	}
	return string(l.Source[l.At(s.Start).Start:l.At(s.End-1).End])
}

// OneLine returns the source of a span on one line, without comments.
func (l *List) OneLine(s Span) string {
	var line []byte
	for i := s.Start; i < s.End; i++ {
		t, before := l.At(i), l.At(i-1)
		closesList := t.First && l.Nesting(i) < 0
		switch {
		case i == s.Start || before.End == t.Start:
		case closesList:
			line = bytes.TrimSuffix(line, []byte(","))
		case !t.First || l.Nesting(i-1) <= 0:
			line = append(line, ' ')
		}
		line = append(line, t.Text(l.Source)...)
	}
	return string(line)
}

// Is reports whether a token reads one of the texts.
func (l *List) Is(i int, texts ...string) bool {
	own := l.At(i).Text(l.Source)
	for _, text := range texts {
		// Most texts are marks of one byte, which the first comparison settles without a call.
		if len(own) == len(text) && (text == "" || own[0] == text[0] && string(own) == text) {
			return true
		}
	}
	return false
}

// Reads reports whether the tokens from i on read the texts, in order.
func (l *List) Reads(i int, texts ...string) bool {
	for n, text := range texts {
		if !l.At(i+n).Is(l.Source, text) {
			return false
		}
	}
	return true
}

// IsIdent reports whether a token is a name.
func (l *List) IsIdent(i int) bool { return l.At(i).Kind == lex.Ident }

// IsWord reports whether a token is a name or a keyword.
func (l *List) IsWord(i int) bool { return l.IsIdent(i) || l.At(i).Kind == lex.Keyword }

// IsString reports whether a token is a string.
func (l *List) IsString(i int) bool { return l.At(i).Kind == lex.String }

// Unquote returns the source of a token without its quotes.
func (l *List) Unquote(i int) string { return string(bytes.Trim(l.At(i).Text(l.Source), "\"'`")) }

// Line returns the line on which a token starts.
func (l *List) Line(i int) int { return int(l.At(i).Line) }

// EndLine returns the line on which a token ends.
func (l *List) EndLine(i int) int {
	return l.Line(i) + bytes.Count(l.At(i).Text(l.Source), []byte("\n"))
}

// Column returns the column at which a token starts, in bytes from 1.
func (l *List) Column(i int) int { return syntax.Column(l.Source, int(l.At(i).Start)) }

// Skip returns the position after any run of these words.
func (l *List) Skip(i int, texts ...string) int {
	for l.Is(i, texts...) {
		i++
	}
	return i
}

// Nesting returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func (l *List) Nesting(i int) int {
	switch l.At(i).Code {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// Next returns the position after a token or, if it opens a bracket, after the
// closing one. A bracket that is never closed runs to the end.
func (l *List) Next(i int) int {
	if l.Nesting(i) <= 0 {
		return i + 1
	}
	if l.Closed(i) {
		return int(l.closers[i]) + 1
	}
	return len(l.Tokens)
}

// Closed reports whether a token opens a bracket that another closes.
func (l *List) Closed(i int) bool {
	if l.closers == nil {
		l.pairBrackets()
	}
	return l.Nesting(i) > 0 && l.closers[i] > 0
}

// pairBrackets pairs each kind of bracket apart, so that a stray parenthesis does not unpair the braces around it.
func (l *List) pairBrackets() {
	l.closers = make([]int32, len(l.Tokens))
	var open [3][]int32
	for i, t := range l.Tokens {
		nesting := l.Nesting(i)
		if nesting == 0 {
			continue
		}
		stack := &open[bytes.IndexByte([]byte("()[]{}"), byte(t.Code))/2]
		if last := len(*stack) - 1; nesting > 0 {
			*stack = append(*stack, int32(i))
		} else if last >= 0 {
			l.closers[(*stack)[last]] = int32(i)
			*stack = (*stack)[:last]
		}
	}
}

// Inside spans what a bracket encloses. It is empty for any other token.
func (l *List) Inside(open int) Span { return Span{open + 1, max(open+1, l.Next(open)-1)} }

// Find returns the first of the texts in the span that no bracket encloses, or the span's end.
func (l *List) Find(s Span, texts ...string) int {
	for i := s.Start; i < s.End; i = l.Next(i) {
		if l.Is(i, texts...) {
			return i
		}
	}
	return s.End
}

// Split yields the parts of a span between the separators that no bracket encloses, but for empty ones.
func (l *List) Split(s Span, separator string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for start := s.Start; start < s.End; {
			end := l.Find(Span{start, s.End}, separator)
			if end > start && !yield(Span{start, end}) {
				return
			}
			start = end + 1
		}
	}
}

// Argument returns the value of name = value among the arguments in the bracket at open.
func (l *List) Argument(open int, name string) Span {
	for argument := range l.Split(l.Inside(open), ",") {
		if l.Reads(argument.Start, name, "=") {
			return Span{argument.Start + 2, argument.End}
		}
	}
	return Span{}
}

// Strings returns the contents of the strings in a span.
func (l *List) Strings(s Span) []string {
	var found []string
	for i := s.Start; i < s.End; i++ {
		if l.IsString(i) {
			found = append(found, l.Unquote(i))
		}
	}
	return found
}
