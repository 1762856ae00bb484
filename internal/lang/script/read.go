package script

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"audit/internal/lang/nodes"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Read reads a JavaScript or TypeScript module. Its Locals are the names that
// it binds, and its Members are its exports, which mostly refer to those.
func Read(root tree.Node) decl.Decl {
	module := decl.Decl{Kind: decl.Module, Line: 1, EndLine: root.EndLine(), Public: true}
	readBlock(&module, root)
	commonJS(&module, root)
	attach(module.Locals, root)
	readTypedefs(&module, root)
	module.Dynamic = module.Dynamic || root.Is("ERROR")
	return module
}

// readBlock reads the statements of a module, namespace or function into scope.
func readBlock(scope *decl.Decl, block tree.Node) {
	for n := range block.NamedChildren() {
		switch n.Kind() {
		case "export_statement":
			readExport(scope, n)
		case "import_statement":
			scope.Locals = append(scope.Locals, Imports(n)...)
		case "ERROR":
			scope.Dynamic = true
		default:
			scope.Locals = append(scope.Locals, Declarations(n)...)
		}
	}
}

// Declarations returns what a statement declares.
func Declarations(n tree.Node) []decl.Decl {
	var d decl.Decl
	switch n.Kind() {
	case "ambient_declaration", "expression_statement":
		return Declarations(n.FirstNamed())
	case "lexical_declaration", "variable_declaration":
		return readVariables(n)
	case "function_declaration", "generator_function_declaration", "function_signature":
		d = Function(n)
	case "class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration":
		d = readClass(n)
	case "type_alias_declaration":
		d = declare(n, decl.Type)
		d.Type, d.Signature, d.Dynamic = nodes.Expression(n.Field("value")), nodes.Brief(n.Text()), n.Broken()
	case "internal_module", "module":
		d = namespace(n)
	case "import_alias":
		d = declare(n, decl.Variable)
		d.Name, d.Value = n.FirstNamed().Text(), n.FirstNamed().Next().Next().Text()
	default:
		return nil
	}
	return []decl.Decl{d}
}

// declare starts the declaration that n makes.
func declare(n tree.Node, kind decl.Kind) decl.Decl {
	name := cmp.Or(n.Field("name"), n.Field("key"), n.Field("property"))
	d := decl.Decl{Name: decl.Unquote(name.Text()), Kind: kind, Line: cmp.Or(name, n).Line(), EndLine: n.EndLine(), Doc: docOf(n)}
	d.Column, d.Decorators = name.Column(), decoratorsOf(n)
	d.ReadMarks()
	access := n.Child("accessibility_modifier").Text()
	d.Public = !strings.HasPrefix(d.Name, "_") && !strings.HasPrefix(d.Name, "#") && (access == "" || access == "public")
	d.Signature = strings.TrimSuffix(nodes.Header(n, n.Field("body")), ";")
	for parameter := range n.Field("type_parameters").NamedChildren() {
		generic := decl.Decl{Name: parameter.Field("name").Text(), Kind: decl.Type, Dynamic: true}
		// A function is generic in its options to give a precise result, not to take more of them.
		if bound := parameter.Field("constraint").FirstNamed(); kind == decl.Function && bound.Is("type_identifier", "generic_type") &&
			(strings.HasSuffix(cmp.Or(bound.Field("name"), bound).Text(), "Options")) {
			generic.Type, generic.Dynamic = bound.Text(), false
		}
		d.Locals = append(d.Locals, generic)
		d.TypeParams = append(d.TypeParams, decl.Param{
			Name: generic.Name, Type: parameter.Field("constraint").FirstNamed().Text(),
			Default: parameter.Field("value").FirstNamed().Text(),
		})
	}
	return d
}

// decoratorsOf returns the decorators of a declaration, which the grammars put in it or before it.
func decoratorsOf(n tree.Node) []string {
	var decorators []string
	for above := n.Prev(); above.Is("decorator", "export", "default"); above = above.Prev() {
		if above.Is("decorator") {
			decorators = append(decorators, above.FirstNamed().Text())
		}
	}
	slices.Reverse(decorators)
	for child := n.FirstNamed(); child.Is("decorator"); child = child.Next() {
		decorators = append(decorators, child.FirstNamed().Text())
	}
	return decorators
}

func docOf(n tree.Node) string {
	for n.Parent().Is("export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration", "expression_statement") {
		n = n.Parent()
	}
	above := n.Prev()
	for above.Is("decorator") {
		above = above.Prev()
	}
	if !above.IsComment() || !strings.HasPrefix(above.Text(), "/**") {
		return ""
	}
	return strings.TrimSpace(withoutMarkers(above.Text()))
}

// namespace exports all that it declares, as an ambient one does.
func namespace(n tree.Node) decl.Decl {
	d := declare(n, decl.Module)
	readBlock(&d, n.Field("body"))
	exported := map[string]bool{}
	for _, m := range d.Members {
		exported[m.Name] = true
	}
	for _, local := range d.Locals {
		if !exported[local.Name] {
			exported[local.Name], d.Members = true, append(d.Members, exportOf(local))
		}
	}
	if name := n.Field("name"); name.Is("string") {
		d.Name = name.Text() // quoted, so that it hides no identifier
	} else if outer, _, nested := strings.Cut(d.Name, "."); nested {
		return decl.Decl{Name: outer, Kind: decl.Module, Line: d.Line, Dynamic: true}
	}
	return d
}

