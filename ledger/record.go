package ledger

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"audit/detect"
)

// Run is what one audit saw.
type Run struct {
	// Findings has one element for every seed. Those that were not judged leave
	// their entries as they were.
	Findings []Finding
	// Examined reports whether the run would have seen an entry had it still been there.
	Examined func(*Entry) bool
	Shard    Shard
	Now      time.Time
	GCDays   int
}

// Record brings the ledger up to date with a run and sets each finding's status.
// It returns the entries that the run resolved.
func (l *Ledger) Record(run Run) (resolved []Entry) {
	l.shard = run.Shard
	today := run.Now.UTC().Format(time.DateOnly)
	present := make(map[string]bool, len(run.Findings))
	for i := range run.Findings {
		f := &run.Findings[i]
		switch {
		case f.JudgedBy != "":
			present[f.ID] = l.Note(f)
		case f.Seed != nil && f.Seed.Review == detect.ModelOnly && f.known == nil:
			// The entry was for a fault that rules found here, and find no longer.
		default:
			// A dismissal lapses with the content that it was about.
			present[f.ID] = f.Status != Suppressed || f.Ruling != nil
		}
	}
	expiry := run.Now.UTC().AddDate(0, 0, -run.GCDays).Format(time.DateOnly)
	for _, e := range l.Entries() {
		switch {
		case present[e.ID] || !run.Shard.Owns(e.ID) || !run.Examined(&e):
		case e.Status == Suppressed && !e.decided(), e.Status == Resolved && e.ResolvedOn < expiry:
			l.Remove(e.ID)
		case e.Status != Resolved:
			if accepted, decided := e.acceptance(); decided {
				e.Accepted = &accepted
			}
			e.Status, e.ResolvedOn = Resolved, today
			l.put(e)
			resolved = append(resolved, e)
		}
	}
	return resolved
}

// Note sets the status of one judged finding and stores it. It reports false for
// one that only rules dismissed, which is recomputed each run and needs no entry.
func (l *Ledger) Note(f *Finding) (stored bool) {
	old := l.entries[f.ID]
	if old.Ruling != nil && !old.Ruling.equal(f.known) && f.Ruling.equal(f.known) {
		// Another process stored or overruled a ruling while this run was under way.
		f.Ruling = old.Ruling
	}
	if old.ID == "" && f.splitFrom != nil && f.Actionable {
		old.keep(stateOf(f.Seed), f.splitFrom.Reason)
	}
	if !f.Actionable && !old.outlasts(f) {
		f.Status = Suppressed
		return false
	}
	if old.Status == Resolved && f.regressed {
		old.Accepted = nil
		old.Regressions++
	}
	covered := old.covers(f.Seed)
	f.settle(covered, old.Reason)

	e := entryOf(f)
	e.Reason, e.Regressions = old.Reason, old.Regressions
	if accepted, decided := old.acceptance(); decided {
		if f.Was == nil {
			f.compareWith(accepted)
		}
		if covered {
			// The decision outlasts a spell of being dismissed or ignored.
			e.Status, accepted = Accepted, accepted.completedBy(e.state())
		}
		e.keep(accepted, old.Reason)
	}
	l.put(e)
	return true
}

// outlasts reports whether a finding that is not actionable still needs the entry,
// for a model's verdict or for a person's decision on a fault that is still there.
func (e *Entry) outlasts(f *Finding) bool {
	if f.Ruling != nil {
		return true
	}
	accepted, decided := e.acceptance()
	mended := f.Seed.Score == 0 && accepted.Score > 0
	return decided && !mended && !f.regressed
}

// settle sets the status. What a person accepted is listed as such even where the
// rules would now pass it, unless a model or a comment has dismissed it.
func (f *Finding) settle(covered bool, reason string) {
	dismissed := f.Ruling != nil || f.Reason != "" && f.Reason != reason
	switch {
	case !f.Actionable && (!covered || dismissed):
		f.Status = Suppressed
	case covered:
		f.Status, f.Reason = Accepted, reason
	default:
		f.Status, f.Reason = Open, reason
	}
}

func entryOf(f *Finding) Entry {
	now := stateOf(f.Seed)
	e := Entry{
		ID: f.ID, Status: f.Status, Category: f.Category, Rule: f.Rule, Severity: f.Severity, Summary: f.plainSummary(),
		Places: placesOf(f.Locations), Marks: digests(f.Seed.Marks), Ruling: f.Ruling,
		Score: now.Score, Metrics: withoutLines(now.Metrics), Parts: now.Parts, Sketch: now.Sketch, Tolerance: f.Seed.Tolerance,
	}
	if key := detect.Digest(f.Seed.Key); key != e.KeyDigest() {
		e.Key = key
	}
	return e
}

// withoutLines drops the counts of lines, so that reformatting leaves the ledger's measures alone.
func withoutLines(metrics map[string]int) map[string]int {
	kept := maps.Clone(metrics)
	maps.DeleteFunc(kept, func(name string, _ int) bool { return strings.Contains(strings.ToLower(name), "lines") })
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// Shard is part Index of Count, counted from 1. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// Owns reports whether the id falls in the shard.
func (s Shard) Owns(id string) bool {
	if s.Count == 0 {
		return true
	}
	n, _ := strconv.ParseUint(id[strings.LastIndexByte(id, ':')+1:], 16, 64)
	return int(n%uint64(s.Count)) == s.Index-1
}

// MarshalText returns "I/N", or nothing for the whole.
func (s Shard) MarshalText() ([]byte, error) {
	if s.Count == 0 {
		return nil, nil
	}
	return fmt.Appendf(nil, "%d/%d", s.Index, s.Count), nil
}

// UnmarshalText parses "I/N".
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("%q is not a shard; write I/N with I from 1 to N, such as 2/4", text)
	}
	return nil
}
