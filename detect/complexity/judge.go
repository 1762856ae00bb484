package complexity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/internal/pattern"
	"audit/internal/phrase"
	"audit/internal/syntax/funcs"
	"audit/internal/syntax/waiver"
)

// The cognitive complexity from which a finding is medium, and high.
const (
	mediumCost = 30
	highCost   = 50
)

const (
	extractHelpers      = "extract-helpers"
	earlyReturn         = "early-return"
	simplifyConditional = "simplify-conditional"
	dataDriven          = "data-driven"
	leaveAsIs           = "leave-as-is"
)

// trial is one function before the rules.
type trial struct {
	*funcs.Function
	limits funcs.Metrics
	margin funcs.Metrics
	file   *text
}

// advice is the part of a verdict that depends on the shape of the function.
type advice struct{ category, rationale, proposal string }

// score rises with each metric, but with length only by tens of lines. Ledgers store it.
func (t trial) score() int {
	return t.Cognitive + max(0, t.Cyclomatic-t.limits.Cyclomatic) + max(0, t.Nesting-t.limits.Nesting) +
		max(0, t.Params-t.limits.Params) + max(0, t.Lines-t.limits.Lines)/10
}

func (t trial) verdict() detect.Verdict {
	rule, a := t.advise()
	v := detect.Verdict{
		Category: a.category, Rule: rule.Name, Actionable: a.category != leaveAsIs, Severity: detect.Low,
		Summary: t.summary(), Rationale: a.rationale, Proposal: a.proposal, Evidence: t.evidence(),
	}
	if v.Actionable && t.Cognitive >= highCost {
		v.Severity = detect.High
	} else if v.Actionable && t.Cognitive >= mediumCost {
		v.Severity = detect.Medium
	}
	return v
}

func (t trial) summary() string {
	var excesses []string
	for _, m := range []struct {
		format       string
		value, limit int
	}{
		{"cognitive complexity %d (limit %d)", t.Cognitive, t.limits.Cognitive},
		{"cyclomatic complexity %d (limit %d)", t.Cyclomatic, t.limits.Cyclomatic},
		{"nesting depth %d (limit %d)", t.Nesting, t.limits.Nesting},
		{"%d lines of code (limit %d)", t.Lines, t.limits.Lines},
		{"%d parameters (limit %d)", t.Params, t.limits.Params},
	} {
		if m.value > m.limit {
			excesses = append(excesses, fmt.Sprintf(m.format, m.value, m.limit))
		}
	}
	return t.Name + " has " + phrase.List(excesses)
}

func (t trial) advise() (detect.Rule, advice) {
	if t.Partial {
		return t.nearestRule(), leave("Some of its control flow did not parse, so its scores are not to be trusted.")
	}
	if a, ok := t.tabulate(); ok {
		return comparisonChain, t.unlessWaived(waiver.Branching, a)
	}
	if t.isOneOfSeries() {
		return t.nearestRule(), leave("It is one of a numbered series, and its size follows from its number.")
	}
	if t.margin.Cognitive > 0 && t.isTangled() && t.isRunOfGuards() {
		return tangledFunction, leave("It is mostly checks that each leave at once, so a reader never carries more than one.")
	}
	if a, ok := t.untangle(); ok {
		return tangledFunction, t.unlessWaived(waiver.Branching, a)
	}
	switch {
	case t.isLong():
		a := advice{extractHelpers, "It takes more steps than a reader can keep in view.", t.split()}
		return longFunction, t.unlessWaived(waiver.Length, t.unlessWaived(waiver.Branching, a))
	case t.margin.Params == 0 && t.Params-t.Optional > t.limits.Params && !t.Imposed && !t.Forwards:
		a := advice{extractHelpers, "A caller must pass so many values in order that two are easily swapped.", t.gather()}
		return manyParameters, t.unlessWaived(waiver.Parameters, a)
	}
	return t.nearestRule(), t.acquit()
}

// nearestRule returns the rule whose limit a function that is left alone is over.
func (t trial) nearestRule() detect.Rule {
	switch {
	case t.Cognitive > t.limits.Cognitive, t.Cyclomatic > t.limits.Cyclomatic, t.Nesting > t.limits.Nesting:
		return tangledFunction
	case t.Lines > t.limits.Lines:
		return longFunction
	}
	return manyParameters
}

func (t trial) unlessWaived(concern waiver.Concern, a advice) advice {
	if a.category == leaveAsIs {
		return a
	}
	if line := waiver.Find(t.file.lines, t.Line, t.BodyLine, concern); line != "" {
		return leave("The project already allows it: " + clip(line))
	}
	return a
}

// burden is the cognitive complexity that is left when what reads like a table is set aside.
func (t trial) burden() int { return t.Cognitive - tableCost(t.Body) }

// isTangled reports whether the control flow is over a limit even when what
// reads like a table or a checklist is set aside.
func (t trial) isTangled() bool {
	burden, longestChecklist := t.burden(), max(mediumCost, 2*t.limits.Cognitive)
	if t.margin.Cognitive > 0 {
		longestChecklist = highCost
	}
	if burden < longestChecklist && isChecklist(t.Body, burden) {
		return false
	}
	return burden > t.limits.Cognitive || t.Nesting > t.limits.Nesting
}

