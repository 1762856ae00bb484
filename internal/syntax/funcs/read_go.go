package funcs

import "strings"

// goReader reads Go as [outlineGo] does.
type goReader struct {
	reader
	skipErrorChecks bool
	inHead          bool // a brace after a name opens the body of a statement, not a literal
	assignedAt      int  // the token after the latest assignment
}

var goEndsLine = setOf(symName, symNumber, symString, symJump, symAlone, symReturn, symStep, ')', ']', '}')

func readGo(base reader, skipErrorChecks bool) reader {
	r := goReader{reader: base, skipErrorChecks: skipErrorChecks}
	r.endsLine = goEndsLine
	r.expect(symPackage)
	r.expect(symName)
	r.endStatement()
	for r.sym != symEnd {
		if r.sym == symFunction {
			r.functionDeclaration()
		} else {
			r.declaration()
		}
		r.endStatement()
	}
	return r.reader
}

func (r *goReader) acceptSemicolon() bool {
	if r.sym == symLineEnd {
		r.startLine()
		return true
	}
	return r.accept(';')
}

func (r *goReader) endStatement() {
	if !r.acceptSemicolon() && r.sym != ')' && r.sym != '}' {
		r.fail()
	}
}

// group reads what stands between the bracket at hand and its closer, an item to a line.
func (r *goReader) group(opener, closer symbol, item func()) {
	r.expect(opener)
	for r.sym != closer && r.sym != symEnd {
		item()
		r.endStatement()
	}
	r.expect(closer)
}

func (r *goReader) functionDeclaration() {
	start, receiver := r.at, ""
	r.next()
	if r.sym == '(' {
		receiver = r.receiver() + "."
	}
	name := r.at
	r.expect(symName)
	if r.sym == '[' {
		r.skipBrackets()
	}
	if params := r.signature(); r.sym == '{' {
		r.function(start, params, r.body).declare(receiver + r.text(name))
	}
}

// receiver returns the name of the receiver's type, which is its last outside brackets.
func (r *goReader) receiver() string {
	start := r.at
	r.parameters()
	name := start
	for i := start; i < r.at && r.tokens[i].Code != '['; i++ {
		if symbolOf(&r.tokens[i]) == symName {
			name = i
		}
	}
	return r.text(name)
}

func (r *goReader) declaration() {
	var spec func()
	switch r.sym {
	case symImport:
		spec = r.importSpec
	case symConst, symVar:
		spec = r.valueSpec
	case symType:
		spec = r.typeSpec
	default:
		r.fail()
		return
	}
	r.next()
	if r.sym == '(' {
		r.group('(', ')', spec)
	} else {
		spec()
	}
}

func (r *goReader) importSpec() {
	if r.sym == symName || r.sym == '.' {
		r.next()
	}
	r.quoted()
}

func (r *goReader) valueSpec() {
	names := make([]value, 0, 4)
	for more := true; more; more = r.accept(',') {
		names = append(names, value{formName, r.at})
		r.expect(symName)
	}
	if goStartsType[r.sym] {
		r.typ()
	}
	if r.accept('=') {
		r.values(names)
	}
}

func (r *goReader) typeSpec() {
	r.expect(symName)
	if r.sym == '[' { // type parameters, or the length of an array
		r.skipBrackets()
	}
	r.accept('=')
	r.typ()
}

// values reads the right side of an assignment, whose function literals take the names on the left.
func (r *goReader) values(targets []value) {
	for i := 0; i == 0 || r.accept(','); i++ {
		if v := r.expression(); v.form == formClosure && i < len(targets) {
			r.latestFunction().declare(r.goName(targets[i]))
		}
	}
}

func (r *goReader) body() { r.block() }

// block returns the number of its statements.
func (r *goReader) block() (statements int) {
	inHead := r.inHead
	r.inHead = false
	r.expect('{')
	for ; r.sym != '}' && r.sym != symEnd; statements++ {
		r.countStatement()
		branch := r.statement()
		r.endStatement()
		if branch != nil {
			branch.Last = r.sym == '}'
		}
	}
	r.expect('}')
	r.inHead = inHead
	return statements
}

