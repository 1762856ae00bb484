package uses

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang/use"
	"audit/internal/syntax/tree"
)

type walker struct {
	*use.Recorder
	this    use.Ref
	results []use.Ref // of the function that is being read
}

// eval records a statement or expression, and returns the value of the latter.
func (w *walker) eval(n tree.Node) use.Ref { return w.evalIn(n, use.Slot{}) }

// evalIn is eval for an expression that fills a slot, which gives a function's parameters their types.
func (w *walker) evalIn(n tree.Node, slot use.Slot) use.Ref {
	switch n.Kind() {
	case "identifier":
		return w.Name(n, 0)
	case "type_identifier":
		return w.Name(n, use.AsType)
	case "this":
		return w.this
	case "super":
		if n.Parent().Is("member_expression") {
			return w.Apply(use.Super, w.this)
		}
	case "member_expression":
		return w.property(n, "property")
	case "nested_type_identifier":
		return w.Member(w.eval(n.Field("module")), n.Field("name"), "type")
	case "call_expression", "new_expression":
		return w.call(n)
	case "await_expression":
		return w.Apply(use.Await, w.eval(n.FirstNamed()))
	case "parenthesized_expression", "non_null_expression", "type_annotation", "generic_type", "jsx_expression":
		return w.evalIn(n.FirstNamed(), slot)
	case "assignment_expression":
		return w.assignment(n)
	case "function_declaration", "generator_function_declaration", "function_expression", "generator_function",
		"arrow_function", "method_definition":
		return w.function(n, slot)
	case "class_declaration", "abstract_class_declaration", "class":
		return w.class(n)
	case "object":
		w.object(n, slot)
	case "jsx_opening_element", "jsx_self_closing_element":
		w.element(n)
	default:
		w.statement(n)
	}
	return use.Unknown
}

func (w *walker) statement(n tree.Node) {
	switch n.Kind() {
	case "satisfies_expression":
		w.typed(w.eval(n.Child("satisfies").Next()), n.FirstNamed())
	case "variable_declarator":
		w.variable(n)
	case "export_statement":
		if value := n.Field("value"); value.Exists() {
			w.typed(w.documentedType(n, ""), value)
		} else {
			w.eval(n.Field("declaration"))
		}
	case "import_statement":
		w.Flagged(use.Importing, func() { w.imports(n) })
	case "return_statement":
		w.results = append(w.results, w.eval(n.FirstNamed()))
	case "catch_clause", "for_in_statement", "statement_block":
		w.Scope(func() {
			w.pattern(cmp.Or(n.Field("parameter"), n.Field("left")), use.Unknown)
			w.block(n)
		})
	case "module", "ambient_declaration":
		w.augmentation(n)
	case "function_signature", "function_type", "interface_declaration", "type_alias_declaration", "jsx_closing_element":
	default:
		for child := range n.NamedChildren() {
			w.eval(child)
		}
	}
}

func (w *walker) variable(n tree.Node) {
	typ := w.eval(n.Field("type"))
	if !n.Field("type").Exists() {
		typ = w.documentedType(n, "")
	}
	value := w.typed(typ, n.Field("value"))
	if n.Field("type").Exists() && typ == use.Unknown {
		value = use.Unknown
	}
	w.pattern(n.Field("name"), value)
}

// typed returns the value of an initialiser that may have a declared type.
func (w *walker) typed(typ use.Ref, initialiser tree.Node) use.Ref {
	if typ == use.Unknown {
		return w.eval(initialiser)
	}
	filled := w.On(typ, use.Use{Kind: use.Fill, Word: w.Place(initialiser), Noun: "option", Args: w.argument(initialiser).Keys})
	w.evalIn(initialiser, use.Slot{In: filled})
	return filled
}

func (w *walker) imports(n tree.Node) {
	required := n.Child("import_require_clause")
	module := w.Add(use.Use{Kind: use.Import, Word: w.Word(cmp.Or(n.Field("source"), required.Field("source")))})
	for item := range n.Descendants() {
		switch name := item.Field("name"); {
		case item.Is("import_specifier"):
			w.Bind(cmp.Or(item.Field("alias"), name).Text(), w.propertyOf(module, name, "export"))
		case item.Is("namespace_import", "import_require_clause"):
			w.Bind(item.FirstNamed().Text(), module)
		case item.Is("identifier") && item.Parent().Is("import_clause"):
			w.Bind(item.Text(), w.Apply(use.Default, module))
		}
	}
}

// pattern binds the names in a pattern to the parts of a value.
func (w *walker) pattern(n tree.Node, value use.Ref) {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		w.Bind(n.Text(), value)
	case "object_pattern":
		for item := range n.NamedChildren() {
			var part use.Ref
			key := cmp.Or(item.Field("key"), item.Field("left"), item)
			if key.Is("property_identifier", "shorthand_property_identifier_pattern") {
				part = w.propertyOf(value, key, "property")
			}
			w.pattern(cmp.Or(item.Field("value"), item), part)
		}
	case "assignment_pattern", "object_assignment_pattern":
		w.pattern(n.Field("left"), value)
	default:
		for item := range n.NamedChildren() {
			w.pattern(item, use.Unknown)
		}
	}
}

func (w *walker) assignment(n tree.Node) use.Ref {
	value := w.typed(w.documentedType(n, ""), n.Field("right"))
	switch left := n.Field("left"); left.Kind() {
	case "identifier":
		w.Add(use.Use{Kind: use.Assign, Word: w.Word(left), Of: value})
	case "member_expression":
		w.Adds(left.Field("property").Text())
		fallthrough
	case "subscript_expression":
		w.eval(left.Field("object"))
	default:
		w.pattern(left, value)
	}
	return value
}

