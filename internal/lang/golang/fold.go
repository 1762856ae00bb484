package golang

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"strconv"
	"time"

	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// Fold implements [lang.Resolver].
func (r *Resolver) Fold(from *lang.Symbol, expr string) (lang.Value, bool) {
	return r.FoldAs(from, expr, "")
}

// FoldAs is Fold for a value that is assigned to the given type.
func (r *Resolver) FoldAs(from *lang.Symbol, expr, typ string) (lang.Value, bool) {
	if expr == "nil" {
		return lang.Value{Kind: lang.Null}, true
	}
	f := folder{r: r, fuel: 500}
	v := f.fold(from, parse(expr)).as(typ)
	if v.Value == nil {
		return lang.Value{}, false
	}
	switch v.Kind() {
	case constant.Bool:
		return lang.Value{Kind: lang.Bool, Text: v.String()}, true
	case constant.String:
		return lang.Value{Kind: lang.String, Text: constant.StringVal(v.Value)}, true
	case constant.Int, constant.Float:
		number, _ := constant.Float64Val(v.Value)
		if v.duration {
			return lang.Value{Kind: lang.Duration, Number: number / float64(time.Second)}, true
		}
		return lang.Value{Kind: lang.Number, Number: number}, !math.IsInf(number, 0)
	}
	return lang.Value{}, false
}

// folded is a constant. Its Value is nil if it is not known.
type folded struct {
	constant.Value
	duration bool
}

func (v folded) as(typ string) folded {
	v.duration = v.duration || typ == "time.Duration"
	return v
}

func (v folded) is(kind constant.Kind) bool { return v.Value != nil && v.Kind() == kind }

func (v folded) numeric() bool { return v.is(constant.Int) || v.is(constant.Float) }

type folder struct {
	r    *Resolver
	fuel int // steps left, against cycles and constants that double at each step
}

func (f *folder) fold(from *lang.Symbol, e ast.Expr) folded {
	if f.fuel--; f.fuel < 0 {
		return folded{}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind != token.CHAR { // documents give it as text, not as a number
			return folded{Value: constant.MakeFromLiteral(e.Value, e.Kind, 0)}
		}
	case *ast.Ident:
		if truth, err := strconv.ParseBool(e.Name); err == nil && types.Universe.Lookup(e.Name) != nil {
			return folded{Value: constant.MakeBool(truth)}
		}
		return f.declared(f.r.lookup(from, e, 0))
	case *ast.SelectorExpr:
		return f.selected(from, e)
	case *ast.UnaryExpr:
		return combine(folded{Value: constant.MakeInt64(0)}, e.Op, f.fold(from, e.X))
	case *ast.BinaryExpr:
		return combine(f.fold(from, e.X), e.Op, f.fold(from, e.Y))
	case *ast.CallExpr:
		return f.converted(from, e)
	}
	return folded{}
}

func (f *folder) declared(s *lang.Symbol) folded {
	if s == nil || s.Kind != decl.Constant && s.Kind != decl.Variable {
		return folded{}
	}
	for _, variant := range f.r.contentOf(s).members {
		if variant.Name == s.Name && variant.Value != s.Value {
			return folded{} // it depends on the platform
		}
	}
	return f.fold(s, parse(s.Value)).as(s.Type)
}

func (f *folder) selected(from *lang.Symbol, e *ast.SelectorExpr) folded {
	units := map[string]time.Duration{
		"time.Nanosecond": time.Nanosecond, "time.Microsecond": time.Microsecond, "time.Millisecond": time.Millisecond,
		"time.Second": time.Second, "time.Minute": time.Minute, "time.Hour": time.Hour,
	}
	if unit, ok := units[types.ExprString(e)]; ok {
		return folded{constant.MakeInt64(int64(unit)), true}
	}
	if holder := f.r.lookup(from, e.X, 0); holder != nil && holder.Kind == decl.Variable {
		return f.fold(holder, parse(LiteralFields(holder.Value)[e.Sel.Name].Value))
	}
	return f.declared(f.r.lookup(from, e, 0))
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

func (f *folder) converted(from *lang.Symbol, call *ast.CallExpr) folded {
	typ := types.ExprString(call.Fun)
	_, basic := types.Universe.Lookup(typ).(*types.TypeName)
	if len(call.Args) != 1 || !basic && typ != "time.Duration" && f.r.Resolve(from, typ) == nil {
		return folded{}
	}
	v := f.fold(from, call.Args[0])
	v.duration = v.duration && !basic
	return v.as(typ)
}

func combine(x folded, op token.Token, y folded) folded {
	whole := x.is(constant.Int) && y.is(constant.Int)
	duration := x.duration || y.duration
	switch {
	case op == token.ADD && x.is(constant.String) && y.is(constant.String):
	case !x.numeric() || !y.numeric():
		return folded{}
	case op == token.ADD, op == token.SUB, op == token.MUL, op == token.OR && whole:
	case op == token.QUO && constant.Sign(y.Value) != 0:
		if duration = x.duration && !y.duration; whole {
			op = token.QUO_ASSIGN // go/constant's integer division
		}
	case (op == token.SHL || op == token.SHR) && whole:
		if by, exact := constant.Uint64Val(y.Value); exact && by <= 64 {
			return folded{constant.Shift(x.Value, op, uint(by)), x.duration}
		}
		return folded{}
	default:
		return folded{}
	}
	return folded{constant.BinaryOp(x.Value, op, y.Value), duration}
}
