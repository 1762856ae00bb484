package report

import (
	"encoding/json"
	"io"
	"slices"

	"audit/detect/index"
	"audit/evaluate"
	"audit/ledger"
)

type (
	jsonReport struct {
		Version  int            `json:"version"`
		Findings []jsonFinding  `json:"findings"`
		Fixed    []jsonFinding  `json:"fixed,omitzero"`
		Resolved []ledger.Entry `json:"resolved"`
		Skipped  []index.Skip   `json:"skipped"`
		Unread   []string       `json:"unread,omitempty"`
		Warnings []string       `json:"warnings"`
		Stats    jsonStats      `json:"stats"`
	}
	jsonFinding struct {
		ledger.Finding
		Changes *int `json:"changes,omitempty"`
	}
	jsonStats struct {
		Families map[string]jsonFamily `json:"families"`
		Model    *evaluate.Tally       `json:"model,omitempty"`
		Totals   totals                `json:"totals"`
	}
	jsonFamily struct {
		Family
		Claims     *claimCounts `json:"claims,omitempty"`
		PassedOver []index.Skip `json:"passedOver,omitempty"`
	}
)

func writeJSON(w io.Writer, r *Report) error {
	out := jsonReport{
		Version: 1, Findings: r.jsonFindings(slices.Concat(r.split())),
		Resolved: listed(r.Resolved), Skipped: listed(r.Skipped), Unread: r.Unread, Warnings: listed(r.Warnings),
		Stats: jsonStats{map[string]jsonFamily{}, r.Model, r.totals()},
	}
	if r.Fixing {
		out.Fixed = r.jsonFindings(r.Fixed)
	}
	for _, family := range r.Families {
		stats := jsonFamily{Family: family}
		if len(family.Claims) > 0 || family.Name == "doc-drift" {
			stats.Claims = new(countClaims(family.Claims))
		}
		for _, page := range family.PassedOver {
			stats.PassedOver = append(stats.PassedOver, index.Skip{Path: page.Path, Reason: page.Reason.Name})
		}
		out.Stats.Families[family.Name] = stats
	}
	return encodeJSON(w, out)
}

func (r *Report) jsonFindings(findings []ledger.Finding) []jsonFinding {
	out := make([]jsonFinding, len(findings))
	for i, f := range findings {
		f.Evidence = listed(f.Evidence)
		if f.Metrics == nil {
			f.Metrics = map[string]int{}
		}
		out[i].Finding = f
		if n, known := r.Changes[f.ID]; known {
			out[i].Changes = &n
		}
	}
	return out
}

// listed keeps a list from being written as null.
func listed[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func encodeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
