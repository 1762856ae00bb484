// Package starter writes the text of a new workspace's configuration files. They
// change no result: to set a limit or list a page, even as audit would have, means more
// than to leave it open, so such entries are only shown, in comments.
package starter

import (
	"fmt"
	"strconv"
	"strings"

	"audit/detect"
	"audit/internal/config"
)

// DocMap is a doc-map that leaves everything to be inferred.
const DocMap = `// Which code each document describes, and which documents translate each other.
// While a table is left out, audit infers it on each run, so new pages are checked too.
{
  "version": 1,

  // With this table, only the documents that it matches are checked.
  // An entry may also have "artifacts", "note" or "skip".
  // "docs": {
  //   "README.md": { "paths": ["."] },
  //   "docs/**/*.md": { "paths": ["src"] },
  // },

  // With this one, only these pairs are compared. The left side leads, and a file
  // that is missing from a pair fails the run.
  // "sync": { "pairs": [["docs/en/**/*.md", "docs/zh/**/*.md"]] },
}
`

const policyExamples = `  // A rule can be "off", "low", "medium" or "high". ` + "`audit rules`" + ` lists them.
  "rules": {},
  // Settings for some paths. Of those that match a file, the last wins.
  "overrides": [
    // { "paths": ["parser/**"], "complexity": { "cognitive": 40, "failOn": "never" } },
  ],
}
`

// Settings returns a settings file that explains each key and leaves it at its default.
func Settings(families []detect.Family) string {
	d := config.Defaults()
	var text strings.Builder
	fmt.Fprintf(&text, `// Settings for audit. Each key is optional, and is shown with its default.
{
  "audit": {
    // The severity from which an open finding fails the run: %s.
    "failOn": %q,
    // Globs of files that yield no findings, such as "examples/**".
    "exclude": [],
    // How many days the ledger keeps a resolved entry.
    "ledgerGcDays": %d,
    // With --llm: how many requests are under way at once, and how many seeds one run sends.
    "concurrency": %d,
    "maxSeeds": %d,
  },
  // Each family also takes "enabled": false, and a "failOn" and an "exclude" of its own.
  // A limit that you set is applied as it stands, where the default allows some slack.
`, strings.Join(config.FailLevels(), ", "), d.FailOn, d.LedgerGCDays, d.Concurrency, d.MaxSeeds)
	for _, family := range families {
		if len(family.Options) == 0 {
			fmt.Fprintf(&text, "  %q: {},\n", family.Name)
			continue
		}
		fmt.Fprintf(&text, "  %q: {\n", family.Name)
		for _, o := range family.Options {
			doc, value := strings.ToUpper(o.Doc[:1])+strings.TrimSuffix(o.Doc[1:], "."), strconv.Itoa(o.Default)
			if o.Choices != nil {
				doc, value = doc+". One of "+strings.Join(o.Choices, ", "), strconv.Quote(o.Choices[0])
			}
			fmt.Fprintf(&text, "    // %s.\n    // %q: %s,\n", doc, o.Name, value)
		}
		text.WriteString("  },\n")
	}
	return text.String() + policyExamples
}
