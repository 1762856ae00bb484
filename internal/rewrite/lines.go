package rewrite

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Hunk is a run of lines that replaced another.
type Hunk struct {
	Start          int // the first new line, or the line that follows a deletion; from 1
	Added, Removed int
}

// Diff returns the hunks that lead from one text to another, from the top down.
func Diff(before, after string) []Hunk {
	if before == after {
		return nil
	}
	// Without its line end, a last line stays the same when more is appended.
	lines := func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
	old := lines(before)
	if before == "" {
		old = nil
	}
	var hunks []Hunk
	for _, d := range lcs.DiffLines(old, lines(after)) {
		hunks = append(hunks, Hunk{Start: d.ReplStart + 1, Added: d.ReplEnd - d.ReplStart, Removed: d.End - d.Start})
	}
	return hunks
}

// Moved returns the number that a line has after the hunks, unless they changed it.
func Moved(hunks []Hunk, line int) (int, bool) {
	for _, h := range hunks {
		switch {
		case line < h.Start:
			return line, true
		case line < h.Start+h.Removed:
			return 0, false
		}
		line += h.Added - h.Removed
	}
	return line, true
}
