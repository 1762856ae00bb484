package lang

import (
	"slices"

	"audit/internal/syntax/decl"
)

// ParamDefaults is [Resolver.ParamDefaults] for a resolver that folds the parameter's expressions by fold.
func ParamDefaults(function *Symbol, name string, fold func(p decl.Param, expr string) (Value, bool)) []Default {
	i := slices.IndexFunc(function.Params, func(p decl.Param) bool { return p.Name == name })
	if i < 0 {
		return nil
	}
	p := function.Params[i]
	value, known := fold(p, p.Default)
	if unset := p.Default == "" || known && value.Kind == Null; unset && p.Fallback != "" {
		if fallback, ok := fold(p, p.Fallback); ok {
			return []Default{{Value: fallback, Path: function.Path, Line: p.FallbackLine, Text: name + " = " + p.Fallback}}
		}
	}
	if !known {
		return nil
	}
	return []Default{{Value: value, Path: function.Path, Line: function.Line, Text: name + " = " + p.Default}}
}
