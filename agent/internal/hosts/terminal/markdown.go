package terminal

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"audit/internal/syntax"
)

// document is a reply that is being laid out. Its source is safe already, and
// entities are left as they are, since one could spell an escape character.
type document struct {
	page
	source []byte
}

func (p page) markdown(source string) string {
	d := document{p, []byte(clean(source))}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(d.source))
	return d.blocks(root)
}

func (d document) blocks(parent ast.Node) string {
	var out strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.PreviousSibling() != nil {
			out.WriteString("\n")
			if parent.Kind() != ast.KindListItem {
				out.WriteString("\n")
			}
		}
		out.WriteString(d.block(n))
	}
	return out.String()
}

func (d document) block(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Heading:
		return d.indented("", d.in(bold+";"+blue, d.inline(n)))
	case *ast.FencedCodeBlock:
		return prefixed("  ", "  ", d.code(syntax.LanguageNamed(string(n.Language(d.source))), d.raw(n)))
	case *ast.CodeBlock, *ast.HTMLBlock:
		return prefixed("  ", "  ", d.raw(n))
	case *ast.Blockquote:
		bar := d.in(faint, "│ ")
		return prefixed(bar, bar, d.narrower(2).blocks(n))
	case *ast.List:
		return d.list(n)
	case *ast.ThematicBreak:
		return d.in(faint, strings.Repeat("─", minWidth))
	case *tables.Table:
		return d.table(n)
	}
	return d.indented("", d.inline(node))
}

func (d document) narrower(by int) document {
	d.width -= by
	return d
}

func (d document) raw(n ast.Node) string {
	return strings.TrimSuffix(string(n.Lines().Value(d.source)), "\n")
}

func prefixed(first, rest, text string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}

func (d document) list(list *ast.List) string {
	var items []string
	for n := list.FirstChild(); n != nil; n = n.NextSibling() {
		mark := "- "
		if list.IsOrdered() {
			mark = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		items = append(items, prefixed(mark, strings.Repeat(" ", len(mark)), d.narrower(len(mark)).blocks(n)))
	}
	return strings.Join(items, "\n")
}

func (d document) table(table *tables.Table) string {
	var rows [][]string
	widths := map[int]int{}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			text := d.inline(cell)
			widths[len(cells)] = max(widths[len(cells)], ansi.StringWidth(text))
			cells = append(cells, text)
		}
		rows = append(rows, cells)
	}
	total := 0
	for _, width := range widths {
		total += width + 2
	}
	if total > d.width+1 && len(rows) > 1 {
		return d.records(rows[0], rows[1:])
	}
	lines := make([]string, len(rows))
	for i, cells := range rows {
		for j, cell := range cells {
			lines[i] += cell + strings.Repeat(" ", widths[j]-ansi.StringWidth(cell)+2)
		}
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	lines[0] = d.in(bold, lines[0])
	return strings.Join(lines, "\n")
}

// records lays out a table that is too wide with a line for each cell.
func (d document) records(header []string, rows [][]string) string {
	var records []string
	for _, cells := range rows {
		var lines []string
		for i, cell := range cells[:min(len(cells), len(header))] {
			lines = append(lines, d.indented("", d.in(bold, header[i]+":")+" "+cell))
		}
		records = append(records, strings.Join(lines, "\n"))
	}
	return strings.Join(records, "\n\n")
}

func (d document) inline(parent ast.Node) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			out.WriteString(d.text(n))
		case *ast.CodeSpan:
			out.WriteString(d.in(cyan, d.inline(n)))
		case *ast.Emphasis:
			out.WriteString(d.in(map[int]string{1: italic, 2: bold}[n.Level], d.inline(n)))
		case *ast.Link:
			out.WriteString(d.in(underline, d.inline(n)) + d.in(faint, " ("+string(n.Destination)+")"))
		case *ast.AutoLink:
			out.WriteString(d.in(underline, string(n.URL(d.source))))
		case *ast.RawHTML:
			out.Write(n.Segments.Value(d.source))
		default:
			out.WriteString(d.inline(n))
		}
	}
	return out.String()
}

func (d document) text(n *ast.Text) string {
	value := n.Value(d.source)
	if !n.IsRaw() {
		value = util.UnescapePunctuations(value)
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return string(value) + "\n"
	}
	return string(value)
}
