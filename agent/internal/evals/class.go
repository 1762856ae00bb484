package evals

import (
	"slices"
	"strings"

	"audit/agent/internal/core/host"
)

// Class is the kind of a run's failure. The list is fixed, so that runs can be counted and compared.
type Class string

// The classes. The run's own record settles the first four, and the judge picks among the rest.
const (
	noFailure     Class = "none"
	looped        Class = "looped"
	outOfSteps    Class = "out-of-steps"
	noChange      Class = "no-change"
	misunderstood Class = "misunderstood"
	wrongPlace    Class = "wrong-place"
	incomplete    Class = "incomplete"
	incorrect     Class = "incorrect"
	regression    Class = "regression"
	otherFailure  Class = "other"
)

const askClass = `The failureClass is one of: none; misunderstood (it did another task); wrong-place (it changed the wrong code); ` +
	`incomplete (a part is missing); incorrect (the change does not work); regression (it broke something else); other.`

func (r *Result) classify(g Grade) Class {
	const correct = 3 // the lowest quality of work that does the task
	failed := *g.Quality < correct
	if r.Passed != nil {
		failed = !*r.Passed
	}
	judged := Class(strings.ToLower(strings.TrimSpace(string(g.FailureClass))))
	switch {
	case !failed:
		return noFailure
	case r.Stop == host.Repeating:
		return looped
	case r.Stop == host.OutOfSteps:
		return outOfSteps
	case r.Patch == "":
		return noChange
	case slices.Contains([]Class{misunderstood, wrongPlace, incomplete, incorrect, regression}, judged):
		return judged
	}
	return otherFailure
}
