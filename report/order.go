package report

import (
	"cmp"
	"slices"
	"strings"

	"audit/detect"
	"audit/ledger"
)

// ChangeWindow is how many of the newest commits [Report.Changes] covers.
const ChangeWindow = 500

// isAboutCode tells a finding that costs with each edit of some code from one that misleads a reader.
func isAboutCode(f *ledger.Finding) bool { return !strings.HasPrefix(f.Family, "doc-") }

// CostlyCode returns the code whose every change an open finding makes dearer: a
// function, or the copies of a clone.
func CostlyCode(f *ledger.Finding) []detect.Location {
	if !f.Pending() || f.Family != "complexity" && f.Family != "clone" {
		return nil
	}
	return f.Locations
}

// Sort puts findings in report order, as far as that is known without history or
// settings: what needs action first, then by severity, and then by cost.
func Sort(findings []ledger.Finding) { (&Report{Findings: findings}).Order() }

// Order sorts the findings. Those that fail the run come first, and then the more
// severe. Among equals, false documents come by place, and then code by how often
// it has changed and by its score.
func (r *Report) Order() {
	type ranked struct {
		*ledger.Finding
		rank [5]int // the highest first
	}
	all := make([]ranked, len(r.Findings))
	for i := range r.Findings {
		all[i] = ranked{&r.Findings[i], r.rank(&r.Findings[i])}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if order := slices.Compare(b.rank[:], a.rank[:]); order != 0 {
			return order
		}
		return cmp.Or(a.Locations[0].Compare(b.Locations[0]), strings.Compare(a.ID, b.ID))
	})
	sorted := make([]ledger.Finding, len(all))
	for i := range all {
		sorted[i] = *all[i].Finding
	}
	copy(r.Findings, sorted)
}

func (r *Report) rank(f *ledger.Finding) [5]int {
	if !f.Pending() {
		return [5]int{0, 0, oneIf(f.Status == ledger.Accepted)}
	}
	fails, severity := oneIf(r.fails(f)), 1+f.Severity.Rank()
	if !isAboutCode(f) || f.Seed == nil {
		return [5]int{fails, severity, 1}
	}
	return [5]int{fails, severity, 0, r.Changes[f.ID], f.Seed.Score}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// entries gathers the findings about one name or signature, wherever they stand. Each entry is
// in the place of its first finding.
func entries(findings []ledger.Finding) [][]*ledger.Finding {
	var all [][]*ledger.Finding
	places := map[topic]int{}
	for i := range findings {
		f := &findings[i]
		topics, place := topicsOf(f), len(all)
		for _, t := range topics {
			if earlier, ok := places[t]; ok {
				place = min(place, earlier)
			}
		}
		if place == len(all) {
			all = append(all, nil)
		}
		all[place] = append(all[place], f)
		for _, t := range topics {
			places[t] = place
		}
	}
	return all
}

// topic is something that the findings of one entry have in common.
type topic struct{ kind, fault, remedy string }

// topicsOf returns several, because each rule that catches a name has its own words for it.
func topicsOf(f *ledger.Finding) []topic {
	switch {
	case isAboutCode(f):
		return nil // namesakes in code are unrelated
	case f.Rule == "translated-name" && f.Reason == "":
		// A translation tool gets one name wrong in every table of a page.
		return []topic{{"summary", f.Summary, f.Locations[0].Path}}
	case len(f.Locations) > 1, f.Reason != "":
		return nil // it has more to show than a line can
	}
	topics := []topic{{"summary", f.Summary, f.Proposal}}
	if len(f.Fix) > 0 {
		topics = append(topics, topic{"fix", f.Fix[0].Old, f.Fix[0].New})
	}
	if f.Category == "signature-drift" && strings.HasPrefix(f.Rule, "example-") && len(f.Related) > 0 {
		// Calls miss one signature in different ways.
		topics = append(topics, topic{"declaration", f.Related[0].String(), f.Proposal})
	}
	if f.Category == "missing-symbol" && f.Seed != nil && f.Seed.Quote != "" {
		topics = append(topics, topic{kind: "name", fault: f.Seed.Quote})
	}
	return topics
}
