package script

import (
	"strings"

	"audit/internal/lang/imports"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Summarise says how a file is tied to others.
func Summarise(language syntax.Language, source []byte) imports.Summary {
	r := importReader{imports.NewReader(language, source)}
	r.readScript()
	return r.Finish()
}

type importReader struct{ *imports.Reader }

func (r importReader) readScript() {
	if r.IsString(0) && r.Unquote(0) != "use strict" && strings.HasPrefix(r.Unquote(0), "use ") {
		r.Traits |= imports.Pinned // "use client" and its kin draw a boundary around the file
	}
	for i, depth := 0, 0; i < len(r.Tokens); {
		end := r.scriptStatement(i, depth)
		if end == i {
			depth = max(depth+r.Nesting(i), 0)
			end++
		}
		i = end
	}
	r.findLateReexports()
}

// scriptStatement reads what starts at i. It returns the position after it if it
// is an import, and otherwise i.
func (r importReader) scriptStatement(i, depth int) int {
	if r.At(i).Code == '<' && r.Is(i+1, "/") || r.At(i).Code == '/' && r.Is(i+1, ">") {
		r.Traits |= imports.Markup
	}
	switch string(r.At(i).Text(r.Source)) {
	case "import":
		return r.scriptImport(i)
	case "export":
		return r.scriptExport(i)
	case "require":
		r.scriptRequire(i, depth)
	case "URL", "Worker", "resolve", "mock":
		if r.Is(i+1, "(") && r.IsString(i+2) && strings.HasPrefix(r.Unquote(i+2), ".") {
			r.Add(i, r.Unquote(i+2), imports.Lazy)
		}
	case "exports":
		r.commonExports(i + 1)
	case "extends", "implements":
		if depth == 0 && r.IsIdent(i+1) && r.Is(i-2, "class", "extends", "interface") {
			r.Bases = append(r.Bases, r.Text(i+1))
		}
	case "function", "class", "=>":
		r.Traits |= imports.Behaviour
	case "declare":
		if r.Is(i+1, "global", "module") {
			r.Traits |= imports.Pinned
		}
	}
	return i
}

func (r importReader) scriptImport(i int) int {
	switch {
	case r.At(i).Kind != lex.Keyword:
		return i
	case r.Is(i+1, "(") && r.IsString(i+2):
		r.Add(i, r.Unquote(i+2), imports.Lazy)
		return i
	case r.IsString(i + 1):
		r.Add(i, r.Unquote(i+1), imports.Effect)
		return r.Cast(i, r.Skip(i+2, ";"), imports.Header)
	}
	return r.scriptClause(i, 0)
}

// scriptClause reads the names and source that follow import or export at i.
func (r importReader) scriptClause(i int, mode imports.Mode) int {
	var names []imports.Name
	for j, braced := i+1, false; ; {
		switch {
		case r.Is(j, "from") && r.IsString(j+1):
			r.Add(i, r.Unquote(j+1), mode, names...)
			return r.Cast(i, r.Skip(j+2, ";"), imports.Header)
		case r.Is(j, "{", "}", ","), r.Is(j, "type") && !r.Is(j+1, ",", "}", "as", "from"):
			braced = braced || r.Is(j, "{")
			j++
		case r.Is(j, "import", "export"), !r.IsWord(j) && !r.Is(j, "*"):
			return i
		default:
			var name imports.Name
			if name, j = r.Aliased(j); !braced && name.Name != "*" {
				name.Name = "default"
			}
			names = append(names, name)
		}
	}
}

func (r importReader) scriptExport(i int) int {
	if r.At(i).Kind != lex.Keyword {
		return i
	}
	if j := r.Skip(i+1, "type"); r.Is(j, "*", "{") {
		end := r.scriptClause(i, imports.Reexport)
		if end == i {
			r.declareList(j, false)
		}
		return end
	}
	if r.Is(i+1, "default", "=") {
		r.Declares = append(r.Declares, "default")
		return i
	}
	j := r.Skip(i+1, "declare", "abstract", "async", "function", "*", "class", "const", "let", "var", "enum", "interface", "type", "namespace")
	if r.Declare(j); r.Is(j, "{", "[") {
		r.declareList(j, false)
	}
	return i
}

// declareList declares the names in a list of exports or, for keys, in an object.
func (r importReader) declareList(open int, keys bool) {
	for j := open + 1; j < len(r.Tokens) && r.Nesting(j) >= 0 && !r.Is(j, "export", "exports"); j++ {
		if r.Nesting(j) > 0 {
			return // going on would read nested lists again and again
		}
		if r.IsWord(j) && (keys && r.Is(j-1, "{", ",") || !keys && r.Is(j+1, ",", "}", "]")) {
			r.Declares = append(r.Declares, r.Text(j))
		}
	}
}

// commonExports reads what follows the word exports in CommonJS.
func (r importReader) commonExports(i int) {
	switch {
	case r.Is(i, ".") && r.Is(i+2, "="):
		r.Declare(i + 1)
	case r.Is(i, "=") && r.Is(i+1, "{"):
		r.declareList(i+1, true)
	case r.Is(i, "="):
		r.Declares = append(r.Declares, "default")
	}
}

func (r importReader) scriptRequire(i, depth int) {
	if !r.Is(i+1, "(") || !r.IsString(i+2) {
		return
	}
	from := r.Unquote(i + 2)
	switch {
	case r.Is(i-1, "=") && r.Is(i-2, "exports"), r.Is(i-1, "...") && depth == 1:
		r.Add(i, from, imports.Reexport, imports.Name{Name: "*", As: "*"})
	case r.Is(i-1, "=") && r.Is(i-4, "exports"), r.Is(i-1, ":") && r.Is(i-3, "{", ",") && depth == 1:
		r.Add(i, from, imports.Reexport, imports.Name{Name: "*", As: r.Text(i - 2)})
	case depth > 0 || r.Is(i-1, "?", ":"):
		r.Add(i, from, imports.Lazy)
	case r.At(i).First && !r.Is(i-1, "="):
		r.Add(i, from, imports.Effect)
	case r.Is(i-1, "="):
		start, names := r.requireBinding(i - 2)
		r.Add(i, from, 0, names...)
		r.Cast(start, r.Skip(i+4, ";"), imports.Header)
	default:
		r.Add(i, from, 0)
	}
}

// requireBinding reads backwards from the end of "const name" or "const {a, b: c}".
func (r importReader) requireBinding(end int) (start int, names []imports.Name) {
	if !r.Is(end, "}") {
		return max(end-1, 0), []imports.Name{{Name: "*", As: r.Text(end)}}
	}
	for start = end - 1; start > 0 && r.Nesting(start) == 0; start-- {
		if r.IsIdent(start) && r.Is(start-1, "{", ",") {
			name := imports.Name{Name: r.Text(start), As: r.Text(start)}
			if r.Is(start+1, ":") {
				name.As = r.Text(start + 2)
			}
			names = append(names, name)
		}
	}
	return max(start-1, 0), names
}

// findLateReexports notes the names that are imported first and exported further down.
func (r importReader) findLateReexports() {
	exported := map[string]bool{}
	for _, name := range r.Declares {
		exported[name] = true
	}
	for _, imp := range r.Imports {
		for _, name := range imp.Names {
			if imp.Mode == 0 && exported[name.As] {
				r.Imports = append(r.Imports, imports.Import{From: imp.From, Names: []imports.Name{name}, Line: imp.Line, Mode: imports.Reexport})
			}
		}
	}
}
