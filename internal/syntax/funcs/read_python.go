package funcs

import "bytes"

// pythonReader reads Python as [outlineTree] does. Between two statements it rests
// at symLineEnd, so that a block ends with its last token.
type pythonReader struct {
	reader
	column int // of the line that follows symLineEnd; -1 at the end of the file
}

var pythonEndsLine = func() *symbolSet {
	set := new(symbolSet)
	for sym := range set {
		set[sym] = symbol(sym) != symEnd
	}
	return set
}()

func readPython(base reader) reader {
	r := pythonReader{reader: base}
	r.endsLine, r.sym = pythonEndsLine, symLineEnd
	r.endLogicalLine()
	r.statements(max(r.column, 0))
	r.startLine()
	return r.reader
}

// endLogicalLine measures the indentation of the next line.
func (r *pythonReader) endLogicalLine() {
	const tabWidth = 8
	if r.sym != symLineEnd {
		r.fail()
	}
	if r.at == r.end {
		r.column = -1
		return
	}
	r.column = 0
	for i := r.token().Start - 1; i >= 0; i-- {
		switch r.src[i] {
		case ' ':
			r.column++
		case '\t':
			r.column += tabWidth
		default:
			return
		}
	}
}

// statements reads those that are indented to a column.
func (r *pythonReader) statements(column int) {
	r.descend()
	for r.sym == symLineEnd && r.column == column {
		r.startLine()
		if branch := r.statement(column); branch != nil {
			branch.Last = r.column < column
		}
	}
	if r.column > column {
		r.fail()
	}
	r.ascend()
}

// suite reads a colon and the body that follows it, of a statement at a column.
func (r *pythonReader) suite(column int) {
	r.expect(':')
	r.body(column)
}

func (r *pythonReader) body(column int) {
	if r.sym != symLineEnd {
		r.simpleStatements()
		return
	}
	r.statements(r.indent(column))
}

// indent returns the column of the next line, which must be further in.
func (r *pythonReader) indent(outer int) int {
	r.endLogicalLine()
	if r.column <= outer {
		r.fail()
	}
	return r.column
}

// continues reports whether the next line goes on with the statement at a column, and if so starts it.
func (r *pythonReader) continues(column int, clause symbol) bool {
	if r.sym != symLineEnd || r.column != column || r.peek(0) != clause {
		return false
	}
	r.startLine()
	return true
}

// plainClause reads an else or finally that adds no block, if there is one.
func (r *pythonReader) plainClause(column int, clause symbol) bool {
	if !r.continues(column, clause) {
		return false
	}
	r.next()
	r.suite(column)
	return true
}

// statement returns the block of an if, for the caller to say whether it is the last.
func (r *pythonReader) statement(column int) (branch *Block) {
	r.decorators(column)
	from := r.mark()
	r.accept(symAsync)
	switch r.sym {
	case symIf:
		branch = r.ifChain(column)
	case symFor, symWhile:
		r.loop(from, column)
	case symTry:
		r.try(column)
	case symWith:
		r.next()
		r.aliases()
		r.suite(column)
	case symFunction:
		r.definition(column)
	case symClass:
		r.class(column)
	default:
		if !r.atMatch() {
			r.simpleStatements()
			return nil
		}
		r.match(column)
	}
	r.countStatement()
	return branch
}

func (r *pythonReader) decorators(column int) {
	for r.accept('@') {
		r.expression()
		r.endLogicalLine()
		r.startLine()
		if r.column != column || r.sym != '@' && r.sym != symFunction && r.sym != symAsync && r.sym != symClass {
			r.fail()
		}
	}
}

func (r *pythonReader) ifChain(column int) *Block {
	first := r.branch(If, column)
	for r.continues(column, symElif) {
		r.branch(ElseIf, column)
	}
	if from := r.mark(); r.plainClause(column, symElse) {
		r.close(Else, from)
	}
	return first
}

func (r *pythonReader) branch(kind Kind, column int) *Block {
	from := r.mark()
	r.next()
	r.expression()
	r.head(from)
	r.suite(column)
	return r.close(kind, from)
}

func (r *pythonReader) loop(from mark, column int) {
	if r.accept(symFor) {
		r.targets()
	} else {
		r.next()
	}
	r.expressions()
	r.head(from)
	r.suite(column)
	r.plainClause(column, symElse)
	r.close(Loop, from)
}

func (r *pythonReader) try(column int) {
	r.next()
	r.suite(column)
	handled := false
	for r.continues(column, symCatch) {
		from := r.mark()
		r.next()
		if r.sym != ':' {
			r.aliases()
		}
		r.suite(column)
		r.close(Catch, from)
		handled = true
	}
	r.plainClause(column, symElse)
	if !r.plainClause(column, symFinally) && !handled {
		r.fail()
	}
}

// aliases reads `a as b, c`.
func (r *pythonReader) aliases() {
	for more := true; more; more = r.accept(',') {
		r.element()
	}
}

