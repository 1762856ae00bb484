package rst

import (
	"encoding/csv"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	gridBorder   = pattern.Lazy(`^\+[-=]+\+(?:[-=]+\+)*$`)
	simpleBorder = pattern.Lazy(`^=+(?: +=+)+$`)
)

// maxColumns bounds the work on each line of a table. Further columns are left out.
const maxColumns = 50

// row is the lines of each cell.
type row [][]document.Line

// between returns what a line shows from one column of the screen up to another.
func between(line document.Line, margin, from, to int) document.Line {
	start, end, column := len(line.Text), len(line.Text), line.Indent-margin
	for offset, c := range line.Text {
		if column >= from {
			start = min(start, offset)
		}
		if column >= to {
			end = offset
			break
		}
		column++
		if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			column++
		}
	}
	return document.Line{Inline: line.Slice(min(start, end), end).Trim()}
}

// starts returns the offsets in a border at which the sign follows something else.
func starts(border string, sign byte) []int {
	var offsets []int
	for i := range len(border) {
		if border[i] == sign && (i == 0 || border[i-1] != sign) && len(offsets) <= maxColumns {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

func (r *Reader) gridTable(lines []document.Line, place document.Block) []document.Line {
	end := paragraphEnd(lines, func(l document.Line) bool { return l.Text[0] != '+' && l.Text[0] != '|' })
	var rows []row
	var corners []int
	for _, line := range lines[:end] {
		if line.Text[0] == '+' {
			corners = starts(line.Text, '+')
			rows = append(rows, make(row, len(corners)-1))
			continue
		}
		current := rows[len(rows)-1]
		// A cell that spans columns has no bar at the corner.
		for i, from := 0, 0; i < len(current); i++ {
			bar := between(line, line.Indent, corners[i+1], corners[i+1]+1)
			if bar.Text == "|" || bar.Text == "+" || i == len(current)-1 {
				current[from] = append(current[from], between(line, line.Indent, corners[from]+1, corners[i+1]))
				from = i + 1
			}
		}
	}
	r.table(rows, lines[0], lines[end-1], place)
	return lines[end:]
}

func (r *Reader) simpleTable(lines []document.Line, place document.Block) []document.Line {
	const unbounded = 1 << 30 // the last column may run past its border
	columns, margin := append(starts(lines[0].Text, '='), unbounded), lines[0].Indent
	var rows []row
	end := 1
	for ; end < len(lines); end++ {
		line := lines[end]
		if simpleBorder().MatchString(line.Text) && (end+1 == len(lines) || lines[end+1].Blank()) {
			end++
			break
		}
		if strings.Trim(line.Text, "=- ") == "" {
			continue
		}
		// A row whose first cell is empty continues the one above.
		if len(rows) == 0 || line.Indent-margin < columns[1] {
			rows = append(rows, make(row, len(columns)-1))
		}
		current := rows[len(rows)-1]
		for i := range current {
			current[i] = append(current[i], between(line, margin, columns[i], columns[i+1]))
		}
	}
	r.table(rows, lines[0], lines[end-1], place)
	return lines[end:]
}

// items returns the body of each item of a bullet list.
func items(lines []document.Line) (bodies [][]document.Line) {
	for lines = document.TrimBlank(lines); len(lines) > 0; lines = document.TrimBlank(lines) {
		first := lines[0]
		marker := len(bullet().FindString(first.Text))
		var inner []document.Line
		inner, lines = document.Indented(lines[1:], first.Indent)
		bodies = append(bodies, append([]document.Line{{Inline: first.From(marker), Indent: first.Indent + marker}}, inner...))
	}
	return bodies
}

func (r *Reader) listTable(d *directive) {
	var rows []row
	for _, body := range items(d.content) {
		rows = append(rows, items(body))
	}
	if len(rows) > 0 {
		r.table(rows, d.head, d.content[len(d.content)-1], d.place)
	}
}

func (r *Reader) csvTable(d *directive) {
	lines := append(d.options["header"].Split(), d.content...)
	if len(lines) == 0 {
		return
	}
	reader := csv.NewReader(strings.NewReader(document.Prose(lines).Text))
	reader.TrimLeadingSpace, reader.LazyQuotes, reader.FieldsPerRecord = true, true, -1
	var rows []row
	for {
		record, err := reader.Read()
		if err != nil {
			break
		}
		cells := make(row, len(record))
		for i, value := range record {
			n, column := reader.FieldPos(i)
			source := lines[min(n, len(lines))-1]
			if strings.HasPrefix(source.Text[min(column-1, len(source.Text)):], `"`) {
				column++
			}
			n, column = source.Place(column - 1)
			cells[i] = document.At(value, n, column).Split()
		}
		rows = append(rows, cells)
	}
	r.table(rows, d.head, lines[len(lines)-1], d.place)
}

func (r *Reader) table(rows []row, first, last document.Line, b document.Block) {
	b.Kind, b.Line, b.EndLine = document.Table, first.Number(), last.Number()
	for _, cells := range rows {
		filled := slices.IndexFunc(cells, func(lines []document.Line) bool { return len(lines) > 0 })
		if filled < 0 {
			continue
		}
		read := document.Row{Line: cells[filled][0].Number()}
		for _, lines := range cells {
			read.Cells = append(read.Cells, r.Inline(document.Prose(document.TrimBlank(lines))))
		}
		b.Rows = append(b.Rows, read)
	}
	if len(b.Rows) > 0 {
		r.Doc.Blocks = append(r.Doc.Blocks, b)
	}
}
