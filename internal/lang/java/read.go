package java

import (
	"slices"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// File is what a Java source file declares. A constructor is a [Function] with
// the name of its class.
type File struct {
	Package string
	Imports []string // as written, without "static"
	Types   []decl.Decl
}

// Read reads a compilation unit.
func Read(root tree.Node) File {
	var file File
	for n := range root.NamedChildren() {
		name := n.Child("scoped_identifier", "identifier").Text()
		switch {
		case n.Is("package_declaration"):
			file.Package = name
		case n.Is("import_declaration") && n.Child("asterisk").Exists():
			file.Imports = append(file.Imports, name+".*")
		case n.Is("import_declaration"):
			file.Imports = append(file.Imports, name)
		}
	}
	// Lombok writes members at compile time.
	dynamic := root.Broken() || slices.ContainsFunc(file.Imports, func(name string) bool {
		return strings.HasPrefix(name, "lombok.") && writesMembers(name)
	})
	file.Types = readMembers(root, false, dynamic)
	return file
}

// readMembers reads a body. What an interface holds is public without saying so.
func readMembers(body tree.Node, public, dynamic bool) []decl.Decl {
	var members []decl.Decl
	for n := range body.NamedChildren() {
		switch n.Kind() {
		case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
			members = append(members, readType(n, public, dynamic))
		case "method_declaration", "annotation_type_element_declaration":
			d := declare(n, decl.Method, public)
			d.Params, d.Results = readParams(n.Field("parameters")), []string{n.Field("type").Text()}
			d.Value, d.Optional = nodes.Expression(n.Field("value")), n.Field("value").Exists()
			d.Overload = !n.Field("body").Exists()
			if len(d.Params) == 1 {
				d.Locals = nodes.Assignments(syntax.Java, n.Field("body"), "this")
			}
			members = append(members, d)
		case "constructor_declaration":
			d := declare(n, decl.Function, public)
			d.Params, d.Results = readParams(n.Field("parameters")), []string{d.Name}
			d.Locals = nodes.Assignments(syntax.Java, n.Field("body"), "this")
			members = append(members, d)
		case "field_declaration", "constant_declaration":
			members = append(members, readFields(n, public)...)
		case "enum_constant":
			d := declare(n, decl.Constant, true)
			d.Type = body.Parent().Field("name").Text()
			members = append(members, d)
		case "enum_body_declarations":
			members = append(members, readMembers(n, false, dynamic)...)
		}
	}
	return members
}

func declare(n tree.Node, kind decl.Kind, public bool) decl.Decl {
	modifiers := n.Child("modifiers")
	signature := nodes.Header(n, n.Field("body"))
	for annotation := range modifiers.NamedChildren() {
		signature = strings.Replace(signature, nodes.Compact(annotation.Text())+" ", "", 1)
	}
	d := decl.Decl{
		Name: n.Field("name").Text(), Kind: kind, Line: max(n.Line(), n.Field("name").Line()), EndLine: n.EndLine(),
		Public:    public || modifiers.Child("public", "protected").Exists(),
		Signature: nodes.Brief(strings.TrimSuffix(signature, ";")), Doc: nodes.SlashedDoc(n),
		Column: n.Field("name").Column(), TypeParams: readTypeParams(n.Child("type_parameters")),
	}
	readAnnotations(&d, modifiers)
	return d
}

func readType(n tree.Node, public, dynamic bool) decl.Decl {
	d := declare(n, decl.Type, public)
	d.Dynamic = dynamic || strings.Contains(n.Child("modifiers").Text(), "@lombok")
	d.Members = readMembers(n.Field("body"), n.Is("interface_declaration", "annotation_type_declaration"), d.Dynamic)
	if base := n.Field("superclass"); base.Exists() {
		d.Bases = append(d.Bases, base.FirstNamed().Text())
	}
	for base := range n.Child("super_interfaces", "extends_interfaces").Child("type_list").NamedChildren() {
		d.Bases = append(d.Bases, base.Text())
	}
	switch n.Kind() {
	case "enum_declaration":
		d.Bases = append(d.Bases, "Enum")
	case "annotation_type_declaration":
		d.Bases, d.Annotation = append(d.Bases, "Annotation"), true
	case "record_declaration":
		canonical := declare(n, decl.Function, d.Public)
		canonical.Params, canonical.Results = readParams(n.Field("parameters")), []string{d.Name}
		for _, p := range canonical.Params {
			d.Members = append(d.Members, decl.Decl{Name: p.Name, Kind: decl.Method, Line: d.Line, Public: true, Signature: p.Type + " " + p.Name + "()", Results: []string{p.Type}})
		}
		d.Members = append(d.Members, canonical)
	}
	for i, m := range d.Members {
		d.Members[i].Keys = jacksonKeys(d, m)
	}
	return d
}

func readFields(n tree.Node, public bool) []decl.Decl {
	var fields []decl.Decl
	kind := decl.Field
	if modifiers := n.Child("modifiers"); n.Is("constant_declaration") || modifiers.Child("static").Exists() && modifiers.Child("final").Exists() {
		kind = decl.Constant
	}
	shared := declare(n, kind, public)
	for v := range n.NamedChildren() {
		if v.Is("variable_declarator") {
			d := shared
			d.Name, d.Line, d.Type, d.Value = v.Field("name").Text(), v.Line(), n.Field("type").Text()+v.Field("dimensions").Text(), nodes.Expression(v.Field("value"))
			d.Column = v.Column()
			fields = append(fields, d)
		}
	}
	return fields
}

func readParams(list tree.Node) []decl.Param {
	var params []decl.Param
	for p := range list.NamedChildren() {
		switch p.Kind() {
		case "formal_parameter":
			params = append(params, decl.Param{Name: p.Field("name").Text(), Type: p.Field("type").Text()})
		case "spread_parameter":
			name := p.Child("variable_declarator")
			params = append(params, decl.Param{Name: name.Field("name").Text(), Type: name.Prev().Prev().Text(), Variadic: true})
		}
	}
	return params
}
