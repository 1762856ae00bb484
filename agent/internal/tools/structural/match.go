package structural

import (
	"errors"
	"slices"
	"strings"

	"audit/internal/syntax/tree"
)

// stepsPerByte bounds backtracking, so that a search is linear in the size of the file.
const stepsPerByte = 200

var errCostly = errors.New("the pattern can be tried here in too many ways; use fewer $$$")

// span is a range of bytes.
type span struct{ start, end int }

// capture is what a hole stands for: the siblings from first to last, or a literal's content.
type capture struct {
	span
	name        string
	first, last tree.Node
	content     string
}

func (c capture) tokens() (list []string) {
	for n := c.first; n.Exists(); n = n.Next() {
		if list = tokens(list, n); n == c.last {
			break
		}
	}
	return append(list, c.content)
}

type match struct {
	span
	line     int
	captures []capture
}

// find returns the matches below root in order, each before those inside it.
func find(root tree.Node, query, kind string) ([]match, error) {
	var found []match
	m := matcher{steps: stepsPerByte * (root.End() + maxPatternBytes)}
	seen := map[span]bool{}
	for n := range root.Descendants() {
		if !n.Named() || optional(n) || kind != n.Kind() && (kind != "" || declares(n)) {
			continue
		}
		m.root, m.open, m.captures = n, isBlock(n.Parent()), nil
		matched := m.match(n, query, n.Start())
		if m.steps < 0 {
			return nil, errCostly
		}
		if s := (span{n.Start(), m.end}); matched && s.end > s.start && !seen[s] {
			seen[s] = true
			found = append(found, match{s, n.Line(), m.captures})
		}
	}
	return found, nil
}

// matcher lays a pattern over one node. Each method takes the next node that is
// not yet covered, what is left of the pattern, and where the covered text ends.
type matcher struct {
	root     tree.Node
	open     bool // the root is a statement, so the pattern may go on to the next ones
	captures []capture
	end      int
	steps    int
}

// after returns the node that follows n, as far as a match can reach.
func (m *matcher) after(n tree.Node) tree.Node {
	for ; n.Parent() != m.root.Parent(); n = n.Parent() {
		if next := n.Next(); next.Exists() {
			return next
		}
	}
	if next := n.Next(); m.open && nesting(next) == 0 {
		return next
	}
	return tree.Node{}
}

// between reports whether all that comes before n is whole statements, or the whole root.
func (m *matcher) between(n tree.Node) bool {
	return !n.Exists() || n != m.root && n.Parent() == m.root.Parent()
}

func (m *matcher) match(n tree.Node, query string, end int) bool {
	if m.steps--; m.steps < 0 {
		return false
	}
	query = trimSpace(query)
	if query == "" && m.between(n) {
		m.end = end
		return true
	}
	h, rest := cutHole(query)
	switch {
	case h.many() && m.many(n, h, rest, end):
		return true
	case m.lenient(n, query, end):
		return true
	case !n.Exists():
		return false
	case h != "" && !h.many() && fills(n, rest) && m.bind(whole(h, n, n), m.after(n), rest, n.End()):
		return true
	case optional(n):
		rest, written := cutToken(query, n.Kind())
		return written && !n.Named() && m.match(m.after(n), rest, n.End()) || m.match(m.after(n), query, end)
	case isToken(n):
		return h == "" && m.token(n, query)
	}
	return (!h.many() || isBlock(n)) && m.match(firstChild(n), query, end)
}

// fills reports whether a hole can stand for the node. In `$A;` it leaves out the semicolon.
func fills(n tree.Node, rest string) bool {
	return n.Named() && !optional(n) && (!n.Is("expression_statement") || !strings.HasPrefix(rest, ";"))
}

// lenient lets the code lack a mark that the pattern has: a statement's semicolon,
// a comma at the end of a list, or one before a run that is empty.
func (m *matcher) lenient(n tree.Node, query string, end int) bool {
	if rest, ok := strings.CutPrefix(query, ";"); ok && !n.Is(";") {
		return (m.open && m.between(n) || n.Exists() && isBlock(n.Parent())) && m.match(n, rest, end)
	}
	rest, ok := strings.CutPrefix(query, ",")
	return ok && nesting(n) < 0 && m.match(n, rest, end)
}

func (m *matcher) token(n tree.Node, query string) bool {
	text := n.Text()
	if rest, ok := cutToken(query, text); ok {
		return m.match(m.after(n), rest, n.End())
	}
	if !isLiteral(n) || len(text) < 2 || !strings.HasPrefix(query, text[:1]) {
		return false
	}
	// "$NAME" is any string in these quotes.
	h, rest := cutHole(query[1:])
	rest, closed := strings.CutPrefix(rest, text[len(text)-1:])
	content := capture{span: span{n.Start() + 1, n.End() - 1}, name: h.name(), content: text[1 : len(text)-1]}
	return h != "" && closed && m.bind(content, m.after(n), rest, n.End())
}

// many tries ever longer runs of siblings from first on.
func (m *matcher) many(first tree.Node, h hole, rest string, end int) bool {
	none := capture{span: span{end, end}, name: h.name()}
	empty := func() bool { return m.bind(none, first, strings.TrimPrefix(trimSpace(rest), ","), end) }
	if !first.IsComment() && empty() { // a run takes the comments at its ends along
		return true
	}
	depth := 0
	for last := first; last.Exists() && !first.Is("\n", ",") && m.steps >= 0; last = last.Next() {
		m.steps--
		if depth += nesting(last); depth < 0 || last == m.root && !m.open {
			break
		}
		if depth == 0 && !last.Next().IsComment() && m.bind(whole(h, first, last), m.after(last), rest, last.End()) {
			return true
		}
		if isSuite(last) {
			break
		}
	}
	return first.IsComment() && empty()
}

func whole(h hole, first, last tree.Node) capture {
	return capture{span: span{first.Start(), last.End()}, name: h.name(), first: first, last: last}
}

// bind goes on with the capture in force. A name that occurs twice stands for the same code.
func (m *matcher) bind(c capture, next tree.Node, rest string, end int) bool {
	before := len(m.captures)
	if i := slices.IndexFunc(m.captures, func(other capture) bool { return other.name == c.name }); i >= 0 {
		if m.steps -= min(c.end-c.start, m.captures[i].end-m.captures[i].start); !same(c, m.captures[i]) {
			return false
		}
	} else if c.name != "" {
		m.captures = append(m.captures, c)
	}
	if m.match(next, rest, end) {
		return true
	}
	m.captures = m.captures[:before]
	return false
}
