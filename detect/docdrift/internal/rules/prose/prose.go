// Package prose checks what running text, headings, lists and tables say of a
// repository's symbols: that they exist, and their parameters, types and defaults.
//
// A name is judged against its owner wherever one can be found: from the name before
// the dot (follow.go), or from the other entries of its table or list (vote.go). A name
// with no owner is judged by the words of the source alone (package ownerless).
package prose

import (
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// reader holds what the rules know of one page. Each part is worked out on first use.
type reader struct {
	*library
	page     *claim.Page
	doc      *document.Document
	surface  func() *catalog
	mentions func() []mention
	groups   func() []*group
}

func readerOf(page *claim.Page) *reader {
	return claim.Once(page, func(page *claim.Page) *reader {
		r := &reader{library: libraryOf(page.Index), page: page, doc: page.Document()}
		r.surface = sync.OnceValue(func() *catalog { return r.catalog(r.described(page)) })
		r.mentions = sync.OnceValue(r.resolveMentions)
		r.groups = sync.OnceValue(r.electGroups)
		return r
	})
}

func (r *reader) view() *examples.View { return examples.ViewOf(r.page) }

// mention is a reference at its place on the page.
type mention struct {
	claim.Claim
	reference
	defines bool // it is a heading or opens a list item, and so describes rather than uses
	trail   trail
}

func mentionsIn(blocks []document.Block) []mention {
	var mentions []mention
	for i := range blocks {
		b := &blocks[i]
		leads := b.Kind == document.Heading || b.Kind == document.Paragraph && b.Item
		if leads && len(b.Spans) == 0 {
			// With no markup, only a dot or a call shows that this is code.
			ref, ok := parseReference(b.Plain())
			if ok && (ref.last().called || ref.qualified() && b.Kind == document.Heading) {
				at := claim.Claim{Line: b.Line, Text: b.Plain()}
				mentions = append(mentions, mention{Claim: at, reference: ref, defines: true})
			}
		}
		for inline := range b.Inlines() {
			for _, span := range inline.Spans {
				span = assignedValue(span)
				if ref, ok := parseReference(span.Text); ok && isOursToJudge(span) {
					mentions = append(mentions, mention{Claim: claimAt(span), reference: ref, defines: leads && span.Offset == 0})
				}
			}
		}
	}
	return mentions
}

var assignment = pattern.Lazy(`^\w+ ?= ?([A-Z]\w*\.\w+)$`)

// assignedValue returns the constant in a span such as `mode = Mode.FAST`, and any other span as it is.
func assignedValue(span document.Span) document.Span {
	if !strings.Contains(span.Text, "=") {
		return span
	}
	if at := assignment().FindStringSubmatchIndex(span.Text); at != nil && span.Column > 0 {
		span.Text, span.Column, span.Offset = span.Text[at[2]:], span.Column+at[2], span.Offset+at[2]
	}
	return span
}

// isOursToJudge leaves out what links to another site, and what the markup itself resolves.
func isOursToJudge(span document.Span) bool {
	return !span.Linked && !span.Referenced && span.Role == ""
}

func claimAt(span document.Span) claim.Claim {
	return claim.Claim{Line: span.Line, Column: span.Column, Text: span.Text}
}

// resolveMentions follows each reference that has an owner or arguments.
func (r *reader) resolveMentions() []mention {
	mentions := slices.DeleteFunc(mentionsIn(r.doc.Blocks), func(m mention) bool {
		return !m.qualified() && m.last().args == ""
	})
	fit := map[string]int{} // by first name, how many more of its uses fit than do not
	for i := range mentions {
		m := &mentions[i]
		m.trail = r.follow(m.reference)
		switch {
		case !m.qualified():
		case len(m.trail.found) > 0:
			fit[m.first()]++
		case len(m.trail.owners) > 0 && !m.mayBeFileName():
			fit[m.first()]--
		}
	}
	for i := range mentions {
		if m := &mentions[i]; m.trail.doubt == guessed && fit[m.first()] > 0 {
			m.trail.doubt = confirmed
		}
	}
	return mentions
}

// holds rules that a claim is true of the symbol.
func holds(s symbol) claim.Ruling { return claim.Holds(s.Path, s.Line) }

func isType(s symbol) bool { return s.Kind == decl.Type }
