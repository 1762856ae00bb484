package claim

import (
	"iter"
	"strings"

	"audit/detect/internal/source"
	"audit/internal/document"
)

// concordance holds the documents that have each word. A doc comment is not among
// them: it is renamed with its code, so it shows nothing of what readers know.
type concordance map[string][]*Page

func (r *Repository) concordance() concordance {
	return tableOf(r, func(r *Repository) concordance {
		c := concordance{}
		for _, page := range r.root().documents() {
			for word := range WordsIn(page.Document()) {
				if pages := c[word]; len(pages) == 0 || pages[len(pages)-1] != page {
					c[word] = append(pages, page)
				}
			}
		}
		return c
	}).get()
}

// PagesWith returns the documents that have the word. The caller is judged again after any edit of one of them.
func (r *Repository) PagesWith(word string) []*Page {
	r.note(Query{Of: OfPagesWith, Word: word})
	return r.concordance()[word]
}

// PathsWith is [Repository.PagesWith] for a caller that will not read them.
// It is judged again only if a document gains or loses the word.
func (r *Repository) PathsWith(word string) []string {
	r.note(Query{Of: OfPathsWith, Word: word})
	var paths []string
	for _, page := range r.concordance()[word] {
		paths = append(paths, page.Path)
	}
	return paths
}

// Names yields, in no fixed order, each word of the documents that [IsName].
// The caller is judged again if a document gains or loses one.
func (r *Repository) Names() iter.Seq[string] {
	r.note(Query{Of: OfNames})
	return func(yield func(string) bool) {
		for word := range r.concordance() {
			if IsName(word) && !yield(word) {
				return
			}
		}
	}
}

// IsName reports whether a word has an underscore or an inner capital, as no plain word does.
func IsName(word string) bool {
	return strings.Contains(word, "_") || len(word) > 1 && strings.ToLower(word[1:]) != word[1:]
}

// WordsIn yields the words of a document's blocks, with repeats.
func WordsIn(doc *document.Document) iter.Seq[string] {
	return func(yield func(string) bool) {
		more := true
		read := func(text string) {
			for word := range source.Split(text) {
				if more = more && yield(word); !more {
					return
				}
			}
		}
		for i := 0; i < len(doc.Blocks) && more; i++ {
			b := &doc.Blocks[i]
			read(b.Text)
			if b.Kind == document.Table {
				for cell := range b.Inlines() {
					read(cell.Text)
				}
			}
		}
	}
}
