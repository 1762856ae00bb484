package report

import (
	"bufio"
	"fmt"
	"io"

	"audit/detect"
	"audit/ledger"
)

func entryLine(e ledger.Entry) string {
	line := fmt.Sprintf("%s: %s %s: %s [%s]", e.Places[0].Path, e.Status, e.Severity, e.Summary, e.ID)
	switch {
	case e.Reason == "":
		return line
	case e.Status == ledger.Accepted:
		return line + " because: " + e.Reason
	}
	return line + " accepted before: " + e.Reason
}

// Entries writes ledger entries as "text" or "json".
func Entries(w io.Writer, format string, entries []ledger.Entry) error {
	switch format {
	case "json":
		return encodeJSON(w, struct {
			Version int            `json:"version"`
			Entries []ledger.Entry `json:"entries"`
		}{1, listed(entries)})
	case "text":
		t := terminal{Writer: bufio.NewWriter(w)}
		for _, e := range entries {
			t.line("", entryLine(e))
		}
		return t.Flush()
	}
	return fmt.Errorf("unknown format %q; use text or json", format)
}

// Diff writes the differences between two ledgers as "text", "markdown" or "json".
func Diff(w io.Writer, format string, differences []ledger.Difference) error {
	switch format {
	case "json":
		return encodeJSON(w, struct {
			Version int                 `json:"version"`
			Changes []ledger.Difference `json:"changes"`
		}{1, listed(differences)})
	case "text":
		t := terminal{Writer: bufio.NewWriter(w)}
		for _, d := range differences {
			t.line("", fmt.Sprintf("%-8s %s: %s: %s [%s]", d.Kind, d.Places[0].Path, d.Severity, diffSummary(d), d.ID))
		}
		t.line("", diffTotals(differences))
		return t.Flush()
	case "markdown":
		p := page{bufio.NewWriter(w)}
		p.heading(1, "Ledger changes")
		p.paragraph("", diffTotals(differences))
		table := detect.Table{Header: []string{"Change", "Severity", "File", "Finding", "Id"}}
		for _, d := range differences {
			table.Rows = append(table.Rows, []string{string(d.Kind), string(d.Severity), d.Places[0].Path, diffSummary(d), d.ID})
		}
		p.table(2, table)
		return p.Flush()
	}
	return fmt.Errorf("unknown format %q; use text, markdown or json", format)
}

func diffSummary(d ledger.Difference) string {
	trend, moved := d.Trend()
	switch {
	case moved:
		return fmt.Sprintf("%s (%s)", d.Summary, trend)
	case (d.Kind == ledger.Worse || d.Kind == ledger.Better) && d.Score != d.OldScore:
		return fmt.Sprintf("%s (%s)", d.Summary, ledger.Trend{Metric: "score", Was: d.OldScore, Now: d.Score})
	case d.Status == ledger.Accepted:
		return fmt.Sprintf("%s (accepted: %s)", d.Summary, d.Reason)
	case d.Status == ledger.Suppressed:
		return d.Summary + " (dismissed by a model)"
	}
	return d.Summary
}

// diffTotals relies on differences of one kind being neighbours.
func diffTotals(differences []ledger.Difference) string {
	var counts []int
	var kinds []string
	for i, d := range differences {
		if i == 0 || d.Kind != differences[i-1].Kind {
			counts, kinds = append(counts, 0), append(kinds, string(d.Kind))
		}
		counts[len(counts)-1]++
	}
	if len(counts) == 0 {
		return "No changes."
	}
	return tally(counts, kinds...) + "."
}
