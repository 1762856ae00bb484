package uses

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang/use"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

func (w *walker) classDefinition(n tree.Node) {
	class := use.Use{Kind: use.Subclass, Word: w.Word(n.Field("name"))}
	for _, base := range use.Parts(n.Field("superclasses")) {
		class.Others = append(class.Others, w.annotation(cmp.Or(keywordValue(base), base)))
	}
	if len(decorators(n)) > 0 {
		class.Others = append(class.Others, use.Unknown) // which may add anything
	}
	for member := range n.Field("body").NamedChildren() {
		member = cmp.Or(member.Field("definition"), member)
		class.Names = append(class.Names, cmp.Or(member.Field("name"), member.FirstNamed().Field("left")).Text())
	}
	outer, within := w.class, w.within
	w.class = w.Add(class)
	w.within = w.class
	w.Add(use.Use{Kind: use.Bind, Word: class.Word, Of: w.class, Flags: w.shown})
	w.Scope(func() { w.eval(n.Field("body")) })
	w.class, w.within = outer, within
}

func decorators(definition tree.Node) []string {
	var names []string
	if parent := definition.Parent(); parent.Is("decorated_definition") {
		for _, d := range use.Parts(parent) {
			if d.Is("decorator") {
				names = append(names, decl.CalleeName(d.FirstNamed().Text()))
			}
		}
	}
	return names
}

func (w *walker) function(n tree.Node) {
	name, marks := w.Word(n.Field("name")), decorators(n)
	params := use.Parts(n.Field("parameters"))
	class, results := w.class, w.results
	w.class, w.results = use.Unknown, nil
	result := w.Apply(use.Instance, w.annotation(n.Field("return_type")))
	w.Scope(func() {
		var slot use.Slot
		if class != use.Unknown && len(params) > 0 {
			if !slices.Contains(marks, "staticmethod") {
				w.bindReceiver(class, params[0], marks)
				params = params[1:]
			}
			slot.In = w.override(class, name, params, marks)
		}
		w.parameters(params, slot, strings.HasPrefix(name.Text, "test") || slices.Contains(marks, "fixture"))
		w.eval(n.Field("body"))
	})
	if len(w.results) == 1 && (!yields(n) || slices.Contains(marks, "fixture")) {
		result = w.Either(w.results[0], result)
	}
	w.class, w.results = class, results
	switch {
	case class != use.Unknown: // a method's name is not in scope in the others
		return
	case slices.Contains(marks, "fixture"):
		w.Bind(use.FixturePrefix+name.Text, result)
		result = use.Unknown
	case len(marks) > 0:
		result = use.Unknown
	case n.Child("async").Exists():
		result = w.Apply(use.Promise, result)
	}
	w.Add(use.Use{Kind: use.Bind, Word: name, Of: w.Apply(use.Function, result), Flags: w.shown})
}

func yields(function tree.Node) bool {
	for n := range function.Descendants() {
		if n.Is("yield") {
			return true
		}
	}
	return false
}

func (w *walker) bindReceiver(class use.Ref, receiver tree.Node, marks []string) {
	self := class
	if !slices.Contains(marks, "classmethod") {
		self = w.Apply(use.Instance, class)
	}
	w.target(cmp.Or(receiver.FirstNamed(), receiver), self)
}

func (w *walker) override(class use.Ref, name use.Word, params []tree.Node, marks []string) use.Ref {
	override := use.Use{Kind: use.Override, Word: name}
	// Another decorator says how else the method is called.
	if !slices.ContainsFunc(marks, func(mark string) bool { return mark != "staticmethod" && mark != "classmethod" }) {
		for _, p := range params {
			override.Names = append(override.Names, cmp.Or(p.FirstNamed(), p).Text())
		}
	}
	if slices.Contains(marks, "override") {
		override.Flags = use.Explicit
	}
	return w.On(class, override)
}

func (w *walker) lambda(n tree.Node, slot use.Slot) {
	w.Scope(func() {
		w.parameters(use.Parts(n.Field("parameters")), slot, false)
		w.eval(n.Field("body"))
	})
}

func (w *walker) parameters(params []tree.Node, slot use.Slot, takesFixtures bool) {
	for i, p := range params {
		w.eval(p.Field("value"))
		name := p
		if !p.Is("list_splat_pattern", "dictionary_splat_pattern") {
			name = cmp.Or(p.FirstNamed(), p)
		}
		if !name.Is("identifier") {
			slot = use.Slot{} // positions no longer count
			w.target(name, use.Unknown)
			continue
		}
		var value use.Ref
		switch {
		case p.Field("type").Exists():
			value = w.Apply(use.Instance, w.annotation(p.Field("type")))
		case takesFixtures:
			fixture := w.Add(use.Use{Kind: use.Name, Word: use.Word{Text: use.FixturePrefix + name.Text()}})
			value = w.Either(fixture, w.Parameter(name, slot, i))
		default:
			value = w.Parameter(name, slot, i)
		}
		w.Bind(name.Text(), value)
	}
}
