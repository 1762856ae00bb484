package funcs

import (
	"bytes"

	"audit/internal/syntax"
)

var (
	scriptUnary  = setOf('+', '-', '!', '~', symStep, symPrefix)
	scriptBinary = setOf('+', '-', '*', '/', '%', '&', '|', '^', '<', '>',
		symOperator, symUnequal, symAtLeast, symPower, symIn)
	endsExpression = setOf(')', ']', '}', ',', ';', ':', symEnd)
)

func (r *scriptReader) expression() value {
	v := r.assignment()
	for r.accept(',') {
		r.assignment()
		v = value{}
	}
	return v
}

// assignment reads an expression that has no comma.
func (r *scriptReader) assignment() (v value) {
	r.descend()
	switch {
	case r.atArrow():
		v = r.arrow()
	case r.accept(symYield):
		if r.onLine() && !endsExpression[r.sym] {
			r.accept('*')
			r.assignment()
		}
	default:
		v = r.operation()
	}
	r.ascend()
	return v
}

func (r *scriptReader) operation() value {
	from := r.mark()
	v := r.binary()
	switch r.sym {
	case '?':
		r.head(from)
		r.next()
		r.assignment()
		r.expect(':')
		r.assignment()
		r.close(Ternary, from)
	case '=':
		r.next()
		r.assign(v, from.token, r.assignment())
	case symUpdate:
		r.next()
		r.assignment()
	default:
		return v
	}
	return value{}
}

// atArrow looks ahead for the arrow of a function that starts here.
func (r *scriptReader) atArrow() bool {
	switch r.sym {
	case symName:
		return r.peek(1) == symArrow
	case '(', '<', symAsync:
	default:
		return false
	}
	start := r.cursor
	r.accept(symAsync)
	if !r.accept(symName) {
		r.typeParameters()
		if r.mayOpenParameters() {
			r.skipBrackets()
			r.annotation()
		}
	}
	found := r.sym == symArrow
	r.cursor = start
	return found
}

var followsParameter = setOf(')', ',', ':', '?', '=')

// mayOpenParameters goes by the first tokens in the parentheses at hand.
func (r *scriptReader) mayOpenParameters() bool {
	if r.sym != '(' {
		return false
	}
	switch r.peek(1) {
	case ')', '{', '[', symEllipsis:
		return true
	case symName, symValue, symAsync:
		return followsParameter[r.peek(2)]
	}
	return false
}

func (r *scriptReader) arrow() value {
	from := r.mark()
	r.accept(symAsync)
	var params parameters
	if !r.accept(symName) { // one with no parentheses has never been counted
		params = r.signature(from)
	}
	r.expect(symArrow)
	r.function(from.token, params, r.arrowBody)
	return value{form: formClosure}
}

func (r *scriptReader) arrowBody() {
	if r.sym == '{' {
		r.block()
	} else {
		r.assignment()
	}
}

// binary reads operands and the operators between them. Precedence bears on no score.
//
// The parser takes a cast, and the ! that denies null, to apply to all of the condition
// before it. TypeScript does not, but stored scores rest on that reading.
func (r *scriptReader) binary() value {
	c := condition{from: r.mark()}
	v := r.unary(&c, true)
	for {
		switch {
		case r.atLogic():
			r.logic(&c, v)
			v = r.unary(&c, true)
			continue
		case r.sym == '>':
			if !r.passAngles() {
				return value{}
			}
			r.unary(&c, false)
		case scriptBinary[r.sym]:
			r.next()
			r.unary(&c, false)
		case r.atCast():
			r.endCondition(&c, v)
			r.next()
			r.typ()
		default:
			return r.endCondition(&c, v)
		}
		v = value{}
	}
}

func (r *scriptReader) atCast() bool {
	return r.sym == symName && r.typed && r.onLine() && (r.is("as") || r.is("satisfies"))
}

// prefixes reports whether there were any.
func (r *scriptReader) prefixes() bool {
	start := r.at
	for {
		switch {
		case scriptUnary[r.sym]:
			r.next()
		case r.sym == '<' && r.lang == syntax.TypeScript:
			r.typeArguments() // a cast
		default:
			return r.at > start
		}
	}
}

// unary reads an operand with all that clings to it. It leads if no operator but a logical one of c precedes it.
func (r *scriptReader) unary(c *condition, leads bool) value {
	prefixed := r.prefixes()
	constructs := r.sym == symNew
	v := r.suffixes(r.operand())
	for r.typed {
		deniesNull := r.sym == '!' && r.onLine()
		if !deniesNull && !r.acceptInstantiation() {
			break
		}
		if deniesNull {
			if prefixed || !leads {
				v = value{}
			}
			r.endCondition(c, v)
			v, prefixed = r.word(formOther), false
		} else if prefixed && !constructs { // the parser reads await f<T>() as a call of await f
			v, prefixed = value{}, false
		}
		v, constructs = r.suffixes(v), false
	}
	if r.sym == symStep && r.onLine() {
		return r.word(formOther)
	}
	if prefixed {
		return value{}
	}
	return v
}

