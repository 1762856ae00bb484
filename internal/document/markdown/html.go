package markdown

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"audit/internal/document"
)

// tag is a token of HTML with its source.
type tag struct {
	html.Token
	source document.Inline
}

func tagsIn(source document.Inline) iter.Seq[tag] {
	return func(yield func(tag) bool) {
		z := html.NewTokenizer(strings.NewReader(source.Text))
		for start := 0; z.Next() != html.ErrorToken; {
			end := min(start+len(z.Raw()), len(source.Text))
			raw := source.Slice(start, end)
			start = end
			if !yield(tag{z.Token(), raw}) {
				return
			}
		}
	}
}

func (t tag) line() int {
	line, _ := t.source.Place(0)
	return line
}

// name returns the tag's name in the case in which it was written.
func (t tag) name() string { return t.source.Text[1:min(len(t.source.Text), 1+len(t.Data))] }

func (t tag) opens() bool { return t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken }

func (t tag) isComponent() bool { return t.opens() && unicode.IsUpper(rune(t.name()[0])) }

// note records the comment, ids, links or generated content that a token stands for.
func (r *reader) note(t tag) {
	switch {
	case t.Type == html.CommentToken:
		end, _ := t.source.Place(len(t.source.Text) - 1)
		r.doc.Comments = append(r.doc.Comments, document.Comment{Text: t.Data, Line: t.line(), EndLine: end})
	case t.Type == html.SelfClosingTagToken && t.isComponent():
		r.generated(document.Component, t.name(), t.line())
	}
	for _, a := range t.Attr {
		switch {
		case a.Key == "id", a.Key == "name":
			r.doc.Anchors = append(r.doc.Anchors, a.Val)
		case a.Key == "href", a.Key == "src":
			r.attributeLink(t, a)
		case a.Key == "http-equiv" && strings.EqualFold(a.Val, "refresh"):
			r.generated(document.Redirect, t.Data, t.line())
		case t.isComponent() && a.Val != "" && !strings.ContainsAny(a.Val, " \n{"):
			r.nearHeading(document.Attribute, a.Val, t.line())
		}
	}
}

var linkingElements = []string{"a", "area", "audio", "embed", "iframe", "img", "link", "script", "source", "track", "video"}

func (r *reader) attributeLink(t tag, a html.Attribute) {
	if t.Data == "script" {
		r.generated(document.Script, t.Data, t.line())
	}
	link := document.Link{Kind: document.Tag, Target: a.Val, Line: t.line()}
	if t.isComponent() || !slices.Contains(linkingElements, t.Data) {
		link.Component = t.name()
	}
	key := max(0, strings.Index(t.source.Text, a.Key+"="))
	if at := strings.Index(t.source.Text[key:], a.Val); at >= 0 {
		link.Line, link.Column = t.source.Place(key + at)
	}
	r.doc.Links = append(r.doc.Links, link)
}

func (r *reader) generated(kind document.GeneratedKind, name string, line int) {
	r.doc.Generated = append(r.doc.Generated, document.Generated{Kind: kind, Name: name, Line: line})
}

func (r *reader) nearHeading(kind document.NearHeadingKind, text string, line int) {
	r.doc.NearHeadings = append(r.doc.NearHeadings, document.NearHeading{Kind: kind, Text: text, Line: line})
}

// prose gathers running text in which <code> makes a span.
type prose struct {
	text     document.Writer
	code     *document.Writer // inside <code>
	external bool             // inside a link to another site
}

func (p *prose) out() *document.Writer {
	if p.code != nil {
		return p.code
	}
	return &p.text
}

// take adds what a token shows.
func (p *prose) take(t tag) {
	switch {
	case t.Type == html.TextToken:
		shown := t.source
		if shown.Text != t.Data {
			line, column := shown.Place(0)
			shown = document.At(t.Data, line, column)
		}
		p.out().Copy(shown)
	case t.Type == html.CommentToken:
	case t.Data == "br":
		p.out().Add(" ")
	case t.Data == "a":
		p.external = strings.Contains(t.source.Text, "://")
	case t.Data == "code" && t.Type == html.StartTagToken && p.code == nil:
		p.code = new(document.Writer)
	case t.Data == "code" && t.Type == html.EndTagToken && p.code != nil:
		code := p.code.Inline().Trim()
		p.code = nil
		if code.Text == "" || strings.ContainsAny(code.Text, "`\n") {
			p.text.Copy(code)
		} else {
			p.text.Code(code, document.Span{Linked: p.external})
		}
	}
}

// finish returns the text, and starts afresh.
func (p *prose) finish() document.Inline {
	if p.code != nil {
		p.text.Copy(p.code.Inline())
	}
	in := p.text.Inline()
	*p = prose{}
	return in
}

// htmlBlock reads a block of tags, and reports whether it has more than comments.
func (r *reader) htmlBlock(b *document.Block) (content bool) {
	h := htmlText{reader: r, block: b}
	for t := range tagsIn(b.Inline) {
		r.note(t)
		content = content || t.Type != html.CommentToken && strings.TrimSpace(t.source.Text) != ""
		h.read(t)
	}
	h.flush()
	return content
}

// htmlText finds the rows, headings and prose in a block of tags.
type htmlText struct {
	*reader
	prose
	block         *document.Block
	inRow, inCell bool
	verbatim      bool // inside <pre>, <script> or <style>
}

func (h *htmlText) read(t tag) {
	if t.Type == html.TextToken || t.Type == html.CommentToken {
		if !h.verbatim {
			h.take(t)
		}
		return
	}
	switch t.Data {
	case "pre", "script", "style":
		h.verbatim = t.Type == html.StartTagToken
	case "tr":
		h.flush()
		h.inRow = t.opens()
		if h.inRow {
			h.block.Rows = append(h.block.Rows, document.Row{Line: t.line()})
		}
	case "td", "th":
		h.flush()
		h.inCell = h.inRow && t.opens()
	case "h1", "h2", "h3", "h4", "h5", "h6":
		if !t.opens() {
			h.nearHeading(document.HTMLHeading, strings.ReplaceAll(h.text.Inline().Text, "`", ""), t.line())
		}
		h.flush()
	case "p", "li", "dt", "dd", "div", "summary":
		if !h.inCell {
			h.flush()
		}
	default:
		h.take(t)
	}
}

func (h *htmlText) flush() {
	text, rows := h.finish().Trim(), h.block.Rows
	switch {
	case h.inCell:
		rows[len(rows)-1].Cells = append(rows[len(rows)-1].Cells, text)
	case len(text.Spans) > 0:
		h.block.Rows = append(h.block.Rows, document.Row{Line: text.Spans[0].Line, Cells: []document.Inline{text}})
	}
	h.inCell = false
}
