package comment

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// scope is a pair of braces in Java, JavaScript or Rust.
type scope struct {
	path    []string // of the types that enclose it
	private bool     // what it declares is out of a reader's reach
	public  bool     // what it declares is public unless it says otherwise, as in an interface
	body    bool     // it is a block of statements in Java, where no comment documents anything
}

// braces reads the comments of the languages that write declarations alike.
func (r *reader) braces() {
	scopes := []scope{{}}
	var pending *scope // of the type whose brace comes next
	for i := 0; i < len(r.tokens); i++ {
		current := scopes[len(scopes)-1]
		switch t := r.tokens[i]; {
		case t.Kind == lex.Comment:
			i = r.braceComment(i, current) - 1
		case t.Code == '{' && pending != nil:
			scopes, pending = append(scopes, *pending), nil
		case t.Code == '{':
			// A function's body, or an object that may be exported.
			current.private = current.private || !r.lang.IsScript() || r.at(i-1) == ")"
			current.public, current.body = true, r.lang == syntax.Java
			scopes = append(scopes, current)
		case t.Code == '}' && len(scopes) > 1:
			scopes = scopes[:len(scopes)-1]
		case t.Code == ';':
			pending = nil
		case pending == nil && r.startsType(i) && len(current.path) < document.MaxDepth:
			pending = new(r.typeScope(i, current))
		}
	}
}

// startsType reports whether the token is the keyword of a type's declaration.
func (r *reader) startsType(i int) bool {
	switch r.at(i) {
	case "impl":
		return r.lang == syntax.Rust && (r.tokens[i].First || r.at(i-1) == "unsafe")
	case "class", "interface", "enum", "record", "struct", "trait", "mod", "namespace", "union":
		return r.isName(i+1) && r.at(i-1) != "."
	case "type":
		return r.isName(i+1) && r.lang.IsScript() && (r.at(i+2) == "=" && r.at(i+3) == "{" || r.at(i+2) == "<" && r.endsInBrace(i+2))
	}
	return false
}

// endsInBrace reports whether the type parameters at i are followed by "= {".
func (r *reader) endsInBrace(i int) bool {
	i = r.skipAngles(i)
	return r.at(i) == "=" && r.at(i+1) == "{"
}

// maxHeader bounds, in tokens, the search through one declaration's head.
const maxHeader = 400

// skipAngles returns the position after the type parameters at i, if there are any.
func (r *reader) skipAngles(i int) int {
	for depth, at := 0, i; at < min(len(r.tokens), i+maxHeader) && r.at(i) == "<"; at = r.skip(at) {
		switch r.at(at) {
		case "<":
			depth++
		case ">":
			depth--
		}
		if depth == 0 {
			return at + 1
		}
	}
	return i
}

func (r *reader) typeScope(i int, outer scope) scope {
	keyword, name := r.at(i), r.at(i+1)
	inner := scope{private: outer.private, public: r.lang.IsScript() || slices.Contains([]string{"interface", "enum", "trait"}, keyword)}
	if keyword == "impl" {
		for at := r.skipAngles(i + 1); r.isName(at) && r.at(at) != "where" || r.at(at) == "::" || r.at(at) == "&"; at = r.skipAngles(at + 1) {
			inner.public = inner.public || r.at(at) == "for"
			name = r.at(at)
		}
	} else {
		start := i
		for start > 0 && !r.tokens[start].First && i-start < maxHeader {
			start--
		}
		inner.private = r.isPrivate(start, i, outer)
	}
	inner.path = append(slices.Clip(outer.path), name)
	return inner
}

// isPrivate goes by the modifiers between two tokens.
func (r *reader) isPrivate(from, to int, in scope) bool {
	public := in.public
	for i := from; i < to; i++ {
		switch r.at(i) {
		case "private":
			return true
		case "public", "protected", "export", "exports", "prototype", "declare", "macro_export":
			public = true
		case "pub":
			public = r.at(i+1) != "("
		}
	}
	// What a script declares at its top may be exported further down.
	if r.lang.IsScript() && len(in.path) == 0 && !public {
		public = strings.Contains(r.exports(), r.at(to)) || r.startsType(to) && strings.Contains(r.exports(), r.at(to+1))
	}
	return in.private || !public
}

// exports returns the text of a script from its first export of names that were declared above.
func (r *reader) exports() string {
	if r.exported == nil {
		start := len(r.text)
		for _, marker := range []string{"\nexport {", "\nexport default ", "\nmodule.exports"} {
			if at := strings.Index(r.text, marker); at >= 0 {
				start = min(start, at)
			}
		}
		const reach = 2000
		r.exported = new(r.text[start:min(len(r.text), start+reach)])
	}
	return *r.exported
}

