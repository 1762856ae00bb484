package product

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
)

// Manual is the words of all pages together. It shows which of the code's names the docs know.
type Manual struct{ words, folded map[string]bool }

// ManualOf reads every page, so a rule asks for it only about a claim that is already in doubt.
func ManualOf(repo *claim.Repository) *Manual {
	return claim.Shared(repo, func(repo *claim.Repository) *Manual {
		m := &Manual{words: map[string]bool{}, folded: map[string]bool{}}
		for _, page := range repo.Documents() {
			for text := range Texts(page.Document().Blocks) {
				for word := range source.Split(text.Text) {
					m.words[word] = true
				}
			}
		}
		for word := range m.words {
			m.folded[Fold(word)] = true
		}
		return m
	})
}

// Has reports whether some page has the name, letter for letter. A flag's dashes do not count.
func (m *Manual) Has(name string) bool { return m.words[strings.TrimLeft(name, "-")] }

// HasInAnyCase reports whether some page has the name in any case convention.
func (m *Manual) HasInAnyCase(name string) bool { return m.folded[Fold(name)] }

// Successor returns the known name that seems to have taken this one's place: it differs by a word,
// and no page has it. A name that only the docs have, beside one that only the code has, is what a rename leaves.
func Successor(page *claim.Page, name string, known []string) (string, bool) {
	words := claim.Words(name)
	unnamed := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return !differByAWord(words, claim.Words(other)) || ManualOf(page.Repository).HasInAnyCase(other)
	})
	meant, likeness := claim.Nearest(name, unnamed)
	return meant, likeness != claim.Unlike
}

// differByAWord reports whether a word added, dropped or replaced makes one name of several words into the other.
func differByAWord(a, b []string) bool {
	const minTopic = 3 // letters: "no" and "is" say nothing of what a name is for
	if min(len(a), len(b)) < 2 {
		return false
	}
	common := len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
	if common != max(len(a), len(b))-1 {
		return false
	}
	if _, _, inPlace := claim.DifferingWord(a, b); len(a) == len(b) && !inPlace {
		return false
	}
	return common > 1 || a[0] == b[0] && len(a[0]) >= minTopic
}

// Garbled returns the known name that this one misspells in such a way that a word of it is no word of
// the source. Unlike an ending, or another convention, that is not some other program's name either.
func Garbled(page *claim.Page, name string, known []string) (string, bool) {
	meant, _ := Misspelt(name, known)
	if _, likeness := claim.Nearest(name, []string{meant}); likeness != claim.Typo || len(Fold(meant)) < minMisspelt {
		return "", false
	}
	given, right, differ := claim.DifferingWord(claim.Words(name), claim.Words(meant))
	if !differ || inflects(given, right) || inflects(right, given) {
		return "", false
	}
	return meant, !WordsOf(page.Index).HasInAnyCase(given) && !source.Of(page.Index).Has(given)
}

// inflects reports whether a word is the stem with an ending of one letter.
func inflects(word, stem string) bool {
	return word == stem+"s" || strings.HasSuffix(stem, "e") && (word == stem+"d" || word == stem+"r")
}

// OneEditFrom returns the code's names that are one letter from this one, in any case convention.
func (w *Words) OneEditFrom(name string) []string { return w.folded.OneEditFrom(Fold(name)) }

// editions counts, for each product, the pages that name a paid edition of it.
type editions map[string]int

// HasPaidEdition reports whether the docs also serve an edition such as "Ship Pro" of a product whose name isOurs.
// Any of their pages may then use what only that edition has.
func HasPaidEdition(repo *claim.Repository, isOurs func(name string) bool) bool {
	const minPages = 3 // fewer may only advertise it
	for name, pages := range claim.Shared(repo, countEditions) {
		if pages >= minPages && isOurs(name) {
			return true
		}
	}
	return false
}

func countEditions(repo *claim.Repository) editions {
	counts := editions{}
	for _, page := range repo.Documents() {
		named := map[string]bool{}
		for text := range Texts(page.Document().Blocks) {
			mayName := func(part string) bool { return strings.Contains(text.Text, part) }
			if !slices.ContainsFunc([]string{" Pro", " Enterprise", " Premium"}, mayName) {
				continue
			}
			for _, match := range editionName().FindAllStringSubmatch(text.Text, -1) {
				named[strings.ToLower(match[1])] = true
			}
		}
		for name := range named {
			counts[name]++
		}
	}
	return counts
}
