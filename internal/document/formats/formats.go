// Package formats lists the formats of package document.
package formats

import (
	"audit/internal/document"
	"audit/internal/document/asciidoc"
	"audit/internal/document/markdown"
	"audit/internal/document/notebook"
	"audit/internal/document/rst"
	"audit/internal/syntax"
)

// Parse reads a file of the language as a page. What is in no other format is taken for Markdown.
func Parse(lang syntax.Language, text []byte) (document.Document, error) {
	switch lang {
	case syntax.ReStructuredText:
		return rst.Parse(text)
	case syntax.AsciiDoc:
		return asciidoc.Parse(text)
	case syntax.Notebook:
		return notebook.Parse(text)
	}
	return markdown.Parse(text)
}
