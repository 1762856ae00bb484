// Package rst reads reStructuredText, with the roles and directives of Sphinx. It is a
// line scanner for what the document model needs, and accepts any text.
package rst

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"audit/internal/document"
	"audit/internal/pattern"
)

// Parse reads a document. Its only error wraps [document.ErrLimit].
func Parse(content []byte) (document.Document, error) {
	var doc document.Document
	r := Reader{Doc: &doc}
	if err := r.Read(document.Whole(string(content)).Split()); err != nil {
		return document.Document{}, err
	}
	doc.Sort()
	return doc, nil
}

// Reader adds pieces of reStructuredText to a document, and remembers what
// earlier directives have set.
type Reader struct {
	Doc           *document.Document
	Module, Class string // in force for references

	domain    string   // the default one, unless that is Python's
	highlight string   // the language of literal blocks
	styles    []string // of section titles, by level
	described []int    // in Doc.Signatures, those whose description is being read
	depth     int
	err       error
}

// Read adds the lines' blocks. Its only error wraps [document.ErrLimit].
func (r *Reader) Read(lines []document.Line) error {
	r.body(lines, document.Block{})
	return r.err
}

// body reads a run of blocks, which all stand in the same place.
func (r *Reader) body(lines []document.Line, place document.Block) {
	lines = document.TrimBlank(lines)
	if len(lines) == 0 || r.err != nil {
		return
	}
	if r.depth > document.MaxDepth {
		r.err = fmt.Errorf("%w: more than %d nested blocks on line %d", document.ErrLimit, document.MaxDepth, lines[0].Number())
		return
	}
	r.depth++
	for margin := document.Margin(lines); len(lines) > 0; place.Item = false {
		if lines[0].Indent > margin {
			var quote []document.Line
			quote, lines = document.Indented(lines, margin)
			r.body(quote, place)
		} else {
			lines = r.block(lines, place)
		}
		lines = document.TrimBlank(lines)
	}
	r.depth--
}

var (
	bullet    = pattern.Lazy(`^(?:[-*+•]|(?:\d+|#|[a-z])[.)]|\((?:\d+|#|[a-z])\))(?: +|$)`)
	field     = pattern.Lazy("^:([^:`\\s](?:[^:`]|:\\S[^:`]*:`[^`]*`)*):(?: +|$)")
	roleFirst = pattern.Lazy("^(?::[\\w+.-]+)+:`")
	option    = pattern.Lazy(`^(--?\w[\w-]*(?:[ =][\w<>-]+)?(?:, --?\w[\w-]*(?:[ =][\w<>-]+)?)*)(?:  +|$)`)
)

// block reads the block with which the lines begin, and returns the rest.
func (r *Reader) block(lines []document.Line, place document.Block) []document.Line {
	first := lines[0]
	if rest, ok := r.title(lines); ok {
		return rest
	}
	switch text := first.Text; {
	case text == ".." || strings.HasPrefix(text, ".. "):
		inner, rest := document.Indented(lines[1:], first.Indent)
		if text == ".." && len(inner) > 0 && inner[0].Blank() {
			return lines[1:] // an empty comment only ends what stands above it
		}
		r.explicit(first, inner, place)
		return rest
	case strings.HasPrefix(text, ">>>"):
		end := paragraphEnd(lines, func(document.Line) bool { return false })
		r.code(first, lines[:end], "pycon", place)
		return lines[end:]
	case strings.HasPrefix(text, "```"):
		return r.fence(lines, place)
	case gridBorder().MatchString(text):
		return r.gridTable(lines, place)
	case simpleBorder().MatchString(text):
		return r.simpleTable(lines, place)
	case isAdornment(text) && len(text) >= minAdornment:
		return lines[1:] // a transition
	}
	if rest, ok := r.item(lines, place); ok {
		return rest
	}
	return r.paragraph(lines, place)
}

// minAdornment is the length from which docutils takes a line of marks for an
// underline, however long the title is.
const minAdornment = 4

