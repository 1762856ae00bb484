package document

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Mark says where a byte of some text stands in the file. The bytes after it follow
// on from there, line breaks included, up to the next mark.
type Mark struct {
	_                    struct{} `cbor:",toarray"`
	Offset, Line, Column int
}

// after returns the mark for the byte that follows the text, which starts at m.
func (m Mark) after(text string) Mark {
	m.Offset += len(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		m.Line += strings.Count(text, "\n")
		m.Column = len(text) - last
	} else {
		m.Column += len(text)
	}
	return m
}

// Whole returns all of a file's text, with its places.
func Whole(text string) Inline { return At(text, 1, 1) }

// At returns text that stands in the file as it is, from the line and column on.
func At(text string, line, column int) Inline {
	return Inline{Text: text, Marks: []Mark{{Line: line, Column: column}}}
}

// markAt returns the position in Marks of the mark that governs the offset.
func (in Inline) markAt(offset int) int {
	return max(0, sort.Search(len(in.Marks), func(i int) bool { return in.Marks[i].Offset > offset })-1)
}

// Place returns the line and column at which the byte at offset in Text stands in the
// file. It serves prose, cells and code alike, and returns zeros for text with no marks.
func (in Inline) Place(offset int) (line, column int) {
	if len(in.Marks) == 0 {
		return 0, 0
	}
	m := in.Marks[in.markAt(offset)]
	if offset = min(offset, len(in.Text)); offset > m.Offset {
		m = m.after(in.Text[m.Offset:offset])
	}
	return m.Line, m.Column
}

// Slice returns Text[from:to] with its places, and the spans that lie wholly in it.
func (in Inline) Slice(from, to int) Inline {
	out := Inline{Text: in.Text[from:to]}
	if len(in.Marks) > 0 {
		line, column := in.Place(from)
		out.Marks = []Mark{{Line: line, Column: column}}
		for _, m := range in.Marks[in.markAt(from)+1:] {
			if m.Offset >= to {
				break
			}
			m.Offset -= from
			out.Marks = append(out.Marks, m)
		}
	}
	for _, s := range in.Spans {
		if s.Offset >= from && s.Offset+len(s.Text)+len("``") <= to {
			s.Offset -= from
			out.Spans = append(out.Spans, s)
		}
	}
	return out
}

// From returns the text from the offset on.
func (in Inline) From(offset int) Inline { return in.Slice(offset, len(in.Text)) }

// Trim returns the text without the white space around it.
func (in Inline) Trim() Inline {
	end := len(strings.TrimRight(in.Text, " \t\n"))
	return in.Slice(end-len(strings.TrimLeft(in.Text[:end], " \t\n")), end)
}

// Lines yields each line of the text with its places, and without its line end or spans.
func (in Inline) Lines() iter.Seq[Inline] {
	return func(yield func(Inline) bool) {
		var at Mark
		next := 0 // in Marks
		for text := range strings.Lines(in.Text) {
			start := at.Offset
			line := Inline{Text: strings.TrimSuffix(text, "\n"), Marks: []Mark{{Line: at.Line, Column: at.Column}}}
			for ; next < len(in.Marks) && in.Marks[next].Offset < start+len(text); next++ {
				at = in.Marks[next]
				if m := (Mark{Offset: at.Offset - start, Line: at.Line, Column: at.Column}); m.Offset == 0 {
					line.Marks[0] = m
				} else {
					line.Marks = append(line.Marks, m)
				}
			}
			at = at.after(in.Text[at.Offset : start+len(text)])
			if !yield(line) {
				return
			}
		}
	}
}

// Writer builds an [Inline] from pieces of a file.
type Writer struct {
	text  strings.Builder
	spans []Span
	marks []Mark
	next  Mark // where the next byte stands unless a mark says otherwise
}

// Len returns the number of bytes written.
func (w *Writer) Len() int { return w.text.Len() }

// Add appends text that has no place of its own in the file.
func (w *Writer) Add(text string) {
	w.text.WriteString(text)
	w.next = w.next.after(text)
}

// maxStretch is how many bytes may pass between marks, since finding a place reads them all.
const maxStretch = 1024

// Write appends text that starts at the line and column.
func (w *Writer) Write(text string, line, column int) {
	followsOn := len(w.marks) > 0 && w.next.Line == line && w.next.Column == column
	if !followsOn || w.next.Offset-w.marks[len(w.marks)-1].Offset > maxStretch {
		w.next.Line, w.next.Column = line, column
		if last := len(w.marks) - 1; last >= 0 && w.marks[last].Offset == w.next.Offset {
			w.marks = w.marks[:last]
		}
		w.marks = append(w.marks, w.next)
	}
	w.Add(text)
}

// Copy appends text with its places and spans.
func (w *Writer) Copy(in Inline) {
	for _, s := range in.Spans {
		s.Offset += w.Len()
		w.spans = append(w.spans, s)
	}
	done := 0
	for _, m := range in.Marks {
		offset := min(m.Offset, len(in.Text))
		w.Add(in.Text[done:offset])
		w.Write("", m.Line, m.Column)
		done = offset
	}
	w.Add(in.Text[done:])
}

// Code appends a span, which is like the given one but for its text and place.
func (w *Writer) Code(code Inline, like Span) {
	code.Text, code.Spans = strings.ReplaceAll(code.Text, "\n", " "), nil
	like.Text, like.Offset = code.Text, w.Len()
	like.Line, like.Column = code.Place(0)
	w.spans = append(w.spans, like)
	w.Write("`", like.Line, max(1, like.Column-1))
	w.Copy(code)
	w.Add("`")
}

// Inline returns what has been written.
func (w *Writer) Inline() Inline {
	return Inline{Text: w.text.String(), Spans: slices.Clip(w.spans), Marks: slices.Clip(w.marks)}
}
