package cli

import (
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/literal"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

// Constants holds the expression of each constant of a file.
type Constants map[string]string

// Define records a constant. One that is defined twice has no value.
func (c Constants) Define(name, expr string) {
	if _, twice := c[name]; twice {
		expr = ""
	}
	c[name] = expr
}

// Fold evaluates an expression. It gives null for one that cannot be known.
func (c Constants) Fold(language syntax.Language, expr string) lang.Value {
	value, ok := literal.Of(language, expr, func(name string) string { return c[name] })
	if !ok {
		return lang.Value{}
	}
	return value
}

// Reader is what the readers that walk a tree-sitter tree have in common.
type Reader struct {
	File
	Operands map[string]bool // the parsers, by variable, that take an operand
	Groups   map[string]int  // those that have subcommands, and the line that says so

	language  syntax.Language
	constants Constants // the file's names in capitals
}

// Walk parses the text and visits each node.
func (r *Reader) Walk(language syntax.Language, text []byte, visit func(tree.Node)) (File, error) {
	root, err := tree.Parse(language, text)
	if err != nil {
		return File{Habits: OpenFlags | OpenCommands}, err
	}
	r.language, r.constants = language, Constants{}
	r.Operands, r.Groups = map[string]bool{}, map[string]int{}
	for n := range root.Descendants() {
		r.define(n)
	}
	for n := range root.Descendants() {
		visit(n)
	}
	r.addRoot()
	return r.File, nil
}

func (r *Reader) define(n tree.Node) {
	var name, value tree.Node
	switch n.Kind() {
	case "assignment":
		name, value = n.Field("left"), n.Field("right")
	case "variable_declarator", "const_item":
		name, value = n.Field("name"), n.Field("value")
	default:
		return
	}
	if name.Text() == strings.ToUpper(name.Text()) {
		r.constants.Define(name.Text(), value.Text())
	}
}

// addRoot records that the program needs a subcommand, if each parser that has
// subcommands takes nothing else.
func (r *Reader) addRoot() {
	root := Command{Root: true, Group: true}
	for parser, line := range r.Groups {
		root.Group = root.Group && !r.Operands[parser]
		if root.Line == 0 || line < root.Line {
			root.Line = line
		}
	}
	if root.Line > 0 {
		r.Commands = append(r.Commands, root)
	}
}

// Value returns what an expression comes to, or null.
func (r *Reader) Value(n tree.Node) lang.Value { return r.constants.Fold(r.language, n.Text()) }

// Text returns the content of a string literal, or of a constant that is one.
func (r *Reader) Text(n tree.Node) (string, bool) {
	if n.Is("string", "template_string", "string_literal", "char_literal") {
		computed := n.Child("interpolation", "template_substitution").Exists()
		return strings.Trim(strings.TrimLeft(n.Text(), "rfbu"), "\"'`"), !computed
	}
	value := r.Value(n)
	return value.Text, value.Kind == lang.String
}

// Texts returns the strings in a literal or a list. If some cannot be known, the file takes up the habit.
func (r *Reader) Texts(n tree.Node, unknown Habits) []string {
	if n.Is("reference_expression") {
		n = n.Field("value")
	}
	elements := []tree.Node{n}
	if n.Is("list", "tuple", "array", "array_expression", "token_tree", "element_value_array_initializer") {
		elements = Items(n)
	}
	var texts []string
	for _, element := range elements {
		if text, ok := r.Text(element); ok {
			texts = append(texts, text)
		} else if element.Exists() && !element.Is("none") {
			r.Habits |= unknown
		}
	}
	return texts
}

// Items returns the named children of n, without comments.
func Items(n tree.Node) []tree.Node {
	var list []tree.Node
	for child := range n.NamedChildren() {
		if !child.IsComment() {
			list = append(list, child)
		}
	}
	return list
}

// Enclosing returns the nearest node above n that is of one of the kinds, or the absent node.
func Enclosing(n tree.Node, kinds ...string) tree.Node {
	n = n.Parent()
	for n.Exists() && !n.Is(kinds...) {
		n = n.Parent()
	}
	return n
}

// Call is one call in a chain such as a.b(x).c(y), in JavaScript or Rust.
type Call struct {
	tree.Node
	Method   string
	Receiver tree.Node
	Args     []tree.Node
}

// CallOf takes a call apart. Any other node gives the zero Call.
func CallOf(n tree.Node) Call {
	if !n.Is("call_expression") {
		return Call{}
	}
	function := n.Field("function")
	call := Call{Node: n, Args: Items(n.Field("arguments"))}
	switch function.Kind() {
	case "member_expression":
		call.Method, call.Receiver = function.Field("property").Text(), function.Field("object")
	case "field_expression":
		call.Method, call.Receiver = function.Field("field").Text(), function.Field("value")
	case "identifier", "scoped_identifier":
		call.Method = function.Text()
	}
	return call
}

// Arg returns an argument, or the absent node.
func (c Call) Arg(i int) tree.Node {
	if i < 0 || i >= len(c.Args) {
		return tree.Node{}
	}
	return c.Args[i]
}

// Line returns the line of the call itself, not of the start of its chain.
func (c Call) Line() int { return c.Field("arguments").Line() }

// ChainAfter returns the calls that are chained to n, in order.
func ChainAfter(n tree.Node) []Call {
	var chain []Call
	for {
		next := CallOf(n.Parent().Parent())
		if !next.Exists() || next.Receiver != n {
			return chain
		}
		chain, n = append(chain, next), next.Node
	}
}
