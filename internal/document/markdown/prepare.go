package markdown

import (
	"bytes"
	"fmt"
	"slices"

	"audit/internal/document"
)

// Limits on nesting, beyond which goldmark takes quadratic time.
const (
	maxBrackets = 1000
	maxMarks    = 20_000 // of inline markup in one paragraph
)

// prepare rewrites what is not CommonMark into what is, keeping every line in its place.
// It only empties a line, or takes away some of its indentation.
func prepare(lines [][]byte) error {
	var load markupLoad
	afterTag, lastClose := false, len(lines)-1
	for lastClose > 0 && !closesComment(lines[lastClose]) {
		lastClose--
	}
	for i := 0; i < len(lines); i++ {
		line := bytes.TrimSpace(lines[i])
		switch end := fenceEnd(lines, i); {
		case end > i && afterTag:
			dedent(lines[i:end+1], indentOf(lines[i])) // JSX indents what it wraps
			i = end
		case end > i:
			i = end
		case i < lastClose && bytes.HasPrefix(lines[i], []byte("{/*")) && !closesComment(line):
			i += blankComment(lines[i:])
		case isAdmonition(line):
			liftAdmonition(lines[i:])
		case len(line) == 0:
			load = markupLoad{}
		default:
			afterTag = line[0] == '<' && line[len(line)-1] == '>'
			if err := load.add(line); err != nil {
				return fmt.Errorf("%w: %w on line %d", document.ErrLimit, err, i+1)
			}
		}
	}
	return nil
}

func closesComment(line []byte) bool { return bytes.Contains(line, []byte("*/}")) }

// blankComment blanks an MDX comment that holds several blocks, whose fences and
// links would be read as the page's. It returns the index of its last line.
func blankComment(lines [][]byte) int {
	last := slices.IndexFunc(lines, closesComment)
	if slices.ContainsFunc(lines[:last], func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }) {
		for i := range last + 1 {
			lines[i] = []byte("\n")
		}
	}
	return last
}

// fenceEnd returns the line that closes the fence opened on line i, or i if there is none.
func fenceEnd(lines [][]byte, i int) int {
	open := bytes.TrimLeft(lines[i], " \t-*+.0123456789")
	if !bytes.HasPrefix(open, []byte("```")) && !bytes.HasPrefix(open, []byte("~~~")) {
		return i
	}
	info := bytes.TrimLeft(open, string(open[:1]))
	if open[0] == '`' && bytes.IndexByte(info, '`') >= 0 {
		return i
	}
	marker := open[:len(open)-len(info)]
	for j := i + 1; j < len(lines); j++ {
		if line := bytes.TrimSpace(lines[j]); bytes.HasPrefix(line, marker) && len(bytes.Trim(line, string(open[:1]))) == 0 {
			return j
		}
	}
	return len(lines) - 1
}

// isAdmonition recognises the openers of MkDocs, whose content is indented.
func isAdmonition(line []byte) bool {
	return slices.ContainsFunc([]string{"!!! ", "??? ", "???+ ", `=== "`}, func(opener string) bool { return bytes.HasPrefix(line, []byte(opener)) })
}

func liftAdmonition(lines [][]byte) {
	indent, end := indentOf(lines[0]), 1
	for end < len(lines) && (indentOf(lines[end]) >= indent+4 || len(bytes.TrimSpace(lines[end])) == 0) {
		end++
	}
	dedent(lines[1:end], 4)
}

func indentOf(line []byte) int {
	space := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	return len(space) + 3*bytes.Count(space, []byte("\t"))
}

func dedent(lines [][]byte, width int) {
	for i, line := range lines {
		for left := width; left > 0 && len(line) > 0 && (line[0] == ' ' || line[0] == '\t'); line = line[1:] {
			left -= indentOf(line[:1])
		}
		lines[i] = line
	}
}

// markupLoad is how much markup the current paragraph has opened.
type markupLoad struct{ brackets, marks int }

func (l *markupLoad) add(line []byte) error {
	prefix := line[:len(line)-len(bytes.TrimLeft(line, "> \t-*+.0123456789"))]
	if bytes.Count(prefix, []byte(">")) > document.MaxDepth || len(prefix) < len(line) && len(bytes.Fields(prefix)) > document.MaxDepth {
		return fmt.Errorf("more than %d nested quotes or lists", document.MaxDepth)
	}
	if len(prefix) > 0 || line[0] == '|' || line[0] == '<' {
		*l = markupLoad{} // an item, row or tag starts afresh
	}
	for _, c := range line {
		switch c {
		case '[':
			l.brackets++
		case ']':
			l.brackets = max(0, l.brackets-1)
		case '*', '_', '`', '~', '(', '<':
			l.marks++
		}
		if l.brackets > maxBrackets {
			return fmt.Errorf("more than %d nested brackets", maxBrackets)
		}
	}
	if l.marks > maxMarks {
		return fmt.Errorf("more than %d marks of inline markup in one paragraph", maxMarks)
	}
	return nil
}
