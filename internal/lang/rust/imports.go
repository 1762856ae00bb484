package rust

import (
	"slices"
	"strings"

	"audit/internal/lang/imports"
	"audit/internal/syntax"
)

// Summarise says how a file is tied to others.
func Summarise(language syntax.Language, source []byte) imports.Summary {
	r := importReader{imports.NewReader(language, source)}
	r.readRust()
	return r.Finish()
}

type importReader struct{ *imports.Reader }

// maxRustPath bounds the segments of a path, and so the depth of a use tree.
const maxRustPath = 32

func (r importReader) readRust() {
	r.MatchArms = true
	r.rustItems(0, len(r.Tokens), "")
	seen := map[string]bool{}
	for i := 0; i < len(r.Tokens); i++ {
		switch {
		case r.Roles[i] != imports.Body:
		case r.Is(i, "use") && !r.Is(i+1, "<"): // within a function
			i = r.rustUse(i+1, nil, 0)
		case r.IsWord(i) && r.Is(i+1, "::") && !r.Is(i-1, "::"):
			if segments, _ := r.rustPath(i, nil); !seen[strings.Join(segments, "::")] {
				seen[strings.Join(segments, "::")] = true
				r.Add(i, strings.Join(segments, "::"), 0)
			}
		}
	}
	r.Uses = r.NameWords()
}

// rustItems reads the items of a file, or of the inline module at the given path.
func (r importReader) rustItems(i, limit int, within string) {
	for i < limit {
		start := i
		var mode imports.Mode
		var test bool
		for ; r.Is(i, "#"); i = r.Next(r.Skip(i+1, "!")) {
			test = test || r.Is(i+2, "test") || r.Is(i+2, "cfg") && r.Is(i+4, "test")
			mode |= r.rustAttribute(i)
		}
		end := i
		for end < limit && !r.Is(end, ";", "{") {
			end = r.Next(end)
		}
		end = r.Skip(r.Next(end), ";")
		if test {
			if r.Cast(start, end, imports.Ignored); r.Is(i, "mod", "fn") {
				r.Traits |= imports.Tested
			}
		} else if r.rustItem(i, end, mode, within) {
			r.Cast(start, end, imports.Header)
		}
		i = end
	}
}

func (r importReader) rustAttribute(i int) imports.Mode {
	switch {
	case r.Is(i+1, "!") && r.Is(i+3, "cfg"):
		r.Traits |= imports.Conditional
	case r.Is(i+2, "macro_export", "no_mangle", "proc_macro", "proc_macro_derive", "proc_macro_attribute"):
		r.Traits |= imports.Pinned
	case r.Is(i+2, "cfg", "cfg_attr", "path", "macro_use"):
		return imports.Lazy
	}
	return 0
}

// rustItem reads one item, and reports whether it is an import.
func (r importReader) rustItem(i, end int, mode imports.Mode, within string) bool {
	visible := r.Is(i, "pub")
	if visible {
		if i++; r.Is(i, "(") {
			i = r.Next(i)
		} else {
			mode |= imports.Public
		}
	}
	switch {
	case r.Is(i, "use"):
		if visible {
			mode |= imports.Reexport
		}
		r.rustUse(i+1, nil, mode)
		return true
	case r.Is(i, "mod") && r.Is(i+2, ";"):
		r.Add(i, within+r.Text(i+1), mode|imports.Mount)
		return true
	case r.Is(i, "mod") && strings.Count(within, "/") < maxRustPath:
		r.rustItems(i+3, end-1, within+r.Text(i+1)+"/")
	default:
		r.rustDeclaration(i, end, visible)
	}
	return false
}

func (r importReader) rustDeclaration(i, end int, visible bool) {
	name := r.Skip(i, "async", "unsafe", "const", "static", "mut", "fn", "struct", "enum", "union", "trait", "type")
	if r.Is(name-1, "fn") || r.Is(name, "impl") {
		r.Traits |= imports.Behaviour
	}
	switch {
	case r.Is(name, "impl"):
		for j := name; j < end; j = r.Next(j) {
			if r.Is(j, "for") && r.IsIdent(j-1) && !r.Is(j-1, "Default", "Display", "Debug", "Drop", "Clone", "Deref", "Error") {
				r.Bases = append(r.Bases, r.Text(j-1))
			}
		}
	case r.Is(name, "macro_rules"):
		r.Declare(name + 2)
	case r.Is(name, "main"):
		r.Traits |= imports.Program
	case visible:
		r.Declare(name)
	}
}

// rustPath appends the segments of a::b::c to prefix, and returns the position after them.
func (r importReader) rustPath(i int, prefix []string) ([]string, int) {
	segments := slices.Clip(prefix)
	for i = r.Skip(i, "::"); r.IsWord(i) && len(segments) < maxRustPath; i += 2 {
		if len(segments) == 0 || !r.Is(i, "self") {
			segments = append(segments, r.Text(i))
		}
		if !r.Is(i+1, "::") {
			return segments, i + 1
		}
	}
	return segments, i
}

// rustUse adds an import for each leaf of a use tree, and returns the position after it.
func (r importReader) rustUse(start int, prefix []string, mode imports.Mode) int {
	segments, i := r.rustPath(start, prefix)
	switch from := strings.Join(segments, "::"); {
	case r.Is(i, "{") && (len(segments) > len(prefix) || r.Is(start-1, "use")):
		for i++; i < len(r.Tokens) && !r.Is(i, "}", ";"); {
			i = r.Skip(max(r.rustUse(i, segments, mode), i+1), ",")
		}
		return i + 1
	case from == "":
	case r.Is(i, "*"):
		r.Add(start, from, mode, imports.Name{Name: "*", As: "*"})
		return i + 1
	case r.Is(i, "as"):
		r.Add(start, from, mode, imports.Name{Name: segments[len(segments)-1], As: r.Text(i + 1)})
		return i + 2
	default:
		r.Add(start, from, mode, imports.Name{Name: segments[len(segments)-1], As: segments[len(segments)-1]})
	}
	return i
}
