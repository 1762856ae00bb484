package document

import "strings"

// Line is a line of markup without the white space around it, for the formats that
// are read line by line.
type Line struct {
	Inline
	Indent int // in columns
}

// tabWidth is the distance between tab stops, as docutils and Python take it.
const tabWidth = 8

// Split returns the text's lines.
func (in Inline) Split() []Line {
	lines := make([]Line, 0, strings.Count(in.Text, "\n")+1)
	for text := range in.Lines() {
		line := Line{Inline: text.Trim()}
		for _, c := range text.Text[:len(text.Text)-len(strings.TrimLeft(text.Text, " \t"))] {
			line.Indent++
			if c == '\t' {
				line.Indent += (tabWidth - line.Indent%tabWidth) % tabWidth
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// Number returns the line's number in the file.
func (l Line) Number() int {
	n, _ := l.Place(0)
	return n
}

// Blank reports whether the line has no text.
func (l Line) Blank() bool { return l.Text == "" }

// Indented splits off the leading lines that are blank or indented by more than indent.
// Blank lines at their end go with the rest.
func Indented(lines []Line, indent int) (inner, rest []Line) {
	end := 0
	for i, line := range lines {
		if line.Blank() {
			continue
		}
		if line.Indent <= indent {
			break
		}
		end = i + 1
	}
	return lines[:end], lines[end:]
}

// TrimBlank returns the lines without the blank ones at either end.
func TrimBlank(lines []Line) []Line {
	for len(lines) > 0 && lines[0].Blank() {
		lines = lines[1:]
	}
	for len(lines) > 0 && lines[len(lines)-1].Blank() {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// Margin returns the least indentation of the lines that have text.
func Margin(lines []Line) int {
	margin := -1
	for _, line := range lines {
		if !line.Blank() && (margin < 0 || line.Indent < margin) {
			margin = line.Indent
		}
	}
	return max(margin, 0)
}

// Prose joins the lines without their indentation.
func Prose(lines []Line) Inline {
	var w Writer
	for i, line := range lines {
		if i > 0 {
			w.Add("\n")
		}
		w.Copy(line.Inline)
	}
	return w.Inline()
}

// Verbatim joins the lines without their common margin, and ends each.
func Verbatim(lines []Line) Inline {
	var w Writer
	margin := Margin(lines)
	for _, line := range lines {
		if depth := line.Indent - margin; !line.Blank() && depth > 0 {
			n, column := line.Place(0)
			w.Write(strings.Repeat(" ", depth), n, max(1, column-depth))
		}
		w.Copy(line.Inline)
		w.Add("\n")
	}
	return w.Inline()
}

// Within returns the label of a block that stands in a box with the label outer.
func Within(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " / " + inner
}

// AddLink notes a link to the target.
func (d *Document) AddLink(kind LinkKind, target Inline, text string) {
	line, column := target.Place(0)
	d.Links = append(d.Links, Link{Kind: kind, Target: target.Text, Text: text, Line: line, Column: column})
}

// AddReference notes a reference to the target, which is otherwise like the given one.
func (d *Document) AddReference(target Inline, like Reference) {
	like.Target = strings.Join(strings.Fields(target.Text), " ")
	like.Line, like.Column = target.Place(0)
	if like.Target != "" {
		d.References = append(d.References, like)
	}
}

// AddInclude notes an include of the target, which is otherwise like the given one.
func (d *Document) AddInclude(target Inline, like Include) {
	like.Target = target.Text
	like.Line, like.Column = target.Place(0)
	if like.Target != "" {
		d.Includes = append(d.Includes, like)
	}
}

// SpanOf returns the text as a span that stands in no running text.
func SpanOf(text Inline) Span {
	line, column := text.Place(0)
	return Span{Text: text.Text, Line: line, Column: column}
}
