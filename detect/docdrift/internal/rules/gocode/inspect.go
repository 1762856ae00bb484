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
	"audit/detect/docdrift/internal/rules/gocode/loader"
)

// target is a declaration of the workspace.
type target struct {
	dir   string
	names []string // none for the package itself
	label string
	typ   types.Type
}

// ownType returns the workspace's declaration of t or *t, or nil.
func ownType(t types.Type) *target {
	if t == nil {
		return nil
	}
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	if !ok {
		return nil
	}
	dir, own := loader.Dir(named.Obj().Pkg())
	if !own {
		return nil
	}
	return &target{dir, []string{named.Obj().Name()}, named.Obj().Name(), t}
}

func (t *target) member(o types.Object) *target {
	return &target{t.dir, append(slices.Clone(t.names), o.Name()), t.label + "." + o.Name(), o.Type()}
}

// ownPackage returns the workspace's package that x names, or nil.
func (e *example) ownPackage(x ast.Expr) *target {
	name, _ := x.(*ast.Ident)
	if imported, ok := e.info.Uses[name].(*types.PkgName); ok {
		if dir, own := loader.Dir(imported.Imported()); own {
			return &target{dir: dir, label: imported.Imported().Name()}
		}
	}
	return nil
}

// target returns the workspace's declaration that x selects, or nil.
func (e *example) target(x ast.Expr) *target {
	switch x := ast.Unparen(x).(type) {
	case *ast.IndexListExpr:
		return e.target(x.X)
	case *ast.IndexExpr:
		if generic := e.target(x.X); generic != nil && signatureOf(generic.typ) != nil {
			return generic
		}
	case *ast.SelectorExpr:
		owner, object := e.owner(x), e.info.Uses[x.Sel]
		if owner != nil && object != nil {
			return owner.member(object)
		}
	}
	return nil
}

func (e *example) owner(x *ast.SelectorExpr) *target {
	if owner := e.ownPackage(x.X); owner != nil {
		return owner
	}
	return ownType(e.info.TypeOf(x.X))
}

func signatureOf(t types.Type) *types.Signature {
	signature, _ := t.Underlying().(*types.Signature)
	return signature
}

func spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == "example" {
			return ""
		}
		return p.Name()
	})
}

// inspect returns the example's uses of the workspace's declarations.
func (e *example) inspect() []observation {
	called := map[ast.Expr]bool{}
	for n := range ast.Preorder(e.tree) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			e.selector(n, called[n])
		case *ast.CompositeLit:
			e.literal(n)
		case *ast.CallExpr:
			called[n.Fun] = true
			e.call(n)
			e.result(n)
		case *ast.AssignStmt:
			e.assignment(n)
		}
	}
	return e.observations
}

// note records a use of the target.
func (e *example) note(at token.Pos, t *target, o observation) {
	o.Line, o.Dir, o.Names = e.line(e.fset.Position(at).Line), t.dir, t.names
	if o.Text == "" && len(t.names) > 0 {
		o.Text = t.names[len(t.names)-1]
	}
	e.observations = append(e.observations, o)
}

// report records the first fault at a position.
func (e *example) report(at token.Pos, t *target, o observation) {
	o.Subject = t.label + o.Subject
	if o.Proposal == "" {
		o.Proposal = fmt.Sprintf("Rewrite the example for %s as it is declared.", t.label)
	}
	if !e.reported[at] {
		e.reported[at] = true
		e.note(at, t, o)
	}
}

