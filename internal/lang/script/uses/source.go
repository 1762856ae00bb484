// Package uses turns a JavaScript or TypeScript example into uses.
package uses

import (
	"strings"

	"audit/internal/lang/script"
	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"
	"audit/internal/syntax/tree"
)

var bareSignature = pattern.Lazy(`^[ \t]*(?:export |declare |async |static |function )*((?:\w+\.)*)(\w+(?:<.*>)?\((?s:.*))`)

// Read returns the uses of an example. Of a component, it reads the script blocks.
func Read(language syntax.Language, example string) use.Example {
	blanked, _ := lex.Scripts(language, []byte(example))
	code := use.FillGaps(syntax.TSX, string(blanked))
	parsed := use.Parse(syntax.TSX, example, "", code, "")
	if parsed.Root.Broken() {
		if d, qualifier, ok := signature(code); ok {
			return use.Example{Uses: []use.Use{{Kind: use.Quote, Word: use.Word{Text: qualifier, Line: d.Line}, Decl: &d}}}
		}
		parsed = reparse(parsed, language, example, code)
	}
	w := walker{Recorder: parsed}
	w.block(w.Root)
	return w.Example()
}

var (
	// How the inside of an object, a whole object and the inside of a class begin.
	opensProperty = pattern.Lazy(`^(?:\s|//.*)*(?:\w+|'[^']*'|"[^"]*")\s*:`)
	opensObject   = pattern.Lazy(`^(?:\s|//.*)*\{`)
	opensMethod   = pattern.Lazy(`^(?:\s|//.*)*(?:@|(?:(?:async|static|public|private|protected) )*\w+ ?\(.*\{)`)
)

// reparse tries the other things that code may be, as far as its beginning suggests them:
// a part of an object or class, or TypeScript that clashes with JSX.
func reparse(first *use.Recorder, language syntax.Language, example, code string) *use.Recorder {
	var before, after string
	switch {
	case opensProperty().MatchString(code):
		before, after = "({\n", "})"
	case opensObject().MatchString(code):
		before, after = "(\n", ")"
	case opensMethod().MatchString(code):
		before, after = "(class {\n", "})"
	case language == syntax.JavaScript || !strings.Contains(code, "<"):
		return first
	}
	if r := use.Parse(syntax.TypeScript, example, before, code, after); !r.Root.Broken() {
		return r
	}
	return first
}

// signature reads code that does not parse as a function's header, such as client.get(url: string).
func signature(code string) (d decl.Decl, qualifier string, ok bool) {
	match := bareSignature().FindStringSubmatch(code)
	if match == nil {
		return d, "", false
	}
	root, err := tree.Parse(syntax.TypeScript, []byte("function "+match[2]))
	if err != nil || root.Broken() || !root.FirstNamed().Is("function_signature") {
		return d, "", false
	}
	found := script.Declarations(root.FirstNamed())
	if len(found) != 1 {
		return d, "", false
	}
	return found[0], strings.TrimSuffix(match[1], "."), true
}

// jsdocTag matches a tag whose type is a name, perhaps from a module: @param {import('kit').Reply} reply.
var jsdocTag = pattern.Lazy(`@(type|satisfies|param)\s+\{(?:import\(['"]([^'"]+)['"]\)\.)?(\w+)(?:<[^}]*>)?\}[ \t]*(\w*)`)

// documentedType returns the type that the JSDoc comment above a statement gives to its
// parameter of that name or, with no name, to its value.
func (w *walker) documentedType(n tree.Node, parameter string) use.Ref {
	// As in export const f = (parameter) => {}.
	const maxNesting = 5
	for i := 0; i < maxNesting && !n.Prev().IsComment() && !n.Parent().Is("program", "statement_block", "arguments"); i++ {
		n = n.Parent()
	}
	comment := n.Prev()
	if !comment.IsComment() {
		return use.Unknown
	}
	text := comment.Text()
	for _, at := range jsdocTag().FindAllStringSubmatchIndex(text, -1) {
		isParameter := text[at[2]:at[3]] == "param"
		if isParameter != (parameter != "") || isParameter && text[at[8]:at[9]] != parameter {
			continue
		}
		line := w.Place(comment).Line + strings.Count(text[:at[0]], "\n")
		name := use.Word{Text: text[at[6]:at[7]], Line: line}
		if at[4] < 0 {
			return w.Add(use.Use{Kind: use.Name, Word: name, Flags: use.AsType})
		}
		module := w.Add(use.Use{Kind: use.Import, Word: use.Word{Text: text[at[4]:at[5]], Line: line}, Flags: use.Importing})
		return w.On(module, use.Use{Kind: use.Member, Word: name, Noun: "export", Flags: use.Importing})
	}
	return use.Unknown
}
