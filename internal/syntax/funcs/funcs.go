// Package funcs finds the functions in source and measures their complexity.
//
// Each language is reduced to one outline of [Block] values, which one scorer
// counts, so that the rules are the same everywhere. Go, Python, JavaScript and
// TypeScript are read from their tokens, many times as fast as a parser would. The
// parsers take the other languages, and any file that a [reader] cannot follow.
package funcs

import (
	"fmt"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Metrics are the measures of one function, or the limits on them.
type Metrics struct {
	Cognitive, Cyclomatic, Nesting int
	Lines                          int // of code, without the functions in it that stand apart
	Params                         int
}

// Over reports whether any of the metrics is above its limit.
func (m Metrics) Over(limits Metrics) bool {
	return m.Cognitive > limits.Cognitive || m.Cyclomatic > limits.Cyclomatic || m.Nesting > limits.Nesting ||
		m.Lines > limits.Lines || m.Params > limits.Params
}

// Function is a function, a method or a closure that is scored on its own.
type Function struct {
	Metrics
	Identity
	Name          string // qualified by what surrounds it, and free of line numbers
	Line, EndLine int
	BodyLine      int // where its signature ends
	Body          *Block
	Shape         uint64 // a hash of its own code, which layout, comments and its name do not affect

	Statements int  // outside any switch
	Optional   int  // the parameters that a caller may leave out or must pass by name
	Forwards   bool // it does little but pass its parameters on
	Imposed    bool // it is a constructor, or its signature is inherited
	Test       bool // it is a test that stands beside the code, as in Rust
	Partial    bool // some of its control flow did not parse

	alone            bool        // it has a name or is returned, so no other function absorbs it
	start, body, end int         // offsets
	apart            []*Function // the outermost functions in it that are scored on their own

	scope    nameScope // stands in for Name while a reader is at work
	passedAt int       // the token that opens the arguments among which a reader found it
}

// Options say which functions are wanted and how they are counted.
type Options struct {
	Limits          Metrics
	SkipErrorChecks bool // Go's plain `if err != nil` counts for nothing
}

// SyntaxError says that source was measured only as far as it parsed.
type SyntaxError struct{ Line int }

func (e SyntaxError) Error() string {
	return fmt.Sprintf("line %d does not parse; the functions near it may be missed", e.Line)
}

// maxBrackets is how deep brackets may nest.
const maxBrackets = 1000

var errTooDeep = fmt.Errorf("nested more than %d deep", maxBrackets)

// outline is a file reduced to its blocks.
type outline struct {
	file      *Block
	errorLine int
}

// Find returns the functions that are over a limit, outer ones first. They are
// valid beside a [SyntaxError]; any other error says that text is past a limit.
func Find(lang syntax.Language, text []byte, opts Options) ([]*Function, error) {
	buffer := lex.Borrow(lang, text)
	defer buffer.Release()
	return FindIn(lang, text, buffer.Tokens, opts)
}

// FindIn is [Find] for a caller that has the tokens of text. It may write past their end.
func FindIn(lang syntax.Language, text []byte, tokens []lex.Token, opts Options) ([]*Function, error) {
	return findWith(new(arena), lang, text, tokens, opts)
}

// Borrow is [FindIn] for a caller that needs the functions only until it calls release.
func Borrow(lang syntax.Language, text []byte, tokens []lex.Token, opts Options) (found []*Function, release func(), err error) {
	memory, _ := arenas.Get().(*arena)
	found, err = findWith(memory, lang, text, tokens, opts)
	return found, memory.release, err
}

func findWith(memory *arena, lang syntax.Language, text []byte, tokens []lex.Token, opts Options) ([]*Function, error) {
	text, lang = lex.Scripts(lang, text)
	code := source{lang, text, tokens}
	if !hasReader(lang) {
		e, err := code.excerpt(opts.Limits)
		if err != nil || len(e.text) == 0 {
			return nil, err
		}
		return e.parse(opts)
	}
	if file, ok := code.read(memory, opts.SkipErrorChecks); ok {
		return code.whole().over(file, opts.Limits), nil
	}
	if nestsTooDeep(code.tokens) {
		return nil, errTooDeep
	}
	return code.whole().parse(opts)
}

// Follows reports whether the language has a reader, and that finds no syntax error. It may write past the tokens' end.
func Follows(lang syntax.Language, text []byte, tokens []lex.Token) bool {
	if !hasReader(lang) {
		return false
	}
	memory, _ := arenas.Get().(*arena)
	defer memory.release()
	_, ok := source{lang, text, tokens}.read(memory, false)
	return ok
}

func nestsTooDeep(tokens []lex.Token) bool {
	open := 0
	for _, t := range tokens {
		switch t.Code {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
		if open >= maxBrackets {
			return true
		}
	}
	return false
}

// parse is [Find] by way of a parser.
func (e *excerpt) parse(opts Options) (found []*Function, err error) {
	var o outline
	if e.lang == syntax.Go {
		o = outlineGo(e.text, opts.SkipErrorChecks)
	} else if o, err = outlineTree(e.lang, e.text); err != nil {
		return nil, err
	}
	if o.errorLine > 0 {
		err = SyntaxError{o.errorLine}
	}
	return e.over(o.file, opts.Limits), err
}

// over scores the functions of a file, and completes those that are over a limit.
func (e *excerpt) over(file *Block, limits Metrics) (found []*Function) {
	for _, fn := range score(file, e.lang == syntax.Go) {
		// Counting the lines of code takes a pass over the tokens, and there are no more of them than lines.
		fn.Lines = fn.EndLine - fn.Line + 1
		if fn.Over(limits) && e.countLines(fn) && fn.Over(limits) {
			e.complete(fn)
			found = append(found, fn)
		}
	}
	return found
}
