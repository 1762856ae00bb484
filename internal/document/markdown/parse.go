// Package markdown reads Markdown and MDX. It accepts what documentation sites add
// to CommonMark: front matter, tables, admonitions, and fences inside HTML or JSX.
package markdown

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"audit/internal/pattern"

	"audit/internal/document"
)

var grammar = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(append(parser.DefaultBlockParsers(), util.Prioritized(htmlBlocks{parser.NewHTMLBlockParser()}, 899))...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(extension.NewTableParagraphTransformer(), 200))...),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// htmlBlocks ends a block of tags at a fence, as MDX does. CommonMark would swallow
// the opening marker, and read the rest of the page inside out.
type htmlBlocks struct{ parser.BlockParser }

func (h htmlBlocks) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	block, ok := node.(*ast.HTMLBlock)
	if ok && block.HTMLBlockType >= ast.HTMLBlockType6 && (bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~"))) {
		return parser.Close
	}
	return h.BlockParser.Continue(node, reader, pc)
}

// Parse reads a document. Its only error wraps [ErrLimit].
func Parse(content []byte) (document.Document, error) {
	source, meta, err := prepare(content)
	if err != nil {
		return document.Document{}, err
	}
	r := reader{source: source, doc: document.Document{Meta: meta}, used: map[string]bool{}, labels: map[int]string{}}
	offset := 0
	for line := range bytes.Lines(source) {
		r.starts = append(r.starts, offset)
		offset += len(line)
	}
	r.container(grammar().Parse(text.NewReader(source)), document.Block{})
	for i, label := range r.labels {
		r.doc.Links[i].Unused = !r.used[label]
	}
	slices.SortStableFunc(r.doc.Links, func(a, b document.Link) int { return a.Line - b.Line })
	slices.SortStableFunc(r.doc.Blocks, func(a, b document.Block) int { return a.Line - b.Line })
	return r.doc, nil
}

// reader flattens goldmark's tree.
type reader struct {
	source []byte
	starts []int // the offset of each line
	doc    document.Document
	used   map[string]bool // reference labels
	labels map[int]string  // of the definitions in doc.Links
}

func (r *reader) line(offset int) int { return sort.SearchInts(r.starts, offset+1) }

// container reads the children of parent, which all stand in the same place.
func (r *reader) container(parent ast.Node, place document.Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		inner := place
		switch n := n.(type) {
		case *ast.List:
			inner.Item = false
			r.container(n, inner)
		case *ast.ListItem:
			inner.Level, inner.Item = place.Level+1, true
			r.container(n, inner)
		case *ast.Blockquote:
			inner.Quoted = true
			r.container(n, inner)
		case *ast.LinkReferenceDefinition:
			r.definition(n)
		default:
			if r.leaf(n, &inner) {
				r.doc.Blocks = append(r.doc.Blocks, inner)
			}
		}
		place.Item = false
	}
}

func (r *reader) leaf(n ast.Node, b *document.Block) bool {
	lines := n.Lines()
	if lines.Len() > 0 {
		b.Line, b.EndLine = r.line(lines.At(0).Start), r.line(lines.At(lines.Len()-1).Start)
	}
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		b.Inline = r.inline(n, b.Line)
		r.attributes(b)
	case *ast.Heading:
		r.heading(n, b)
	case *ast.FencedCodeBlock:
		r.fence(n, b)
	case *ast.CodeBlock:
		b.Kind, b.Text = document.Code, string(lines.Value(r.source))
	case *ast.HTMLBlock:
		b.Kind, b.Text = document.HTML, string(lines.Value(r.source))
		if n.HasClosure() {
			b.Text, b.EndLine = b.Text+string(n.ClosureLine.Value(r.source)), r.line(n.ClosureLine.Start)
		}
		return r.html(b.Text, b.Line)
	case *table.Table:
		r.table(n, b)
	default:
		return false
	}
	return b.Line > 0
}

