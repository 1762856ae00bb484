package python

import (
	"slices"
	"strings"
	"unicode"

	"audit/internal/lang/imports"
	"audit/internal/syntax"
)

// Summarise says how a file is tied to others.
func Summarise(language syntax.Language, source []byte) imports.Summary {
	r := importReader{imports.NewReader(language, source)}
	r.readPython()
	return r.Finish()
}

type importReader struct{ *imports.Reader }

func (r importReader) readPython() {
	for i := 0; i < len(r.Tokens); {
		end := r.Next(i)
		for end < len(r.Tokens) && !r.startsStatement(end) {
			end = r.Next(end)
		}
		r.pythonStatement(i, end)
		i = end
	}
	r.pythonReferences()
}

// startsStatement reports whether a statement starts at i, which is outside any
// bracket. After a colon on the same line, only an import is of interest.
func (r importReader) startsStatement(i int) bool {
	return r.At(i).First || r.Is(i-1, ";") || r.Is(i-1, ":") && r.Is(i, "import", "from")
}

func (r importReader) pythonStatement(i, end int) {
	start := r.At(i).Start
	top := start == 0 || r.Source[start-1] == '\n'
	var mode imports.Mode
	if !top {
		mode = imports.Lazy
	}
	switch {
	case r.IsString(i) && end == i+1:
		r.Cast(i, end, imports.Ignored)
	case r.Is(i, "import"):
		r.pythonImport(i+1, end, mode)
		r.Cast(i, end, imports.Header)
	case r.Is(i, "from"):
		r.pythonFrom(i+1, end, mode)
		r.Cast(i, end, imports.Header)
	case top:
		r.pythonDeclaration(r.Skip(i, "async"), end)
	}
}

func (r importReader) pythonDeclaration(i, end int) {
	switch {
	case r.Is(i, "def", "class"):
		r.Declare(i + 1)
		r.Traits |= imports.Behaviour
		for j := i + 3; r.Is(i, "class") && j < end; j = r.Next(j) {
			if r.IsIdent(j) && r.Is(j+1, ",", ")", "[") {
				r.Bases = append(r.Bases, r.Text(j))
			}
		}
	case r.Is(i, "if") && r.Is(i+1, "__name__"):
		r.Traits |= imports.Program
	case r.Is(i, "__all__"):
		r.Traits |= imports.Exported
		r.Cast(i, end, imports.Header)
	case r.Is(i+1, "=", ":"):
		r.Declare(i)
	}
}

// dotted reads the name of a module, which may start with dots.
func (r importReader) dotted(i, end int) (string, int) {
	var name strings.Builder
	for ; i < end && (r.IsIdent(i) || r.Is(i, ".", "..", "...")); i++ {
		name.WriteString(r.Text(i))
	}
	return name.String(), i
}

func (r importReader) pythonImport(i, end int, mode imports.Mode) {
	for ; i < end; i++ {
		var module string
		if module, i = r.dotted(i, end); module == "" {
			return
		}
		as, _, _ := strings.Cut(module, ".")
		if r.Is(i, "as") {
			as, i = r.Text(i+1), i+2
		}
		r.Add(i-1, module, mode, imports.Name{Name: "*", As: as})
	}
}

func (r importReader) pythonFrom(start, end int, mode imports.Mode) {
	module, i := r.dotted(start, end)
	var names []imports.Name
	for i < end {
		if !r.IsIdent(i) && !r.Is(i, "*") {
			i++
			continue
		}
		var name imports.Name
		name, i = r.Aliased(i)
		names = append(names, name)
	}
	r.Add(start, module, mode, names...)
}

// pythonReferences tells re-exports, which the file itself never uses, from other
// imports, and notes the modules that strings name, as in "app.tasks:run".
func (r importReader) pythonReferences() {
	used := r.Names()
	for i, imp := range r.Imports {
		if !slices.ContainsFunc(imp.Names, func(n imports.Name) bool { return used[n.As] }) {
			r.Imports[i].Mode |= imports.Reexport
		}
	}
	for i := range r.Tokens {
		if !r.IsString(i) || r.Roles[i] != imports.Body {
			continue
		}
		module, _, _ := strings.Cut(r.Unquote(i), ":")
		if dot := strings.LastIndexByte(module, '.'); dot > 0 && !strings.ContainsFunc(module, outsideModuleName) {
			r.Add(i, module[:dot], imports.Lazy, imports.Name{Name: module[dot+1:]})
		}
	}
}

func outsideModuleName(c rune) bool {
	return c != '.' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
}
