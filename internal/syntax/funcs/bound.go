package funcs

// bound is the most that some tokens can add to the metrics of a function.
type bound struct {
	Metrics         // Cyclomatic leaves out the 1 that every function has
	surcharged int  // the constructs that cost one more for each level around them
	flow       bool // it may hold a branch or loop, which makes a function absorb closures
}

// depth is how deep a point may be in the constructs around it.
type depth struct {
	level  int // for cognitive complexity
	indent int // for nesting
}

// add adds tokens that stand at some depth.
func (b *bound) add(inner *bound, at depth) {
	b.Cognitive += inner.Cognitive + at.level*inner.surcharged
	b.Cyclomatic += inner.Cyclomatic
	b.Nesting = max(b.Nesting, inner.Nesting+at.indent)
	b.Lines += inner.Lines
	b.Params = max(b.Params, inner.Params)
	b.surcharged += inner.surcharged
	b.flow = b.flow || inner.flow
}

// count adds one construct, by the rules that the scorer has for its kind.
func (b *bound) count(kind Kind, at depth) {
	rule := &rules[kind]
	b.Cognitive += rule.cost
	b.Cyclomatic += rule.paths
	if rule.surcharge {
		b.Cognitive += at.level
		b.surcharged++
	}
	if rule.indents {
		b.Nesting = max(b.Nesting, at.indent+1)
		b.flow = true
	}
}

// bounds cover a statement or the inside of a pair of brackets.
type bounds struct {
	own bound // without the members of types
	all bound
	// wanted says that what own leaves out may hold a finding.
	wanted bool
}

// over reports whether a function made of these tokens may be over a limit.
// Only one with control flow absorbs closures.
func (b *bounds) over(limits Metrics) bool {
	most := b.own.Metrics
	if b.own.flow {
		most = b.all.Metrics
	}
	most.Cyclomatic++
	most.Lines++ // it may start in the middle of a line
	return most.Over(limits)
}
