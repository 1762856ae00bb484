package asciidoc

import (
	"slices"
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

// maxColumns bounds what a repeat such as "99999999*" may allocate.
const maxColumns = 1000

// columns returns the specifier of each column that the cols attribute gives, such as "2m".
func (p preamble) columns() []string {
	match := columnList().FindStringSubmatch(p.attributes)
	if match == nil {
		return nil
	}
	list := match[1] + match[2]
	if _, err := strconv.Atoi(list); err == nil {
		list += "*"
	}
	var specs []string
	for spec := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' }) {
		spec = strings.TrimSpace(spec)
		n := 1
		if times, each, repeated := strings.Cut(spec, "*"); repeated {
			n, _ = strconv.Atoi(times)
			spec = each
		}
		specs = append(specs, slices.Repeat([]string{spec}, max(0, min(n, maxColumns-len(specs))))...)
	}
	return specs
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
	specs := r.next.columns()
	if len(specs) > 0 {
		columns = len(specs)
	}
	hasHeader := strings.Contains(r.next.attributes, "header") || len(lines) > 1 && !lines[0].Blank() && lines[1].Blank()
	filled := columns
	for _, c := range cells {
		if filled >= columns {
			b.Rows, filled = append(b.Rows, document.Row{Line: c.lines[0].Number()}), 0
		}
		row := &b.Rows[len(b.Rows)-1]
		text := r.prose(withoutListings(document.TrimBlank(c.lines)))
		isHeader := hasHeader && len(b.Rows) == 1
		if filled < len(specs) && strings.HasSuffix(specs[filled], "m") && !isHeader {
			text = monospaced(text)
		}
		row.Cells = append(row.Cells, text)
		filled += c.columns
	}
	if b.Kind = document.Table; len(b.Rows) > 0 {
		r.doc.Blocks = append(r.doc.Blocks, b)
	}
}

// monospaced makes a span of a cell that is one line of plain text.
func monospaced(text document.Inline) document.Inline {
	if text.Text == "" || strings.ContainsAny(text.Text, "`\n") {
		return text
	}
	var w document.Writer
	w.Code(text, document.Span{})
	return w.Inline()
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