func (r *reader) isDocComment(i int) bool {
	text := r.at(i)
	if r.lang == syntax.Rust && (strings.HasPrefix(text, "//!") || strings.HasPrefix(text, "/*!")) {
		return true
	}
	return strings.HasPrefix(text, "/**") && !strings.HasPrefix(text, "/***") ||
		r.lang == syntax.Rust && strings.HasPrefix(text, "///") && !strings.HasPrefix(text, "////")
}

// braceComment reads the comment at i, if it is a doc comment, and returns the position after it.
func (r *reader) braceComment(i int, in scope) int {
	end := i + 1
	if !r.isDocComment(i) || in.body {
		return end
	}
	for marker := r.at(i)[:len("///")]; marker[1] == '/' && strings.HasPrefix(r.at(end), marker); {
		end++
	}
	lines := r.lines(i, end)
	if len(lines) == 0 {
		return end
	}
	n := note{reader: r}
	n.Owner = Owner{Path: in.path, Private: in.private}
	if r.at(i)[2] != '!' {
		n.Owner = r.owner(end, in)
	}
	if r.lang == syntax.Rust {
		n.body(lines)
	} else {
		n.tagged(lines)
	}
	n.fieldDefault(lines)
	n.keep(lines)
	return end
}

// fieldDefault keeps the text of a comment that may state the default of a field, or of what a setter sets.
func (n *note) fieldDefault(lines []document.Line) {
	isField := n.Owner.Kind == Other && len(n.Params) == 0
	given := slices.DeleteFunc(slices.Clone(n.Owner.Params), func(name string) bool { return name == "self" })
	isSetter := n.Owner.Kind == Function && len(given) == 1 && (n.lang == syntax.Java || n.lang == syntax.Rust)
	if (isField || isSetter) && len(n.Owner.Path) > 1 &&
		slices.ContainsFunc(lines, func(l document.Line) bool { return mentionsDefault(l.Text) }) {
		n.Default = n.shown(lines)
	}
}

// skipMarks returns the position after any annotations, attributes and plain comments.
func (r *reader) skipMarks(i int) int {
	for i < len(r.tokens) {
		switch {
		case r.tokens[i].Kind == lex.Comment && !r.isDocComment(i):
			i++
		case r.at(i) == "#" && r.at(i+1) == "[":
			i = r.skip(i + 1)
		case r.at(i) == "@" && r.at(i+1) != "interface":
			for i += 2; r.at(i) == "."; {
				i += 2
			}
			if r.at(i) == "(" {
				i = r.skip(i)
			}
		default:
			return i
		}
	}
	return i
}

// owner reads the head of the declaration that starts at a token.
func (r *reader) owner(start int, in scope) Owner {
	o := Owner{Path: in.path, Private: in.private}
	name, i := -1, r.skipMarks(start)
head:
	for ; i < min(len(r.tokens), start+maxHeader); i = r.skipMarks(i) {
		switch text := r.at(i); {
		case r.startsType(i) && text != "impl":
			o.Kind, name, i = Type, i+1, i+2
			break head
		case r.isName(i) && r.tokens[i].First && name >= 0 && r.lang.IsScript():
			break head // the statement before had no semicolon
		case r.isName(i):
			name = i
			i++
		case text == "<" && r.skipAngles(i) > i:
			o.Others = append(o.Others, r.typeParams(i)...)
			i = r.skipAngles(i)
		case text == "(" && r.at(i-1) == "pub", text == "[" && r.lang == syntax.Java:
			i = r.skip(i)
		case text == ".", text == "*", text == "?", text == "!", text == "@", text == "#":
			i++
		default:
			break head
		}
	}
	if name < 0 {
		return o
	}
	o.Path, o.Line = append(slices.Clip(in.path), r.at(name)), int(r.tokens[name].Line)
	o.Private = r.isPrivate(start, name, in) || r.lang.IsScript() && strings.ContainsAny(r.at(name)[:1], "_#")
	o.Others, i = append(o.Others, r.typeParams(i)...), r.skipAngles(i)
	if open := r.parameterList(name, i); open >= 0 {
		o.Kind = Function
		o.Params, o.Gathers = r.params(open)
		o.Open = o.Gathers
		r.widen(&o, r.skip(open))
	}
	return o
}

func (r *reader) typeParams(i int) (names []string) {
	for at, end := i+1, r.skipAngles(i); at < end; at++ {
		if r.isName(at) {
			names = append(names, r.at(at), "<"+r.at(at)+">")
		}
	}
	return names
}

