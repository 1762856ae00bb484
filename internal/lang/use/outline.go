package use

import (
	"path"
	"slices"
	"strings"

	"audit/internal/lang/golang"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"
)

// Outline is what the tokens of an example tell, in any language of the lexer. It is
// too cheap to cache, and is there for examples that do not parse.
type Outline struct {
	Words     []string // each name that follows no dot, once
	Declared  []string // types, variables, and functions that have a body
	Overrides []string // those of the functions that stand in a class with a base
	Imports   []Imported
	Variables []Variable
	Accesses  []Access
	// IsOutput says that most lines have a number beside a name or number, as printed tables
	// do and code cannot, or that a line names a folder, or that it is one list as Python prints it.
	// A parser would take very long to find that out.
	IsOutput bool
}

// Imported is a name that an import binds; "*" stands for all.
type Imported struct {
	Name, From string
	Renamed    bool // the module has it under another name
}

// Variable is a name with the type or call from which it comes, as in "kit.NewClient".
type Variable struct {
	Name, Origin string
	Line         int
}

// Access is a name after a dot, with the name at which its chain starts.
type Access struct {
	Name, Root string
	Receiver   string // the name before the dot; "open()" for the result of a call
	Line       int
}

// maxReach is how many tokens an import, a header or a qualified name is searched through.
const maxReach = 400

var folderLine = pattern.Lazy(`(?m)^[ \t│├└─|+-]*[\w.-]+/[ \t]*(?:$|#)`)

// OutlineOf reads an example.
func OutlineOf(language syntax.Language, code string) Outline {
	o := outliner{tokens: tokenize(language, code), language: language, seen: map[string]bool{}}
	o.roots = make([]string, len(o.list))
	for at := range o.list {
		if o.isName(at) {
			o.name(at)
		}
		o.imports(at)
		o.declaration(at)
		o.track(at)
	}
	isValue := language == syntax.Python && o.text(0) == "[" && o.partner[0] == len(o.list)-1
	o.IsOutput = isValue || o.isTable() || folderLine().MatchString(code)
	return o.Outline
}

type outliner struct {
	Outline
	tokens
	language syntax.Language
	seen     map[string]bool
	roots    []string // for each token that ends a chain, the name at which that starts
	derived  bool     // the last class had a base
}

func (o *outliner) isTable() bool {
	lines, rows, lastRow := 0, 0, 0
	for at, token := range o.list {
		if at == 0 || o.line(at) != o.line(at-1) {
			if o.text(at) == ">" || o.text(at) == "In" {
				return false // a session, whose output is told from its code by the prompts
			}
			lines++
			continue
		}
		before := o.list[at-1]
		isOperand := before.Kind == lex.Ident || before.Kind == lex.Number
		if token.Kind == lex.Number && isOperand && before.End < token.Start && o.line(at) != lastRow {
			rows, lastRow = rows+1, o.line(at)
		}
	}
	return 2*rows > lines
}

// track carries the root of a chain past its brackets.
func (o *outliner) track(at int) {
	switch text := o.text(at); {
	case text == "(" || text == "[":
		if end := o.partner[at]; end > at && at > 0 {
			o.roots[end] = o.roots[at-1]
		}
	case at > 0 && (text == "?" || text == "!" || text == "await" && o.text(at-1) == "." || isDot(text)):
		o.roots[at] = o.roots[at-1]
	}
}

func (o *outliner) name(at int) {
	name := o.text(at)
	if isDot(o.text(at - 1)) {
		o.roots[at] = o.roots[at-1]
		access := Access{Name: name, Root: o.roots[at], Line: o.line(at)}
		if o.isName(at - 2) {
			access.Receiver = o.text(at - 2)
		} else if o.text(at-2) == ")" && o.isName(o.partner[at-2]-1) {
			access.Receiver = o.text(o.partner[at-2]-1) + "()"
		}
		o.Accesses = append(o.Accesses, access)
		return
	}
	o.roots[at] = name
	if !o.seen[name] {
		o.seen[name] = true
		o.Words = append(o.Words, name)
	}
	if origin := o.origin(at); origin != "" {
		o.Variables = append(o.Variables, Variable{name, origin, o.line(at)})
	}
}

// origin returns the type that the variable at a token is declared with, or the call that it is set to.
func (o *outliner) origin(at int) string {
	before, after := o.text(at-1), o.text(at+1)
	switch {
	case o.language == syntax.Java && o.isType(at-1) && slices.Contains([]string{"=", ";", ",", ")", ":"}, after):
		return before
	case before == "as" && o.text(at-2) == ")":
		return o.roots[at-2]
	case after == ":" && o.language != syntax.Go, o.language == syntax.Go && (before == "(" || before == "," || before == "var"):
		if after == ":" {
			at++
		}
		if name, end := o.qualified(at + 1); o.isType(end-1) && o.text(end) != "(" {
			return name
		}
	}
	if after == "," && o.list[at].First {
		at += 2 // as in "client, err :="
	}
	if o.text(at+1) != "=" && o.text(at+1) != ":=" || before == "(" || before == "," {
		return ""
	}
	if name, end := o.qualified(at + 2); slices.Contains([]string{"(", "{", "<"}, o.text(end)) {
		return name
	}
	return ""
}

func (o *outliner) isType(at int) bool { return o.isName(at) && Capitalised(o.text(at)) }

// qualified returns the dotted name that starts at a token, past any operator, and its end.
func (o *outliner) qualified(at int) (name string, end int) {
	for slices.Contains([]string{"await", "new", "&", "*", "mut"}, o.text(at)) {
		at++
	}
	var parts []string
	for ; o.isName(at) && len(parts) < maxReach; at += 2 {
		parts = append(parts, o.text(at))
		if !isDot(o.text(at + 1)) {
			return strings.Join(parts, "."), at + 1
		}
	}
	return strings.Join(parts, "."), at
}

