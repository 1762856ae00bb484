package claim

import (
	"context"
	"maps"
	"slices"
	"sync"

	"audit/detect/index"
	"audit/internal/document"
)

// Repository is the snapshot whose pages are being judged. Each page and each [Shared]
// table has a view of its own, which notes what it has asked of the other pages.
type Repository struct {
	Context context.Context // of the run, for the work that a rule starts on first use
	Index   *index.Index
	Slugs   string  // the dialect of heading anchors; "auto" goes by the site generator
	Change  *Change // nil unless the snapshot is the tree after a change

	viewed *Repository // nil for the one that holds the next two
	pages  []*Page
	shared sync.Map

	mu       sync.Mutex
	asked    map[Query]struct{}
	tables   map[*Repository]struct{} // the views of those that it has used
	warnings []string
}

// Change is the tree before the one that is being judged.
type Change struct {
	Before *index.Index
	Paths  []string // added, edited or deleted; sorted
}

// Query is something that was asked of the other pages.
type Query struct {
	_    struct{} `cbor:",toarray"`
	Of   Topic
	Word string // or a path
}

// Topic is what a [Query] asks.
type Topic uint8

// The topics, each named for the method that asks.
const (
	OfPages Topic = iota
	OfDocuments
	OfNames
	OfPathsWith
	OfPagesWith
	OfDocumentOf
)

func (r *Repository) root() *Repository {
	if r.viewed != nil {
		return r.viewed
	}
	return r
}

// View returns the same repository, with notes of its own.
func (r *Repository) View() *Repository {
	return &Repository{Context: r.Context, Index: r.Index, Slugs: r.Slugs, Change: r.Change, viewed: r.root()}
}

// Add makes a page one of the repository's. All are added before any is judged.
func (r *Repository) Add(page *Page) {
	page.Repository = r.View()
	r.pages = append(r.pages, page)
}

// Pages returns all pages, those of doc comments too. The caller is judged again whenever one of them is.
func (r *Repository) Pages() []*Page {
	r.note(Query{Of: OfPages})
	for _, page := range r.root().pages {
		page.Open()
	}
	return r.root().pages
}

// Documents returns the pages that are files of their own. The caller is judged again whenever one of them is.
func (r *Repository) Documents() []*Page {
	r.note(Query{Of: OfDocuments})
	return r.root().documents()
}

// DocumentOf reads another document. The caller is judged again after any edit of it.
func (r *Repository) DocumentOf(f *index.File) *document.Document {
	r.note(Query{Of: OfDocumentOf, Word: f.Path})
	return f.Document()
}

// Files returns the file of each page. The index notes what is read of them, so a tracked fact keeps the caller's result.
func (r *Repository) Files() []*index.File {
	files := make([]*index.File, len(r.root().pages))
	for i, page := range r.root().pages {
		files[i] = page.File
	}
	return files
}

func (r *Repository) documents() []*Page {
	return slices.DeleteFunc(slices.Clone(r.pages), func(page *Page) bool { return page.Content != nil })
}

func (r *Repository) note(q Query) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked == nil {
		r.asked = map[Query]struct{}{}
	}
	r.asked[q] = struct{}{}
}

// Warn tells the user of something that limits the run. Repeats are dropped.
func (r *Repository) Warn(warning string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

// Notes returns what was asked of other pages through the view and through the
// tables that it has used, and what they were given to [Repository.Warn].
func (r *Repository) Notes() (asked []Query, warnings []string) {
	views := []*Repository{r}
	for i := 0; i < len(views); i++ {
		view := views[i]
		view.mu.Lock()
		asked = slices.AppendSeq(asked, maps.Keys(view.asked))
		warnings = append(warnings, view.warnings...)
		for table := range view.tables {
			if !slices.Contains(views, table) {
				views = append(views, table)
			}
		}
		view.mu.Unlock()
	}
	return asked, warnings
}

// table is a shared value, with the view through which it is built.
type table[T any] struct {
	view *Repository
	get  func() T
}

// Shared builds the run's one value of type T when a rule first asks for it. The value must
// ask of other pages only through the repository that build is given.
func Shared[T any](r *Repository, build func(*Repository) T) T {
	t := tableOf(r, build)
	r.mu.Lock()
	if r.tables == nil {
		r.tables = map[*Repository]struct{}{}
	}
	r.tables[t.view] = struct{}{}
	r.mu.Unlock()
	return t.get()
}

func tableOf[T any](r *Repository, build func(*Repository) T) table[T] {
	stored, ok := r.root().shared.Load((*T)(nil))
	if !ok {
		view := r.View()
		stored, _ = r.root().shared.LoadOrStore((*T)(nil), table[T]{view, sync.OnceValue(func() T { return build(view) })})
	}
	t, _ := stored.(table[T])
	return t
}
