package funcs

import "audit/internal/syntax"

// scriptReader reads JavaScript and TypeScript as [outlineTree] does.
type scriptReader struct {
	reader
	typed bool
}

func readScript(base reader) reader {
	r := scriptReader{reader: base, typed: base.lang != syntax.JavaScript}
	r.statements()
	return r.reader
}

// onLine reports whether the token at hand is on the line of the one before.
func (r *scriptReader) onLine() bool { return !r.token().First }

// endStatement passes a semicolon, or the place where one may be left out.
func (r *scriptReader) endStatement() {
	if !r.accept(';') && r.sym != '}' && r.onLine() {
		r.fail()
	}
}

var endsStatements = setOf('}', symCase, symDefault, symEnd)

func (r *scriptReader) statements() {
	for !endsStatements[r.sym] {
		r.countStatement()
		if branch := r.statement(); branch != nil {
			branch.Last = endsStatements[r.sym]
		}
	}
}

func (r *scriptReader) block() {
	r.expect('{')
	r.statements()
	r.expect('}')
}

// onlyStatement reads the body of a loop, a label or an else.
func (r *scriptReader) onlyStatement() {
	if branch := r.statement(); branch != nil {
		branch.Last = true
	}
}

// statement returns the block of an if, for the caller to say whether it is the last.
func (r *scriptReader) statement() (branch *Block) {
	r.descend()
	switch r.sym {
	case '{':
		r.block()
	case ';':
		r.next()
	case symIf:
		branch = r.ifChain()
	case symFor, symWhile:
		r.loop()
	case symDo:
		r.doLoop()
	case symSwitch:
		r.switchStatement()
	case symTry:
		r.try()
	case symJump:
		r.jump()
	case symReturn, symThrow, symAlone:
		r.exit()
	default:
		if r.sym == symName && r.peek(1) == ':' {
			r.next()
			r.next()
			r.onlyStatement()
		} else if !r.declaration() {
			r.expression()
			r.endStatement()
		}
	}
	r.ascend()
	return branch
}

// test reads a condition in parentheses.
func (r *scriptReader) test() {
	from := r.mark()
	r.expect('(')
	r.expression()
	r.expect(')')
	r.head(from)
}

func (r *scriptReader) ifChain() *Block {
	first := r.branch(If)
	for r.sym == symElse {
		from := r.mark()
		r.next()
		if r.sym != symIf {
			r.onlyStatement()
			r.close(Else, from)
			break
		}
		r.branch(ElseIf)
	}
	return first
}

func (r *scriptReader) branch(kind Kind) *Block {
	from := r.mark()
	r.next()
	r.test()
	if inner := r.statement(); inner != nil {
		inner.Last = r.sym != symElse
	}
	return r.close(kind, from)
}

func (r *scriptReader) loop() {
	from := r.mark()
	if r.accept(symWhile) {
		r.test()
	} else {
		r.forHeader()
		r.head(from)
	}
	r.onlyStatement()
	r.close(Loop, from)
}

func (r *scriptReader) forHeader() {
	r.next()
	r.accept(symPrefix) // await
	r.expect('(')
	if r.sym == symVar || r.sym == symConst || r.is("using") && r.peek(1) == symName {
		r.variables()
	} else if r.sym != ';' {
		r.expression() // all of `a in b`
	}
	if r.accept(symIn) || r.acceptWord("of") {
		r.expression()
	} else if r.accept(';') {
		if r.sym != ';' {
			r.expression()
		}
		r.expect(';')
		if r.sym != ')' {
			r.expression()
		}
	}
	r.expect(')')
}

func (r *scriptReader) doLoop() {
	from := r.mark()
	r.next()
	r.statement()
	r.expect(symWhile)
	r.test()
	r.accept(';')
	r.close(Loop, from)
}

func (r *scriptReader) switchStatement() {
	from, inSwitch := r.mark(), r.inSwitch
	r.inSwitch = true
	r.next()
	r.test()
	r.expect('{')
	for r.sym == symCase || r.sym == symDefault {
		arm, kind := r.mark(), armKind(r.sym == symDefault)
		r.next()
		if kind == Case {
			r.expression()
		}
		r.expect(':')
		r.statements()
		r.close(kind, arm)
	}
	r.expect('}')
	r.close(Switch, from)
	r.inSwitch = inSwitch
}

func (r *scriptReader) try() {
	r.next()
	r.block()
	if from := r.mark(); r.accept(symCatch) {
		if r.accept('(') {
			r.pattern()
			r.annotation()
			r.expect(')')
		}
		r.block()
		r.close(Catch, from)
	}
	if r.accept(symFinally) {
		r.block()
	}
}

func (r *scriptReader) jump() {
	from := r.mark()
	r.next()
	labelled := r.onLine() && r.accept(symName)
	r.endStatement()
	if labelled {
		r.close(Jump, from)
	}
}

// exit reads a return, a throw or a debugger statement.
func (r *scriptReader) exit() {
	returns := r.sym == symReturn
	r.next()
	if r.onLine() && r.sym != ';' && r.sym != '}' {
		if v := r.expression(); returns {
			r.returned(v)
		}
	}
	r.endStatement()
}
