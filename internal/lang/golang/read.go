package golang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"audit/internal/intern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// maxValue keeps tables and embedded data out of a declaration's Value.
const maxValue = 16 << 10

// maxShownValue is the length from which a signature leaves the value out.
const maxShownValue = 100

// File is what one Go file declares. A struct's or interface's Members are its
// fields or methods; any other type has its definition in Type.
type File struct {
	Package  string
	Broken   bool // it has a syntax error, so declarations may be missing
	Imports  []Import
	Decls    []decl.Decl
	Aliases  []string               // the types among Decls that are declared with "="
	Methods  map[string][]decl.Decl // by the name of the receiver's type
	Defaults []Default
	Setters  []Setter

	// Constants are the plain ones, which only [Read] also has among Decls.
	Constants []Constant `cbor:",omitempty"`
}

// Import is an import, with the Name that the file gives it, if any.
type Import struct{ Name, Path string }

// Qualifier returns the name by which the package is most likely used.
func (i Import) Qualifier() string {
	if i.Name != "" {
		return i.Name
	}
	name := i.Path
	if stem := strings.TrimRight(name, "0123456789"); stem != name && (strings.HasSuffix(stem, "/v") || strings.HasSuffix(stem, ".v")) {
		name = stem[:len(stem)-2]
	}
	name = path.Base(name)
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go"), ".go")
}

// Imports lists the imports of a file.
func Imports(file *ast.File) []Import {
	var imports []Import
	for _, spec := range file.Imports {
		var i Import
		if i.Path, _ = strconv.Unquote(spec.Path.Value); spec.Name != nil {
			i.Name = spec.Name.Name
		}
		imports = append(imports, i)
	}
	return imports
}

// Read reads a Go file. After a syntax error it returns what it could read as well.
func Read(src []byte) (File, error) {
	file, err := readCompact(src)
	file.Decls = file.allDecls()
	return file, err
}

func readCompact(src []byte) (File, error) {
	short := abridge(src, (*declaration).withoutDefaults)
	file, err := read(src, short)
	if err != nil && len(short.cuts) > 0 {
		return read(src, abridgement{text: src}) // for the error's true place
	}
	return file, err
}

func read(src []byte, short abridgement) (File, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", short.text, parser.ParseComments|parser.SkipObjectResolution)
	r := reader{src: src, short: short, lines: fset.File(file.FileStart)}
	r.File = File{Package: file.Name.Name, Broken: err != nil, Imports: Imports(file), Methods: map[string][]decl.Decl{}}
	// A declaration takes 400 bytes and is kept for the whole run, so no list of them has room to spare.
	constants, others := r.count(file)
	r.Constants, r.Decls = slices.Grow(r.Constants, constants), slices.Grow(r.Decls, others)
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			r.function(d)
			r.defaultsIn(d)
		case *ast.GenDecl:
			r.group(d)
		}
	}
	for receiver, methods := range r.Methods {
		r.Methods[receiver] = slices.Clone(methods)
	}
	return r.File, err
}

type reader struct {
	File
	src   []byte
	short abridgement // what was parsed
	lines *token.File // of that

	lastComment *ast.CommentGroup
	lastDoc     string
}

// offset returns where a position is in the whole source.
func (r *reader) offset(pos token.Pos) int {
	at := r.lines.Offset(pos)
	return at + r.short.missingBefore(at).bytes
}

func (r *reader) size(n ast.Node) int { return r.offset(n.End()) - r.offset(n.Pos()) }

// view returns source that must not be kept, or it would keep all the file in memory.
func (r *reader) view(from, to token.Pos) string {
	start := r.offset(from)
	return intern.View(r.src[start:max(start, r.offset(to))])
}

func (r *reader) between(from, to token.Pos) string { return strings.Clone(r.view(from, to)) }

func (r *reader) text(n ast.Node) string {
	if n == nil {
		return ""
	}
	return r.between(n.Pos(), n.End())
}

func (r *reader) line(pos token.Pos) int {
	at := r.lines.PositionFor(pos, false)
	return at.Line + r.short.missingBefore(at.Offset).lines
}

