package ownerless

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/internal/source"
	"audit/internal/document"
)

// manual is what all the pages together say of a word, since a tutorial may declare on
// one page what it uses on the next.
type manual struct {
	pages map[string][]*claim.Page // those that have a code-like word, anywhere in their text
	words map[string]bool          // their plain words
	// patterns are those of the names that the pages share with the code, which uses but does not declare them.
	patterns func() patterns
}

func manualOf(r *claim.Repository) *manual {
	return claim.Shared(r, func(r *claim.Repository) *manual {
		m := &manual{pages: map[string][]*claim.Page{}, words: map[string]bool{}}
		for _, page := range r.Documents() {
			// A doc comment is renamed with its code, so it shows nothing of what readers know.
			if page.Content == nil {
				m.add(page)
			}
		}
		m.patterns = sync.OnceValue(func() patterns {
			n := namesOf(r.Index)
			shared := slices.DeleteFunc(slices.Collect(maps.Keys(m.pages)), func(name string) bool {
				return !n.InCode(name) || len(n.declared()[name]) > 0
			})
			return patternsOf(slices.Values(shared))
		})
		return m
	})
}

// Documented reports whether any page has the name, which has several words.
func Documented(r *claim.Repository, name string) bool { return len(manualOf(r).pages[name]) > 0 }

func (m *manual) add(page *claim.Page) {
	addText := func(text string) {
		for word := range source.Split(text) {
			if !isCodeLike(word) {
				m.words[word] = true
				continue
			}
			if pages := m.pages[word]; len(pages) == 0 || pages[len(pages)-1] != page {
				m.pages[word] = append(pages, page)
			}
		}
	}
	blocks := page.Document().Blocks
	for i := range blocks {
		addText(blocks[i].Text)
		if blocks[i].Kind == document.Table {
			for cell := range blocks[i].Inlines() {
				addText(cell.Text)
			}
		}
	}
}

// topics counts the pages that have the word. Those of one name are translations or versions of one.
func (m *manual) topics(word string) int {
	stems := map[string]bool{}
	for _, page := range m.pages[word] {
		stem, _, _ := strings.Cut(path.Base(page.Path), ".")
		stems[stem] = true
	}
	return len(stems)
}

// declares reports whether an example on any page declares the word.
func (m *manual) declares(word string) bool {
	for _, page := range m.pages[word] {
		if examples.ViewOf(page).Declares(word) {
			return true
		}
	}
	return false
}

// importsElsewhere reports whether any page takes the word from another package.
func (m *manual) importsElsewhere(word string) bool {
	for _, page := range m.pages[word] {
		if _, ok := examples.ViewOf(page).Foreign(word); ok {
			return true
		}
	}
	return false
}
