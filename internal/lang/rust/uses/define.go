package uses

import (
	"cmp"
	"strings"

	"audit/internal/lang/rust"
	"audit/internal/lang/use"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// quotes records the public types and traits, which manuals copy from the source.
func (w *walker) quotes() {
	if w.Root.Broken() || !w.Root.Child("struct_item", "enum_item", "trait_item").Exists() {
		return
	}
	for _, d := range rust.Read(w.Root).Items {
		if d.Kind == decl.Type && d.Public {
			w.Quote(d, "")
		}
	}
}

// useTree binds the names of a use declaration. It stands within a module, which the
// path before it names; there is no such path at the top.
func (w *walker) useTree(n tree.Node, module use.Ref, before tree.Node) {
	switch n.Kind() {
	case "scoped_use_list":
		path := n.Field("path")
		w.useTree(n.Field("list"), w.path(path, module, before), path)
	case "use_list":
		for _, item := range use.Parts(n) {
			w.useTree(item, module, before)
		}
	case "use_wildcard":
		w.Apply(use.ImportAll, w.path(n.FirstNamed(), module, before))
	case "use_as_clause":
		w.Bind(n.Field("alias").Text(), w.path(n.Field("path"), module, before))
	case "self":
		w.Bind(cmp.Or(before.Field("name"), before).Text(), module)
	default:
		w.Bind(cmp.Or(n.Field("name"), n).Text(), w.path(n, module, before))
	}
}

func (w *walker) path(n tree.Node, module use.Ref, before tree.Node) use.Ref {
	switch {
	case !n.Exists() || n.Is("self"):
		return module
	case n.Field("path").Exists():
		return w.Member(w.path(n.Field("path"), module, before), n.Field("name"), "member")
	case before.Exists():
		return w.Member(module, n, "member")
	}
	return w.Add(use.Use{Kind: use.Import, Word: w.Word(cmp.Or(n.Field("name"), n))})
}

func (w *walker) hideTypeParameters(n tree.Node) {
	for _, p := range use.Parts(n.Field("type_parameters")) {
		name, _, _ := strings.Cut(p.Text(), ":")
		w.Bind(strings.TrimSpace(name), use.Unknown)
	}
}

func (w *walker) function(n tree.Node) {
	name := n.Field("name").Text()
	var result use.Ref
	w.Scope(func() {
		w.hideTypeParameters(n)
		result = w.Apply(use.Instance, w.eval(n.Field("return_type")))
		w.eval(n.Field("parameters"))
		w.block(n.Field("body"))
	})
	if n.Parent().Is("declaration_list") {
		w.Adds(name) // an extension trait may give it to any type
		return
	}
	if strings.Contains(n.Child("function_modifiers").Text(), "async") {
		result = w.Apply(use.Promise, result)
	}
	w.Bind(name, w.Apply(use.Function, result))
}

// implementation reads an impl block. Each function in one for a trait must be the trait's.
func (w *walker) implementation(n tree.Node) {
	w.Scope(func() {
		w.hideTypeParameters(n)
		w.eval(n.Field("type"))
		class := w.Add(use.Use{Kind: use.Subclass, Others: []use.Ref{w.eval(n.Field("trait"))}})
		for item := range n.Field("body").NamedChildren() {
			if item.Is("function_item") {
				w.On(class, w.override(item))
			}
			w.eval(item)
		}
	})
}

func (w *walker) override(function tree.Node) use.Use {
	override := use.Use{Kind: use.Override, Word: w.Word(function.Field("name")), Flags: use.Explicit}
	params := function.Field("parameters")
	for _, p := range use.Parts(params) {
		switch {
		case p.Is("self_parameter") || p.Field("pattern").Is("self"):
		case p.Is("parameter"):
			override.Args = append(override.Args, use.Argument{})
		default:
			override.Flags |= use.Elided
		}
	}
	if use.Elides(params) {
		override.Flags |= use.Elided
	}
	return override
}
