package ledger

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"audit/detect"
)

// State is how bad a finding was at one time, such as when it was accepted.
type State struct {
	Score   int            `json:"score,omitempty"`
	Metrics map[string]int `json:"metrics,omitempty"`
	Parts   []string       `json:"parts,omitempty"`
	Sketch  detect.Sketch  `json:"sketch,omitempty"`
}

func stateOf(seed *detect.Seed) State {
	s := State{Score: seed.Score, Parts: digests(seed.Parts), Sketch: seed.Sketch}
	slices.Sort(s.Parts)
	if len(seed.Metrics) > 0 {
		s.Metrics = seed.Metrics
	}
	return s
}

func (e *Entry) state() State {
	s := State{Score: e.Score, Metrics: e.Metrics, Parts: e.Parts, Sketch: e.Sketch}
	if s.Metrics == nil {
		s.Metrics = version1Metrics(e)
	}
	return s
}

// acceptance returns the state that a person accepted, if the entry holds such a decision.
func (e *Entry) acceptance() (State, bool) {
	if e.Accepted != nil {
		return *e.Accepted, true
	}
	return e.state(), e.Status == Accepted
}

func (e *Entry) decided() bool { return e.Accepted != nil || e.Status == Accepted }

// keep stores an acceptance. It is spelled out only if the entry no longer shows it.
func (e *Entry) keep(accepted State, reason string) {
	e.Accepted, e.Reason = &accepted, reason
	if e.Status == Accepted && reflect.DeepEqual(accepted, e.state()) {
		e.Accepted = nil
	}
}

// covers reports whether the entry holds an acceptance that the seed has not outgrown.
func (e *Entry) covers(seed *detect.Seed) bool {
	if !e.decided() {
		return false
	}
	accepted, _ := e.acceptance()
	return !stateOf(seed).exceeds(accepted, seed.Tolerance)
}

// exceeds reports whether s is worse than an earlier state by more than is tolerated.
func (s State) exceeds(earlier State, tolerance map[string]int) bool {
	if len(s.Parts) > 0 && len(earlier.Parts) > 0 {
		return !containsAll(earlier.Parts, s.Parts)
	}
	compared, slack := false, 0
	for metric, allowed := range tolerance {
		was, known := earlier.Metrics[metric]
		if known && s.Metrics[metric]-was > allowed {
			return true
		}
		compared, slack = compared || known, max(slack, allowed)
	}
	return !compared && s.Score > earlier.Score+slack
}

// containsAll reports whether one sorted multiset holds another.
func containsAll(whole, part []string) bool {
	for _, item := range part {
		i, found := slices.BinarySearch(whole, item)
		if !found {
			return false
		}
		whole = whole[i+1:]
	}
	return true
}

// completedBy fills in what an acceptance of version 1 did not record, from the
// first state that it is seen to cover.
func (s State) completedBy(now State) State {
	if now.Metrics != nil {
		metrics := maps.Clone(now.Metrics)
		maps.Copy(metrics, s.Metrics)
		s.Metrics = metrics
	}
	if s.Parts == nil {
		s.Parts = now.Parts
	}
	if s.Sketch == "" {
		s.Sketch = now.Sketch
	}
	return s
}

// Trend is how one metric moved.
type Trend struct {
	Metric   string
	Was, Now int
}

// String returns a phrase such as "cognitive: was 51, now 58".
func (t Trend) String() string { return fmt.Sprintf("%s: was %d, now %d", t.Metric, t.Was, t.Now) }

// trendOf returns the metric that best shows a difference: one that outgrew its
// tolerance, or else one that moved. Where there are tolerances, no other metric counts.
func trendOf(was, now, tolerance map[string]int) (best Trend) {
	watched := tolerance
	if len(watched) == 0 {
		watched = now
	}
	for _, metric := range slices.Sorted(maps.Keys(watched)) {
		earlier, known := was[metric]
		t := Trend{metric, earlier, now[metric]}
		switch {
		case !known || t.Was == t.Now:
		case t.Now-t.Was > tolerance[metric]:
			return t
		case best == Trend{}:
			best = t
		}
	}
	return best
}

// compareWith has the finding say how it has grown since an earlier state, if it has.
func (f *Finding) compareWith(earlier State) {
	t := trendOf(earlier.Metrics, f.Metrics, f.Seed.Tolerance)
	if t.Now <= t.Was {
		return
	}
	summary := f.plainSummary()
	f.Was, f.trend = earlier.Metrics, " ("+t.String()+")"
	f.Summary = summary + f.trend
}

func (f *Finding) plainSummary() string { return strings.TrimSuffix(f.Summary, f.trend) }

// MarkRegressions withholds the old acceptance from each finding that is back after
// its resolution was committed. It calls committed only if some finding is back.
func (l *Ledger) MarkRegressions(findings []Finding, committed func() *Ledger) {
	for i := range findings {
		f := &findings[i]
		e := l.entries[f.ID]
		if e.Status != Resolved || !e.decided() {
			continue
		}
		// If the counts differ, it has come back and been accepted anew since that commit.
		if last := committed().entries[f.ID]; last.Status == Resolved && last.Regressions == e.Regressions {
			f.regressed, f.Status = true, Open
		}
	}
}
