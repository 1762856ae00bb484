package source

import (
	"iter"
	"slices"
	"sync"

	"audit/detect/index"
)

// Grouping files words under keys, such as their letters in lower case. One who looks up keys
// is not affected by an edit that brings a new word, unless it belongs under one of them.
type Grouping struct {
	keysOf        func(word string) []string
	asked, nearby *index.Question
}

// NewGrouping is for a package's variables.
func NewGrouping(name string, keysOf func(word string) []string) *Grouping {
	// The arguments are the keys that were looked up, and each word that was found under one.
	alters := func(wasAsked func(key string, asked index.Args) bool) func(*index.Edit, index.Args) []string {
		return func(e *index.Edit, asked index.Args) []string {
			return slices.DeleteFunc(gained(e), func(word string) bool {
				return asked.Has(wordMark+word) || !slices.ContainsFunc(keysOf(word), func(key string) bool { return wasAsked(key, asked) })
			})
		}
	}
	isNear := func(key string, asked index.Args) bool {
		for edited := range editsOf(key, letters+digits) { // a digit of what was asked may have been dropped
			if asked.Has(string(edited)) {
				return true
			}
		}
		return false
	}
	return &Grouping{
		keysOf: keysOf,
		asked:  index.NewWordQuestion(name, Counts, alters(func(key string, asked index.Args) bool { return asked.Has(key) })),
		nearby: index.NewWordQuestion("near "+name, Counts, alters(isNear)),
	}
}

// wordMark tells a word from a key, among the arguments of a question.
const wordMark = "\x00"

// Groups is the words of a vocabulary under their keys.
type Groups struct {
	*Grouping
	words *Vocabulary
	under func() func(key string) []string
}

// Of groups the words in the vocabulary's code, when they are first asked about. A grouping serves one vocabulary of a snapshot.
func (g *Grouping) Of(v *Vocabulary) *Groups {
	return &Groups{Grouping: g, words: v, under: sync.OnceValue(func() func(string) []string { return v.all().filed(g) })}
}

// Has reports whether any word has the key.
func (g *Groups) Has(key string) bool {
	if words := g.under()(key); len(words) > 0 {
		return g.words.InCode(words[0])
	}
	g.asked.NoteAll(g.words.index, key)
	return false
}

// Under returns the words that have the key, sorted.
func (g *Groups) Under(key string) []string {
	return g.noted(g.asked, key, g.under()(key))
}

// OneEditFrom returns, sorted, the words whose key differs from this one by a letter that is added, dropped,
// changed or swapped with the next. Keys must be in lower case.
func (g *Groups) OneEditFrom(key string) []string {
	var words []string
	under := g.under()
	for edited := range editsOf(key, letters) {
		words = append(words, under(string(edited))...)
	}
	return g.noted(g.nearby, key, words)
}

func (g *Groups) noted(q *index.Question, key string, words []string) []string {
	q.NoteAll(g.words.index, key)
	for _, word := range words {
		q.NoteAll(g.words.index, wordMark+word)
		g.words.InCode(word) // so that its loss is noticed
	}
	slices.Sort(words)
	return slices.Compact(words)
}

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
)

// editsOf yields each other text that is one edit away, in a buffer that it reuses.
func editsOf(text, alphabet string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		edited, more := make([]byte, 0, len(text)+1), true
		try := func(head, middle, tail string) {
			edited = append(append(append(edited[:0], head...), middle...), tail...)
			more = more && (string(edited) == text || yield(edited))
		}
		for i := 0; i <= len(text) && more; i++ {
			head, tail := text[:i], text[i:]
			for c := range len(alphabet) {
				try(head, alphabet[c:c+1], tail)
				if tail != "" {
					try(head, alphabet[c:c+1], tail[1:])
				}
			}
			if tail != "" {
				try(head, "", tail[1:])
			}
			if len(tail) > 1 {
				try(head, tail[1:2]+tail[:1], tail[2:])
			}
		}
	}
}
