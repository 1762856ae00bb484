package loader

import (
	"crypto/sha256"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/golang"
)

// stub is as much of a file as its importers depend on. It has no bodies,
// comments or positions, so that most edits leave it as it was.
type stub struct {
	Source  []byte
	Imports []string
	Built   bool // as far as its constraints go
	Sum     [sha256.Size]byte
}

var stubs = index.Derived(index.Fact[stub]{Name: "go-stub", Compute: func(f *index.File) (stub, error) {
	// The file's declarations report a syntax error.
	file, _ := parser.ParseFile(token.NewFileSet(), "", f.Text(), parser.SkipObjectResolution)
	prune(file)
	var source strings.Builder
	err := (&printer.Config{Mode: printer.RawFormat}).Fprint(&source, token.NewFileSet(), file)
	s := stub{Source: []byte(source.String()), Built: builds("any.go", f.Text())}
	s.Sum = sha256.Sum256(s.Source)
	for _, i := range golang.Imports(file) {
		s.Imports = append(s.Imports, i.Path)
	}
	return s, err
}}, golang.Declarations)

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
		if array, ok := n.Type.(*ast.ArrayType); !ok || array.Len == nil {
			n.Elts = nil
		}
	case *ast.StructType:
		n.Fields.List = slices.DeleteFunc(n.Fields.List, func(f *ast.Field) bool {
			return len(f.Names) > 0 && !slices.ContainsFunc(f.Names, (*ast.Ident).IsExported)
		})
	}
}
