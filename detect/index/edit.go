package index

import (
	"reflect"
	"slices"
	"strings"

	"audit/internal/rewrite"
)

// Edit is two versions of one file. It is not safe for concurrent use.
type Edit struct {
	Before, After *File

	drift    *Drift
	position int // among the snapshot's files
	diffed   bool
	hunks    []hunk
	lists    *[]Declaration // if set, where [Edit.Keeps] puts the declarations that differ
}

// Version names the content after the edit.
func (e *Edit) Version() string { return e.After.version() }

// IsSound reports whether all that has been read of the file after the edit was read without trouble.
func (e *Edit) IsSound() bool {
	e.After.mu.Lock()
	defer e.After.mu.Unlock()
	return e.After.problem == "" && e.After.skipped.Load() == nil
}

// hunk is a run of lines, from start up to end in the text before, and how many replaced it.
type hunk struct{ start, end, added int }

func (e *Edit) diff() []hunk {
	if e.diffed {
		return e.hunks
	}
	e.diffed = true
	shift := 0
	for _, h := range rewrite.Diff(string(e.Before.Peek()), string(e.After.Peek())) {
		e.hunks = append(e.hunks, hunk{h.Start - shift, h.Start - shift + h.Removed, h.Added})
		shift += h.Added - h.Removed
	}
	return e.hunks
}

// Lines returns the lines that differ, as they were and as they are.
func (e *Edit) Lines() (removed, added string) {
	var before, after strings.Builder
	shift := 0
	for _, h := range e.diff() {
		before.WriteString(e.Before.Lines(h.start, h.end-1) + "\n")
		after.WriteString(e.After.Lines(h.start+shift, h.start+shift+h.added-1) + "\n")
		shift += h.added - (h.end - h.start)
	}
	return before.String(), after.String()
}

// move returns where a line is afterwards. The lines of a hunk are followed only if it
// keeps their number; for any other it returns the start of the hunk, and false.
func (e *Edit) move(line int) (int, bool) {
	shift := 0
	for _, h := range e.diff() {
		if line < h.start {
			break
		}
		if line < h.end && h.added != h.end-h.start {
			return h.start + shift, false
		}
		shift += h.added - (h.end - h.start)
	}
	return line + shift, true
}

// Nearest returns where a line is after the edit, or where it would be.
func (e *Edit) Nearest(line int) int {
	moved, _ := e.move(line)
	return moved
}

// Wrote reports whether the edit wrote a line of the text after it, or deleted what stood there.
func (e *Edit) Wrote(line int) bool {
	shift := 0
	for _, h := range e.diff() {
		if start := h.start + shift; start <= line && line < start+max(1, h.added) {
			return true
		}
		shift += h.added - (h.end - h.start)
	}
	return false
}

// touches reports whether the edit changed one of the lines, or a neighbour that may have joined them.
func (e *Edit) touches(s span) bool {
	return slices.ContainsFunc(e.diff(), func(h hunk) bool { return h.start <= s[1]+1 && s[0] <= h.end })
}

// Keeps reports whether two values, drawn from the two versions, are deeply equal but
// for lines that have moved with the edit. A line is an integer in a field whose name
// ends in Line or that has the tag `index:"lines"`. An EndLine may also follow an edit at that line.
func (e *Edit) Keeps(before, after any) bool {
	return e.keeps(reflect.ValueOf(before), reflect.ValueOf(after), plainValue)
}

// meaning is what the integers in a value stand for.
type meaning uint8

const (
	plainValue meaning = iota
	startLine
	endLine
)

// meaningsIn returns the meaning of each field. Asking reflect each time would cost more than all else.
func (e *Edit) meaningsIn(t reflect.Type) []meaning {
	meanings, known := e.drift.meanings[t]
	if !known {
		for field := range t.Fields() {
			meanings = append(meanings, meaningOf(field))
		}
		e.drift.meanings[t] = meanings
	}
	return meanings
}

func meaningOf(field reflect.StructField) meaning {
	switch {
	case field.Name == "EndLine":
		return endLine
	case strings.HasSuffix(field.Name, "Line"), field.Tag.Get("index") == "lines":
		return startLine
	}
	return plainValue
}

func (e *Edit) keeps(a, b reflect.Value, m meaning) bool {
	switch a.Kind() {
	case reflect.Int, reflect.Int32:
		return e.keepsNumber(int(a.Int()), int(b.Int()), m)
	case reflect.String:
		return a.String() == b.String()
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return e.keeps(a.Elem(), b.Elem(), m)
	case reflect.Struct:
		for i, m := range e.meaningsIn(a.Type()) {
			if !e.keeps(a.Field(i), b.Field(i), m) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		return e.setsAside(a, b) || a.Len() == b.Len() && e.keepsElements(a, b, m)
	case reflect.Map:
		return a.Len() == b.Len() && a.IsNil() == b.IsNil() && e.keepsEntries(a, b, m)
	}
	return a.Comparable() && a.Equal(b)
}

func (e *Edit) keepsElements(a, b reflect.Value, m meaning) bool {
	for i := range a.Len() {
		if !e.keeps(a.Index(i), b.Index(i), m) {
			return false
		}
	}
	return true
}

func (e *Edit) keepsEntries(a, b reflect.Value, m meaning) bool {
	for key, value := range a.Seq2() {
		if other := b.MapIndex(key); !other.IsValid() || !e.keeps(value, other, m) {
			return false
		}
	}
	return true
}

func (e *Edit) keepsNumber(a, b int, m meaning) bool {
	if m == plainValue {
		return a == b
	}
	moved, followed := e.move(a)
	// Whoever reads up to an end that the edit has touched is told so by the lines that they read.
	return followed && moved == b || m == endLine && e.touches(span{a, a})
}
