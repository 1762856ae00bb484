package loop

import (
	"encoding/json"
	"fmt"
	"slices"

	"audit/agent/internal/core/host"
	"audit/detect"
)

const (
	baseSteps     = 25  // steps that a turn may take without progress
	maxSteps      = 200 // and with it
	warnRepeats   = 3
	maxRepeats    = 5
	maxObjections = 2
)

// step is what the guards know of one reply's calls.
type step struct {
	digest string // of the calls and their results
	worked bool   // some call succeeded
}

func stepOf(results []host.Event) (s step) {
	var parts []string
	for _, r := range results {
		// The order and spacing of arguments make no difference.
		arguments := []byte(r.Call.Arguments)
		var fields map[string]json.RawMessage
		if json.Unmarshal(arguments, &fields) == nil {
			arguments, _ = json.Marshal(fields)
		}
		parts = append(parts, r.Call.Name, string(arguments), r.Text)
		s.worked = s.worked || !r.Failed
	}
	s.digest = detect.Digest(parts...)
	return s
}

// guard returns a reason if the turn must stop here.
func guard(history []step) (host.Reason, string) {
	switch {
	case repeats(history) >= maxRepeats:
		return host.Repeating, fmt.Sprintf("the model made the same calls %d times, with the same results", maxRepeats)
	case len(history) >= budget(history):
		return host.OutOfSteps, fmt.Sprintf("the turn has used its %d steps; say \"go on\" to continue", len(history))
	}
	return "", ""
}

// advice warns the model before a guard stops it.
func advice(history []step) string {
	if repeats(history) == warnRepeats {
		return "You are repeating the same calls and getting the same results. Try something else, or say what is in the way."
	}
	return ""
}

// repeats counts how often the last step has occurred since the last one that was
// new. That catches cycles of any length, but not a test that is rerun between edits.
func repeats(history []step) (n int) {
	last := history[len(history)-1]
	for i, s := range slices.Backward(history) {
		if s == last {
			n++
		} else if !slices.Contains(history[:i], s) && !slices.Contains(history[i+1:], s) {
			break
		}
	}
	return n
}

// budget grows by a step for each one that made progress: it worked, and was new.
func budget(history []step) int {
	n := baseSteps
	for i, s := range history {
		if s.worked && !slices.Contains(history[:i], s) {
			n++
		}
	}
	return min(n, maxSteps)
}
