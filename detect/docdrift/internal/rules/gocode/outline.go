package gocode

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/rules/gocode/fragment"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/syntax/decl"
)

// The limits past which a fence is no example, and costs too much to check.
const (
	maxFence = 128 << 10
	maxDepth = 1000
)

var errLongFence = errors.New("a Go example was not checked: it is longer than 128 KiB, or nested more than 1,000 deep")

// fence is what a piece of Go in a page says, whatever the code is.
type fence struct {
	Source   string // a whole file
	Lines    []int  // the page's line for each of the source's
	Imports  []imported
	Uses     map[string][]string // the names that follow each name and a dot
	Declared []string            // at any depth
	Lost     []string            // perhaps declared, on lines that are not Go
	Whole    bool                // every line is Go
	Quotes   []quote
}

type imported struct {
	decl.GoImport
	Line int
}

// quote is a declaration that may be a copy of one in the code. Its lines are the page's.
type quote struct {
	decl.Decl
	Receiver string // the type of a method, perhaps qualified
}

var fences = index.Fact[[]fence]{Name: "go-fences", Compute: readFences}

func readFences(page *index.File) (found []fence, err error) {
	for _, block := range page.Document().Blocks {
		labelled := block.Lang == "go" || block.Lang == "golang"
		// With no label, only what could be nothing else counts as Go.
		likely := block.Lang == "" && len(block.Text) <= maxFence && (strings.Contains(block.Text, ":=") || strings.Contains(block.Text, "func"))
		if block.Kind != document.Code || !labelled && !likely {
			continue
		}
		if len(block.Text) > maxFence {
			err = errLongFence
			continue
		}
		if f, ok := outline(fragment.Complete(block.Text), block.TextLine(0)); !ok {
			err = errLongFence
		} else if labelled || f.Whole {
			found = append(found, f)
		}
	}
	return found, err
}

// outline reports false for a fence that is nested too deeply.
func outline(file fragment.File, firstLine int) (fence, bool) {
	f := fence{Source: file.Source, Lines: file.Lines, Lost: file.Lost, Whole: file.Whole, Uses: map[string][]string{}}
	for i := range f.Lines {
		f.Lines[i] += firstLine
	}
	fset := token.NewFileSet()
	tree := f.parse(fset)
	for i, spec := range decl.GoImports(tree) {
		f.Imports = append(f.Imports, imported{spec, f.line(fset.Position(tree.Imports[i].Pos()).Line)})
	}
	depth := 0
	ast.PreorderStack(tree, nil, func(n ast.Node, stack []ast.Node) bool {
		f.note(n)
		depth = max(depth, len(stack))
		return true
	})
	for name, members := range f.Uses {
		slices.Sort(members)
		f.Uses[name] = slices.Compact(members)
	}
	f.readQuotes(fset, tree)
	return f, depth <= maxDepth
}

func (f *fence) parse(fset *token.FileSet) *ast.File {
	tree, _ := parser.ParseFile(fset, "", f.Source, parser.ParseComments|parser.SkipObjectResolution)
	return tree
}

// line maps a line of the source to the page.
func (f *fence) line(n int) int { return f.Lines[min(max(n, 1), len(f.Lines))-1] }

func (f *fence) note(n ast.Node) {
	var names []*ast.Ident
	switch n := n.(type) {
	case *ast.SelectorExpr:
		if name, ok := n.X.(*ast.Ident); ok {
			f.Uses[name.Name] = append(f.Uses[name.Name], n.Sel.Name)
		}
	case *ast.ValueSpec:
		names = n.Names
	case *ast.FuncType:
		for _, param := range n.Params.List {
			names = append(names, param.Names...)
		}
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			if name, ok := target.(*ast.Ident); ok {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		f.Declared = append(f.Declared, name.Name)
	}
}

// readQuotes keeps the types, the literals and the functions without a body.
func (f *fence) readQuotes(fset *token.FileSet, tree *ast.File) {
	receivers := map[int]string{} // of the functions without a body, by line
	for _, d := range tree.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Body == nil {
			receivers[fset.Position(fn.Name.Pos()).Line] = receiverOf(fn)
		}
	}
	file, _ := decl.Go([]byte(f.Source))
	for _, name := range slices.Sorted(maps.Keys(file.Methods)) {
		file.Decls = append(file.Decls, file.Methods[name]...)
	}
	for _, d := range file.Decls {
		receiver, bodiless := receivers[d.Line]
		if !d.Public || !bodiless && (d.Kind == decl.Function || d.Kind == decl.Method) || strings.Contains(d.Signature, fragment.Elision) {
			continue
		}
		d.Line, d.Doc = f.line(d.Line), ""
		for i := range d.Members {
			d.Members[i].Line = f.line(d.Members[i].Line)
		}
		f.Quotes = append(f.Quotes, quote{d, receiver})
	}
}

func receiverOf(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*"), "[")
	return name
}
