package script

import (
	"cmp"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// readClass reads a class, interface or enum.
func readClass(n tree.Node) decl.Decl {
	d := declare(n, decl.Type)
	ReadMembers(&d, n.Field("body"))
	heritage := cmp.Or(n.Child("class_heritage"), n.Child("extends_type_clause"))
	for base := range cmp.Or(heritage.Child("extends_clause"), heritage).NamedChildren() {
		if !base.Is("implements_clause", "type_arguments", "comment") {
			arguments := ""
			if base.Next().Is("type_arguments") {
				arguments = base.Next().Text()
			}
			d.Bases = append(d.Bases, nodes.Expression(base)+arguments)
		}
	}
	d.Dynamic = d.Dynamic || n.Broken() || n.Child("decorator").Exists() || n.Parent().Child("decorator").Exists()
	if n.Is("interface_declaration") {
		// An empty interface is there for others to add to.
		d.Dynamic = d.Dynamic || len(d.Members)+len(d.Bases) == 0
	}
	return d
}

// thisMembers adds the members that a body assigns to this.
func thisMembers(d *decl.Decl, body tree.Node) {
	var assigned decl.Decl
	if isUnread(body) {
		assigned.Members = unreadThisMembers(body)
	}
	for n := range body.Descendants() {
		if isUnread(n) {
			assigned.Members = append(assigned.Members, unreadThisMembers(n)...)
		} else if n.Is("this") {
			mutate(&assigned, n)
			d.Dynamic = d.Dynamic || n.Parent().Is("variable_declarator") && n.Parent().Field("name").Is("identifier")
		}
	}
	d.Dynamic = d.Dynamic || assigned.Dynamic
	at := map[string]int{}
	for i, m := range d.Members {
		at[m.Name] = i
	}
	for _, m := range assigned.Members {
		i, declared := at[m.Name]
		switch {
		case !declared:
			at[m.Name], d.Members = len(d.Members), append(d.Members, m)
		case d.Members[i].Kind != decl.Field:
		case d.Members[i].Value == "" && !m.Late:
			d.Members[i].Value = m.Value
		case d.Members[i].Type == "":
			d.Members[i].Dynamic = true
		}
	}
}

// ReadMembers reads into d the body of a class, interface or enum, or an object literal or type.
func ReadMembers(d *decl.Decl, body tree.Node) {
	for n := range body.NamedChildren() {
		switch name := cmp.Or(n.Field("name"), n.Field("key"), n.Field("property")); {
		case n.Is("index_signature", "ERROR"):
			d.Dynamic = true
		case name.Is("computed_property_name"):
			d.Dynamic = d.Dynamic || !strings.Contains(strings.ToLower(name.Text()), "sym")
		case n.Is("spread_element"):
			d.Bases = append(d.Bases, "typeof "+nodes.Expression(n.FirstNamed()))
		case n.Is("shorthand_property_identifier"):
			d.Members = append(d.Members, decl.Decl{Name: n.Text(), Kind: decl.Field, Line: n.Line(), EndLine: n.Line(), Public: true, Value: n.Text()})
		case n.Is("property_identifier", "string"):
			d.Members = append(d.Members, decl.Decl{Name: decl.Unquote(n.Text()), Kind: decl.Constant, Line: n.Line(), EndLine: n.Line(), Public: true})
		case n.Is("method_definition", "method_signature", "abstract_method_signature", "call_signature", "construct_signature"):
			readMethod(d, n)
		case name.Exists():
			field := bound(declare(n, decl.Field), n, n.Field("value"))
			field.Optional = n.Child("?").Exists()
			d.Members = append(d.Members, field)
		}
	}
	thisMembers(d, body)
}

func readMethod(owner *decl.Decl, n tree.Node) {
	d := Function(n)
	d.Kind = decl.Method
	switch {
	case d.Name == "":
		d.Name, d.Public = decl.CallSignature, false
	case n.Child("get").Exists():
		d.Kind, d.Type, d.Results, d.Value = decl.Field, strings.Join(d.Results, ""), nil, ""
	case n.Child("set").Exists() && len(d.Params) == 1:
		d.Kind, d.Type, d.Params, d.Value = decl.Field, d.Params[0].Type, nil, ""
	case d.Name == "constructor":
		owner.Dynamic = owner.Dynamic || d.Value != ""
		for p := range n.Field("parameters").NamedChildren() {
			if p.Child("accessibility_modifier", "readonly").Exists() {
				field := bound(declare(p, decl.Field), p, p.Field("value"))
				field.Name = p.Field("pattern").Text()
				owner.Members = append(owner.Members, field)
			}
		}
	}
	owner.Members = append(owner.Members, d)
}

// Function reads anything that has parameters. Its Value is what it returns,
// if it declares no type for that, and its Locals are then what the body binds.
func Function(n tree.Node) decl.Decl {
	d := declare(n, decl.Function)
	d.Async = n.Child("async").Exists()
	body := n.Field("body")
	d.Unread = isUnread(body)
	d.Overload = n.Is("function_signature") || n.Is("method_signature") && n.Parent().Is("class_body")
	if only := n.Field("parameter"); only.Exists() {
		readParam(&d, only, body)
	}
	for p := range n.Field("parameters").NamedChildren() {
		if !p.IsComment() && !p.Field("pattern").Is("this") {
			readParam(&d, p, body)
		}
	}
	for inner := range body.Descendants() {
		if inner.Is("identifier") && inner.Reads("arguments") {
			d.Params = append(d.Params, decl.Param{Name: "arguments", Optional: true, Variadic: true})
			break
		}
	}
	result := cmp.Or(n.Field("return_type"), n.Field("type"))
	switch {
	case result.Is("type_annotation"):
		d.Results = []string{nodes.Expression(result.FirstNamed())}
	case result.Exists():
		d.Results = []string{nodes.Expression(result)}
	case n.Child("*").Exists():
	case body.Is("statement_block"):
		readBody(&d, body)
	default:
		d.Value = nodes.Expression(body)
	}
	if n.Is("function_declaration", "function_expression") {
		thisMembers(&d, body)
	}
	applyDocTypes(&d)
	return d
}

func readBody(d *decl.Decl, body tree.Node) {
	result := soleResult(body, "function_declaration", "function_expression", "function", "arrow_function", "method_definition", "generator_function")
	d.Value = nodes.Expression(result)
	// Each level of nesting reads all that is below it once more.
	const deepest = 24
	depth := 0
	for n := body; n.Exists() && depth < deepest; n = n.Parent() {
		depth++
	}
	if depth == deepest {
		d.Value = ""
	} else if result.Is("identifier", "object") {
		var scope decl.Decl
		readBlock(&scope, body)
		attach(scope.Locals, body)
		d.Locals = append(d.Locals, scope.Locals...)
	}
}

// readParam adds a parameter to a function, with the keys that it reads from it.
func readParam(function *decl.Decl, n, body tree.Node) {
	pattern := cmp.Or(n.Field("pattern"), n.Field("left"), n)
	value := cmp.Or(n.Field("value"), n.Field("right"))
	p := decl.Param{
		Name: nodes.Compact(strings.TrimPrefix(pattern.Text(), "...")), Type: nodes.Expression(n.Field("type").FirstNamed()), Default: nodes.Expression(value),
		Variadic: pattern.Is("rest_pattern"),
	}
	p.Optional = p.Variadic || p.Default != "" || n.Is("optional_parameter")
	if fallback := paramFallback(p.Name, body); fallback.Exists() {
		p.Fallback, p.FallbackLine = nodes.Expression(fallback), fallback.Line()
	}
	function.Params = append(function.Params, p)

	keys := decl.Decl{Name: p.Name, Kind: decl.Type, Line: n.Line(), EndLine: n.EndLine(), Type: p.Type}
	if pattern.Is("object_pattern") {
		destructured(&keys, pattern)
	} else if !p.Variadic {
		keysRead(&keys, p.Name, body, 0)
		keys.Dynamic = keys.Dynamic || hasUnreadMethod(body.Parent().Parent(), keys)
	}
	if len(keys.Members)+len(keys.Bases) > 0 {
		function.Options = append(function.Options, keys)
	}
}

// soleResult returns the expression that a body returns, if every return agrees
// on it. The kinds are those of nested functions.
func soleResult(body tree.Node, nested ...string) tree.Node {
	var result tree.Node
	skipTo := 0
	for n := range body.Descendants() {
		switch {
		case n.Start() < skipTo || !n.Named():
		case n.Is(nested...):
			skipTo = n.End()
		case n.Is("yield", "yield_expression"):
			return tree.Node{}
		case n.Is("return_statement") && n.FirstNamed().Exists():
			if result.Exists() && result.Text() != n.FirstNamed().Text() {
				return tree.Node{}
			}
			result = n.FirstNamed()
		}
	}
	return result
}
