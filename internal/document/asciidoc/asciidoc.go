// Package asciidoc reads AsciiDoc. It is a line scanner for what the document model
// needs, and accepts any text. The page's attributes become its Meta.
package asciidoc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

// Parse reads a document. Its only error wraps [document.ErrLimit].
func Parse(content []byte) (document.Document, error) {
	var r reader
	r.body(document.Whole(string(content)).Split(), "")
	if r.err != nil {
		return document.Document{}, r.err
	}
	r.doc.Sort()
	return r.doc, nil
}

type reader struct {
	doc   document.Document
	depth int
	err   error
}

// run is the state of one run of blocks.
type run struct {
	*reader
	label    string
	next     preamble
	markers  []string // of the lists that are open, the outermost first
	attached bool     // a "+" has tied the next block to the list item
}

// preamble is what the lines above a block say of it.
type preamble struct {
	attributes string // between the brackets
	id, title  string
}

// style returns the attribute at the position, without the id, roles and options that may follow it.
func (p preamble) style(position int) string {
	fields := strings.Split(p.attributes, ",")
	if position >= len(fields) || strings.Contains(fields[position], "=") {
		return ""
	}
	name := strings.TrimSpace(fields[position])
	if end := strings.IndexAny(name, "#.%"); position == 0 && end >= 0 {
		name = name[:end]
	}
	return name
}

func (r *reader) body(lines []document.Line, label string) {
	if r.depth > document.MaxDepth && len(lines) > 0 {
		r.err = fmt.Errorf("%w: more than %d nested blocks on line %d", document.ErrLimit, document.MaxDepth, lines[0].Number())
		return
	}
	r.depth++
	state := run{reader: r, label: label}
	for len(lines) > 0 && r.err == nil {
		if lines[0].Blank() || state.setting(lines[0]) {
			lines = lines[1:]
			continue
		}
		lines = state.block(lines)
		state.next, state.attached = preamble{}, false
	}
	r.depth--
}

var (
	attributeEntry = pattern.Lazy(`^:(!?[\w][\w-]*!?):(?: +(.*))?$`)
	blockAnchor    = pattern.Lazy(`^\[\[([^\[\],\s]+)(?:,.*)?\]\]$`)
	attributeID    = pattern.Lazy(`^[\w.%-]*#([\pL\w:{}-]+)|\bid=["']?([\pL\w:.{}-]+)`)
	blockTitle     = pattern.Lazy(`^\.[^\s.]`)
	blockMacro     = pattern.Lazy(`^([a-z][\w-]*)::(\S[^\[]*|)\[(.*)\]$`)
	delimiter      = pattern.Lazy("^(?:-{4,}|\\.{4,}|={4,}|\\*{4,}|_{4,}|\\+{4,}|/{4,}|--|[|,:!]={3,})$|^```")
	heading        = pattern.Lazy(`^(={1,6}|#{1,6}) +(\S.*?)(?: +=+)?(?: *\[\[([^\[\],\s]+)[^\[\]]*\]\])?$`)
	listMarker     = pattern.Lazy(`^(\*+|-|\.+|\d+\.|<(?:\d+|\.)>) +`)
	term           = pattern.Lazy(`^\S.*?(:{2,4}|;;)(?: +|$)`)
	admonition     = pattern.Lazy(`^(NOTE|TIP|IMPORTANT|WARNING|CAUTION): +`)
	callout        = pattern.Lazy(`(?: *(?://|#|--|;;)? *<(?:\d+|\.|!--\d+--)>)+$`)
)

// setting reads a line that is no block, and reports whether it is one.
func (r *run) setting(line document.Line) bool {
	text := line.Text
	switch {
	case line.Indent > 0:
		return false
	case text == "+":
		r.attached = true
	case isComment(text):
		r.comment(text[len("//"):], line, line)
	case blockAnchor().MatchString(text):
		r.next.id = blockAnchor().FindStringSubmatch(text)[1]
		r.doc.AddLabel(r.next.id, line.Number())
	case isAttributeList(text):
		r.attributes(text[1:len(text)-1], line)
	case blockTitle().MatchString(text):
		r.next.title = r.inline(line.From(1)).Plain()
	case attributeEntry().MatchString(text):
		match := attributeEntry().FindStringSubmatch(text)
		r.define(match[1], match[2])
	default:
		return r.macro(line, false)
	}
	return true
}

// define sets an attribute. One that the page gives two values is left as a reference to itself.
func (r *reader) define(name, value string) {
	if r.doc.Meta == nil {
		r.doc.Meta = map[string]string{}
	}
	if earlier, known := r.doc.Meta[name]; known && earlier != value {
		value = "{" + name + "}"
	}
	r.doc.Meta[name] = value
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "///")
}

