package rst

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"audit/internal/document"
	"audit/internal/pattern"
)

// maxMarkup is the longest piece of inline markup. The bound keeps unclosed marks from costing quadratic time.
const maxMarkup = 500

// Inline returns the running text of a paragraph, and notes its links and references.
func (r *Reader) Inline(source document.Inline) document.Inline {
	var w document.Writer
	text, done := source.Text, 0
	for at := 0; ; {
		skip := strings.IndexAny(text[at:], "`*\\")
		if skip < 0 {
			break
		}
		at += skip
		m, ok := markupAt(text, at, done)
		if !ok {
			at++
			continue
		}
		w.Copy(source.Slice(done, m.start))
		r.write(&w, m, source.Slice(m.from, m.to))
		at, done = m.end, m.end
	}
	w.Copy(source.From(done))
	return w.Inline()
}

// markup is a piece of inline markup from start to end, whose content lies between from and to.
type markup struct {
	start, from, to, end int
	role                 string
}

// The roles that stand for markup which has none.
const (
	plain       = "emphasis"
	literal     = "literal"
	hyperlink   = "_"
	interpreted = ""
)

var (
	roleBefore = pattern.Lazy(`:([A-Za-z][\w+.-]*(?::[\w+.-]+)*):$`)
	roleAfter  = pattern.Lazy(`^:([A-Za-z][\w:+.-]*):`)
)

// markupAt reads the markup that the sign at the offset belongs to. It starts no earlier than done.
func markupAt(text string, at, done int) (markup, bool) {
	sign := text[at : at+1]
	if sign == `\` {
		m := markup{start: at, from: at + 1, to: min(at+2, len(text)), role: plain}
		m.end = m.to
		if text[m.from:m.to] == " " {
			m.from = m.to // an escaped space only parts markup from a word
		}
		return m, true
	}
	if strings.HasPrefix(text[at+1:], sign) {
		sign += sign
	}
	m := markup{start: at, from: at + len(sign), role: plain}
	switch sign {
	case "``":
		m.role = literal
	case "`":
		m.role = interpreted
		const longestRole = 40
		if before := text[max(done, at-longestRole):at]; strings.HasSuffix(before, ":") {
			if match := roleBefore().FindStringSubmatch(before); match != nil {
				m.start, m.role = at-len(match[0]), match[1]
			}
		}
	}
	if previous, _ := utf8.DecodeLastRuneInString(text[:m.start]); isWord(previous) {
		return m, false
	}
	var closed bool
	if m.to, closed = closer(text, m.from, sign); !closed {
		return m, false
	}
	m.end = m.to + len(sign)
	if m.role == interpreted {
		m.readSuffix(text[m.end:])
	}
	return m, true
}

func (m *markup) readSuffix(after string) {
	if underscores := len(after) - len(strings.TrimLeft(after, "_")); underscores > 0 {
		m.role, m.end = hyperlink, m.end+underscores
	} else if match := roleAfter().FindStringSubmatch(after); match != nil {
		m.role, m.end = match[1], m.end+len(match[0])
	}
}

// isWord is false for Chinese and Japanese letters, whose writers put no space around markup.
func isWord(r rune) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// closer returns the offset of the sign that ends content which starts at from.
func closer(text string, from int, sign string) (int, bool) {
	if from >= len(text) || text[from] == ' ' || text[from] == '\n' {
		return 0, false
	}
	limit := min(len(text), from+maxMarkup)
	for at := from + 1; at < limit; at++ {
		skip := strings.Index(text[at:limit], sign)
		if skip < 0 {
			break
		}
		at += skip
		next, _ := utf8.DecodeRuneInString(text[at+len(sign):])
		// In "``x``s" the writer plainly meant the code to end, though docutils complains.
		endsWord := sign[0] == '`' || !isWord(next)
		if text[at-1] != ' ' && text[at-1] != '\n' && endsWord && next != rune(sign[0]) {
			return at, sign[0] == '`' || !strings.Contains(text[from:at], "`")
		}
	}
	return 0, false
}

func (r *Reader) write(w *document.Writer, m markup, content document.Inline) {
	if m.role != hyperlink {
		r.Role(w, m.role, content)
		return
	}
	title, target := titled(content)
	w.Copy(title)
	// A target that ends in an underscore is the name of another one.
	if strings.HasSuffix(content.Text, ">") && !strings.HasSuffix(target.Text, "_") && !strings.Contains(target.Text, "\n") {
		r.Doc.AddLink(document.Direct, target, title.Text)
	}
}

// titled takes "Title <target>" apart. Without a title, both are the target.
func titled(content document.Inline) (title, target document.Inline) {
	open := strings.LastIndexByte(content.Text, '<')
	if open < 0 || !strings.HasSuffix(content.Text, ">") {
		return content, content
	}
	target = content.Slice(open+1, len(content.Text)-1).Trim()
	if open == 0 {
		return target, target
	}
	return content.Slice(0, open).Trim(), target
}

// Role writes what the content of a role shows, and notes what it refers to.
func (r *Reader) Role(w *document.Writer, name string, content document.Inline) {
	name = strings.TrimPrefix(strings.ToLower(name), "std:")
	title, target := titled(content)
	if (name == "ref" || name == "doc") && strings.HasPrefix(content.Text, "!") { // it asks for no link
		name, content = plain, content.From(1)
	}
	switch name {
	case plain, "strong", "sub", "sup", "subscript", "superscript", "abbr", "dfn", "guilabel", "menuselection", "math", "kbd":
		w.Copy(content)
	case "term", "pep", "rfc", "keyword":
		w.Copy(title)
	case "ref", "numref":
		w.Copy(title)
		r.Doc.AddReference(target, document.Reference{Kind: document.ToLabel, Role: name})
	case "doc", "download":
		w.Copy(title)
		r.Doc.AddReference(target, document.Reference{Kind: document.ToPage, Role: name})
	case literal, "code", "samp":
		w.Code(content, document.Span{})
	case interpreted:
		if strings.Contains(content.Text, " <") || strings.Contains(content.Text, "\n<") {
			content = target
		}
		w.Code(withoutPrefix(content), document.Span{})
	default:
		r.named(w, r.inDomain(name), target)
	}
}

func withoutPrefix(target document.Inline) document.Inline {
	if len(target.Text) > 1 && (target.Text[0] == '~' || target.Text[0] == '!') && target.Text[1] != '/' {
		return target.From(1)
	}
	return target
}

// named writes a role that names something, such as a function or a setting.
func (r *Reader) named(w *document.Writer, role string, target document.Inline) {
	span := document.Span{Role: role, Linked: strings.HasPrefix(role, "external")}
	switch role {
	case "func", "meth", "class", "attr", "data", "const", "exc", "mod", "obj", "deco":
		span.Referenced = true
		// A "!" asks for no link, as writers do for what no longer exists.
		if !strings.HasPrefix(target.Text, "!") {
			ref := document.Reference{Kind: document.ToSymbol, Role: role, Module: r.Module, Class: r.Class}
			r.Doc.AddReference(withoutPrefix(target), ref)
		}
	}
	w.Code(withoutPrefix(target), span)
}
