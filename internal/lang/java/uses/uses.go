// Package uses turns a Java example into uses.
package uses

import (
	"cmp"
	"strings"

	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

var opensMember = pattern.Lazy(`(?m)^\s*(?:@|public |protected |private )`)

// Read returns the uses of an example.
func Read(example string) use.Example {
	code := use.FillGaps(syntax.Java, example)
	parsed := use.Parse(syntax.Java, example, "", code, ";")
	if parsed.Root.Broken() && opensMember().MatchString(code) {
		// It may be the members of a class, or annotations with nothing to stand on.
		after := "}"
		if !strings.Contains(code, ";") && !strings.HasSuffix(strings.TrimSpace(code), "}") {
			after = "void m() {}}"
		}
		if r := use.Parse(syntax.Java, example, "class Example {\n", code, after); !r.Root.Broken() {
			parsed = r
		}
	}
	w := walker{Recorder: parsed}
	w.quotes()
	w.block(w.Root)
	return w.Example()
}

type walker struct {
	*use.Recorder
	class use.Ref // whose body is being read
}

// eval records a statement or expression, and returns the value of the latter.
func (w *walker) eval(n tree.Node) use.Ref {
	switch n.Kind() {
	case "identifier":
		return w.Name(n, 0)
	case "type_identifier":
		return w.Name(n, use.AsType)
	case "this":
		return w.Apply(use.Instance, w.class)
	case "field_access", "scoped_identifier", "scoped_type_identifier":
		return w.selection(n)
	case "generic_type":
		w.eval(n.Child("type_arguments"))
		return w.eval(n.FirstNamed())
	case "parenthesized_expression":
		return w.eval(n.FirstNamed())
	case "cast_expression":
		w.eval(n.Field("value"))
		return w.Apply(use.Instance, w.eval(n.Field("type")))
	case "method_invocation":
		return w.invocation(n)
	case "object_creation_expression":
		return w.creation(n)
	case "method_reference":
		if parts := use.Parts(n); len(parts) == 2 && parts[1].Is("identifier") {
			w.Member(w.eval(parts[0]), parts[1], "method")
		}
	default:
		w.statement(n)
	}
	return use.Unknown
}

func (w *walker) statement(n tree.Node) {
	switch n.Kind() {
	case "package_declaration":
	case "import_declaration":
		w.Flagged(use.Importing, func() { w.imports(n) })
	case "annotation", "marker_annotation":
		w.annotation(n)
	case "local_variable_declaration", "field_declaration", "constant_declaration", "formal_parameter", "resource",
		"catch_formal_parameter", "spread_parameter":
		w.variables(n)
	case "enhanced_for_statement":
		w.eval(n.Field("value"))
		w.Scope(func() {
			w.Bind(n.Field("name").Text(), w.Apply(use.Instance, w.eval(n.Field("type"))))
			w.eval(n.Field("body"))
		})
	case "instanceof_expression":
		w.eval(n.Field("left"))
		w.Bind(n.Field("name").Text(), w.Apply(use.Instance, w.eval(n.Field("right"))))
	case "lambda_expression":
		w.lambda(n, use.Slot{})
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		w.typeDeclaration(n)
	case "method_declaration", "constructor_declaration":
		w.method(n)
	case "block", "catch_clause", "for_statement":
		w.Scope(func() { w.block(n) })
	default:
		for child := range n.NamedChildren() {
			w.eval(child)
		}
	}
}

// block hides the names of the types that n declares, and then reads all in it.
func (w *walker) block(n tree.Node) {
	for child := range n.NamedChildren() {
		if child.Is("class_declaration", "interface_declaration", "enum_declaration", "record_declaration") {
			w.Bind(child.Field("name").Text(), use.Unknown)
		}
	}
	for child := range n.NamedChildren() {
		w.eval(child)
	}
}

var packageName = pattern.Lazy(`^[a-z]\w*(?:\.[a-z]\w*)*$`)

// selection reads a.b, where a may be a package.
func (w *walker) selection(n tree.Node) use.Ref {
	parts := use.Parts(n)
	if len(parts) < 2 {
		return use.Unknown
	}
	owner, name := parts[0], parts[len(parts)-1]
	// In an expression, one word before the dot is a variable.
	mayBePackage := !n.Is("field_access") || owner.Is("field_access")
	if mayBePackage && use.Capitalised(name.Text()) && packageName().MatchString(owner.Text()) {
		return w.Member(w.Add(use.Use{Kind: use.Import, Word: w.Word(owner)}), name, "type")
	}
	return w.Member(w.eval(owner), name, "member")
}

func (w *walker) imports(n tree.Node) {
	path := n.Child("scoped_identifier", "identifier")
	switch {
	case !n.Child("asterisk").Exists():
		w.Bind(path.Field("name").Text(), w.eval(path))
	case packageName().MatchString(path.Text()):
		w.Apply(use.ImportAll, w.Add(use.Use{Kind: use.Import, Word: w.Word(path)}))
	default:
		w.Apply(use.ImportAll, w.eval(path))
	}
}

// variables binds what a declaration declares, to its type or, with var, to its value.
func (w *walker) variables(n tree.Node) {
	w.eval(n.Child("modifiers"))
	inferred := n.Field("type").Text() == "var"
	var declared use.Ref
	if !inferred {
		declared = w.Apply(use.Instance, w.eval(n.Field("type")))
	}
	bind := func(v tree.Node) {
		value := w.eval(v.Field("value"))
		if typ := plainType(n.Field("type")); typ.Exists() && !inferred {
			w.On(value, use.Use{Kind: use.Holder, Word: w.Word(typ)})
		}
		switch {
		case v.Field("dimensions").Exists():
			value = use.Unknown
		case !inferred:
			value = declared
		}
		w.Bind(v.Field("name").Text(), value)
	}
	bind(n)
	for v := range n.NamedChildren() {
		if v.Is("variable_declarator") {
			bind(v)
		}
	}
}

// plainType returns the name of a type that has no qualifier, or no node.
func plainType(n tree.Node) tree.Node {
	if n.Is("generic_type") {
		n = n.FirstNamed()
	}
	if !n.Is("type_identifier") {
		return tree.Node{}
	}
	return n
}

func (w *walker) invocation(n tree.Node) use.Ref {
	name := n.Field("name")
	if object := n.Field("object"); object.Exists() {
		return w.call(w.Member(w.eval(object), name, "method"), n, name, 0)
	}
	return w.call(w.Name(name, 0), n, name, 0)
}

func (w *walker) creation(n tree.Node) use.Ref {
	name := n.Field("type")
	typ := w.eval(name)
	if name.Is("generic_type") {
		name = name.FirstNamed()
	}
	if parts := use.Parts(name); len(parts) > 0 {
		name = parts[len(parts)-1]
	}
	object := w.call(typ, n, name, use.Constructs)
	if body := n.Child("class_body"); body.Exists() {
		return w.Apply(use.Instance, w.body(use.Word{}, body, []use.Ref{typ}))
	}
	return object
}

func (w *walker) call(callee use.Ref, n, name tree.Node, flags use.Flag) use.Ref {
	arguments := n.Field("arguments")
	parts := use.Parts(arguments)
	if use.Elides(arguments) {
		flags |= use.Elided
	}
	if arguments.Broken() {
		flags |= use.Sketched
	}
	// With no semicolon after it, a bare f() is a way to mention f.
	if end := n.Next(); n.Parent().Is("expression_statement") && (end.Text() == "" || end.Line() > n.EndLine()) {
		flags |= use.Alone
	}
	result := w.On(callee, use.Use{Kind: use.Call, Word: w.Word(name), Flags: flags, Args: make([]use.Argument, len(parts))})
	for i, a := range parts {
		slot := use.Slot{In: result, Position: i}
		if a.Is("lambda_expression") {
			w.lambda(a, slot)
			continue
		}
		w.eval(a)
		if typ := a.Field("object"); a.Is("field_access") && typ.Is("identifier") {
			w.On(result, use.Use{Kind: use.Constant, Word: w.Word(typ), Slot: &slot, Names: []string{a.Field("field").Text()}})
		}
	}
	return result
}

func (w *walker) lambda(n tree.Node, slot use.Slot) {
	params := use.Parts(n.Field("parameters"))
	if only := n.Field("parameters"); only.Is("identifier") {
		params = []tree.Node{only}
	}
	w.Scope(func() {
		for i, p := range params {
			if p.Is("identifier") {
				w.Bind(p.Text(), w.Parameter(p, slot, i))
			} else {
				w.eval(p)
			}
		}
		w.eval(n.Field("body"))
	})
}

func (w *walker) annotation(n tree.Node) {
	name := n.Field("name")
	fill := use.Use{Kind: use.Fill, Word: w.Word(cmp.Or(name.Field("name"), name)), Noun: "element"}
	for pair := range n.Field("arguments").NamedChildren() {
		if key := pair.Field("key"); key.Exists() && !strings.HasSuffix(key.Text(), use.Gap) {
			fill.Args = append(fill.Args, use.Argument{Word: w.Word(key)})
		}
	}
	w.On(w.eval(name), fill)
	for pair := range n.Field("arguments").NamedChildren() {
		w.eval(cmp.Or(pair.Field("value"), pair))
	}
}
