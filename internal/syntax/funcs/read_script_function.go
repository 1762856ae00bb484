package funcs

import "audit/internal/syntax/lex"

func (r *scriptReader) atFunction() bool {
	return r.sym == symFunction || r.sym == symAsync && r.peek(1) == symFunction && !r.ahead(1).First
}

// functionKeyword reads a declaration or an expression that starts with `function`.
func (r *scriptReader) functionKeyword() value {
	from := r.mark()
	r.accept(symAsync)
	r.next()
	r.accept('*')
	name := value{}
	if r.atWord() {
		name = r.word(formName)
	}
	params := r.signature(from)
	if r.sym != '{' {
		r.endOverload()
		return value{}
	}
	fn := r.function(from.token, params, r.block)
	if !name.hasName() {
		return value{form: formClosure}
	}
	r.declareAt(fn, r.nameOf(name), name.word)
	return value{}
}

// endOverload ends a signature that has no body.
func (r *scriptReader) endOverload() {
	if !r.typed {
		r.fail()
	}
	r.endStatement()
}

// signature reads up to a function's body, and drops the blocks since the mark.
func (r *scriptReader) signature(from mark) (params parameters) {
	r.descend()
	r.typeParameters()
	r.expect('(')
	for r.sym != ')' {
		r.parameter(&params)
		if !r.accept(',') {
			break
		}
	}
	r.expect(')')
	r.annotation()
	r.discard(from)
	r.ascend()
	return params
}

func (r *scriptReader) parameter(params *parameters) {
	isReceiver := r.atReceiver(*params)
	r.decorators()
	r.modifiers()
	// TypeScript's tree hides the dots, and shows a receiver even if it has a default.
	optional := r.accept(symEllipsis) && !r.typed
	r.pattern()
	if r.typed && r.accept('?') {
		optional, isReceiver = true, false
	}
	r.annotation()
	if r.accept('=') {
		r.assignment()
		optional, isReceiver = true, isReceiver && r.typed
	}
	if !isReceiver {
		params.add(optional)
	}
}

func (r *scriptReader) decorators() {
	for r.accept('@') {
		r.descend()
		r.unary(new(condition), true)
		r.ascend()
	}
}

func (r *scriptReader) class() {
	r.descend()
	outer := r.scope
	r.scope = &nameScope{outer: outer}
	r.decorators()
	if r.accept(symExport) { // decorators before it stand outside the class
		r.accept(symDefault)
		r.scope = &nameScope{outer: outer}
	}
	r.acceptWord("abstract")
	r.expect(symClass)
	if r.sym == symName && !r.is("implements") {
		r.scope.name = r.nameOf(r.word(formName))
	}
	r.typeParameters()
	if r.accept(symExtends) {
		r.unary(new(condition), true)
		r.typeArguments()
	}
	if r.acceptWord("implements") {
		r.types()
	}
	r.expect('{')
	for r.sym != '}' && r.sym != symEnd {
		if !r.accept(';') {
			r.member()
		}
	}
	r.expect('}')
	r.scope = outer
	r.ascend()
}

func (r *scriptReader) member() {
	if r.is("static") && r.peek(1) == '{' {
		r.next()
		r.block()
		return
	}
	from := r.mark()
	r.decorators()
	if r.typed { // only JavaScript's tree makes them part of a method's signature
		from = r.mark()
	}
	overrides := r.modifiers()
	start, key := r.at, value{}
	if r.typed && r.sym == '[' && r.peek(2) == ':' { // an index signature
		r.skipBrackets()
	} else {
		key = r.key()
	}
	if r.typed && (r.sym == '?' || r.sym == '!') {
		r.next()
	}
	if r.sym == '(' || r.sym == '<' {
		r.method(mark{start, from.block}, overrides)
		return
	}
	r.annotation()
	if r.accept('=') {
		r.assign(key, start, r.assignment())
	}
	r.endStatement()
}

// method reads what follows a name that started at the mark.
func (r *scriptReader) method(from mark, overrides bool) {
	name := tidy(r.textFrom(from.token))
	params := r.signature(from)
	if r.sym != '{' {
		r.endOverload()
		return
	}
	fn := r.function(from.token, params, r.block)
	r.declareAt(fn, name, from.token)
	fn.Imposed = fn.Imposed || overrides
}

// modifiers passes the words before the name of a member or a parameter, and reports whether one is `override`.
func (r *scriptReader) modifiers() (overrides bool) {
	for r.atModifier() {
		overrides = overrides || r.is("override")
		r.next()
	}
	r.accept('*')
	return overrides
}

func (r *scriptReader) atModifier() bool {
	if next := r.ahead(1); next.Kind == lex.Punct && next.Code != '[' && next.Code != '*' {
		return false
	}
	switch string(r.token().Text(r.src)) {
	case "get", "set", "static":
		return true
	case "async", "accessor", "public", "private", "protected", "readonly", "abstract", "override", "declare":
		return !r.ahead(1).First
	}
	return false
}

// atWord reports whether the token at hand can name a member, as even a reserved word can.
func (r *scriptReader) atWord() bool { return r.sym == symName || r.token().Kind == lex.Keyword }

// key reads the name of a member.
func (r *scriptReader) key() value {
	switch start := r.at; {
	case r.atWord(), r.sym == symNumber:
		return r.word(formName)
	case r.sym == symString:
		r.quoted()
		return value{formString, start}
	}
	r.expect('[')
	r.assignment()
	r.expect(']')
	return value{}
}
