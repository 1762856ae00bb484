package structural

import (
	"slices"
	"strings"

	"audit/internal/syntax/tree"
)

func firstChild(n tree.Node) tree.Node {
	for child := range n.Children() {
		return child
	}
	return tree.Node{}
}

// isToken reports whether the node is compared as text. In a literal, spaces count.
func isToken(n tree.Node) bool {
	return !firstChild(n).Exists() || isLiteral(n)
}

func isLiteral(n tree.Node) bool {
	kind := n.Kind()
	return n.Named() && (strings.Contains(kind, "string") || strings.HasPrefix(kind, "char") ||
		strings.HasPrefix(kind, "heredoc") || n.Is("regex", "template_literal_type", "text_block"))
}

// isBlock reports whether the node's children are statements or members.
func isBlock(n tree.Node) bool {
	kind := n.Kind()
	return !n.Parent().Exists() || strings.HasSuffix(kind, "block") || strings.HasSuffix(kind, "body") ||
		n.Is("compound_statement", "body_statement", "statements", "then", "declaration_list", "field_declaration_list",
			"switch_case", "expression_case", "default_case")
}

// isSuite reports whether the node is a block with no brackets, such as Python's.
func isSuite(n tree.Node) bool {
	return n.Is("block", "body_statement", "then") && !firstChild(n).Is("{")
}

// optional reports whether a pattern may leave the node out.
func optional(n tree.Node) bool {
	switch {
	case n.IsComment(), n.Start() == n.End(), n.Is("\n"):
		return true
	case n.Is(";"):
		return !n.Next().Exists() || isBlock(n.Parent())
	case n.Is(","):
		next := n.Next()
		for next.IsComment() {
			next = next.Next()
		}
		return nesting(next) < 0
	}
	return false
}

// nesting is 1 for an opening bracket, and -1 for a closing one.
func nesting(n tree.Node) int {
	switch {
	case n.Is("(", "[", "{"):
		return 1
	case n.Is(")", "]", "}"):
		return -1
	}
	return 0
}

// declares reports whether the node only looks like a call.
func declares(n tree.Node) bool {
	return n.Is("function_declarator", "method_elem", "method_spec", "method_signature")
}

// tokens appends the text of the node's tokens, without comments.
func tokens(list []string, n tree.Node) []string {
	if optional(n) {
		return list
	}
	if isToken(n) {
		return append(list, n.Text())
	}
	for child := range n.Children() {
		list = tokens(list, child)
	}
	return list
}

// same reports whether two captures are the same code, however it is laid out.
func same(a, b capture) bool { return slices.Equal(a.tokens(), b.tokens()) }
