package index

import (
	"bytes"
	"slices"
	"strings"
)

// HasWord reports whether the name stands in the text as a whole identifier.
func (f *File) HasWord(name string) bool {
	wordQuestion.NoteShared(f, name)
	defer f.noteTrouble("")
	plain := f.Unwatched()
	return sieveFact.Of(plain).mayHave(name) && hasWord(plain.Text(), name)
}

// sieve is a Bloom filter of a file's words. It spares most searches, as most names are in few files.
type sieve []uint64

var sieveFact = Fact[sieve]{Name: "sieve", Transient: true, Compute: func(f *File) (sieve, error) {
	const bytesPerElement = 128 // of text, which has a few distinct words in so many
	text := f.Text()
	s := make(sieve, 1+len(text)/bytesPerElement)
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if end > start {
			element, bit := placeIn(s, text[start:end])
			s[element] |= bit
		}
		start = end
	}
	return s, nil
}}

// placeIn hashes a word by FNV-1a.
func placeIn[T string | []byte](s sieve, word T) (element int, bit uint64) {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i])) * 16777619
	}
	return int(hash / 64 % uint32(len(s))), 1 << (hash % 64)
}

func (s sieve) mayHave(name string) bool {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return true
		}
	}
	if len(s) == 0 {
		return false // the file has no text
	}
	element, bit := placeIn(s, name)
	return s[element]&bit != 0
}

func isWordByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

var wordQuestion = NewWordQuestion("a word", nil, func(e *Edit, names Args) []string {
	removed, added := e.Lines()
	edited := []byte(removed + added)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !hasWord(edited, name) || hasWord(e.Before.Text(), name) == hasWord(e.After.Text(), name)
	})
})

func hasWord(text []byte, name string) bool {
	inWord := func(i int) bool { return i >= 0 && i < len(text) && isWordByte(text[i]) }
	for from := 0; name != ""; from++ {
		i := bytes.Index(text[from:], []byte(name))
		if i < 0 {
			break
		}
		if from += i; !inWord(from-1) && !inWord(from+len(name)) {
			return true
		}
	}
	return false
}

// LinesWith returns the lines that contain some text, each with a line end. For a search
// it serves as well as all of the text, and far fewer edits affect it.
func (f *File) LinesWith(text string) []byte {
	linesQuestion.Note(f, text)
	defer f.noteTrouble("")
	return linesWith(f.Unwatched().Text(), text)
}

var linesQuestion = register("the lines with some text", nil, func(e *Edit, texts Args, a *Alteration) reach {
	altered := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return bytes.Equal(linesWith(e.Before.Text(), text), linesWith(e.After.Text(), text))
	})
	a.Texts = append(a.Texts, altered...)
	return reachIf(len(altered) > 0, bounded)
})

func linesWith(rest []byte, text string) (lines []byte) {
	for text != "" {
		at := bytes.Index(rest, []byte(text))
		if at < 0 {
			break
		}
		var line []byte
		line, rest, _ = bytes.Cut(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], []byte("\n"))
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

// Search returns the first of the lines from first to last on which some text starts, or 0.
func (f *File) Search(text string, first, last int) int {
	within := f
	if !strings.Contains(text, "\n") {
		searchQuestion.Note(f, text)
		defer f.noteTrouble("")
		within = f.Unwatched()
	}
	before, _, found := strings.Cut(within.Lines(first, last), text)
	if !found {
		return 0
	}
	return max(first, 1) + strings.Count(before, "\n")
}

var searchQuestion = NewQuestion("the place of some text", nil, func(e *Edit, texts Args) bool {
	removed, added := e.Lines()
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(removed, text) || strings.Contains(added, text)
	})
})
