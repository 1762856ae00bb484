// Package uses turns a Rust example into uses.
package uses

import (
	"cmp"
	"strings"

	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

var (
	// hiddenLine is rustdoc's mark for a line that is compiled and not shown.
	hiddenLine = pattern.Lazy(`(?m)^[ \t]*#(?: |$)`)
	// plainMacro matches the standard macros whose arguments are expressions, as a function's are.
	plainMacro = pattern.Lazy(`\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format|dbg)!\(`)
)

// Read returns the uses of an example.
func Read(example string) use.Example {
	code := hiddenLine().ReplaceAllString(example, "")
	code = use.FillGaps(syntax.Rust, plainMacro().ReplaceAllString(code, "${1}_("))
	parsed := use.Parse(syntax.Rust, example, "", code, ";")
	w := walker{Recorder: parsed}
	w.quotes()
	w.block(w.Root)
	return w.Example()
}

type walker struct{ *use.Recorder }

// eval records a statement or expression, and returns the value of the latter.
func (w *walker) eval(n tree.Node) use.Ref {
	switch n.Kind() {
	case "identifier":
		return w.Name(n, 0)
	case "type_identifier":
		return w.Name(n, use.AsType)
	case "scoped_identifier", "scoped_type_identifier", "field_expression":
		return w.selection(n, "member")
	case "generic_type", "generic_type_with_turbofish", "generic_function":
		w.eval(n.Field("type_arguments"))
		return w.eval(n.FirstNamed())
	case "reference_type":
		return w.eval(n.Field("type"))
	case "reference_expression":
		return w.eval(n.Field("value"))
	case "parenthesized_expression":
		return w.eval(n.FirstNamed())
	case "await_expression":
		return w.Apply(use.Await, w.eval(n.FirstNamed()))
	case "try_expression":
		return w.Apply(use.Unwrap, w.eval(n.FirstNamed()))
	case "call_expression":
		return w.call(n)
	case "struct_expression":
		return w.literal(n)
	}
	w.statement(n)
	return use.Unknown
}

func (w *walker) statement(n tree.Node) {
	switch n.Kind() {
	case "attribute_item", "inner_attribute_item", "macro_definition", "lifetime", "extern_crate_declaration":
	case "macro_invocation":
		w.eval(n.Field("macro").Field("path"))
	case "use_declaration":
		w.Flagged(use.Importing, func() { w.useTree(n.Field("argument"), use.Unknown, tree.Node{}) })
	case "let_declaration", "let_condition", "parameter":
		value := w.eval(n.Field("value"))
		if typ := n.Field("type"); typ.Exists() {
			value = w.Apply(use.Instance, w.eval(typ))
		}
		w.pattern(n.Field("pattern"), value)
		w.eval(n.Field("alternative"))
	case "for_expression", "match_arm":
		w.Scope(func() {
			w.pattern(n.Field("pattern"), use.Unknown)
			w.eval(n.Field("value"))
			w.eval(n.Field("body"))
		})
	case "closure_expression":
		w.closure(n, use.Slot{})
	case "function_item", "function_signature_item":
		w.function(n)
	case "impl_item":
		w.implementation(n)
	case "block", "if_expression", "while_expression", "mod_item", "struct_item", "enum_item", "trait_item", "type_item":
		w.Scope(func() {
			w.hideTypeParameters(n)
			w.block(n)
		})
	case "enum_variant":
		w.eval(n.Field("body"))
	default:
		w.block(n)
	}
}

// block hides the names of the items that n declares, and then reads all in it.
func (w *walker) block(n tree.Node) {
	for child := range n.NamedChildren() {
		if strings.HasSuffix(child.Kind(), "_item") && !n.Is("declaration_list") {
			w.Bind(child.Field("name").Text(), use.Unknown)
		}
	}
	for child := range n.NamedChildren() {
		w.eval(child)
	}
}

// selection reads a::b or a.b.
func (w *walker) selection(n tree.Node, noun string) use.Ref {
	member := use.Use{Kind: use.Member, Word: w.Word(n.Field("name")), Noun: noun, Flags: use.Static}
	if n.Is("field_expression") {
		member.Word, member.Flags = w.Word(n.Field("field")), use.OnObject
	}
	owner := cmp.Or(n.Field("path"), n.Field("value"))
	var value use.Ref
	switch {
	case owner.Is("crate"):
		value = w.Add(use.Use{Kind: use.Import, Word: w.Word(owner)})
	case owner.Is("identifier"):
		value = w.Name(owner, member.Flags)
	default:
		value = w.eval(owner)
	}
	if member.Text == "" || n.Field("field").Is("integer_literal") {
		return use.Unknown
	}
	return w.On(value, member)
}

func (w *walker) call(n tree.Node) use.Ref {
	function, arguments := n.Field("function"), n.Field("arguments")
	if function.Is("generic_function") {
		function = function.Field("function")
	}
	name := cmp.Or(function.Field("field"), function.Field("name"), function)
	var callee use.Ref
	switch {
	case function.Is("field_expression") && (name.Text() == "unwrap" || name.Text() == "expect"):
		return w.Apply(use.Unwrap, w.eval(function.Field("value")))
	case function.Is("field_expression", "scoped_identifier"):
		callee = w.selection(function, "method")
	default:
		callee = w.eval(function)
	}
	parts := use.Parts(arguments)
	call := use.Use{Kind: use.Call, Word: w.Place(name), Args: make([]use.Argument, len(parts))}
	if name.Is("identifier", "field_identifier") {
		call.Word = w.Word(name)
	}
	if use.Elides(arguments) || arguments.Child("range_expression").Text() == ".." || arguments.Child("attribute_item").Exists() {
		call.Flags |= use.Elided
	}
	if arguments.Broken() {
		call.Flags |= use.Sketched
	}
	// With no semicolon after it, a bare f() is a way to mention f.
	if end := n.Next(); n.Parent().Is("expression_statement") && (end.Text() == "" || end.Line() > n.EndLine()) {
		call.Flags |= use.Alone
	}
	result := w.On(callee, call)
	for i, a := range parts {
		if a.Is("closure_expression") {
			w.closure(a, use.Slot{In: result, Position: i})
		} else {
			w.eval(a)
		}
	}
	return result
}

func (w *walker) literal(n tree.Node) use.Ref {
	fill := use.Use{Kind: use.Fill, Word: w.Place(n), Noun: "field"}
	for _, item := range use.Parts(n.Field("body")) {
		if item.Is("field_initializer", "shorthand_field_initializer") && !item.FirstNamed().Is("integer_literal", "attribute_item") {
			fill.Args = append(fill.Args, use.Argument{Word: w.Word(item.FirstNamed())})
		}
	}
	object := w.On(w.eval(n.Field("name")), fill)
	w.eval(n.Field("body"))
	return object
}

// pattern binds a plain name to the value, and the names in any other pattern to nothing.
func (w *walker) pattern(n tree.Node, value use.Ref) {
	switch n.Kind() {
	case "identifier", "shorthand_field_identifier":
		if !use.Capitalised(n.Text()) {
			w.Bind(n.Text(), value)
		}
	case "scoped_identifier", "scoped_type_identifier":
		w.eval(n)
	case "mut_pattern":
		w.pattern(n.Child("identifier"), value)
	default:
		var inner use.Ref
		if wrapper := n.Field("type").Text(); wrapper == "Ok" || wrapper == "Some" {
			inner = w.Apply(use.Unwrap, value)
		}
		for part := range n.NamedChildren() {
			if part.FieldName() == "condition" {
				w.eval(part)
			} else {
				w.pattern(part, inner)
			}
		}
	}
}

func (w *walker) closure(n tree.Node, slot use.Slot) {
	w.Scope(func() {
		for i, p := range use.Parts(n.Field("parameters")) {
			if p.Is("parameter") {
				w.eval(p)
				continue
			}
			if n.Field("parameters").Child("_").Exists() {
				slot = use.Slot{} // which is no named part, so positions are off
			}
			w.pattern(p, w.Parameter(p, slot, i))
		}
		w.eval(n.Field("body"))
	})
}
