package markdown

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

// Site generators apply their own syntax line by line, before or beside Markdown's.
// So it is read from the lines, once the blocks have shown which of them are code.

// scanner holds what is open at the line that it has reached.
type scanner struct {
	*reader
	boxes    []box
	snippets bool            // between two bare --8<-- lines
	scissors int             // how many such lines the page has
	previous string          // the line above
	closers  map[string]bool // the lines that are all colons or slashes
}

// box is a tab, admonition or details that is open.
type box struct {
	label  string
	closer string // the start of the line that closes it; empty if it ends with its indentation
	indent int
}

func (r *reader) scanLines() {
	s := scanner{reader: r}
	blocks := r.doc.Blocks
	for i, written := range r.written {
		n, raw := i+1, strings.TrimRight(string(written), " \t\n")
		text := strings.TrimLeft(raw, " \t>")
		if text != "" {
			s.leave(indentOf(written))
		}
		for len(blocks) > 0 && blocks[0].EndLine < n {
			blocks = blocks[1:]
		}
		inCode := len(blocks) > 0 && blocks[0].Kind == document.Code && blocks[0].Line <= n
		if text != "" {
			line := document.At(text, n, len(raw)-len(text)+1)
			s.includes(line, inCode)
			// What a component wraps is indented, but is no code.
			if !inCode || !blocks[0].Fenced && text[0] == '<' {
				s.enter(text, indentOf(written))
			}
			if !inCode {
				s.directives(line)
			}
		}
		if len(blocks) > 0 && blocks[0].Line == n {
			blocks[0].Label = s.label(blocks[0].Label)
		}
		if !inCode || !blocks[0].Fenced {
			s.close(text)
		}
		s.previous = text
	}
}

func (s *scanner) label(own string) string {
	var labels []string
	for _, b := range s.boxes {
		labels = append(labels, b.label)
	}
	labels = append(labels, own)
	return strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), " / ")
}

var (
	colonBox = pattern.Lazy(`^(:{3,}|/{3,}) *\{?([A-Za-z][\w-]*)\}?(?:[ \[|]+(.*))?$`)
	tagBox   = pattern.Lazy(`^(?:<|\{\{[<%] *|\{% *)(details|tab|Tab|TabItem|Tabs\.Tab|CodeGroupItem|Accordion|Callout|Aside)(?:[ >].*)?$`)
	summary  = pattern.Lazy(`<summary[^>]*>(.*?)(?:</summary>|$)`)
	anyTag   = pattern.Lazy(`<[^<>]*>`)
	title    = pattern.Lazy(`\b(?:title|label|filename|header|name|tab)=["']([^"']*)|\b(?:title|filename)=(\S+)|\s\[([^\]]+)\]|^tab "([^"]*)`)
)

// fenceTitle returns the title among the attributes of a fence or a tag.
func fenceTitle(attributes string) string {
	if !strings.ContainsAny(attributes, `=["`) {
		return ""
	}
	match := title().FindStringSubmatch(attributes)
	if match == nil {
		return ""
	}
	return cmp.Or(match[1:]...)
}

// enter opens the box that the line starts, if it starts one.
func (s *scanner) enter(text string, indent int) {
	if !strings.ContainsAny(text[:1], "!?=:/<{") || len(s.boxes) >= document.MaxDepth {
		return
	}
	if isAdmonition([]byte(text)) {
		_, label, _ := strings.Cut(text, " ")
		s.boxes = append(s.boxes, box{label: strings.ReplaceAll(label, `"`, ""), indent: indent})
	} else if m := colonBox().FindStringSubmatch(text); m != nil && s.closes(m[1]) {
		s.boxes = append(s.boxes, box{label: strings.TrimSpace(m[2] + " " + strings.TrimSuffix(m[3], "]")), closer: m[1]})
	} else if m := tagBox().FindStringSubmatch(text); m != nil && !strings.HasSuffix(text, "/>") {
		s.boxes = append(s.boxes, box{label: fenceTitle(strings.TrimLeft(text, "<{% ")), closer: "/" + m[1]})
	}
	if m := summary().FindStringSubmatch(text); m != nil && len(s.boxes) > 0 {
		s.boxes[len(s.boxes)-1].label = strings.TrimSpace(anyTag().ReplaceAllString(m[1], ""))
	}
}

