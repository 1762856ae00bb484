package clone

import (
	"slices"

	"audit/detect"
	"audit/detect/clone/internal/match"
	"audit/detect/clone/internal/stmt"
)

// dismissal is why copies are better left alone. It is empty if they are not.
type dismissal string

const (
	platformTwins dismissal = "The copies belong to different platforms or builds, and are meant to vary apart."
	declarative   dismissal = "The copies are declarations, data or a list of like calls. They hold little logic that a fix would have to reach twice."
	tangled       dismissal = "The copies share an outline but differ in so much that one helper would need a tangle of parameters."
	awaited       dismissal = "One copy is synchronous and the other asynchronous, so they cannot share a body."
	versions      dismissal = "The copies belong to different versions, of which the older is meant to stay as it is."
	thin          dismissal = "The copies are rows of short functions, each too small to be worth sharing."
	examples      dismissal = "The copies are examples, each of which is meant to be read and run by itself."
	variants      dismissal = "The copies are the same part of two backends, platforms or plug-ins, each of which is meant to vary by itself."
	retyped       dismissal = "The copies do the same for different types, and hold too little logic to be worth making generic."
	guarding      dismissal = "The copies are mostly checks that leave their function. A helper could not leave for its caller, so it would save little."
	pinned        dismissal = "The copies hold a yield or a retry, which cannot move to another function."
	waived        dismissal = "The project has told another linter to allow these copies."
	migrations    dismissal = "A copy is in a migration, which is not touched once it has run."
	borrowed      dismissal = "A copy was taken from another project, and is easier to keep in step as it stands."
	siblings      dismissal = "The copies are short methods that mirror each other, so each reads better whole than through a helper."
	aside         dismissal = "A copy is in a benchmark or in tooling, which is meant to run by itself."
	frozen        dismissal = "A copy is deprecated or written by a generator, so nobody will rework it."
	mirrored      dismissal = "The copies are opposite actions that differ in what they call, so a helper would need a parameter for each."
	slight        dismissal = "The copies share so little logic that a helper would save next to nothing."
)

const (
	// Sizes are lines of logic, except that longFunction counts all its lines of code.
	longFunction     = 15
	minFunctionLogic = 4
	minLogic         = 10
	ampleLogic       = 18 // worth a helper with any parameters that are not a tangle
	mediumLogic      = 15
	highLogic        = 100 // in all copies after the first

	handyParameters = 5 // past which each must earn its place with logicPerValue lines of logic
	logicPerValue   = 6
	logicPerEdit    = 9 // where there are several, as each becomes a flag or a callback
	maxParameters   = 12
	minShapes       = 3 // different statements, below which code is a list
)

// assess applies the rules to a group. One copy that is worth uniting with the
// first makes it actionable.
func (s *survey) assess(g match.Group) *part {
	p := &part{Group: g, sorted: slices.SortedFunc(slices.Values(g.Copies), match.Span.Compare)}
	for i := range g.Diffs {
		d, other := &g.Diffs[i], g.Copies[i+1]
		function := s.isFunction(g.Copies[0]) && s.isFunction(other)
		why := weigh(d, function)
		if why == "" {
			why = s.apart(g.Copies[0], other, d)
		}
		if why == "" && !function {
			why = s.immovable(g.Copies[0], other, d)
		}
		if why == "" {
			p.worthy = append(p.worthy, i)
		}
		if p.best == nil || why == "" && (p.dismissal != "" || d.Lines > p.best.Lines) {
			p.best, p.function, p.dismissal = d, function, why
		}
	}
	return p
}

// isFunction reports whether the span is a whole named function, or its whole body.
func (s *survey) isFunction(at match.Span) bool {
	name, start, end := s.function(at)
	return name != 0 && int(at.Start) <= start+1 && int(at.End) >= end-1
}

// knobs counts what a helper would have to be told: the members and callees that
// differ, which are awkward to pass, and the literals and variables, which are not.
type knobs struct{ names, literals, variables, edits int }

func knobsOf(d *match.Diff) knobs {
	k := knobs{edits: len(d.Edits) - d.HalfRenamed}
	for _, swap := range d.Swaps {
		switch role := swap.A.Role(); {
		case swap.Local:
		case role == stmt.Literal:
			k.literals++
		case role == stmt.Variable:
			k.variables++
		default:
			k.names++
		}
	}
	return k
}

