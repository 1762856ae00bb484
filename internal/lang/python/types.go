package python

import (
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// parse returns the tree of an expression, or the zero Node.
func parse(expr string) tree.Node {
	root, err := tree.Parse(syntax.Python, []byte("("+expr+"\n)"))
	if err != nil || root.Broken() {
		return tree.Node{}
	}
	return root.FirstNamed().FirstNamed().FirstNamed()
}

// Resolve looks through quotes, Optional and the like. Other unions have no one type.
func (r *rules) Resolve(from *symbol, expr string) *symbol {
	if expr == "" {
		return nil
	}
	return r.types.Get(&r.Table, dynamic.Key{Of: from, Text: expr}, func() *symbol { return r.annotation(from, parse(expr)) })
}

// Shape knows only Literal and the primitives, as a dictionary takes any key at run time.
func (r *rules) Shape(from *symbol, expr string) dynamic.Set {
	if expr == "" {
		return dynamic.Set{}
	}
	return r.entries.Get(&r.Table, dynamic.Key{Of: from, Text: "shape " + expr}, func() dynamic.Set { return r.shape(from, parse(expr)) })
}

func (r *rules) shape(from *symbol, n tree.Node) dynamic.Set {
	set := dynamic.Set{Closed: true}
	switch name := decl.CalleeName(n.Text()); {
	case n.Is("binary_operator"):
		set.Add(r.shape(from, n.Field("left")))
		set.Add(r.shape(from, n.Field("right")))
	case n.Is("subscript") && slices.Contains([]string{"Literal", "Optional", "Union"}, name):
		for _, choice := range slices.Collect(n.NamedChildren())[1:] {
			if name == "Literal" && choice.Is("string") {
				set.Add(dynamic.Set{Closed: true, Others: []string{choice.Text()}})
			} else {
				set.Add(r.shape(from, choice))
			}
		}
	case n.Is("identifier"):
		if primitive, ok := map[string]string{"str": "string", "int": "number", "float": "number", "bool": "boolean"}[name]; ok {
			set.Others = []string{primitive}
		} else if alias := r.lookup(from, name); len(alias) == 1 && alias[0].From == "" && alias[0].Kind == decl.Variable {
			return r.Shape(alias[0], alias[0].Value)
		} else {
			set.Closed = false
		}
	default:
		set.Closed = n.Is("none", "comment")
	}
	return set
}

func (r *rules) annotation(from *symbol, n tree.Node) *symbol {
	switch n.Kind() {
	case "string":
		return r.Resolve(from, n.Child("string_content").Text())
	case "binary_operator":
		return r.optional(from, n.Field("left"), n.Field("right"))
	case "subscript":
		switch first := n.Field("subscript"); decl.CalleeName(n.Text()) {
		case "Optional", "Final", "ClassVar", "Annotated":
			return r.annotation(from, first)
		case "Union":
			return r.optional(from, slices.Collect(n.NamedChildren())[1:]...)
		}
		return r.annotation(from, n.Field("value"))
	case "identifier", "attribute":
		if found := r.lookup(from, n.Text()); len(found) == 1 && found[0].Kind == decl.Type {
			return found[0]
		}
	}
	return nil
}

func (r *rules) optional(from *symbol, choices ...tree.Node) *symbol {
	if choices = slices.DeleteFunc(choices, func(n tree.Node) bool { return n.Is("none") }); len(choices) != 1 {
		return nil
	}
	return r.annotation(from, choices[0])
}

func (r *rules) TypeOf(s *symbol) *symbol {
	return r.results.Get(&r.Table, dynamic.Key{Of: s}, func() *symbol {
		switch {
		case s.Kind == decl.Function || s.Kind == decl.Method:
			result := r.Result(s)
			if result.Receiver {
				return s.Owner
			}
			return result.Type
		case s.From != "" || s.Dynamic:
			return nil
		case s.Type != "":
			return r.Resolve(s, s.Type)
		}
		if p, constructor := r.parameterOf(s); constructor != nil {
			return r.Resolve(constructor, p.Type)
		}
		class := dynamic.Agreed(r.assignments(s), func(a *symbol) *symbol { return r.valueType(a, a.Value) })
		if class != nil && s.Kind == decl.Field && len(dynamic.Named(r.Entries(class).Symbols, "__get__")) > 0 {
			return nil // a descriptor gives something else than itself
		}
		return class
	})
}

// assignments returns a variable or field, and all others that the class's methods assign to it.
func (r *rules) assignments(s *symbol) []*symbol {
	if s.Kind != decl.Field {
		return []*symbol{s}
	}
	return append(dynamic.Filter(r.attributes(s.Owner), func(a *symbol) bool { return a.Name == s.Name && a != s }), s)
}

// parameterOf returns the constructor's parameter that is assigned to the field.
func (r *rules) parameterOf(field *symbol) (decl.Param, *symbol) {
	if field.Kind == decl.Field && !field.Late {
		for _, constructor := range dynamic.Named(r.Own(field.Owner), "__init__") {
			i := slices.IndexFunc(constructor.Params, func(p decl.Param) bool { return p.Name == field.Value && !p.Variadic })
			if i >= 0 && constructor.Line <= field.Line && field.Line <= constructor.EndLine {
				return constructor.Params[i], constructor
			}
		}
	}
	return decl.Param{}, nil
}

// valueType returns the class of an expression that calls a class or function.
func (r *rules) valueType(from *symbol, expr string) *symbol {
	if !strings.HasSuffix(expr, ")") {
		return nil
	}
	return dynamic.Agreed(r.lookup(from, parse(expr).Field("function").Text()), func(callee *symbol) *symbol {
		switch {
		case callee.Kind == decl.Type:
			return callee
		case callee.Kind != decl.Function || callee.Async || len(callee.Decorators) > 0:
			return nil
		}
		return r.TypeOf(callee)
	})
}

func (r *rules) Result(function *symbol) dynamic.Result {
	result := dynamic.Result{Entered: function.Decorated("contextmanager", "asynccontextmanager")}
	result.Awaited = function.Async && !result.Entered
	switch {
	case function.Dynamic:
	case len(function.Results) == 0:
		result.Receiver = function.Kind == decl.Method && (function.Value == "self" || strings.HasPrefix(function.Value, "cls(") && strings.Count(function.Value, ")") == 1)
		result.Type = r.valueType(function, function.Value)
	case result.Entered:
		result.Type = r.annotation(function, parse(function.Results[0]).Field("subscript"))
	default:
		written := strings.Trim(function.Results[0], `"'`)
		result.Receiver = function.Kind == decl.Method && (decl.CalleeName(written) == "Self" || strings.Contains(function.Signature, "(self: "+written))
		result.Type = r.Resolve(function, written)
	}
	return result
}

func (r *rules) Constants(from *symbol) literal.Scope {
	return func(name string) literal.Constant {
		found := r.lookup(from, name)
		if len(found) != 1 || found[0].From != "" || found[0].Kind == decl.Function || found[0].Kind == decl.Method {
			return literal.Constant{}
		}
		return literal.Constant{Expr: found[0].Value, Scope: r.Constants(found[0])}
	}
}

// WithBody has nothing to add, as bodies are read from tokens with the rest.
func (r *rules) WithBody(function *symbol) *symbol { return function }

func (r *rules) Defaults(field *symbol) []lang.Default {
	var defaults []lang.Default
	for _, s := range r.assignments(field) {
		if s.Late || s.From != "" || s.Kind == decl.Function || s.Kind == decl.Method {
			continue
		}
		from, expr, line, text := s, s.Value, s.Line, s.Signature
		if p, constructor := r.parameterOf(s); constructor != nil {
			from, expr, line, text = constructor, p.Default, r.LineOf(constructor, " "+p.Name), p.Name+"="+p.Default
		}
		if value, ok := dynamic.Fold(r, from, expr); ok {
			defaults = append(defaults, lang.Default{Value: value, Path: s.Path, Line: line, Text: text})
		}
	}
	return defaults
}
