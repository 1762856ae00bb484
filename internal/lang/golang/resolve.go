package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// maxDepth ends the pursuit of declarations that refer to each other.
const maxDepth = 24

// Members implements [lang.Resolver]. A name that is declared once for each
// platform is listed as often, except for plain constants that add nothing.
func (r *Resolver) Members(owner *lang.Symbol) (members []*lang.Symbol, closed bool) {
	c := r.contentOf(owner)
	switch owner.Kind {
	case decl.Module:
		return c.members, !c.broken
	case decl.Field:
		return c.nested[owner], len(owner.Members) > 0 && len(owner.Bases) == 0
	case decl.Type:
		set := r.membersOf(owner)
		return slices.Clip(set.members), set.closed
	}
	return nil, false
}

func (r *Resolver) membersOf(t *lang.Symbol) memberSet {
	c := r.contentOf(t)
	c.mu.Lock()
	set, ok := c.sets[t]
	c.mu.Unlock()
	if ok {
		return set
	}
	set.members, set.closed = r.typeMembers(t, map[*lang.Symbol]bool{})
	c.mu.Lock()
	c.sets[t] = set
	c.mu.Unlock()
	return set
}

func (r *Resolver) typeMembers(t *lang.Symbol, seen map[*lang.Symbol]bool) (members []*lang.Symbol, closed bool) {
	if seen[t] {
		return nil, true
	}
	seen[t] = true
	c := r.contentOf(t)
	members, closed = slices.Clip(c.own[t.Name]), !c.broken
	if len(c.bases[t.Name]) == 0 {
		return members, closed
	}
	taken := byName(members)
	for _, b := range c.bases[t.Name] {
		parent := r.Resolve(b.from, b.expr)
		if parent == nil {
			closed = closed && memberless(b.expr)
			continue
		}
		inherited, complete := r.typeMembers(parent, seen)
		closed = closed && complete
		for _, m := range inherited {
			lost := b.defined && m.Owner == parent && strings.HasPrefix(m.Signature, "func ")
			if !lost && taken[m.Name] == nil {
				members, taken[m.Name] = append(members, m), m
			}
		}
	}
	return members, closed
}

// memberless reports whether a type such as int or []T plainly has no fields or methods.
func memberless(expr string) bool {
	switch e, _ := parser.ParseExpr(expr); e := e.(type) {
	case *ast.Ident:
		return e.Name != "error" && types.Universe.Lookup(e.Name) != nil
	case *ast.ArrayType, *ast.MapType, *ast.FuncType, *ast.ChanType:
		return true
	}
	return false
}

// byName maps each name to the first symbol that has it.
func byName(symbols []*lang.Symbol) map[string]*lang.Symbol {
	named := make(map[string]*lang.Symbol, len(symbols))
	for _, s := range slices.Backward(symbols) {
		named[s.Name] = s
	}
	return named
}

// Member returns the member of a package or type that has this name, or nil.
func (r *Resolver) Member(owner *lang.Symbol, name string) *lang.Symbol {
	if owner == nil {
		return nil
	}
	if owner.Kind == decl.Module {
		return r.contentOf(owner).byName[name]
	}
	members := r.contentOf(owner).nested[owner]
	if owner.Kind == decl.Type {
		members = r.membersOf(owner).members
	}
	if i := slices.IndexFunc(members, func(m *lang.Symbol) bool { return m.Name == name }); i >= 0 {
		return members[i]
	}
	return nil
}

// Declared returns each declaration of a name in a package. It spares a search of all the package's members.
func (r *Resolver) Declared(module *lang.Symbol, name string) []*lang.Symbol {
	c := r.contentOf(module)
	if first := c.byName[name]; first != nil && c.twins[name] == nil {
		return []*lang.Symbol{first}
	}
	return slices.Clone(c.twins[name])
}

// IsAlias reports whether a type is declared with "=".
func (r *Resolver) IsAlias(t *lang.Symbol) bool { return r.contentOf(t).aliases[t.Name] }

// TypeOf implements [lang.Resolver].
func (r *Resolver) TypeOf(s *lang.Symbol) *lang.Symbol { return r.typeOf(s, 0) }

func (r *Resolver) typeOf(s *lang.Symbol, depth int) *lang.Symbol {
	switch {
	case s == nil || depth > maxDepth || s.Kind == decl.Module:
		return nil
	case s.Kind == decl.Type, len(s.Members) > 0:
		return s
	case len(s.Results) > 0:
		return r.Resolve(s, s.Results[0])
	case s.Type != "":
		return r.Resolve(s, s.Type)
	}
	return r.typeOf(r.lookup(s, parse(s.Value), depth+1), depth+1)
}

