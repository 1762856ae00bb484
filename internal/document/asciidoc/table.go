package asciidoc

import (
	"strconv"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	columnList = pattern.Lazy(`\bcols=(?:"([^"]*)"|([^,]*))`)
	// What may stand before a cell's bar: a span, an alignment and a style, as in "2+^a".
	cellSpec = pattern.Lazy(`(?:^|\s)(?:(\d*)(?:\.\d+)?[+*])?[<^>]?(?:\.[<^>])?[adehlms]?$`)
)

// cell is the lines of one cell, and how many columns it covers.
type cell struct {
	lines   []document.Line
	columns int
}

// columns returns the number of columns that the cols attribute gives, or 0.
func (p preamble) columns() int {
	match := columnList().FindStringSubmatch(p.attributes)
	if match == nil {
		return 0
	}
	list := match[1] + match[2]
	if n, err := strconv.Atoi(list); err == nil {
		return n
	}
	count := 0
	for spec := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' }) {
		times, _, repeated := strings.Cut(strings.TrimSpace(spec), "*")
		n, _ := strconv.Atoi(times)
		if !repeated {
			n = 1
		}
		count += n
	}
	return count
}

// cellsOf cuts a table's lines at each separator. It also counts the columns on the first line.
func cellsOf(lines []document.Line, separator byte) (cells []cell, onFirstLine int) {
	add := func(text document.Inline) {
		if len(cells) > 0 {
			cells[len(cells)-1].lines = append(cells[len(cells)-1].lines, document.Line{Inline: text.Trim()})
		}
	}
	for _, line := range lines {
		if isComment(line.Text) {
			continue
		}
		// In the formats for data, each line starts a row.
		if (separator == ',' || separator == ':') && !line.Blank() {
			cells = append(cells, cell{columns: 1})
		}
		done := 0
		for at := range len(line.Text) {
			if line.Text[at] != separator || at > 0 && line.Text[at-1] == '\\' {
				continue
			}
			next, end := cell{columns: 1}, at
			if spec := cellSpec().FindStringSubmatch(line.Text[done:at]); spec != nil && (done == 0 || len(spec[0]) < at-done) {
				span, _ := strconv.Atoi(spec[1])
				next.columns, end = max(1, span), at-len(spec[0])
			}
			if end > 0 {
				add(line.Slice(done, end))
			}
			cells, done = append(cells, next), at+1
		}
		add(line.From(done))
		if onFirstLine == 0 {
			for _, c := range cells {
				onFirstLine += c.columns
			}
		}
	}
	return cells, onFirstLine
}

func (r *run) table(lines []document.Line, separator byte, b document.Block) {
	cells, columns := cellsOf(lines, separator)
	if given := r.next.columns(); given > 0 {
		columns = given
	}
	filled := columns
	for _, c := range cells {
		if filled >= columns {
			b.Rows, filled = append(b.Rows, document.Row{Line: c.lines[0].Number()}), 0
		}
		row := &b.Rows[len(b.Rows)-1]
		row.Cells = append(row.Cells, r.prose(withoutListings(document.TrimBlank(c.lines))))
		filled += c.columns
	}
	if b.Kind = document.Table; len(b.Rows) > 0 {
		r.doc.Blocks = append(r.doc.Blocks, b)
	}
}

// withoutListings empties the code blocks in a cell, which are no running text.
func withoutListings(lines []document.Line) []document.Line {
	inside := false
	for i, line := range lines {
		delimits := strings.HasPrefix(line.Text, "----")
		if delimits {
			inside = !inside
		}
		if inside || delimits {
			lines[i].Inline = line.Slice(0, 0)
		}
	}
	return lines
}
