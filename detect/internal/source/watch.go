package source

import (
	"iter"
	"slices"
	"strings"

	"audit/detect/index"
)

// The ways in which words are read. An edit that only moves or repeats a file's words alters none of them.
var (
	codeWords = index.NewQuestion("the words", nil, func(e *index.Edit, _ index.Args) bool {
		return len(changed(e, Words.Code)) > 0
	})
	lostWord = index.NewQuestion("a lost word", Counts, func(e *index.Edit, _ index.Args) bool {
		return len(Lost(e.Before, e.After)) > 0
	})
	gainedWord = index.NewQuestion("a new word", Counts, func(e *index.Edit, absent index.Args) bool {
		return slices.ContainsFunc(gained(e), absent.Has)
	})
	partOfWord = index.NewQuestion("a part of a word", nil, func(e *index.Edit, parts index.Args) bool {
		words := " " + strings.Join(changed(e, Words.Code), " ") + " "
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(words, part) })
	})
	commentWords = index.NewQuestion("the words in comments", nil, func(e *index.Edit, _ index.Args) bool {
		return len(changed(e, Words.Comments)) > 0
	})
	wordInComment = index.NewQuestion("a word in a comment", Counts, func(e *index.Edit, asked index.Args) bool {
		return slices.ContainsFunc(changed(e, Words.Comments), asked.Has)
	})
	placeOfWord = index.NewQuestion("the place of a word", Counts, func(e *index.Edit, asked index.Args) bool {
		removed, added := e.Lines()
		return slices.ContainsFunc(asked, func(word string) bool { return len(Offsets(removed+added, word)) > 0 })
	})
)

// changed returns the words that came or went.
func changed(e *index.Edit, part func(Words) iter.Seq[string]) []string {
	before, after := wordsIn(e.Before), wordsIn(e.After)
	if before == after {
		return nil
	}
	return append(without(part(before), part(after)), without(part(after), part(before))...)
}

func gained(e *index.Edit) []string { return Lost(e.After, e.Before) }

// CodeContains reports whether some text is part of a word in the file's code. A space at either end stands for the word's end.
func CodeContains(f *index.File, text string) bool {
	partOfWord.NoteShared(f, text)
	words := wordsIn(f).InCode
	return strings.Contains(words, text) || strings.HasPrefix(words, strings.TrimPrefix(text, " "))
}

// Lost returns the words that the code of one version of a file has, and that of the next lacks.
func Lost(before, after *index.File) []string {
	earlier, later := CodeWordsOf(before), CodeWordsOf(after)
	if earlier == later {
		return nil
	}
	return without(earlier.Code(), later.Code())
}

func without(words, others iter.Seq[string]) []string {
	known := map[string]bool{}
	for word := range others {
		known[word] = true
	}
	return slices.DeleteFunc(slices.Collect(words), func(word string) bool { return known[word] })
}
