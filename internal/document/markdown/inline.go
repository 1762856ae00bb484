package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
	tags "golang.org/x/net/html"

	"audit/internal/pattern"

	"audit/internal/document"
)

// flow gathers the running text of one block.
type flow struct {
	*reader
	text     bytes.Buffer
	spans    []document.Span
	at       int  // the line that the text has reached
	external bool // inside a link to another site
}

func (r *reader) inline(block ast.Node, line int) document.Inline {
	f := flow{reader: r, at: line}
	f.children(block)
	in := document.Inline{Text: f.text.String(), Spans: f.spans}
	r.undefined(in, line)
	return in
}

func (f *flow) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			f.reach(n.Segment.Start)
			f.text.WriteString(html.UnescapeString(string(util.UnescapePunctuations(n.Value(f.source)))))
		case *ast.CodeSpan:
			f.code(n)
		case *ast.Link:
			f.target(document.Direct, n.Destination, n.Reference, n.Pos())
			f.external = bytes.Contains(n.Destination, []byte("://"))
			f.children(n)
			f.external = false
		case *ast.Image:
			f.target(document.Image, n.Destination, n.Reference, n.Pos())
		case *ast.AutoLink:
			f.text.Write(n.Label(f.source))
		case *ast.RawHTML:
			f.tag(n)
		default:
			f.children(n)
		}
	}
}

// reach breaks the text's lines until it is on that of the offset.
func (f *flow) reach(offset int) {
	for line := f.line(offset); f.at < line; f.at++ {
		f.text.WriteByte('\n')
	}
}

func (f *flow) code(n *ast.CodeSpan) {
	var code []byte
	for part := n.FirstChild(); part != nil; part = part.NextSibling() {
		if t, ok := part.(*ast.Text); ok {
			if len(code) == 0 {
				f.reach(t.Segment.Start)
			}
			code = append(code, t.Value(f.source)...)
		}
	}
	span := document.Span{Text: strings.ReplaceAll(string(code), "\n", " "), Line: f.at, Offset: f.text.Len(), Linked: f.external}
	f.spans = append(f.spans, span)
	f.text.WriteString("`" + span.Text + "`")
}

func (f *flow) target(kind document.LinkKind, destination []byte, reference *ast.ReferenceLink, offset int) {
	if reference != nil {
		f.used[util.ToLinkReference(reference.Value)] = true
		return
	}
	f.link(kind, destination, offset)
}

func (f *flow) tag(n *ast.RawHTML) {
	source := string(n.Segments.Value(f.source))
	f.html(source, f.line(n.Segments.At(0).Start))
	if strings.HasPrefix(strings.ToLower(source), "<br") {
		f.text.WriteByte(' ')
	}
}

var reference = pattern.Lazy(`(?:^|[^\w\]\\])\[[^\[\]]+\]\[([^\[\]]+)\]`)

// undefined notes the references that goldmark left as text.
func (r *reader) undefined(in document.Inline, line int) {
	if !strings.Contains(in.Text, "][") {
		return
	}
	for _, at := range reference().FindAllStringSubmatchIndex(in.Text, -1) {
		before := in.Text[:at[2]]
		if strings.Count(before, "`")%2 == 0 {
			r.doc.Links = append(r.doc.Links, document.Link{Kind: document.Undefined, Target: in.Text[at[2]:at[3]], Line: line + strings.Count(before, "\n")})
		}
	}
}

// html notes the comments, ids and links in source, and reports whether it has
// more than comments.
func (r *reader) html(source string, line int) (content bool) {
	for z := tags.NewTokenizer(strings.NewReader(source)); z.Next() != tags.ErrorToken; {
		raw := string(z.Raw())
		token, end := z.Token(), line+strings.Count(raw, "\n")
		if token.Type == tags.CommentToken {
			r.doc.Comments = append(r.doc.Comments, document.Comment{Text: token.Data, Line: line, EndLine: end})
		} else {
			content = content || strings.TrimSpace(raw) != ""
		}
		for _, a := range token.Attr {
			switch a.Key {
			case "id", "name":
				r.doc.Anchors = append(r.doc.Anchors, a.Val)
			case "href", "src":
				before, _, _ := strings.Cut(raw, a.Val)
				r.doc.Links = append(r.doc.Links, document.Link{Kind: document.Tag, Target: a.Val, Line: line + strings.Count(before, "\n")})
			}
		}
		line = end
	}
	return content
}
