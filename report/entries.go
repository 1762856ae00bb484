package report

import (
	"bufio"
	"fmt"
	"io"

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
