package funcs

import "audit/internal/syntax"

// value is the little that a reader remembers of an expression: enough to name a
// closure after it, and to score the condition that it is part of.
type value struct {
	form form
	word int // a token, for the forms that have one
}

type form uint8

const (
	formOther    form = iota
	formName          // a or a.b, with its last word
	formConstant      // a number or null, with its word
	formString        // with its first token
	formStrings       // several side by side
	formLiteral       // any other, such as a list
	formMarkup
	formClosure  // the latest block, which has no name yet
	formLogic    // the latest block
	formCall     // with its opening parenthesis
	formType     // Go's []T and its like
	formNilCheck // Go's a != nil, with the word of a
)

func (v value) hasName() bool {
	return v.form == formName || v.form == formConstant || v.form == formString
}

func (v value) isLiteral() bool {
	return v.form == formConstant || v.form == formString || v.form == formLiteral
}

// parenthesized returns what is left of v in parentheses, where it names nothing.
func (v value) parenthesized() value {
	switch {
	case v.form == formLogic, v.form == formMarkup:
		return v
	case v.isLiteral():
		return value{form: formLiteral}
	}
	return value{}
}

// word passes a token that is a whole operand.
func (r *reader) word(f form) value {
	v := value{f, r.at}
	r.next()
	return v
}

func (r *reader) nameOf(v value) string {
	if !v.hasName() {
		return ""
	}
	return tidy(r.text(v.word))
}

// declareAt names a function of Python or JavaScript, which then starts at its name.
func (r *reader) declareAt(fn *Function, name string, token int) {
	if name != "" {
		fn.declare(name)
		fn.Imposed = isConstructorName(name)
		r.startAt(fn, token)
	}
}

// assign names v, if it is a closure, after the target that starts at a token.
func (r *reader) assign(target value, token int, v value) {
	if v.form == formClosure {
		r.declareAt(r.latestFunction(), r.nameOf(target), token)
	}
}

// returned sets v apart if it is a closure, which runs later and is no part of the flow.
func (r *reader) returned(v value) {
	if v.form == formClosure {
		r.latestFunction().alone = true
	}
}

// call is what the closures among the arguments of a call are named after.
type call struct {
	callee      value
	paren       int
	label, done int // the tokens of the first argument, if it is a string
}

// argument notes an argument that started at a token and has just ended.
func (r *reader) argument(c *call, token int, v value) {
	switch {
	case r.failed:
	case token == c.paren+1 && (v.form == formString || v.form == formStrings):
		c.label, c.done = token, r.at
	case v.form == formClosure:
		fn, label := r.latestFunction(), ""
		if c.done > 0 {
			label = string(r.src[r.tokens[c.label].Start:r.tokens[c.done-1].End])
		}
		fn.scope.name, fn.passedAt = callbackName(r.calleeName(c.callee), label), c.paren
	}
}

func (r *reader) calleeName(callee value) string {
	if r.lang == syntax.Go {
		return r.goName(callee)
	}
	if name := r.nameOf(callee); name != "" {
		return name
	}
	return "closure"
}

// condition is a sequence of logical operators, while it is being read.
type condition struct {
	from mark
	runs
	hasOr bool // outside parentheses
}

// runs counts logical operators, and the runs of like ones among them.
type runs struct {
	first, last      symbol
	operators, count int
	ending           value // the last operand
}

func (s *runs) join(next runs) {
	if s.operators == 0 {
		s.first = next.first
	} else if s.last == next.first {
		s.count--
	}
	s.last, s.ending = next.last, next.ending
	s.operators += next.operators
	s.count += next.count
}

func (r *reader) atLogic() bool { return r.sym == symAnd || r.sym == symOr }

// logic adds to c the operand that was just read, and the operator at hand.
func (r *reader) logic(c *condition, operand value) {
	r.addOperand(c, operand)
	c.hasOr = c.hasOr || r.sym == symOr
	c.join(runs{first: r.sym, last: r.sym, operators: 1, count: 1})
	r.next()
}

// addOperand dissolves a condition in parentheses into c, since they do not end a run.
func (r *reader) addOperand(c *condition, operand value) {
	if operand.form != formLogic {
		c.ending = operand
		return
	}
	last := len(r.blocks) - 1
	r.blocks = append(r.blocks[:last], r.blocks[last].Inner...)
	c.join(r.latestRuns)
}

// endCondition returns the value of all of c, given its last operand.
func (r *reader) endCondition(c *condition, last value) value {
	if c.operators == 0 {
		return last
	}
	return r.closeCondition(c, last)
}

func (r *reader) closeCondition(c *condition, last value) value {
	r.addOperand(c, last)
	b := r.close(Logic, c.from)
	b.Own, b.Paths = c.count, c.operators
	// Showing an element if a flag is set, or falling back on a literal, is one idea to the reader.
	if r.lang != syntax.Go && (c.hasOr && c.ending.isLiteral() || c.ending.form == formMarkup) {
		b.Own--
	}
	r.latestRuns, *c = c.runs, condition{from: c.from}
	return value{form: formLogic}
}