func isAttributeList(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && !strings.HasPrefix(text, "[[")
}

func (r *run) attributes(list string, line document.Line) {
	if match := attributeID().FindStringSubmatch(list); match != nil {
		r.next.id = match[1] + match[2]
		r.doc.AddLabel(r.next.id, line.Number())
	}
	// Lists add up, and the positional attributes stay first.
	if r.next.style(0) == "" && r.next.style(1) == "" {
		r.next.attributes = list + "," + r.next.attributes
	} else {
		r.next.attributes += ",=," + list
	}
}

func (r *reader) comment(text string, first, last document.Line) {
	r.doc.Comments = append(r.doc.Comments, document.Comment{Text: text, Line: first.Number(), EndLine: last.Number()})
}

var (
	includeTag   = pattern.Lazy(`\btags?="?([\w./-]+)(?:[;,"]|$)`)
	includeLines = pattern.Lazy(`\blines=("[^"]*"|[^,]*)`)
)

// macro reads a line such as "include::a.adoc[]", and reports whether it is one.
func (r *reader) macro(line document.Line, inCode bool) bool {
	at := blockMacro().FindStringSubmatchIndex(line.Text)
	if at == nil {
		return false
	}
	target, attributes := line.Slice(at[4], at[5]), line.Text[at[6]:at[7]]
	switch name := line.Text[at[2]:at[3]]; {
	case name == "include":
		include := document.Include{Syntax: "include::", Code: inCode, Optional: strings.Contains(attributes, "optional")}
		if match := includeTag().FindStringSubmatch(attributes); match != nil {
			include.Region = match[1]
		}
		if match := includeLines().FindStringSubmatch(attributes); match != nil {
			include.Last = document.HighestNumber(match[1])
		}
		r.doc.AddInclude(target, include)
	case slices.Contains([]string{"ifdef", "ifndef", "ifeval", "endif"}, name):
	case inCode:
		return false
	case name == "image" && target.Text != "":
		r.doc.AddLink(document.Image, target, "")
	case name != "toc" && name != "video":
		r.doc.Generated = append(r.doc.Generated, document.Generated{Kind: document.Directive, Name: name, Line: line.Number()})
	}
	return true
}

// block reads the block with which the lines begin, and returns the rest.
func (r *run) block(lines []document.Line) []document.Line {
	first := lines[0]
	if marker := listMarker().FindStringSubmatch(first.Text); marker != nil {
		return r.item(lines, marker[1], len(marker[0]))
	}
	if !r.attached && r.next.style(0) != "source" && first.Indent == 0 && !delimiter().MatchString(first.Text) {
		if at := term().FindStringSubmatchIndex(first.Text); at != nil && strings.Count(first.Text[:at[2]], "`")%2 == 0 {
			var w document.Writer
			w.Copy(first.Slice(0, at[2]+1))
			w.Add(" ")
			w.Copy(first.From(at[1]))
			lines[0].Inline = w.Inline().Trim()
			return r.item(lines, first.Text[at[2]:at[3]], 0)
		}
	}
	if !r.attached {
		r.markers = nil
	}
	if first.Indent == 0 && delimiter().MatchString(first.Text) {
		return r.delimited(lines)
	}
	if at := heading().FindStringSubmatchIndex(first.Text); at != nil && first.Indent == 0 {
		if at[6] >= 0 {
			r.next.id = first.Text[at[6]:at[7]]
			r.doc.AddLabel(r.next.id, first.Number())
		}
		r.heading(first.Slice(at[4], at[5]), at[3], first, first)
		return lines[1:]
	}
	if level := underlineLevel(lines); level > 0 {
		r.heading(first.Inline, level, first, lines[1])
		return lines[2:]
	}
	return r.paragraph(lines)
}

// underlineLevel returns the level of a title in the older style of two lines, or 0.
func underlineLevel(lines []document.Line) int {
	if len(lines) < 2 || len(lines[1].Text) < 2 || lines[0].Indent > 0 {
		return 0
	}
	under := lines[1].Text
	if excess := len([]rune(lines[0].Text)) - len(under); excess < -1 || excess > 1 || strings.Trim(under, under[:1]) != "" {
		return 0
	}
	return strings.Index("=-~^+", under[:1]) + 1
}

func (r *run) heading(text document.Inline, level int, first, last document.Line) {
	r.doc.Blocks = append(r.doc.Blocks, document.Block{
		Kind: document.Heading, Level: level, ID: r.next.id, Line: first.Number(), EndLine: last.Number(), Inline: r.inline(text),
	})
}