const adornments = "=-~^\"'`#*+_:.<>!$%&,/;?@\\|"

func isAdornment(text string) bool {
	return text != "" && strings.Contains(adornments, text[:1]) && strings.Trim(text, text[:1]) == ""
}

// title reads a section's title, whose level follows from the order in which the styles appear.
func (r *Reader) title(lines []document.Line) (rest []document.Line, ok bool) {
	at, style := 0, ""
	if len(lines) > 2 && isAdornment(lines[0].Text) && lines[2].Text == lines[0].Text {
		at, style = 1, "over"
	}
	if len(lines) < at+2 {
		return nil, false
	}
	text, under := lines[at], lines[at+1]
	if text.Blank() || isAdornment(text.Text) || !isAdornment(under.Text) || under.Indent != lines[0].Indent {
		return nil, false
	}
	if len(under.Text) < min(minAdornment, utf8.RuneCountInString(text.Text)) {
		return nil, false
	}
	style += under.Text[:1]
	if !slices.Contains(r.styles, style) {
		r.styles = append(r.styles, style)
	}
	const deepest = 6
	r.Doc.Blocks = append(r.Doc.Blocks, document.Block{
		Kind: document.Heading, Level: min(deepest, slices.Index(r.styles, style)+1),
		Line: text.Number(), EndLine: under.Number(), Inline: r.Inline(text.Inline),
	})
	return lines[at+2:], true
}

// hanging returns the body of something that starts after a marker on its first line.
func hanging(first document.Inline, more []document.Line) []document.Line {
	return append([]document.Line{{Inline: first, Indent: document.Margin(more)}}, more...)
}

// item reads one entry of a list of any sort.
func (r *Reader) item(lines []document.Line, place document.Block) (rest []document.Line, ok bool) {
	first := lines[0]
	inner, rest := document.Indented(lines[1:], first.Indent)
	place.Level, place.Item = place.Level+1, true
	if marker := bullet().FindString(first.Text); marker != "" {
		indent := first.Indent + utf8.RuneCountInString(marker)
		if len(inner) > 0 {
			indent = min(indent, document.Margin(inner))
		}
		r.body(append([]document.Line{{Inline: first.From(len(marker)), Indent: indent}}, inner...), place)
		return rest, true
	}
	if at := field().FindStringSubmatchIndex(first.Text); at != nil && !roleFirst().MatchString(first.Text) {
		r.field(first.Slice(at[2], at[3]), hanging(first.From(at[1]), inner), place)
		return rest, true
	}
	if at := option().FindStringSubmatchIndex(first.Text); at != nil {
		r.entry(first.Slice(at[2], at[3]), document.Span{}, place)
		place.Item = false
		r.body(hanging(first.From(at[1]), inner), place)
		return rest, true
	}
	if len(inner) > 0 && !inner[0].Blank() && !strings.HasSuffix(first.Text, "::") {
		r.text(lines[:1], place) // a term, and below it its definition
		place.Item = false
		r.body(inner, place)
		return rest, true
	}
	return nil, false
}

// ParameterField returns the name in a field such as "param int size", if it describes a parameter.
func ParameterField(name document.Inline) (document.Inline, bool) {
	kind, _, named := strings.Cut(name.Text, " ")
	if !named || !slices.Contains([]string{"param", "parameter", "arg", "argument", "key", "keyword", "kwarg"}, kind) {
		return document.Inline{}, false
	}
	name = name.Trim()
	return name.From(strings.LastIndexByte(name.Text, ' ') + 1), true
}

