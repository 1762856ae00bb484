package docdrift

import (
	"context"
	"slices"
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules"
	"audit/detect/docdrift/internal/rules/links"
	"audit/detect/docdrift/internal/rules/references"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/docmap"
	"audit/internal/document"
	"audit/internal/parallel"
	"audit/internal/trace"
)

// sheet names a page, so that a later run can have it without reading its file.
type sheet struct {
	_          struct{} `cbor:",toarray"`
	Path       string
	Kind       sheetKind
	Position   int // among the doc-map's documents, the navigations or the doc-map's comments
	PassedOver *detect.Reason
	Whole      []string // the documents that are read together with it, by includes
}

type sheetKind uint8

const (
	wholeFile sheetKind = iota
	navigation
	docComments
)

// manual is the pages of one tree, with the claims of each.
type manual struct {
	repo   *claim.Repository
	rules  []*claim.Rule
	sheets []sheet
	pages  []*claim.Page    // by sheet; nil for one that is passed over
	claims [][]claim.Judged // by sheet

	warnings []string
	reasons  map[detect.Reason]*detect.Reason // see [manual.original]
}

// newManual has no page yet. x is the input's index, or watches it.
func newManual(ctx context.Context, in *detect.Input, x *index.Index) *manual {
	repo := &claim.Repository{Context: ctx, Index: x, Slugs: in.Choice(slugs)}
	if in.Index.InSession() {
		repo.Context = context.WithoutCancel(ctx)
	}
	if in.Change != nil && in.Change.Before != nil {
		repo.Change = &claim.Change{Before: in.Change.Before, Paths: in.Change.Paths}
	}
	return &manual{repo: repo, rules: rules.All()}
}

func (m *manual) add(s sheet, page *claim.Page) {
	if s.PassedOver != nil {
		page = nil
	} else {
		m.repo.Add(page)
	}
	m.sheets, m.pages, m.claims = append(m.sheets, s), append(m.pages, page), append(m.claims, nil)
}

// open reads the pages that the doc-map lists, and the doc comments.
func (m *manual) open(ctx context.Context, docs *docmap.Map) error {
	x := m.repo.Index
	files, reasons := make([]*index.File, len(docs.Docs)), make([]*detect.Reason, len(docs.Docs))
	err := parallel.Range(ctx, len(docs.Docs), func(i int) {
		f := x.File(docs.Docs[i].Path)
		if f == nil || x.Excluded(f.Path) {
			return
		}
		reasons[i] = passover.Why(x, docs.Docs[i])
		if f.Readable() {
			files[i] = f
		}
	})
	if err != nil {
		return err
	}
	for i, f := range files {
		if f != nil {
			m.add(sheet{Path: f.Path, Kind: wholeFile, Position: i, PassedOver: reasons[i]}, &claim.Page{Doc: docs.Docs[i], File: f})
		}
	}
	for i, page := range links.Navigation(m.repo) {
		m.add(sheet{Path: page.Path, Kind: navigation, Position: i}, page)
	}
	comments, err := references.CommentPages(m.repo, docs.Comments)
	for _, page := range comments {
		position, _ := positionOf(docs.Comments, page.Path)
		m.add(sheet{Path: page.Path, Kind: docComments, Position: position}, page)
	}
	return err
}

func positionOf(docs []docmap.Doc, name string) (int, bool) {
	return slices.BinarySearchFunc(docs, name, func(doc docmap.Doc, name string) int { return strings.Compare(doc.Path, name) })
}

// reopen is [manual.open] for a tree that is known to have these sheets. It reads nothing.
func (m *manual) reopen(docs *docmap.Map, sheets []sheet) {
	navigations := sync.OnceValue(func() []*claim.Page { return links.Navigation(m.repo) })
	for _, s := range sheets {
		s.PassedOver = m.original(s.PassedOver)
		f := m.repo.Index.File(s.Path)
		switch s.Kind {
		case wholeFile:
			m.add(s, &claim.Page{Doc: docs.Docs[s.Position], File: f})
		case navigation:
			content := func() *document.Document { return contentAt(navigations(), s.Position) }
			m.add(s, claim.Unopened(docmap.Doc{Path: s.Path}, f, content))
		case docComments:
			doc := docs.Comments[s.Position]
			content := func() *document.Document { return contentAt(commentPage(m.repo.Index, doc), 0) }
			m.add(s, claim.Unopened(doc, f, content))
		}
	}
}

// commentPage returns the page of a file's doc comments, if they make a claim.
func commentPage(x *index.Index, doc docmap.Doc) []*claim.Page {
	pages, _ := references.CommentPages(&claim.Repository{Context: context.Background(), Index: x}, []docmap.Doc{doc})
	return pages
}

// contentAt allows for a page that is gone, as it may be in a draft.
func contentAt(pages []*claim.Page, position int) *document.Document {
	if position >= len(pages) {
		return new(document.Document)
	}
	return pages[position].Content
}

// all returns the sheets that are not passed over.
func (m *manual) all() []int {
	var sheets []int
	for i, page := range m.pages {
		if page != nil {
			sheets = append(sheets, i)
		}
	}
	return sheets
}

// judge runs the rules on some of the pages.
func (m *manual) judge(ctx context.Context, sheets []int) error {
	_, span := trace.Start(ctx, "judge pages")
	err := parallel.Range(ctx, len(sheets), func(n int) {
		page := m.pages[sheets[n]]
		page.Open()
		m.claims[sheets[n]] = judge(ctx, page, m.rules)
	})
	paths := make([]string, len(sheets))
	for n, i := range sheets {
		_, warnings := m.pages[i].Notes()
		m.warnings, paths[n] = append(m.warnings, warnings...), m.sheets[i].Path
	}
	span.End(err, trace.Int("audit.pages", len(sheets)), trace.String("audit.paths", strings.Join(paths, " ")))
	return err
}

// result names what was read, and what limited the run.
func (m *manual) result() detect.Result {
	result := detect.Result{Warnings: slices.Compact(slices.Sorted(slices.Values(m.warnings)))}
	for _, s := range m.sheets {
		result.Examined = append(result.Examined, s.Path)
		if s.PassedOver != nil {
			result.PassedOver = append(result.PassedOver, detect.PassedOver{Path: s.Path, Reason: s.PassedOver})
		}
	}
	return result
}
