package nodes

import (
	"bytes"

	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Parser is a grammar's way to a syntax tree.
type Parser func(syntax.Language, []byte) (tree.Node, error)

// ParseWithout parses the source of a list with the insides of some of its braces
// blank. That is faster, and syntax in there which the grammar lacks costs no
// declaration. The nodes still show the real text, so a body can be read from tokens.
func ParseWithout(parse Parser, language syntax.Language, list *tokens.List, braces []int) (tree.Node, error) {
	blanked := bytes.Clone(list.Source)
	for _, open := range braces {
		inside := blanked[list.At(open).End:list.At(list.Next(open)-1).Start]
		for i, c := range inside {
			if c != '\n' {
				inside[i] = ' '
			}
		}
	}
	root, err := parse(language, blanked)
	root.ShowText(list.Source)
	return root, err
}

// Assignments returns the statements receiver.name = value at the top level of a
// body in braces, as fields. The receiver may be left out.
func Assignments(language syntax.Language, body tree.Node, receiver string) []decl.Decl {
	const longest = 2 << 10 // a longer body is no setter or plain constructor
	if body.End()-body.Start() > longest {
		return nil
	}
	list := tokens.Of(language, []byte(body.Text()))
	var fields []decl.Decl
	for s := range list.Split(list.Inside(0), ";") {
		for block := list.Find(s, "{"); list.Is(s.Start, "if", "else") && block < s.End; block = list.Find(s, "{") {
			s.Start = list.Next(block) // no semicolon ends a check that comes first
		}
		name := s.Start
		if list.Reads(name, receiver, ".") {
			name += 2
		}
		if list.IsIdent(name) && list.Is(name+1, "=") {
			fields = append(fields, decl.Decl{
				Name: list.Text(name), Kind: decl.Field, Line: body.Line() + list.Line(name) - 1,
				Value: list.Slice(tokens.Span{Start: name + 2, End: s.End}), Signature: Brief(list.Slice(s)),
			})
		}
	}
	return fields
}
