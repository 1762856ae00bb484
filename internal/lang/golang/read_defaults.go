package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// Default is a value that code gives to a field that the user has not set.
type Default struct {
	Owner string // a type, or an expression of that type, at package level
	Field string
	Value string // empty if it depends on local variables
	Line  int
	Text  string
}

// Setter says that the function at Line puts its argument in a field.
type Setter struct {
	Line         int
	Owner, Field string // as in a [Default]
}

var defaultWord = pattern.Rare(`(?i)default`)

func namesDefault(name string) bool { return defaultWord().MatchString(name) }

func isConstructor(name string) bool {
	return namesDefault(name) || strings.HasPrefix(strings.ToLower(name), "new")
}

func (r *reader) defaultVariable(name string, value ast.Expr) {
	if namesDefault(name) {
		r.defaultLiteral(value, nil)
	}
}

// variables maps each of a function's variables to its type or initialiser.
type variables map[string]ast.Expr

func (r *reader) defaultLiteral(e ast.Expr, locals variables) {
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	literal, ok := e.(*ast.CompositeLit)
	if !ok || TypeName(literal.Type) == nil {
		return
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			r.addDefault(r.text(literal.Type), r.text(pair.Key), pair.Value, pair, locals)
			r.defaultLiteral(pair.Value, locals)
		}
	}
}

func (r *reader) addDefault(owner, field string, value ast.Expr, whole ast.Node, locals variables) {
	if owner == "" || !token.IsIdentifier(field) {
		return
	}
	d := Default{Owner: owner, Field: field, Line: r.line(whole.Pos())}
	if r.size(whole) < 300 && !locals.usedIn(value) {
		d.Value, d.Text = r.text(value), oneLine(r.text(whole))
	}
	r.Defaults = append(r.Defaults, d)
}

func (l variables) usedIn(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if name, ok := n.(*ast.Ident); ok && l[name.Name] != nil {
			return true
		}
	}
	return false
}

func (l variables) addFields(list *ast.FieldList) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		for _, name := range field.Names {
			l[name.Name] = field.Type
		}
	}
}

// defaultsIn finds the fallbacks of a function, and a constructor's literals. It gets to see
// only the bodies that [declaration.withoutDefaults] leaves, so a new form needs a cue there.
func (r *reader) defaultsIn(f *ast.FuncDecl) {
	if f.Body == nil || len(f.Body.List) == 0 {
		return
	}
	locals := variables{}
	locals.addFields(f.Recv)
	locals.addFields(f.Type.Params)
	for n := range ast.Preorder(f.Body) {
		switch n := n.(type) {
		case *ast.ValueSpec:
			locals[n.Names[0].Name] = n.Type
			if n.Type == nil && len(n.Values) > 0 {
				locals[n.Names[0].Name] = n.Values[0]
			}
		case *ast.AssignStmt:
			locals.addDefinition(n)
			r.firstNonZero(n, locals)
		case *ast.IfStmt:
			r.fallback(n, locals)
		case *ast.FuncLit:
			locals.addFields(n.Type.Params)
		}
	}
	r.optionSetter(f, locals)
	if f.Recv == nil && isConstructor(f.Name.Name) {
		r.constructor(f, locals)
	}
}

func (l variables) addDefinition(s *ast.AssignStmt) {
	for i, target := range s.Lhs {
		if name, ok := target.(*ast.Ident); ok && s.Tok == token.DEFINE && l[name.Name] == nil {
			l[name.Name] = s.Rhs[min(i, len(s.Rhs)-1)]
		}
	}
}

// constructor reads the literals of the type that f returns, and what f always sets on it.
func (r *reader) constructor(f *ast.FuncDecl, locals variables) {
	if f.Type.Results.NumFields() == 0 {
		return
	}
	result := TypeName(f.Type.Results.List[0].Type)
	if result == nil {
		return
	}
	// A constructor that takes functional options starts them off from a literal of another type.
	takesOptions := strings.HasSuffix(r.text(f.Type.Params), "Option)")
	for n := range ast.Preorder(f.Body) {
		literal, ok := n.(*ast.CompositeLit)
		if !ok || TypeName(literal.Type) == nil {
			continue
		}
		if typ := r.text(literal.Type); TypeName(literal.Type).Name == result.Name || takesOptions && !token.IsExported(typ) {
			r.defaultLiteral(literal, locals)
		}
	}
	for _, s := range f.Body.List {
		if field, value := fieldAssignment(s); field != nil && !strings.HasPrefix(r.text(value), "cmp.Or(") {
			r.addDefault(r.origin(field.X, locals, 0), field.Sel.Name, value, s, locals)
		}
	}
}

func fieldAssignment(s ast.Stmt) (field *ast.SelectorExpr, value ast.Expr) {
	if set, ok := s.(*ast.AssignStmt); ok && set.Tok == token.ASSIGN && len(set.Lhs) == 1 {
		field, _ = set.Lhs[0].(*ast.SelectorExpr)
		return field, set.Rhs[0]
	}
	return nil, nil
}