func (w *walker) property(n tree.Node, noun string) use.Ref {
	return w.propertyOf(w.eval(n.Field("object")), n.Field("property"), noun)
}

func (w *walker) propertyOf(owner use.Ref, name tree.Node, noun string) use.Ref {
	if name.Text() == "default" {
		return w.On(owner, use.Use{Kind: use.Default, Word: w.Word(name), Noun: noun})
	}
	return w.Member(owner, name, noun)
}

func (w *walker) call(n tree.Node) use.Ref {
	function, arguments := cmp.Or(n.Field("function"), n.Field("constructor")), n.Field("arguments")
	if source := arguments.FirstNamed(); source.Is("string") && (function.Is("import") || function.Is("identifier") && function.Text() == "require") {
		module := w.Add(use.Use{Kind: use.Import, Word: w.Word(source), Flags: use.Importing})
		if function.Is("import") {
			return w.Apply(use.Promise, module)
		}
		return module
	}
	// The grammar reads await f<T>() as (await f)<T>().
	awaited := function.Is("await_expression")
	if awaited {
		function = function.FirstNamed()
	}
	var callee use.Ref
	if function.Is("member_expression") {
		callee = w.property(function, "method")
	} else {
		callee = w.eval(function)
	}
	call := w.describe(n, cmp.Or(function.Field("property"), function))
	result := w.On(callee, call)
	for i, a := range use.Parts(arguments) {
		if a.Is("string") {
			w.Adds(a.FirstNamed().Text())
		}
		slot := use.Slot{In: result, Position: i}
		if i >= len(call.Args) {
			slot = use.Slot{}
		}
		w.evalIn(a, slot)
	}
	if awaited {
		return w.Apply(use.Await, result)
	}
	return result
}

// describe returns a call without its callee.
func (w *walker) describe(n, name tree.Node) use.Use {
	call, arguments := use.Use{Kind: use.Call, Word: w.Place(name)}, n.Field("arguments")
	if name.Is("identifier", "property_identifier") {
		call.Word = w.Word(name)
	}
	if n.Is("new_expression") {
		call.Flags |= use.Constructs
	}
	if n.Parent().Is("await_expression") {
		n = n.Parent()
	}
	if n.Parent().Is("expression_statement") {
		call.Flags |= use.Alone
	}
	if arguments.Broken() {
		call.Flags |= use.Sketched
	}
	if !arguments.Is("arguments") { // a tagged template
		call.Flags |= use.Uncounted
		return call
	}
	for a := range arguments.NamedChildren() {
		if a.Is("spread_element", "comment") || a.Is("identifier") && strings.HasSuffix(a.Text(), use.Gap) || isOptionalMark(a) {
			call.Flags |= use.Elided
			break
		}
		call.Args = append(call.Args, w.argument(a))
	}
	return call
}

// isOptionalMark reports whether an argument is a parameter in brackets, as in f(a, [b]).
func isOptionalMark(a tree.Node) bool {
	return a.Is("array", "subscript_expression") && a.Child("identifier").Exists()
}

func (w *walker) argument(n tree.Node) use.Argument {
	a := use.Argument{Word: w.Place(n)}
	if n.Is("string", "number", "true", "false") {
		a.Literal = n.Text()
	}
	if !n.Is("object") || n.Broken() {
		return a
	}
	for item := range n.NamedChildren() {
		if key := keyOf(item); key.Exists() {
			inner := w.argument(item.Field("value"))
			inner.Word = w.Word(key)
			a.Keys = append(a.Keys, inner)
		}
	}
	return a
}

// keyOf returns the plain key of an item in an object literal, if it has one.
func keyOf(item tree.Node) tree.Node {
	key := cmp.Or(item.Field("key"), item.Field("name"), item)
	if !key.Is("property_identifier", "shorthand_property_identifier", "string") {
		return tree.Node{}
	}
	return key
}

func (w *walker) object(n tree.Node, slot use.Slot) {
	for item := range n.NamedChildren() {
		inner := slot
		inner.Keys = append(slices.Clip(slot.Keys), keyOf(item).Text())
		w.evalIn(cmp.Or(item.Field("value"), item), inner)
	}
}

// element records a component as a call with one argument, its props.
func (w *walker) element(n tree.Node) {
	name := n.Field("name")
	var component use.Ref
	if name.Is("member_expression") || use.Capitalised(name.Text()) {
		component = w.eval(name)
	}
	var props use.Argument
	for attribute := range n.NamedChildren() {
		if key := attribute.FirstNamed(); attribute.Is("jsx_attribute") && isProp(key.Text()) {
			value := key.Next().Next()
			if value.Is("jsx_expression") {
				value = value.FirstNamed()
			}
			prop := w.argument(value)
			prop.Word = w.Word(key)
			props.Keys = append(props.Keys, prop)
		}
	}
	word := w.Word(cmp.Or(name.Field("property"), name))
	call := w.On(component, use.Use{Kind: use.Call, Word: word, Flags: use.Uncounted, Noun: "prop", Args: []use.Argument{props}})
	for attribute := range n.NamedChildren() {
		if key := attribute.FirstNamed(); attribute.Is("jsx_attribute") {
			w.evalIn(key.Next().Next(), use.Slot{In: call, Keys: []string{key.Text()}})
		}
	}
}

// isProp reports whether an attribute reaches the component, and is one that its type must list.
func isProp(name string) bool {
	return name != "key" && name != "ref" && name != use.Gap && !strings.ContainsAny(name, "-:")
}
