package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"audit/internal/syntax/decl"
)

// Constant is one that stands on a line as Name = Value. Packages that bind an operating
// system have a hundred thousand, so it takes a sixth of the memory of a [decl.Decl].
type Constant struct {
	_                struct{} `cbor:",toarray"`
	Name, Value, Doc string
	Line, Column     int
}

// isPlain reports whether a [Constant] can hold all that the spec says.
func (r *reader) isPlain(g *ast.GenDecl, spec *ast.ValueSpec) bool {
	if g.Tok != token.CONST || len(spec.Names) != 1 || len(spec.Values) != 1 || spec.Type != nil {
		return false
	}
	if namesDefault(spec.Names[0].Name) {
		return false
	}
	text := r.view(spec.Pos(), spec.End())
	return len(text) < maxShownValue && r.size(spec.Values[0]) > 0 && !strings.Contains(text, "\n") && !strings.Contains(text, "iota")
}

func (r *reader) constant(g *ast.GenDecl, spec *ast.ValueSpec) Constant {
	name := spec.Names[0]
	return Constant{
		Name: name.Name, Value: r.text(spec.Values[0]), Doc: r.doc(spec.Doc, spec.Comment, g.Doc),
		Line: r.line(name.Pos()), Column: r.column(name.Pos()),
	}
}

// count returns how many plain constants a file declares, and how many other names but methods.
func (r *reader) count(file *ast.File) (constants, others int) {
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				others++
			}
		case *ast.GenDecl:
			plain, rest := r.countGroup(d)
			constants, others = constants+plain, others+rest
		}
	}
	return constants, others
}

func (r *reader) countGroup(g *ast.GenDecl) (constants, others int) {
	for _, spec := range g.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			others++
		case *ast.ValueSpec:
			if r.isPlain(g, spec) {
				constants++
			} else {
				others += len(spec.Names)
			}
		}
	}
	return constants, others
}

func (c Constant) decl() decl.Decl {
	d := decl.Decl{
		Name: c.Name, Kind: decl.Constant, Line: c.Line, Column: c.Column, EndLine: c.Line, Public: token.IsExported(c.Name),
		Signature: "const " + c.Name + " = " + c.Value, Value: c.Value, Doc: c.Doc,
	}
	d.ReadMarks()
	return d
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