// fallback reads "if cfg.X == zero { cfg.X = value }".
func (r *reader) fallback(s *ast.IfStmt, locals variables) {
	for _, inner := range s.Body.List {
		if field, value := fieldAssignment(inner); field != nil && r.testsUnset(s.Cond, r.text(field)) {
			r.addDefault(r.origin(field.X, locals, 0), field.Sel.Name, value, inner, locals)
		}
	}
}

// firstNonZero reads "cfg.X = cmp.Or(cfg.X, value)".
func (r *reader) firstNonZero(s *ast.AssignStmt, locals variables) {
	field, value := fieldAssignment(s)
	call, ok := value.(*ast.CallExpr)
	if ok && field != nil && len(call.Args) == 2 && r.text(call.Fun) == "cmp.Or" && r.text(call.Args[0]) == r.text(field) {
		r.addDefault(r.origin(field.X, locals, 0), field.Sel.Name, call.Args[1], s, locals)
	}
}

func (r *reader) testsUnset(condition ast.Expr, field string) bool {
	test, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok {
		return false
	}
	if test.Op == token.LOR {
		return r.testsUnset(test.X, field) || r.testsUnset(test.Y, field)
	}
	limit := r.text(test.Y)
	unset := (test.Op == token.EQL || test.Op == token.LEQ) && slices.Contains([]string{"0", `""`, "nil"}, limit) ||
		test.Op == token.LSS && limit == "1"
	tested := r.text(test.X)
	return unset && (tested == field || strings.Contains(tested, "("+field+")") || strings.HasPrefix(tested, field+"."))
}

// origin rewrites e without local variables, keeping its type.
func (r *reader) origin(e ast.Expr, locals variables, depth int) string {
	if depth++; depth > 12 {
		return ""
	}
	var inner ast.Expr
	switch e := e.(type) {
	case *ast.Ident:
		if inner = locals[e.Name]; inner == nil {
			return e.Name
		}
	case *ast.SelectorExpr:
		return r.origin(e.X, locals, depth) + "." + e.Sel.Name
	case *ast.CallExpr:
		if inner = e.Fun; r.text(e.Fun) == "new" && len(e.Args) == 1 {
			inner = e.Args[0]
		}
	case *ast.CompositeLit:
		inner = e.Type
	case *ast.StarExpr:
		inner = e.X
	case *ast.UnaryExpr:
		inner = e.X
	case *ast.IndexExpr: // config[0] of config ...Config
		inner = e.X
	case *ast.Ellipsis:
		inner = e.Elt
	default:
		return ""
	}
	return r.origin(inner, locals, depth)
}

// tagDefault gives a field the Value that its tag states for a library of settings to fill in.
func (r *reader) tagDefault(field *decl.Decl) {
	tag := reflect.StructTag(field.Tag)
	stated := cmp.Or(tag.Get("default"), tag.Get("envDefault"), tag.Get("env-default"))
	duration, err := time.ParseDuration(stated)
	switch typ := strings.TrimPrefix(field.Type, "*"); {
	case stated == "" || strings.Contains(stated, "${"):
	case typ == "string":
		field.Value = strconv.Quote(stated)
	case typ == "time.Duration" && err == nil:
		field.Value = strconv.FormatInt(int64(duration), 10)
	case types.Universe.Lookup(typ) != nil:
		field.Value = stated
	}
}

// paramFallbacks reads "if x == zero { x = value }" at the top level of a body.
func (r *reader) paramFallbacks(params []decl.Param, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	for _, statement := range body.List {
		test, ok := statement.(*ast.IfStmt)
		if !ok || len(test.Body.List) != 1 {
			continue
		}
		set, ok := test.Body.List[0].(*ast.AssignStmt)
		if !ok || set.Tok != token.ASSIGN {
			continue
		}
		name := r.text(set.Lhs[0])
		i := slices.IndexFunc(params, func(p decl.Param) bool { return p.Name == name })
		if i >= 0 && r.testsUnset(test.Cond, name) {
			params[i].Fallback, params[i].FallbackLine = r.text(set.Rhs[0]), r.line(set.Pos())
		}
	}
}

// optionSetter notes the field that a functional option or a builder's method sets from its one parameter.
func (r *reader) optionSetter(f *ast.FuncDecl, locals variables) {
	params := f.Type.Params.List
	if !f.Name.IsExported() || len(params) != 1 || len(params[0].Names) != 1 || f.Type.Results.NumFields() != 1 {
		return
	}
	var setters []Setter
	for n := range ast.Preorder(f.Body) {
		statement, _ := n.(ast.Stmt)
		field, value := fieldAssignment(statement)
		if name, ok := value.(*ast.Ident); ok && field != nil && name.Name == params[0].Names[0].Name {
			setters = append(setters, Setter{r.line(f.Name.Pos()), r.origin(field.X, locals, 0), field.Sel.Name})
		}
	}
	if len(setters) == 1 {
		r.Setters = append(r.Setters, setters[0])
	}
}