var (
	headingID  = pattern.Lazy(`\s*\{(?::?\s*|/\*\s*)#([^\s{}]+)[^{}]*\}\s*$`)
	attribute  = pattern.Lazy(`\{:?\s*#([^\s{}]+)[^{}]*\}`)
	mdxComment = pattern.Lazy(`(?s)\{/\*(.*?)\*/\}`)
	fenceLabel = pattern.Lazy(`^[{.\s]*([\w+#-]*)`)
)

func (r *reader) heading(n *ast.Heading, b *document.Block) {
	b.Kind, b.Level, b.Inline = document.Heading, n.Level, r.inline(n, b.Line)
	if b.Line == 0 {
		return
	}
	if before := r.source[r.starts[b.Line-1]:n.Lines().At(0).Start]; bytes.IndexByte(before, '#') < 0 {
		b.EndLine++ // the underline
	}
	// The source, since an id's underscores and asterisks would be read as emphasis.
	if match := headingID().FindSubmatch(n.Lines().Value(r.source)); match != nil {
		b.ID = string(match[1])
		if brace := strings.LastIndexByte(b.Text, '{'); brace >= 0 {
			b.Text = strings.TrimRight(b.Text[:brace], ` \`)
			b.Spans = slices.DeleteFunc(b.Spans, func(s document.Span) bool { return s.Offset+len(s.Text)+2 > len(b.Text) })
		}
	}
}

// attributes notes the ids and MDX comments in a paragraph.
func (r *reader) attributes(b *document.Block) {
	if !strings.Contains(b.Text, "{") {
		return
	}
	for _, match := range attribute().FindAllStringSubmatch(b.Text, -1) {
		r.doc.Anchors = append(r.doc.Anchors, match[1])
	}
	source := bytes.TrimSpace(r.lines(b.Line, b.EndLine))
	if match := mdxComment().FindSubmatch(source); match != nil && bytes.HasPrefix(source, match[0]) {
		r.doc.Comments = append(r.doc.Comments, document.Comment{Text: string(match[1]), Line: b.Line, EndLine: b.Line + bytes.Count(match[0], []byte("\n"))})
	}
}

func (r *reader) lines(first, last int) []byte {
	if last >= len(r.starts) {
		return r.source[r.starts[first-1]:]
	}
	return r.source[r.starts[first-1]:r.starts[last]]
}

func (r *reader) fence(n *ast.FencedCodeBlock, b *document.Block) {
	b.Kind, b.Fenced, b.Text = document.Code, true, string(n.Lines().Value(r.source))
	b.Line = r.line(n.Pos())
	b.EndLine = min(b.Line+n.Lines().Len()+1, len(r.starts))
	if n.Info != nil {
		b.Info = string(n.Info.Value(r.source))
		b.Lang = strings.ToLower(fenceLabel().FindStringSubmatch(b.Info)[1])
	}
}

func (r *reader) table(n *table.Table, b *document.Block) {
	b.Kind, b.Line = document.Table, r.line(n.FirstChild().Pos())
	line := b.Line
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([]document.Inline, 0, row.ChildCount())
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, r.inline(cell, line))
		}
		b.Rows = append(b.Rows, document.Row{Line: line, Cells: cells})
		line = b.Line + len(b.Rows) + 1 // the rule under the header is no row
	}
	b.EndLine = line - 1
}

func (r *reader) definition(n *ast.LinkReferenceDefinition) {
	if bytes.HasPrefix(n.Label, []byte("^")) {
		return // a footnote
	}
	r.labels[len(r.doc.Links)] = util.ToLinkReference(n.Label)
	r.link(document.Definition, n.Destination, n.Pos())
}

// link notes a target that stands at or soon after the offset.
func (r *reader) link(kind document.LinkKind, target []byte, offset int) {
	offset = max(offset, 0)
	offset += max(0, bytes.Index(r.source[offset:min(len(r.source), offset+len(target)+2000)], target))
	r.doc.Links = append(r.doc.Links, document.Link{Kind: kind, Target: string(target), Line: r.line(offset)})
}
