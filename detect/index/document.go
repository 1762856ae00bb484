package index

import (
	"fmt"

	"audit/internal/document"
	"audit/internal/document/markdown"
)

var markdownFact = Fact[document.Document]{
	Name: "markdown",
	Compute: func(f *File) (document.Document, error) {
		doc, err := markdown.Parse(f.Text())
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrSkip, err)
		}
		return doc, err
	},
}

// Document returns the file read as a document, which the caller must not modify.
// It is empty if the file is not [File.Readable] afterwards.
func (f *File) Document() *document.Document { return new(markdownFact.Of(f)) }

// Markdown is the earlier name of [File.Document].
func (f *File) Markdown() *document.Document { return f.Document() }
