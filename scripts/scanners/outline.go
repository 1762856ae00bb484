//go:build ignore

// Outline prints, as one line of JSON for each file, what audit's scanners find in it.
package main

import (
	"encoding/json"
	"log"
	"os"
	"slices"

	"audit/internal/document"
	"audit/internal/document/formats"
	"audit/internal/syntax"
)

func main() {
	out := json.NewEncoder(os.Stdout)
	for _, name := range os.Args[1:] {
		text, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		doc, err := formats.Parse(syntax.LanguageOf(name), text)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		if err := out.Encode(outline(&doc)); err != nil {
			log.Fatal(err)
		}
	}
}

// roles are those that the comparison has docutils keep. It cannot list the targets of Sphinx's directives.
var roles = []string{"ref", "doc", "func", "meth", "class", "attr", "data", "const", "exc", "mod", "obj"}

func outline(doc *document.Document) map[string][]string {
	found := map[string][]string{}
	add := func(kind, text string) { found[kind] = append(found[kind], text) }
	for _, b := range doc.Blocks {
		switch b.Kind {
		case document.Heading:
			add("titles", b.Plain())
		case document.Code:
			add("examples", b.Text)
		}
		for _, row := range b.Rows {
			add("table rows", row.Cells[0].Plain())
		}
		for text := range b.Inlines() {
			for _, span := range text.Spans {
				if span.Role == "" {
					add("code spans", span.Text)
				}
			}
		}
	}
	for _, reference := range doc.References {
		if slices.Contains(roles, reference.Role) {
			add("references", reference.Target)
		}
	}
	for _, label := range doc.Labels {
		add("labels", label.Name)
	}
	return found
}
