// Package rewrite applies edits that were made for a file's decoded text to the
// bytes that it is stored as, and saves them all or none. Whatever an edit does not
// replace stays as it is: line ends, a byte order mark, the encoding and the mode.
// Only the underlines and table borders of reStructuredText are fitted to the new text.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"audit/internal/syntax"
)

// Edit replaces Old with New on one line. Column counts bytes of the decoded line
// from 1; when it is 0, Old must occur just once on the line. A detect.Edit converts to it.
type Edit struct {
	Path         string
	Line, Column int
	Old, New     string
}

// Change is a file's bytes before and after its edits.
type Change struct {
	Path          string
	Before, After []byte
	Edits         []udiff.Edit // in Before; nil if that is UTF-16, which a diff cannot show
}

// Batch gathers edits to any number of files.
type Batch struct {
	read  func(name string) ([]byte, error)
	files map[string]*file
}

// NewBatch returns an empty batch that gets each file's stored bytes from read, once.
func NewBatch(read func(name string) ([]byte, error)) *Batch {
	return &Batch{read: read, files: map[string]*file{}}
}

// Text returns the decoded text that edits to a file are taken to be for.
func (b *Batch) Text(name string) (string, error) {
	f, err := b.open(name)
	if err != nil {
		return "", err
	}
	return f.text, nil
}

// Add adds all of the edits, or none if one does not fit. An edit that the batch
// has already is no conflict.
func (b *Batch) Add(edits ...Edit) error {
	added := map[*file][]udiff.Edit{}
	for _, edit := range edits {
		f, err := b.open(edit.Path)
		if err != nil {
			return err
		}
		placed, err := f.place(edit)
		if err != nil {
			return err
		}
		others := slices.Concat(f.edits, added[f])
		if slices.Contains(others, placed) {
			continue
		}
		if slices.ContainsFunc(others, func(e udiff.Edit) bool { return e.Start < placed.End && placed.Start < e.End }) {
			return errors.New("another fix changes the same text")
		}
		added[f] = append(added[f], placed)
	}
	for f, edits := range added {
		f.edits = append(f.edits, edits...)
	}
	return nil
}

// Changes returns the files that have edits, sorted by path.
func (b *Batch) Changes() ([]Change, error) {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		f := b.files[name]
		if len(f.edits) == 0 {
			continue
		}
		c := Change{Path: name, Before: f.raw, Edits: f.edits}
		if syntax.LanguageOf(name) == syntax.ReStructuredText {
			c.Edits = slices.Concat(f.edits, realign(withLF(f.stored), f.edits))
		}
		edited, err := udiff.Apply(f.stored, c.Edits)
		if err == nil && f.wide != nil {
			c.Edits = nil
			edited, err = f.wide.NewEncoder().String(edited)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		c.After = []byte(edited)
		changes = append(changes, c)
	}
	return changes, nil
}

type file struct {
	raw    []byte
	wide   encoding.Encoding // UTF-16, if the file is saved as that
	stored string            // raw, or its transcription from UTF-16
	starts []int             // of each line in stored, and of its end
	legacy bool              // an encoding of single bytes, which we cannot name
	text   string
	lines  []string // of text
	edits  []udiff.Edit
}

func (b *Batch) open(name string) (*file, error) {
	if f := b.files[name]; f != nil {
		return f, nil
	}
	raw, err := b.read(name)
	if err != nil {
		return nil, err
	}
	text, err := syntax.Decode(raw)
	if err != nil {
		return nil, err
	}
	f := &file{raw: raw, stored: string(raw), starts: []int{0}, text: string(text), wide: utf16Of(raw)}
	if f.wide != nil {
		f.stored, _ = f.wide.NewDecoder().String(f.stored) // a failure shows in the round trip
		if again, _ := f.wide.NewEncoder().String(f.stored); again != string(raw) {
			return nil, errors.New("the file is not valid UTF-16, and would not be saved as it was")
		}
	}
	f.legacy, f.lines = !utf8.ValidString(f.stored), slices.Collect(strings.Lines(f.text))
	for line := range strings.Lines(withLF(f.stored)) {
		f.starts = append(f.starts, f.starts[len(f.starts)-1]+len(line))
	}
	b.files[name] = f
	return f, nil
}

// withLF puts a line feed for each bare carriage return that ends a line, and so moves no offset.
func withLF(stored string) string {
	if !syntax.EndsLinesWithCR([]byte(stored)) {
		return stored
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(stored)
}

// utf16Of goes by the byte order mark, which the encoding that it returns keeps as a character.
func utf16Of(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// place finds an edit in the stored text.
func (f *file) place(e Edit) (udiff.Edit, error) {
	errAbsent := errors.New("the text to replace is not where it was found")
	if e.Line < 1 || e.Line > len(f.lines) || e.Old == "" {
		return udiff.Edit{}, errAbsent
	}
	line, stored := f.lines[e.Line-1], f.stored[f.starts[e.Line-1]:f.starts[e.Line]]
	offset := e.Column - 1
	if e.Column == 0 && strings.Count(line, e.Old) == 1 {
		offset = strings.Index(line, e.Old)
	}
	if offset < 0 || offset > len(line) || !strings.HasPrefix(line[offset:], e.Old) {
		return udiff.Edit{}, errAbsent
	}
	if f.legacy && strings.ContainsFunc(e.Old+e.New, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return udiff.Edit{}, errors.New("the file is not saved as UTF-8, and the fix is not plain ASCII")
	}
	if strings.EqualFold(path.Ext(e.Path), ".ipynb") && strings.ContainsAny(e.Old+e.New, "\"\\\n\t") {
		return udiff.Edit{}, errors.New("the fix would break the notebook's JSON")
	}
	// Decoding shifts columns, but not which occurrence is meant.
	inLine, inStored := occurrences(line, e.Old), occurrences(stored, e.Old)
	if len(inLine) != len(inStored) {
		return udiff.Edit{}, errAbsent
	}
	start := f.starts[e.Line-1] + inStored[slices.Index(inLine, offset)]
	if strings.HasSuffix(stored, "\r\n") {
		e.New = strings.ReplaceAll(e.New, "\n", "\r\n")
	} else if strings.HasSuffix(stored, "\r") {
		e.New = strings.ReplaceAll(e.New, "\n", "\r")
	}
	return udiff.Edit{Start: start, End: start + len(e.Old), New: e.New}, nil
}

// occurrences returns each offset at which part stands in text, overlapping or not.
func occurrences(text, part string) []int {
	var offsets []int
	for i := range len(text) {
		if strings.HasPrefix(text[i:], part) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}