// parameterList returns the position of the bracket that opens a declaration's parameters, or -1.
// The declaration's head has been read up to i.
func (r *reader) parameterList(name, i int) int {
	if !r.lang.IsScript() {
		if r.at(i) != "(" {
			return -1
		}
		return i
	}
	assigned := r.at(i) == "=" || r.at(i) == ":"
	if assigned {
		for i++; r.at(i) == "async" || r.at(i) == "function" || r.at(i) == "*" || r.isName(i) && r.at(i-1) == "function"; {
			i++
		}
		i = r.skipAngles(i)
	}
	// A call, or an expression in brackets, has no body, arrow or result after it.
	after := r.at(r.skip(i))
	if r.at(i) != "(" || after != "{" && after != "=>" && after != ":" && r.at(name-1) != "function" {
		return -1
	}
	return i
}

// params returns the names of the parameters in the brackets at open, and whether one takes any number of arguments.
func (r *reader) params(open int) (names []string, variadic bool) {
	name, found, pieces := "", false, 0
	for i, end := open+1, r.skip(open); i < end; {
		text, next := r.at(i), r.skip(i)
		switch {
		case text == "," || i == end-1:
			if pieces > 0 && (name != "" || found) {
				names = append(names, name)
			}
			name, found, pieces = "", false, -1
		case text == "<" && r.lang != syntax.Python:
			next = max(next, r.skipAngles(i))
		case r.lang == syntax.Java:
			if r.isName(i) {
				name = text
			}
		case found:
		case text == "..." || text == "**" || text == "*" && r.isName(i+1):
			variadic = true
		case text == "{" || text == "[":
			found = true
		case r.isName(i) && !r.isName(i+1) && r.at(i-1) != "@":
			name, found = text, true
		}
		i, pieces = next, pieces+1
	}
	return names, variadic
}

// widen allows for the ways in which a script's function takes more than its own list names.
func (r *reader) widen(o *Owner, afterParams int) {
	if !r.lang.IsScript() {
		return
	}
	o.Params = slices.DeleteFunc(o.Params, func(name string) bool { return name == "this" })
	o.Open = o.Open || slices.Contains(o.Params, "") || r.spells("arguments")
	o.Others = append(o.Others, "this")
	o.Others = append(o.Others, r.keysRead(o.Params, afterParams)...)
	// What it returns may be the function that is described: (a) => (b) => c.
	if r.at(afterParams) == "=>" && r.at(afterParams+1) == "(" {
		inner, _ := r.params(afterParams + 1)
		o.Others = append(o.Others, inner...)
	}
	if r.lang != syntax.JavaScript {
		o.Others = append(o.Others, r.overloads()[o.Name()]...)
	}
}

// keysRead returns the keys that a function's body takes from its parameters, as in
// "options.size" or "{ size } = options", and the parameters of a function that it returns.
// A comment may describe those as its own.
func (r *reader) keysRead(params []string, afterParams int) (keys []string) {
	body := afterParams
	for body < min(len(r.tokens), afterParams+maxHeader) && r.at(body) != "{" && r.at(body) != ";" {
		body = r.skip(body)
	}
	for i, end := body+1, min(r.skip(body), body+maxBody); i < end; i++ {
		switch {
		case slices.Contains(params, r.at(i)) && (r.at(i+1) == "." || r.at(i+1) == "?."):
			if r.at(i+3) != "(" {
				keys = append(keys, r.at(i+2))
			}
		case r.at(i) == "(" && (r.at(i-1) == "return" || r.at(i-1) == "function" || r.at(i-2) == "function" || r.at(i-3) == "const"):
			if after := r.at(r.skip(i)); after == "=>" || after == "{" || after == ":" {
				inner, _ := r.params(i)
				keys = append(keys, inner...)
			}
		case r.at(i) == "{" && r.isName(i-1):
			if after := r.skip(i); r.at(after) == "=" && slices.Contains(params, r.at(after+1)) {
				taken, _ := r.params(i)
				keys = append(keys, taken...)
			}
		}
	}
	return keys
}

// maxBody bounds, in tokens, the search through one function's body.
const maxBody = 2000

// overloads returns, for each function of a TypeScript or Python file, the parameters of all of that name.
func (r *reader) overloads() map[string][]string {
	if r.namesakes != nil {
		return r.namesakes
	}
	r.namesakes = map[string][]string{}
	for i, t := range r.tokens {
		if t.Kind != lex.Ident || !r.isName(i-1) && !t.First {
			continue
		}
		open := r.skipAngles(i + 1)
		declares := r.at(i-1) == "def" || r.lang != syntax.Python && r.at(open) == "(" && r.parameterList(i, open) >= 0
		if declares && len(r.namesakes[r.at(i)]) < maxHeader {
			names, _ := r.params(open)
			r.namesakes[r.at(i)] = append(r.namesakes[r.at(i)], names...)
		}
	}
	return r.namesakes
}
