package complexity

import (
	"bytes"
	"slices"
	"sort"
	"sync"

	"audit/detect/index"
	"audit/internal/intern"
	"audit/internal/syntax"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/lex"
	"audit/internal/syntax/waiver"
)

// text is the file of the functions on trial, each view of it made at most once.
type text struct {
	language syntax.Language
	source   []byte
	lines    waiver.Lines
	words    func() map[string]bool // those with a number, up to its end
	tokens   []lex.Token

	// Functions are tried one after the other, so only the latest one's variables are kept.
	latest    *funcs.Function
	variables intern.Table
	ranges    []lineRange // of each variable
}

// lineRange is the first and the last line on which a name stands.
type lineRange struct{ first, last int32 }

func textOf(f *index.File, tokens []lex.Token) *text {
	source := f.Text()
	return &text{
		language: f.Language, source: source, tokens: tokens, lines: f.Lines,
		words: sync.OnceValue(func() map[string]bool {
			return numberedWords(intern.View(source))
		}),
	}
}

// numberedWords returns each run of letters and underscores that a number follows, with that number.
func numberedWords(source string) map[string]bool {
	isDigit := func(at int) bool { return at < len(source) && '0' <= source[at] && source[at] <= '9' }
	words, start := map[string]bool{}, 0
	for at := range len(source) {
		switch c := source[at]; {
		case c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z':
		case isDigit(at) && isDigit(at+1) && !isDigit(start):
		default:
			if isDigit(at) && !isDigit(start) {
				words[source[start:at+1]] = true
			}
			start = at + 1
		}
	}
	return words
}

// between returns the tokens on the lines from first to last.
func (x *text) between(first, last int) []lex.Token {
	rest := x.tokens[sort.Search(len(x.tokens), func(i int) bool { return int(x.tokens[i].Line) >= first }):]
	// Most blocks are short, and a search near their start stays in the processor's cache.
	reach := 1
	for reach < len(rest) && int(rest[reach].Line) <= last {
		reach *= 4
	}
	return rest[:sort.Search(min(reach, len(rest)), func(i int) bool { return int(rest[i].Line) > last })]
}

// line returns a line of the file. For one with code it spares finding where all the others start.
func (x *text) line(number int) string {
	tokens := x.between(number, number)
	if len(tokens) == 0 {
		return x.lines(number, number)
	}
	start := bytes.LastIndexByte(x.source[:tokens[0].Start], '\n') + 1
	line, _, _ := bytes.Cut(x.source[start:], []byte("\n"))
	return intern.View(line)
}

// says reports whether one of the words stands by itself in the block, outside its closures.
func (t trial) says(b *funcs.Block, words ...string) bool {
	var lengths uint64 // a bit for that of each word
	for _, word := range words {
		lengths |= 1 << len(word)
	}
	tokens := t.file.between(b.Line, b.EndLine)
	for i := range tokens {
		token := &tokens[i]
		if lengths>>uint(token.End-token.Start)&1 == 0 || !slices.Contains(words, intern.View(token.Text(t.file.source))) {
			continue
		}
		if token.Kind != lex.Keyword && token.Kind != lex.Ident || i > 0 && tokens[i-1].Code == '.' {
			continue
		}
		line := int(token.Line)
		inClosure := func(inner *funcs.Block) bool {
			// A Ruby block returns and yields for the method around it.
			return inner.Kind == funcs.Closure && inner.Line < line && line <= inner.EndLine && t.file.language != syntax.Ruby
		}
		if !inClosure(b) && first(b, inClosure) == nil {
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
	t.file.readVariables(t.Function)
	number, ok := t.file.variables.Find(name)
	return ok && int(t.file.ranges[number].first) < b.Line && int(t.file.ranges[number].last) > b.EndLine
}

func (x *text) readVariables(fn *funcs.Function) {
	if x.latest == fn {
		return
	}
	x.latest, x.ranges = fn, x.ranges[:0]
	x.variables.Reset(0)
	for _, token := range x.between(fn.Line, fn.EndLine) {
		if token.Kind != lex.Ident {
			continue
		}
		if number, added := x.variables.Add(intern.View(token.Text(x.source))); added {
			x.ranges = append(x.ranges, lineRange{token.Line, token.Line})
		} else {
			x.ranges[number].last = token.Line
		}
	}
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
