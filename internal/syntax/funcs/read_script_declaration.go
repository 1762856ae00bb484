package funcs

import "audit/internal/syntax/lex"

// declaration reads one, if that is what the statement at hand is.
func (r *scriptReader) declaration() bool {
	switch r.sym {
	case symVar, symConst:
		if r.peek(1) == symEnum {
			r.next()
			r.enum()
			break
		}
		r.variables()
		r.endStatement()
	case symAsync, symFunction:
		if !r.atFunction() {
			return false
		}
		r.functionKeyword()
	case symClass, '@':
		r.class()
	case symImport:
		if next := r.peek(1); next == '(' || next == '.' {
			return false
		}
		r.next()
		r.moduleClause()
	case symExport:
		r.export()
	case symEnum:
		r.enum()
	case symInterface:
		r.interfaceDeclaration()
	case symPrefix:
		if !r.ahead(1).Is(r.src, "using") || r.peek(2) != symName {
			return false
		}
		r.next() // await
		return r.contextualDeclaration()
	case symName:
		return r.contextualDeclaration()
	default:
		return false
	}
	return true
}

// contextualDeclaration reads those that start with a word which could also name a variable.
func (r *scriptReader) contextualDeclaration() bool {
	next := r.ahead(1)
	if r.is("global") && next.Code == '{' {
		r.next()
		r.block()
		return true
	}
	if next.First || next.Kind == lex.Punct || symbolOf(next) == symIn || symbolOf(next) == symOperator {
		return false
	}
	switch {
	case r.is("using"):
		r.variables()
		r.endStatement()
	case !r.typed:
		return false
	case r.is("abstract"):
		r.class()
	case r.acceptWord("declare"):
		r.statement()
	case r.acceptWord("type"):
		r.expect(symName)
		r.typeParameters()
		r.expect('=')
		r.typ()
		r.endStatement()
	case r.is("namespace"), r.is("module") && !next.Is(r.src, "as"):
		r.namespace()
	default:
		return false
	}
	return true
}

func (r *scriptReader) variables() {
	r.next()
	for more := true; more; more = r.accept(',') {
		from, target := r.mark(), r.pattern()
		if r.typed && r.onLine() {
			r.accept('!')
		}
		r.annotation()
		if !r.accept('=') {
			continue
		}
		v := r.assignment()
		r.assign(target, from.token, v)
		if v.form == formCall {
			r.qualifyCallbacks(target, from, v.word)
		}
	}
}

// qualifyCallbacks names the closures passed to a call after the variable that
// receives its result, as in `const Row = memo(() => ...)`.
func (r *scriptReader) qualifyCallbacks(variable value, from mark, paren int) {
	for _, b := range r.blocks[from.block:] {
		if b.fn != nil && b.fn.passedAt == paren {
			b.fn.scope.name = qualify(r.nameOf(variable), b.fn.scope.name)
		}
	}
}

// pattern reads what a declaration binds.
func (r *scriptReader) pattern() value {
	closer := symbol(']')
	switch r.sym {
	case symName, symAsync, symValue:
		return r.word(formName)
	case '{':
		closer = '}'
	case '[':
	default:
		r.fail()
		return value{}
	}
	r.descend()
	r.next()
	for r.sym != closer && r.sym != symEnd {
		if r.sym != ',' {
			r.binding(closer == '}')
		}
		if !r.accept(',') {
			break
		}
	}
	r.expect(closer)
	r.ascend()
	return value{}
}

func (r *scriptReader) binding(keyed bool) {
	hasKey := keyed && r.sym != symEllipsis
	if hasKey {
		r.key()
	}
	if !hasKey || r.accept(':') {
		r.accept(symEllipsis)
		r.pattern()
	}
	if r.accept('=') {
		r.assignment()
	}
}

// moduleClause reads what follows import or export, up to the end of the statement.
func (r *scriptReader) moduleClause() {
	for r.sym != symString {
		switch {
		case r.sym == '{':
			r.skipBrackets()
			if !r.is("from") {
				r.endStatement()
				return
			}
		case r.accept('='): // import a = require("a")
			r.expression()
			r.endStatement()
			return
		case r.sym == ',', r.sym == '*', r.atWord():
			r.next()
		default:
			r.fail()
			return
		}
	}
	r.quoted()
	if r.onLine() && (r.acceptWord("with") || r.acceptWord("assert")) {
		r.object()
	}
	r.endStatement()
}

func (r *scriptReader) export() {
	r.next()
	switch next := r.peek(1); {
	case r.sym == '{', r.sym == '*', r.is("type") && (next == '{' || next == '*'):
		r.moduleClause()
	case r.acceptWord("as"): // export as namespace A
		r.expect(symName)
		r.expect(symName)
		r.endStatement()
	default:
		r.descend()
		isValue := r.accept(symDefault) || r.accept('=')
		switch {
		case r.declaration():
		case isValue:
			r.expression()
			r.endStatement()
		default:
			r.fail()
		}
		r.ascend()
	}
}

func (r *scriptReader) enum() {
	r.next()
	r.expect(symName)
	r.expect('{')
	for r.sym != '}' {
		r.key()
		if r.accept('=') {
			r.assignment()
		}
		if !r.accept(',') {
			break
		}
	}
	r.expect('}')
}

// namespace lends its name to the functions in it, which a module does not.
func (r *scriptReader) namespace() {
	outer, lends := r.scope, r.is("namespace")
	r.next()
	name := r.at
	for more := true; more; more = r.accept('.') {
		r.key()
	}
	if lends {
		r.scope = &nameScope{outer, tidy(r.textFrom(name))}
	}
	if r.sym == '{' {
		r.block()
	} else {
		r.endStatement()
	}
	r.scope = outer
}