func (o *outliner) declaration(at int) {
	switch o.text(at) {
	case "class", "impl":
		o.derived = o.text(at+2) == "(" || o.onLine(at, "extends", "implements", "for") > at
		if o.text(at) == "class" {
			o.declare(at + 1)
		}
	case "type", "struct", "interface", "enum", "trait", "record", "mod", "const", "let", "var", "val", "mut":
		isImported := o.text(at) == "type" && slices.Contains([]string{",", "}", "as", "from"}, o.text(at+2))
		if !isDot(o.text(at-1)) && o.text(at-1) != "&" && !isImported {
			o.declare(at + 1)
			o.declareElements(at + 1)
		}
	case "=", ":=":
		if at > 0 && o.list[at-1].First && o.depth[at] == 0 || o.text(at) == ":=" {
			o.declare(at - 1)
		}
	case "(":
		o.function(at)
	}
}

func (o *outliner) declare(at int) {
	if o.isName(at) {
		o.Declared = append(o.Declared, o.text(at))
	}
}

// declareElements notes the names in a script's pattern such as [count, setCount], which are the writer's.
func (o *outliner) declareElements(open int) {
	if o.text(open) != "[" || !o.language.IsScript() {
		return
	}
	for at := open + 1; at < min(o.partner[open], open+maxReach); at++ {
		o.declare(at)
	}
}

// function notes the function whose parameters open at a token. One with no body may be a quotation.
func (o *outliner) function(open int) {
	name, end := open-1, o.partner[open]
	if !o.isName(name) || end == 0 {
		return
	}
	var hasBody bool
	switch before := o.text(name - 1); {
	case before == "def" && o.language == syntax.Python:
		colon := o.onLine(end, ":")
		hasBody = colon > end && o.text(colon+1) != ""
	case before == "def":
		hasBody = true
	case slices.Contains([]string{"fn", "func", "function", "fun"}, before), before == ")" && o.language == syntax.Go:
		hasBody = o.onLine(end, "{") > end
	case o.language == syntax.Java || o.language.IsScript():
		hasBody = !isDot(before) && before != "new" && (o.text(end+1) == "{" || o.text(end+1) == "throws")
	}
	if !hasBody {
		return
	}
	o.declare(name)
	if o.derived && o.indented(name) {
		o.Overrides = append(o.Overrides, o.text(name))
	}
}

func (o *outliner) imports(at int) {
	switch word := o.text(at); {
	case isDot(o.text(at - 1)):
	case word == "import" && o.language == syntax.Python:
		o.pythonImport(at)
	case word == "import" && o.language == syntax.Go:
		o.goImport(at)
	case word == "import" && o.language.IsScript() && o.text(at+1) != "(" && o.text(at+1) != ".":
		if from := o.find(at+1, "from", ";", "import"); o.text(from) == "from" {
			o.bindAll(at+1, from, decl.Unquote(o.text(from+1)))
		}
	case word == "require" && o.text(at-1) == "=" && o.text(at+1) == "(":
		start := at - 2
		if o.text(start) == "}" {
			start = o.partner[start]
		}
		o.bindAll(start, at-1, decl.Unquote(o.text(at+2)))
	case word == "use" && o.language == syntax.Rust:
		o.bindAll(at+1, o.find(at, ";"), o.text(at+1))
	case word == "import" && (o.language == syntax.Java || o.language == syntax.Kotlin):
		if o.text(at+1) == "static" {
			at++
		}
		name, end := o.qualified(at + 1)
		o.bindAll(end-1, end+1, name)
	}
}

// bindAll notes the names between two tokens that no other name follows or replaces.
func (o *outliner) bindAll(from, to int, source string) {
	for at := from; at < to; at++ {
		after := o.text(at + 1)
		replaced := isDot(after) || after == "as" || after == ":" || o.text(at) == "as" || o.text(at) == "type"
		if (o.isName(at) || o.text(at) == "*") && !replaced {
			o.Imports = append(o.Imports, Imported{Name: o.text(at), From: source, Renamed: o.text(at-1) == "as" || o.text(at-1) == ":"})
		}
	}
}

func (o *outliner) pythonImport(at int) {
	end := max(o.lineEnd(at), o.partner[min(at+1, len(o.list)-1)])
	start := at - 1
	for at-start < maxReach && (o.isName(start) || strings.HasPrefix(o.text(start), ".")) && o.line(start) == o.line(at) {
		start--
	}
	if o.text(start) == "from" {
		o.bindAll(at+1, end, strings.TrimSpace(o.code[o.list[start].End:o.list[at].Start]))
		return
	}
	for next := at + 1; next < end && o.isName(next); next++ {
		name := o.text(next)
		module, after := o.qualified(next)
		if o.text(after) == "as" {
			name, after = o.text(after+1), after+2
		}
		o.Imports = append(o.Imports, Imported{Name: name, From: module})
		next = after
	}
}

func (o *outliner) goImport(at int) {
	end := max(o.lineEnd(at), o.partner[min(at+1, len(o.list)-1)])
	for next := at + 1; next < end; next++ {
		if o.list[next].Kind != lex.String {
			continue
		}
		spec := golang.Import{Path: path.Clean(decl.Unquote(o.text(next)))}
		if o.isName(next - 1) {
			spec.Name = o.text(next - 1)
		}
		o.Imports = append(o.Imports, Imported{Name: spec.Qualifier(), From: spec.Path})
	}
}
