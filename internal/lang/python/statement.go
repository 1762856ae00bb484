package python

import (
	"iter"
	"strings"

	"audit/internal/lang/tokens"
)

type span = tokens.Span

// statement is a simple statement, or the header of a compound one without its colon.
type statement struct {
	span
	body   []statement
	last   int  // the position of its last token, or of its body's
	broken bool // its brackets do not pair, or it cannot begin a statement
}

// reader reads a module from its tokens. Indentation and brackets give all the
// structure that declarations need, so an error in a body stays in that body.
type reader struct {
	*tokens.List
	next int // the first token of the next logical line
}

// block reads the statements that are indented past a column.
func (r *reader) block(outer int) []statement {
	var block []statement
	for r.next < len(r.Tokens) && (outer == 0 || r.Column(r.next) > outer) {
		line := r.logicalLine()
		colon := r.Find(line.span, ":")
		if !r.isCompound(line.span, colon) {
			block = append(block, r.simple(line.span, line.broken)...)
			continue
		}
		compound := line
		compound.End = colon
		compound.broken = line.broken || colon == line.End
		compound.body = r.simple(span{Start: colon + 1, End: line.End}, false)
		if len(compound.body) == 0 {
			compound.body = r.block(max(1, r.Column(line.Start)))
		}
		compound.last = r.next - 1
		block = append(block, compound)
	}
	return block
}

func (r *reader) logicalLine() statement {
	line := statement{span: span{Start: r.next}}
	line.broken = r.Is(r.next, "<<", "==", ">") // a merge conflict's markers
	for r.next == line.Start || r.next < len(r.Tokens) && !r.At(r.next).First {
		if r.Closed(r.next) {
			r.next = r.Next(r.next)
			continue
		}
		line.broken = line.broken || r.Nesting(r.next) != 0
		r.next++
	}
	line.End = r.next
	return line
}

func (r *reader) isCompound(line span, colon int) bool {
	if r.Is(line.Start, "match", "case") {
		return colon == line.End-1 // otherwise they are ordinary names
	}
	return r.Is(line.Start, "def", "class", "async", "if", "elif", "else", "try", "except", "finally", "with", "for", "while")
}

func (r *reader) simple(line span, broken bool) []statement {
	var statements []statement
	for part := range r.Split(line, ";") {
		statements = append(statements, statement{span: part, last: part.End - 1, broken: broken})
	}
	return statements
}

// keyword returns the position of a statement's first token after async.
func (r *reader) keyword(s statement) int { return r.Skip(s.Start, "async") }

func (r *reader) isDefinition(s statement) bool { return r.Is(r.keyword(s), "def", "class") }

// scope yields the statements that run in a block's own scope: those under an if
// or a try too, but not those within a function or class.
func (r *reader) scope(block []statement) iter.Seq[statement] {
	return func(yield func(statement) bool) { r.walk(block, false, yield) }
}

// everything yields all the statements in and below a block.
func (r *reader) everything(block []statement) iter.Seq[statement] {
	return func(yield func(statement) bool) { r.walk(block, true, yield) }
}

func (r *reader) walk(block []statement, nested bool, yield func(statement) bool) bool {
	for _, s := range block {
		if !yield(s) {
			return false
		}
		if len(s.body) > 0 && (nested || !r.isDefinition(s)) && !r.walk(s.body, nested, yield) {
			return false
		}
	}
	return true
}

// damaged reports whether a syntax error may hide what a block declares.
func (r *reader) damaged(block []statement) bool {
	for s := range r.scope(block) {
		if s.broken {
			return true
		}
	}
	return false
}

// endsInString reports whether a string that is never closed has swallowed the rest of the file.
func (r *reader) endsInString() bool {
	last := strings.TrimLeft(r.Text(len(r.Tokens)-1), "rRbBfFuU")
	for _, quote := range [...]string{`"""`, "'''"} {
		if rest, opened := strings.CutPrefix(last, quote); opened && !strings.HasSuffix(rest, quote) {
			return true
		}
	}
	return false
}

// binding is a name, or an attribute such as self.x, to which a statement gives a value or a type.
type binding struct {
	target     span
	typ, value span // the value is empty if the target gets only a part of it
}

// bindings returns what an assignment, a for or a with binds.
func (r *reader) bindings(s statement) []binding {
	switch first := r.keyword(s); {
	case r.Is(first, "for"):
		return r.unpacked(span{Start: first + 1, End: r.Find(s.span, "in")})
	case r.Is(first, "with"):
		var bound []binding
		for i := first; i < s.End; i++ {
			if r.Is(i, "as") {
				bound = append(bound, r.unpacked(span{Start: i + 1, End: r.Find(span{Start: i, End: s.End}, ",", ")")})...)
			}
		}
		return bound
	case !r.IsIdent(first) && !r.Is(first, "(", "[", "*"):
		return nil
	}
	return r.assignment(s.span)
}

func (r *reader) assignment(rest span) []binding {
	var targets []span
	var typ span
	at := r.Find(rest, "=", ":", "lambda")
	if r.Is(at, ":") && at < rest.End {
		typ = span{Start: at + 1, End: r.Find(rest, "=")}
		targets, rest.Start = []span{{Start: rest.Start, End: at}}, typ.End+1
		at = rest.End
	}
	for at < rest.End && r.Is(at, "=") {
		targets, rest.Start = append(targets, span{Start: rest.Start, End: at}), at+1
		at = r.Find(rest, "=", "lambda")
	}
	var bound []binding
	for _, target := range targets {
		parts := r.unpacked(target)
		if len(parts) == 1 && parts[0].target == target {
			parts[0].typ, parts[0].value = typ, rest
		}
		bound = append(bound, parts...)
	}
	return bound
}

// unpacked flattens the left side of an assignment.
func (r *reader) unpacked(left span) []binding {
	var bound []binding
	for part := range r.Split(left, ",") {
		part.Start = r.Skip(part.Start, "*")
		if r.Closed(part.Start) && r.Next(part.Start) == part.End {
			bound = append(bound, r.unpacked(r.Inside(part.Start))...)
		} else {
			bound = append(bound, binding{target: part})
		}
	}
	return bound
}