// closes reports whether some line of the page is the bare marker. Unlike a
// container, mkdocstrings' "::: name" is never closed.
func (s *scanner) closes(marker string) bool {
	if s.closers == nil {
		s.closers = map[string]bool{}
		for _, line := range s.written {
			if text := strings.Trim(string(line), " \t\n>"); strings.Trim(text, ":/") == "" {
				s.closers[text] = true
			}
		}
	}
	return s.closers[marker]
}

// leave closes the boxes that end with their indentation.
func (s *scanner) leave(indent int) {
	if i := slices.IndexFunc(s.boxes, func(b box) bool { return b.closer == "" && indent <= b.indent }); i >= 0 {
		s.boxes = s.boxes[:i]
	}
}

func (s *scanner) close(text string) {
	for i, b := range slices.Backward(s.boxes) {
		name, isTag := strings.CutPrefix(b.closer, "/")
		closesTag := isTag && name[0] != '/' && (strings.Contains(text, b.closer+">") || strings.Contains(text, b.closer+" ") ||
			strings.Contains(text, "% end"+name+" "))
		if closesTag || b.closer != "" && text == b.closer {
			s.boxes = s.boxes[:i]
			return
		}
	}
}

var (
	docstrings   = pattern.Lazy(`^(?:#+ +)?::: +([A-Za-z_][\w.-]*)$`)
	tightHeading = pattern.Lazy(`^#{1,6}([^#\s].*?)#*$`)
	template     = pattern.Lazy(`^(?:\{\{[<%]|\{%)-? *([\w-]+)|^\{\{ *([\w.]+)(?:\(.*\))? *(?:\|[^{}]*)?\}\}$|^#+ [^\x60]*\{\{[<% ]*([\w.]*)`)
	hugoRef      = pattern.Lazy(`\{\{[<%] *(ref|relref) +(?:(?:\w+="[^"]*" +)*path=)?(?:["\x60]([^"\x60]+)|([\pL\d_./#-]+)[ >%])`)
	quotedValue  = pattern.Lazy(`=["']([^"'\s]+)["']`)
	mystLabel    = pattern.Lazy(`^\(([^()]+)\)=$`)
)

// directives reads a line of prose.
func (s *scanner) directives(line document.Inline) {
	text := line.Text
	n, _ := line.Place(0)
	if strings.HasPrefix(s.previous, "{%") || strings.HasPrefix(s.previous, "{{") {
		s.nearHeading(document.AfterTag, text, n)
	}
	if strings.HasPrefix(text, ": ") && s.previous != "" {
		s.nearHeading(document.Term, strings.ReplaceAll(s.previous, "`", ""), n-1)
	}
	if strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		s.templates(line, n)
	}
	if strings.HasPrefix(text, "<include") && !strings.Contains(text, "</include>") { // its path is on another line
		s.generated(document.Directive, "include", n)
	}
	if !strings.ContainsAny(text[:1], "#:(") {
		return
	}
	if m := tightHeading().FindStringSubmatch(text); m != nil {
		s.nearHeading(document.TightHeading, strings.ReplaceAll(m[1], "`", ""), n)
	}
	if m := mystLabel().FindStringSubmatch(text); m != nil {
		s.doc.AddLabel(m[1], n)
	}
	if at := docstrings().FindStringSubmatchIndex(text); at != nil {
		target := line.Slice(at[2], at[3])
		if strings.Contains(target.Text, ".") || !s.closes(":::") {
			s.generated(document.Directive, ":::", n)
			s.refer(document.ToSymbol, ":::", target)
		}
	}
}

func (s *scanner) templates(line document.Inline, n int) {
	if m := template().FindStringSubmatch(line.Text); m != nil {
		s.generated(document.Template, cmp.Or(m[1:]...), n)
	}
	for _, m := range quotedValue().FindAllStringSubmatch(line.Text, -1) {
		s.nearHeading(document.Attribute, m[1], n)
	}
	for _, at := range hugoRef().FindAllStringSubmatchIndex(line.Text, -1) {
		if !isQuoted(line.Text, at[0]) { // of the groups for a quoted and a bare path, one is at -1
			s.refer(document.ToPage, line.Text[at[2]:at[3]], line.Slice(max(at[4], at[6]), max(at[5], at[7])))
		}
	}
}

// isQuoted reports whether the offset in a line of source lies between backticks.
func isQuoted(line string, offset int) bool { return strings.Count(line[:offset], "`")%2 == 1 }
