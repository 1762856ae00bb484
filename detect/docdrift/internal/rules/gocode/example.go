package gocode

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// example is a fence with its types.
type example struct {
	*fence
	fset         *token.FileSet
	tree         *ast.File
	pkg          *types.Package
	info         *types.Info
	errors       map[token.Pos]string
	free         []string                // the names before a dot that other fences may define
	defined      map[string][]types.Type // the example's variables, in order; nil stands for an unknown type
	undefined    map[string]bool
	redeclares   bool
	reported     map[token.Pos]bool
	observations []observation
}

// typeCheck checks each fence alone, and again with the variables that it takes from the others.
func (p *page) typeCheck() []observation {
	examples := make([]*example, len(p.fences))
	for i := range p.fences {
		examples[i] = p.newExample(&p.fences[i], nil)
	}
	var found []observation
	for i, e := range examples {
		given := map[string]types.Type{}
		for _, name := range e.free {
			if !e.undefined[name] {
				continue
			}
			if t := conventional(examples, i, name); t != nil {
				given[name] = t
			}
		}
		if len(given) > 0 {
			examples[i] = p.newExample(e.fence, given)
		}
		for _, o := range examples[i].inspect() {
			o.Fence = i
			found = append(found, o)
		}
	}
	return found
}

// reach is how many fences away a variable may be defined.
const reach = 300

// conventional returns the type that a page gives to a variable which one fence
// leaves undefined: the last one before it, if nearly all the others agree. With
// none before it, the first one after it must also fit how the fence uses the variable.
func conventional(examples []*example, at int, name string) types.Type {
	var all []types.Type
	var nearest types.Type
	later := false
	for i := max(0, at-reach); i < min(len(examples), at+reach); i++ {
		defined := examples[i].defined[name]
		if len(defined) > 0 && (i <= at || len(all) == 0) {
			nearest, later = defined[len(defined)-1], i > at
		}
		all = append(all, defined...)
	}
	if nearest == nil || later && !hasAny(nearest, examples[at].Uses[name]) {
		return nil
	}
	same := 0
	for _, t := range all {
		if t != nil && types.Identical(pointee(t), pointee(nearest)) {
			same++
		}
	}
	if 5*same < 4*len(all) || ownType(nearest) == nil {
		return nil
	}
	return nearest
}

func hasAny(t types.Type, members []string) bool {
	return slices.ContainsFunc(members, func(name string) bool {
		found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return found != nil
	})
}

func (p *page) newExample(f *fence, given map[string]types.Type) *example {
	e := &example{
		fence: f, fset: p.loader.Fset, tree: f.parse(p.loader.Fset), pkg: types.NewPackage("example", "_example"),
		errors: map[token.Pos]string{}, defined: map[string][]types.Type{},
		undefined: map[string]bool{}, reported: map[token.Pos]bool{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	taken := append(topLevel(e.tree), f.Lost...)
	for _, i := range f.Imports {
		taken = append(taken, p.importedAs(i.Import))
	}
	isTaken := map[string]bool{}
	for _, name := range taken {
		isTaken[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(f.Uses)) {
		if isTaken[name] {
			continue
		}
		if t := given[name]; t != nil {
			e.pkg.Scope().Insert(types.NewVar(token.NoPos, e.pkg, name, t))
		} else if imported, free := p.packageFor(name, f.Uses[name]); imported != nil {
			e.pkg.Scope().Insert(types.NewPkgName(token.NoPos, e.pkg, name, imported))
		} else if free {
			e.free = append(e.free, name)
		}
	}
	config := &types.Config{Importer: p.loader, Error: e.record}
	_ = types.NewChecker(config, e.fset, e.pkg, e.info).Files([]*ast.File{e.tree}) // each error went to record
	e.readVariables()
	return e
}

func (e *example) record(err error) {
	if problem, ok := errors.AsType[types.Error](err); ok {
		e.errors[problem.Pos] += problem.Msg + "\n"
		if strings.Contains(problem.Msg, "redeclared") || strings.Contains(problem.Msg, "already declared") {
			e.redeclares = true
		}
		if name, ok := strings.CutPrefix(problem.Msg, "undefined: "); ok {
			e.undefined[name] = true
		}
	}
}

func topLevel(tree *ast.File) []string {
	var names []string
	for _, d := range tree.Decls {
		ast.Inspect(d, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.GenDecl:
				return true
			case *ast.TypeSpec:
				names = append(names, n.Name.Name)
			case *ast.ValueSpec:
				for _, name := range n.Names {
					names = append(names, name.Name)
				}
			}
			return false
		})
	}
	return names
}

func (e *example) readVariables() {
	for n := range ast.Preorder(e.tree) {
		name, ok := n.(*ast.Ident)
		if !ok {
			continue
		}
		if v, ok := e.info.Defs[name].(*types.Var); ok && !v.IsField() {
			t := v.Type()
			if !valid(t) {
				t = nil
			}
			e.defined[name.Name] = append(e.defined[name.Name], t)
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// valid reports whether all of a type is known.
func valid(t types.Type) bool {
	if t == nil || strings.Contains(t.String(), "invalid type") {
		return false
	}
	switch u := pointee(t).Underlying().(type) {
	case *types.Struct, *types.Interface:
		return true
	default:
		return !strings.Contains(u.String(), "invalid type")
	}
}

// closed reports whether all the members of a type are known.
func closed(t types.Type, seen map[types.Type]bool) bool {
	if !valid(t) {
		return false
	}
	if t = pointee(t); seen[t] {
		return true
	}
	seen[t] = true
	var embedded []types.Type
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if field.Embedded() {
				embedded = append(embedded, field.Type())
			}
		}
	case *types.Interface:
		embedded = slices.Collect(u.EmbeddedTypes())
	}
	return !slices.ContainsFunc(embedded, func(t types.Type) bool { return !closed(t, seen) })
}
