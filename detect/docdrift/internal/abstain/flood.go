package abstain

import (
	"audit/detect"
	"audit/detect/docdrift/internal/claim"
)

// floodSize is how many failures on one guess are more likely our mistake than the authors'.
const floodSize = 10

// Flood is many false claims of one rule that rest on one guess.
type Flood struct {
	Guess  string
	Claims []*claim.Judged // withdrawn
	Held   int             // how many others rest on the guess, and hold
}

// distinct counts the names or targets that fail. One name that is stale in ten places is one fault.
func (f *Flood) distinct() int {
	texts := map[string]bool{}
	for _, j := range f.Claims {
		texts[j.Text] = true
	}
	return len(texts)
}

// InFloods withdraws the false claims of each guess that fails far more often than it holds.
// What a change broke is never withdrawn.
func InFloods(claims []claim.Judged) []*Flood {
	type shape struct{ rule, guess string }
	byShape := map[shape]*Flood{}
	var all []*Flood
	for i := range claims {
		j := &claims[i]
		if j.Guess == "" || j.Outcome == detect.Abstained {
			continue
		}
		key := shape{j.Rule.Name, j.Guess}
		if byShape[key] == nil {
			byShape[key] = &Flood{Guess: j.Guess}
			all = append(all, byShape[key])
		}
		if flood := byShape[key]; j.Outcome == detect.False && !j.Broken {
			flood.Claims = append(flood.Claims, j)
		} else {
			flood.Held++
		}
	}
	var floods []*Flood
	for _, flood := range all {
		if flood.distinct() < floodSize || len(flood.Claims) <= flood.Held {
			continue
		}
		floods = append(floods, flood)
		for _, j := range flood.Claims {
			withdraw(j, Misread)
		}
	}
	return floods
}
