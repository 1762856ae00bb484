package decl

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/syntax/tree"
)

// Python reads a module. A name that is bound twice, as on the two sides of a
// try, is two members. Functions in it that are Dynamic have an unknown decorator,
// and so perhaps another signature than the one written.
func Python(root tree.Node) Decl {
	module := Decl{Kind: Module, Line: 1, EndLine: root.EndLine(), Public: true, Doc: docstring(root)}
	module.Members = pythonBlock(nil, root, false)
	module.Dynamic = root.Broken() || declares(module.Members, "__getattr__")
	for n := range root.Descendants() {
		switch n.Kind() {
		case "global_statement":
			for name := range n.NamedChildren() {
				module.Members = append(module.Members, pythonName(name, Variable))
			}
		case "call", "subscript":
			module.Dynamic = module.Dynamic || writesGlobals(n)
		}
	}
	applyAll(module.Members)
	return module
}

// writesGlobals reports whether n gives code the means to add names to its module.
func writesGlobals(n tree.Node) bool {
	if n.Is("subscript") {
		return n.Field("value").Text() == "sys.modules" && n.Field("subscript").Text() == "__name__"
	}
	switch parent := n.Parent(); n.Field("function").Text() {
	case "globals":
		return !parent.Is("subscript", "comparison_operator") || parent.FieldName() == "left"
	case "locals", "vars":
		return !enclosing(n, "function_definition").Exists() && parent.Is("subscript", "attribute")
	case "exec":
		return !enclosing(n, "function_definition").Exists()
	}
	return false
}

// applyAll makes public what __all__ lists, and nothing else if the list is complete.
func applyAll(members []Decl) {
	listed, complete := map[string]bool{}, declares(members, "__all__")
	for _, m := range members {
		if m.Name == "__all__" {
			names, literal := ListedNames(m.Value)
			complete = complete && literal
			for _, name := range names {
				listed[name] = true
			}
		}
	}
	for i, m := range members {
		members[i].Public = listed[m.Name] || m.Public && !complete
	}
}

// ListedNames returns the strings in the value of a Python __all__ or __slots__,
// and whether it holds nothing else.
func ListedNames(value string) (names []string, literal bool) {
	literal = value != ""
	for line := range strings.Lines(value) {
		line, _, _ = strings.Cut(line, "#")
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("[](), \t\n", r) }) {
			if name := strings.Trim(word, `"'`); name != word {
				names = append(names, name)
			} else {
				literal = false
			}
		}
	}
	return names, literal
}

// pythonBlock appends what the statements of a module or class body bind.
func pythonBlock(decls []Decl, block tree.Node, inClass bool) []Decl {
	for n := range block.NamedChildren() {
		switch n.Kind() {
		case "function_definition", "class_definition", "decorated_definition":
			decls = append(decls, pythonDefinition(n, inClass))
		case "import_statement", "import_from_statement":
			decls = append(decls, PythonImports(n)...)
		case "expression_statement":
			decls = append(decls, pythonAssignment(n.FirstNamed(), inClass)...)
		case "type_alias_statement":
			d := pythonName(n.FirstNamed(), Variable)
			d.Name, _, _ = strings.Cut(d.Name, "[")
			decls = append(decls, d)
		case "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause",
			"with_statement", "for_statement", "while_statement", "match_statement", "case_clause", "block":
			decls = pythonBlock(decls, n, inClass)
		}
	}
	return decls
}

// PythonImports returns the names that an import statement binds.
func PythonImports(n tree.Node) []Decl {
	var decls []Decl
	module := n.Field("module_name").Text()
	for item := range n.NamedChildren() {
		if item.FieldName() != "name" && !item.Is("wildcard_import") {
			continue
		}
		name, alias := cmp.Or(item.Field("name"), item).Text(), item.Field("alias").Text()
		top, _, _ := strings.Cut(name, ".")
		d := Decl{Name: cmp.Or(alias, top), Kind: Variable, Line: item.Line(), EndLine: item.Line(), From: module, Value: name}
		d.Signature = "from " + module + " import " + item.Text()
		if module == "" {
			d.From, d.Value, d.Signature = name, "", "import "+item.Text()
			if alias == "" {
				d.From = top
			}
		}
		d.Public = module != "" && !strings.HasPrefix(d.Name, "_")
		decls = append(decls, d)
	}
	return decls
}