func (r *reader) column(pos token.Pos) int { return r.lines.PositionFor(pos, false).Column }

func (r *reader) declare(kind decl.Kind, name *ast.Ident, whole ast.Node, docs ...*ast.CommentGroup) decl.Decl {
	d := decl.Decl{Name: name.Name, Kind: kind, Line: r.line(name.Pos()), EndLine: r.line(whole.End()), Public: name.IsExported()}
	d.Doc, d.Column = r.doc(docs...), r.column(name.Pos())
	d.ReadMarks()
	return d
}

// doc returns the text of the first comment that is there.
func (r *reader) doc(comments ...*ast.CommentGroup) string {
	// That of a group serves each of its declarations.
	if comment := cmp.Or(comments...); comment != r.lastComment {
		r.lastComment, r.lastDoc = comment, strings.TrimSpace(comment.Text())
	}
	return r.lastDoc
}

// oneLine puts source on one line.
func oneLine(parts ...string) string {
	line := strings.TrimSpace(strings.Join(parts, " "))
	if !syntax.IsPlainlySpaced(line) {
		line = strings.Join(strings.Fields(line), " ")
	}
	return strings.ReplaceAll(strings.ReplaceAll(line, "( ", "("), ", )", ")")
}

func (r *reader) function(f *ast.FuncDecl) {
	d := r.declare(decl.Function, f.Name, f, f.Doc)
	d.Signature = oneLine(r.between(f.Pos(), f.Type.End()))
	r.signature(&d, f.Type)
	r.paramFallbacks(d.Params, f.Body)
	if f.Recv == nil || len(f.Recv.List) == 0 {
		r.Decls = append(r.Decls, d)
	} else if owner := TypeName(f.Recv.List[0].Type); owner != nil {
		d.Kind, d.Receiver = decl.Method, owner.Name
		r.Methods[owner.Name] = append(r.Methods[owner.Name], d)
	}
}

// TypeName returns the T of T, *T, pkg.T or T[K], and otherwise nil.
func TypeName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.StarExpr:
		return TypeName(e.X)
	case *ast.IndexExpr:
		return TypeName(e.X)
	case *ast.IndexListExpr:
		return TypeName(e.X)
	}
	return nil
}

func (r *reader) signature(d *decl.Decl, f *ast.FuncType) {
	d.Params, d.TypeParams = r.params(f.Params), r.params(f.TypeParams)
	for _, result := range r.params(f.Results) {
		d.Results = append(d.Results, result.Type)
	}
}

func (r *reader) params(list *ast.FieldList) []decl.Param {
	if list == nil {
		return nil
	}
	params := slices.Grow([]decl.Param(nil), list.NumFields())
	for _, field := range list.List {
		var p decl.Param
		if p.Type, p.Variadic = strings.CutPrefix(oneLine(r.text(field.Type)), "..."); len(field.Names) == 0 {
			params = append(params, p)
		}
		for _, name := range field.Names {
			p.Name = name.Name
			params = append(params, p)
		}
	}
	return params
}

func (r *reader) group(g *ast.GenDecl) {
	var previous *ast.ValueSpec
	for i, spec := range g.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.typeSpec(spec, g)
		case *ast.ValueSpec:
			if g.Tok == token.VAR || len(spec.Values) > 0 || previous == nil {
				previous = spec
			}
			if r.isPlain(g, spec) {
				r.Constants = append(r.Constants, r.constant(g, spec))
			} else {
				r.values(g, spec, previous, i)
			}
		}
	}
}

// values declares the names of spec, whose type and values are those of given.
func (r *reader) values(g *ast.GenDecl, spec, given *ast.ValueSpec, position int) {
	for i, name := range spec.Names {
		d := r.declare(decl.Variable, name, spec, spec.Doc, spec.Comment, g.Doc)
		d.Type = oneLine(r.text(given.Type))
		if len(given.Values) == len(spec.Names) && r.size(given.Values[i]) <= maxValue {
			d.Value = r.text(given.Values[i])
			r.defaultVariable(name.Name, given.Values[i])
		}
		d.Signature = oneLine(g.Tok.String(), d.Name, d.Type)
		if spec == given && d.Value != "" && len(d.Value) < maxShownValue && !strings.Contains(d.Value, "\n") {
			d.Signature += " = " + d.Value
		}
		if g.Tok == token.CONST {
			if d.Kind = decl.Constant; !strings.ContainsAny(d.Value, "\"`") {
				d.Value = strings.ReplaceAll(d.Value, "iota", strconv.Itoa(position))
			}
		}
		r.Decls = append(r.Decls, d)
	}
}

