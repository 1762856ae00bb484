package claim

import (
	"context"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document"
)

// Repository is the snapshot whose pages are being judged.
type Repository struct {
	Context context.Context // of the run, for the work that a rule starts on first use
	Index   *index.Index
	Pages   []*Page // all of them, sorted by path, though a run may judge only some
	Slugs   string  // the dialect of heading anchors; "auto" goes by the site generator
	Change  *Change // nil unless the snapshot is the tree after a change

	shared   sync.Map
	mu       sync.Mutex
	warnings []string
}

// Change is the tree before the one that is being judged.
type Change struct {
	Before *index.Index
	Paths  []string // added, edited or deleted; sorted
}

// Warn tells the user of something that limits the run. Repeats are dropped.
func (r *Repository) Warn(warning string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

// Warnings returns what was given to [Repository.Warn], sorted.
func (r *Repository) Warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.warnings))
}

// Shared builds the run's one value of type T when a rule first asks for it.
func Shared[T any](r *Repository, build func(*Repository) T) T {
	stored, ok := r.shared.Load((*T)(nil))
	if !ok {
		stored, _ = r.shared.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return build(r) }))
	}
	get, _ := stored.(func() T)
	return get()
}

// Page is a document with the code that it describes. One goroutine runs all rules on it.
type Page struct {
	docmap.Doc
	*Repository
	// File holds the page. Rules read [Page.Document], and never the file's text.
	File *index.File
	// Content is set for a page that is not all of its file, such as a source file's doc comments.
	Content *document.Document

	read sync.Map
}

// Document returns the page's content.
func (p *Page) Document() *document.Document {
	if p.Content != nil {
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
