package docdrift

import (
	"fmt"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/abstain"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
)

var misreadRule = detect.Rule{
	Name: "misread", Severity: detect.Low,
	Summary: "Ten or more claims fail on one guess, such as which site serves the links, and so are not reported one by one.",
	Doc: "Where the owner of some names or the generator of a site is only a guess, and most claims that rest on it fail, " +
		"it is likelier that audit misread the page than that its authors are wrong. The claims abstain, and this says so once. " +
		"A claim that held before a change is never withdrawn in this way.",
}

// statement is a claim wherever it stands on its page.
type statement struct{ page, rule, text string }

func statementOf(j *claim.Judged) statement { return statement{j.Page.Path, j.Rule.Name, j.Text} }

// baseline is what the run on the tree before a change leaves for the run after it.
type baseline struct {
	mu            sync.Mutex
	held, misread map[statement]bool
}

func baselineOf(x *index.Index) *baseline {
	return index.Shared(x, func(*index.Index) *baseline { return new(baseline) })
}

// withdrawFloods withdraws the claims that we misread, and returns a seed for each cause.
func withdrawFloods(in *detect.Input, claims []claim.Judged) []detect.Seed {
	var held, misread map[statement]bool
	if in.Change != nil && in.Change.Before != nil {
		held, misread = baselineOf(in.Change.Before).recall()
	}
	for i := range claims {
		j := &claims[i]
		j.Broken = j.Outcome == detect.False && held[statementOf(j)]
	}
	var seeds []detect.Seed
	for _, flood := range abstain.InFloods(claims) {
		seeds = append(seeds, floodSeed(flood))
	}
	// A change that mends part of a flood is not to blame for the rest.
	for i := range claims {
		if j := &claims[i]; j.Outcome == detect.False && misread[statementOf(j)] {
			j.Outcome, j.Reason = detect.Abstained, abstain.Misread
		}
	}
	if in.Change != nil && in.Change.Before == nil {
		baselineOf(in.Index).remember(claims)
	}
	return seeds
}

func (b *baseline) recall() (held, misread map[statement]bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held, b.misread
}

func (b *baseline) remember(claims []claim.Judged) {
	held, misread := map[statement]bool{}, map[statement]bool{}
	for i := range claims {
		switch j := &claims[i]; {
		case j.Outcome == detect.Holds:
			held[statementOf(j)] = true
		case j.Reason == abstain.Misread:
			misread[statementOf(j)] = true
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held, b.misread = held, misread
}

// notice is the case of a flood.
type notice detect.Verdict

func (n notice) Judge() detect.Verdict { return detect.Verdict(n) }
func (notice) Brief() detect.Brief     { return detect.Brief{} }

func floodSeed(flood *abstain.Flood) detect.Seed {
	const shown = 5
	first, failed := flood.Claims[0], len(flood.Claims)
	v := notice{
		Category: string(first.Fault.Category), Rule: misreadRule.Name, Actionable: true, Severity: misreadRule.Severity,
		Summary:   fmt.Sprintf("%d of %d claims fail the rule %s where audit took them for %s", failed, failed+flood.Held, first.Rule.Name, flood.Guess),
		Rationale: "So many failures on one guess more likely mean that the guess is wrong.",
		Proposal:  "Try one of them. If it is really broken, so are the others.",
	}
	for _, j := range flood.Claims[:shown] {
		v.Evidence = append(v.Evidence, fmt.Sprintf("%s:%d %s", j.Page.Path, j.Line, j.Fault.Summary))
	}
	return detect.Seed{
		Key:       detect.Digest(misreadRule.Name, first.Rule.Name, flood.Guess),
		Locations: []detect.Location{locate(first)},
		Review:    detect.Proved,
		Case:      v,
	}
}
