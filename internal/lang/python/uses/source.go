// Package uses turns a Python example, or an interactive session, into uses.
package uses

import (
	"strings"

	"audit/internal/lang/python"
	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

var (
	prompt        = pattern.Lazy(`^\s*(?:(>>>|In \[\d+\]:)|\.\.\.:?)(?: |$)`)
	bareSignature = pattern.Lazy(`^[ \t]*(?:async |def )*((?:\w+\.)*)(\w+\((?s:.*))`)
)

// Read returns the uses of an example.
func Read(example string) use.Example {
	code, failed := typed(strings.ReplaceAll(example, "…", "..."))
	code = dedent(code)
	w := walker{Recorder: use.Parse(syntax.Python, example, "", code, "")}
	if w.Root.Broken() {
		if d, qualifier, ok := signature(code); ok {
			return use.Example{Uses: []use.Use{{Kind: use.Quote, Word: use.Word{Text: qualifier, Line: d.Line}, Decl: &d}}}
		}
	} else if isStub(w.Root) {
		w.quote(code)
	}
	w.eval(w.Root)
	read := w.Example()
	for i := range read.Uses {
		if failed[read.Uses[i].Line] {
			read.Uses[i].Flags |= use.Failing
		}
	}
	return read
}

// typed keeps what was typed in an interactive session, and finds the lines that failed.
// Of other code it drops only a notebook's magics and shell commands.
func typed(text string) (code string, failed map[int]bool) {
	lines := strings.Split(text, "\n")
	if !isSession(lines) {
		for i, line := range lines {
			if strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!") {
				lines[i] = ""
			}
		}
		return strings.Join(lines, "\n"), nil
	}
	failed = map[int]bool{}
	statement := 0
	for i, line := range lines {
		lines[i] = ""
		if match := prompt().FindStringSubmatch(line); match != nil {
			lines[i] = line[len(match[0]):]
			if match[1] != "" {
				statement = i
			}
			continue
		}
		if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word == "Traceback" || strings.HasSuffix(word, "Error:") {
			for ; statement < i; statement++ {
				failed[statement+1] = true
			}
		}
	}
	return strings.Join(lines, "\n"), failed
}

func isSession(lines []string) bool {
	for _, line := range lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ">>> ") || strings.HasPrefix(line, "In [") {
			return true
		}
	}
	return false
}

func dedent(code string) string {
	first := strings.TrimLeft(code, "\n")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	return strings.ReplaceAll("\n"+code, "\n"+indent, "\n")[1:]
}

// signature reads code that does not parse as a function's header, such as client.get(url: str).
func signature(code string) (d decl.Decl, qualifier string, ok bool) {
	match := bareSignature().FindStringSubmatch(code)
	if match == nil {
		return d, "", false
	}
	header := strings.ReplaceAll(strings.TrimRight(match[2], ": \n"), ", ...)", ", **_)")
	root, err := tree.Parse(syntax.Python, []byte("def "+header+": ..."))
	if err != nil || root.Broken() {
		return d, "", false
	}
	found := python.Read([]byte(root.Text())).Members
	if len(found) != 1 {
		return d, "", false
	}
	return found[0], strings.TrimSuffix(match[1], "."), true
}

// isStub reports whether code only declares, with nothing in the place of bodies.
func isStub(n tree.Node) bool {
	for child := range n.NamedChildren() {
		switch inner := child.FirstNamed(); child.Kind() {
		case "comment", "pass_statement", "decorator":
		case "function_definition", "class_definition":
			if !isStub(child.Field("body")) {
				return false
			}
		case "decorated_definition":
			if !isStub(child) {
				return false
			}
		case "expression_statement":
			isField := !n.Is("module") && inner.Field("type").Exists()
			if !isField && !inner.Is("ellipsis", "string") {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (w *walker) quote(code string) {
	w.shown = use.Shown
	for _, d := range python.Read([]byte(code)).Members {
		if d.Kind == decl.Type || d.Kind == decl.Function && len(d.Decorators) == 0 {
			w.Quote(d, "")
		}
	}
}
