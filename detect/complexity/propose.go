package complexity

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audit/internal/pattern"
	"audit/internal/phrase"
	"audit/internal/syntax/funcs"
)

// mostNamed is how many blocks the evidence or a proposal names.
const mostNamed = 3

// cheapSaving is what guard clauses must take off a mildly tangled function for it to be worth a finding.
const cheapSaving = 10

// shallow is the nesting that a reader follows without effort.
const shallow = 2

// untangle returns the remedy for a tangled function, if it is worth one.
func (t trial) untangle() (advice, bool) {
	if !t.isTangled() {
		return advice{}, false
	}
	mild := t.isMild()
	inverted, saving := t.invert()
	switch {
	case mild && saving >= cheapSaving && saving*5 >= t.Cognitive*2:
		return inverted, true
	case mild && t.burden() >= mediumCost && saving*4 >= t.Cognitive:
		return inverted, true // being short is no excuse for a pyramid that is so cheap to flatten
	case mild:
		return advice{}, false
	case saving > 0 && saving*4 >= t.Cognitive && t.Cognitive-saving < mediumCost:
		return inverted, true
	}
	if a, ok := t.simplify(); ok {
		return a, true
	}
	cuts := t.cuts()
	if t.isDiffuse(cuts) {
		return leave("Its cost is spread over many small, shallow branches, so no cut would make it much simpler."), true
	}
	return t.extract(cuts), true
}

// isDiffuse reports whether a shallow function has no blocks that hold much of its cost.
func (t trial) isDiffuse(cuts []*funcs.Block) bool {
	return t.margin.Cognitive > 0 && t.Cognitive < highCost && t.Nesting <= shallow && !t.sufficient(cuts)
}

// invert proposes guard clauses, and returns what they would take off the cost.
func (t trial) invert() (a advice, saving int) {
	found := guards(t.Body, "return")
	slices.SortStableFunc(found, func(a, b guard) int { return cmp.Compare(b.saving, a.saving) })
	var steps []string
	for _, g := range found[:min(len(found), mostNamed)] {
		saving += g.saving
		steps = append(steps, fmt.Sprintf("the if at line %d (%s early)", g.Line, g.exit))
	}
	return advice{
		earlyReturn, "Its work is wrapped in conditions that a reader must carry to the end.",
		fmt.Sprintf("Invert %s: guard clauses take about %d off its cognitive complexity.", phrase.List(steps), saving),
	}, saving
}

