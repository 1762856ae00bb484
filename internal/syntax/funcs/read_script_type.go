package funcs

import "audit/internal/syntax/lex"

// A type holds no code, so it is read only to find its end, and its brackets are passed whole.

func (r *scriptReader) annotation() {
	if r.typed && r.accept(':') {
		r.typ()
	}
}

func (r *scriptReader) types() {
	for more := true; more; more = r.accept(',') && r.sym != '>' {
		r.typ()
	}
}

func (r *scriptReader) typeArguments() {
	if r.typed && r.accept('<') {
		r.types()
		r.expect('>')
	}
}

func (r *scriptReader) typeParameters() {
	if !r.typed || !r.accept('<') {
		return
	}
	for more := true; more; more = r.accept(',') && r.sym != '>' {
		for (r.sym == symConst || r.sym == symIn || r.is("out")) && r.peek(1) == symName {
			r.next()
		}
		r.expect(symName)
		if r.accept(symExtends) {
			r.typ()
		}
		if r.accept('=') {
			r.typ()
		}
	}
	r.expect('>')
}

func (r *scriptReader) interfaceDeclaration() {
	r.next()
	r.expect(symName)
	r.typeParameters()
	if r.accept(symExtends) {
		r.types()
	}
	if r.sym != '{' {
		r.fail()
	}
	r.skipBrackets()
}

func (r *scriptReader) typ() {
	r.descend()
	r.union()
	switch {
	case !r.onLine():
	case r.acceptWord("is"):
		r.typ()
	case r.accept(symExtends):
		r.union()
		if r.accept(symExtends) { // infer A extends B
			r.union()
		}
		if r.accept('?') {
			r.typ()
			r.expect(':')
			r.typ()
		}
	}
	r.ascend()
}

func (r *scriptReader) union() {
	if r.sym == '|' || r.sym == '&' {
		r.next()
	}
	for more := true; more; more = r.accept('|') || r.accept('&') {
		for r.atTypeOperator() {
			r.next()
		}
		r.typeOperand()
		r.typeSuffixes()
	}
}

func (r *scriptReader) atTypeOperator() bool {
	switch string(r.token().Text(r.src)) {
	case "typeof", "keyof", "readonly", "new", "-":
		return true
	case "infer", "unique", "asserts", "abstract":
		next := r.ahead(1)
		return !next.First && next.Kind != lex.Punct
	}
	return false
}

func (r *scriptReader) typeOperand() {
	switch r.sym {
	case symName, symNumber, symNull, symValue, symConst, symPrefix: // the last for void
		r.next()
	case symString:
		r.template(r.typ)
	case '{', '[':
		r.skipBrackets()
	case symImport:
		r.next()
		r.parenthesizedType()
	default:
		r.typeParameters()
		r.parenthesizedType()
	}
}

// parenthesizedType also reads the type of a function.
func (r *scriptReader) parenthesizedType() {
	if r.sym != '(' {
		r.fail()
		return
	}
	mayBeFunction := r.mayOpenParameters()
	r.skipBrackets()
	if mayBeFunction && r.accept(symArrow) {
		r.typ()
	}
}

func (r *scriptReader) typeSuffixes() {
	for {
		switch {
		case r.accept('.'):
			r.key()
		case r.sym == '<' && r.onLine():
			r.typeArguments()
		case r.sym == '[' && r.onLine():
			r.skipBrackets()
		default:
			return
		}
	}
}
