package ownerless

import (
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/intern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// kind is the sort of thing that a name is declared as.
type kind uint8

const (
	value kind = iota + 1 // a field, constant or variable
	function
	typeName
)

// declaration is a public name that a file introduces.
type declaration struct {
	_    struct{} `cbor:",toarray"`
	Name string
	Line int
	Kind kind
	// Member says that it is reached through an object, as a method is.
	Member bool
}

// declarationsFact goes by tokens, so that it is cheap and serves every language. A
// name that it overlooks is merely never proposed.
var declarationsFact = index.TrackedList(index.Fact[[]declaration]{
	Name: "public-names",
	Compute: func(f *index.File) ([]declaration, error) {
		return declarationsIn(f.Language, f.Text()), nil
	},
}, func(d declaration) string { return d.Name })

func declarationsIn(language syntax.Language, code []byte) []declaration {
	buffer := lex.Borrow(language, code)
	defer buffer.Release()
	t := tokens{intern.View(code), buffer.Tokens}
	var all []declaration
	seen := map[string]bool{}
	start := 0 // the first token of the line
	var body pythonBody
	for i, token := range t.list {
		if token.First {
			start = i
			body.enter(t, i)
		}
		name := t.text(i)
		if language == syntax.Ruby && strings.HasPrefix(t.text(start), "attr_") && strings.HasPrefix(name, ":") {
			all = append(all, declaration{Name: name[1:], Line: int(token.Line), Kind: value})
		}
		if language == syntax.Python && body.inside && t.text(i-2) != "self" {
			continue
		}
		if token.Kind != lex.Ident || !isLetter(name[0]) || language == syntax.Go && !isCapitalised(name) || seen[name] {
			continue
		}
		if k := t.declares(language, start, i); k != 0 && !t.hasAny(start, i, "private") {
			seen[name] = true
			all = append(all, declaration{Name: name, Line: int(token.Line), Kind: k, Member: t.isMember(language, start, i)})
		}
	}
	for i := range all {
		all[i].Name = strings.Clone(all[i].Name) // or it would keep its whole file alive
	}
	return all
}

// pythonBody follows whether the lines of a Python file are in a function, whose names are local.
type pythonBody struct {
	indent int // of the function's first line
	open   bool
	inside bool
}

func (b *pythonBody) enter(t tokens, start int) {
	if t.text(start) == ")" {
		return // it ends the parameters
	}
	indent := t.indentOf(start)
	b.inside = b.open && indent > b.indent
	if !b.inside {
		b.open = t.text(start) == "def" || t.text(start) == "async"
		b.indent = indent
	}
}

// maxModifiers is how many tokens can precede a declared name on its line. It bounds the work on minified code.
const maxModifiers = 24

func (t tokens) hasAny(from, to int, words ...string) bool {
	for i := max(from, to-maxModifiers); i < to; i++ {
		if slices.Contains(words, t.text(i)) {
			return true
		}
	}
	return false
}

// declares returns what the name at i is declared as, or zero if it is only used.
func (t tokens) declares(language syntax.Language, start, i int) kind {
	before, after := t.text(i-1), t.text(i+1)
	if i == start {
		before = ""
	}
	switch before {
	case "def", "fn", "fun", "func", "function":
		if after == "." { // Ruby's def self.name
			return 0
		}
		return function
	case "class", "struct", "enum", "trait", "interface", "record", "module", "object", "type":
		if t.hasAny(start, i, "import", "{") || after == "," {
			return 0
		}
		return typeName
	case "const", "let", "var", "val":
		if t.indentOf(start) == 0 || t.hasAny(start, i, "pub", "public") || language == syntax.Kotlin {
			return value
		}
		return 0
	case ".":
		return t.declaresMember(language, start, i)
	}
	switch {
	case language == syntax.Go:
		return t.declaresInGo(start, i)
	case language == syntax.Python && i == start && (after == ":" || after == "="):
		if t.text(i-1) != "," && t.text(i-1) != "(" || after == ":" { // and no argument of a call
			return value
		}
	case language == syntax.Rust && after == ":" && (before == "pub" || i == start):
		return value
	case language.IsScript():
		return t.declaresInScript(start, i)
	case language == syntax.Java, language == syntax.CSharp, language == syntax.C, language == syntax.CPP:
		return t.declaresAfterType(start, i)
	}
	return 0
}

// isMember goes by indentation. Java imports what is static, and other languages call methods with no receiver.
func (t tokens) isMember(language syntax.Language, start, i int) bool {
	switch {
	case language == syntax.Go:
		return t.text(i-1) == ")"
	case language == syntax.Java, language == syntax.Python, language.IsScript():
		return t.indentOf(start) > 0 && !t.hasAny(start, i, "static", "export", "function", "class")
	}
	return false
}

// indentOf returns the number of blanks before a token.
func (t tokens) indentOf(i int) int {
	before := t.code[:t.list[i].Start]
	return len(before) - len(strings.TrimRight(before, " \t"))
}

// declaresMember reads "self.name =", "Type.prototype.name =" and Ruby's "def self.name".
func (t tokens) declaresMember(language syntax.Language, start, i int) kind {
	switch owner := t.text(i - 2); {
	case language == syntax.Ruby && t.text(start) == "def" && i == start+3:
		return function
	case t.text(i+1) == "=" && slices.Contains([]string{"self", "this", "prototype", "exports"}, owner):
		return value
	}
	return 0
}

func (t tokens) declaresInGo(start, i int) kind {
	after := t.text(i + 1)
	switch {
	case t.text(start) == "func" && t.text(i-1) == ")" && after == "(":
		return function
	case i != start && t.text(i-2) != "struct" || i+1 == len(t.list) || t.list[i+1].First:
		return 0
	case t.isName(i + 1), slices.Contains([]string{"=", "*", "[", "func", "map", "chan", "struct", "interface"}, after):
		return value
	}
	return 0
}

func (t tokens) declaresInScript(start, i int) kind {
	for j := start; j < i; j++ {
		if !slices.Contains([]string{"public", "protected", "static", "async", "readonly", "abstract", "get", "set"}, t.text(j)) {
			return 0
		}
	}
	switch t.text(i + 1) {
	case ":", "?":
		return value
	case "<":
		return function
	case "(":
		if next := t.text(t.afterBrackets(i + 1)); next == "{" || next == ":" {
			return function
		}
	}
	return 0
}

// maxParameters is how many tokens a list of parameters is searched through.
const maxParameters = 200

// afterBrackets returns the position after the bracket that closes the one at open.
func (t tokens) afterBrackets(open int) int {
	depth := 0
	for i := open; i < min(len(t.list), open+maxParameters); i++ {
		switch t.list[i].Code {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(t.list)
}

// declaresAfterType reads the languages in which a name follows its type.
func (t tokens) declaresAfterType(start, i int) kind {
	before := t.text(i - 1)
	followsType := t.isName(i-1) || t.list[max(i-1, 0)].Kind == lex.Keyword || slices.Contains([]string{">", "]", "*", "?"}, before)
	if i == start || !followsType || t.hasAny(start, i, "=", "(", "new", "return", "throw", "await", "else") {
		return 0
	}
	switch t.text(i + 1) {
	case "(":
		return function
	case "=", ";", "{", "=>":
		if t.hasAny(start, i, "public") {
			return value
		}
	}
	return 0
}
