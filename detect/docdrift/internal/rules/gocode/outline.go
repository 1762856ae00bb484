package gocode

import (
	"crypto/sha256"
	"fmt"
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
	"audit/internal/lang/golang"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// The limits past which a fence is no example, and costs too much to check.
const (
	maxFence = 128 << 10
	maxDepth = 1000
)

// fence is what a piece of Go in a page says, whatever the code is.
type fence struct {
	Source     string // a whole file
	Lines      []int  // the page's line for each of the source's
	Package    string // if the example has a package clause
	Imports    []imported
	Uses       map[string][]string // the names that follow each name and a dot
	Declared   []string            // at any depth
	Lost       []string            // perhaps declared, on lines that are not Go
	Whole      bool                // every line is Go
	Sketch     bool                // most lines are not
	Quotes     []quote
	Selections []selection
}

// selection is a name and a dot, with the name after them.
type selection struct {
	Root, Name string
	Line       int
}

type imported struct {
	golang.Import
	Line int
}

// quote is a declaration that may be a copy of one in the code. Its lines are the page's.
type quote struct {
	decl.Decl
	Receiver string // the type of a method, perhaps qualified
}

// goBlocks returns the blocks that are labelled as Go, and those with no label that could be nothing else.
func goBlocks(doc *document.Document) []*document.Block {
	var blocks []*document.Block
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Kind != document.Code {
			continue
		}
		likely := b.Lang == "" && len(b.Text) <= maxFence && (strings.Contains(b.Text, ":=") || strings.Contains(b.Text, "func"))
		if likely || syntax.LanguageNamed(b.Lang) == syntax.Go {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// outlines is the Go on a page.
type outlines struct {
	Fences  []fence
	TooLong bool // some was past the limits
}

func (p *page) readFences(blocks []*document.Block) {
	hash := sha256.New()
	for _, b := range blocks {
		fmt.Fprintf(hash, "%d %s %q", b.TextLine(0), b.Lang, b.Text)
	}
	p.digest = string(hash.Sum(nil))
	read, _ := index.Cached(p.Index, "go-fences", p.digest, func() (outlines, error) { return outlineAll(blocks), nil })
	if read.TooLong {
		p.Warn(p.Path + ": a Go example was not checked: it is longer than 128 KiB, or nested more than 1,000 deep")
	}
	p.fences = read.Fences
}

var packageClause = pattern.Lazy(`(?m)^package (\w+)`)

func outlineAll(blocks []*document.Block) outlines {
	var all outlines
	for _, b := range blocks {
		if len(b.Text) > maxFence {
			all.TooLong = true
			continue
		}
		file := fragment.Complete(b.Text)
		f, ok := outline(file, b.TextLine(0))
		if clause := packageClause().FindStringSubmatch(b.Text); clause != nil {
			f.Package = clause[1]
		}
		f.Sketch = 2*file.LostLines > strings.Count(strings.TrimSpace(b.Text), "\n")+1
		switch {
		case !ok:
			all.TooLong = true
		case b.Lang != "" || f.Whole:
			all.Fences = append(all.Fences, f)
		}
	}
	return all
}

// outline reports false for a fence that is nested too deeply.
func outline(file fragment.File, firstLine int) (fence, bool) {
	f := fence{Source: file.Source, Lines: file.Lines, Lost: file.Lost, Whole: file.Whole, Uses: map[string][]string{}}
	for i := range f.Lines {
		f.Lines[i] += firstLine
	}
	fset := token.NewFileSet()
	tree := f.parse(fset)
	for i, spec := range golang.Imports(tree) {
		f.Imports = append(f.Imports, imported{spec, f.line(fset.Position(tree.Imports[i].Pos()).Line)})
	}
	depth := 0
	ast.PreorderStack(tree, nil, func(n ast.Node, stack []ast.Node) bool {
		f.note(fset, n)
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

func (f *fence) note(fset *token.FileSet, n ast.Node) {
	var names []*ast.Ident
	switch n := n.(type) {
	case *ast.SelectorExpr:
		if name, ok := n.X.(*ast.Ident); ok {
			f.Uses[name.Name] = append(f.Uses[name.Name], n.Sel.Name)
			f.Selections = append(f.Selections, selection{name.Name, n.Sel.Name, f.line(fset.Position(n.Sel.Pos()).Line)})
		}
	case *ast.ValueSpec:
		names = n.Names
	case *ast.FuncType:
		for _, param := range n.Params.List {
			names = append(names, param.Names...)
		}
	case *ast.RangeStmt:
		if name, ok := n.Value.(*ast.Ident); ok {
			names = append(names, name)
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
	file, _ := golang.Read([]byte(f.Source))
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
