package imports

import (
	"bytes"

	"audit/internal/syntax/lex"
)

// measure counts the lines, and tells whether the body only forwards.
func (r *Reader) measure() {
	var counted, countedBody int32 // the last line of each kind
	for i, t := range r.Tokens {
		if r.Roles[i] == Ignored {
			continue
		}
		last := t.Line
		if t.Kind == lex.String {
			last += int32(bytes.Count(t.Text(r.Source), []byte{'\n'}))
		}
		if r.FirstLine == 0 {
			r.FirstLine = int(t.Line)
		}
		r.Lines += int(last - max(counted, t.Line-1))
		if counted = last; r.Roles[i] == Body {
			r.Body += int(last - max(countedBody, t.Line-1))
			countedBody = last
		}
	}
	r.LastLine = int(counted)
	if r.forwards() {
		r.Traits |= Forwards
	}
}

// forwards reports whether the body is no more than a signature and one call for
// each declaration, with no decision, arithmetic or value of its own.
func (r *Reader) forwards() bool {
	const linesEach = 4
	declared := max(len(r.Declares), 1)
	if r.Body > linesEach*declared || r.Body > 0 && r.Traits&Behaviour == 0 {
		return false
	}
	calls := 0
	for i, t := range r.Tokens {
		switch {
		case r.Roles[i] != Body:
		case t.Kind == lex.String, t.Kind == lex.Number,
			r.Is(i, "if", "for", "while", "switch", "match", "try", "+", "-", "/", "%", "==", "===", "!=", "!==", "&&", "||", "??"):
			return false
		case r.Is(i, "...") && r.Is(i-1, "{", "["):
			return false
		case t.Code == '(' && r.IsIdent(i-1) && !r.Is(i-2, "function", "def", "fn", "func", ")"):
			calls++
		}
	}
	return calls == declared || r.Body == 0
}

// findChoices fills in [Summary.Choices].
func (r *Reader) findChoices() {
	choices := map[string]bool{}
	var open []int // the position of each open bracket
	for i, t := range r.Tokens {
		switch nesting := r.Nesting(i); {
		case nesting > 0:
			open = append(open, i)
		case nesting < 0 && len(open) > 0:
			open = open[:len(open)-1]
		case r.Roles[i] != Body:
		case t.Kind == lex.Ident && len(open) > 0 && r.isEntry(i, open[len(open)-1]):
			choices[r.Text(i)] = true
		case t.First:
			r.readArm(i, choices)
		}
	}
	r.Choices = WordsOf(choices)
}

// registers reports whether the parenthesis after i opens a tuple, or the
// arguments of a call such as app.use or AddCommand.
func (r *Reader) registers(i int) bool {
	if !r.IsWord(i) {
		return r.Is(i, "=", ",", "[")
	}
	name := r.At(i).Text(r.Source)
	for _, verb := range [...]string{"add", "register", "use", "mount", "include", "handle", "route", "command", "plugin", "get", "post", "put", "delete"} {
		if len(name) >= len(verb) && bytes.EqualFold(name[:len(verb)], []byte(verb)) {
			return len(name) == len(verb) || r.Is(i-1, ".")
		}
	}
	return false
}

// isEntry reports whether the name at i, with its qualified tail, is a whole item
// of the list, table or registration that starts at open: it is handed over and not called.
func (r *Reader) isEntry(i, open int) bool {
	if !r.startsItem(i) {
		return false
	}
	end := i + 1
	for r.Is(end, ".", "::") && r.IsIdent(end+1) {
		end += 2
	}
	if r.Nesting(end) > 0 && r.Nesting(end+1) < 0 && (r.Is(end, "{") || r.Is(i-1, "new") || r.Is(open, "(") && r.Is(open-2, ".")) {
		end += 2 // made afresh, with no arguments
	}
	return r.Is(end, ",", "]", "}", ")") && (!r.Is(open, "(") || r.registers(open-1))
}

func (r *Reader) startsItem(i int) bool {
	switch r.At(i - 1).Code {
	case ',', '[', '{', '(':
		return true
	case ':', '&':
		return !r.MatchArms // in Rust, what follows a colon is mostly the type of a field
	}
	return r.Is(i-1, "new")
}

// readArm notes the names in the first statement of a switch's arm, if the line at i starts one.
func (r *Reader) readArm(i int, choices map[string]bool) {
	const reach = 40 // tokens; it keeps one long line from costing more than a short one
	marker := "=>"
	if r.Is(i, "case", "elif") {
		marker = ":"
	} else if !r.MatchArms {
		return
	}
	start := i + 1
	for ; !r.Is(start-1, marker); start++ {
		if start > i+reach || r.At(start).First {
			return
		}
	}
	start = r.Skip(start, "{")
	for j := start; j < start+reach && (j == start || !r.At(j).First); j++ {
		if r.IsIdent(j) {
			choices[r.Text(j)] = true
		}
	}
}