// isMild reports whether the control flow is within the margins of its limits.
func (t trial) isMild() bool {
	if t.Nesting > t.limits.Nesting+t.margin.Nesting {
		return false
	}
	return t.burden() <= t.limits.Cognitive+t.margin.Cognitive || t.margin.Cognitive > 0 && t.isCompact()
}

// isCompact reports whether the function can be taken in at once, which makes up for some
// branching. Below a burden of 40 it is within the limit of lines, or shallow. From there
// it is shorter still: 59 lines at 40, and 32 lines at 49.
func (t trial) isCompact() bool {
	const moderate, linesPerPoint, mostPoints = 40, 3, 60
	if t.burden() < moderate {
		return t.Lines <= t.limits.Lines || t.Nesting <= shallow
	}
	return t.burden() < highCost && t.burden()+t.Lines/linesPerPoint < mostPoints
}

// isRunOfGuards reports whether two thirds of the cost are ifs with no else and no branch inside, that leave.
func (t trial) isRunOfGuards() bool {
	if t.Nesting > t.limits.Nesting {
		return false
	}
	var simple []*funcs.Block
	for _, body := range append(slices.Collect(all(t.Body)), t.Body) {
		for i, b := range body.Inner {
			hasElse := i+1 < len(body.Inner) && (body.Inner[i+1].Kind == funcs.Else || body.Inner[i+1].Kind == funcs.ElseIf)
			if b.Kind == funcs.If && b.Depth <= 1 && !hasElse {
				simple = append(simple, b)
			}
		}
	}
	areMost := func(blocks []*funcs.Block) bool { return totalCost(blocks)*3 >= t.Cognitive*2 }
	stays := func(b *funcs.Block) bool { return !t.says(b, "return", "continue", "throw", "raise") }
	return areMost(simple) && areMost(slices.DeleteFunc(simple, stays)) // the first test spares most functions the second
}

// isOneOfSeries recognises Zip7 beside Zip6, Zip5 and Zip4: what a language
// without variadic generics has to spell out for each arity.
func (t trial) isOneOfSeries() bool {
	const siblings = 3
	if !strings.ContainsAny(t.Name, "0123456789") {
		return false // which spares nearly all names the pattern
	}
	match := numbered().FindStringSubmatch(t.Name)
	if match == nil {
		return false
	}
	arity, _ := strconv.Atoi(match[2])
	if size := max(t.Params, t.Nesting); t.Body.Paths > 2*arity || size < arity || size > arity+2 {
		return false
	}
	found := 0
	for n := arity - siblings; n <= arity+siblings; n++ {
		if t.file.words()[match[1]+strconv.Itoa(n)] {
			found++
		}
	}
	return found > siblings
}

var numbered = pattern.Lazy(`([A-Za-z_]+)(\d\d?)[A-Za-z]*(?:\.\D*)?$`)

// isLong goes by statements too, as a literal or markup takes many lines for one.
// A list of routes or of settings has statements but next to no branches.
func (t trial) isLong() bool {
	most := t.limits.Lines + t.margin.Lines
	isList := t.margin.Lines > 0 && 3*t.Cognitive < 2*t.limits.Cognitive
	return t.Lines > most && t.Statements > most*2/3 && !isList
}

func (t trial) acquit() advice {
	table := first(t.Body, isFlatSwitch)
	switch {
	case table != nil:
		return leave("It is mostly a flat switch, which reads like a table: one case at a time.")
	case t.isTangled() && t.Cognitive >= mediumCost:
		return leave("It is short or shallow enough to be taken in at once, so splitting it would gain little.")
	case t.isTangled():
		return leave("It is only a little over the limit, so splitting it would gain little.")
	case t.Cognitive > t.limits.Cognitive || t.Body.Paths >= t.limits.Cyclomatic:
		return leave("Its branches follow one another without nesting, so it reads from top to bottom.")
	case t.Cyclomatic > t.limits.Cyclomatic:
		return leave("Most of its paths are in inner functions, which are scored on their own.")
	case t.Lines > t.limits.Lines && t.Lines <= t.limits.Lines+t.margin.Lines && t.Statements > t.limits.Lines*2/3:
		return leave("It is only a little over the limit, and reads from top to bottom.")
	case t.Lines > t.limits.Lines:
		return leave("Its length is mostly data, markup or declarations, with little logic.")
	case t.Forwards && t.Optional == 0:
		return leave("It only passes its parameters on, so they are not its own choice.")
	case t.Imposed:
		return leave("It is a constructor or has an inherited signature, so its parameters are not its own choice.")
	case t.Params-t.Optional > t.limits.Params:
		return leave("A long list of parameters is seldom worth changing by itself. Set the limit `params` to have it reported.")
	}
	return leave("Callers can leave out most of its parameters, or must name them.")
}

func leave(rationale string) advice { return advice{leaveAsIs, rationale, "Leave it as it is."} }
