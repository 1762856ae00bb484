package pipeline

import (
	"bytes"
	"slices"
	"sync"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/syntax/lex"
	"audit/ledger"
)

// abstentions returns the test of whether a rule declined to judge what an entry is about.
func abstentions(result detect.Result) func(*ledger.Entry) bool {
	passedOver, keys, unkeyed := map[string]bool{}, map[string]bool{}, map[string][]*detect.Claim{}
	for _, page := range result.PassedOver {
		passedOver[page.Path] = true
	}
	for i := range result.Claims {
		switch c := &result.Claims[i]; {
		case c.Outcome != detect.Abstained:
		case c.Key != "":
			keys[detect.Digest(c.Key)] = true
		default:
			unkeyed[c.At.Path] = append(unkeyed[c.At.Path], c)
		}
	}
	return func(e *ledger.Entry) bool {
		if keys[e.KeyDigest()] {
			return true
		}
		return slices.ContainsFunc(e.Places, func(p ledger.Place) bool {
			return passedOver[p.Path] || slices.ContainsFunc(unkeyed[p.Path], func(c *detect.Claim) bool {
				return c.Text == "" || e.Mentions(c.Text) // with no text, the rule gave up on the page
			})
		})
	}
}

// unsettledIn returns the test of whether one of an entry's files is in the middle
// of a merge or of an edit, so that a finding's absence from it means nothing.
// Call the test only once the families have run, as they report the syntax errors.
func unsettledIn(x *index.Index) func(*ledger.Entry) bool {
	problems := sync.OnceValue(func() map[string]bool {
		paths := map[string]bool{}
		for _, problem := range x.Problems() {
			paths[problem.Path] = true
		}
		return paths
	})
	return func(e *ledger.Entry) bool {
		return slices.ContainsFunc(e.Places, func(p ledger.Place) bool {
			f := x.File(p.Path)
			return f != nil && (problems()[p.Path] || tornFact.Of(f))
		})
	}
}

// tornFact says, without a parser, whether a file has conflict markers or was cut short.
var tornFact = index.Fact[bool]{
	Name: "torn", Transient: true,
	Compute: func(f *index.File) (bool, error) { return hasConflict(f.Text()) || leavesBracketOpen(f), nil },
}

func hasConflict(text []byte) bool {
	opened := false
	for line := range bytes.Lines(text) {
		if opened && bytes.HasPrefix(line, []byte(">>>>>>> ")) {
			return true
		}
		opened = opened || bytes.HasPrefix(line, []byte("<<<<<<< "))
	}
	return false
}

func leavesBracketOpen(f *index.File) bool {
	depth := 0
	for _, t := range lex.Append(nil, f.Language, f.Text()) {
		switch {
		case t.Kind == lex.Directive:
			return false // each branch of an #if may open the same block
		case t.Code == '(', t.Code == '[', t.Code == '{':
			depth++
		case t.Code == ')', t.Code == ']', t.Code == '}':
			depth--
		}
	}
	return depth > 0
}