func (r *scriptReader) operand() value {
	switch r.sym {
	case symName:
		if r.is("undefined") {
			return r.word(formConstant)
		}
		return r.word(formName)
	case symValue, symImport:
		return r.word(formName)
	case symNumber, symNull:
		return r.word(formConstant)
	case symString:
		return r.quotedOrPattern()
	case '(':
		r.next()
		v := r.expression()
		r.expect(')')
		return v.parenthesized()
	case '[':
		return r.array()
	case '{':
		return r.object()
	case '<':
		return r.markup()
	case symNew:
		return r.construction()
	case symAsync, symFunction:
		if r.atFunction() {
			return r.functionKeyword()
		}
		return r.word(formName)
	case symClass, '@':
		r.class()
	default:
		r.fail()
	}
	return value{}
}

// construction returns the class after `new`, so that what follows is read as a call of it.
func (r *scriptReader) construction() value {
	r.next()
	if r.sym == '.' { // new.target
		return value{}
	}
	r.descend()
	v := r.operand()
	r.ascend()
	if v.form != formName {
		return value{}
	}
	return v
}

func (r *scriptReader) quotedOrPattern() value {
	v := value{formString, r.at}
	switch r.src[r.token().Start] {
	case '/':
		return r.word(formOther)
	case '`':
		r.template(func() { r.expression() })
	case '}':
		r.fail()
	default:
		r.quoted()
	}
	return v
}

// template reads the pieces of one, and the holes between them.
func (r *scriptReader) template(hole func()) {
	for bytes.HasSuffix(r.token().Text(r.src), []byte("${")) {
		r.next()
		hole()
		if !r.atString('}') {
			r.fail()
		}
	}
	r.quoted()
}

func (r *scriptReader) atString(first byte) bool {
	return r.sym == symString && r.src[r.token().Start] == first
}

func (r *scriptReader) suffixes(v value) value {
	for {
		switch r.sym {
		case '.', symMaybe:
			optional := r.sym == symMaybe
			r.next()
			if r.atWord() {
				v = r.word(formName)
			} else if !optional || r.sym != '(' && r.sym != '[' && r.sym != '<' {
				r.fail()
			}
		case '(':
			v = r.arguments(v)
		case '[':
			r.next()
			r.expression()
			r.expect(']')
			v = value{}
		case symString:
			if !r.atString('`') {
				return v
			}
			r.quotedOrPattern()
			v = value{}
		default:
			return v
		}
	}
}

// acceptInstantiation passes the type arguments of f<T>(), and nothing in a < b.
func (r *scriptReader) acceptInstantiation() bool {
	if r.sym != '<' {
		return false
	}
	start := r.cursor
	r.typeArguments()
	if !r.failed && (r.sym == '(' || r.atString('`') || endsExpression[r.sym] || !r.onLine()) {
		return true
	}
	r.cursor = start
	return false
}

func (r *scriptReader) arguments(callee value) value {
	c := call{callee: callee, paren: r.at}
	r.next()
	for r.sym != ')' {
		start := r.at
		r.argument(&c, start, r.spread())
		if !r.accept(',') {
			break
		}
	}
	r.expect(')')
	return value{formCall, c.paren}
}

func (r *scriptReader) spread() value {
	if r.accept(symEllipsis) {
		r.assignment()
		return value{}
	}
	return r.assignment()
}

func (r *scriptReader) array() value {
	r.next()
	for r.sym != ']' {
		if r.sym != ',' {
			r.spread()
		}
		if !r.accept(',') {
			break
		}
	}
	r.expect(']')
	return value{form: formLiteral}
}

func (r *scriptReader) object() value {
	r.expect('{')
	for r.sym != '}' {
		r.property()
		if !r.accept(',') {
			break
		}
	}
	r.expect('}')
	return value{form: formLiteral}
}

func (r *scriptReader) property() {
	if r.sym == symEllipsis {
		r.spread()
		return
	}
	r.modifiers()
	from := r.mark()
	key := r.key()
	switch r.sym {
	case ':':
		r.next()
		r.assign(key, from.token, r.assignment())
	case '(', '<':
		r.method(from, false)
	case '=': // a default, in the target of an assignment
		r.next()
		r.assignment()
	}
}

// markup reads a JSX element, which the lexer has cut into names, strings and single marks.
func (r *scriptReader) markup() value {
	r.descend()
	hasChildren := r.tag()
	for hasChildren && r.sym != symEnd {
		switch {
		case r.sym == '{':
			r.embedded()
		case r.sym != '<':
			r.expect(symString)
		case r.peek(1) == '/':
			r.tag()
			hasChildren = false
		default:
			r.markup()
		}
	}
	if hasChildren {
		r.fail()
	}
	r.ascend()
	return value{form: formMarkup}
}

// tag reports whether children follow.
func (r *scriptReader) tag() bool {
	r.next()
	for r.sym != '>' && r.sym != symEnd {
		switch r.sym {
		case '{':
			r.embedded()
		case '<':
			r.typeArguments()
		case symName, symString, '=', '.', ':', '/':
			r.next()
		default:
			r.fail()
		}
	}
	closed := r.passed().Code == '/'
	r.expect('>')
	return !closed
}

func (r *scriptReader) embedded() {
	r.next()
	if r.sym != '}' {
		r.accept(symEllipsis)
		r.expression()
	}
	r.expect('}')
}