func exportOf(local decl.Decl) decl.Decl {
	return decl.Decl{Name: local.Name, Kind: decl.Variable, Line: local.Line, EndLine: local.Line, Public: local.Public, Value: local.Name}
}

func readExport(scope *decl.Decl, n tree.Node) {
	from := decl.Unquote(n.Field("source").Text())
	signature := sync.OnceValue(func() string { return nodes.Brief(n.Text()) })
	export := func(name, value string, at tree.Node) {
		scope.Members = append(scope.Members, decl.Decl{
			Name: decl.Unquote(name), Kind: decl.Variable, Line: at.Line(), EndLine: at.EndLine(),
			Public: true, From: from, Value: value, Signature: signature(),
		})
	}
	switch declaration := n.Field("declaration"); {
	case declaration.Exists():
		for _, local := range Declarations(declaration) {
			scope.Locals, scope.Members = append(scope.Locals, local), append(scope.Members, exportOf(local))
			if n.Child("default").Exists() {
				scope.Members[len(scope.Members)-1].Name = "default"
			}
		}
	case n.Child("default").Exists():
		scope.Members = append(scope.Members, bound(decl.Decl{Name: "default", Kind: decl.Variable, Line: n.Line(), Public: true}, n, n.Field("value")))
	case n.Child("=").Exists():
		export(decl.WholeExport, nodes.Expression(n.FirstNamed()), n)
	case n.Child("namespace_export").Exists():
		export(n.Child("namespace_export").FirstNamed().Text(), "", n)
	case n.Child("*").Exists():
		export("*", "", n)
	case n.Broken():
		scope.Dynamic = true
	}
	for item := range n.Child("export_clause").NamedChildren() {
		if name := item.Field("name"); name.Exists() {
			export(cmp.Or(item.Field("alias"), name).Text(), name.Text(), item)
		}
	}
}

// Imports returns the names that an import statement binds.
func Imports(n tree.Node) []decl.Decl {
	var decls []decl.Decl
	from := decl.Unquote(cmp.Or(n.Field("source"), n.Child("import_require_clause").Field("source")).Text())
	for item := range n.Descendants() {
		d := decl.Decl{Kind: decl.Variable, Line: item.Line(), EndLine: item.Line(), From: from}
		switch {
		case item.Is("import_specifier"):
			d.Name, d.Value = cmp.Or(item.Field("alias"), item.Field("name")).Text(), item.Field("name").Text()
		case item.Is("namespace_import", "import_require_clause"):
			d.Name = item.FirstNamed().Text()
		case item.Is("identifier") && item.Parent().Is("import_clause"):
			d.Name, d.Value = item.Text(), "default"
		default:
			continue
		}
		decls = append(decls, d)
	}
	return decls
}

func readVariables(n tree.Node) []decl.Decl {
	var decls []decl.Decl
	kind := decl.Variable
	if n.Child("const").Exists() {
		kind = decl.Constant
	}
	for declarator := range n.NamedChildren() {
		name, value := declarator.Field("name"), declarator.Field("value")
		if name.Is("identifier") {
			decls = append(decls, bound(declare(declarator, kind), declarator, value))
			continue
		}
		for inner := range name.Descendants() {
			if !inner.Is("identifier", "shorthand_property_identifier_pattern") || inner.FieldName() == "right" {
				continue
			}
			d := decl.Decl{Name: inner.Text(), Kind: kind, Line: inner.Line(), EndLine: inner.Line(), Public: true, Signature: nodes.Brief(n.Text())}
			if key := cmp.Or(inner.Parent().Field("key"), inner); name.Is("object_pattern") && (inner.Parent() == name || inner.Parent().Is("pair_pattern") && inner.Parent().Parent() == name) {
				d.Value = nodes.Expression(value) + "." + key.Text()
			}
			decls = append(decls, d)
		}
	}
	return decls
}

// bound completes the declaration of a name to which n gives a value, a type or both.
func bound(d decl.Decl, n, value tree.Node) decl.Decl {
	for value.Is("assignment_expression") {
		value = value.Field("right")
	}
	typ := n.Field("type").FirstNamed()
	var inner decl.Decl
	switch {
	case typ.Is("function_type"):
		inner = Function(typ)
		inner.Signature = nodes.Brief(nodes.Compact(n.Text()))
	case !typ.Exists() && value.Is("arrow_function", "function_expression", "function", "generator_function"):
		inner = Function(value)
		inner.Signature = strings.TrimSuffix(nodes.Header(n, value.Field("body")), " =>")
	case value.Is("class"):
		inner = readClass(value)
	default:
		d.Type, d.Value, d.Signature, d.EndLine = nodes.Expression(typ), nodes.Expression(value), nodes.Brief(n.Text()), n.EndLine()
		applyDocTypes(&d)
		return d
	}
	if d.Kind == decl.Field && inner.Kind == decl.Function {
		inner.Kind = decl.Method
	}
	inner.Name, inner.Public, inner.Doc, inner.Line = d.Name, d.Public, d.Doc, d.Line
	inner.Column, inner.Decorators = d.Column, d.Decorators
	inner.ReadMarks()
	applyDocTypes(&inner)
	inner.Dynamic = inner.Dynamic || d.Kind == decl.Variable && n.Is("variable_declarator") && n.Parent().Child("let").Exists()
	return inner
}