func pythonName(name tree.Node, kind Kind) Decl {
	return Decl{Name: name.Text(), Kind: kind, Line: name.Line(), EndLine: name.Line(), Public: !strings.HasPrefix(name.Text(), "_")}
}

func pythonAssignment(n tree.Node, inClass bool) []Decl {
	if n.Is("call") && strings.HasPrefix(n.Text(), "__all__.") || n.Is("augmented_assignment") && n.Field("left").Text() == "__all__" {
		return []Decl{{Name: "__all__", Kind: Variable, Line: n.Line(), Value: cmp.Or(n.Field("right"), n.Field("arguments")).Text()}}
	}
	var decls []Decl
	for ; n.Is("assignment"); n = n.Field("right") {
		for _, target := range pythonTargets(n.Field("left")) {
			if !target.Is("identifier") {
				continue
			}
			d := pythonAssigned(target, n)
			switch {
			case inClass:
			case d.Name == strings.ToUpper(d.Name):
				d.Kind = Constant
			default:
				d.Kind = Variable
			}
			decls = append(decls, d)
		}
	}
	return decls
}

// pythonTargets flattens the left side of an assignment.
func pythonTargets(left tree.Node) []tree.Node {
	if !left.Is("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern") {
		return []tree.Node{left}
	}
	var targets []tree.Node
	for item := range left.NamedChildren() {
		targets = append(targets, pythonTargets(item)...)
	}
	return targets
}

// pythonAssigned declares a name or attribute on the left of an assignment, as a field.
func pythonAssigned(target, assignment tree.Node) Decl {
	d := pythonName(cmp.Or(target.Field("attribute"), target), Field)
	d.EndLine, d.Signature, d.Type = assignment.EndLine(), brief(assignment.Text()), compact(assignment.Field("type").Text())
	if target == assignment.Field("left") {
		value := assignment.Field("right")
		for value.Is("assignment") {
			value = value.Field("right")
		}
		d.Value = expression(value)
	}
	return d
}

func pythonDefinition(n tree.Node, inClass bool) Decl {
	var decorators []string
	for child := range n.NamedChildren() {
		if child.Is("decorator") {
			decorators = append(decorators, child.FirstNamed().Text())
		}
	}
	n = cmp.Or(n.Field("definition"), n)
	d := pythonName(n.Field("name"), Function)
	d.EndLine, d.Doc, d.Decorators = n.EndLine(), docstring(n.Field("body")), decorators
	d.Signature = strings.TrimSuffix(header(n, n.Field("body")), ":")
	d.Dynamic = slices.ContainsFunc(decorators, func(decorator string) bool { return !plainDecorator(decorator) })
	if n.Is("class_definition") {
		pythonClass(&d, n)
	} else {
		pythonFunction(&d, n, inClass)
	}
	return d
}

// plainDecorator reports whether a decorator is known to leave parameters and members as written.
func plainDecorator(decorator string) bool {
	return slices.Contains([]string{
		"staticmethod", "classmethod", "property", "cached_property", "setter", "getter", "deleter", "abstractmethod",
		"overload", "override", "final", "contextmanager", "asynccontextmanager", "lru_cache", "cache", "deprecated",
		"dataclass", "total_ordering", "unique", "runtime_checkable", "no_type_check",
	}, CalleeName(decorator))
}

func docstring(body tree.Node) string {
	if text := body.FirstNamed().FirstNamed(); body.FirstNamed().Is("expression_statement") && text.Is("string") {
		return strings.TrimSpace(text.Child("string_content").Text())
	}
	return ""
}
