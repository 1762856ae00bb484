package main

import (
	"fmt"
	"strings"
	"testing"
)

// wordyLedger has n open entries, with a path and a summary that grow when they are escaped.
func wordyLedger(name string, n int) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprintf(`{"id":"doc-drift:%s%d","status":"open","severity":"high","summary":"%[1]s%d %s","places":[{"path":"%[3]s.md"}]}`,
			name, i, strings.Repeat("@<", 100))
	}
	return `{"version":1,"entries":[` + strings.Join(entries, ",") + `]}`
}

func TestMarkdownDiffFitsAComment(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"older.json": wordyLedger("old", 100), "newer.json": wordyLedger("new", 300)})
	out := string(w.run("audit", "ledger", "diff", "older.json", "newer.json", "--format", "markdown"))
	const githubLimit = 65536
	if len(out) >= githubLimit {
		t.Errorf("got %d bytes", len(out))
	}
	for _, want := range []string{"New or worse (300)", "Fixed (100)", "new0", "old0", "more, which `audit ledger diff` lists"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in the %d bytes", want, len(out))
		}
	}
}