// Resolve implements [lang.Resolver].
func (r *Resolver) Resolve(from *lang.Symbol, expr string) *lang.Symbol {
	e := parse(strings.TrimPrefix(expr, "..."))
	if TypeName(e) == nil {
		return nil
	}
	if s := r.lookup(from, e, maxDepth); s != nil && s.Kind == decl.Type {
		return s
	}
	return nil
}

func parse(expr string) ast.Expr {
	if name := strings.TrimPrefix(expr, "*"); token.IsIdentifier(name) {
		return ast.NewIdent(name) // by far the commonest, and pointers make no difference here
	}
	e, err := parser.ParseExpr(expr)
	if err != nil {
		return nil
	}
	return e
}

// lookup returns the declaration that gives an expression its type.
func (r *Resolver) lookup(from *lang.Symbol, e ast.Expr, depth int) *lang.Symbol {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return r.contentOf(from).byName[e.Name]
	case *ast.SelectorExpr:
		if qualifier, ok := e.X.(*ast.Ident); ok && r.contentOf(from).byName[qualifier.Name] == nil {
			return r.Member(r.qualified(from, qualifier.Name), e.Sel.Name)
		}
		if depth >= maxDepth {
			return nil
		}
		return r.Member(r.typeOf(r.lookup(from, e.X, depth+1), depth+1), e.Sel.Name)
	case *ast.StarExpr:
		return r.lookup(from, e.X, depth)
	case *ast.UnaryExpr:
		return r.lookup(from, e.X, depth)
	case *ast.CompositeLit:
		return r.lookup(from, e.Type, depth)
	case *ast.CallExpr:
		return r.lookup(from, e.Fun, depth)
	case *ast.IndexListExpr:
		return r.lookup(from, e.X, depth)
	case *ast.IndexExpr:
		if generic := r.lookup(from, e.X, depth); generic != nil && generic.Kind == decl.Type {
			return generic
		}
	}
	return nil
}

// qualified returns the workspace's package that a qualifier names. Documents
// also qualify a package's names with its own name, and use packages that it does not import.
func (r *Resolver) qualified(from *lang.Symbol, name string) *lang.Symbol {
	if f := r.x.File(from.Path); f != nil {
		for _, i := range Declarations.Of(f).Imports {
			if i.Qualifier() == name {
				return r.Imported(i.Path)
			}
		}
	}
	if p := PackageOf(from); p.Name == name {
		return p
	}
	others := slices.DeleteFunc(slices.Clone(r.Modules()), func(p *lang.Symbol) bool { return p.Name != name })
	if len(others) == 1 {
		return others[0]
	}
	return nil
}

// Defaults implements [lang.Resolver]. It gives none if one of them is not
// constant, as that one may be what a document means.
func (r *Resolver) Defaults(field *lang.Symbol) []lang.Default {
	if field.Kind == decl.Function || field.Kind == decl.Method {
		field = r.setBy(field)
	}
	if field == nil || field.Kind != decl.Field {
		return nil
	}
	if value, ok := r.FoldAs(field, field.Value, field.Type); ok {
		return []lang.Default{{Value: value, Path: field.Path, Line: field.Line, Text: field.Signature}}
	}
	var found []lang.Default
	for _, d := range r.contentOf(field).defaults[field.Name] {
		from := &lang.Symbol{Decl: new(decl.Decl), Path: d.path, Owner: PackageOf(field)}
		if r.fieldOf(from, d.Owner, d.Field) != field {
			continue
		}
		value, ok := r.FoldAs(from, d.Value, field.Type)
		if !ok {
			return nil
		}
		found = append(found, lang.Default{Value: value, Path: d.path, Line: d.Line, Text: d.Text})
	}
	return found
}

// fieldOf returns a field of the type that the expression owner has, or nil.
func (r *Resolver) fieldOf(from *lang.Symbol, owner, name string) *lang.Symbol {
	return r.Member(r.typeOf(r.lookup(from, parse(owner), 0), 0), name)
}

// setBy returns the field that a functional option or a builder's method sets, or nil.
func (r *Resolver) setBy(function *lang.Symbol) *lang.Symbol {
	for _, setter := range Declarations.Of(r.x.File(function.Path)).Setters {
		if setter.Line == function.Line {
			return r.fieldOf(function, setter.Owner, setter.Field)
		}
	}
	return nil
}

// ParamDefaults implements [lang.Resolver], by the function's "if x == 0 { x = 5 }".
func (r *Resolver) ParamDefaults(function *lang.Symbol, param string) []lang.Default {
	return lang.ParamDefaults(function, param, func(p decl.Param, expr string) (lang.Value, bool) {
		return r.FoldAs(function, expr, p.Type)
	})
}
