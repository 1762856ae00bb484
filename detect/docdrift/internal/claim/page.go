package claim

import (
	"strings"
	"sync"

	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
)

// Page is a document with the code that it describes. One goroutine runs all rules on it.
type Page struct {
	docmap.Doc
	*Repository
	// File holds the page. Rules read [Page.Document], and never the file's text.
	File *index.File
	// Content is set for a page that is not all of its file, such as a source file's doc comments.
	Content *document.Document

	open    func() // if set, it fills in Content
	read    sync.Map
	dropped []string // see [Page.Dropped]
}

// Unopened returns a page of doc comments that are read only if they are needed.
func Unopened(doc docmap.Doc, f *index.File, read func() *document.Document) *Page {
	p := &Page{Doc: doc, File: f, Content: new(document.Document)}
	p.open = sync.OnceFunc(func() { *p.Content = *read() })
	return p
}

// Open reads the content of a page that is [Unopened].
func (p *Page) Open() {
	if p.open != nil {
		p.open()
	}
}

// Dropped returns the text of each claim that a rule has read off the page, and then found to be [NotOne].
func (p *Page) Dropped() []string { return p.dropped }

// Document returns the page's content.
func (p *Page) Document() *document.Document {
	if p.Content != nil {
		p.Open()
		return p.Content
	}
	return p.File.Document()
}

// Once builds the page's one value of type T when a rule first asks for it.
func Once[T any](p *Page, build func(*Page) T) T {
	stored, ok := p.read.Load((*T)(nil))
	if !ok {
		stored, _ = p.read.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return build(p) }))
	}
	get, _ := stored.(func() T)
	return get()
}

// Describes reports whether the file or folder lies in the code that the page describes.
func (p *Page) Describes(name string) bool {
	for _, dir := range p.Code {
		if dir == "." || name == dir || strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}
