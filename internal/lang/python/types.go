package python

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/literal"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Resolve looks through quotes, Optional and the like. Other unions have no one type.
func (r *rules) Resolve(from *symbol, expr string) *symbol {
	if expr == "" {
		return nil
	}
	return r.types.Get(&r.Table, dynamic.Key{Of: from, Text: expr}, func() *symbol {
		found := r.lookup(from, lang.ParseType(syntax.Python, expr).Name)
		if len(found) != 1 || found[0].Kind != decl.Type {
			return nil
		}
		return found[0]
	})
}

// Shape knows Literal, the primitives and TypedDict. Any other dictionary takes any key.
func (r *rules) Shape(from *symbol, expr string) dynamic.Set {
	if expr == "" {
		return dynamic.Set{}
	}
	return r.entries.Get(&r.Table, dynamic.Key{Of: from, Text: "shape " + expr}, func() dynamic.Set {
		return r.shape(from, lang.ParseType(syntax.Python, expr))
	})
}

func (r *rules) shape(from *symbol, typ lang.Written) dynamic.Set {
	set := dynamic.Set{Closed: true}
	switch name := decl.CalleeName(typ.Name); name {
	case lang.UnionName, "Literal":
		for _, choice := range typ.Args {
			if name == "Literal" && decl.Unquote(choice) != choice {
				set.Add(dynamic.Set{Closed: true, Others: []string{choice}})
			} else {
				set.Add(r.Shape(from, choice))
			}
		}
	case "None":
	case "str":
		set.Others = []string{"string"}
	case "int", "float":
		set.Others = []string{"number"}
	case "bool":
		set.Others = []string{"boolean"}
	default:
		found := r.lookup(from, typ.Name)
		if len(found) != 1 || found[0].From != "" {
			return dynamic.Set{}
		}
		if found[0].Kind == decl.Variable {
			return r.Shape(found[0], found[0].Value)
		}
		return r.typedDictKeys(found[0])
	}
	return set
}

// calleeOf returns what an expression calls, if it is one call and nothing more.
func calleeOf(expr string) string {
	list := tokens.Of(syntax.Python, []byte(expr))
	open := list.Find(list.All(), "(")
	if list.Next(open) != len(list.Tokens) {
		return ""
	}
	return list.Slice(span{End: open})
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
	return append(dynamic.Filter(r.Named(r.attributes(s.Owner), s.Name), func(a *symbol) bool { return a != s }), s)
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
	return dynamic.Agreed(r.lookup(from, calleeOf(expr)), func(callee *symbol) *symbol {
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
		if yielded := lang.ParseType(syntax.Python, function.Results[0]).Args; len(yielded) > 0 {
			result.Type = r.Resolve(function, yielded[0])
		}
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
		if p, constructor := r.parameterOf(s); constructor != nil {
			defaults = append(defaults, r.ParamDefaults(r, constructor, p.Name)...)
		} else if value, ok := dynamic.Fold(r, s, cmp.Or(s.Value, annotatedField(s.Type))); ok {
			defaults = append(defaults, lang.Default{Value: value, Path: s.Path, Line: s.Line, Text: s.Signature})
		}
	}
	return defaults
}

// annotatedField returns the Field(...) of Annotated[T, Field(...)], or "".
func annotatedField(typ string) string {
	if _, inner, ok := strings.Cut(typ, "Annotated["); ok {
		for _, part := range lang.SplitOutside(strings.TrimSuffix(inner, "]"), ',') {
			if decl.CalleeName(part) == "Field" {
				return part
			}
		}
	}
	return ""
}
