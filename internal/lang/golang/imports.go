package golang

import (
	"bytes"
	"go/token"
	"slices"

	"audit/internal/lang/imports"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Summarise says how a file is tied to others.
func Summarise(language syntax.Language, source []byte) imports.Summary {
	r := importReader{imports.NewReader(language, source)}
	r.readGo()
	return r.Finish()
}

type importReader struct{ *imports.Reader }

// ImportPaths returns the paths that a Go file imports, at a fraction of the cost of [Summarise].
func ImportPaths(src []byte) imports.Words {
	// Imports precede every other declaration.
	for _, start := range []string{"\nfunc ", "\ntype ", "\nvar ", "\nconst "} {
		if i := bytes.Index(src, []byte(start)); i >= 0 && bytes.Count(src[:i], []byte("/*")) == bytes.Count(src[:i], []byte("*/")) {
			src = src[:i]
		}
	}
	r := importReader{imports.NewReader(syntax.Go, src)}
	defer r.Close()
	r.goHeader()
	paths := map[string]bool{}
	for _, imp := range r.Imports {
		paths[imp.From] = true
	}
	return imports.WordsOf(paths)
}

type goMethod struct{ receiver, name string }

func (r importReader) readGo() {
	var methods []goMethod
	for i := r.goHeader(); i < len(r.Tokens); i = r.Next(i) {
		switch {
		case r.Is(i, "type", "var", "const"):
			r.goSpecs(i + 1)
		case !r.Is(i, "func") || !r.At(i).First:
		case r.Is(i+1, "("):
			methods = append(methods, r.goMethod(i+1))
			r.Traits |= imports.Behaviour
		case r.Is(i+1, "init"):
			r.Traits |= imports.Pinned
		case r.Is(i+1, "main"):
			r.Traits |= imports.Program
		default:
			r.Declare(i + 1)
			r.Traits |= imports.Behaviour
		}
	}
	r.goSurface(methods)
	r.goDirectives()
	r.Uses = r.NameWords()
}

// goSurface adds the methods that are reached without naming anything in this file.
func (r importReader) goSurface(methods []goMethod) {
	own := map[string]bool{}
	for _, name := range r.Declares {
		own[name] = true
	}
	members := r.fieldNames()
	exported := slices.ContainsFunc(r.Declares, token.IsExported)
	for _, m := range methods {
		switch {
		case !own[m.receiver]:
			r.Declares = append(r.Declares, "."+m.name)
			exported = exported || token.IsExported(m.name)
		case !slices.Contains([]string{"String", "Error"}, m.name):
			r.Bases = append(r.Bases, m.name) // Go's types implement by having the same methods
			members["."+m.name] = true
		}
	}
	r.Members = imports.WordsOf(members)
	if exported {
		r.Traits |= imports.Exported
	}
}

// fieldNames returns the fields of the structs outside functions, each as ".name".
func (r importReader) fieldNames() map[string]bool {
	names := map[string]bool{}
	for i := 0; i < len(r.Tokens); i++ {
		if !r.Is(i, "{") {
			continue
		}
		end := r.Next(i)
		for j := i + 1; r.Is(i-1, "struct") && j < end; j = r.Next(j) {
			if r.IsIdent(j) && (r.At(j).First || r.Is(j-1, "{", ",", ";")) {
				names["."+r.Text(j)] = true
			}
		}
		i = end - 1
	}
	return names
}

func (r importReader) goDirectives() {
	preamble := r.Source[:r.At(0).Start]
	if bytes.Contains(preamble, []byte("//go:build ")) || bytes.Contains(preamble, []byte("// +build ")) {
		r.Traits |= imports.Conditional
	}
	// A search stops at each first byte of what it seeks, and a slash is rarer than a line end.
	if !bytes.Contains(r.Source, []byte("/go:")) && !bytes.Contains(r.Source, []byte("xport ")) {
		return
	}
	for _, directive := range []string{"\n//go:embed ", "\n//go:linkname ", "\n//go:generate ", "\n//export "} {
		if bytes.Contains(r.Source, []byte(directive)) {
			r.Traits |= imports.Pinned
		}
	}
}

// goHeader reads the package clause and the imports, and returns the position after them.
func (r importReader) goHeader() int {
	if !r.Is(0, "package") {
		return 0
	}
	if r.Is(1, "main") {
		r.Traits |= imports.MainPackage
	}
	i := r.Skip(2, ";")
	for ; r.Is(i, "import"); i = r.Skip(i, ";") {
		end := r.Next(i + 1)
		if r.IsIdent(i+1) || r.Is(i+1, ".") {
			end++
		}
		for ; i < end; i++ {
			r.goImport(i)
		}
	}
	return r.Cast(0, i, imports.Header)
}

func (r importReader) goImport(i int) {
	switch {
	case !r.IsString(i):
	case r.Is(i, `"C"`):
		r.Traits |= imports.Conditional
	case r.Is(i-1, "_"):
		r.Add(i, r.Unquote(i), imports.Effect)
	default:
		r.Add(i, r.Unquote(i), 0)
	}
}

// goSpecs declares the names after type, var or const, grouped or not.
func (r importReader) goSpecs(i int) {
	if !r.Is(i, "(") {
		r.goNames(i)
		return
	}
	for j, end := i+1, r.Next(i); j < end; j = r.Next(j) {
		if j == i+1 || r.Is(j-1, ";") || r.At(j).First && (r.At(j-1).Kind != lex.Punct || r.Nesting(j-1) < 0) {
			r.goNames(j)
		}
	}
}

func (r importReader) goNames(i int) {
	for r.Declare(i); r.IsIdent(i) && r.Is(i+1, ","); i += 2 {
		r.Declare(i + 2)
	}
}

func (r importReader) goMethod(open int) goMethod {
	end := r.Next(open)
	m := goMethod{name: r.Text(end)}
	for i := open + 1; i < end; i = r.Next(i) {
		if r.IsIdent(i) {
			m.receiver = r.Text(i)
		}
	}
	return m
}
