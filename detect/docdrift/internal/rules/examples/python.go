package examples

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/pattern"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// pythonWalker is the front end for Python.
type pythonWalker struct{ *judge }

func walkPython(j *judge, root tree.Node) {
	w := pythonWalker{j}
	if !root.Broken() && isStub(root) {
		for _, d := range decl.Python(root).Members {
			if d.Kind == decl.Type || d.Kind == decl.Function && len(d.Decorators) == 0 {
				j.quoted(d, "")
			}
		}
		return
	}
	w.eval(root)
}

// isStub reports whether code only declares, with nothing in the place of bodies.
func isStub(n tree.Node) bool {
	for child := range n.NamedChildren() {
		switch inner := child.FirstNamed(); child.Kind() {
		case "comment", "pass_statement", "decorator":
		case "function_definition", "class_definition":
			if !isStub(child.Field("body")) {
				return false
			}
		case "decorated_definition":
			if !isStub(child) {
				return false
			}
		default:
			if !child.Is("expression_statement") || !inner.Is("ellipsis", "string") && (n.Is("module") || !inner.Field("type").Exists()) {
				return false
			}
		}
	}
	return true
}

var expectsFailure = pattern.Lazy(`\b(?:AttributeError|ImportError|ModuleNotFoundError|TypeError|raises|assertRaises)\b`)

// eval checks a statement or expression, and returns the value of the latter.
func (w pythonWalker) eval(n tree.Node) value {
	switch n.Kind() {
	case "identifier":
		return w.lookup(n.Text())
	case "attribute":
		return w.member(w.eval(n.Field("object")), wordOf(n.Field("attribute")), "attribute")
	case "call":
		return w.evalCall(n)
	case "await":
		return w.eval(n.FirstNamed()).awaited()
	case "parenthesized_expression", "type":
		return w.eval(n.FirstNamed())
	case "assignment", "named_expression":
		return w.assignment(n)
	case "import_statement", "import_from_statement":
		w.imports(n)
	case "as_pattern":
		w.asPattern(n)
	case "for_statement", "for_in_clause":
		w.eval(n.Field("right"))
		w.target(n.Field("left"), value{})
		w.eval(n.Field("body"))
	case "function_definition", "class_definition", "lambda":
		w.definition(n)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		w.within(func() {
			clauses := slices.Collect(n.NamedChildren())
			for _, clause := range append(clauses[1:], clauses[0]) {
				w.eval(clause)
			}
		})
	case "ERROR", "match_statement":
		w.quietly(func() { w.children(n) })
	default:
		w.block(n)
	}
	return value{}
}

func (w pythonWalker) block(n tree.Node) {
	if guard := n.Child("except_clause", "with_clause").FirstNamed(); guard.Exists() && expectsFailure().MatchString(guard.Text()) {
		w.quietly(func() { w.children(n) })
	} else {
		w.children(n)
	}
}

func (w pythonWalker) children(n tree.Node) {
	for child := range n.NamedChildren() {
		w.eval(child)
	}
}

func (w pythonWalker) imports(n tree.Node) {
	for _, d := range decl.PythonImports(n) {
		v := w.module(d.From, d.Line)
		switch {
		case d.Name == "*":
			w.importAll(v)
			continue
		case d.Value != "":
			v = w.member(v, word{d.Value, d.Line}, "member")
		case d.From == d.Name:
			w.module(strings.TrimPrefix(d.Signature, "import "), d.Line)
		}
		w.bind(d.Name, v)
	}
}

func (w pythonWalker) importAll(module value) {
	for _, s := range module.symbols {
		members, _ := w.resolver.Members(s)
		for _, m := range members {
			if m.Public {
				v, _ := w.find(module, m.Name)
				w.bind(m.Name, v)
			}
		}
	}
}

// module returns the module of a dotted name, and reports the part of it that a package lacks.
func (w pythonWalker) module(dotted string, line int) value {
	if module := w.resolver.Import(w.page.Path, dotted); module != nil {
		return named(module)
	}
	if top, rest, nested := strings.Cut(dotted, "."); nested {
		w.path(named(w.resolver.Import(w.page.Path, top)), rest, line)
	}
	return value{}
}

func (w pythonWalker) assignment(n tree.Node) value {
	v := w.eval(cmp.Or(n.Field("right"), n.Field("value")))
	if annotated := instanceOf(w.eval(n.Field("type"))); annotated.known() && !v.known() {
		v = annotated
	}
	w.target(cmp.Or(n.Field("left"), n.Field("name")), v)
	return v
}

func (w pythonWalker) target(n tree.Node, v value) {
	switch n.Kind() {
	case "identifier":
		w.bind(n.Text(), v)
	case "attribute", "subscript":
		w.eval(n.FirstNamed())
	case "as_pattern_target":
		w.target(n.FirstNamed(), v)
	default:
		for item := range n.NamedChildren() {
			w.target(item, value{})
		}
	}
}

// asPattern binds the name in `with x as name` and `except X as name`.
func (w pythonWalker) asPattern(n tree.Node) {
	v := w.eval(n.FirstNamed())
	switch {
	case n.Parent().Is("except_clause"):
		v = instanceOf(v)
	case v.manager:
		v.manager = false
	default:
		enter, _ := w.find(v, "__enter__")
		if !enter.known() {
			enter, _ = w.find(v, "__aenter__")
		}
		v = w.call(call{callee: enter, receiver: v, broken: true}).awaited()
	}
	w.target(n.Field("alias"), v)
}

func (w pythonWalker) definition(n tree.Node) {
	w.eval(n.Field("superclasses"))
	w.eval(n.Field("return_type"))
	w.bind(n.Field("name").Text(), value{})
	w.within(func() {
		for p := range n.Field("parameters").NamedChildren() {
			w.eval(p.Field("value"))
			w.target(cmp.Or(p.FirstNamed(), p), instanceOf(w.eval(p.Field("type"))))
		}
		w.eval(n.Field("body"))
	})
}

func (w pythonWalker) evalCall(n tree.Node) value {
	function, arguments := n.Field("function"), n.Field("arguments")
	c := call{name: wordOf(cmp.Or(function.Field("attribute"), function)), alone: isAlone(n)}
	c.broken = arguments.Broken() || function.Is("call") // more often than not, a comma is missing
	if function.Is("attribute") {
		c.receiver = w.eval(function.Field("object"))
		c.callee = w.member(c.receiver, c.name, "method")
	} else {
		c.callee = w.eval(function)
	}
	if !arguments.Is("argument_list") {
		w.eval(arguments)
		c.args = []argument{{}}
		return w.call(c)
	}
	for a := range arguments.NamedChildren() {
		given := a
		if a.Is("keyword_argument") {
			given = a.Field("value")
		}
		if w.eval(given); a.Is("ellipsis", "list_splat", "dictionary_splat", "comment") {
			c.elided = c.elided || !a.IsComment() || strings.Contains(a.Text(), "...")
		} else if !c.elided || a.Is("keyword_argument") {
			c.args = append(c.args, argument{name: word{a.Field("name").Text(), a.Line()}, literal: pythonLiteral(given)})
		}
	}
	return w.call(c)
}

// pythonLiteral returns only strings, as annotations of other types are not enforced.
func pythonLiteral(n tree.Node) string {
	if text := n.Text(); n.Is("string") && len(n.Child("string_start").Text()) == 1 {
		return text
	}
	return ""
}

// isAlone reports whether a call is a whole statement.
func isAlone(call tree.Node) bool {
	if call.Parent().Is("await", "await_expression") {
		call = call.Parent()
	}
	return call.Parent().Is("expression_statement")
}
