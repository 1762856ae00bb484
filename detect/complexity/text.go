package complexity

import (
	"bytes"
	"slices"
	"sync"

	"audit/internal/syntax"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/lex"
)

// text is the file of the functions on trial, each view of it made at most once.
type text struct {
	language syntax.Language
	source   []byte
	lines    func() [][]byte
	words    func() map[string]bool // those with a number, up to its end
	tokens   []lex.Token

	// Functions are tried one after the other, so only the latest one's variables are kept.
	latest    *funcs.Function
	variables map[string]*lineRange
}

// lineRange is the first and the last line on which a name stands.
type lineRange struct{ first, last int32 }

func textOf(language syntax.Language, source []byte, tokens []lex.Token) *text {
	return &text{
		language: language, source: source, tokens: tokens,
		lines: sync.OnceValue(func() [][]byte { return bytes.Split(source, []byte("\n")) }),
		words: sync.OnceValue(func() map[string]bool {
			words := map[string]bool{}
			for _, word := range numberedWord().FindAll(source, -1) {
				words[string(word)] = true
			}
			return words
		}),
	}
}

// between returns the tokens on the lines from first to last.
func (x *text) between(first, last int) []lex.Token {
	at := func(line int) int {
		i, _ := slices.BinarySearchFunc(x.tokens, line, func(t lex.Token, line int) int { return int(t.Line) - line })
		return i
	}
	return x.tokens[at(first):at(max(first, last+1))]
}

// says reports whether one of the words stands by itself in the block, outside its closures.
func (t trial) says(b *funcs.Block, words ...string) bool {
	tokens := t.file.between(b.Line, b.EndLine)
	for i, token := range tokens {
		if token.Kind != lex.Keyword && token.Kind != lex.Ident || i > 0 && tokens[i-1].Code == '.' {
			continue
		}
		line := int(token.Line)
		inClosure := func(inner *funcs.Block) bool {
			// A Ruby block returns and yields for the method around it.
			return inner.Kind == funcs.Closure && inner.Line < line && line <= inner.EndLine && t.file.language != syntax.Ruby
		}
		isWord := func(word string) bool { return token.Is(t.file.source, word) }
		if slices.ContainsFunc(words, isWord) && !inClosure(b) && first(b, inClosure) == nil {
			return true
		}
	}
	return false
}

// isPinned reports whether the block holds a statement that means something else in another function.
func (t trial) isPinned(b *funcs.Block) bool {
	switch t.file.language {
	case syntax.Ruby:
		return t.says(b, "yield", "retry", "redo", "super")
	case syntax.Go:
		return t.says(b, "goto", "fallthrough", "yield")
	}
	return t.says(b, "yield", "co_yield")
}

// leavesEarly reports whether the block ends its function, or a round of a loop around it.
func (t trial) leavesEarly(b *funcs.Block) bool {
	if t.says(b, "return", "goto") {
		return true
	}
	isLoop := func(b *funcs.Block) bool { return b.Kind == funcs.Loop }
	return !isLoop(b) && first(b, isLoop) == nil && t.says(b, "continue")
}

// endsInReturn reports whether the block's last statement is a return, so that the
// caller can simply return what the new function does.
func (t trial) endsInReturn(b *funcs.Block) bool {
	last := b.Line
	if len(b.Inner) > 0 {
		if inner := b.Inner[len(b.Inner)-1]; inner.Kind != funcs.Logic && inner.Kind != funcs.Ternary {
			last = inner.EndLine
		}
	}
	return b.Kind != funcs.Loop && t.says(&funcs.Block{Line: last + 1, EndLine: b.EndLine}, "return")
}

// outputs returns the variables from above the block that it assigns to, and that are read after it.
func (t trial) outputs(b *funcs.Block) []string {
	tokens := t.file.between(b.Line, b.EndLine)
	var names []string
	for i := 1; i+1 < len(tokens); i++ {
		startsStatement := tokens[i].First || tokens[i-1].Code == '{' || tokens[i-1].Code == ';'
		if tokens[i].Kind != lex.Ident || !startsStatement || tokens[i-1].Code == ',' || tokens[i-1].Code == '(' {
			continue
		}
		switch string(tokens[i+1].Text(t.file.source)) {
		case "=", "+=", "-=", "|=", "++", "--":
			name := string(tokens[i].Text(t.file.source))
			if name != "err" && !slices.Contains(names, name) && t.surrounds(name, b) {
				names = append(names, name)
			}
		}
	}
	return names
}

// surrounds reports whether the function has the name both above the block and below it.
func (t trial) surrounds(name string, b *funcs.Block) bool {
	at := t.file.variablesOf(t.Function)[name]
	return at != nil && int(at.first) < b.Line && int(at.last) > b.EndLine
}

func (x *text) variablesOf(fn *funcs.Function) map[string]*lineRange {
	if x.latest == fn {
		return x.variables
	}
	x.latest, x.variables = fn, map[string]*lineRange{}
	for _, token := range x.between(fn.Line, fn.EndLine) {
		if token.Kind != lex.Ident {
			continue
		}
		if at := x.variables[string(token.Text(x.source))]; at != nil {
			at.last = token.Line
		} else {
			x.variables[string(token.Text(x.source))] = &lineRange{token.Line, token.Line}
		}
	}
	return x.variables
}

// holdsMarkup reports whether the block renders JSX.
func (t trial) holdsMarkup(b *funcs.Block) bool {
	tokens := t.file.between(b.Line, b.EndLine)
	for i := 1; i < len(tokens) && t.file.language.IsScript(); i++ {
		if a, b := tokens[i-1].Code, tokens[i].Code; a == '<' && b == '/' || a == '/' && b == '>' {
			return true
		}
	}
	return false
}

// isNamed reports whether an expression is the value of a variable or of its function,
// rather than the condition of a statement.
func (t trial) isNamed(b *funcs.Block) bool {
	return first(t.Body, func(outer *funcs.Block) bool {
		tests := outer.Kind == funcs.If || outer.Kind == funcs.ElseIf || outer.Kind == funcs.Loop
		return tests && len(outer.Inner) > 0 && outer.Inner[0] == b && b.Line <= outer.Line+1
	}) == nil
}

// areAlike reports whether two blocks differ only in names and literals.
func (t trial) areAlike(a, b *funcs.Block) bool {
	return slices.EqualFunc(t.file.between(a.Line, a.EndLine), t.file.between(b.Line, b.EndLine), func(x, y lex.Token) bool {
		return x.Code == y.Code
	})
}