// statement returns the block of an if, for the caller to say whether it is the last.
func (r *goReader) statement() (branch *Block) {
	r.descend()
	from := r.mark()
	switch r.sym {
	case symIf:
		branch = r.ifChain()
	case symFor:
		r.header(3)
		r.head(from)
		r.block()
		r.close(Loop, from)
	case symSwitch:
		r.switchStatement()
	case symReturn:
		r.next()
		for more := r.sym != symLineEnd && r.sym != ';' && r.sym != '}'; more; more = r.accept(',') {
			r.returned(r.expression())
		}
	case symJump:
		r.jump(from)
	case symDefer:
		r.next()
		if r.expression().form != formCall {
			r.fail()
		}
	case symConst, symVar, symType:
		r.declaration()
	case '{':
		r.block()
	case symAlone:
		r.next()
	case ';', '}': // an empty statement
	default:
		r.labelledOrSimple()
	}
	r.ascend()
	return branch
}

func (r *goReader) jump(from mark) {
	needsLabel := r.token().Is(r.src, "goto")
	r.next()
	if r.accept(symName) {
		r.close(Jump, from)
	} else if needsLabel {
		r.fail()
	}
}

func (r *goReader) labelledOrSimple() {
	if v := r.simpleStatement(); v.form == formName && r.accept(':') {
		r.statement()
	}
}

// simpleStatement returns the value of one that is only an expression.
func (r *goReader) simpleStatement() value {
	if r.inHead && r.accept(symRange) {
		r.expression()
		return value{}
	}
	targets := append(make([]value, 0, 4), r.expression())
	for r.accept(',') {
		targets = append(targets, r.expression())
	}
	switch {
	case r.sym == '=', r.sym == symDefine, r.sym == symUpdate:
		r.next()
		if r.inHead && r.accept(symRange) && len(targets) > 2 {
			r.fail()
		}
		r.values(targets)
		r.assignedAt = r.at
	case len(targets) > 1:
		r.fail()
	case r.accept(symChannel):
		r.expression()
	case !r.accept(symStep):
		return targets[0]
	}
	return value{}
}

// header reads from a keyword to the body that it controls, and returns the last of its clauses.
func (r *goReader) header(mostClauses int) (last value) {
	r.next()
	r.inHead = true
	for clauses := 1; r.sym != '{'; clauses++ {
		if r.sym != ';' {
			last = r.simpleStatement()
		}
		if clauses == mostClauses || !r.acceptSemicolon() {
			break
		}
	}
	r.inHead = false
	return last
}

func (r *goReader) ifChain() *Block {
	first := r.branch(If)
	for r.accept(symElse) {
		if r.sym != symIf {
			from := r.mark()
			r.block()
			r.close(Else, from)
			break
		}
		r.branch(ElseIf)
	}
	return first
}

// branch returns nil for an error check that counts for nothing.
func (r *goReader) branch(kind Kind) *Block {
	from := r.mark()
	test := r.header(2)
	if passed := r.passed().Code; r.at == from.token+1 || passed == ';' || r.assignedAt == r.at {
		r.fail() // it has no condition
	}
	heads, returns := len(r.blocks), r.peek(1) == symReturn
	onlyReturns := r.block() == 1 && returns
	if r.skipErrorChecks && kind == If && onlyReturns && r.sym != symElse && r.testsError(test) {
		return nil
	}
	markHead(r.blocks[from.block:heads])
	return r.close(kind, from)
}

func (r *goReader) testsError(test value) bool {
	return test.form == formNilCheck && strings.HasSuffix(strings.ToLower(r.text(test.word)), "err")
}

func (r *goReader) switchStatement() {
	from, inSwitch := r.mark(), r.inSwitch
	r.inSwitch = true
	r.header(2)
	r.head(from)
	r.expect('{')
	for r.sym == symCase || r.sym == symDefault {
		r.arm()
	}
	r.expect('}')
	r.close(Switch, from)
	r.inSwitch = inSwitch
}

func (r *goReader) arm() {
	from, kind := r.mark(), armKind(r.sym == symDefault)
	r.next()
	if kind == Case {
		for more := true; more; more = r.accept(',') {
			r.expression()
		}
		if r.sym == symChannel || r.sym == symDefine || r.sym == '=' { // of a select
			r.next()
			r.expression()
		}
	}
	r.expect(':')
	for r.sym != symCase && r.sym != symDefault && r.sym != '}' && r.sym != symEnd {
		r.statement()
		r.endStatement()
	}
	r.close(kind, from)
}
