// Package documenttest holds what the tests of all formats share.
package documenttest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"audit/internal/document"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Parser reads one format.
type Parser func([]byte) (document.Document, error)

// Golden compares the document with testdata/NAME.golden, and checks that each of its
// words stands in the text where the document says.
func Golden(t *testing.T, name string, parse Parser, text string) {
	t.Helper()
	doc, err := parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	checkShape(t, &doc, text)
	checkPlaces(t, &doc, text)
	got, file := describe(&doc), filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(file); got != string(want) {
		t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
	}
}

// Fuzz checks that any text gives a well-formed document.
func Fuzz(f *testing.F, parse Parser, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, _ := parse([]byte(text))
		checkShape(t, &doc, text)
	})
}

func checkShape(t *testing.T, doc *document.Document, text string) {
	last := strings.Count(text, "\n") + 1
	for _, b := range doc.Blocks {
		if b.Line < 1 || b.EndLine < b.Line || b.EndLine > last {
			t.Errorf("block on lines %d-%d of %d", b.Line, b.EndLine, last)
		}
		for in := range b.Inlines() {
			for _, s := range in.Spans {
				if !strings.HasPrefix(in.Text[s.Offset:], "`"+s.Text) {
					t.Errorf("span %q is not at %d in %q", s.Text, s.Offset, in.Text)
				}
			}
		}
	}
}

func checkPlaces(t *testing.T, doc *document.Document, text string) {
	lines := strings.Split(text, "\n")
	check := func(want byte, line, column int) {
		if line < 1 || column < 1 || column > len(lines[line-1]) || lines[line-1][column-1] != want {
			t.Errorf("%q is not at %d:%d", want, line, column)
		}
	}
	letters := func(in document.Inline) {
		for offset, c := range []byte(in.Text) {
			if c >= 'a' && c <= 'z' {
				line, column := in.Place(offset)
				check(c, line, column)
			}
		}
	}
	for _, b := range doc.Blocks {
		letters(b.Inline)
		for in := range b.Inlines() {
			letters(in)
		}
	}
	for _, l := range doc.Links {
		check(l.Target[0], l.Line, l.Column)
	}
	for _, r := range doc.References {
		check(r.Target[0], r.Line, r.Column)
	}
}

func describe(doc *document.Document) string {
	var out strings.Builder
	kinds := []string{"paragraph", "heading", "code", "table", "html"}
	for _, b := range doc.Blocks {
		facts := strings.Fields(fmt.Sprint(kinds[b.Kind], " ", b.Level, " ", b.Lang, " ", b.ID))
		if b.Item {
			facts = append(facts, "item")
		}
		if b.Label != "" {
			facts = append(facts, "in <"+b.Label+">")
		}
		fmt.Fprintf(&out, "%d-%d %s %q\n", b.Line, b.EndLine, strings.Join(facts, " "), b.Text)
		for _, row := range b.Rows {
			fmt.Fprintf(&out, "  row %d", row.Line)
			for _, cell := range row.Cells {
				fmt.Fprintf(&out, " %q", cell.Text)
			}
			out.WriteByte('\n')
		}
	}
	if doc.Meta != nil {
		fmt.Fprintln(&out, "meta", doc.Meta, doc.MetaLists)
	}
	list(&out, "link", doc.Links)
	list(&out, "anchor", doc.Anchors)
	list(&out, "comment", doc.Comments)
	list(&out, "reference", doc.References)
	list(&out, "include", doc.Includes)
	list(&out, "signature", doc.Signatures)
	list(&out, "near-heading", doc.NearHeadings)
	list(&out, "generated", doc.Generated)
	list(&out, "part", doc.Parts)
	return out.String()
}

func list[T any](out *strings.Builder, name string, items []T) {
	for _, item := range items {
		fmt.Fprintln(out, name, item)
	}
}
