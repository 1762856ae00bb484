// Package starter writes the text of a new workspace's configuration files.
package starter

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/docmap"
	"audit/internal/config"
)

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
    "maxSeeds": %d
  }`, strings.Join(config.FailLevels(), ", "), d.FailOn, d.LedgerGCDays, d.Concurrency, d.MaxSeeds)
	for _, family := range families {
		var options []string
		for _, o := range family.Options {
			doc, value := strings.ToUpper(o.Doc[:1])+strings.TrimSuffix(o.Doc[1:], "."), strconv.Itoa(o.Default)
			if o.Choices != nil {
				doc, value = doc+". One of "+strings.Join(o.Choices, ", "), quote(o.Choices[0])
			}
			options = append(options, fmt.Sprintf("    // %s.\n    %q: %s", doc, o.Name, value))
		}
		if len(options) > 0 {
			fmt.Fprintf(&text, ",\n  %q: {\n%s\n  }", family.Name, strings.Join(options, ",\n"))
		}
	}
	return text.String() + "\n}\n"
}

// DocMap returns a doc-map that spells out an inferred one. It names folders where
// it can, so that a page added to one is checked too.
func DocMap(m *docmap.Map) string {
	text := "// Which code each document describes, and which documents translate each other.\n// Remove a table, and audit infers it anew on each run.\n{\n  \"version\": 1"
	if docs := docEntries(m.Docs); len(docs) > 0 {
		text += ",\n  // Only these documents are checked. An entry may also have \"artifacts\", \"note\" or \"skip\".\n" +
			"  \"docs\": {\n    " + strings.Join(docs, ",\n    ") + "\n  }"
	}
	if pairs := pairEntries(m); len(pairs) > 0 {
		text += ",\n  // The left side leads. A file that is missing from one of these pairs fails the run.\n" +
			"  \"sync\": {\n    \"pairs\": [\n      " + strings.Join(pairs, ",\n      ") + "\n    ]\n  }"
	}
	return text + "\n}\n"
}

func docEntries(docs []docmap.Doc) []string {
	var entries []string
	for _, doc := range docs {
		key := doc.Path
		if path.Dir(key) != "." {
			key = folderGlob(key)
		}
		entries = append(entries, fmt.Sprintf(`%s: { "paths": %s }`, quote(key), quote(doc.Code)))
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// pairEntries lists the pairs of which both sides exist. A folder that is translated in full becomes one entry.
func pairEntries(m *docmap.Map) []string {
	exists := map[string]bool{}
	for _, doc := range m.Docs {
		exists[doc.Path] = true
	}
	partial := map[string]bool{}
	for _, p := range m.Pairs {
		if !exists[p.Left] || !exists[p.Right] || path.Base(p.Left) != path.Base(p.Right) {
			partial[folderGlob(p.Left)+folderGlob(p.Right)] = true
		}
	}
	var entries []string
	for _, p := range m.Pairs {
		left, right := folderGlob(p.Left), folderGlob(p.Right)
		if partial[left+right] || path.Dir(p.Left) == "." || path.Dir(p.Right) == "." {
			left, right = p.Left, p.Right
		}
		if exists[p.Left] && exists[p.Right] {
			entries = append(entries, "["+quote(left)+", "+quote(right)+"]")
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// folderGlob matches the file and its siblings of the same kind, if its folder's name can stand in a glob.
func folderGlob(name string) string {
	if strings.ContainsAny(path.Dir(name), "*?[]{}") {
		return name
	}
	return path.Join(path.Dir(name), "*"+path.Ext(name))
}

func quote[T string | []string](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
