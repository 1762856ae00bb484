package ownerless

import (
	"path"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples"
)

// manual is what all the pages together say of a word, since a tutorial may declare on one page what it
// uses on the next. Doc comments are no part of it: they are renamed with their code.
type manual struct{ *claim.Repository }

// Documented reports whether any page has the name, which has several words.
func Documented(r *claim.Repository, name string) bool {
	return isCodeLike(name) && manual{r}.has(name)
}

func (m manual) has(word string) bool { return len(m.PathsWith(word)) > 0 }

// patterns are those of the names that the pages share with the code, which uses but does not declare them.
func (m manual) patterns() patterns {
	return claim.Shared(m.Repository, func(r *claim.Repository) patterns {
		n := namesOf(r.Index)
		shared := slices.DeleteFunc(slices.Collect(r.Names()), func(name string) bool {
			return !isCodeLike(name) || !n.InCode(name) || len(n.declared()[name]) > 0
		})
		return patternsOf(slices.Values(shared))
	})
}

// topics counts the pages that have the word. Those of one name are translations or versions of one.
func (m manual) topics(word string) int {
	stems := map[string]bool{}
	for _, page := range m.PathsWith(word) {
		stem, _, _ := strings.Cut(path.Base(page), ".")
		stems[stem] = true
	}
	return len(stems)
}

// declares reports whether an example on any page declares the word.
func (m manual) declares(word string) bool {
	return slices.ContainsFunc(m.PagesWith(word), func(page *claim.Page) bool { return examples.ViewOf(page).Declares(word) })
}

// importsElsewhere reports whether any page takes the word from another package.
func (m manual) importsElsewhere(word string) bool {
	return slices.ContainsFunc(m.PagesWith(word), func(page *claim.Page) bool {
		_, foreign := examples.ViewOf(page).Foreign(word)
		return foreign
	})
}

func (e *examiner) isOnPage(name string) bool {
	return slices.Contains(e.manual.PathsWith(name), e.page.Path)
}
