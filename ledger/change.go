package ledger

import "audit/detect"

// Introduced returns those of the findings after a change that it added or made
// worse. Both lists are one family's, and judged by rules.
func Introduced(before, after []Finding) []Finding { return new(Ledger).Introduced(before, after) }

// Introduced is like the function of that name, but a change that takes a finding
// past what l has accepted answers for all the growth since the acceptance.
func (l *Ledger) Introduced(before, after []Finding) []Finding {
	var introduced []Finding
	for i, old := range predecessors(before, after) {
		f := after[i]
		if old == nil {
			f.grade(nil)
			introduced = append(introduced, f)
			continue
		}
		earlier, now := stateOf(old.Seed), stateOf(f.Seed)
		worse := now.exceeds(earlier, f.Seed.Tolerance) || f.grewSince(earlier)
		if !worse && (old.Actionable || !f.Actionable) {
			continue
		}
		if e := l.entries[f.ID]; e.covers(old.Seed) && !e.covers(f.Seed) {
			if accepted, _ := e.acceptance(); accepted.Metrics != nil {
				earlier = accepted
			}
		}
		f.compareWith(earlier)
		f.grade(earlier.Metrics)
		introduced = append(introduced, f)
	}
	return introduced
}

// grewSince reports whether the family has anything to say of a growth that is tolerated.
func (f *Finding) grewSince(earlier State) bool {
	grader, ok := f.Seed.Case.(detect.Grader)
	return ok && grader.Grade(earlier.Metrics) != ""
}

func (f *Finding) grade(was map[string]int) {
	grader, ok := f.Seed.Case.(detect.Grader)
	if !ok || !f.Actionable {
		return
	}
	if f.Severity = grader.Grade(was); f.Severity == "" {
		f.Severity = detect.Low
	}
}

// predecessors returns, for each finding after a change, what it was before, or nil.
func predecessors(before, after []Finding) []*Finding {
	found := make([]*Finding, len(after))
	if len(before) == 0 || len(after) == 0 {
		return found
	}
	var base Ledger
	family, byID := after[0].Family, map[string]*Finding{}
	for i := range before {
		e := entryOf(&before[i])
		e.Status = Open
		base.put(e)
		byID[e.ID] = &before[i]
	}
	seeds := make([]detect.Seed, len(after))
	for i := range after {
		seeds[i] = *after[i].Seed
	}
	m := base.match(family, seeds, func(*Entry) bool { return true })
	// A rewrite inherits no decision, but it is still measured against what it replaces.
	m.pair(byKey, anyContent)
	m.pairAlike(anyContent, func(*candidate, *Entry) float64 { return likenessNearby })
	for i, s := range m.seeds {
		if s.entry != nil {
			found[i] = byID[s.entry.ID]
		}
	}
	return found
}
