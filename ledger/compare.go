package ledger

import (
	"reflect"
	"slices"
)

// Kind is how an entry differs between two ledgers.
type Kind string

// The kinds of difference.
const (
	New      Kind = "new"
	Worse    Kind = "worse"
	Reopened Kind = "reopened"
	Better   Kind = "better"
	Gone     Kind = "resolved"
	Decided  Kind = "decided" // accepted by a person or dismissed by a model
)

// Difference is one entry that changed, as it is in the newer ledger if it is there.
type Difference struct {
	Kind Kind `json:"change"`
	Entry
	OldScore int            `json:"oldScore,omitempty"`
	Was      map[string]int `json:"was,omitempty"` // the older ledger's metrics, if it is worse or better

	older     Entry
	tolerated bool // it is worse, but by no more than its tolerance
}

// Trend returns the metric that best shows how the entry moved, if one does.
func (d Difference) Trend() (Trend, bool) {
	t := trendOf(d.Was, d.state().Metrics, d.Tolerance)
	return t, t != Trend{}
}

// Regression reports whether the difference leaves more to do than there was.
func (d Difference) Regression() bool {
	return d.Status == Open && (d.Kind == New || d.Kind == Worse && !d.tolerated || d.Kind == Reopened)
}

// ShownBy reports whether a finding, as some commit has it, is already the regression that d is.
func (d Difference) ShownBy(f *Finding) bool {
	if !f.Actionable || d.Kind != Worse {
		return f.Actionable
	}
	if f.Severity.Rank() > d.older.Severity.Rank() {
		return true
	}
	earlier := d.older.state()
	if d.older.Status == Accepted {
		earlier, _ = d.older.acceptance()
	}
	return stateOf(f.Seed).exceeds(earlier, f.Seed.Tolerance)
}

// Diff lists what changed from older to newer, the bad news first.
func Diff(older, newer *Ledger) []Difference {
	var all []Difference
	for _, id := range idsOf(older, newer) {
		was, e := older.entries[id], newer.entries[id]
		kind := kindOf(was, e)
		if e.ID == "" {
			e = was
			e.Status, e.Reason = Resolved, ""
		}
		d := Difference{Kind: kind, Entry: e, OldScore: was.Score, older: was}
		if kind == Worse || kind == Better {
			d.Was = was.state().Metrics
			d.tolerated = was.Status == Open && len(e.Tolerance) > 0 && !e.state().exceeds(was.state(), e.Tolerance)
		}
		if kind != "" {
			all = append(all, d)
		}
	}
	order := []Kind{New, Worse, Reopened, Better, Gone, Decided}
	slices.SortStableFunc(all, func(a, b Difference) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	return all
}

func kindOf(was, now Entry) Kind {
	live := func(e Entry) bool { return e.Status == Open || e.Status == Accepted }
	switch {
	case was.Status == Open && (now.Status == Accepted || now.Status == Suppressed):
		return Decided
	case live(was) && !live(now):
		return Gone
	case !live(now):
		return ""
	case was.ID == "":
		return New
	case !live(was):
		return Reopened
	case grew(was, now) || now.Severity.Rank() > was.Severity.Rank():
		return Worse
	case was.Status == Accepted && now.Status == Open:
		return Reopened
	case grew(now, was) || now.Severity.Rank() < was.Severity.Rank():
		return Better
	}
	return ""
}

// grew reports whether an entry is at all worse in one ledger than in another.
func grew(from, to Entry) bool {
	strict := map[string]int{}
	for _, tolerance := range []map[string]int{from.Tolerance, to.Tolerance} {
		for metric := range tolerance {
			strict[metric] = 0
		}
	}
	return to.state().exceeds(from.state(), strict)
}

func idsOf(ledgers ...*Ledger) []string {
	var ids []string
	for _, l := range ledgers {
		for id := range l.entries {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Merge joins other ledgers into l. The base is their common ancestor, or empty
// if there is none. A side that left an entry as the base had it gives way to one
// that changed it; a shard speaks for its own ids; and where sides still
// disagree, a person's decision beats a model's, which beats the rules'.
func (l *Ledger) Merge(base *Ledger, others ...*Ledger) {
	sides := append([]*Ledger{l}, others...)
	for _, id := range idsOf(sides...) {
		if e := mergeEntry(id, base.entries[id], sides); e.ID == "" {
			l.Remove(id)
		} else {
			l.put(e)
		}
	}
	l.shard = Shard{}
}

// mergeEntry returns the zero Entry if the id is to be dropped.
func mergeEntry(id string, ancestor Entry, sides []*Ledger) Entry {
	var changed, owners []Entry
	for _, side := range sides {
		e := side.entries[id]
		if side.shard.Count > 0 && side.shard.Owns(id) {
			owners = append(owners, e)
		}
		if !reflect.DeepEqual(e, ancestor) {
			changed = append(changed, e)
		}
	}
	if len(changed) == 0 {
		return ancestor
	}
	best := slices.MaxFunc(changed, func(a, b Entry) int { return a.authority() - b.authority() })
	// A model's fault is found by the shard of its passage, which may not be that of its id.
	if len(owners) > 0 && (owners[len(owners)-1].ID != "" || !best.isOpenVerdict()) {
		return withDecision(owners[len(owners)-1], best)
	}
	for _, e := range changed {
		if best.Ruling == nil {
			best.Ruling = e.Ruling // it was paid for, and its hash says whether it still applies
		}
	}
	return best
}

// withDecision gives a shard's entry the acceptance that a person made while it was running.
func withDecision(fresh, other Entry) Entry {
	if fresh.ID == "" || other.Status != Accepted || fresh.Status == Accepted || fresh.Regressions > other.Regressions {
		return fresh
	}
	accepted, _ := other.acceptance()
	if fresh.Status == Open && !fresh.state().exceeds(accepted, fresh.Tolerance) {
		fresh.Status = Accepted
	}
	fresh.keep(accepted, other.Reason)
	return fresh
}

func (e *Entry) authority() int {
	switch {
	case e.Status == Accepted:
		return 7
	case e.decided() && e.Status != Resolved:
		return 6
	case e.decided():
		return 5
	case e.Ruling != nil && e.Ruling.Overruled:
		return 4
	case e.Ruling != nil:
		return 3
	case e.Status == Open:
		return 2
	case e.ID != "":
		return 1
	}
	return 0
}
