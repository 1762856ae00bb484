package funcs

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

// outlineGo reduces Go source to its blocks.
func outlineGo(text []byte, skipErrorChecks bool) outline {
	files := token.NewFileSet()
	parsed, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution|parser.AllErrors)
	o := outline{file: new(Block)}
	file := files.File(parsed.FileStart)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		o.errorLine = file.PositionFor(file.Pos(list[0].Pos.Offset), false).Line
	}
	ast.Walk(&goWalker{file: file, block: o.file, fn: new(Function), skipErrorChecks: skipErrorChecks}, parsed)
	return o
}

// goWalker adds what it visits to one block.
type goWalker struct {
	file     *token.File
	block    *Block
	fn       *Function
	inSwitch bool
	last     ast.Stmt // of the body at hand

	skipErrorChecks bool
}

// line ignores //line directives, which name lines of other files.
func (w *goWalker) line(pos token.Pos) int { return w.file.PositionFor(pos, false).Line }

func (w *goWalker) open(kind Kind, n ast.Node) *goWalker { return w.openRange(kind, n.Pos(), n.End()) }

func (w *goWalker) openRange(kind Kind, from, to token.Pos) *goWalker {
	inner := *w
	inner.block = w.block.add(kind, w.line(from), w.line(to))
	inner.inSwitch = w.inSwitch || kind == Switch
	return &inner
}

func (w *goWalker) walk(nodes ...ast.Node) {
	for _, n := range nodes {
		if n != nil {
			ast.Walk(w, n)
		}
	}
}

// control opens a block and walks its head and body.
func (w *goWalker) control(kind Kind, n ast.Node, body *ast.BlockStmt, head ...ast.Node) *Block {
	inner := w.openRange(kind, n.Pos(), body.End())
	inner.walk(head...)
	markHead(inner.block.Inner)
	inner.walk(body)
	return inner.block
}

// Visit implements [ast.Visitor].
func (w *goWalker) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.FuncDecl:
		w.function(receiver(n)+n.Name.Name, true, n.Type, n.Body)
	case *ast.FuncLit:
		w.function("func", false, n.Type, n.Body)
	case *ast.AssignStmt:
		bind(w, n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		bind(w, n.Names, n.Values)
	case *ast.KeyValueExpr:
		bind(w, []ast.Expr{n.Key}, []ast.Expr{n.Value})
	case *ast.CallExpr:
		w.call(n)
	case *ast.BinaryExpr:
		if !isLogical(n) {
			return w
		}
		inner := w.open(Logic, n)
		inner.logic(n, &operators{block: inner.block})
	case ast.Stmt:
		return w.statement(n)
	default:
		return w
	}
	return nil
}

func (w *goWalker) statement(n ast.Stmt) ast.Visitor {
	switch n := n.(type) {
	case *ast.BlockStmt:
		w.body(n.List)
	case *ast.IfStmt:
		w.ifChain(n)
	case *ast.ForStmt:
		w.control(Loop, n, n.Body, n.Init, n.Cond, n.Post)
	case *ast.RangeStmt:
		w.control(Loop, n, n.Body, n.Key, n.Value, n.X)
	case *ast.SwitchStmt:
		w.control(Switch, n, n.Body, n.Init, n.Tag)
	case *ast.TypeSwitchStmt:
		w.control(Switch, n, n.Body, n.Init, n.Assign)
	case *ast.SelectStmt:
		w.control(Switch, n, n.Body)
	case *ast.CaseClause:
		return w.open(armKind(n.List == nil), n)
	case *ast.CommClause:
		return w.open(armKind(n.Comm == nil), n)
	case *ast.ReturnStmt:
		w.results(n.Results)
	case *ast.BranchStmt:
		if n.Label != nil {
			w.open(Jump, n)
		}
	default:
		return w
	}
	return nil
}

func (w *goWalker) body(list []ast.Stmt) {
	if !w.inSwitch {
		w.fn.Statements += len(list)
	}
	for _, statement := range list {
		w.last = list[len(list)-1]
		w.walk(statement)
	}
}

func (w *goWalker) ifChain(n *ast.IfStmt) {
	if w.skipErrorChecks && isErrorCheck(n) {
		w.walk(n.Init, n.Body)
		return
	}
	last := w.last == n
	w.control(If, n, n.Body, n.Init, n.Cond).Last = last
	for {
		switch next := n.Else.(type) {
		case *ast.IfStmt:
			n = next
			w.control(ElseIf, n, n.Body, n.Init, n.Cond)
			continue
		case *ast.BlockStmt:
			w.control(Else, next, next)
		}
		return
	}
}

// isErrorCheck reports whether n is `if err != nil { return ... }`.
func isErrorCheck(n *ast.IfStmt) bool {
	test, ok := n.Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.NEQ || goName(test.Y) != "nil" || n.Else != nil || len(n.Body.List) != 1 {
		return false
	}
	_, returns := n.Body.List[0].(*ast.ReturnStmt)
	return returns && strings.HasSuffix(strings.ToLower(goName(test.X)), "err")
}

func isLogical(n *ast.BinaryExpr) bool { return n.Op == token.LAND || n.Op == token.LOR }

func (w *goWalker) logic(e ast.Expr, ops *operators) {
	n, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || !isLogical(n) {
		w.walk(e)
		return
	}
	w.logic(n.X, ops)
	ops.count(n.Op.String())
	w.logic(n.Y, ops)
}

// bind walks an assignment, whose function literals take the names on the left.
func bind[T ast.Expr](w *goWalker, names []T, values []ast.Expr) {
	for _, name := range names {
		w.walk(name)
	}
	for i, value := range values {
		if lit, ok := value.(*ast.FuncLit); ok && i < len(names) {
			w.function(goName(names[i]), true, lit.Type, lit.Body)
		} else {
			w.walk(value)
		}
	}
}

// results walks what a function returns. A closure among it runs later, and is
// no part of the function's flow.
func (w *goWalker) results(list []ast.Expr) {
	for _, result := range list {
		if lit, ok := result.(*ast.FuncLit); ok {
			w.function("func", true, lit.Type, lit.Body)
		} else {
			w.walk(result)
		}
	}
}

// call walks a call, whose function literals are named after it.
func (w *goWalker) call(n *ast.CallExpr) {
	w.walk(n.Fun)
	for _, arg := range n.Args {
		lit, ok := arg.(*ast.FuncLit)
		if !ok {
			w.walk(arg)
			continue
		}
		label := ""
		if first, ok := n.Args[0].(*ast.BasicLit); ok && first.Kind == token.STRING {
			label = first.Value
		}
		w.function(callbackName(goName(n.Fun), label), false, lit.Type, lit.Body)
	}
}

func (w *goWalker) function(name string, alone bool, signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	fn := &Function{
		Name: qualify(w.fn.Name, name), Line: w.line(signature.Pos()), EndLine: w.line(body.End()),
		alone: alone, start: w.file.Offset(signature.Pos()), body: w.file.Offset(body.Pos()), end: w.file.Offset(body.End()),
	}
	fn.Params = signature.Params.NumFields()
	inner := goWalker{file: w.file, block: w.block.addFunction(fn), fn: fn, skipErrorChecks: w.skipErrorChecks}
	inner.body(body.List)
}

func receiver(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	return goName(fn.Recv.List[0].Type) + "."
}

// goName returns the word by which a reader knows an expression or a type.
func goName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return goName(e.X)
	case *ast.IndexExpr:
		return goName(e.X)
	case *ast.IndexListExpr:
		return goName(e.X)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return tidy(text)
		}
	}
	return "func"
}
