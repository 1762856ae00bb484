package examples

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/modules"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// scriptWalker is the front end for JavaScript and TypeScript.
type scriptWalker struct{ *judge }

func walkScript(j *judge, root tree.Node) {
	// What the platform provides goes before an export of the same name.
	for name := range strings.FieldsSeq("Request Response Headers URL Event Error File Blob FormData WebSocket Worker Promise Map Set fetch console process") {
		if _, bound := j.scopes[0][name]; !bound {
			j.bind(name, value{})
		}
	}
	scriptWalker{j}.block(root)
}

// eval checks a statement or expression, and returns the value of the latter.
func (w scriptWalker) eval(n tree.Node) value {
	switch n.Kind() {
	case "identifier", "type_identifier":
		// An example may give one name to an object and to a type of its own.
		if v := w.lookup(n.Text()); !v.instance || n.Is("identifier") {
			return v
		}
	case "member_expression":
		return w.property(n, "property")
	case "nested_type_identifier":
		return w.member(w.eval(n.Field("module")), wordOf(n.Field("name")), "type")
	case "call_expression", "new_expression":
		return w.evalCall(n)
	case "await_expression":
		return w.eval(n.FirstNamed()).awaited()
	case "parenthesized_expression", "non_null_expression", "type_annotation", "generic_type":
		return w.eval(n.FirstNamed())
	case "satisfies_expression":
		w.typed(n.Child("satisfies").Next(), n.FirstNamed())
	case "variable_declarator", "required_parameter", "optional_parameter":
		w.pattern(cmp.Or(n.Field("name"), n.Field("pattern")), w.typed(n.Field("type"), n.Field("value")))
	case "assignment_expression":
		return w.assignment(n)
	case "import_statement":
		if n.Broken() {
			w.quietly(func() { w.imports(n) })
		} else {
			w.imports(n)
		}
	case "function_declaration", "generator_function_declaration", "function_expression", "generator_function", "arrow_function", "method_definition",
		"class_declaration", "catch_clause", "for_in_statement", "statement_block":
		w.within(func() {
			w.pattern(cmp.Or(n.Field("parameter"), n.Field("left")), value{})
			w.block(n)
		})
	case "ERROR", "module", "function_signature", "function_type", "interface_declaration", "type_alias_declaration":
		w.within(func() { w.quietly(func() { w.block(n) }) })
	default:
		for child := range n.NamedChildren() {
			w.eval(child)
		}
	}
	return value{}
}

// block binds the names that are hoisted in n, and then checks all in it.
func (w scriptWalker) block(n tree.Node) {
	for child := range n.NamedChildren() {
		for child.Is("export_statement", "ambient_declaration") && child.FirstNamed().Exists() {
			child = cmp.Or(child.Field("declaration"), child.FirstNamed())
		}
		if name := child.Field("name"); name.Exists() && strings.HasSuffix(child.Kind(), "_declaration") || child.Is("function_signature") {
			w.declaration(child, n)
		}
	}
	for child := range n.NamedChildren() {
		w.eval(child)
	}
}

// declaration tells one that quotes the repository's from the example's own.
func (w scriptWalker) declaration(n, scope tree.Node) {
	bodies := false
	for member := range n.Field("body").NamedChildren() {
		bodies = bodies || member.Is("method_definition")
	}
	if !scope.Is("program") || bodies || n.Broken() || n.Is("function_declaration", "generator_function_declaration") {
		w.bind(n.Field("name").Text(), value{})
		return
	}
	for _, d := range decl.ScriptDeclarations(n) {
		if n.Field("value").Is("object_type") {
			decl.ScriptMembers(&d, n.Field("value"))
		}
		w.quoted(d, "")
	}
	if !n.Is("function_signature") {
		w.bind(n.Field("name").Text(), value{})
	}
}

func (w scriptWalker) imports(n tree.Node) {
	module := w.module(cmp.Or(n.Field("source"), n.Child("import_require_clause").Field("source")))
	for _, d := range decl.ScriptImports(n) {
		switch d.Value {
		case "":
			w.bind(d.Name, named(module))
		case "default":
			w.bind(d.Name, w.defaultOf(module))
		default:
			w.bind(d.Name, w.member(named(module), word{d.Value, d.Line}, "export"))
		}
	}
}

// module returns the module that a string names, and reports a path that its package does not export.
func (w scriptWalker) module(source tree.Node) *symbol {
	specifier := wordOf(source)
	module := w.resolver.Import(w.page.Path, specifier.text)
	p, subpath := modules.Of(w.index).PackageNamedBy(specifier.text)
	if module != nil || p == nil || !p.Hides(subpath) || w.resolver.Import(w.page.Path, p.Name) == nil || claim.Placeholder(subpath) || strings.ContainsAny(subpath, "<[{*$") {
		return module
	}
	var offered []string
	for _, entry := range modules.Of(w.index).Entries(p) {
		offered = append(offered, strings.TrimPrefix(entry.Specifier, p.Name))
	}
	fault := claim.Fault{
		Line: specifier.line, Category: claim.MissingSymbol, Subject: specifier.text, Summary: p.Name + " does not export " + subpath, Old: specifier.text,
		Proof: []claim.Proof{{Path: path.Join(p.Dir, "package.json"), Says: "has no entry for " + subpath + ` under "exports"`}},
	}
	if meant, _ := claim.Nearest(subpath[1:], offered); meant != "" {
		fault.New = p.Name + meant
	} else {
		fault.Proposal = "Import it from a path that the package exports."
	}
	w.report(fault)
	return nil
}