// place returns a block that stands where the run has come to, on these lines.
func (r *run) place(lines []document.Line) document.Block {
	return document.Block{
		Line: lines[0].Number(), EndLine: lines[len(lines)-1].Number(),
		Level: len(r.markers), Label: document.Within(r.label, r.next.title),
	}
}

// textEnd returns how many lines belong to the paragraph or item with which they begin.
func textEnd(lines []document.Line, inList bool) int {
	for i, line := range lines[1:] {
		text := line.Text
		if text == "" || text == "+" || delimiter().MatchString(text) || isAttributeList(text) || blockAnchor().MatchString(text) {
			return i + 1
		}
		if inList && (listMarker().MatchString(text) || term().MatchString(text)) {
			return i + 1
		}
	}
	return len(lines)
}

func (r *run) item(lines []document.Line, marker string, skip int) []document.Line {
	marker = strings.TrimLeft(marker, "<0123456789")
	if slices.Contains(r.markers, ">") {
		r.markers = nil // callouts hold no other list
	}
	if open := slices.Index(r.markers, marker); open >= 0 {
		r.markers = r.markers[:open]
	}
	r.markers = append(r.markers[:min(len(r.markers), document.MaxDepth)], marker)
	end := textEnd(lines, true)
	lines[0].Inline = lines[0].From(skip)
	b := r.place(lines[:end])
	b.Item = true
	r.text(lines[:end], b)
	return lines[end:]
}

func (r *run) paragraph(lines []document.Line) []document.Line {
	end := textEnd(lines, len(r.markers) > 0)
	text, b := lines[:end], r.place(lines[:end])
	switch style := r.next.style(0); {
	case style == "source", style == "listing", style == "literal", text[0].Indent > 0:
		r.code(text, r.language(), b)
	case style == "comment":
		r.comment(document.Prose(text).Text, text[0], text[end-1])
	default:
		if match := admonition().FindStringSubmatch(text[0].Text); match != nil {
			style, text[0].Inline = match[1], text[0].From(len(match[0]))
		}
		b.Label = document.Within(b.Label, strings.ToLower(style))
		r.text(text, b)
	}
	return lines[end:]
}

// prose returns the running text of lines, among which may be comments and macros.
func (r *reader) prose(lines []document.Line) document.Inline {
	for i, line := range lines {
		comment := i > 0 && line.Indent == 0 && isComment(line.Text)
		if comment {
			r.comment(line.Text[len("//"):], line, line)
		}
		if comment || r.macro(line, false) {
			lines[i].Inline = line.Slice(0, 0)
		}
	}
	return r.inline(document.Prose(lines))
}

func (r *run) text(lines []document.Line, b document.Block) {
	b.Inline = r.prose(lines)
	r.doc.Blocks = append(r.doc.Blocks, b)
}

func (r *run) language() string {
	switch r.next.style(0) {
	case "source":
		return cmp.Or(r.next.style(1), r.doc.Meta["source-language"])
	case "":
		return r.next.style(1)
	}
	return r.next.style(0) // a diagram's, or "literal"
}

func (r *run) code(lines []document.Line, lang string, b document.Block) {
	for i, line := range lines {
		if line.Indent == 0 && r.macro(line, true) {
			lines[i].Inline = line.Slice(0, 0)
		} else if strings.HasSuffix(line.Text, ">") {
			lines[i].Inline = line.Slice(0, len(line.Text)-len(callout().FindString(line.Text)))
		}
	}
	if lang == "literal" || lang == "listing" {
		lang = ""
	}
	b.Kind, b.Fenced, b.Lang, b.Info, b.Inline = document.Code, true, strings.ToLower(lang), lang, document.Verbatim(lines)
	r.doc.Blocks = append(r.doc.Blocks, b)
}

func (r *run) delimited(lines []document.Line) []document.Line {
	opener := lines[0].Text
	closer := opener
	if opener[0] == '`' {
		closer = "```"
	}
	inner, whole := lines[1:], lines
	if end := slices.IndexFunc(inner, func(l document.Line) bool { return l.Text == closer && l.Indent == 0 }); end >= 0 {
		inner, whole = inner[:end], lines[:end+2]
	}
	switch style := r.next.style(0); {
	case opener[0] == '/', style == "comment":
		r.comment(document.Prose(inner).Text, whole[0], whole[len(whole)-1])
	case opener[0] == '+':
	case opener[0] == '`':
		r.code(inner, strings.Trim(opener, "` "), r.place(whole))
	case opener[0] == '.', strings.HasPrefix(opener, "----"), style == "source":
		r.code(inner, r.language(), r.place(whole))
	case opener[0] != '=' && opener[1] == '=':
		r.table(inner, opener[0], r.place(whole))
	default:
		r.body(inner, document.Within(r.place(whole).Label, strings.ToLower(style)))
	}
	return lines[len(whole):]
}