// commonJS adds what is assigned to exports and module.exports.
func commonJS(module *decl.Decl, root tree.Node) {
	for n := range root.Descendants() {
		if !n.Is("identifier") || n.End()-n.Start() > len("exports") {
			continue
		}
		if n.Text() == "module" && n.Parent().Field("property").Text() == "exports" {
			exportsUse(module, n.Parent())
		} else if n.Text() == "exports" {
			exportsUse(module, n)
		}
	}
}

func exportsUse(module *decl.Decl, exports tree.Node) {
	parent := exports.Parent()
	switch {
	case exports.FieldName() == "left" && parent.Is("assignment_expression"):
		if right := parent.Field("right").Text(); !strings.HasPrefix(right, "module.exports") && right != "exports" {
			module.Members = append(module.Members, bound(decl.Decl{Name: decl.WholeExport, Kind: decl.Variable, Line: parent.Line()}, parent, parent.Field("right")))
		}
		module.Dynamic = module.Dynamic || parent.Parent().Is("variable_declarator")
	case parent.Is("member_expression"):
		if d, ok := assignedMember(parent); ok {
			module.Members = append(module.Members, d)
		}
	case !parent.Is("assignment_expression", "unary_expression", "binary_expression"):
		module.Dynamic = true
	}
}

// assignedMember declares the property in a.b, if that is being assigned to.
func assignedMember(access tree.Node) (decl.Decl, bool) {
	if !access.Is("member_expression") || access.FieldName() != "left" || !access.Parent().Is("assignment_expression", "augmented_assignment_expression") {
		return decl.Decl{}, false
	}
	d := declare(access, decl.Field)
	d.Doc = docOf(access.Parent())
	return bound(d, access.Parent(), access.Parent().Field("right")), true
}

// attach gives the names that a block binds the members that its code assigns to
// them or to their prototypes, and marks those that it may change in other ways.
func attach(locals []decl.Decl, block tree.Node) {
	byName := map[string]*decl.Decl{}
	for i := range locals {
		if kind := locals[i].Kind; kind != decl.Module && (kind != decl.Type || byName[locals[i].Name] == nil) {
			byName[locals[i].Name] = &locals[i]
		}
	}
	for n := range block.Descendants() {
		if !n.Is("identifier") {
			continue
		}
		if d := byName[n.Text()]; d != nil {
			if n.FieldName() == "left" && n.Parent().Is("assignment_expression") && d.Type == "" {
				d.Dynamic = true
			} else {
				mutate(d, n)
			}
		}
	}
}

// mutate notes what the code around n, which stands for d, does to d's members.
func mutate(d *decl.Decl, n tree.Node) {
	if n.Parent().Is("member_expression") && n.Parent().Field("property").Text() == "prototype" {
		n = n.Parent()
		d.Dynamic = d.Dynamic || n.Parent().Is("arguments", "variable_declarator", "assignment_expression")
		if method, ok := assignedMember(n.Parent()); ok {
			// What a method assigns to this belongs to the instance.
			d.Members, d.Dynamic = append(d.Members, method.Members...), d.Dynamic || method.Dynamic || method.Name == "__proto__"
			method.Members = nil
			d.Members = append(d.Members, method)
			return
		}
	}
	for n.Parent().Is("as_expression", "parenthesized_expression") {
		n = n.Parent()
	}
	parent := n.Parent()
	if member, ok := assignedMember(parent); ok {
		member.Late = isLate(n)
		d.Members = append(d.Members, member)
	}
	switch {
	case parent.Is("subscript_expression") && n.FieldName() == "object":
		d.Dynamic = d.Dynamic || parent.FieldName() == "left" && parent.Parent().Is("assignment_expression")
	case parent.Is("arguments") && parent.FirstNamed() == n:
		d.Dynamic = d.Dynamic || addsMembers(decl.CalleeName(parent.Parent().Field("function").Text()))
	}
}

// isLate reports whether an assignment to this stands elsewhere than at the top level of a constructor.
func isLate(n tree.Node) bool {
	function := nodes.Enclosing(n, "statement_block").Parent()
	return n.Is("this") && function.Field("name").Text() != "constructor" && !function.Is("function_declaration")
}

// addsMembers reports whether a function of this name is apt to change its first argument.
func addsMembers(callee string) bool {
	callee = strings.ToLower(callee)
	return callee == "call" || callee == "apply" || slices.ContainsFunc(
		[]string{"assign", "define", "setprototypeof", "inherit", "extend", "mixin", "merge", "decorate", "delegate", "emitter"},
		func(word string) bool { return strings.Contains(callee, word) })
}
