package document

import (
	"slices"
	"sort"
	"strings"
)

// Part is a stretch of a file that has a name of its own: a notebook's cell, or the
// doc comment of one declaration.
type Part struct {
	Line, EndLine int
	Name          string // "cell 3", or the comment's owner, as in "Client.Dial"; empty for a module
	Private       bool   `cbor:",omitempty"` // the owner is no part of the public API
}

// PartAt returns the part that holds the line, or the zero Part.
func (d *Document) PartAt(line int) Part {
	i := sort.Search(len(d.Parts), func(i int) bool { return d.Parts[i].EndLine >= line })
	if i == len(d.Parts) || d.Parts[i].Line > line {
		return Part{}
	}
	return d.Parts[i]
}

// Sort puts the blocks, links, references, includes and comments in the order of their lines.
func (d *Document) Sort() {
	slices.SortStableFunc(d.Blocks, func(a, b Block) int { return a.Line - b.Line })
	slices.SortStableFunc(d.Links, func(a, b Link) int { return a.Line - b.Line })
	slices.SortStableFunc(d.References, func(a, b Reference) int { return a.Line - b.Line })
	slices.SortStableFunc(d.Includes, func(a, b Include) int { return a.Line - b.Line })
	slices.SortStableFunc(d.Comments, func(a, b Comment) int { return a.Line - b.Line })
}

// Embed adds a document that was parsed from origin's Text as if that were a file,
// and gives all in it the places that it has in the real one. It uses up inner.
func (d *Document) Embed(inner Document, origin Inline) {
	m := mover(slices.Collect(origin.Lines()))
	for _, b := range inner.Blocks {
		m.block(&b)
		d.Blocks = append(d.Blocks, b)
	}
	d.Anchors = append(d.Anchors, inner.Anchors...)
	d.Links = appendMoved(d.Links, inner.Links, func(l *Link) { m.move(&l.Line, &l.Column) })
	d.Comments = appendMoved(d.Comments, inner.Comments, func(c *Comment) { m.lines(&c.Line, &c.EndLine) })
	d.References = appendMoved(d.References, inner.References, func(r *Reference) { m.move(&r.Line, &r.Column) })
	d.Includes = appendMoved(d.Includes, inner.Includes, func(i *Include) { m.move(&i.Line, &i.Column) })
	d.Labels = appendMoved(d.Labels, inner.Labels, func(l *Label) { m.lines(&l.Line) })
	d.NearHeadings = appendMoved(d.NearHeadings, inner.NearHeadings, func(h *NearHeading) { m.lines(&h.Line) })
	d.Generated = appendMoved(d.Generated, inner.Generated, func(g *Generated) { m.lines(&g.Line) })
	d.Signatures = appendMoved(d.Signatures, inner.Signatures, func(s *Signature) {
		m.move(&s.Line, &s.Column)
		m.spans(s.Params)
	})
}

func appendMoved[T any](to, from []T, move func(*T)) []T {
	for i := range from {
		move(&from[i])
	}
	return append(to, from...)
}

// mover holds the lines of an embedded text, each with its places in the file.
type mover []Inline

func (m mover) line(n int) Inline { return m[min(max(n, 1), len(m))-1] }

func (m mover) move(line, column *int) {
	known := *column > 0
	*line, *column = m.line(*line).Place(max(0, *column-1))
	if !known {
		*column = 0
	}
}

func (m mover) lines(lines ...*int) {
	for _, line := range lines {
		*line, _ = m.line(*line).Place(0)
	}
}

func (m mover) spans(spans []Span) {
	for i := range spans {
		m.move(&spans[i].Line, &spans[i].Column)
	}
}

func (m mover) block(b *Block) {
	m.lines(&b.Line, &b.EndLine)
	m.inline(&b.Inline)
	for i := range b.Rows {
		row := &b.Rows[i]
		m.lines(&row.Line)
		for j := range row.Cells {
			m.inline(&row.Cells[j])
		}
	}
}

// inline writes the text anew, each stretch with the marks that its source has in the file.
func (m mover) inline(in *Inline) {
	m.spans(in.Spans)
	if len(in.Marks) == 0 {
		return
	}
	var w Writer
	for line := range in.Lines() {
		for i, mark := range line.Marks {
			end := len(line.Text)
			if i+1 < len(line.Marks) {
				end = line.Marks[i+1].Offset
			}
			source := m.line(mark.Line)
			from := min(max(0, mark.Column-1), len(source.Text))
			stretch := source.Slice(from, min(len(source.Text), from+end-mark.Offset))
			stretch.Text = line.Text[mark.Offset:end]
			w.Copy(stretch)
		}
		if strings.HasPrefix(in.Text[w.Len():], "\n") {
			w.Add("\n")
		}
	}
	in.Marks = w.Inline().Marks
}
