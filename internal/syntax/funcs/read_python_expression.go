package funcs

import "bytes"

var (
	pythonUnary  = setOf('+', '-', '~', symNot, symPrefix)
	pythonBinary = setOf('+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '@',
		symOperator, symUnequal, symAtLeast, symPower, symIn, symNot)
	pythonStartsValue = setOf(symName, symNumber, symString, symNull, symValue, symEllipsis, symLambda, symYield,
		'(', '[', '{', '*', '+', '-', '~', symNot, symPrefix)
)

// expressions reads one, or a tuple with no parentheses.
func (r *pythonReader) expressions() value {
	v := r.starred()
	for r.accept(',') {
		v = value{}
		if !pythonStartsValue[r.sym] {
			break
		}
		r.starred()
	}
	return v
}

func (r *pythonReader) starred() value {
	if r.sym == '*' || r.sym == symPower {
		r.next()
		r.expression()
		return value{}
	}
	return r.expression()
}

// targets reads what a for assigns to, and the in.
func (r *pythonReader) targets() {
	for more := true; more; more = r.accept(',') && r.sym != symIn {
		r.accept('*')
		r.unary()
	}
	r.expect(symIn)
}

func (r *pythonReader) expression() (v value) {
	r.descend()
	from := r.mark()
	switch r.sym {
	case symLambda:
		r.next()
		params := r.parameters(':')
		r.expect(':')
		r.discard(from)
		r.function(from.token, params, func() { r.expression() })
		v.form = formClosure
	case symYield:
		r.next()
		if r.accept(symFrom) || pythonStartsValue[r.sym] {
			r.expressions()
		}
	default:
		v = r.disjunction()
		if r.sym == symIf {
			r.conditional(from)
			v = value{}
		} else if r.accept(symDefine) {
			r.expression()
			v = value{}
		}
	}
	r.ascend()
	return v
}

// conditional reads from the if of `a if b else c`, in which only c is nested.
func (r *pythonReader) conditional(from mark) {
	r.next()
	r.disjunction()
	r.expect(symElse)
	r.head(from)
	// In the parser's tree a comment or a backslash hides the else, and stored scores rest on that.
	hidden := !r.failed && bytes.ContainsAny(r.src[r.passed().End:max(r.passed().End, r.token().Start)], `#\`)
	r.expression()
	if hidden {
		r.head(from)
	}
	r.close(Ternary, from)
}

func (r *pythonReader) disjunction() value {
	c := condition{from: r.mark()}
	v := r.binary()
	for r.atLogic() {
		r.logic(&c, v)
		v = r.binary()
	}
	return r.endCondition(&c, v)
}

// binary reads operands and the operators between them, up to a logical one. Precedence bears on no score.
func (r *pythonReader) binary() value {
	v := r.unary()
	for pythonBinary[r.sym] {
		switch r.sym {
		case '>':
			if !r.passAngles() {
				return v
			}
		case symNot:
			r.next()
			r.expect(symIn)
		default:
			r.next()
		}
		r.unary()
		v = value{}
	}
	return v
}

func (r *pythonReader) unary() value {
	if !pythonUnary[r.sym] {
		return r.suffixes(r.operand())
	}
	for pythonUnary[r.sym] {
		r.next()
	}
	r.suffixes(r.operand())
	return value{}
}

func (r *pythonReader) operand() value {
	switch r.sym {
	case symName, symValue, symEllipsis:
		return r.word(formName)
	case symNumber, symNull:
		return r.word(formConstant)
	case symString:
		v := value{formString, r.at}
		r.quoted()
		for r.sym == symString {
			r.quoted()
			v.form = formStrings
		}
		return v
	case '(':
		return r.display(')')
	case '[':
		return r.display(']')
	case '{':
		return r.display('}')
	}
	r.fail()
	return value{}
}

// enter passes an opening bracket, inside which lines do not end.
func (r *pythonReader) enter() (outer *symbolSet) {
	r.descend()
	outer, r.endsLine = r.endsLine, noSymbols
	r.next()
	return outer
}

func (r *pythonReader) leave(closer symbol, outer *symbolSet) {
	r.ascend()
	r.endsLine = outer
	r.expect(closer)
}

func (r *pythonReader) suffixes(v value) value {
	for {
		switch r.sym {
		case '.':
			r.next()
			v = value{formName, r.at}
			r.expect(symName)
		case '(':
			r.arguments(v)
			v = value{}
		case '[':
			r.subscript()
			v = value{}
		default:
			return v
		}
	}
}

// element reads an item of a list. The as is for with, except and import, and for patterns.
func (r *pythonReader) element() value {
	v := r.starred()
	if r.accept(symAs) {
		r.unary()
		return value{}
	}
	return v
}

// display reads a tuple, list, set or dictionary, a comprehension, or a value in parentheses.
func (r *pythonReader) display(closer symbol) value {
	outer := r.enter()
	v := value{form: formLiteral}
	for first := r.at; r.sym != closer; {
		start, isSet := r.at, closer == '}' && r.sym != symPower
		item := r.element()
		if closer == '}' && r.accept(':') {
			r.assign(item, start, r.element())
			isSet = false
		}
		switch {
		case r.comprehension(), isSet:
			v = value{}
		case start == first && r.sym == ')':
			v = item.parenthesized()
		}
		if !r.accept(',') {
			break
		}
	}
	r.leave(closer, outer)
	return v
}

// comprehension reads the clauses of one, if any follow.
func (r *pythonReader) comprehension() (found bool) {
	for r.sym == symFor || r.sym == symAsync || found && r.sym == symIf {
		start := r.at
		if !r.accept(symIf) {
			r.accept(symAsync)
			r.expect(symFor)
			r.targets()
		}
		r.disjunction()
		r.closeEmpty(Filter, start)
		found = true
	}
	return found
}

func (r *pythonReader) arguments(callee value) {
	c := call{callee: callee, paren: r.at}
	outer := r.enter()
	for r.sym != ')' {
		start := r.at
		v := r.element()
		if v.form == formName && r.accept('=') {
			r.element()
		} else if !r.comprehension() {
			r.argument(&c, start, v)
		}
		if !r.accept(',') {
			break
		}
	}
	r.leave(')', outer)
}

func (r *pythonReader) subscript() {
	outer := r.enter()
	for more := true; more; more = r.accept(',') && r.sym != ']' {
		if r.sym != ':' {
			r.starred()
		}
		for r.accept(':') {
			if pythonStartsValue[r.sym] {
				r.expression()
			}
		}
	}
	r.leave(']', outer)
}
