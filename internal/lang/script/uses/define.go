package uses

import (
	"cmp"
	"strings"

	"audit/internal/lang/script"
	"audit/internal/lang/use"
	"audit/internal/syntax/tree"
)

// block binds the names that are hoisted in n, and then reads all in it.
func (w *walker) block(n tree.Node) {
	for child := range n.NamedChildren() {
		for child.Is("export_statement", "ambient_declaration") && child.FirstNamed().Exists() {
			child = cmp.Or(child.Field("declaration"), child.FirstNamed())
		}
		if child.Field("name").Exists() && strings.HasSuffix(child.Kind(), "_declaration") || child.Is("function_signature") {
			w.declaration(child, n)
		}
	}
	for child := range n.NamedChildren() {
		w.eval(child)
	}
}

// declaration tells one that may quote the repository's from the example's own.
func (w *walker) declaration(n, scope tree.Node) {
	hasCode := n.Is("function_declaration", "generator_function_declaration") || n.Field("body").Child("method_definition").Exists()
	if scope.Is("program") && !hasCode && !n.Broken() {
		for _, d := range script.Declarations(n) {
			if n.Field("value").Is("object_type") {
				script.ReadMembers(&d, n.Field("value"))
			}
			w.Quote(d, "")
		}
	}
	if !n.Is("function_signature") {
		w.Bind(n.Field("name").Text(), use.Unknown)
	}
}

// augmentation notes the members that `declare module` and `declare global` add.
func (w *walker) augmentation(n tree.Node) {
	if inner := n.FirstNamed(); n.Is("ambient_declaration") && !n.Child("global").Exists() {
		w.eval(inner)
		return
	}
	for inner := range n.Descendants() {
		if inner.Is("property_signature", "method_signature", "interface_declaration") {
			w.Adds(inner.Field("name").Text())
		}
	}
}

func (w *walker) function(n tree.Node, slot use.Slot) use.Ref {
	this, results := w.this, w.results
	w.results = nil
	if !n.Is("arrow_function") && !n.Parent().Is("class_body") {
		w.this = use.Unknown
	}
	w.Scope(func() {
		w.hideTypeParameters(n)
		w.parameters(n, slot)
		if body := n.Field("body"); body.Is("statement_block") {
			w.block(body)
		} else {
			w.results = []use.Ref{w.eval(body)}
		}
	})
	var result use.Ref
	if len(w.results) == 1 && !n.Child("*").Exists() {
		result = w.results[0]
	}
	w.this, w.results = this, results
	if n.Child("async").Exists() {
		result = w.Apply(use.Promise, result)
	}
	function := w.Apply(use.Function, result)
	if n.Is("function_declaration") && function != use.Unknown {
		w.Bind(n.Field("name").Text(), function)
	}
	return function
}

func (w *walker) hideTypeParameters(n tree.Node) {
	for p := range n.Field("type_parameters").NamedChildren() {
		w.Bind(p.Field("name").Text(), use.Unknown)
	}
}

func (w *walker) parameters(function tree.Node, slot use.Slot) {
	params := use.Parts(function.Field("parameters"))
	if only := function.Field("parameter"); only.Exists() {
		params = []tree.Node{only}
	}
	if len(params) > 0 && params[0].Field("pattern").Is("this") {
		params = params[1:]
	}
	for i, p := range params {
		name := cmp.Or(p.Field("pattern"), p)
		w.eval(p.Field("value"))
		if p.Field("type").Exists() {
			w.pattern(name, w.Apply(use.Instance, w.eval(p.Field("type"))))
			continue
		}
		documented := w.Apply(use.Instance, w.documentedType(function, name.Text()))
		w.pattern(name, w.Either(documented, w.Parameter(name, slot, i)))
	}
}

func (w *walker) class(n tree.Node) use.Ref {
	class := use.Use{Kind: use.Subclass, Word: w.Word(n.Field("name"))}
	if base := n.Child("class_heritage").Child("extends_clause"); base.Exists() {
		class.Others = []use.Ref{w.eval(base.Field("value"))}
	}
	for decorator := range n.NamedChildren() {
		if decorator.Is("decorator") {
			w.eval(decorator)
		}
	}
	members := use.Parts(n.Field("body"))
	for _, member := range members {
		class.Names = append(class.Names, member.Field("name").Text())
		// A constructor's parameters may be properties.
		for p := range member.Field("parameters").NamedChildren() {
			if p.Child("accessibility_modifier", "readonly").Exists() {
				class.Names = append(class.Names, p.Field("pattern").Text())
			}
		}
	}
	value, this := w.Add(class), w.this
	w.Bind(class.Text, value)
	w.this = w.Apply(use.Instance, value)
	w.Scope(func() {
		w.hideTypeParameters(n)
		for _, member := range members {
			w.evalIn(member, use.Slot{In: w.override(value, member)})
		}
	})
	w.this = this
	return value
}

func (w *walker) override(class use.Ref, member tree.Node) use.Ref {
	if !member.Is("method_definition") || member.Field("name").Text() == "constructor" {
		return use.Unknown
	}
	override := use.Use{Kind: use.Override, Word: w.Word(member.Field("name"))}
	if member.Child("override_modifier").Exists() {
		override.Flags = use.Explicit
	}
	return w.On(class, override)
}
