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

	"audit/internal/document"
	"audit/internal/document/rst"
	"audit/internal/pattern"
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

// Parse reads a document. Its only error wraps [document.ErrLimit].
func Parse(content []byte) (document.Document, error) {
	r := reader{written: slices.Collect(bytes.Lines(content)), used: map[string]bool{}, labels: map[int]string{}}
	r.sphinx.Doc = &r.doc
	r.frontMatter()
	respellFences(r.written)
	lines := slices.Clone(r.written)
	if err := prepare(lines); err != nil {
		return document.Document{}, err
	}
	r.source = make([]byte, 0, len(content))
	for i, line := range lines {
		r.starts = append(r.starts, len(r.source))
		r.shifts = append(r.shifts, len(r.written[i])-len(line))
		r.source = append(r.source, line...)
	}
	r.container(grammar().Parse(text.NewReader(r.source)), document.Block{})
	if r.err != nil {
		return document.Document{}, r.err
	}
	for i, label := range r.labels {
		r.doc.Links[i].Unused = !r.used[label]
	}
	r.doc.Sort()
	r.scanLines()
	r.dropMuted()
	r.doc.Sort()
	return r.doc, nil
}

// reader flattens goldmark's tree.
type reader struct {
	written [][]byte // the lines before they were prepared
	source  []byte
	starts  []int // the offset of each line in source
	shifts  []int // how many bytes each line lost at its start
	doc     document.Document
	used    map[string]bool // reference labels
	labels  map[int]string  // of the definitions in doc.Links
	sphinx  rst.Reader      // for MyST
	err     error
}

func (r *reader) line(offset int) int { return sort.SearchInts(r.starts, offset+1) }

// place returns where an offset in the source stands in the file.
func (r *reader) place(offset int) (line, column int) {
	line = r.line(offset)
	return line, offset - r.starts[line-1] + r.shifts[line-1] + 1
}

// verbatim returns the segments' text, with its places.
func (r *reader) verbatim(segments ...text.Segment) document.Inline {
	var w document.Writer
	for _, s := range segments {
		w.Add(strings.Repeat(" ", s.Padding))
		line, column := r.place(s.Start)
		s.Padding = 0
		w.Write(string(s.Value(r.source)), line, column)
	}
	return w.Inline()
}

func segments(s *text.Segments) []text.Segment { return s.Sliced(0, s.Len()) }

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
		if r.isComment(b) {
			return false
		}
		b.Inline = r.inline(n, b.Line)
		r.attributes(b)
	case *ast.Heading:
		r.heading(n, b)
	case *ast.FencedCodeBlock:
		r.fence(n, b)
		if n.Info != nil && r.directive(b, r.verbatim(n.Info.Segment)) {
			return false
		}
	case *ast.CodeBlock:
		b.Kind, b.Inline = document.Code, r.verbatim(segments(lines)...)
	case *ast.HTMLBlock:
		all := slices.Clip(segments(lines))
		if n.HasClosure() {
			all, b.EndLine = append(all, n.ClosureLine), r.line(n.ClosureLine.Start)
		}
		b.Kind, b.Inline = document.HTML, r.verbatim(all...)
		return r.htmlBlock(b)
	case *table.Table:
		r.table(n, b)
	default:
		return false
	}
	return b.Line > 0
}