func (k knobs) values() int { return k.names + k.literals + k.variables }

// cost is the lines of logic that a helper must hold to be worth these knobs.
func (k knobs) cost() int { return 4*k.edits + 2*k.names + k.literals + k.variables }

func weigh(d *match.Diff, function bool) dismissal {
	k, least := knobsOf(d), minLogic
	switch {
	case function && k.cost() == 0 && len(d.Swaps) <= 1: // at most their own names differ
		least = minFunctionLogic
	case function && k.cost() == 0:
		least -= 3
	case function:
		least--
	case d.Branches == 0:
		least += 2
	}
	switch {
	case 2*d.HeaderLines > d.Lines && d.LogicLines < ampleLogic:
		return declarative
	case d.Shapes < minShapes && k.edits > 0:
		return declarative // two lists of one statement, of different lengths
	case function && isCopiedFunction(d, k):
		return ""
	case !function && isThin(d):
		return thin
	case isDeclarative(d), d.Logic < minLogic-2 && k.literals > 2, isTable(d, k):
		return declarative
	case k.edits > 1 && d.LogicLines < logicPerEdit*k.edits:
		return tangled
	case k.values() > handyParameters && logicPerValue*k.values() > d.LogicLines:
		return tangled
	case k.cost()-k.variables > 4+d.LogicLines/2, k.names+k.variables > maxParameters, k.names > 2 && 3*d.SwappedAnchors > d.Anchors:
		return tangled
	case d.LogicLines < min(least+k.cost(), ampleLogic) && (!function || d.Logic < mediumLogic):
		return slight
	}
	return ""
}

// isCopiedFunction holds for a long function that is the other in all but a
// detail. The more kinds of detail, the more it must do besides forwarding its
// arguments or filling in a form.
func isCopiedFunction(d *match.Diff, k knobs) bool {
	switch {
	case k.edits == 1 && k.names+k.literals == 0 && k.variables <= 1 && d.Logic >= minLogic-2 && d.Shapes > minShapes:
		return true
	case k.values() > handyParameters && k.names+k.variables > 0:
		return false
	case d.Lines < longFunction-2 || k.names > 1 || k.edits > 1+d.Lines/longFunction:
		return false
	case k.names+k.literals == 0:
		details := k.edits + k.variables
		return d.Logic > 2*details && (details < 2 || d.Logic > minLogic && !isTable(d, k))
	case k.literals == 1 && k.names+k.variables == 0 && d.Branches > 0 && d.Logic >= minLogic-4:
		return k.edits < 2
	case k.names+k.edits+k.variables == 0:
		return d.Logic >= minFunctionLogic && 3*d.HeaderLines < d.Lines && (d.Branches > 0 || k.literals < d.Logic || 3*d.LogicLines >= d.Lines && d.Shapes >= minFunctionLogic)
	}
	return d.Logic >= minLogic-1 && k.edits+k.names+k.variables <= 2 && k.edits < 2 && !isDeclarative(d) && !isTable(d, k)
}

// isTable holds for a few statements over and over, such as the states of a
// machine or one "if" for each option, where the copies differ in their entries.
func isTable(d *match.Diff, k knobs) bool {
	return 5*d.Shapes < 2*d.Logic && d.Shapes < 2*minShapes+2 && k.edits+k.names+k.variables > 1
}

func isThin(d *match.Diff) bool {
	return d.Functions > 1 && d.Logic < 5*d.Functions && (len(d.Swaps)+len(d.Edits) > 0 || d.Logic < mediumLogic)
}

func isDeclarative(d *match.Diff) bool {
	return d.Shapes < minShapes || d.Branches == 0 && 2*d.Shapes < d.Logic || 3*d.LogicLines < d.Lines
}

func (c *clone) severity() detect.Severity {
	logic := c.total(func(p *part) int { return p.best.LogicLines })
	switch {
	case c.dismissal != "":
		return detect.Low
	case logic >= mediumLogic && logic*(len(c.copies)-1) >= highLogic:
		return detect.High
	case logic >= mediumLogic, logic*(len(c.copies)-1) >= 2*mediumLogic,
		slices.ContainsFunc(c.parts, func(p *part) bool { return p.function && p.best.Lines >= longFunction }):
		return detect.Medium
	}
	return detect.Low
}
