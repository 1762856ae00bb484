package report

import (
	"bufio"
	"fmt"
	"io"

	"audit/detect"
	"audit/ledger"
)

// Comparison is what changed between two ledgers.
type Comparison struct {
	Older, Newer *ledger.Ledger // nil if only the differences are known
	Differences  []ledger.Difference

	// Only Markdown shows the rest, and does without any of it.
	Origins map[string]Origin // of the regressions, by id
	Remote  string            // the address from which the repository is cloned or browsed
	Folder  string            // the workspace's path from the top of its repository
	Tip     string            // the commit that the newer ledger describes
}

// Origin is where a finding stands, and how it came there.
type Origin struct {
	At          detect.Location
	Uncommitted bool   // only the working tree has it
	Commit      string // the first that has it, if that is known
	Subject     string // of that commit
}

// Diff writes the differences between two ledgers as "text", "markdown" or "json".
func Diff(w io.Writer, format string, differences []ledger.Difference) error {
	return (&Comparison{Differences: differences}).Write(w, format)
}

// Write writes the comparison as "text", "markdown" or "json".
func (c *Comparison) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return encodeJSON(w, struct {
			Version int                 `json:"version"`
			Changes []ledger.Difference `json:"changes"`
		}{1, listed(c.Differences)})
	case "text":
		t := terminal{Writer: bufio.NewWriter(w)}
		for _, d := range c.Differences {
			t.line("", fmt.Sprintf("%-8s %s: %s: %s [%s]", d.Kind, d.Places[0].Path, d.Severity, diffSummary(d), d.ID))
		}
		t.line("", diffTotals(c.Differences))
		return t.Flush()
	case "markdown":
		return c.writeComment(w)
	}
	return fmt.Errorf("unknown format %q; use text, markdown or json", format)
}

// diffSummary never shows the score, which is on another scale than the measures in a summary.
func diffSummary(d ledger.Difference) string {
	trend, moved := d.Trend()
	switch {
	case moved:
		return fmt.Sprintf("%s (%s)", d.Summary, trend)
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
