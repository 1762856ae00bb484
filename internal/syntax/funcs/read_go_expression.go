package funcs

import "strconv"

var (
	goUnary       = setOf('+', '-', '!', '^', '&', '*', symChannel)
	goBinary      = setOf('+', '-', '*', '/', '%', '&', '|', '^', '<', '>', symOperator, symUnequal, symAtLeast)
	goEndsOperand = setOf(',', ')', ']', '}', ':', '=', symDefine)
	goStartsType  = setOf(symName, '*', '[', '(', symMap, symChan, symChannel, symFunction, symStruct, symInterface)
)

// goName is the [goName] of an expression that was read from tokens.
func (r *reader) goName(v value) string {
	switch v.form {
	case formName:
		return r.text(v.word)
	case formString:
		if text, err := strconv.Unquote(r.text(v.word)); err == nil {
			return tidy(text)
		}
	}
	return "func"
}

func (r *goReader) expression() value {
	// Half of all expressions are one name or number.
	if r.sym == symName && goEndsOperand[r.peek(1)] {
		return r.word(formName)
	}
	if r.sym == symNumber && goEndsOperand[r.peek(1)] {
		return r.word(formOther)
	}
	r.descend()
	from := r.mark()
	v := r.binary()
	if r.atLogic() {
		c := condition{from: from}
		for r.atLogic() {
			r.logic(&c, v)
			v = r.binary()
		}
		v = r.endCondition(&c, v)
	}
	r.ascend()
	return v
}

// binary reads operands and the operators between them, up to a logical one. Precedence bears on no score.
func (r *goReader) binary() value {
	v := r.unary()
	for goBinary[r.sym] {
		checksNil := v.form == formName && r.sym == symUnequal && r.ahead(1).Is(r.src, "nil")
		if r.sym != '>' {
			r.next()
		} else if !r.passAngles() {
			break
		}
		r.unary()
		v.form = formOther
		if checksNil {
			v.form = formNilCheck
		}
	}
	return v
}

func (r *goReader) unary() value {
	if !goUnary[r.sym] {
		return r.suffixes(r.operand())
	}
	keepsName := true
	for goUnary[r.sym] {
		keepsName = keepsName && r.sym == '*'
		r.next()
	}
	if v := r.suffixes(r.operand()); keepsName && v.form == formName {
		return v
	}
	return value{}
}

func (r *goReader) operand() value {
	start := r.at
	switch r.sym {
	case symName:
		return r.word(formName)
	case symNumber:
		return r.word(formOther)
	case symString:
		r.quoted()
		return value{formString, start}
	case '(':
		inHead := r.enter()
		v := r.expression()
		r.leave(')', inHead)
		if v.form == formName || v.form == formLogic {
			return v
		}
		return value{}
	case symFunction:
		r.next()
		params := r.signature()
		if r.sym != '{' {
			return value{}
		}
		r.function(start, params, r.body).scope.name = "func"
		return value{form: formClosure}
	}
	r.typ()
	return value{form: formType}
}

// enter passes an opening bracket, inside which a brace can only open a literal.
func (r *goReader) enter() (inHead bool) {
	inHead, r.inHead = r.inHead, false
	r.next()
	return inHead
}

func (r *goReader) leave(closer symbol, inHead bool) {
	r.inHead = inHead
	r.expect(closer)
}

func (r *goReader) suffixes(v value) value {
	for {
		switch r.sym {
		case '.':
			v = r.selector()
		case '(':
			v = r.arguments(v)
		case '[':
			v = r.index(v)
		case '{':
			if v.form != formType && (v.form != formName || r.inHead) {
				return v
			}
			v = r.element()
		default:
			return v
		}
	}
}

func (r *goReader) selector() value {
	r.next()
	if r.sym == symName {
		return r.word(formName)
	}
	r.expect('(')
	if !r.accept(symType) {
		r.typ()
	}
	r.expect(')')
	return value{}
}

func (r *goReader) arguments(callee value) value {
	c := call{callee: callee, paren: r.at}
	inHead := r.enter()
	for r.sym != ')' {
		start := r.at
		v := r.expression()
		if v.form != formString || r.src[r.tokens[start].Start] != '\'' { // a rune is no label
			r.argument(&c, start, v)
		}
		r.accept(symEllipsis)
		if !r.accept(',') {
			break
		}
	}
	r.leave(')', inHead)
	return value{formCall, c.paren}
}

// index reads an index or type arguments, which keep the name before them, or the bounds of a slice.
func (r *goReader) index(v value) value {
	inHead := r.enter()
	if v.form != formName {
		v = value{}
	}
	if r.sym != ':' {
		r.expression()
	}
	for r.sym == ':' || r.sym == ',' {
		if r.sym == ':' {
			v = value{}
		}
		r.next()
		if r.sym != ']' {
			r.expression()
		}
	}
	r.leave(']', inHead)
	return v
}

// element reads an expression, or the braces of a composite literal.
func (r *goReader) element() value {
	if r.sym != '{' {
		return r.expression()
	}
	r.descend()
	inHead := r.enter()
	for r.sym != '}' {
		key := r.element()
		if r.accept(':') && r.element().form == formClosure {
			r.latestFunction().declare(r.goName(key))
		}
		if !r.accept(',') {
			break
		}
	}
	r.leave('}', inHead)
	r.ascend()
	return value{}
}

func (r *goReader) typ() {
	r.descend()
	switch r.sym {
	case symName:
		r.typeName()
	case '*', symChannel:
		r.next()
		r.typ()
	case symChan:
		r.next()
		r.accept(symChannel)
		r.typ()
	case '[':
		inHead := r.enter()
		if r.sym != ']' && !r.accept(symEllipsis) {
			r.expression()
		}
		r.leave(']', inHead)
		r.typ()
	case symMap:
		r.next()
		r.expect('[')
		r.typ()
		r.expect(']')
		r.typ()
	case symFunction:
		r.next()
		r.signature()
	case symStruct:
		r.next()
		r.group('{', '}', r.fields)
	case symInterface:
		r.next()
		r.group('{', '}', r.methodOrUnion)
	default:
		r.expect('(')
		if !r.failed {
			r.typ()
		}
		r.expect(')')
	}
	r.ascend()
}

func (r *goReader) typeName() {
	r.next()
	if r.accept('.') {
		r.expect(symName)
	}
	if r.sym == '[' {
		r.skipBrackets()
	}
}

func (r *goReader) signature() parameters {
	from := r.mark()
	params := r.parameters()
	if r.sym == '(' {
		r.parameters()
	} else if goStartsType[r.sym] {
		r.typ()
	}
	r.discard(from)
	return params
}

func (r *goReader) parameters() (params parameters) {
	r.expect('(')
	for r.sym != ')' {
		params.all++
		r.field()
		if !r.accept(',') {
			break
		}
	}
	r.expect(')')
	return params
}

// field reads a name, a type, or both. In `a [2]T` it takes `a [2]` for a generic type, which does no harm.
func (r *goReader) field() {
	if r.sym == symName {
		r.typeName()
		if r.sym != symEllipsis && !goStartsType[r.sym] {
			return
		}
	}
	r.accept(symEllipsis)
	r.typ()
}

func (r *goReader) fields() {
	for more := true; more; more = r.accept(',') {
		r.field()
	}
	if r.sym == symString {
		r.quoted()
	}
}

func (r *goReader) methodOrUnion() {
	if r.sym == symName && r.peek(1) == '(' {
		r.next()
		r.signature()
		return
	}
	for more := true; more; more = r.accept('|') {
		r.accept('~')
		r.typ()
	}
}