func (r *reader) typeSpec(spec *ast.TypeSpec, g *ast.GenDecl) {
	d := r.declare(decl.Type, spec.Name, spec, spec.Doc, g.Doc)
	d.TypeParams = r.params(spec.TypeParams)
	head := "type " + r.between(spec.Pos(), spec.Type.Pos())
	switch t := spec.Type.(type) {
	case *ast.StructType:
		d.Signature = oneLine(head, "struct")
		r.fields(&d, t.Fields, decl.Field)
	case *ast.InterfaceType:
		d.Signature = oneLine(head, "interface")
		r.fields(&d, t.Methods, decl.Method)
	default:
		d.Type = oneLine(r.text(t))
		d.Signature = oneLine(head, d.Type)
	}
	if spec.Assign.IsValid() {
		r.Aliases = append(r.Aliases, d.Name)
	}
	r.Decls = append(r.Decls, d)
}

func (r *reader) fields(owner *decl.Decl, list *ast.FieldList, kind decl.Kind) {
	owner.Members = slices.Grow(owner.Members, list.NumFields())
	for _, field := range list.List {
		names := field.Names
		if len(names) == 0 {
			owner.Bases = append(owner.Bases, oneLine(r.text(field.Type)))
			if name := TypeName(field.Type); name != nil && kind == decl.Field {
				names = []*ast.Ident{name}
			}
		}
		for _, name := range names {
			owner.Members = append(owner.Members, r.member(kind, name, field))
		}
	}
}

func (r *reader) member(kind decl.Kind, name *ast.Ident, field *ast.Field) decl.Decl {
	d := r.declare(kind, name, field, field.Doc, field.Comment)
	if f, ok := field.Type.(*ast.FuncType); ok && kind == decl.Method {
		d.Signature = oneLine(r.text(field))
		r.signature(&d, f)
		return d
	}
	if anonymous := anonymousStruct(field.Type); anonymous != nil {
		d.Type = r.between(field.Type.Pos(), anonymous.Pos()) + "struct{…}"
		r.fields(&d, anonymous.Fields, decl.Field)
	} else {
		d.Type = oneLine(r.text(field.Type))
	}
	d.Embedded = len(field.Names) == 0
	d.Signature = d.Name + " " + d.Type
	if d.Embedded {
		d.Signature = d.Type
	}
	if field.Tag != nil {
		d.Signature += " " + field.Tag.Value
		d.Tag, _ = strconv.Unquote(field.Tag.Value)
		d.Keys = keysIn(d)
		r.tagDefault(&d)
	}
	return d
}

// anonymousStruct returns the struct that a type spells out, also behind a pointer or in a slice.
func anonymousStruct(e ast.Expr) *ast.StructType {
	switch e := e.(type) {
	case *ast.StructType:
		return e
	case *ast.StarExpr:
		return anonymousStruct(e.X)
	case *ast.ArrayType:
		return anonymousStruct(e.Elt)
	}
	return nil
}

// keysIn reads a field's tags that have the customary form, format:"name,option".
func keysIn(field decl.Decl) []decl.Key {
	var keys []decl.Key
	for word := range strings.FieldsSeq(field.Tag) {
		format, _, _ := strings.Cut(word, ":")
		content, ok := reflect.StructTag(field.Tag).Lookup(format)
		if !ok {
			continue
		}
		parts := strings.Split(content, ",")
		name, options := parts[0], parts[1:]
		keys = append(keys, decl.Key{
			Format: format, Name: cmp.Or(name, field.Name), Skipped: content == "-",
			Inline: slices.Contains(options, "inline") || slices.Contains(options, "squash") ||
				field.Embedded && name == "" && format == "json",
			Optional: slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
		})
	}
	return keys
}
