package source

import (
	"bytes"
	"iter"
	"strings"
	"sync"

	"audit/detect/index"
	"audit/internal/intern"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// maxWordBytes leaves out hashes and encoded data.
const maxWordBytes = 80

// maxDataBytes is the size from which a file that is not code is a data set, whose words name nothing.
const maxDataBytes = 1 << 20

// Words are the distinct words of one file, each followed by a space.
type Words struct {
	_          struct{} `cbor:",toarray"`
	InCode     string
	InComments string // and nowhere else
}

// Code yields the words that stand outside comments and docstrings.
func (w Words) Code() iter.Seq[string] { return eachOf(w.InCode) }

// Comments yields the words that stand only in comments and docstrings.
func (w Words) Comments() iter.Seq[string] { return eachOf(w.InComments) }

func eachOf(words string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, rest, ok := strings.Cut(words, " "); ok && yield(word); {
			word, rest, ok = strings.Cut(rest, " ")
		}
	}
}

// WordsOf returns the words of a file, and none for one that is not text. Their order means nothing.
func WordsOf(f *index.File) Words {
	if f == nil {
		return Words{}
	}
	codeWords.Note(f, "")
	commentWords.Note(f, "")
	return wordsIn(f)
}

// CodeWordsOf is [WordsOf] without those in comments, so that an edit of a comment does not affect the caller.
func CodeWordsOf(f *index.File) Words {
	if f == nil {
		return Words{}
	}
	codeWords.Note(f, "")
	return Words{InCode: wordsIn(f).InCode}
}

// wordsIn leaves it to the caller to note what it learns.
func wordsIn(f *index.File) Words {
	if !f.Language.IsCode() {
		return dataWordsFact.Of(f.Unwatched())
	}
	words := wordsFact.Of(f.Unwatched())
	f.Readable() // so that a watcher learns if it was skipped
	return words
}

var wordsFact = index.Fact[Words]{
	Name:    "words",
	Compute: func(f *index.File) (Words, error) { return readWords(f.Language, f.Text()), nil },
}

var dataWordsFact = index.Fact[Words]{
	Name: "data-words", Peeks: true,
	Compute: func(f *index.File) (Words, error) {
		if text := f.Peek(); len(text) < maxDataBytes && !isReport(text) {
			return readWords(f.Language, text), nil
		}
		return Words{}, nil
	},
}

var findingName = pattern.Lazy(`doc-(?:drift|sync)(?::[0-9a-f]{16}|/[a-z]+-[a-z]+)`)

// isReport reports whether audit wrote the text. A saved report quotes the stale names, and must not vouch for them.
func isReport(text []byte) bool {
	return bytes.Contains(text, []byte("doc-")) && findingName().Match(text)
}

var tables = sync.Pool{New: func() any { return new(intern.Table) }}

func readWords(language syntax.Language, text []byte) Words {
	const bytesPerNewWord = 64
	seen, _ := tables.Get().(*intern.Table)
	defer tables.Put(seen)
	seen.Reset(len(text) / bytesPerNewWord)
	collect := func(part []byte) {
		for word := range Split(intern.View(part)) {
			seen.Add(word)
		}
	}
	remarks := remarksOf(language, text)
	from := int32(0)
	for _, remark := range remarks {
		collect(text[from:remark.Start])
		from = remark.End
	}
	collect(text[from:])
	inCode := len(seen.Text())
	for _, remark := range remarks {
		collect(remark.Text(text))
	}
	words := string(seen.Text())
	return Words{InCode: words[:inCode], InComments: words[inCode:]}
}

// remarksOf returns the comments and docstrings of a file, in order.
func remarksOf(language syntax.Language, text []byte) []lex.Token {
	if !language.IsCode() {
		return nil
	}
	if language != syntax.Python {
		return lex.Comments(language, text)
	}
	var remarks []lex.Token
	all := lex.BorrowAll(language, text)
	defer all.Release()
	for _, t := range all.Tokens {
		quotes := bytes.TrimLeft(t.Text(text), "rRuU")
		isDocstring := t.Kind == lex.String && t.First && (bytes.HasPrefix(quotes, []byte(`"""`)) || bytes.HasPrefix(quotes, []byte("'''")))
		if t.Kind == lex.Comment || isDocstring {
			remarks = append(remarks, t)
		}
	}
	return remarks
}

// Split yields the words of a text: each run of word bytes and, after its parts, each dashed word.
func Split[T string | []byte](text T) iter.Seq[T] {
	return func(yield func(T) bool) {
		dashed := 0 // where the dashed word that is being read began
		for at := 0; at < len(text); at++ {
			if !IsWordByte(text[at]) {
				continue
			}
			start := at
			if start < 2 || text[start-1] != '-' || !IsWordByte(text[start-2]) {
				dashed = start
			}
			for at < len(text) && IsWordByte(text[at]) {
				at++
			}
			if at-start <= maxWordBytes && !yield(text[start:at]) {
				return
			}
			goesOn := at+1 < len(text) && text[at] == '-' && IsWordByte(text[at+1])
			if !goesOn && dashed < start && at-dashed <= maxWordBytes && !yield(text[dashed:at]) {
				return
			}
		}
	}
}

// IsWordByte reports whether c may be part of a name in every language.
func IsWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (is [256]bool) {
	for _, c := range "_" + digits + letters + strings.ToUpper(letters) {
		is[c] = true
	}
	return is
}()

// Offsets returns where the word stands in the text and is no part of a longer one.
func Offsets(text, word string) []int {
	var offsets []int
	for from := 0; word != ""; from += len(word) {
		found := strings.Index(text[from:], word)
		if found < 0 {
			break
		}
		from += found
		end := from + len(word)
		joinsLeft := from > 0 && IsWordByte(text[from-1]) && IsWordByte(word[0])
		joinsRight := end < len(text) && IsWordByte(text[end]) && IsWordByte(word[len(word)-1])
		if !joinsLeft && !joinsRight {
			offsets = append(offsets, from)
		}
	}
	return offsets
}
