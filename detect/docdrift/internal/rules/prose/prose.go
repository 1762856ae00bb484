// Package prose checks what running text, headings, lists and tables say of a
// repository's symbols: that they exist, and their parameters, types and defaults.
package prose

import (
	"context"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/parallel"
)

// Check is a [claim.Check].
func Check(ctx context.Context, in *claim.Input) (claim.Result, error) {
	touched := sync.OnceValue(func() map[string]bool { return touchedNames(in) })
	faults, err := parallel.Map(ctx, in.Pages, func(page *claim.Page) []claim.Fault {
		if in.Changed != nil && !affects(in.Changed, touched, page) {
			return nil
		}
		r := newReader(in.Index, page)
		r.checkNames()
		r.checkEntries()
		r.checkSentences()
		return r.faults
	})
	return claim.Result{Faults: slices.Concat(faults...)}, err
}

// reader checks one page.
type reader struct {
	*library
	page    *claim.Page
	doc     *document.Document
	surface func() *catalog
	groups  func() []group
	settled map[int]bool // the lines whose default has been compared with its owner's
	faults  []claim.Fault
}

func newReader(x *index.Index, page *claim.Page) *reader {
	r := &reader{library: libraryOf(x), page: page, doc: page.Document(), settled: map[int]bool{}}
	r.surface = sync.OnceValue(func() *catalog { return r.catalog(r.described(page)) })
	r.groups = sync.OnceValue(func() []group { return groupsOf(r.doc) })
	return r
}

func (r *reader) examples() examples { return examplesFact.Of(r.page.File) }

// mention is a reference at its place on the page.
type mention struct {
	reference
	line    int
	defines bool // it is a heading or opens a list item, and so describes rather than uses
}

func mentionsIn(blocks []document.Block) []mention {
	var mentions []mention
	for i := range blocks {
		b := &blocks[i]
		if ref, ok := parseReference(b.Plain()); b.Kind == document.Heading && len(b.Spans) == 0 && ok && (len(ref.steps) > 1 || ref.last().called) {
			mentions = append(mentions, mention{ref, b.Line, true})
		}
		for inline := range b.Inlines() {
			mentions = appendSpans(mentions, inline.Spans, b.Kind == document.Heading || b.Item)
		}
	}
	return mentions
}

func appendSpans(mentions []mention, spans []document.Span, leadDefines bool) []mention {
	for _, span := range spans {
		if ref, ok := parseReference(span.Text); ok && !span.Linked {
			mentions = append(mentions, mention{ref, span.Line, span.Offset == 0 && leadDefines})
		}
	}
	return mentions
}

// Named returns the symbols that some blocks of a page name: first those in its
// headings and text, then those in its examples.
func Named(x *index.Index, page *claim.Page, blocks []document.Block) []*lang.Symbol {
	r := newReader(x, page)
	var named []*lang.Symbol
	add := func(ref reference) {
		found := r.follow(ref).found
		if len(found) == 0 {
			found = r.surface().byName[ref.last().name]
		}
		if len(found) > 0 && len(found) <= 2 && found[0].Owner != nil && !slices.Contains(named, found[0].Symbol) {
			named = append(named, found[0].Symbol)
		}
	}
	for _, b := range blocks {
		if ref, ok := parseReference(b.Plain()); ok && b.Kind == document.Heading {
			add(ref)
		}
	}
	for _, m := range mentionsIn(blocks) {
		add(m.reference)
	}
	for _, b := range blocks {
		for _, use := range codeUse().FindAllString(b.Text, -1) {
			if ref, ok := parseReference(strings.TrimRight(use, "({")); ok && b.Kind == document.Code {
				add(ref)
			}
		}
	}
	return named
}
