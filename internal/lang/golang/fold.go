package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Fold implements [lang.Resolver].
func (r *Resolver) Fold(from *lang.Symbol, expr string) (lang.Value, bool) {
	return r.FoldAs(from, expr, "")
}

// FoldAs is Fold for a value that is assigned to the given type.
func (r *Resolver) FoldAs(from *lang.Symbol, expr, typ string) (lang.Value, bool) {
	return literal.Constant{Expr: expr, Type: typ, Scope: r.scope(from)}.Fold(syntax.Go)
}

// scope gives the constants, and the fields of variables' literals, that are visible from a declaration.
func (r *Resolver) scope(from *lang.Symbol) literal.Scope {
	return func(name string) literal.Constant {
		e := parse(name)
		if selector, ok := e.(*ast.SelectorExpr); ok {
			if holder := r.lookup(from, selector.X, 0); holder != nil && holder.Kind == decl.Variable {
				return literal.Constant{Expr: LiteralFields(holder.Value)[selector.Sel.Name].Value, Scope: r.scope(holder)}
			}
		}
		s := r.lookup(from, e, 0)
		switch {
		case s == nil || r.contentOf(s).varies[s.Name]:
			return literal.Constant{}
		case s.Kind == decl.Type:
			return literal.Constant{IsType: true}
		}
		return literal.Constant{Expr: s.Value, Type: s.Type, Scope: r.scope(s)}
	}
}

// Element is a value in a literal, which stands so many Lines below its start.
type Element struct {
	Value string
	Lines int
}

// LiteralFields returns the elements of T{...} or &T{...} by their keys.
func LiteralFields(expr string) map[string]Element {
	fset := token.NewFileSet()
	e, err := parser.ParseExprFrom(fset, "", expr, parser.SkipObjectResolution)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	literal, ok := e.(*ast.CompositeLit)
	if err != nil || !ok {
		return nil
	}
	fields := map[string]Element{}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			start, end := fset.PositionFor(pair.Value.Pos(), false), fset.PositionFor(pair.End(), false)
			fields[types.ExprString(pair.Key)] = Element{expr[start.Offset:end.Offset], start.Line - 1}
		}
	}
	return fields
}
