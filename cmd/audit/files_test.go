package main

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	type change func(name, text string) string
	everywhere := func(edit func(string) string) change { return func(_, text string) string { return edit(text) } }
	in := func(ext, pattern, replacement string) change {
		return func(name, text string) string {
			if path.Ext(name) != ext {
				return text
			}
			return regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
		}
	}
	utf16 := func(order unicode.Endianness) change {
		return everywhere(func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		})
	}
	wrapFences := func(before, indent, after string) change {
		return func(_, text string) string {
			return regexp.MustCompile("(?s)```\\w+\n.*?```\n").ReplaceAllStringFunc(text, func(fence string) string {
				return before + indent + strings.ReplaceAll(strings.TrimSuffix(fence, "\n"), "\n", "\n"+indent) + "\n" + after
			})
		}
	}
	want := newWorkspace(t, sample(t)).audit().describe(identity)
	for name, change := range map[string]change{
		"CRLF":               everywhere(strings.NewReplacer("\n", "\r\n").Replace),
		"bare CR":            everywhere(strings.NewReplacer("\n", "\r").Replace),
		"bare CR, last LF":   everywhere(func(text string) string { return strings.ReplaceAll(text, "\n", "\r") + "\n" }),
		"BOM":                everywhere(func(text string) string { return "\ufeff" + text }),
		"UTF-16LE":           utf16(unicode.LittleEndian),
		"UTF-16BE":           utf16(unicode.BigEndian),
		"no final newline":   everywhere(strings.TrimSpace),
		"blank lines first":  everywhere(func(text string) string { return "\n\n" + text }),
		"Latin-1 in Go":      in(".go", `\A`, "// caf\xe9\n"),
		"Latin-1 in Python":  in(".py", `\A`, "# caf\xe9\n"),
		"Latin-1 in JSONC":   in(".jsonc", `\A`, "// caf\xe9\n"),
		"Latin-1 in a page":  in(".md", `\z`, "\nCaf\xe9.\n"),
		"tabs":               in(".py", `    `, "\t"),
		"front matter":       in(".md", `\A`, "---\ntitle: A page\n---\n"),
		"tildes":             in(".md", "```", "~~~"),
		"upper-case labels":  in(".md", "```go", "```Go"),
		"attributed labels":  in(".md", "```(\\w+)", "```$1 title=\"main\" {1}"),
		"setext headings":    in(".md", `(?m)^## (.*)`, "$1\n---"),
		"backslashes":        in(".jsonc", `docs/(zh|en)/`, `docs\\$1\\`),
		"fences in lists":    wrapFences("1. Then:\n\n", "   ", ""),
		"fences in HTML":     wrapFences("<details>\n", "", "</details>\n"),
		"fences in MDX tabs": wrapFences("<Tabs>\n  <Tab>\n", "    ", "  </Tab>\n</Tabs>\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := sample(t)
			for name, text := range files {
				files[name] = change(name, text)
			}
			if got := newWorkspace(t, files).audit().describe(identity); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestNamesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	r := newWorkspace(t, map[string]string{"README.MD": "[a](gone.md)", "my docs/说明.markdown": "[a](gone.md) [b](../README.MD)", "x.mdx": "[a](gone.md)"}).audit()
	if len(r.Findings) != 3 {
		t.Errorf("want one finding in each document, got\n%s", r.describe(identity))
	}
}

// Each of these would take minutes or gigabytes if some step were quadratic.
func TestHugeInput(t *testing.T) {
	t.Parallel()
	copies := map[string]string{}
	for i := range 2000 {
		copies[fmt.Sprintf("d%d/invoice.py", i)] = sample(t)["billing/invoice.py"]
	}
	for name, c := range map[string]struct {
		files    map[string]string
		skipped  string
		findings int // at most
	}{
		"identical files":    {files: copies, findings: 1},
		"repeated statement": {files: map[string]string{"a.go": "package a\nfunc f() {\n" + strings.Repeat("\tx = g(x, 1)\n", 400_000) + "}\n"}, findings: 2},
		"minified":           {files: map[string]string{"a.js": strings.Repeat("function f(a){if(a){return g(a)}};", 100_000)}},
		"nested Go":          {files: map[string]string{"a.go": "package a\nfunc f() {\n" + strings.Repeat("if x {\n", 50_000) + strings.Repeat("}\n", 50_001)}, findings: 2},
		"nested script":      {files: map[string]string{"a.ts": "function f() {\n" + strings.Repeat("if (x) {\n", 50_000) + strings.Repeat("}\n", 50_001)}, skipped: "a.ts", findings: 1},
		"nested quotes":      {files: map[string]string{"a.md": strings.Repeat("> ", 100_000) + "x"}, skipped: "a.md"},
		"nested brackets":    {files: map[string]string{"a.md": strings.Repeat("[", 100_000) + "x" + strings.Repeat("]", 100_000)}, skipped: "a.md"},
		"too large":          {files: map[string]string{"a.py": strings.Repeat("x = 1\n", 7_000_000)}, skipped: "a.py"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"README.md": "# Fine\n"}
			maps.Copy(files, c.files)
			r := newWorkspace(t, files).audit()
			if len(r.Findings) > c.findings || c.skipped != "" && (len(r.Skipped) != 1 || r.Skipped[0].Path != c.skipped) {
				t.Errorf("%d findings, skipped %v; want at most %d, and %q skipped", len(r.Findings), r.Skipped, c.findings, c.skipped)
			}
		})
	}
}
