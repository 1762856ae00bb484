package gocode

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/detect/docdrift/internal/rules/gocode/fragment"
)

// callee returns the workspace's function that x calls, or nil.
func (e *example) callee(x ast.Expr) (*target, *types.Signature) {
	call, ok := x.(*ast.CallExpr)
	if !ok || e.info.Types[call.Fun].IsType() {
		return nil, nil
	}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && e.info.Types[selector.X].IsType() {
		return nil, nil // T.Method(...) is how documents mention a method
	}
	t := e.target(call.Fun)
	if t == nil || signatureOf(t.typ) == nil {
		return nil, nil
	}
	return t, signatureOf(t.typ)
}

func (e *example) call(call *ast.CallExpr) {
	t, signature := e.callee(call)
	if t == nil || e.abridged(call) || e.isMention(call) {
		return
	}
	params, given := signature.Params(), len(call.Args)
	required, bound := params.Len(), ""
	if signature.Variadic() {
		required, bound = required-1, "at least "
	}
	if given < required || given > required && !signature.Variadic() {
		e.report(call.Lparen, t, observation{
			Kind: checked.Arguments, Category: claim.SignatureDrift, Subject: " arguments",
			Summary: fmt.Sprintf("%s takes %s%s, not %d", t.label, bound, plural(required, "argument"), given),
			// A context is often added to many functions at once.
			Bare: given == 0 && e.isStatement(call) && (required > 1 || params.At(0).Name() != "ctx"), Needs: required,
		})
		return
	}
	e.note(call.Lparen, t, observation{Kind: checked.Arguments})
	for i, arg := range call.Args {
		want := params.At(min(i, params.Len()-1)).Type()
		if slice, ok := want.(*types.Slice); ok && i >= required {
			want = slice.Elem()
		}
		if signature.TypeParams() == nil {
			e.value(arg, want, t, "takes")
		}
	}
}

// isMention reports whether a call with no arguments is all of the example, which is a way to name the function.
func (e *example) isMention(call *ast.CallExpr) bool {
	if len(call.Args) > 0 {
		return false
	}
	isAll := false
	ast.Inspect(e.tree, func(n ast.Node) bool {
		if function, ok := n.(*ast.FuncDecl); ok && function.Body != nil && len(function.Body.List) == 1 {
			statement, ok := function.Body.List[0].(*ast.ExprStmt)
			isAll = isAll || ok && statement.X == call
		}
		_, isFile := n.(*ast.File)
		return isFile
	})
	return isAll
}

// isStatement reports whether nothing is done with a call's results.
func (e *example) isStatement(call *ast.CallExpr) bool {
	for n := range ast.Preorder(e.tree) {
		if statement, ok := n.(*ast.ExprStmt); ok && statement.X == call {
			return true
		}
	}
	return false
}

// abridged reports whether a call may stand for more arguments than it shows.
func (e *example) abridged(call *ast.CallExpr) bool {
	if call.Ellipsis.IsValid() {
		return true
	}
	if len(call.Args) == 1 {
		if inner, ok := call.Args[0].(*ast.CallExpr); ok {
			_, several := e.info.TypeOf(inner).(*types.Tuple)
			if several || !valid(e.info.TypeOf(inner)) {
				return true
			}
		}
	}
	return e.elides(call)
}

// elides reports whether a comment, or a line that is not Go, may stand for arguments.
func (e *example) elides(call *ast.CallExpr) bool {
	if !e.Whole && e.fset.Position(call.Lparen).Line < e.fset.Position(call.Rparen).Line {
		return true
	}
	first, _ := slices.BinarySearchFunc(e.tree.Comments, call.Lparen, func(c *ast.CommentGroup, at token.Pos) int { return int(c.Pos() - at) })
	for _, comment := range e.tree.Comments[first:] {
		if comment.Pos() > call.Rparen {
			break
		}
		within := slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return arg.Pos() < comment.Pos() && comment.Pos() < arg.End() })
		if text := comment.List[0].Text; !within && (len(call.Args) == 0 || strings.HasPrefix(text, "/*") || strings.Contains(text, "...")) {
			return true
		}
	}
	return false
}

