package lang

import (
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Written is a type expression, taken apart one level deep.
type Written struct {
	Name string   // qualified as it is written, without pointers or references
	Args []string // the type arguments
}

// Names for the types that languages write with marks.
const (
	listName  = "List"  // T[], []T and [T]
	UnionName = "Union" // A | B
)

// ParseType takes a type expression apart. Of a union with null and one other type it gives the other.
func ParseType(language syntax.Language, expr string) Written {
	expr = bare(language, expr)
	if choices := SplitOutside(expr, '|'); len(choices) > 1 || strings.HasPrefix(expr, "|") {
		return union(language, choices)
	}
	if element, ok := strings.CutSuffix(expr, "[]"); ok {
		return Written{listName, []string{element}}
	}
	if element, ok := strings.CutPrefix(expr, "[]"); ok {
		return Written{listName, []string{element}}
	}
	brackets := "<>"
	if language == syntax.Python || language == syntax.Go {
		brackets = "[]"
	}
	open := strings.IndexByte(expr, brackets[0])
	if open <= 0 || closer(expr, open) != len(expr)-1 {
		return Written{Name: expr}
	}
	w := Written{Name: strings.TrimSpace(expr[:open])}
	for _, argument := range SplitOutside(expr[open+1:len(expr)-1], ',') {
		if lifetime := language == syntax.Rust && argument[0] == '\''; !lifetime {
			w.Args = append(w.Args, argument)
		}
	}
	if language == syntax.Python {
		return withoutQualifiers(w)
	}
	return w
}

// bare strips what makes no difference to a type's members: pointers, references, wildcards and quotes.
func bare(language syntax.Language, expr string) string {
	for {
		before := expr
		expr = strings.TrimSpace(expr)
		for _, prefix := range [...]string{"*", "&", "mut ", "readonly ", "? extends ", "? super "} {
			expr = strings.TrimPrefix(expr, prefix)
		}
		switch {
		case expr == "":
		case language == syntax.Rust && expr[0] == '\'':
			_, expr, _ = strings.Cut(expr, " ")
		case language == syntax.Python && strings.IndexAny(expr, `"'`) == 0 && closer(expr, 0) == len(expr)-1,
			expr[0] == '(' && closer(expr, 0) == len(expr)-1:
			expr = expr[1 : len(expr)-1]
		}
		if expr == before {
			return expr
		}
	}
}

// withoutQualifiers looks through the subscripts of Python's typing that stand for their first argument.
func withoutQualifiers(w Written) Written {
	switch decl.CalleeName(w.Name) {
	case "Optional", "Final", "ClassVar", "Annotated", "Required", "NotRequired", "ReadOnly":
		if len(w.Args) > 0 {
			return ParseType(syntax.Python, w.Args[0])
		}
	case UnionName:
		return union(syntax.Python, w.Args)
	}
	return w
}

func union(language syntax.Language, choices []string) Written {
	w := Written{Name: UnionName}
	for _, choice := range choices {
		if choice != "None" && choice != "null" && choice != "undefined" {
			w.Args = append(w.Args, choice)
		}
	}
	if len(w.Args) == 1 {
		return ParseType(language, w.Args[0])
	}
	return w
}

// SplitOutside cuts a type expression at the separators that no bracket or quote encloses.
// The parts are trimmed, and empty ones are left out.
func SplitOutside(expr string, separator byte) []string {
	var parts []string
	start := 0
	for i := 0; i <= len(expr); i++ {
		if i < len(expr) && expr[i] != separator {
			i = max(i, closer(expr, i))
			continue
		}
		if part := strings.TrimSpace(expr[start:i]); part != "" {
			parts = append(parts, part)
		}
		start = i + 1
	}
	return parts
}

// closer returns the offset of the partner of the bracket or quote at open, or -1.
func closer(expr string, open int) int {
	depth := 0
	for i := open; i < len(expr); i++ {
		switch c := expr[i]; c {
		case '"', '\'', '`':
			isLifetime := c == '\'' && i > 0 && (expr[i-1] == '<' || expr[i-1] == '&') && strings.Count(expr, "'")%2 == 1
			if length := strings.IndexByte(expr[i+1:], c); length >= 0 && !isLifetime {
				i += length + 1
			}
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}':
			depth--
		case '>':
			if isArrow := i > 0 && (expr[i-1] == '=' || expr[i-1] == '-'); !isArrow {
				depth--
			}
		}
		if depth <= 0 && i > open {
			return i
		} else if depth <= 0 {
			break
		}
	}
	return -1
}