func (r *Reader) field(name document.Inline, body []document.Line, place document.Block) {
	if param, ok := ParameterField(name); ok {
		for _, i := range r.described {
			r.Doc.Signatures[i].Params = append(r.Doc.Signatures[i].Params, document.SpanOf(param))
		}
	}
	// The name stays with the text, since "Default: 5" says nothing without it.
	var w document.Writer
	w.Copy(name)
	w.Add(": ")
	w.Copy(body[0].Inline)
	body[0].Inline = w.Inline().Trim()
	if len(body) > 1 && strings.HasSuffix(body[0].Text, ":") && !body[1].Blank() && bullet().MatchString(body[1].Text) {
		r.text(body[:1], place)
		body, place.Item = body[1:], false
	}
	r.body(r.paragraph(body, place), document.Block{Level: place.Level, Label: place.Label})
}

// paragraphEnd returns how many lines pass before a blank one, or one that stops the paragraph.
func paragraphEnd(lines []document.Line, stops func(document.Line) bool) int {
	end := 1
	for end < len(lines) && !lines[end].Blank() && !stops(lines[end]) {
		end++
	}
	return end
}

func (r *Reader) paragraph(lines []document.Line, place document.Block) []document.Line {
	indent := lines[0].Indent
	end := paragraphEnd(lines, func(l document.Line) bool { return l.Indent != indent || strings.HasPrefix(l.Text, "```") })
	text, rest := lines[:end], lines[end:]
	last := text[end-1]
	before, literal := strings.CutSuffix(last.Text, "::")
	if !literal {
		r.text(text, place)
		return rest
	}
	// "Text::" shows one colon, and "Text ::" none.
	shown := len(strings.TrimRight(before, " "))
	if shown == len(before) && shown > 0 {
		shown++
	}
	last.Inline = last.Slice(0, shown)
	r.text(document.TrimBlank(append(slices.Clip(text[:end-1]), last)), place)
	code, rest := document.Indented(rest, indent)
	code = document.TrimBlank(code)
	if len(code) > 0 {
		place.Item = false
		r.code(code[0], code, r.literalLanguage(code[0].Text), place)
	}
	return rest
}

func (r *Reader) literalLanguage(firstLine string) string {
	switch {
	case strings.HasPrefix(firstLine, ">>>"):
		return "pycon"
	case strings.HasPrefix(firstLine, "$ "):
		return "console"
	}
	return r.highlight
}

// fence reads Markdown's code block, which docstrings and careless pages hold.
func (r *Reader) fence(lines []document.Line, place document.Block) []document.Line {
	end := slices.IndexFunc(lines[1:], func(l document.Line) bool { return strings.HasPrefix(l.Text, "```") }) + 1
	if end == 0 {
		return r.paragraph(lines, place)
	}
	lang, _, _ := strings.Cut(strings.TrimLeft(lines[0].Text, "`{. "), " ")
	r.code(lines[0], lines[1:end], lang, place)
	return lines[end+1:]
}

func (r *Reader) text(lines []document.Line, b document.Block) {
	if len(lines) == 0 {
		return
	}
	b.Line, b.EndLine, b.Inline = lines[0].Number(), lines[len(lines)-1].Number(), r.Inline(document.Prose(lines))
	r.Doc.Blocks = append(r.Doc.Blocks, b)
}

// entry adds a paragraph that is all one span, such as the signature in a directive.
func (r *Reader) entry(code document.Inline, like document.Span, b document.Block) {
	if code.Text == "" {
		return
	}
	var w document.Writer
	w.Code(code, like)
	b.Inline = w.Inline()
	b.Line, b.EndLine = b.Spans[0].Line, b.Spans[0].Line
	r.Doc.Blocks = append(r.Doc.Blocks, b)
}

func (r *Reader) code(opener document.Line, lines []document.Line, lang string, b document.Block) {
	if lines = document.TrimBlank(lines); len(lines) == 0 {
		return
	}
	b.Kind, b.Fenced, b.Lang, b.Info = document.Code, true, strings.ToLower(lang), lang
	b.Line, b.EndLine, b.Inline = opener.Number(), lines[len(lines)-1].Number(), document.Verbatim(lines)
	r.Doc.Blocks = append(r.Doc.Blocks, b)
}
