package comment

import (
	"html"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/document/rst"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// Javadoc, JSDoc and rustdoc need little of HTML and Markdown: paragraphs, code and links.

// body reads paragraphs and examples.
func (n *note) body(lines []document.Line) {
	for lines = document.TrimBlank(lines); len(lines) > 0; lines = document.TrimBlank(lines) {
		if closer := exampleCloser(lines[0].Text); closer != "" {
			lines = n.example(lines, closer)
			continue
		}
		end := 1
		for end < len(lines) && !lines[end].Blank() && exampleCloser(lines[end].Text) == "" {
			end++
		}
		n.paragraph(lines[:end])
		lines = lines[end:]
	}
}

// exampleCloser returns what ends the example that the line opens, or "".
func exampleCloser(line string) string {
	switch {
	case strings.HasPrefix(line, "```") && !strings.HasSuffix(strings.TrimLeft(line, "`"), "`"):
		return line[:len(line)-len(strings.TrimLeft(line, "`"))]
	case strings.HasPrefix(line, "~~~"):
		return "~~~"
	case strings.Contains(line, "<pre") && !strings.Contains(line, "</pre>") && !strings.Contains(line, "`"):
		return "</pre>"
	}
	return ""
}

var (
	entity      = pattern.Lazy(`&#?\w+;|\{@(?:literal|code) (@)\}|</?(?:b|i|em|strong|code)>`)
	rustdocFlag = pattern.Lazy(`^(?:rust|no_run|should_panic|edition\d+|standalone_crate|test_harness)?$`)
)

// example reads the example with which the lines begin, and returns the rest.
func (n *note) example(lines []document.Line, closer string) []document.Line {
	end := 1
	for end < len(lines) && !strings.Contains(lines[end].Text, closer) {
		end++
	}
	code, info := slices.Clone(lines[1:end]), ""
	if closer == "</pre>" {
		code = slices.DeleteFunc(code, func(l document.Line) bool { return l.Text == "{@code" })
		for i := range code {
			code[i].Inline = unescape(code[i].Inline)
		}
	} else {
		info = strings.TrimSpace(lines[0].Text[len(closer):])
	}
	n.code(code, info)
	return lines[min(end+1, len(lines)):]
}

func unescape(text document.Inline) document.Inline {
	var w document.Writer
	done := 0
	for _, at := range entity().FindAllStringSubmatchIndex(text.Text, -1) {
		w.Copy(text.Slice(done, at[0]))
		if done = at[1]; at[2] >= 0 {
			w.Copy(text.Slice(at[2], at[3]))
		} else if text.Text[at[0]] == '&' {
			line, column := text.Place(at[0])
			w.Write(html.UnescapeString(text.Text[at[0]:at[1]]), line, column)
		}
	}
	w.Copy(text.From(done))
	return w.Inline()
}

// code adds an example, which is in the file's language unless its info says otherwise.
func (n *note) code(lines []document.Line, info string) {
	if lines = document.TrimBlank(lines); len(lines) == 0 {
		return
	}
	lang := strings.ToLower(info[:strings.IndexAny(info+" ", ", ")])
	if n.lang == syntax.Rust && (strings.Contains(info, "ignore") || strings.Contains(info, "compile_fail")) {
		return // it is not meant to compile
	}
	if lang == "" || n.lang == syntax.Rust && rustdocFlag().MatchString(lang) {
		lang = n.lang.String()
	}
	n.doc.Blocks = append(n.doc.Blocks, document.Block{
		Kind: document.Code, Fenced: true, Lang: lang, Info: info,
		Line: lines[0].Number(), EndLine: lines[len(lines)-1].Number(), Inline: document.Verbatim(lines),
	})
}

func (n *note) paragraph(lines []document.Line) {
	if slices.ContainsFunc(lines, func(l document.Line) bool { return strings.ContainsAny(l.Text, "`{<[&") }) {
		n.add(lines, n.inline(document.Prose(lines)))
	}
}

func (n *note) add(lines []document.Line, text document.Inline) {
	b := document.Block{Line: lines[0].Number(), EndLine: lines[len(lines)-1].Number(), Inline: text}
	n.doc.Blocks = append(n.doc.Blocks, b)
}

// shown returns the running text of the lines, and notes nothing.
func (n *note) shown(lines []document.Line) document.Inline {
	aside := note{reader: n.reader}
	if n.lang == syntax.Python {
		return (&rst.Reader{Doc: &aside.doc}).Inline(document.Prose(lines))
	}
	return aside.inline(document.Prose(lines))
}

var (
	// The first group that matches is code, or else the target of a link.
	taggedMarkup = pattern.Lazy("`([^`]+)`|<code>([^<]+)</code>|\\{@(?:code|literal)\\s+([^{}]+)\\}|(&#64;[A-Z]\\w+)|" +
		`\{@(?:link|linkplain|linkcode|value)\s+([^\s{}|(]+(?:\([^(){}]*\))?)[^{}]*\}`)
	// A link with its target, a definition or neither; or else code.
	rustMarkup = pattern.Lazy("\\[((?:`[^`]+`|[^\\[\\]`])+)\\](?:\\(([^\\s()]+(?:\\(\\))?)\\)|\\[([^\\[\\]]*)\\]|:\\s+(\\S+))?|`([^`]+)`")
	rustPath   = pattern.Lazy(`^(?:[a-z]+@)?((?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)(?:<[^<>]*>)?(?:\(\)|!)?(?:#[\w-]+)?$`)
)

const linkGroup = 5 // of taggedMarkup

func (n *note) inline(text document.Inline) document.Inline {
	if n.lang == syntax.Rust {
		return n.rustInline(text)
	}
	var w document.Writer
	done := 0
	for _, at := range taggedMarkup().FindAllStringSubmatchIndex(text.Text, -1) {
		w.Copy(text.Slice(done, at[0]))
		done = at[1]
		group := 1
		for at[2*group] < 0 {
			group++
		}
		switch content := text.Slice(at[2*group], at[2*group+1]); {
		case group != linkGroup && strings.HasPrefix(text.Text[done:], "](http"):
			w.Code(unescape(content), document.Span{Linked: true})
		case group != linkGroup:
			code := unescape(content)
			n.noteCode(code)
			w.Code(code, document.Span{})
		case strings.ContainsAny(content.Text, ":/"):
			w.Copy(content) // an address, or a module's
		default:
			w.Code(content, n.refer(Link, content))
		}
	}
	w.Copy(text.From(done))
	return w.Inline()
}

func (n *note) rustInline(text document.Inline) document.Inline {
	var w document.Writer
	done := 0
	for _, at := range rustMarkup().FindAllStringSubmatchIndex(text.Text, -1) {
		w.Copy(text.Slice(done, at[0]))
		done = at[1]
		group := func(i int) document.Inline {
			if at[2*i] < 0 {
				return document.Inline{}
			}
			return text.Slice(at[2*i], at[2*i+1])
		}
		switch label, code := group(1), group(5); {
		case code.Text != "":
			n.noteCode(code)
			w.Code(code, document.Span{})
		case at[0] > 0 && (isWordByte(text.Text[at[0]-1]) || strings.ContainsAny(text.Text[at[0]-1:at[0]], `#!\`)):
			w.Copy(text.Slice(at[0], at[1])) // an index or an attribute
		case group(4).Text != "" && at[0] > 0 && text.Text[at[0]-1] != '\n':
			// Only at the start of a line does a colon define the label.
			n.rustLink(&w, label, n.undefined(label))
			done = at[3] + len("]")
		case group(4).Text != "":
			n.rustLink(&w, document.Inline{}, group(4))
		case group(2).Text != "":
			n.rustLink(&w, label, group(2))
		case group(3).Text != "":
			n.rustLink(&w, label, n.undefined(group(3)))
		default:
			n.rustLink(&w, label, n.undefined(label))
		}
	}
	w.Copy(text.From(done))
	return w.Inline()
}

// undefined returns a link's label if that is its target too, because no line defines it.
func (n *note) undefined(label document.Inline) document.Inline {
	bare := strings.Trim(label.Text, "`")
	isCode := bare != label.Text || strings.Contains(bare, "::") || isMixedCase(bare)
	if !isCode || n.defined()[strings.ToLower(label.Text)] {
		return document.Inline{}
	}
	return withoutTicks(label)
}

var definition = pattern.Lazy(`(?m)^[ \t/!*]*\[([^\[\]]+)\]:`)

// defined returns the labels, in lower case, that any comment in the file defines for links.
func (r *reader) defined() map[string]bool {
	if r.labels != nil {
		return r.labels
	}
	r.labels = map[string]bool{}
	for line := range strings.Lines(r.text) {
		if !strings.Contains(line, "]:") {
			continue
		}
		if match := definition().FindStringSubmatch(line); match != nil {
			r.labels[strings.ToLower(match[1])] = true
		}
	}
	return r.labels
}

func withoutTicks(text document.Inline) document.Inline {
	if len(text.Text) > len("``") && strings.Count(text.Text, "`") == 2 && text.Text[0] == '`' && strings.HasSuffix(text.Text, "`") {
		return text.Slice(1, len(text.Text)-1)
	}
	return text
}

// rustLink writes a link's label and, if it is a path, its target.
func (n *note) rustLink(w *document.Writer, label, target document.Inline) {
	shown := withoutTicks(label)
	at := rustPath().FindStringSubmatchIndex(target.Text)
	switch {
	case at != nil && shown.Text == target.Text:
	case shown.Text != label.Text:
		// What links to an address, or to another crate, is named as it is there.
		span := document.Span{Linked: true}
		if strings.HasPrefix(target.Text, "crate::") || strings.HasPrefix(target.Text, "super::") {
			n.noteCode(shown)
			span.Linked = false
		}
		w.Code(shown, span)
	default:
		w.Copy(label)
	}
	if at != nil {
		path := target.Slice(at[2], at[3])
		w.Add(" ")
		w.Code(path, n.refer(Link, path))
	}
}

// isMixedCase reports whether the word has a capital after a small letter, as only a name has.
func isMixedCase(word string) bool {
	for i := 1; i < len(word); i++ {
		if isUpper(word[i]) && 'a' <= word[i-1] && word[i-1] <= 'z' {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
