package funcs

import "slices"

// Kind is the part that a block plays in the flow of control.
type Kind uint8

// The kinds. ElseIf and Else follow their If as siblings; the arms of a Switch
// are inside it.
const (
	If Kind = iota
	ElseIf
	Else
	Ternary
	Loop
	Switch
	Case
	Default
	Catch
	Jump   // goto, or a break or continue that names its target
	Filter // a comprehension's for or if, or the guard of a case
	Logic  // an expression of && and ||
	Closure
)

// rules are the counting rules of every language.
var rules = [...]struct {
	noun      string
	paths     int  // added to cyclomatic complexity
	cost      int  // added to cognitive complexity
	surcharge bool // costs one more for each level that it is nested in
	nests     bool // its content is a level deeper
	indents   bool // that level also counts as nesting
}{
	If:      {"if", 1, 1, true, true, true},
	ElseIf:  {"else-if", 1, 1, false, true, true},
	Else:    {"else", 0, 1, false, true, true},
	Ternary: {"conditional expression", 1, 1, true, true, false},
	Loop:    {"loop", 1, 1, true, true, true},
	Switch:  {"switch", 0, 1, true, true, true},
	Case:    {noun: "case", paths: 1},
	Default: {noun: "default case"},
	Catch:   {"error handler", 1, 1, true, true, true},
	Jump:    {noun: "jump", cost: 1},
	Filter:  {noun: "filter", paths: 1, cost: 1},
	Logic:   {noun: "condition"},
	Closure: {noun: "closure", nests: true},
}

// String returns a noun for the kind, fit for any language.
func (k Kind) String() string { return rules[k].noun }

// Surcharged reports whether the kind costs one more for each level of nesting.
func (k Kind) Surcharged() bool { return rules[k].surcharge }

// Block is a construct that bears on complexity. Each language is reduced to
// these, and one scorer counts them.
type Block struct {
	Kind          Kind
	Line, EndLine int
	Last          bool // no statement follows it in its body
	Inner         []*Block

	Own int // what the block alone adds to cognitive complexity

	// The totals of the block and of all that is in it.
	Cost  int // cognitive
	Paths int // cyclomatic
	Depth int // nesting

	head bool      // it is in its parent's condition, and so is not nested in it
	fn   *Function // of a Closure
}

func (b *Block) add(kind Kind, line, endLine int) *Block {
	inner := &Block{Kind: kind, Line: line, EndLine: endLine}
	b.Inner = append(b.Inner, inner)
	return inner
}

// markHead says that the blocks are in their parent's condition.
func markHead(blocks []*Block) {
	for _, b := range blocks {
		b.head = true
	}
}

// addFunction returns the block that is to hold the body of fn.
func (b *Block) addFunction(fn *Function) *Block {
	fn.Body = b.add(Closure, fn.Line, fn.EndLine)
	fn.Body.fn = fn
	return fn.Body
}

// operators counts a sequence of logical operators into a Logic block.
type operators struct {
	block *Block
	last  string
}

func (o *operators) count(operator string) {
	o.block.Paths++
	if operator != o.last {
		o.block.Own++
	}
	o.last = operator
}

func armKind(isDefault bool) Kind {
	if isDefault {
		return Default
	}
	return Case
}

// largeClosure is the number of branches from which a closure is scored apart,
// even though it has no name.
const largeClosure = 10

// separate takes out of b the functions that are scored apart from fn, which
// holds b, and returns the number of branches that stay.
//
// A function that has control flow of its own absorbs its small anonymous
// closures, as part of that flow. One that has none, such as a test suite or a
// list of routes, only declares them.
func separate(b *Block, fn *Function, absorbs bool) (branches int) {
	kept := b.Inner[:0]
	for _, inner := range b.Inner {
		if inner.fn == nil {
			branches += rules[inner.Kind].cost + separate(inner, fn, absorbs)
		} else if size, absorbed := fn.adopt(inner.fn, absorbs); absorbed {
			branches += size
		} else {
			continue
		}
		kept = append(kept, inner)
	}
	b.Inner = kept
	return branches
}

func (fn *Function) adopt(inner *Function, absorbs bool) (branches int, absorbed bool) {
	hasFlow := slices.ContainsFunc(inner.Body.Inner, func(b *Block) bool { return rules[b.Kind].indents })
	absorbs = absorbs && !inner.alone
	branches = separate(inner.Body, inner, hasFlow || absorbs)
	if absorbs && branches < largeClosure {
		fn.apart = append(fn.apart, inner.apart...)
		return branches, true
	}
	fn.apart = append(fn.apart, inner)
	return 0, false
}

// total adds to b what is in it.
func (b *Block) total(level, innerLevel int) {
	for _, inner := range b.Inner {
		if inner.head {
			inner.score(level)
		} else {
			inner.score(innerLevel)
			b.Depth = max(b.Depth, inner.Depth)
		}
		b.Cost += inner.Cost
		b.Paths += inner.Paths
	}
}

func (b *Block) score(level int) {
	rule := &rules[b.Kind]
	b.Own += rule.cost
	if rule.surcharge {
		b.Own += level
	}
	b.Cost = b.Own
	b.Paths += rule.paths
	if rule.nests {
		b.total(level, level+1)
	} else {
		b.total(level, level)
	}
	if rule.indents {
		b.Depth++
	}
}

// score returns the functions of a file's outline, outer ones first. An inclusive
// cyclomatic complexity, like gocyclo's, has the paths of all inner functions.
func score(file *Block, inclusive bool) []*Function {
	top := new(Function)
	separate(file, top, false)
	var found []*Function
	var visit func(*Function) int
	visit = func(outer *Function) (paths int) {
		for _, fn := range outer.apart {
			found = append(found, fn)
			fn.Body.total(0, 0)
			fn.Cognitive, fn.Cyclomatic, fn.Nesting = fn.Body.Cost, 1+fn.Body.Paths, fn.Body.Depth
			within := visit(fn)
			if inclusive {
				fn.Cyclomatic += within
			}
			paths += fn.Body.Paths + within
		}
		return paths
	}
	visit(top)
	return found
}
