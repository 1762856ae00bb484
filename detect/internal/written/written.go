// Package written tells the code that a change wrote from the code that it only
// moved, indented or left alone.
package written

import (
	"strings"
	"sync"

	"audit/detect"
	"audit/detect/index"
)

// shortestLine is the length below which a line, such as a brace or an else, is found everywhere.
const shortestLine = 8

// Lines counts, for each line without its white space, how many more of it there are after a change.
type Lines struct{ surplus func() map[string]int }

// By returns the lines of a change, which it reads when first asked.
func By(change *detect.Change) Lines {
	return Lines{sync.OnceValue(func() map[string]int {
		surplus := map[string]int{}
		for _, name := range change.Paths {
			for side, step := range []int{-1, 1} {
				if f := change.Trees[side].File(name); f != nil && f.Language.IsCode() {
					for _, line := range linesOf(string(f.Text())) {
						surplus[line] += step
					}
				}
			}
		}
		return surplus
	})}
}

// Most reports whether the change wrote most of the lines at a location in f.
// The zero Lines knows of no change, and takes every line as written.
func (l Lines) Most(f *index.File, at detect.Location) bool {
	if l.surplus == nil {
		return true
	}
	lines, fresh := linesOf(f.Lines(at.StartLine, at.EndLine)), 0
	for _, line := range lines {
		if l.surplus()[line] > 0 {
			fresh++
		}
	}
	return 2*fresh >= len(lines)
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), ""); len(line) >= shortestLine {
			lines = append(lines, line)
		}
	}
	return lines
}