func (e *example) selector(x *ast.SelectorExpr, called bool) {
	if e.info.Uses[x.Sel] != nil {
		if t := e.target(x); t != nil {
			e.note(x.Sel.Pos(), t, observation{Kind: checked.Member})
		}
		return
	}
	name, noun := x.Sel.Name, "field or method"
	if called {
		noun = "method"
	}
	if owner := e.ownPackage(x.X); owner != nil {
		if noun = "member"; called {
			noun = "function"
		}
		e.report(x.Sel.Pos(), owner, observation{Kind: checked.Member, Text: name, Absent: true, Noun: noun})
		return
	}
	t := e.info.TypeOf(x.X)
	switch owner := ownType(t); {
	case !closed(t, map[types.Type]bool{}):
		if owner != nil {
			e.note(x.Sel.Pos(), owner, observation{Kind: checked.Member, Text: name, Open: true})
		}
	case !strings.Contains(e.errors[x.Sel.Pos()], " undefined ("), shadowsPackage(x, t):
	case owner == nil:
		e.foreignSelector(x, t)
	case pointee(t) != t && types.IsInterface(pointee(t)):
		e.interfacePointer(x.X, owner)
	default:
		e.report(x.Sel.Pos(), owner, observation{
			Kind: checked.Member, Text: name, Absent: true, Noun: noun, Receiver: types.ExprString(x.X),
		})
	}
}

// shadowsPackage recognises the second of two alternatives such as "client := client.New()".
func shadowsPackage(x *ast.SelectorExpr, t types.Type) bool {
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	pkg := named.Obj().Pkg()
	return types.ExprString(x.X) == pkg.Name() && pkg.Scope().Lookup(x.Sel.Name) != nil
}

// interfacePointer reports a variable whose methods are out of reach, once, where the fence declares it.
func (e *example) interfacePointer(x ast.Expr, t *target) {
	name, _ := x.(*ast.Ident)
	if v := e.info.Uses[name]; v != nil && v.Pos().IsValid() {
		e.report(v.Pos(), t, observation{
			Kind: checked.Value, Category: claim.StaleExample, Subject: " pointer",
			Summary:  fmt.Sprintf("%s is an interface, so %s has no methods", t.label, spell(t.typ)),
			Proposal: fmt.Sprintf("Write %s without the star.", spell(pointee(t.typ))),
		})
	}
}

// foreignSelector reports a member that is missing because of the type which the workspace hands out.
func (e *example) foreignSelector(x *ast.SelectorExpr, t types.Type) {
	source, verb := e.target(x.X), "has type"
	if call, ok := x.X.(*ast.CallExpr); ok {
		source, verb = e.target(call.Fun), "returns"
	}
	if source == nil || signatureOf(source.typ) != nil && signatureOf(source.typ).TypeParams() != nil {
		return
	}
	summary := fmt.Sprintf("%s %s %s, which has no %s", source.label, verb, spell(t), x.Sel.Name)
	if signatureOf(t) != nil && verb != "returns" {
		summary = fmt.Sprintf("%s is a function, and has no %s", source.label, x.Sel.Name)
	}
	e.report(x.Sel.Pos(), source, observation{
		Kind: checked.Member, Text: x.Sel.Name, Category: claim.StaleExample, Subject: "." + x.Sel.Name, Summary: summary,
	})
}

func (e *example) literal(x *ast.CompositeLit) {
	owner := ownType(e.info.TypeOf(x))
	if owner == nil {
		return
	}
	if _, ok := pointee(owner.typ).Underlying().(*types.Struct); !ok {
		return
	}
	for _, element := range x.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			continue
		}
		key, _ := pair.Key.(*ast.Ident)
		if field := e.info.Uses[key]; field != nil {
			e.note(key.Pos(), owner.member(field), observation{Kind: checked.Option})
			e.value(pair.Value, field.Type(), owner.member(field), "has type")
		} else if key != nil && !e.hasStrayed(key, x) {
			open := !closed(owner.typ, map[types.Type]bool{})
			e.report(key.Pos(), owner, observation{Kind: checked.Option, Text: key.Name, Absent: true, Open: open, Noun: "field"})
		}
	}
}

// hasStrayed reports whether a key is indented unlike the literal's first, in an example from which lines
// that are not Go were dropped. It then belongs to a literal that one of those lines opened.
func (e *example) hasStrayed(key *ast.Ident, x *ast.CompositeLit) bool {
	first, own := e.fset.Position(x.Elts[0].Pos()), e.fset.Position(key.Pos())
	return !e.Whole && own.Line != first.Line && own.Column != first.Column
}
