package funcs

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

// identity is a function's name and the node that gives it.
type identity struct {
	name string
	at   tree.Node
}

func nameAt(n tree.Node) identity { return identity{tidy(n.Text()), n} }

func declaredName(fn tree.Node) identity {
	if name := cmp.Or(fn.Field("name"), fn.Child("simple_identifier")); name.Exists() {
		if fn.Is("accessor_declaration") { // the get or set of a property
			return identity{qualify(fn.Parent().Parent().Field("name").Text(), name.Text()), name}
		}
		return nameAt(name)
	}
	if operator := fn.Field("operator"); operator.Exists() {
		return identity{"operator" + operator.Text(), operator}
	}
	name := fn
	for innerDeclarator(name).Exists() {
		name = innerDeclarator(name)
	}
	if name == fn {
		name = fn.Child("constructor", "init", "get", "set", "static", "operator", "this")
	}
	return nameAt(name)
}

// innerDeclarator goes one step from a C function's definition towards its name.
func innerDeclarator(n tree.Node) tree.Node {
	switch {
	case n.Is("operator_cast"):
		return tree.Node{}
	case n.Is("reference_declarator", "parenthesized_declarator"):
		return n.FirstNamed()
	}
	return n.Field("declarator")
}

// boundName returns the name that a closure has or is assigned to, if any.
func boundName(fn tree.Node) identity {
	if name := fn.Field("name"); name.Exists() {
		return nameAt(name)
	}
	holder := fn.Parent()
	if holder.Is("return_statement", "return_expression") { // it runs later, so it is no part of the flow
		return identity{"closure", fn}
	}
	if !holder.Is("variable_declarator", "init_declarator", "let_declaration", "property_declaration",
		"assignment", "assignment_expression", "pair", "field_definition", "public_field_definition") {
		return identity{}
	}
	return targetOf(holder)
}

// targetOf returns what a declaration or an assignment gives a value to.
func targetOf(n tree.Node) identity {
	target := cmp.Or(n.Field("name"), n.Field("left"), n.Field("key"), n.Field("property"), n.Field("pattern"),
		n.Field("declarator"), n.Child("variable_declaration").FirstNamed())
	return identity{tidy(lastWord(target).Text()), target}
}

// lastWord returns c for a.b.c, and an absent node for what is not a name.
func lastWord(n tree.Node) tree.Node {
	if member := cmp.Or(n.Field("property"), n.Field("attribute"), n.Field("field"), n.Field("name"),
		n.Child("navigation_suffix").FirstNamed()); member.Exists() {
		return member
	}
	if n.FirstNamed().Exists() && !n.Is("string", "variable_name") {
		return tree.Node{}
	}
	return n
}

// anonymousName names a closure after the call that it is passed to, or after the
// variable that receives the result, as in `const Row = memo(() => ...)`.
func anonymousName(fn tree.Node) string {
	call, args := fn.Parent(), tree.Node{}
	for call.Is("arguments", "argument", "argument_list", "value_argument", "value_arguments", "annotated_lambda", "call_suffix") {
		call, args = call.Parent(), call
	}
	if !args.Exists() && !call.Is("call") {
		return "closure"
	}
	callee := cmp.Or(call.Field("function"), call.Field("method"), call.Field("name"), call.Field("constructor"), call.FirstNamed())
	label := ""
	if first := cmp.Or(args, call.Field("arguments")).FirstNamed(); strings.Contains(first.Kind(), "string") {
		label = first.Text()
	}
	name := callbackName(cmp.Or(tidy(lastWord(callee).Text()), "closure"), label)
	if holder := call.Parent(); holder.Is("variable_declarator") {
		return qualify(targetOf(holder).name, name)
	}
	return name
}

// callbackName gives get("/users") for a closure passed to app.get("/users", ...).
func callbackName(callee, literal string) string {
	if literal == "" {
		return callee + "()"
	}
	return callee + `("` + tidy(literal) + `")`
}

// tidy makes source fit for a name: short, on one line, and free of the choice of quotes.
func tidy(source string) string {
	const longest = 60
	name := strings.Trim(source, "\"'`")
	if syntax.IsPlainlySpaced(name[:min(len(name), longest+1)]) {
		return name[:min(len(name), longest)]
	}
	name = strings.Join(strings.Fields(name), " ")
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

func qualify(scope, name string) string {
	const longest = 200 // closures can nest without end
	if scope == "" || name == "" {
		return scope + name
	}
	return strings.ToValidUTF8(scope[:min(len(scope), longest)], "") + "." + name
}

func scopeName(n tree.Node) string {
	name := cmp.Or(n.Field("name"), n.Field("type"), n.Child("type_identifier"))
	if name.Is("generic_type") {
		name = name.Field("type")
	}
	return tidy(name.Text())
}

// isRustTest reports whether an item is marked #[cfg(test)] or #[test].
func isRustTest(item tree.Node) bool {
	for n := item.Prev(); n.Is("attribute_item") || n.IsComment(); n = n.Prev() {
		text := strings.ReplaceAll(n.FirstNamed().Text(), " ", "")
		name := n.FirstNamed().FirstNamed()
		if text == "cfg(test)" || strings.HasPrefix(text, "cfg(all(test,") || lastWord(name).Text() == "test" {
			return true
		}
	}
	return false
}

// isImposed reports whether a function's parameters are not its own choice.
func isImposed(fn tree.Node, name string) bool {
	if strings.Contains(fn.Kind(), "constructor") || isConstructorName(name) {
		return true
	}
	for n := range fn.Children() {
		if n.Is("modifiers", "modifier", "override_modifier") && strings.Contains(strings.ToLower(n.Text()), "override") {
			return true
		}
	}
	return fn.Parent().Parent().Field("trait").Exists()
}

func isConstructorName(name string) bool {
	return name == "constructor" || name == "__init__" || name == "__construct" || name == "initialize"
}

func bodyOf(fn tree.Node) tree.Node {
	if body := fn.Field("body"); body.Exists() {
		return body
	}
	return fn.Child("function_body", "statements", "block", "arrow_expression_clause")
}

func paramsOf(fn tree.Node) tree.Node {
	for n := fn; n.Exists(); n = innerDeclarator(n) {
		if list := n.Field("parameters"); list.Exists() {
			return list
		}
	}
	return fn.Child("function_value_parameters", "lambda_parameters")
}

// countParams counts all but the receiver, and how many of them a caller may
// leave out or must pass by name.
func countParams(list tree.Node) (all, optional int) {
	byName := false
	for p := range list.Children() {
		switch {
		case p.Is("="): // Kotlin puts a default beside its parameter
			optional++
		case p.Is("keyword_separator"):
			byName = true
		case isParam(p) && (all > 0 || !isReceiver(p)):
			all++
			if byName || isOptional(p) {
				optional++
			}
		}
	}
	return all, optional
}

func isParam(p tree.Node) bool {
	beside := p.Is("positional_separator", "parameter_modifiers", "attribute_item", "attribute_list")
	return p.Named() && !p.IsComment() && !beside && !p.Prev().Is("=") && p.FieldName() != "type"
}

func isReceiver(p tree.Node) bool {
	if p.Is("required_parameter", "typed_parameter") {
		p = p.FirstNamed()
	}
	short := p.End()-p.Start() <= len("self")
	return p.Is("self_parameter", "receiver_parameter") || short && slices.Contains([]string{"self", "cls", "this", "void"}, p.Text())
}

func isOptional(p tree.Node) bool {
	return p.Child("=", "...", "*", "**").Exists() || p.Is("optional_parameter", "keyword_parameter", "block_parameter")
}
