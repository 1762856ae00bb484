package funcs

import (
	"cmp"
	"strings"

	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

// outlineTree reduces source in any language but Go to its blocks.
func outlineTree(lang syntax.Language, text []byte) (outline, error) {
	root, err := tree.Parse(lang, text)
	o := outline{file: new(Block), errorLine: root.ErrorLine()}
	w := walker{dialect: dialectOf(lang), block: o.file, fn: new(Function)}
	w.children(root)
	if w.lenient && root.Broken() {
		o.errorLine = lostFlow(root)
	}
	return o, err
}

// lostFlow returns the line of the first syntax error that swallows control flow, or 0.
func lostFlow(n tree.Node) int {
	if swallowsFlow(n) {
		return n.Line()
	}
	for child := range n.Children() {
		if !child.Broken() {
			continue
		}
		if line := lostFlow(child); line > 0 {
			return line
		}
	}
	return 0
}

func swallowsFlow(n tree.Node) bool {
	return n.Is("ERROR") && n.Child("if", "else", "for", "while", "switch", "when", "catch").Exists()
}

// walker adds what it visits to one block.
type walker struct {
	*dialect
	block    *Block
	fn       *Function
	scope    string // the names of the types and functions around
	test     bool
	inSwitch bool
}

func (w walker) children(n tree.Node) {
	for child := range n.NamedChildren() {
		w.visit(child)
	}
}

func (w walker) visit(n tree.Node) {
	switch w.roles[n.Kind()] {
	case function:
		w.function(n, declaredName(n))
	case closure:
		w.function(n, boundName(n))
	case scope:
		w.scope, w.test = qualify(w.scope, scopeName(n)), w.test || isRustTest(n)
		w.children(n)
	case statements:
		w.statements(n)
	case binary:
		w.binary(n)
	case unparsed:
		w.fn.Partial = w.fn.Partial || swallowsFlow(n)
		w.children(n)
	case opaque:
	default:
		w.flow(n)
	}
}

func (w walker) flow(n tree.Node) {
	switch w.roles[n.Kind()] {
	case ifBlock:
		w.branch(If, n)
	case ternary:
		w.control(Ternary, n)
	case loop:
		w.control(Loop, n)
	case switchBlock:
		w.inSwitch = true
		w.control(Switch, n)
	case arm:
		w.open(armKind(isDefault(n)), n).children(n)
	case catch:
		w.open(Catch, n).children(n)
	case filter:
		w.children(n)
		w.open(Filter, n)
	case jump:
		if n.Is("goto_statement") || n.Child(w.labels...).Exists() {
			w.open(Jump, n)
		}
		w.children(n)
	default:
		w.children(n)
	}
}

func (w walker) open(kind Kind, n tree.Node) walker {
	w.block = w.block.add(kind, n.Line(), n.EndLine())
	return w
}

func (w walker) statements(n tree.Node) {
	for child := range n.NamedChildren() {
		if !w.inSwitch && !child.IsComment() {
			w.fn.Statements++
		}
		w.visit(child)
	}
}

func (w walker) control(kind Kind, n tree.Node) {
	inner := w.open(kind, n)
	for child := range n.NamedChildren() {
		inner.part(child)
	}
}

// part visits a child of a control structure.
func (w walker) part(n tree.Node) {
	from := len(w.block.Inner)
	w.visit(n)
	if w.isHead(n) {
		markHead(w.block.Inner[from:])
	}
}

// branch adds an if or an else-if, and after it those that it leads to.
func (w walker) branch(kind Kind, n tree.Node) {
	inner := w.open(kind, n)
	inner.block.Last = kind == If && isLast(n)
	afterElse := false
	for child := range n.Children() {
		switch role := w.roles[child.Kind()]; {
		case !child.Named():
			afterElse = child.Is("else")
		case child.IsComment():
		case role == elseIf:
			w.branch(ElseIf, child)
		case role == elseBlock || afterElse:
			w.otherwise(child)
		default:
			inner.part(child)
			inner.block.EndLine = max(child.EndLine(), n.Line())
		}
	}
}

// otherwise adds what follows an else, which may be the next if of a chain.
func (w walker) otherwise(n tree.Node) {
	next := n
	if n.Is("else_clause", "control_structure_body") {
		next = n.FirstNamed()
	}
	if w.roles[next.Kind()] == ifBlock {
		w.branch(ElseIf, next)
	} else {
		w.open(Else, n).visit(n)
	}
}

// isLast reports whether no statement follows n in its body.
func isLast(n tree.Node) bool {
	if n.Parent().Is("expression_statement") {
		n = n.Parent()
	}
	for n = n.Next(); n.Exists(); n = n.Next() {
		if n.Named() && !n.IsComment() {
			return false
		}
	}
	return true
}

func isDefault(arm tree.Node) bool {
	if cmp.Or(arm.Child("switch_label"), arm).Child("default", "discard").Exists() || arm.Is("when_entry") && arm.Child("else").Exists() {
		return true
	}
	pattern := arm.Child("match_pattern", "case_pattern")
	return pattern.End() == pattern.Start()+1 && pattern.Text() == "_"
}

// logical returns "&&" or "||" for such an operator however it is spelled, or else "".
func logical(operator tree.Node) string {
	switch operator.Kind() {
	case "&&", "and":
		return "&&"
	case "||", "or":
		return "||"
	}
	return ""
}

func (w walker) isLogical(n tree.Node) bool {
	return w.roles[n.Kind()] == binary && n.Child("&&", "||", "and", "or").Exists()
}

func (w walker) binary(n tree.Node) {
	if !w.isLogical(n) {
		w.children(n)
		return
	}
	inner := w.open(Logic, n)
	last := inner.logic(n, &operators{block: inner.block})
	// Showing an element if a flag is set, or falling back on a literal, is one
	// idea to the reader and not a condition to work through.
	fallback := n.Child("||", "or").Exists() && isLiteral(last)
	if fallback || strings.HasPrefix(last.Kind(), "jsx_") {
		inner.block.Own--
	}
}

// logic counts the operators of n in source order, and returns the last operand.
func (w walker) logic(n tree.Node, ops *operators) (last tree.Node) {
	for n.Is("parenthesized_expression") && n.FirstNamed().Exists() {
		n = n.FirstNamed()
	}
	if !w.isLogical(n) {
		w.visit(n)
		return n
	}
	for child := range n.Children() {
		if operator := logical(child); operator != "" {
			ops.count(operator)
		} else if child.Named() && !child.IsComment() {
			last = w.logic(child, ops)
		}
	}
	return last
}

func isLiteral(n tree.Node) bool {
	return n.Is("string", "template_string", "number", "integer", "float", "null", "undefined", "none", "nil",
		"array", "object", "list", "dictionary", "tuple", "hash", "simple_symbol")
}

// function adds a function. One with no name is called after its surroundings.
func (w walker) function(n tree.Node, id identity) {
	body := bodyOf(n)
	if !body.Exists() {
		return
	}
	fn := &Function{alone: id.name != "", Test: w.test || isRustTest(n), body: body.Start(), end: n.End(), EndLine: n.EndLine()}
	if !fn.alone {
		id = identity{anonymousName(n), n}
	}
	fn.Name, fn.Line, fn.start = qualify(w.scope, id.name), id.at.Line(), id.at.Start()
	fn.Params, fn.Optional = countParams(paramsOf(n))
	fn.Imposed = isImposed(n, id.name)
	inner := walker{dialect: w.dialect, block: w.block.addFunction(fn), fn: fn, scope: fn.Name, test: fn.Test}
	inner.visit(body)
}
