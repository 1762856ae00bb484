package ownerless

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// names finds the names of a snapshot that are near a word. Each search is a few
// look-ups in a table that is built on first use.
type names struct {
	*source.Vocabulary
	index     *index.Index
	spellings *source.Groups // of the source's words, by their letters
	declared  func() map[string][]declared
	patterns  func() patterns    // of the declared names
	parts     *source.Groups     // the words of which the source's names are made
	inUse     *source.Vocabulary // of the tests and examples
}

// declared is a declaration in its file.
type declared struct {
	declaration
	file *index.File
}

func namesOf(x *index.Index) *names {
	return index.Shared(x, func(x *index.Index) *names {
		n := &names{Vocabulary: source.Of(x), index: x}
		n.spellings = byLetters.Of(n.Vocabulary)
		n.declared = sync.OnceValue(n.readDeclared)
		n.patterns = sync.OnceValue(func() patterns { return patternsOf(maps.Keys(n.declared())) })
		n.parts = byPart.Of(n.Vocabulary)
		n.inUse = source.Over(x, slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool {
			return !source.Counts(f) || !f.Language.IsCode() || isShipped(x, f)
		}))
		return n
	})
}

// lettersOf is what MaxAge, max_age and max-age have in common.
func lettersOf(word string) string {
	letters := make([]byte, 0, len(word))
	for i := range len(word) {
		switch c := word[i]; {
		case isUpper(c):
			letters = append(letters, c-'A'+'a')
		case c != '_' && c != '-':
			letters = append(letters, c)
		}
	}
	return string(letters)
}

func partsOf(names iter.Seq[string]) map[string]bool {
	parts := map[string]bool{}
	for name := range names {
		for _, part := range claim.Words(name) {
			parts[part] = true
		}
	}
	return parts
}

// partsFact is the words of which a file's path, code and comments are made.
var partsFact = index.Fact[map[string]bool]{
	Name: "name-parts", Transient: true, Peeks: true,
	Compute: func(f *index.File) (map[string]bool, error) {
		words := source.WordsOf(f)
		return partsOf(source.Split(f.Path + " " + words.InCode + words.InComments)), nil
	},
}

var hasPart = index.Probe("a part of a name", func(f *index.File, part string) bool { return partsFact.Of(f)[part] })

var (
	byPart    = source.NewGrouping("a part of any name", claim.Words)
	byLetters = source.NewGrouping("a spelling", func(word string) []string {
		if len(word) < minLength-1 {
			return nil
		}
		return []string{lettersOf(word)}
	})
)

func (n *names) readDeclared() map[string][]declared {
	files := slices.DeleteFunc(slices.Clone(n.index.Files()), func(f *index.File) bool {
		return !f.Language.IsCode() || !isShipped(n.index, f)
	})
	// The work is bounded, and its result is shared by runs with different contexts.
	found, _ := parallel.Map(context.Background(), files, declarationsFact.Of)
	byName := map[string][]declared{}
	for i, declarations := range found {
		for _, d := range declarations {
			byName[d.Name] = append(byName[d.Name], declared{d, files[i]})
		}
	}
	return byName
}

var sampleFolder = pattern.Lazy(`(?i)(?:^|[/_-])(?:examples?|samples?|bench\w*|demos?|snippets|playground|docs?|website)/`)

// isShipped reports whether what a file declares is on offer, as it is not in one that tests or shows the library.
func isShipped(x *index.Index, f *index.File) bool {
	return x.AuditsPath(f) && !sampleFolder().MatchString(f.Path)
}

// patterns holds names by each way of leaving one of their words open, and by their words in any order.
type patterns map[string][]string

func patternsOf(names iter.Seq[string]) patterns {
	all := patterns{}
	for _, name := range slices.Sorted(names) {
		if !isCodeLike(name) {
			continue
		}
		words := claim.Words(name)
		for _, p := range append(replacements(words), anyOrder(words)) {
			all[p] = append(all[p], name)
		}
	}
	return all
}

// replacements returns the words with each in turn left open, as in "max * conns".
func replacements(words []string) []string {
	var patterns []string
	for i := range words {
		patterns = append(patterns, strings.Join(slices.Concat(words[:i], []string{"*"}, words[i+1:]), " "))
	}
	return patterns
}

func anyOrder(words []string) string {
	return "~" + strings.Join(slices.Sorted(slices.Values(words)), " ")
}

// oneEditAway returns the source's words that differ from this one, letter case and
// separators aside, by a letter that is added, dropped, changed or swapped with the next.
func (n *names) oneEditAway(word string) []string { return n.spellings.OneEditFrom(lettersOf(word)) }

// sameStyle reports whether two names follow one convention. Otherwise one may be
// the other's spelling in a settings file or a template.
func sameStyle(a, b string) bool {
	return isCapitalised(a) == isCapitalised(b) && isLetter(a[0]) == isLetter(b[0]) &&
		strings.Contains(a, "_") == strings.Contains(b, "_") &&
		strings.Contains(a, "-") == strings.Contains(b, "-") &&
		(strings.ToUpper(a) == a) == (strings.ToUpper(b) == b)
}
