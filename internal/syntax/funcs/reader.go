package funcs

import (
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// reader is what the readers of Go, Python and JavaScript share. Each descends
// through its language's grammar as a parser would, but keeps only the blocks, and
// those must equal what the real parser yields: ledgers store the scores and names.
//
// A reader never recovers from a token that it does not expect. It jumps to the end,
// where every loop stops, and the file goes to the parser, which can say what is wrong.
type reader struct {
	source
	cursor
	context
	end      int        // the index of the blank token after the last
	endsLine *symbolSet // the symbols after which a new line ends the statement
	depth    int

	memory     *arena
	blocks     []*Block // those that are finished, until the block around them is
	latestRuns runs     // of the latest Logic block
}

// cursor is a place in the tokens. To look ahead, a reader copies it and puts it back.
type cursor struct {
	at     int
	sym    symbol
	failed bool
}

// context is what the code at hand belongs to.
type context struct {
	fn       *Function
	scope    *nameScope
	inSwitch bool
}

// nameScope is a function or a class. Names are joined only for the functions that are
// reported, and only at the end, as a closure may get its name from what follows it.
type nameScope struct {
	outer *nameScope
	name  string
}

func (s *nameScope) qualified() string {
	if s == nil {
		return ""
	}
	return qualify(s.outer.qualified(), s.name)
}

// hasReader reports whether the language is scored from its tokens.
func hasReader(lang syntax.Language) bool {
	return lang == syntax.Go || lang == syntax.Python || lang.IsScript()
}

// read reduces source to its blocks without a parser. It reports false if it cannot follow the code.
func (s source) read(memory *arena, skipErrorChecks bool) (file *Block, ok bool) {
	r := reader{source: s, memory: memory, end: len(s.tokens), endsLine: noSymbols, context: context{fn: new(Function)}}
	r.tokens = append(r.tokens, lex.Token{First: true})
	r.startLine()
	switch s.lang {
	case syntax.Go:
		r = readGo(r, skipErrorChecks)
	case syntax.Python:
		r = readPython(r)
	default:
		r = readScript(r)
	}
	return &Block{Inner: r.blocks}, !r.failed && r.sym == symEnd
}

func (r *reader) token() *lex.Token { return &r.tokens[r.at] }

func (r *reader) ahead(n int) *lex.Token { return &r.tokens[min(r.at+n, r.end)] }

func (r *reader) peek(n int) symbol { return symbolOf(r.ahead(n)) }

// next passes a token. It is not for symLineEnd, which is none.
func (r *reader) next() {
	passed := r.sym
	r.at = min(r.at+1, r.end)
	t := &r.tokens[r.at]
	r.sym = symbolOf(t)
	if t.First && r.endsLine[passed] {
		r.sym = symLineEnd
	}
}

// startLine passes symLineEnd.
func (r *reader) startLine() { r.sym = symbolOf(r.token()) }

func (r *reader) fail() { r.cursor = cursor{at: r.end, sym: symEnd, failed: true} }

func (r *reader) accept(sym symbol) bool {
	if r.sym != sym {
		return false
	}
	r.next()
	return true
}

func (r *reader) expect(sym symbol) {
	if r.sym != sym {
		r.fail()
	}
	r.next()
}

// is reports whether the token at hand is a name that has a meaning only in some places.
func (r *reader) is(word string) bool { return r.sym == symName && r.token().Is(r.src, word) }

func (r *reader) acceptWord(word string) bool { return r.is(word) && r.accept(symName) }

func (r *reader) text(i int) string { return string(r.tokens[i].Text(r.src)) }

// textFrom returns the source from token i to the last that was passed.
func (r *reader) textFrom(i int) string {
	if r.failed {
		return ""
	}
	return string(r.src[r.tokens[i].Start:r.tokens[r.at-1].End])
}

// quoted passes a string. The lexer ends one that is not closed with its line.
func (r *reader) quoted() {
	text := r.token().Text(r.src)
	if last := len(text) - 1; last < 1 || text[last] != '"' && text[last] != '\'' && text[last] != '`' {
		r.fail()
	}
	r.expect(symString)
}

// skipBrackets passes the bracket at hand, its partner, and all between them.
func (r *reader) skipBrackets() {
	opener, open := r.token().Code, 0
	for i := r.at; i < r.end; i++ {
		switch code := r.tokens[i].Code; code {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
			if open == 0 && closes(code, opener) {
				r.at, r.sym = i, symbol(code)
				r.next()
				return
			}
		}
	}
	r.fail()
}

// closes relies on ASCII, where a closing bracket is one or two places after its opening one.
func closes(closer, opener lex.Code) bool { return closer == opener+1 || closer == opener+2 }

// passAngles passes ">", ">>" or ">>>", which the lexer leaves in pieces. It reports
// false at ">>=" and ">>>=", and leaves their last piece at hand as an assignment.
func (r *reader) passAngles() bool {
	for {
		end := r.token().End
		r.next()
		switch {
		case r.token().Start != end:
			return true
		case r.sym == symAtLeast:
			r.sym = symUpdate
			return false
		case r.sym != '>':
			return true
		}
	}
}

// descend guards the stack. Every cycle of calls in a reader passes through it, and then calls ascend.
func (r *reader) descend() {
	r.depth++
	if r.depth > maxBrackets {
		r.fail()
	}
}

func (r *reader) ascend() { r.depth-- }

// mark is where a construct starts, in the tokens and in the finished blocks.
type mark struct{ token, block int }

func (r *reader) mark() mark { return mark{r.at, len(r.blocks)} }

// close makes a block of all that was read since the mark.
func (r *reader) close(kind Kind, from mark) *Block {
	b := r.memory.blocks.one()
	b.Kind, b.Line, b.EndLine = kind, int(r.tokens[from.token].Line), int(r.endLine(r.passed()))
	if inner := r.blocks[from.block:]; len(inner) > 0 {
		b.Inner = r.memory.lists.take(len(inner))
		copy(b.Inner, inner)
	}
	r.blocks = append(r.blocks[:from.block], b)
	return b
}

// closeEmpty adds a block for the tokens from the first on, which holds none of the blocks among them.
func (r *reader) closeEmpty(kind Kind, first int) { r.close(kind, mark{first, len(r.blocks)}) }

func (r *reader) passed() lex.Token { return r.tokens[max(r.at-1, 0)] }

// head says that the blocks since the mark are in the condition of the block that will hold them.
func (r *reader) head(from mark) { markHead(r.blocks[from.block:]) }

// discard drops the blocks since the mark. Code in a signature counts for no function.
func (r *reader) discard(from mark) { r.blocks = r.blocks[:from.block] }

func (r *reader) countStatement() {
	if !r.inSwitch {
		r.fn.Statements++
	}
}

// parameters is what a signature takes.
type parameters struct{ all, optional int }

// add counts a parameter.
func (p *parameters) add(optional bool) {
	p.all++
	if optional {
		p.optional++
	}
}

// atReceiver reports whether the parameter at hand stands for the object of a method.
func (r *reader) atReceiver(before parameters) bool {
	return before.all == 0 && (r.is("self") || r.is("cls") || r.token().Is(r.src, "this"))
}

// function reads the body of a function that starts at a token, and leaves it anonymous.
func (r *reader) function(start int, params parameters, body func()) *Function {
	fn := r.memory.functions.one()
	fn.Params, fn.Optional, fn.body = params.all, params.optional, int(r.token().Start)
	fn.scope = nameScope{r.scope, "closure"}
	outer, from := r.context, mark{start, len(r.blocks)}
	r.context = context{fn: fn, scope: &fn.scope}
	body()
	r.context = outer

	fn.Body = r.close(Closure, from)
	fn.Body.fn = fn
	fn.end, fn.EndLine = int(r.passed().End), fn.Body.EndLine
	r.startAt(fn, start)
	return fn
}

func (r *reader) startAt(fn *Function, token int) {
	t := &r.tokens[token]
	fn.start, fn.Line, fn.Body.Line = int(t.Start), int(t.Line), int(t.Line)
}

// latestFunction returns the closure that was just read.
func (r *reader) latestFunction() *Function { return r.blocks[len(r.blocks)-1].fn }

// declare gives a function a name of its own, so that it is scored apart.
func (fn *Function) declare(name string) {
	fn.scope.name, fn.alone = name, true
}
