// Package findings selects findings, and describes them to a person or a model.
package findings

import (
	"fmt"
	"slices"
	"strings"

	"audit/ledger"
	"audit/report"
)

// List describes findings in a line each.
func List(all []ledger.Finding) string {
	const most = 100
	var lines []string
	for _, f := range all[:min(len(all), most)] {
		lines = append(lines, fmt.Sprintf("%s  %s  %s  %s", f.ID, f.Severity, f.Locations[0], f.Summary))
	}
	if len(all) > most {
		lines = append(lines, fmt.Sprintf("(and %d more)", len(all)-most))
	}
	return strings.Join(lines, "\n")
}

// Open returns a report's open actionable findings that the selector names: by
// family, by the start of an id, by a file or folder, or all of them if it is empty.
func Open(r *report.Report, selector string) []ledger.Finding {
	path := strings.TrimSuffix(strings.TrimPrefix(selector, "./"), "/") + "/"
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f ledger.Finding) bool {
		named := selector == "" || f.Family == selector || ledger.HasPrefix(f.ID, selector)
		for _, at := range f.Locations {
			named = named || strings.HasPrefix(at.Path+"/", path)
		}
		return !named || !f.Pending()
	})
}

// Explain describes a finding with all of its evidence.
func Explain(r *report.Report, f ledger.Finding) string {
	var text strings.Builder
	_ = report.Explain(&text, r, &f)
	return text.String()
}
