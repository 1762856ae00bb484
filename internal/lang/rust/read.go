package rust

import (
	"maps"
	"slices"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Module is what a Rust file, or a module within one, declares. A type's Bases
// are the traits that it derives or extends, and a function is a [Method] if it takes self.
type Module struct {
	Items  []decl.Decl       // a module among them is in Inline, or else in a file
	Inline map[string]Module `cbor:",omitempty"`
	Uses   []Use
	Impls  []Impl
	// Open says that a macro, or a syntax error, may hide items.
	Open bool
	// InMacros lists the names in macros, any of which may be given methods there.
	InMacros []string
}

// Use is one name that a use declaration brings in; "*" stands for all.
type Use struct {
	Name   string
	Path   []string
	Public bool
	Line   int
}

// Impl is an impl block.
type Impl struct {
	Type, Trait string // last segments; the Type of a blanket implementation is empty
	Members     []decl.Decl
	Open        bool
}

// Read reads a source file.
func Read(root tree.Node) Module {
	m := Module{Open: root.Is("ERROR") || root.Child("ERROR").Exists()}
	if root.Is("ERROR") {
		m.noteMacro(root)
	}
	for n := range root.NamedChildren() {
		if n.Is("expression_statement") {
			n = n.FirstNamed()
		}
		if !slices.Contains(attributesOf(n), "cfg(test)") {
			m.add(n)
		}
	}
	slices.Sort(m.InMacros)
	m.InMacros = slices.Compact(m.InMacros)
	return m
}

func (m *Module) add(n tree.Node) {
	switch n.Kind() {
	case "use_declaration":
		for _, use := range readUses(n.Field("argument"), nil) {
			use.Public = n.Child("visibility_modifier").Text() == "pub"
			m.Uses = append(m.Uses, use)
		}
	case "extern_crate_declaration", "foreign_mod_item":
		m.Open = m.Open || n.Is("foreign_mod_item") || n.Child("visibility_modifier").Exists()
	case "ERROR": // it may have swallowed an impl block
		m.noteMacro(n)
	case "impl_item":
		m.Impls = append(m.Impls, readImpl(n))
	case "macro_invocation":
		m.Open = m.Open || !slices.Contains([]string{"compile_error", "doctest", "doc_comment"}, Name(n.Field("macro").Text()))
		m.noteMacro(n)
	case "macro_definition":
		d := declare(n, decl.Function)
		d.Signature, d.Dynamic = "macro_rules! "+d.Name, true
		d.Public = slices.ContainsFunc(attributesOf(n), func(a string) bool { return strings.HasPrefix(a, "macro_export") })
		m.Items = append(m.Items, d)
		m.noteMacro(n)
	case "mod_item":
		m.addModule(n)
	default:
		if d, ok := readItem(n); ok {
			m.Items = append(m.Items, d)
			// A procedural macro may add items beside this one, such as a builder.
			m.Open = m.Open || d.Dynamic && !n.Is("type_item", "function_item")
		}
	}
}

func (m *Module) addModule(n tree.Node) {
	d := declare(n, decl.Module)
	d.Dynamic = slices.ContainsFunc(attributesOf(n), func(a string) bool { return strings.HasPrefix(a, "path") || strings.Contains(a, ",path=") })
	if body := n.Field("body"); body.Exists() {
		if m.Inline == nil {
			m.Inline = map[string]Module{}
		}
		twin, declared := m.Inline[d.Name]
		m.Inline[d.Name] = twin.with(Read(body))
		if declared {
			return
		}
	}
	m.Items = append(m.Items, d)
}

// with pools two modules of one name, which stand under opposite conditions.
func (m *Module) with(other Module) Module {
	inline := map[string]Module{}
	maps.Copy(inline, m.Inline)
	for name, inner := range other.Inline {
		twin := inline[name]
		inline[name] = twin.with(inner)
	}
	return Module{
		Items: slices.Concat(m.Items, other.Items), Inline: inline, Open: m.Open || other.Open,
		Uses: slices.Concat(m.Uses, other.Uses), Impls: slices.Concat(m.Impls, other.Impls),
		InMacros: slices.Concat(m.InMacros, other.InMacros),
	}
}

func (m *Module) noteMacro(n tree.Node) {
	for token := range n.Descendants() {
		// A path through a type, as in Error::new(), only uses it.
		if !token.Is("identifier", "type_identifier") {
			continue
		}
		if name := token.Text(); name != "" && name[0] >= 'A' && name[0] <= 'Z' && !token.Next().Is("::") {
			m.InMacros = append(m.InMacros, name)
		}
	}
}

func declare(n tree.Node, kind decl.Kind) decl.Decl {
	d := decl.Decl{
		Name: strings.TrimPrefix(n.Field("name").Text(), "r#"), Kind: kind, Line: n.Line(), EndLine: n.EndLine(),
		Public:    n.Child("visibility_modifier").Text() == "pub",
		Signature: nodes.Brief(strings.TrimSuffix(nodes.Header(n, n.Field("body")), ";")), Doc: nodes.SlashedDoc(n),
		Type: n.Field("type").Text(), Value: nodes.Expression(n.Field("value")),
		Column: n.Field("name").Column(), TypeParams: readTypeParams(n),
	}
	readAttributes(&d, n)
	return d
}

func readItem(n tree.Node) (d decl.Decl, ok bool) {
	switch n.Kind() {
	case "function_item", "function_signature_item":
		return readFunction(n), true
	case "const_item":
		return declare(n, decl.Constant), true
	case "static_item":
		return declare(n, decl.Variable), true
	case "field_declaration":
		return declare(n, decl.Field), true
	case "enum_variant":
		d = declare(n, decl.Constant)
		d.Public, d.Type = true, "Self"
		d.Members, _ = readMembers(n.Field("body"), true)
		return d, true
	case "type_item", "associated_type":
		d = declare(n, decl.Type)
		d.Dynamic = true
		return d, true
	case "struct_item", "enum_item", "union_item", "trait_item":
		return readType(n), true
	}
	return d, false
}

func readType(n tree.Node) decl.Decl {
	d := declare(n, decl.Type)
	d.Members, d.Dynamic = readMembers(n.Field("body"), n.Is("trait_item"))
	for bound := range n.Field("bounds").NamedChildren() {
		if !bound.Is("lifetime") {
			d.Bases = append(d.Bases, Name(bound.Text()))
		}
	}
	for _, attribute := range attributesOf(n) {
		_, derived, derives := strings.Cut(attribute, "derive(")
		derived, _, _ = strings.Cut(derived, ")")
		for trait := range strings.FieldsFuncSeq(derived, func(c rune) bool { return c == ',' }) {
			d.Bases = append(d.Bases, Name(trait))
			d.Dynamic = d.Dynamic || !isPlainDerive(Name(trait))
		}
		d.Dynamic = d.Dynamic || !derives && !isPlainAttribute(attribute)
	}
	d.Dynamic = d.Dynamic || n.Broken()
	readKeys(&d)
	return d
}

func isPlainDerive(trait string) bool {
	return slices.Contains([]string{
		"Debug", "Clone", "Copy", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash", "Serialize", "Deserialize", "Error",
	}, trait)
}

// isPlainAttribute reports whether the attribute is known to add no item or member.
func isPlainAttribute(attribute string) bool {
	name := attribute[:strings.IndexAny(attribute+"(", "(=")]
	return slices.Contains([]string{
		"doc", "cfg", "cfg_attr", "allow", "expect", "warn", "deny", "repr", "non_exhaustive", "must_use", "deprecated", "serde", "error", "async_trait", "rustfmt::skip",
	}, name)
}

func readMembers(body tree.Node, public bool) (members []decl.Decl, open bool) {
	for n := range body.NamedChildren() {
		if d, ok := readItem(n); ok {
			d.Public = d.Public || public
			members = append(members, d)
		}
		open = open || n.Is("macro_invocation", "expression_statement", "ERROR")
	}
	return members, open
}

func readFunction(n tree.Node) decl.Decl {
	d := declare(n, decl.Function)
	for p := range n.Field("parameters").NamedChildren() {
		switch name := p.Field("pattern").Text(); {
		case p.Is("self_parameter") || name == "self":
			d.Kind = decl.Method
		case p.Is("parameter", "variadic_parameter"):
			d.Params = append(d.Params, decl.Param{Name: name, Type: p.Field("type").Text(), Variadic: p.Is("variadic_parameter")})
		case p.Is("attribute_item") && strings.Contains(p.Text(), "cfg"):
			d.Dynamic = true // what it takes depends on the build
		}
	}
	// A crate exports a derive macro under the name that its attribute gives.
	for _, attribute := range attributesOf(n) {
		if arguments, ok := strings.CutPrefix(attribute, "proc_macro_derive("); ok {
			d.Name, d.Dynamic = arguments[:strings.IndexAny(arguments+")", ",)")], true
		}
	}
	if result := n.Field("return_type"); result.Exists() {
		d.Results = []string{result.Text()}
	}
	d.Async, d.Overload = n.Child("function_modifiers").Child("async").Exists(), !n.Field("body").Exists()
	readBody(&d, n.Field("body"))
	return d
}

func readImpl(n tree.Node) Impl {
	impl := Impl{Type: Name(n.Field("type").Text()), Trait: Name(n.Field("trait").Text())}
	impl.Members, impl.Open = readMembers(n.Field("body"), impl.Trait != "")
	impl.Open = impl.Open || n.Broken() || slices.ContainsFunc(attributesOf(n), func(a string) bool { return !isPlainAttribute(a) })
	for p := range n.Field("type_parameters").NamedChildren() {
		if name, _, _ := strings.Cut(p.Text(), ":"); strings.TrimSpace(name) == impl.Type {
			impl.Type = ""
		}
	}
	for i := range impl.Members {
		impl.Members[i].Receiver = impl.Type
	}
	return impl
}

// attributesOf returns the attributes above n, without brackets or spaces.
func attributesOf(n tree.Node) []string {
	var attributes []string
	for above := n.Prev(); above.Is("attribute_item") || above.IsComment(); above = above.Prev() {
		if !above.IsComment() {
			attributes = append(attributes, strings.Join(strings.Fields(above.Child("attribute").Text()), ""))
		}
	}
	return attributes
}

// readUses flattens a use tree that stands after the prefix.
func readUses(n tree.Node, prefix []string) []Use {
	join := func(path tree.Node) []string {
		return slices.Concat(prefix, strings.FieldsFunc(strings.ReplaceAll(path.Text(), "r#", ""), func(c rune) bool { return c == ':' || c <= ' ' }))
	}
	switch n.Kind() {
	case "scoped_use_list":
		return readUses(n.Field("list"), join(n.Field("path")))
	case "use_list":
		var uses []Use
		for item := range n.NamedChildren() {
			uses = append(uses, readUses(item, prefix)...)
		}
		return uses
	case "use_wildcard":
		return []Use{{Name: "*", Path: join(n.FirstNamed()), Line: n.Line()}}
	case "use_as_clause":
		uses := readUses(n.Field("path"), prefix)
		for i := range uses {
			uses[i].Name = n.Field("alias").Text()
		}
		return uses
	}
	path := join(n)
	if len(path) > 1 && path[len(path)-1] == "self" {
		path = path[:len(path)-1]
	}
	if n.IsComment() || n.Is("ERROR") || len(path) == 0 {
		return nil
	}
	return []Use{{Name: path[len(path)-1], Path: path, Line: n.Line()}}
}

// Path returns the segments of a type's path, without references and type arguments.
func Path(typ string) []string {
	typ, _, _ = strings.Cut(typ, "<")
	words := strings.Fields(strings.ReplaceAll(typ, "&", " "))
	if len(words) == 0 {
		return []string{""}
	}
	return strings.Split(words[len(words)-1], "::")
}

// Name returns the last segment of a type's path.
func Name(typ string) string {
	path := Path(typ)
	return path[len(path)-1]
}
