package examples

import (
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"

	"audit/internal/syntax/tree"
)

// fence is an example, mended so that it parses, with its lines where they were.
type fence struct {
	root   tree.Node
	line   int          // the page's line for its first
	failed map[int]bool // lines of a session that end in a traceback

	// A fence may instead hold a bare signature, such as client.get(url: string).
	quote     *decl.Decl
	qualifier string
}

// gap stands for what an example leaves out.
const gap = "__"

var (
	looksLikePython = pattern.Lazy(`(?m)^\s*(?:>>> |from [\w.]+ import \w|import [\w.]+(?: as \w+)?$)`)
	looksLikeScript = pattern.Lazy(`(?m)^\s*(?:import .* from ['"]|(?:const|let|var) .*= require\(['"])`)
	prompt          = pattern.Lazy(`^\s*(?:>>>|\.\.\.|In \[\d+\]:|\.\.\.:)(?: |$)`)
	session         = pattern.Lazy(`(?m)^\s*(?:>>>|In \[\d+\]:) `)
	scriptGap       = pattern.Lazy(`(?:\.\.\.|…)([ \t]*(?:[,;)\]}\n]|//|/\*|$))`)
	pythonGap       = pattern.Lazy(`,\s*\.\.\.\s*\)`)
	bareSignature   = pattern.Lazy(`^\s*(?:export |declare |async |static |def |function )*((?:\w+\.)*)(\w+(?:<.*>)?\((?s:.*))`)
)

// parseCode returns the zero Node for code that is past the parser's limits.
func parseCode(lang syntax.Language, code string) tree.Node {
	root, _ := tree.Parse(lang, []byte(code))
	return root
}

func parsePython(b *document.Block) (fence, bool) {
	labelled := slices.Contains([]string{"python", "py", "python3", "py3", "pycon", "python-repl", "ipython", "ipython3", "doctest", "pyi"}, b.Lang)
	if !labelled && (b.Lang != "" || !looksLikePython().MatchString(b.Text)) && (b.Lang != "console" && b.Lang != "text" || !session().MatchString(b.Text)) {
		return fence{}, false
	}
	var f fence
	code := b.Text
	if session().MatchString(code) {
		code, f.failed = typed(code)
	}
	code = strings.ReplaceAll(dedent(code), "…", "...")
	// After a keyword argument, an ellipsis is no argument that Python would take.
	code = pythonGap().ReplaceAllStringFunc(code, func(tail string) string { return strings.Replace(tail, "...", "**"+gap, 1) })
	if f.root = parseCode(syntax.Python, code); f.root.Broken() {
		f.signature(code, func(header string) []decl.Decl {
			if root := parseCode(syntax.Python, "def "+strings.TrimRight(header, ": \n")+": ..."); !root.Broken() {
				return decl.Python(root).Members
			}
			return nil
		})
	}
	return f, true
}

// typed keeps what was typed in an interactive session, and finds the lines that failed.
func typed(transcript string) (code string, failed map[int]bool) {
	failed = map[int]bool{}
	lines, statement := strings.Split(transcript, "\n"), 0
	for i, line := range lines {
		lines[i] = ""
		if at := prompt().FindStringIndex(line); at != nil {
			lines[i] = line[at[1]:]
			if session().MatchString(line) {
				statement = i
			}
		} else if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word == "Traceback" || strings.HasSuffix(word, "Error:") {
			for ; statement < i; statement++ {
				failed[statement+1] = true
			}
		}
	}
	return strings.Join(lines, "\n"), failed
}

func dedent(code string) string {
	first := strings.TrimLeft(code, "\n")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	return strings.ReplaceAll("\n"+code, "\n"+indent, "\n")[1:]
}

func parseScript(b *document.Block) (fence, bool) {
	code := b.Text
	switch b.Lang {
	case "js", "javascript", "mjs", "cjs", "jsx", "ts", "typescript", "mts", "cts", "tsx", "node":
	case "vue", "svelte", "html":
		blanked, _ := lex.Scripts(syntax.Vue, []byte(code))
		code = string(blanked)
	default:
		if b.Lang != "" || !looksLikeScript().MatchString(code) {
			return fence{}, false
		}
	}
	code = scriptGap().ReplaceAllString(code, gap+"$1")
	f := fence{root: parseCode(syntax.TSX, code)}
	if !f.root.Broken() {
		return f, true
	}
	if root := parseCode(syntax.TypeScript, code); !root.Broken() {
		return fence{root: root}, true
	}
	f.signature(code, func(header string) []decl.Decl {
		if root := parseCode(syntax.TypeScript, "function "+header); !root.Broken() && root.FirstNamed().Is("function_signature") {
			return decl.ScriptDeclarations(root.FirstNamed())
		}
		return nil
	})
	return f, true
}

// signature reads code that does not parse as a function's header without its keyword.
func (f *fence) signature(code string, read func(header string) []decl.Decl) {
	if match := bareSignature().FindStringSubmatch(code); match != nil && !strings.HasPrefix(code, "\n") {
		if found := read(match[2]); len(found) == 1 {
			f.quote, f.qualifier = &found[0], strings.TrimSuffix(match[1], ".")
		}
	}
}

// madeUp returns the names that the examples may add to objects: those that they
// assign, declare as members or pass as strings, as to a plugin's decorate("name").
func madeUp(fences []fence) map[string]bool {
	names := map[string]bool{}
	for _, f := range fences {
		for n := range f.root.Descendants() {
			switch parent := n.Parent(); {
			case n.Is("string_fragment", "string_content") && parent.Parent().Is("arguments", "argument_list"),
				parent.FieldName() == "left" && parent.Parent().Is("assignment", "assignment_expression") && n.FieldName() != "object" && n.Named() && parent.Is("attribute", "member_expression"),
				n.FieldName() == "name" && parent.Is("property_signature", "method_signature", "interface_declaration") && isAugmentation(parent):
				names[n.Text()] = true
			}
		}
	}
	return names
}

func isAugmentation(n tree.Node) bool {
	for range 8 {
		if n = n.Parent(); n.Is("module") || n.Is("ambient_declaration") && n.Child("global").Exists() {
			return true
		}
	}
	return false
}
