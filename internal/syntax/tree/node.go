package tree

import (
	"iter"
	"slices"

	"audit/internal/syntax"
)

type tree struct {
	*grammar
	text  []byte
	nodes []rawNode // in preorder
}

// Node is a node of a syntax tree, and is comparable. The zero Node stands for
// an absent one: it has no kind, text or relatives, so lookups can be chained.
type Node struct {
	tree  *tree
	index int32
}

var absent = rawNode{parent: -1, prev: -1}

func (n Node) raw() *rawNode {
	if n.tree == nil {
		return &absent
	}
	return &n.tree.nodes[n.index]
}

func (n Node) at(index int32) Node {
	if index < 0 {
		return Node{}
	}
	return Node{n.tree, index}
}

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.tree != nil }

// Kind returns the grammar's name for the node, such as "if_statement" or
// "ERROR". For a keyword or a mark it is the text, such as "if" or "&&".
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if symbol := int(n.raw().symbol); symbol < len(n.tree.kinds) {
		return n.tree.kinds[symbol]
	}
	return "ERROR"
}

// Is reports whether the node has one of the kinds.
func (n Node) Is(kinds ...string) bool { return slices.Contains(kinds, n.Kind()) }

// Named reports whether the node is more than a keyword or a mark.
func (n Node) Named() bool { return bool(n.raw().named) }

// Start returns the offset of the node's first byte.
func (n Node) Start() int { return int(n.raw().start) }

// End returns the offset after the node's last byte.
func (n Node) End() int { return int(n.raw().end) }

// Line returns the line on which the node starts, counted from 1.
func (n Node) Line() int { return int(n.raw().row) + 1 }

// EndLine returns the line on which the node ends.
func (n Node) EndLine() int { return int(n.raw().end_row) + 1 }

// Text returns the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return string(n.tree.text[n.Start():n.End()])
}

// FieldName returns the field of its parent that the node fills, if any.
func (n Node) FieldName() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.fields[n.raw().field]
}

// Parent returns the node that holds n.
func (n Node) Parent() Node { return n.at(int32(n.raw().parent)) }

// Prev returns the sibling before n, named or not.
func (n Node) Prev() Node { return n.at(int32(n.raw().prev)) }

// Next returns the sibling after n, named or not.
func (n Node) Next() Node {
	if after := n.raw().after; after < n.Parent().raw().after {
		return n.at(int32(after))
	}
	return Node{}
}

// Children yields the children in order, keywords and marks included.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, int32(n.raw().after); i < end; i = int32(n.tree.nodes[i].after) {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// NamedChildren yields the named children in order, comments included.
func (n Node) NamedChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Children() {
			if child.Named() && !yield(child) {
				return
			}
		}
	}
}

// Descendants yields all that is below n, each node before its children.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, int32(n.raw().after); i < end; i++ {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Field returns the first child that fills the field.
func (n Node) Field(name string) Node {
	return n.first(func(child Node) bool { return child.FieldName() == name })
}

// Child returns the first child that has one of the kinds.
func (n Node) Child(kinds ...string) Node {
	return n.first(func(child Node) bool { return child.Is(kinds...) })
}

// FirstNamed returns the first named child that is not a comment.
func (n Node) FirstNamed() Node {
	return n.first(func(child Node) bool { return child.Named() && !child.IsComment() })
}

// IsComment reports whether the node is a comment, in any of the grammars.
func (n Node) IsComment() bool {
	return n.Is("comment", "line_comment", "block_comment", "multiline_comment")
}

func (n Node) first(match func(Node) bool) Node {
	for child := range n.Children() {
		if match(child) {
			return child
		}
	}
	return Node{}
}

// Broken reports whether the node is or holds a syntax error. The grammars also
// flag some valid code that is newer than they are, such as `export type *`.
func (n Node) Broken() bool { return bool(n.raw().broken) }

// ErrorLine returns the line of the first syntax error in n, or 0 if it has none.
func (n Node) ErrorLine() int {
	line := 0
	for ; n.Broken(); n = n.first(Node.Broken) {
		line = n.Line()
	}
	return line
}

// Column returns the column at which the node starts, in bytes from 1, or 0 if that is unknown.
func (n Node) Column() int {
	if n.tree == nil {
		return 0
	}
	return syntax.Column(n.tree.text, n.Start())
}

// Reads reports whether the node's source is text, without copying it.
func (n Node) Reads(text string) bool {
	return n.tree != nil && string(n.tree.text[n.Start():n.End()]) == text
}

// ShowText makes all of n's tree show text in place of what was parsed, which has the same length.
func (n Node) ShowText(text []byte) {
	if n.tree != nil {
		n.tree.text = text
	}
}

// TextUpTo returns the node's source before an offset.
func (n Node) TextUpTo(end int) string {
	if n.tree == nil {
		return ""
	}
	return string(n.tree.text[n.Start():end])
}
