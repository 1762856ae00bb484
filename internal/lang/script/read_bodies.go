package script

import (
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/nodes"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"
	"audit/internal/syntax/tree"
)

// Outline is what a JavaScript or TypeScript file declares. TypeScript says nearly all
// of that in its signatures, so most of its bodies are left Unread.
var Outline = index.Tracked(index.Fact[decl.Decl]{Name: "script-decls", Compute: func(f *index.File) (decl.Decl, error) {
	return readFile(f, f.Language != syntax.JavaScript)
}})

// withBodies is [Outline] with every body read that parses.
var withBodies = index.Tracked(index.Fact[decl.Decl]{Name: "script-bodies", Compute: func(f *index.File) (decl.Decl, error) {
	return readFile(f, false)
}})

func readFile(f *index.File, skipBodies bool) (decl.Decl, error) {
	list := tokens.Of(f.Language, f.Text())
	bodies := functionBodies(list)
	var blank []int
	for _, open := range bodies {
		if skipBodies && !shapesOwner(list, open) && !isConstructor(list, open) {
			blank = append(blank, open)
		}
	}
	root, err := nodes.ParseWithout(Parse, f.Language, list, blank)
	if root.Broken() && len(blank) < len(bodies) {
		root, err = nodes.ParseWithout(Parse, f.Language, list, append(blank, unparsable(f.Language, list, bodies)...))
	}
	if err != nil {
		return decl.Decl{}, nodes.Skipping(err)
	}
	return Read(root), nil
}

// unparsable returns the bodies that have a syntax error of their own.
func unparsable(language syntax.Language, list *tokens.List, bodies []int) []int {
	return slices.DeleteFunc(slices.Clone(bodies), func(open int) bool {
		alone := "async function* f() " + list.Slice(tokens.Span{Start: open, End: list.Next(open)})
		root, err := Parse(language, []byte(alone))
		return err == nil && !root.Broken()
	})
}

// functionBodies returns the opening braces of the outermost functions.
func functionBodies(list *tokens.List) []int {
	var bodies []int
	for i := 0; i < len(list.Tokens); i++ {
		open := -1
		switch {
		case list.Is(i, "class") && list.IsIdent(i+1):
			i = list.Find(tokens.Span{Start: i, End: len(list.Tokens)}, "{") // past extends mixin(Base)
		case list.Is(i, "=>") && holdsStatements(list, i+1):
			open = i + 1
		case list.Is(i, "(") && !list.Is(i-1, "if", "for", "while", "switch", "catch", "with", "await"):
			open = bodyAfter(list, list.Next(i))
		}
		if list.Is(open, "{") && list.Closed(open) {
			bodies, i = append(bodies, open), list.Next(open)-1
		}
	}
	return bodies
}

// bodyAfter returns the position at which a body would open, given that after a list of parameters.
func bodyAfter(list *tokens.List, i int) int {
	if !list.Is(i, ":") {
		return i
	}
	const longestType = 200 // tokens
	angles := 0
	for end := i + longestType; i < end; i = list.Next(i) {
		endsType := list.At(i-1).Kind != lex.Punct && !list.Is(i-1, "is", "extends", "keyof", "readonly") ||
			list.Is(i-1, ">", "]", ")", "}")
		switch {
		case list.Is(i, "<"):
			angles++
		case list.Is(i, ">"):
			angles--
		case angles > 0:
		case list.Is(i, "{") && endsType:
			return i
		case list.Is(i, ";", ",", "=", "=>"), list.Nesting(i) < 0, endsType && list.At(i).First && list.IsWord(i):
			return -1
		}
	}
	return -1
}

