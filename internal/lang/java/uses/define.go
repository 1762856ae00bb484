package uses

import (
	"strings"

	"audit/internal/lang/java"
	"audit/internal/lang/use"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// quotes records the interfaces and annotations, which manuals copy from the source.
func (w *walker) quotes() {
	if w.Root.Broken() || !w.Root.Child("interface_declaration", "annotation_type_declaration").Exists() {
		return
	}
	for _, d := range java.Read(w.Root).Types {
		if d.Kind == decl.Type && strings.Contains(d.Signature, "interface ") {
			w.Quote(d, "")
		}
	}
}

func (w *walker) typeDeclaration(n tree.Node) {
	w.eval(n.Child("modifiers"))
	var bases []use.Ref
	if base := n.Field("superclass"); base.Exists() {
		bases = append(bases, w.eval(base.FirstNamed()))
	}
	for base := range n.Child("super_interfaces", "extends_interfaces").Child("type_list").NamedChildren() {
		bases = append(bases, w.eval(base))
	}
	if n.Is("enum_declaration", "record_declaration") {
		bases = append(bases, use.Unknown) // the language adds members
	}
	var class use.Ref
	w.Scope(func() {
		w.hideTypeParameters(n)
		w.eval(n.Field("parameters"))
		class = w.body(w.Word(n.Field("name")), n.Field("body"), bases)
	})
	w.Bind(n.Field("name").Text(), class)
}

// body reads the members of a class, and returns the class.
func (w *walker) body(name use.Word, body tree.Node, bases []use.Ref) use.Ref {
	subclass := use.Use{Kind: use.Subclass, Word: name, Others: bases}
	for member := range body.NamedChildren() {
		subclass.Names = append(subclass.Names, member.Field("name").Text(), member.Field("declarator").Field("name").Text())
	}
	class, outer := w.Add(subclass), w.class
	w.class = class
	w.Scope(func() { w.block(body) })
	w.class = outer
	return class
}

func (w *walker) hideTypeParameters(n tree.Node) {
	for p := range n.Field("type_parameters").NamedChildren() {
		w.Bind(p.Child("type_identifier").Text(), use.Unknown)
	}
}

func (w *walker) method(n tree.Node) {
	modifiers, params := n.Child("modifiers"), n.Field("parameters")
	w.eval(modifiers)
	if n.Is("method_declaration") {
		override := use.Use{Kind: use.Override, Word: w.Word(n.Field("name")), Args: make([]use.Argument, len(use.Parts(params)))}
		// Another annotation, or private, says how else the method is called.
		if !strings.Contains(modifiers.Text(), "@") && !strings.Contains(modifiers.Text(), "private") {
			for _, p := range use.Parts(params) {
				override.Names = append(override.Names, p.Field("name").Text())
			}
		}
		if strings.Contains(modifiers.Text(), "@Override") {
			override.Flags |= use.Explicit
		}
		if params.Broken() || use.Elides(params) {
			override.Flags |= use.Elided
		}
		w.On(w.class, override)
	}
	w.Scope(func() {
		w.hideTypeParameters(n)
		w.eval(n.Field("type"))
		w.eval(params)
		w.block(n.Field("body"))
	})
}
