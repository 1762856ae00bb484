package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"audit/internal/document"
	"audit/internal/pattern"
)

// flow gathers the running text of one block.
type flow struct {
	*reader
	prose
	at   int    // the line that the text has reached
	role string // of MyST, for the code span that comes next
}

func (r *reader) inline(block ast.Node, line int) document.Inline {
	f := flow{reader: r, at: line}
	f.children(block)
	in := f.finish()
	r.undefined(in)
	r.agentImports(in)
	return in
}

func (f *flow) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			f.words(f.withoutRole(n))
		case *ast.CodeSpan:
			f.codeSpan(n)
		case *ast.Link:
			start := f.text.Len()
			f.external = bytes.Contains(n.Destination, []byte("://"))
			f.children(n)
			f.external = false
			f.target(document.Direct, n.Destination, n.Reference, f.text.Inline().Text[start:], n.Pos())
		case *ast.Image:
			f.target(document.Image, n.Destination, n.Reference, "", n.Pos())
		case *ast.AutoLink:
			line, column := f.place(max(0, n.Pos()) + len("<"))
			f.out().Write(string(n.Label(f.source)), line, column)
		case *ast.RawHTML:
			f.tag(n)
		default:
			f.children(n)
		}
	}
}

// withoutRole returns the text's segment, less the {role} that it gives to a code span after it.
func (f *flow) withoutRole(n *ast.Text) text.Segment {
	segment := n.Segment
	_, beforeCode := n.NextSibling().(*ast.CodeSpan)
	if !beforeCode || !bytes.HasPrefix(f.source[max(0, segment.Stop-1):], []byte("}`")) {
		return segment
	}
	if match := mystRole().FindSubmatch(f.source[segment.Start:segment.Stop]); match != nil {
		f.role, segment.Stop = string(match[1]), segment.Stop-len(match[0])
	}
	return segment
}

var escape = pattern.Lazy(`\\[[:punct:]]|&#?\w+;`)

// words writes text, with a mark after each escape, which is longer than what it stands for.
func (f *flow) words(segment text.Segment) {
	f.reach(segment.Start)
	line, column := f.place(segment.Start)
	raw, done := string(f.source[segment.Start:segment.Stop]), 0
	if strings.ContainsAny(raw, `\&`) {
		for _, at := range escape().FindAllStringIndex(raw, -1) {
			meant := html.UnescapeString(strings.TrimPrefix(raw[at[0]:at[1]], `\`))
			f.out().Write(raw[done:at[0]]+meant, line, column+done)
			done = at[1]
		}
	}
	f.out().Write(raw[done:], line, column+done)
}

// reach breaks the text's lines until it is on that of the offset.
func (f *flow) reach(offset int) {
	for line := f.line(offset); f.at < line; f.at++ {
		f.out().Add("\n")
	}
}

func (f *flow) codeSpan(n *ast.CodeSpan) {
	var parts []text.Segment
	for part := n.FirstChild(); part != nil; part = part.NextSibling() {
		if t, ok := part.(*ast.Text); ok {
			parts = append(parts, t.Segment)
		}
	}
	if len(parts) == 0 {
		return
	}
	f.reach(parts[0].Start)
	if f.role != "" {
		f.sphinx.Role(f.out(), f.role, f.verbatim(parts...))
		f.role = ""
		return
	}
	f.out().Code(f.verbatim(parts...), document.Span{Linked: f.external})
}

func (f *flow) target(kind document.LinkKind, destination []byte, reference *ast.ReferenceLink, label string, offset int) {
	if reference != nil {
		f.used[util.ToLinkReference(reference.Value)] = true
		return
	}
	f.link(kind, destination, strings.TrimSpace(label), offset)
}

func (f *flow) tag(n *ast.RawHTML) {
	for t := range tagsIn(f.verbatim(segments(n.Segments)...)) {
		f.note(t)
		if t.Data == "code" {
			f.reach(n.Segments.At(0).Start)
		}
		f.take(t)
	}
}

var (
	reference   = pattern.Lazy(`(?:^|[^\w\]\\])\[([^\[\]]+)\]\[([^\[\]]*)\]`)
	dottedName  = pattern.Lazy(`^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$`)
	agentImport = pattern.Lazy(`(?:^|\s)@((?:\.{1,2}/)*[\w.][\w./-]*\.[A-Za-z]\w*)(?:[\s,;:)]|\.?$|\.\s)`)
)

// undefined notes the references that goldmark left as text. Those to a dotted name
// are cross-references on a site with mkdocstrings.
func (r *reader) undefined(in document.Inline) {
	if !strings.Contains(in.Text, "][") {
		return
	}
	for _, at := range reference().FindAllStringSubmatchIndex(in.Text, -1) {
		if inSpan(in, at[2]) || inSpan(in, at[4]) || r.isEscaped(in, at[2]-1) || r.isEscaped(in, at[4]-1) {
			continue
		}
		label, target, offset := in.Text[at[2]:at[3]], in.Text[at[4]:at[5]], at[4]
		if target != "" {
			r.doc.AddLink(document.Undefined, in.Slice(at[4], at[5]), label)
		} else {
			target = strings.Trim(label, "`")
			offset = at[2] + strings.Index(label, target)
		}
		if dottedName().MatchString(target) {
			r.refer(document.ToSymbol, "autoref", in.Slice(offset, offset+len(target)))
		}
	}
}

// isEscaped reports whether a backslash stands in the file for the byte at the offset.
func (r *reader) isEscaped(in document.Inline, offset int) bool {
	line, column := in.Place(offset)
	written := r.written[min(max(line, 1), len(r.written))-1]
	return column > 0 && column <= len(written) && written[column-1] == '\\'
}

// agentImports notes each @path, which is an import in the instructions of a coding agent.
func (r *reader) agentImports(in document.Inline) {
	if !mayImport(in.Text) {
		return
	}
	for _, at := range agentImport().FindAllStringSubmatchIndex(in.Text, -1) {
		if !inSpan(in, at[2]) {
			r.doc.AddInclude(in.Slice(at[2], at[3]), document.Include{Syntax: "@"})
		}
	}
}

// mayImport reports whether a word has a dot after an @. That spares a changelog, which names many people, the slow search.
func mayImport(text string) bool {
	for _, rest := range strings.Split(text, "@")[1:] {
		if word, _, _ := strings.Cut(rest, " "); strings.Contains(word, ".") {
			return true
		}
	}
	return false
}

func inSpan(in document.Inline, offset int) bool {
	for _, s := range in.Spans {
		if s.Offset < offset && offset <= s.Offset+len(s.Text) {
			return true
		}
	}
	return false
}

func (r *reader) refer(kind document.ReferenceKind, role string, target document.Inline) {
	r.doc.AddReference(target, document.Reference{Kind: kind, Role: role})
}