// holdsStatements tells the block after an arrow from the object type that may stand there too.
func holdsStatements(list *tokens.List, open int) bool {
	if !list.Is(open, "{") {
		return false
	}
	for i, end := open+1, list.Next(open); i < end; i = list.Next(i) {
		declaresOrLeaves := list.Is(i, "const", "let", "var", "return", "throw", "await", "try") &&
			!list.Is(i+1, ":", "?", "(", "<")
		if declaresOrLeaves || list.Is(i, "if", "for", "switch") && list.Is(i+1, "(") {
			return true
		}
	}
	return false
}

// shapesOwner reports whether a body may add members or parameters that no signature shows.
func shapesOwner(list *tokens.List, open int) bool {
	for i, end := open, list.Next(open); i < end; i++ {
		switch {
		case list.Is(i, "arguments", "exports") && !list.Is(i-1, "."), list.Reads(i, "prototype", ".") && list.Is(i+3, "="):
			return true
		case list.Reads(i, "(", "this", ",") && addsMembers(list.Text(i-1)) && !list.Is(i-1, "call", "apply"):
			return true
		case list.Reads(i, "this", "as") || list.Reads(i, "this", "["):
			return true
		case list.Reads(i, "Object", ".") && addsMembers(list.Text(i+2)) && list.IsIdent(i+4):
			return true
		}
	}
	return false
}

// isUnread reports whether a body was blank to the parser.
func isUnread(body tree.Node) bool {
	return body.Is("statement_block") && body.End()-body.Start() > len("{ }") && !body.Child("{").Next().Named() &&
		strings.Trim(body.Text(), "{} \t\n") != ""
}

// unreadThisMembers returns the members that a body which was not parsed assigns to this.
func unreadThisMembers(body tree.Node) []decl.Decl {
	source := body.Text()
	if !strings.Contains(source, "this.") {
		return nil
	}
	var members []decl.Decl
	list := tokens.Of(syntax.TSX, []byte(source))
	for i := range list.Tokens {
		if list.Reads(i, "this", ".") && list.Is(i+3, "=", "??=", "||=") {
			name, line := list.Text(i+2), body.Line()+list.Line(i)-1
			members = append(members, decl.Decl{
				Name: name, Kind: decl.Field, Line: line, EndLine: line, Signature: "this." + name,
				Public: !strings.HasPrefix(name, "_"), Late: true,
			})
		}
	}
	return members
}

// WithBody finds the function again, in its file as that is read with all bodies.
func (r *rules) WithBody(function *symbol) *symbol {
	if !function.Unread && function.Name != "constructor" || function.Language == syntax.JavaScript {
		return function
	}
	return r.Make(dynamic.Key{Of: function, Text: "body"}, func() []decl.Decl {
		whole := *function.Decl
		if twin, ok := twinOf(withBodies.Of(r.Index.File(function.Path)), function); ok {
			whole = twin
		}
		whole.Unread = false
		return []decl.Decl{whole}
	})[0]
}

func twinOf(scope decl.Decl, function *symbol) (decl.Decl, bool) {
	for _, inner := range [...][]decl.Decl{scope.Members, scope.Locals} {
		for _, d := range inner {
			if d.Line == function.Line && d.Kind == function.Kind && d.Signature == function.Signature {
				return d, true
			}
			if twin, ok := twinOf(d, function); ok {
				return twin, true
			}
		}
	}
	return decl.Decl{}, false
}

// hasUnreadMethod reports whether a class has a body, unseen by the parser, that may read more of the keys.
func hasUnreadMethod(class tree.Node, keys decl.Decl) bool {
	if len(keys.Members) == 0 || !class.Is("class_body") {
		return false
	}
	for method := range class.NamedChildren() {
		if isUnread(method.Field("body")) {
			return true
		}
	}
	return false
}

// isConstructor reports whether a body is a constructor's, which says what the fields start as.
func isConstructor(list *tokens.List, open int) bool {
	if !list.Is(open-1, ")") {
		return false
	}
	before := open - 1
	for depth := -1; depth < 0 && before > 0; depth += list.Nesting(before) {
		before--
	}
	return list.Is(before-1, "constructor")
}
