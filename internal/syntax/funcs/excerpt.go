package funcs

import (
	"bytes"
	"cmp"
	"slices"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// source is a file's code.
type source struct {
	lang   syntax.Language
	src    []byte
	tokens []lex.Token
}

// excerpt is the part of a source that has to be parsed, on its original lines.
type excerpt struct {
	source
	text   []byte
	pieces []piece // what the text is made of, in order
	cuts   []span  // the declarations that it lacks
	line   int32   // that the text has reached
}

// piece is a run of bytes, by its offsets in the excerpt and in the source.
type piece struct{ at, from int }

func (s source) whole() *excerpt { return &excerpt{source: s, text: s.src, pieces: []piece{{}}} }

// excerpt has no text if no function can be over the limits.
func (s source) excerpt(limits Metrics) (*excerpt, error) {
	cues := cuesOf(s.lang)
	if cues == nil {
		return s.whole(), nil
	}
	cuts, err := sift(cues, s, limits)
	kept := len(s.tokens)
	for _, cut := range cuts {
		kept -= cut.to - cut.from
	}
	if err != nil || kept == 0 {
		return new(excerpt), err
	}
	e, done := &excerpt{source: s, cuts: cuts, line: 1}, 0
	for _, cut := range cuts {
		e.copy(s.tokens[done:cut.from])
		e.copyDirectives(s.tokens[cut.from:cut.to])
		done = cut.to
	}
	e.copy(s.tokens[done:])
	e.text = append(e.text, '\n')
	return e, nil
}

func (e *excerpt) copy(tokens []lex.Token) {
	if len(tokens) == 0 {
		return
	}
	first, last := tokens[0], tokens[len(tokens)-1]
	for ; e.line < first.Line; e.line++ {
		e.text = append(e.text, '\n')
	}
	from := len(bytes.TrimRight(e.src[:first.Start], " \t")) // which parts it from a token on its line
	e.pieces = append(e.pieces, piece{len(e.text), from})
	e.text = append(e.text, e.src[from:last.End]...)
	e.line = e.endLine(last)
}

// copyDirectives keeps each #if with its #endif.
func (e *excerpt) copyDirectives(tokens []lex.Token) {
	if e.lang != syntax.CSharp {
		return
	}
	for i, t := range tokens {
		if t.Kind == lex.Directive {
			e.copy(tokens[i : i+1])
		}
	}
}

func (s source) endLine(t lex.Token) int32 {
	if t.Kind != lex.String && t.Kind != lex.Directive {
		return t.Line
	}
	return t.Line + int32(bytes.Count(t.Text(s.src), []byte("\n")))
}

// origin turns an offset in the excerpt into one in the source.
func (e *excerpt) origin(offset int) int {
	after, _ := slices.BinarySearchFunc(e.pieces, offset+1, func(p piece, offset int) int { return p.at - offset })
	p := e.pieces[max(after-1, 0)]
	return offset - p.at + p.from
}

// tokenAt returns the index of the first token that starts at or after an offset in the source.
func (s source) tokenAt(offset int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, offset, func(t lex.Token, offset int) int { return int(t.Start) - offset })
	return i
}

// extent returns a function's tokens.
func (e *excerpt) extent(fn *Function) span {
	return span{e.tokenAt(e.origin(fn.start)), e.tokenAt(e.origin(fn.end-1) + 1)}
}

// countLines counts a function's own lines of code. It reports false if some of
// the body was cut, which means that the sieve has cleared the function.
func (e *excerpt) countLines(fn *Function) bool {
	own, body := e.extent(fn), e.tokenAt(e.origin(fn.body))
	cut, _ := slices.BinarySearchFunc(e.cuts, body, func(cut span, at int) int { return cut.from - at })
	if own.from >= own.to || cut < len(e.cuts) && e.cuts[cut].from < own.to {
		return false
	}
	fn.Lines = 1
	for _, part := range e.ownSpans(fn) {
		for i := part.from; i < part.to; i++ {
			if e.tokens[i].First {
				fn.Lines++
			}
		}
	}
	return true
}

// complete sets what only a function that is reported needs.
func (e *excerpt) complete(fn *Function) {
	const little = 4
	own, body := e.extent(fn), e.tokenAt(e.origin(fn.body))
	fn.Name = cmp.Or(fn.Name, fn.scope.qualified())
	fn.EndLine = int(e.endLine(e.tokens[own.to-1])) // Python's grammar takes in the comments that follow
	fn.Forwards = fn.Statements <= little && len(fn.apart) == 0 && e.widestCall(span{body, own.to}) >= fn.Params-1
	spans := e.ownSpans(fn)
	lastBody := min(body, len(e.tokens)-1) // a body that did not parse may lie past the last token
	fn.Identity, fn.Shape = e.identify(spans, lastBody)
	if body > lastBody {
		fn.Shape = 0
	}
	fn.BodyLine = int(e.tokens[lastBody].Line)
}

// ownSpans returns a function's tokens after the first, without the functions that are scored apart.
func (e *excerpt) ownSpans(fn *Function) []span {
	var spans []span
	rest := e.extent(fn)
	rest.from++
	for _, inner := range fn.apart {
		apart := e.extent(inner)
		spans = append(spans, span{rest.from, apart.from})
		rest.from = apart.to
	}
	return append(spans, rest)
}

// widestCall returns the most values that one pair of parentheses holds.
func (s source) widestCall(within span) (widest int) {
	var open []int // the values in each bracket so far
	for i := within.from; i < within.to; i++ {
		switch code, last := s.tokens[i].Code, len(open)-1; {
		case code == '(' || code == '[' || code == '{':
			open = append(open, 1)
		case last < 0:
		case code == ',':
			open[last]++
		case code == ')':
			widest, open = max(widest, open[last]), open[:last]
		case code == ']' || code == '}':
			open = open[:last]
		}
	}
	return widest
}
