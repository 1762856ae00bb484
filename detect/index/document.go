package index

import (
	"fmt"
	"path"
	"strings"

	"audit/internal/document"
	"audit/internal/document/formats"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

var documentFact = Tracked(Fact[document.Document]{
	Name: "document",
	Compute: func(f *File) (document.Document, error) {
		doc, err := formats.Parse(f.Language, f.Text())
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrSkip, err)
		}
		return doc, err
	},
})

// Document returns the file read as a document, which the caller must not modify.
// It is empty if the file is not [File.Readable] afterwards.
func (f *File) Document() *document.Document { return new(documentFact.Of(f)) }

// Markdown is the earlier name of [File.Document].
func (f *File) Markdown() *document.Document { return f.Document() }

// A source_suffix that names ".txt", alone or in a list or dictionary.
var textSuffix = pattern.Lazy(`(?m)^source_suffix *= *(?:[\[{(][^\]})]*)?["']\.txt["']`)

// adoptSphinxText marks the .txt files of a Sphinx project that keeps its pages in such
// files. It reads a conf.py only if an index.txt or contents.txt stands beside it.
func (x *Index) adoptSphinxText() {
	for _, conf := range x.files {
		dir, isConf := strings.CutSuffix(conf.Path, "conf.py")
		if !isConf || x.File(dir+"index.txt") == nil && x.File(dir+"contents.txt") == nil || !textSuffix().Match(conf.Peek()) {
			continue
		}
		for _, f := range x.Under(path.Clean(dir)) {
			if strings.HasSuffix(f.Path, ".txt") && !strings.HasPrefix(path.Base(f.Path), "requirements") {
				f.Language = syntax.ReStructuredText
			}
		}
	}
}
