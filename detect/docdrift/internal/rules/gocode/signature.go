package gocode

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/golang"
	"audit/internal/syntax/decl"
)

// difference says how a declaration differs from its quote, or returns "".
// The names of parameters are no part of a Go signature, and do not count.
func (p *page) difference(quoted decl.Decl, actual *lang.Symbol) string {
	same := func(a, b string) bool { return p.sameType(actual, a, b) }
	if quoted.Kind == decl.Field || actual.Kind == decl.Field {
		if quoted.Kind != actual.Kind || same(quoted.Type, actual.Type) {
			return ""
		}
		return fmt.Sprintf("has type %s, not %s", actual.Type, quoted.Type)
	}
	if said, takes := paramTypes(quoted), paramTypes(*actual.Decl); !slices.EqualFunc(said, takes, same) {
		return fmt.Sprintf("takes (%s), not (%s)", strings.Join(takes, ", "), strings.Join(said, ", "))
	}
	if !slices.EqualFunc(quoted.Results, actual.Results, same) {
		return fmt.Sprintf("returns %s, not %s", results(actual.Results), results(quoted.Results))
	}
	return ""
}

// onlyNarrows reports whether the quote merely leaves out a variadic parameter or shows it
// as a single one, so that every call which follows the quote compiles.
func (p *page) onlyNarrows(quoted decl.Decl, actual *lang.Symbol) bool {
	last := len(actual.Params) - 1
	if last < 0 || !actual.Params[last].Variadic || len(quoted.Params) < last {
		return false
	}
	narrowed := *actual
	narrowed.Decl = new(*actual.Decl)
	narrowed.Params = slices.Clone(actual.Params)
	narrowed.Params[last].Variadic = false
	narrowed.Params = narrowed.Params[:min(len(quoted.Params), last+1)]
	return p.difference(quoted, &narrowed) == ""
}

func paramTypes(d decl.Decl) []string {
	var list []string
	for _, param := range d.Params {
		if param.Variadic {
			param.Type = "..." + param.Type
		}
		list = append(list, param.Type)
	}
	return list
}

func results(list []string) string {
	switch len(list) {
	case 0:
		return "nothing"
	case 1:
		return list[0]
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// sameType reports whether two types may be one to a reader, who sees through
// qualifiers, aliases and the names of function types.
func (p *page) sameType(from *lang.Symbol, a, b string) bool {
	if a == b {
		return true
	}
	a, variadicA := strings.CutPrefix(a, "...")
	b, variadicB := strings.CutPrefix(b, "...")
	x, y := p.shape(from, a, 0), p.shape(from, b, 0)
	return variadicA == variadicB && (x == y || strings.Contains(x+y, anyShape))
}

// anyShape stands for a type that cannot be compared by its text.
const anyShape = "?"

func (p *page) shape(from *lang.Symbol, expr string, depth int) string {
	e, err := parser.ParseExpr(expr)
	if err != nil || depth > 4 {
		return anyShape
	}
	return shaper{p, from, depth}.shape(e)
}

type shaper struct {
	*page
	from  *lang.Symbol
	depth int
}

func (s shaper) shape(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return s.name(e)
	case *ast.StarExpr:
		return "*" + s.shape(e.X)
	case *ast.Ellipsis:
		return "..." + s.shape(e.Elt)
	case *ast.ArrayType:
		return "[]" + s.shape(e.Elt)
	case *ast.MapType:
		return "map[" + s.shape(e.Key) + "]" + s.shape(e.Value)
	case *ast.ChanType:
		return "chan " + s.shape(e.Value)
	case *ast.FuncType:
		return "func" + s.list(e.Params) + s.list(e.Results)
	case *ast.InterfaceType:
		if e.Methods.NumFields() == 0 {
			return "any"
		}
	}
	return anyShape
}

func (s shaper) name(e ast.Expr) string {
	name := golang.TypeName(e).Name
	if t := s.resolver.Resolve(s.from, types.ExprString(e)); t != nil && t.Type != "" && (s.resolver.IsAlias(t) || strings.HasPrefix(t.Type, "func")) {
		return s.page.shape(t, t.Type, s.depth+1)
	}
	if basic, ok := map[string]string{"byte": "uint8", "rune": "int32"}[name]; ok {
		return basic
	}
	if len(strings.TrimRight(name, "0123456789")) == 1 && s.resolver.Resolve(s.from, name) == nil {
		return "T" // a type parameter, whose name is free
	}
	return name
}

func (s shaper) list(fields *ast.FieldList) string {
	var shapes []string
	if fields != nil {
		for _, field := range fields.List {
			shapes = append(shapes, slices.Repeat([]string{s.shape(field.Type)}, max(1, len(field.Names)))...)
		}
	}
	return "(" + strings.Join(shapes, ",") + ")"
}
