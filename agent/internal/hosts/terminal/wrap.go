package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// wrap breaks lines at spaces alone, so that a flag, a path or an id can still be copied.
// Only a word that is wider than a whole line is cut.
func wrap(text string, width int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if ansi.StringWidth(line) > width {
			lines[i] = wrapLine(line, width)
		}
	}
	return strings.Join(lines, "\n")
}

func wrapLine(line string, width int) string {
	margin := hangingIndent(ansi.Strip(line), width)
	var rows []string
	row, column := "", 0
	for word := range strings.SplitAfterSeq(line, " ") {
		size := ansi.StringWidth(strings.TrimSuffix(word, " "))
		if size > 0 && column+size > width && strings.TrimSpace(row) != "" {
			rows = append(rows, strings.TrimRight(row, " "))
			column = max(0, min(margin, width-size))
			row = strings.Repeat(" ", column)
		}
		row += word
		column += ansi.StringWidth(word)
	}
	rows = append(rows, strings.TrimRight(row, " "))
	return ansi.Hardwrap(strings.Join(rows, "\n"), width, true)
}

// hangingIndent returns the column at which a line goes on: under its last cell if it is a row
// of a table, or else under its start.
func hangingIndent(line string, width int) int {
	const fallback = 4 // for a cell that starts too far right to leave it room
	gap := strings.LastIndex(strings.TrimRight(line, " "), "  ")
	if gap < 0 {
		return 0
	}
	if column := ansi.StringWidth(line[:gap+2]); column <= width*2/3 {
		return column
	}
	return fallback
}