// typed returns the value of a declaration with a type, an initialiser or both.
func (w scriptWalker) typed(annotation, initialiser tree.Node) value {
	v := w.eval(initialiser)
	if !annotation.Exists() {
		return v
	}
	typ := instanceOf(w.eval(annotation))
	if len(typ.symbols) == 1 && initialiser.Is("object") {
		members, closed := w.resolver.Members(typ.symbols[0])
		w.checkValue(scriptArgument(initialiser), dynamic.Set{Symbols: members, Closed: closed}, slot{doubt: typ.doubt})
	}
	return typ
}

// pattern binds the names in a pattern to the parts of v.
func (w scriptWalker) pattern(n tree.Node, v value) {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		w.bind(n.Text(), v)
	case "object_pattern":
		for item := range n.NamedChildren() {
			var part value
			if key := cmp.Or(item.Field("key"), item.Field("left"), item); key.Is("property_identifier", "shorthand_property_identifier_pattern") {
				part = w.member(v, wordOf(key), "property")
			}
			w.pattern(cmp.Or(item.Field("value"), item), part)
		}
	case "assignment_pattern", "object_assignment_pattern":
		w.pattern(n.Field("left"), v)
	default:
		for item := range n.NamedChildren() {
			w.pattern(item, value{})
		}
	}
}

func (w scriptWalker) assignment(n tree.Node) value {
	v := w.eval(n.Field("right"))
	switch left := n.Field("left"); left.Kind() {
	case "identifier":
		w.assign(left.Text(), v)
	case "member_expression", "subscript_expression":
		w.eval(left.Field("object"))
	default:
		w.pattern(left, v)
	}
	return v
}

func (w scriptWalker) property(n tree.Node, noun string) value {
	return w.propertyOf(w.eval(n.Field("object")), n.Field("property"), noun)
}

func (w scriptWalker) propertyOf(owner value, name tree.Node, noun string) value {
	if owner.known() && owner.symbols[0].Owner == nil && name.Text() == "default" {
		return w.defaultOf(owner.symbols[0])
	}
	return w.member(owner, wordOf(name), noun)
}

func (w scriptWalker) evalCall(n tree.Node) value {
	function, arguments := cmp.Or(n.Field("function"), n.Field("constructor")), n.Field("arguments")
	if name := function.Text(); (name == "require" || name == "import") && arguments.FirstNamed().Is("string") {
		v := named(w.module(arguments.FirstNamed()))
		v.pending = name == "import"
		return v
	}
	// The grammar reads await f<T>() as (await f)<T>().
	awaited := function.Is("await_expression")
	if awaited {
		function = function.FirstNamed()
	}
	c := call{name: wordOf(cmp.Or(function.Field("property"), function)), constructs: n.Is("new_expression"), alone: isAlone(n)}
	c.broken = arguments.Broken() || !arguments.Is("arguments")
	if function.Is("member_expression") {
		c.receiver = w.eval(function.Field("object"))
		c.callee = w.propertyOf(c.receiver, function.Field("property"), "method")
	} else {
		c.callee = w.eval(function)
	}
	for a := range arguments.NamedChildren() {
		if w.eval(a); a.Is("spread_element", "comment") || a.Text() == gap || isOptionalMark(a) {
			c.elided = true
		} else if !c.elided {
			c.args = append(c.args, scriptArgument(a))
		}
	}
	v := w.call(c)
	v.pending = v.pending && !awaited
	return v
}

// isOptionalMark reports whether an argument is a parameter in brackets, as in f(a, [b]).
func isOptionalMark(a tree.Node) bool {
	return a.Is("array", "subscript_expression") && slices.ContainsFunc(slices.Collect(a.NamedChildren()), func(n tree.Node) bool { return n.Is("identifier") })
}

func scriptArgument(n tree.Node) argument {
	a := argument{name: word{line: n.Line()}}
	if n.Is("string", "number", "true", "false") {
		a.literal = n.Text()
	}
	if !n.Is("object") || n.Broken() {
		return a
	}
	for item := range n.NamedChildren() {
		if key := cmp.Or(item.Field("key"), item.Field("name"), item); key.Is("property_identifier", "shorthand_property_identifier", "string") {
			inner := scriptArgument(item.Field("value"))
			inner.name = wordOf(key)
			a.keys = append(a.keys, inner)
		}
	}
	return a
}