var (
	// What may end a heading: {#id}, {: .class #id }, { .class }, {/* #id */}, %{#id}%, [#id] and :id=id.
	headingAttributes = pattern.Lazy(`\s*(?:%?\\?\{:?\s*(?:/\*\s*)?(?:[\w-]+=\S+\s+)*(?:[.#][^\s.]|id=)[^{}]*\}%?|\[#[^\s\]]+\](?: *\[!?\w+\])*|\s:id=\S+)\s*$`)
	headingID         = pattern.Lazy(`(?:[\s{\[:*]#|\bid="?)((?:[^\s{}\]"\\]|\\[_*])+)`)
	commentID         = pattern.Lazy(`<!--\s*#(\S+?)\s*-->\s*$`)
	attribute         = pattern.Lazy(`(?:^|[^{])\{:?\s*(?:\.[\w-]+\s+|[\w-]+=(?:"[^"]*"|\S+)\s+)*(?:#|id="?)([^\s{}"]+)[^{}]*\}`)
	mdxComment        = pattern.Lazy(`(?s)\{/\*(.*?)\*/\}`)
	fenceLabel        = pattern.Lazy(`^[{.\s]*([\w+#-]*)`)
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
	source := string(n.Lines().Value(r.source))
	if match := commentID().FindStringSubmatch(source); match != nil {
		b.ID, b.Text = match[1], strings.TrimRight(b.Text, " ")
	}
	if attributes := headingAttributes().FindString(source); attributes != "" {
		if match := headingID().FindStringSubmatch(attributes); match != nil {
			b.ID = string(util.UnescapePunctuations([]byte(strings.TrimSuffix(match[1], "*/"))))
		}
		opener := strings.TrimLeft(attributes, " \t%\\")[:1]
		if opener == ":" {
			opener = ":id="
		}
		if end := strings.LastIndex(b.Text, opener); end >= 0 {
			b.Inline = b.Slice(0, len(strings.TrimRight(b.Text[:end], ` \%`)))
		}
	}
	if source != b.Text {
		b.Source = source
	}
}

// attributes notes the ids in a paragraph.
func (r *reader) attributes(b *document.Block) {
	if !strings.Contains(b.Text, "{") {
		return
	}
	for _, match := range attribute().FindAllStringSubmatch(b.Text, -1) {
		r.doc.Anchors = append(r.doc.Anchors, match[1])
	}
}

// isComment notes the MDX comment with which a paragraph opens, and reports whether that is all of it.
func (r *reader) isComment(b *document.Block) bool {
	if b.Line == 0 {
		return false
	}
	source := bytes.TrimSpace(r.lines(b.Line, b.EndLine))
	if !bytes.HasPrefix(source, []byte("{/*")) {
		return false
	}
	match := mdxComment().FindSubmatch(source)
	if match == nil {
		return false
	}
	last := b.Line + bytes.Count(match[0], []byte("\n"))
	r.doc.Comments = append(r.doc.Comments, document.Comment{Text: string(match[1]), Line: b.Line, EndLine: last})
	return len(match[0]) == len(source)
}

func (r *reader) lines(first, last int) []byte {
	if last >= len(r.starts) {
		return r.source[r.starts[first-1]:]
	}
	return r.source[r.starts[first-1]:r.starts[last]]
}

func (r *reader) fence(n *ast.FencedCodeBlock, b *document.Block) {
	b.Kind, b.Fenced, b.Inline = document.Code, true, r.verbatim(segments(n.Lines())...)
	b.Line = r.line(n.Pos())
	b.EndLine = min(b.Line+n.Lines().Len()+1, len(r.starts))
	if n.Info != nil {
		b.Info = string(n.Info.Value(r.source))
		b.Lang = strings.ToLower(fenceLabel().FindStringSubmatch(b.Info)[1])
		b.Label = fenceTitle(b.Info)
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
	r.link(document.Definition, n.Destination, string(n.Label), n.Pos()+len(n.Label))
}

// link notes a target that stands at or soon after the offset.
func (r *reader) link(kind document.LinkKind, target []byte, label string, offset int) {
	const reach = 2000 // bytes of label that may come before the target
	offset = min(max(offset, 0), len(r.source))
	ahead := r.source[offset:min(len(r.source), offset+len(target)+reach)]
	// The label may spell the target too.
	skip := max(0, bytes.Index(ahead, append([]byte("]("), target...)))
	found := bytes.Index(ahead[skip:], target)
	line, column := r.place(offset + skip + max(0, found))
	if found < 0 || len(target) == 0 {
		column = 0
	}
	r.doc.Links = append(r.doc.Links, document.Link{Kind: kind, Target: string(target), Text: label, Line: line, Column: column})
}