func plural(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (e *example) assignment(s *ast.AssignStmt) {
	if len(s.Rhs) != 1 {
		return
	}
	if t, signature := e.callee(s.Rhs[0]); t != nil && signature.Results().Len() != len(s.Lhs) {
		e.report(s.Pos(), t, observation{
			Kind: checked.Arguments, Category: claim.SignatureDrift, Subject: " results",
			Summary: fmt.Sprintf("%s returns %s, not %d", t.label, plural(signature.Results().Len(), "value"), len(s.Lhs)),
		})
	} else if field := e.target(s.Lhs[0]); field != nil && len(s.Lhs) == 1 {
		e.value(s.Rhs[0], field.typ, field, "has type")
	}
}

// result reports a call to what is no function, or whose results do not suit their use.
func (e *example) result(call *ast.CallExpr) {
	t, problem := e.target(call.Fun), e.errors[call.Pos()]
	if t == nil || problem == "" || !valid(t.typ) {
		return
	}
	m, callee := observation{Kind: checked.Arguments, Category: claim.SignatureDrift, Subject: " results"}, types.ExprString(call.Fun)
	switch signature := signatureOf(t.typ); {
	case signature == nil && strings.Contains(problem, "cannot call "+callee+" ("):
		m.Subject, m.Summary = " call", fmt.Sprintf("%s has type %s, and is no function", t.label, spell(t.typ))
	case signature == nil:
		return
	case strings.Contains(problem, "multiple-value "+types.ExprString(call)+" ("), strings.Contains(problem, types.ExprString(call)+" (no value) used as value"):
		m.Summary = fmt.Sprintf("%s returns %s, not 1", t.label, plural(signature.Results().Len(), "value"))
	default:
		return
	}
	e.report(call.Pos(), t, m)
}

// value reports x if it does not fit where the workspace wants a value of some type.
func (e *example) value(x ast.Expr, want types.Type, t *target, verb string) {
	m := observation{Kind: checked.Value, Category: claim.StaleExample, Subject: " value"}
	if list, ok := x.(*ast.CompositeLit); ok && list.Type != nil && types.ExprString(list.Type) == fragment.List {
		m.Summary, m.Proposal = fmt.Sprintf("%s is given a list in brackets, which is not Go", t.label), "Write []string{…}."
		e.report(x.Pos(), t, m)
		return
	}
	got, problem := e.info.TypeOf(x), e.errors[x.Pos()]
	if !strings.Contains(problem, "cannot use ") || !closed(got, map[types.Type]bool{}) || !closed(want, map[types.Type]bool{}) ||
		types.AssignableTo(got, want) || e.inDoubt(x, problem) {
		return
	}
	m.Summary = fmt.Sprintf("%s %s %s, not %s", t.label, verb, spell(want), strings.TrimPrefix(spell(got), "untyped "))
	e.report(x.Pos(), t, m)
}

// inDoubt reports whether a value's type may be other than the fence makes it seem.
func (e *example) inDoubt(x ast.Expr, problem string) bool {
	if name, ok := x.(*ast.Ident); ok {
		v, variable := e.info.Uses[name].(*types.Var)
		if variable && !v.Pos().IsValid() || slices.Contains(e.Lost, name.Name) {
			return true // it comes from another fence, or from a line that is not Go
		}
	}
	if e.redeclares {
		return true
	}
	// The example's own type may have more methods than it shows.
	named, ok := pointee(e.info.TypeOf(x)).(*types.Named)
	return ok && named.Obj().Pkg() == e.pkg && (!strings.Contains(problem, "wrong type for method") || strings.Contains(problem, "invalid type"))
}
