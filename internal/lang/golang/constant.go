package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"audit/internal/syntax/decl"
)

// Constant is one that stands on a line as Name = Value, with no comment. Packages that bind an
// operating system have a hundred thousand, so it takes an eighth of the memory of a [decl.Decl].
type Constant struct {
	_            struct{} `cbor:",toarray"`
	Name, Value  string
	Line, Column int
}

func (r *reader) plainConstant(g *ast.GenDecl, spec *ast.ValueSpec) (Constant, bool) {
	if g.Tok != token.CONST || len(spec.Names) != 1 || len(spec.Values) != 1 || spec.Type != nil {
		return Constant{}, false
	}
	name := spec.Names[0]
	if cmp.Or(spec.Doc, spec.Comment) != nil || r.line(name.Pos()) != r.line(spec.End()) || namesDefault(name.Name) {
		return Constant{}, false
	}
	value := r.text(spec.Values[0])
	if g.Doc != nil || value == "" || len(value) >= maxShownValue || strings.Contains(value, "iota") {
		return Constant{}, false
	}
	return Constant{Name: name.Name, Value: value, Line: r.line(name.Pos()), Column: r.column(name.Pos())}, true
}

func (c Constant) decl() decl.Decl {
	return decl.Decl{
		Name: c.Name, Kind: decl.Constant, Line: c.Line, Column: c.Column, EndLine: c.Line, Public: token.IsExported(c.Name),
		Signature: "const " + c.Name + " = " + c.Value, Value: c.Value,
	}
}

func byPlace(a, b *decl.Decl) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// declarations returns Decls and those of the Constants that are wanted, in the order of the source.
func (f File) declarations(wanted func(Constant) bool) []*decl.Decl {
	all := make([]*decl.Decl, len(f.Decls))
	for i := range f.Decls {
		all[i] = &f.Decls[i]
	}
	for _, c := range f.Constants {
		if wanted(c) {
			all = append(all, new(c.decl()))
		}
	}
	if len(all) > len(f.Decls) {
		slices.SortStableFunc(all, byPlace)
	}
	return all
}

// allDecls returns all that a file declares but its methods.
func (f File) allDecls() []decl.Decl {
	if len(f.Constants) == 0 {
		return slices.Clip(f.Decls)
	}
	all := make([]decl.Decl, 0, len(f.Decls)+len(f.Constants))
	for _, d := range f.declarations(func(Constant) bool { return true }) {
		all = append(all, *d)
	}
	return all
}