// simplify applies if a few intricate conditions and conditional expressions are a third of the cost.
func (t trial) simplify() (advice, bool) {
	var intricate []*funcs.Block
	for b := range all(t.Body) {
		if (b.Kind == funcs.Logic || b.Kind == funcs.Ternary) && intricacy(b) > 1 && !t.holdsMarkup(b) {
			intricate = append(intricate, b)
		}
	}
	cost := 0
	var steps []string
	for _, b := range costliest(outermost(intricate), mostNamed) {
		cost += b.Cost
		switch {
		case b.Kind == funcs.Ternary:
			steps = append(steps, "rewrite "+describe(b)+" as a function with one return for each outcome")
		case t.isNamed(b):
			steps = append(steps, "break "+describe(b)+" into its alternatives")
		default:
			steps = append(steps, "give a name to "+describe(b))
		}
	}
	if cost == 0 || cost*3 < t.Cognitive {
		return advice{}, false
	}
	rationale := fmt.Sprintf("A few conditions and conditional expressions make up %d of its cognitive complexity.", cost)
	return advice{simplifyConditional, rationale, sentence(phrase.List(steps))}, true
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

// intricacy is the part of a condition's cost that is its own doing, and not that
// of the place where it stands.
func intricacy(b *funcs.Block) int {
	if b.Kind == funcs.Logic {
		return b.Own
	}
	cost := 1
	for _, inner := range b.Inner {
		if inner.Kind == funcs.Ternary {
			cost += inner.Own - 1
		}
	}
	return cost
}

// gather proposes a type for a long list of parameters.
func (t trial) gather() string {
	return fmt.Sprintf("Gather its %d parameters into one type with named fields, so that each call says which value is which.", t.Params)
}

// literal matches a string, a number, or a constant by the way that it is named.
var literal = pattern.Lazy(`"[^"]*"|'[^']*'|\b\d[\w.]*|\b[A-Z][A-Z0-9_]+\b`)

// tabulate applies if much of the function is one chain of ifs that compare the
// same thing with one constant after another.
func (t trial) tabulate() (advice, bool) {
	const fewest = 8
	if t.Cognitive <= t.limits.Cognitive && t.Cyclomatic <= t.limits.Cyclomatic {
		return advice{}, false
	}
	flat := slices.DeleteFunc(slices.Clone(t.Body.Inner), func(b *funcs.Block) bool {
		return b.Kind != funcs.If && b.Kind != funcs.ElseIf || b.Depth > 1
	})
	if len(flat) < fewest || len(flat)*2 < t.Cognitive {
		return advice{}, false
	}
	alike := map[string][]*funcs.Block{}
	var rows []*funcs.Block
	for _, b := range flat {
		test := t.comparison(b)
		if alike[test] = append(alike[test], b); test != "" && len(alike[test]) > len(rows) {
			rows = alike[test]
		}
	}
	if len(rows) < fewest || len(rows)*2 < t.Cognitive {
		return advice{}, false
	}
	return advice{
		dataDriven, "Its branches differ only in their constants, so they are a table written as code.",
		fmt.Sprintf("Replace the %d comparisons at lines %d-%d with a lookup table or a switch.", len(rows), rows[0].Line, rows[len(rows)-1].EndLine),
	}, true
}

// comparison returns what a branch tests for equality with a constant, if anything.
func (t trial) comparison(b *funcs.Block) string {
	subject, value, found := strings.Cut(t.opening(b), "==")
	_, subject, _ = strings.Cut(subject, "if")
	if at := literal().FindStringIndex(value); !found || at == nil || strings.Trim(value[:at[0]], "= ") != "" {
		return ""
	}
	return strings.TrimSpace(subject)
}

// opening returns the start of the block's first line.
func (t trial) opening(b *funcs.Block) string {
	return clip(strings.TrimSpace(t.file.line(b.Line)))
}

func clip(line string) string {
	const longest = 72
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "..."
	}
	return line
}

// evidence names the blocks that cost most, and then each increment.
func (t trial) evidence() []string {
	var lines []string
	for _, b := range costliest(parts(t.Body, t.Cognitive), mostNamed) {
		lines = append(lines, fmt.Sprintf("%d %s costs %d: %s", b.Line, describe(b), b.Cost, t.opening(b)))
	}
	const mostIncrements, usualLength = 40, 512
	whole := fmt.Appendf(make([]byte, 0, usualLength), "%d cognitive %d, cyclomatic %d, nesting %d, lines %d, params %d",
		t.Line, t.Cognitive, t.Cyclomatic, t.Nesting, t.Lines, t.Params)
	increments, separator := 0, "; by line: "
	for b := range all(t.Body) {
		if increments == mostIncrements {
			whole = append(whole, ", ..."...)
			break
		}
		if b.Own > 0 {
			whole = strconv.AppendInt(append(whole, separator...), int64(b.Line), 10)
			whole = strconv.AppendInt(append(whole, " +"...), int64(b.Own), 10)
			increments, separator = increments+1, ", "
		}
	}
	return append(lines, string(whole))
}

// outermost drops each block that starts on the lines of an earlier one.
func outermost(blocks []*funcs.Block) []*funcs.Block {
	var kept []*funcs.Block
	for _, b := range blocks {
		if !slices.ContainsFunc(kept, func(k *funcs.Block) bool { return k.Line <= b.Line && b.Line <= k.EndLine }) {
			kept = append(kept, b)
		}
	}
	return kept
}

func describe(b *funcs.Block) string {
	if b.EndLine <= b.Line {
		return fmt.Sprintf("the %s at line %d", b.Kind, b.Line)
	}
	return fmt.Sprintf("the %s at lines %d-%d", b.Kind, b.Line, b.EndLine)
}
