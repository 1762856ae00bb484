// Package funcs finds the functions in source and measures their complexity.
//
// Each language is reduced to one outline of [Block] values, which one scorer
// counts, so that the rules are the same everywhere.
package funcs

import (
	"fmt"
	"sync"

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

// outline is a file reduced to its blocks.
type outline struct {
	file      *Block
	errorLine int
}

// buffers hold tokens, which take several times the room of their text.
var buffers = sync.Pool{New: func() any { return new([]lex.Token) }}

// Find returns the functions that are over a limit, outer ones first. They are
// valid beside a [SyntaxError]; any other error says that text is past a limit.
func Find(lang syntax.Language, text []byte, opts Options) ([]*Function, error) {
	text, lang = lex.Scripts(lang, text)
	tokens, _ := buffers.Get().(*[]lex.Token)
	defer buffers.Put(tokens)
	*tokens = lex.Append((*tokens)[:0], lang, text)
	e, err := source{lang, text, *tokens}.excerpt(opts.Limits)
	if err != nil || len(e.text) == 0 {
		return nil, err
	}
	return e.find(opts)
}

func (e *excerpt) find(opts Options) (over []*Function, err error) {
	var o outline
	if e.lang == syntax.Go {
		o = outlineGo(e.text, opts.SkipErrorChecks)
	} else if o, err = outlineTree(e.lang, e.text); err != nil {
		return nil, err
	}
	for _, fn := range score(o.file, e.lang == syntax.Go) {
		if e.measure(fn) && fn.Over(opts.Limits) {
			body := min(e.tokenAt(e.origin(fn.body)), len(e.tokens)-1)
			fn.Identity, fn.BodyLine = e.identify(e.ownSpans(fn), body), int(e.tokens[body].Line)
			over = append(over, fn)
		}
	}
	if o.errorLine > 0 {
		err = SyntaxError{o.errorLine}
	}
	return over, err
}
