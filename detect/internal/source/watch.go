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
	// A word that was found is noted for one file that has it, so that no other's loss of it counts.
	lostWord = index.NewWordQuestion("a lost word", nil, func(e *index.Edit, found index.Args) []string {
		return found.Among(Lost(e.Before, e.After))
	})
	gainedWord = index.NewWordQuestion("a new word", Counts, func(e *index.Edit, absent index.Args) []string {
		return absent.Among(gained(e))
	})
	wordInFile = index.NewWordQuestion("a word in a file", nil, func(e *index.Edit, asked index.Args) []string {
		return asked.Among(changed(e, Words.Code))
	})
	partOfWord = index.NewQuestion("a part of a word", nil, func(e *index.Edit, parts index.Args) bool {
		before, after := wordsIn(e.Before), wordsIn(e.After)
		edited := " " + strings.Join(differing(before, after, Words.Code), " ") + " "
		return slices.ContainsFunc(parts, func(part string) bool {
			return strings.Contains(edited, part) && before.codeContains(part) != after.codeContains(part)
		})
	})
	commentWords = index.NewQuestion("the words in comments", nil, func(e *index.Edit, _ index.Args) bool {
		return len(changed(e, Words.Comments)) > 0
	})
	wordInComment = index.NewWordQuestion("a word in a comment", Counts, func(e *index.Edit, asked index.Args) []string {
		return asked.Among(changed(e, Words.Comments))
	})
	placeOfWord = index.NewWordQuestion("the place of a word", Counts, func(e *index.Edit, asked index.Args) []string {
		removed, added := e.Lines()
		edited := removed + added + strings.Join(changed(e, Words.Code), " ") // a quote can make a comment of other lines
		return slices.DeleteFunc(slices.Clone(asked), func(word string) bool { return len(Offsets(edited, word)) == 0 })
	})
)

// changed returns the words that came or went.
func changed(e *index.Edit, part func(Words) iter.Seq[string]) []string {
	return differing(wordsIn(e.Before), wordsIn(e.After), part)
}

func differing(before, after Words, part func(Words) iter.Seq[string]) []string {
	if before == after {
		return nil
	}
	return append(without(part(before), part(after)), without(part(after), part(before))...)
}

func gained(e *index.Edit) []string { return Lost(e.After, e.Before) }

// CodeContains reports whether some text is part of a word in the file's code. A space at either end stands for the word's end.
func CodeContains(f *index.File, text string) bool {
	if word := strings.Trim(text, " "); len(word)+2 == len(text) {
		wordInFile.NoteShared(f, word)
	} else {
		partOfWord.NoteShared(f, text)
	}
	return wordsIn(f).codeContains(text)
}

func (w Words) codeContains(text string) bool {
	return strings.Contains(w.InCode, text) || strings.HasPrefix(w.InCode, strings.TrimPrefix(text, " "))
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