func (r *pythonReader) definition(column int) {
	from := r.mark()
	r.next()
	name := r.at
	r.expect(symName)
	r.typeParameters()
	if r.sym != '(' {
		r.fail()
	}
	outer := r.enter()
	params := r.parameters(')')
	r.leave(')', outer)
	if r.accept(symReturns) {
		r.expression()
	}
	r.expect(':')
	r.discard(from)
	fn := r.function(name, params, func() { r.body(column) })
	r.declareAt(fn, tidy(r.text(name)), name)
}

func (r *pythonReader) typeParameters() {
	if r.sym == '[' {
		r.skipBrackets()
	}
}

// parameters reads up to the parenthesis of a definition, or the colon of a lambda.
func (r *pythonReader) parameters(closer symbol) (params parameters) {
	start, byName := r.passed().End, false
	for r.sym != closer {
		switch {
		case r.accept('/'):
		case r.sym == '*' && r.peek(1) != symName:
			r.next()
			byName = true
		default:
			isReceiver := r.atReceiver(params)
			gathers := r.accept('*') || r.accept(symPower)
			r.expect(symName)
			if closer != ':' && r.accept(':') {
				r.starred()
				gathers = false // the parser's tree hides the star
			}
			hasDefault := r.accept('=')
			if hasDefault {
				r.expression()
			}
			if hasDefault || !isReceiver {
				params.add(byName || gathers || hasDefault)
			}
		}
		if !r.accept(',') {
			break
		}
	}
	// The parser counts a backslash between parameters as one more, and stored scores rest on that.
	if !r.failed && bytes.Contains(r.src[start:max(start, r.token().Start)], []byte("\\\n")) {
		r.fail()
	}
	return params
}

func (r *pythonReader) class(column int) {
	r.next()
	outer := r.scope
	r.scope = &nameScope{outer, tidy(r.text(r.at))}
	r.expect(symName)
	r.typeParameters()
	if r.sym == '(' {
		r.arguments(value{formName, r.at - 1})
	}
	r.suite(column)
	r.scope = outer
}

// atMatch tells the statement from a variable of that name: only its line ends in a colon.
func (r *pythonReader) atMatch() bool {
	if !r.is("match") {
		return false
	}
	start := r.cursor
	for r.sym != symLineEnd && r.sym != symEnd {
		if r.sym == '(' || r.sym == '[' || r.sym == '{' {
			r.skipBrackets()
		} else {
			r.next()
		}
	}
	found := r.passed().Code == ':'
	r.cursor = start
	return found
}

func (r *pythonReader) match(column int) {
	from, inSwitch := r.mark(), r.inSwitch
	r.inSwitch = true
	r.next()
	r.expressions()
	r.head(from)
	r.expect(':')
	inner := r.indent(column)
	for r.sym == symLineEnd && r.column == inner {
		r.startLine()
		r.arm(inner)
	}
	r.close(Switch, from)
	r.inSwitch = inSwitch
}

func (r *pythonReader) arm(column int) {
	from := r.mark()
	if !r.acceptWord("case") {
		r.fail()
	}
	after := r.peek(1)
	kind := armKind(r.is("_") && (after == ':' || after == symIf || after == ','))
	for r.sym != ':' && r.sym != symIf {
		r.accept('*')
		r.binary()
		if r.accept(symAs) {
			r.expect(symName)
		}
		if !r.accept(',') {
			break
		}
	}
	if guard := r.at; r.accept(symIf) {
		r.expression()
		r.closeEmpty(Filter, guard)
	}
	r.suite(column)
	r.close(kind, from)
}

// simpleStatements reads the rest of a line.
func (r *pythonReader) simpleStatements() {
	for more := true; more; more = r.accept(';') && r.sym != symLineEnd {
		r.countStatement()
		r.simpleStatement()
	}
	r.endLogicalLine()
}

func (r *pythonReader) simpleStatement() {
	switch r.sym {
	case symAlone, symJump:
		r.next()
	case symReturn:
		r.next()
		if pythonStartsValue[r.sym] {
			r.returned(r.expressions())
		}
	case symThrow:
		r.next()
		if pythonStartsValue[r.sym] {
			r.expression()
		}
		if r.accept(symFrom) {
			r.expression()
		}
	case symAssert, symListing:
		r.next()
		r.expressions()
	case symImport, symFrom:
		r.importStatement()
	default:
		if r.is("type") && r.peek(1) == symName && !r.ahead(1).First {
			r.next()
			r.next()
			r.typeParameters()
			r.expect('=')
		}
		r.assignment()
	}
}

func (r *pythonReader) importStatement() {
	if r.accept(symFrom) {
		for r.sym == '.' || r.sym == symEllipsis || r.sym == symName && !r.token().Is(r.src, "import") {
			r.next()
		}
	}
	if !r.acceptWord("import") { // after a dot, the lexer takes it for a name
		r.expect(symImport)
	}
	if !r.accept('*') {
		r.aliases()
	}
}

func (r *pythonReader) assignment() {
	start := r.at
	target := r.expressions()
	if r.accept(':') {
		r.expression()
	}
	if r.accept(symUpdate) {
		r.expressions()
		return
	}
	for r.accept('=') {
		next := r.at
		v := r.expressions()
		r.assign(target, start, v)
		target, start = v, next
	}
}
