package loader

import (
	"crypto/sha256"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/golang"
)

// stub is as much of a file as its importers depend on. It has no bodies,
// comments or positions, so that most edits leave it as it was.
type stub struct {
	Source   []byte
	Literals string // constants that are a mere literal, each on a line as name=value
	Imports  []string
	Built    bool // as far as its constraints go
	Sum      [sha256.Size]byte
}

var stubs = index.Derived(index.Fact[stub]{Name: "go-stub", Compute: func(f *index.File) (stub, error) {
	// The file's declarations report a syntax error.
	file, _ := parser.ParseFile(token.NewFileSet(), "", golang.Hollowed(f.Text()), parser.SkipObjectResolution)
	prune(file)
	literals := takeLiterals(file)
	var source strings.Builder
	err := (&printer.Config{Mode: printer.RawFormat}).Fprint(&source, token.NewFileSet(), file)
	s := stub{Source: []byte(source.String()), Literals: literals, Built: builds("any.go", f.Text())}
	s.Sum = sha256.Sum256(slices.Concat(s.Source, []byte(literals)))
	for _, i := range golang.Imports(file) {
		s.Imports = append(s.Imports, i.Path)
	}
	return s, err
}}, golang.Declarations)

// takeLiterals removes the constants that are a mere number from the file, and returns them. Bindings
// of operating systems repeat thousands for each platform, and go/types needs each only once.
func takeLiterals(file *ast.File) string {
	var lines strings.Builder
	for _, d := range file.Decls {
		group, ok := d.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST || dependsOnOrder(group) {
			continue
		}
		group.Specs = slices.DeleteFunc(group.Specs, func(s ast.Spec) bool {
			spec, _ := s.(*ast.ValueSpec)
			value, ok := spec.Values[0].(*ast.BasicLit)
			if !ok || value.Kind != token.INT || len(spec.Names) != 1 || spec.Type != nil {
				return false
			}
			lines.WriteString(spec.Names[0].Name + "=" + value.Value + "\n")
			return true
		})
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		group, ok := d.(*ast.GenDecl)
		return ok && len(group.Specs) == 0
	})
	return lines.String()
}

// dependsOnOrder reports whether some constant in the group takes its value from its place.
func dependsOnOrder(group *ast.GenDecl) bool {
	for n := range ast.Preorder(group) {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 0 {
			return true
		}
		if name, ok := n.(*ast.Ident); ok && name.Name == "iota" {
			return true
		}
	}
	return false
}

// source returns the stub as Go, without the literals that are among the declared names, to which it adds the others.
func (s stub) source(declared map[string]bool) []byte {
	source := append(slices.Clip(s.Source), "\nconst (\n"...)
	for line := range strings.Lines(s.Literals) {
		if name, _, _ := strings.Cut(line, "="); !declared[name] {
			declared[name] = true
			source = append(source, line...)
		}
	}
	return append(source, ")\n"...)
}

// prune removes what no example can see, and then the imports that only it needed.
func prune(file *ast.File) {
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		if f, ok := d.(*ast.FuncDecl); ok {
			// A constructor may give an exported variable its type.
			return f.Recv == nil && !f.Name.IsExported() && !strings.HasPrefix(f.Name.Name, "new")
		}
		group, ok := d.(*ast.GenDecl)
		return !ok || group.Tok == token.IMPORT
	})
	used := map[string]bool{".": true}
	ast.Inspect(file, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			used[name.Name] = true
		}
		hollow(n)
		return true
	})
	imports := golang.Imports(file)
	kept := &ast.GenDecl{Tok: token.IMPORT}
	var specs []*ast.ImportSpec
	for i, spec := range file.Imports {
		if name := imports[i].Qualifier(); name != "_" && (used[name] || name != "." && !token.IsIdentifier(name)) {
			kept.Specs, specs = append(kept.Specs, spec), append(specs, spec)
		}
	}
	if file.Imports = specs; len(specs) > 0 {
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(kept))
	}
}

func hollow(n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		n.Body = nil
	case *ast.FuncLit:
		n.Body.List = nil
	case *ast.CompositeLit:
		hollowLiteral(n)
	case *ast.StructType:
		n.Fields.List = slices.DeleteFunc(n.Fields.List, func(f *ast.Field) bool {
			return len(f.Names) > 0 && !slices.ContainsFunc(f.Names, (*ast.Ident).IsExported)
		})
	}
}

// hollowLiteral keeps the elements only where their keys decide the length of an array.
func hollowLiteral(literal *ast.CompositeLit) {
	if array, ok := literal.Type.(*ast.ArrayType); ok {
		if _, isCounted := array.Len.(*ast.Ellipsis); isCounted {
			if slices.ContainsFunc(literal.Elts, hasKey) {
				return
			}
			array.Len = &ast.BasicLit{Kind: token.INT, Value: strconv.Itoa(len(literal.Elts))}
		}
	}
	literal.Elts = nil
}

func hasKey(element ast.Expr) bool {
	_, ok := element.(*ast.KeyValueExpr)
	return ok
}
