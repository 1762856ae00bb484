// Package source knows the words that a repository spells outside its documents.
// It is the evidence that needs no resolver: a name that stands nowhere in the source
// is not one of the repository's.
package source

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/config"
	"audit/internal/intern"
	"audit/internal/parallel"
	"audit/internal/pattern"
)

// Vocabulary is the words of one snapshot. A word is a run of letters, digits and
// underscores, or several such runs with single dashes between them, as in dry-run.
type Vocabulary struct {
	index *index.Index
	files []*index.File
	all   func() patched
	name  string // under which a session keeps the traces
}

// traces has a trace for each word, by its number.
type traces struct {
	words intern.Table
	of    []trace

	source  []Words  // of each file; only in a session
	filings sync.Map // from a *Grouping to func() *filing
}

func (t *traces) filingBy(g *Grouping) *filing {
	stored, _ := t.filings.LoadOrStore(g, sync.OnceValue(func() *filing { return file(t, g.keysOf) }))
	get, _ := stored.(func() *filing)
	return get()
}

func (t *traces) find(word string) (trace, bool) {
	if number, ok := t.words.Find(word); ok {
		return t.of[number], true
	}
	return trace{}, false
}

func (t *traces) add(word string, at trace) {
	number, added := t.words.Add(word)
	if added {
		t.of = append(t.of, at)
	} else if at.inCode && !t.of[number].inCode {
		t.of[number] = at
	}
}

// trace is where a word stands: the first file that has it, in code if any does.
type trace struct {
	file   int32
	inCode bool
}

// Of returns the snapshot's vocabulary, which is read when it is first asked about.
func Of(x *index.Index) *Vocabulary {
	return index.Shared(x, func(x *index.Index) *Vocabulary {
		v := Over(x, slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool { return !Counts(f) }))
		v.name = "all"
		return v
	})
}

// Over returns the vocabulary of some files, each of which [Counts].
func Over(x *index.Index, files []*index.File) *Vocabulary {
	v := &Vocabulary{index: x, files: files, name: "some"}
	v.all = sync.OnceValue(v.read)
	return v
}

// Counts reports whether the file is part of the source: code, or text that a program may read.
func Counts(f *index.File) bool {
	switch {
	case f.Opaque(), f.Language.IsDocument(), strings.HasPrefix(f.Path, config.Dir+"/"):
		return false
	case f.Language.IsCode():
		return true
	}
	return !notSource().MatchString(path.Base(f.Path))
}

// A lock file lists other projects' names, a patch quotes old ones, a log or a digest
// for language models is prose, and the rest is drawn.
var notSource = pattern.Lazy(`(?i)[.-]lock(?:$|b|\.)|^(?:llms|change|history|news)[\w-]*(?:\.txt)?$|\.(?:sum|map|patch|diff|pot?|svg|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|mp4|[1-8])$`)

func (v *Vocabulary) read() patched {
	const kept = "vocabulary"
	// The work is bounded, and its result is shared by runs with different contexts.
	words, _ := parallel.Map(context.Background(), v.files, wordsIn)
	if v.index.InSession() {
		if all, ok := index.Kept[traces](v.index, kept, v.name).patch(words); ok {
			return all
		}
	}
	all := new(traces)
	for i, w := range words {
		for word := range w.Code() {
			all.add(word, trace{file: int32(i), inCode: true})
		}
		for word := range w.Comments() {
			all.add(word, trace{file: int32(i)})
		}
	}
	if v.index.InSession() {
		all.source = words
		index.Keep(v.index, kept, v.name, all)
	}
	// Few files are asked for their words again, and those come from the cache.
	if v.index.Caches() {
		wordsFact.Release(v.index)
		dataWordsFact.Release(v.index)
	}
	return patched{traces: all}
}

// Has reports whether the word stands anywhere in the source, comments included.
func (v *Vocabulary) Has(word string) bool {
	if v.InCode(word) {
		return true
	}
	wordInComment.NoteAll(v.index, word)
	_, ok := v.all().find(word)
	return ok
}

// InCode reports whether the word stands in the source outside comments and docstrings.
func (v *Vocabulary) InCode(word string) bool {
	t, _ := v.all().find(word)
	if t.inCode {
		lostWord.Note(v.files[t.file], word)
	} else {
		gainedWord.NoteAll(v.index, word)
	}
	return t.inCode
}

// Among returns those of the words that stand in the code of a file that passes the test.
// For a few words it is much cheaper than [Vocabulary.InCode], which indexes them all.
func (v *Vocabulary) Among(words []string, counts func(*index.File) bool) map[string]bool {
	wanted := map[string]bool{}
	for _, word := range words {
		wanted[word] = true
	}
	found, _ := parallel.Map(context.Background(), v.files, func(f *index.File) []string {
		if !counts(f) {
			return nil
		}
		var here []string
		for word := range CodeWordsOf(f).Code() {
			if wanted[word] {
				here = append(here, word)
			}
		}
		return here
	})
	present := map[string]bool{}
	for _, word := range slices.Concat(found...) {
		present[word] = true
	}
	return present
}

// Find returns a place at which the word stands, in code if it can.
func (v *Vocabulary) Find(word string) (f *index.File, line int) {
	placeOfWord.NoteAll(v.index, word)
	t, ok := v.all().find(word)
	if !ok {
		return nil, 0
	}
	f = v.files[t.file]
	text := string(f.Unwatched().Peek())
	at := Offsets(text, word)
	if len(at) == 0 {
		return f, 0
	}
	return f, 1 + strings.Count(text[:at[0]], "\n")
}
