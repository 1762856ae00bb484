package asciidoc

import (
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

// The groups of the markup pattern.
const (
	escaped = iota + 1
	passedCode
	doubleCode
	singleCode
	passed
	crossID
	crossText
	anchorID
	macroName
	macroTarget
	macroText
	emphasised
)

var markup = pattern.Lazy(strings.Join([]string{
	"\\\\([`*_<+\\[{]+|xref:|link:)",
	"`\\+([^\n]*?)\\+`",
	"``([^`]+)``",
	"`([^`\\s\"'](?:[^`]*[^`\\s])?|[\"'][^`\n]*[\"'])`",
	`\B\+{1,3}([^+\s](?:[^+\n]*[^+\s])?)\+{1,3}\B`,
	`<<([\w#/.:{][^<>,]*)(?:,\s*([^<>]*))?>>`,
	`\[(?:\[\[?|(?:\.[\w-]+)*#)([\pL_][\pL\w:.-]*)(?:,[^\[\]]*)?\]+`,
	`\b(xref|link|image|anchor|pass|https?):([^\s\[]*)\[([^\]]*)\]`,
	`(\B\*{1,2}\b|\b\*{1,2}\B|\b_\B|\B_\b)`,
}, "|"))

// inline returns the running text of a paragraph, and notes its links, anchors and references.
func (r *reader) inline(source document.Inline) document.Inline {
	var w document.Writer
	r.write(&w, source, false)
	return w.Inline()
}

func (r *reader) write(w *document.Writer, source document.Inline, external bool) {
	done := 0
	for _, at := range markup().FindAllStringSubmatchIndex(source.Text, -1) {
		w.Copy(source.Slice(done, at[0]))
		done = at[1]
		first := escaped
		for at[2*first] < 0 {
			first++
		}
		group := func(n int) document.Inline {
			if at[2*n] < 0 {
				return document.Inline{}
			}
			return source.Slice(at[2*n], at[2*n+1])
		}
		switch content := group(first); first {
		case escaped, passed:
			w.Copy(content)
		case passedCode, doubleCode, singleCode:
			r.writeCode(w, content, external)
		case crossID:
			r.crossReference("<<", content)
			if at[2*crossText] < 0 {
				w.Copy(content)
			}
			r.write(w, group(crossText), false)
		case anchorID:
			r.doc.AddLabel(content.Text, document.SpanOf(content).Line)
		case macroName:
			r.inlineMacro(w, content.Text, group(macroTarget), group(macroText))
		case emphasised:
		}
	}
	w.Copy(source.From(done))
}

// writeCode writes monospaced text, which may be a link or be emphasised as well.
func (r *reader) writeCode(w *document.Writer, code document.Inline, external bool) {
	text := code.Text
	if strings.HasPrefix(text, "<<") || strings.HasSuffix(text, "]") && markup().FindString(text) == text {
		r.write(w, code, external)
		return
	}
	if len(text) > len("**") && text[0] == '*' && text[len(text)-1] == '*' {
		code = code.Slice(1, len(text)-1)
	}
	w.Code(code, document.Span{Linked: external})
}

func (r *reader) inlineMacro(w *document.Writer, name string, target, text document.Inline) {
	switch {
	case name == "pass":
		w.Copy(text)
		return
	case target.Text == "":
	case name == "anchor":
		r.doc.AddLabel(target.Text, document.SpanOf(target).Line)
		return
	case name == "image":
		r.doc.AddLink(document.Image, target, "")
		return
	case name == "xref":
		r.crossReference(name, target)
	case name == "link":
		if len(target.Text) > len("++++") && strings.HasPrefix(target.Text, "++") && strings.HasSuffix(target.Text, "++") {
			target = target.Slice(len("++"), len(target.Text)-len("++"))
		}
		r.doc.AddLink(document.Direct, target, text.Text)
	default:
		line, column := target.Place(0)
		r.doc.AddLink(document.Direct, document.At(name+":"+target.Text, line, max(1, column-len(name+":"))), text.Text)
	}
	r.write(w, text, name != "xref")
}

// crossReference notes a reference, which is to another page if it names a file or has a "#" inside.
func (r *reader) crossReference(role string, target document.Inline) {
	kind := document.ToLabel
	if strings.HasPrefix(target.Text, "#") {
		target = target.From(1)
	} else if strings.Contains(target.Text, "#") || strings.HasSuffix(target.Text, ".adoc") {
		kind = document.ToPage
	}
	r.doc.AddReference(target, document.Reference{Kind: kind, Role: role})
}
