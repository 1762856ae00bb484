package vanished

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// mention is a suspect name at its place on a page.
type mention struct {
	claim.Claim
	lead, tail string // the rest of its span, or of its line and those that a backslash continues
	above      string // the text before that line
	inCode     bool
	inExample  bool
	inData     bool // the example is JSON, YAML or TOML
	alone      bool // it is all of a heading, cell or link label
}

func (m mention) isMember() bool {
	return strings.HasSuffix(m.lead, ".") || strings.HasSuffix(m.lead, "::") || strings.HasSuffix(m.lead, "->")
}

func mentionsOf(page *claim.Page) []mention {
	if page.Change == nil || len(changeOf(page.Repository).suspects) == 0 {
		return nil
	}
	r := reader{suspects: changeOf(page.Repository).suspects, doc: page.Document()}
	for i := range r.doc.Blocks {
		b := &r.doc.Blocks[i]
		if b.Kind == document.Code {
			r.readExample(b)
		}
		for text := range b.Inlines() {
			r.read(text, false)
		}
	}
	for _, reference := range r.doc.References {
		if reference.Kind == document.ToSymbol {
			r.read(document.At(reference.Target, reference.Line, reference.Column), true)
		}
	}
	for _, signature := range r.doc.Signatures {
		r.read(document.At(signature.Text, signature.Line, signature.Column), true)
		for _, param := range signature.Params {
			r.read(document.At(param.Text, param.Line, param.Column), true)
		}
	}
	return r.meant()
}

type reader struct {
	suspects map[string]site
	doc      *document.Document
	found    []mention
}

func (r *reader) readExample(b *document.Block) {
	first := len(r.found)
	r.read(b.Inline, true)
	for i := first; i < len(r.found); i++ {
		r.found[i].inData = syntax.LanguageNamed(b.Lang).IsData()
	}
}

func (r *reader) read(text document.Inline, example bool) {
	var names []string
	for word := range source.Split(text.Text) {
		if _, ok := r.suspects[word]; ok && !slices.Contains(names, word) {
			names = append(names, word)
		}
	}
	for _, name := range names {
		for _, offset := range source.Offsets(text.Text, name) {
			r.found = append(r.found, mentionAt(text, offset, name, example))
		}
	}
}

func mentionAt(text document.Inline, offset int, name string, example bool) mention {
	end := offset + len(name)
	m := mention{inCode: example, inExample: example, alone: text.Plain() == name}
	m.Text = name
	m.Line, m.Column = text.Place(offset)

	start := strings.LastIndexByte(text.Text[:offset], '\n') + 1
	for example && strings.HasSuffix(text.Text[:start], "\\\n") {
		start = strings.LastIndexByte(text.Text[:start-1], '\n') + 1
	}
	m.above, m.lead = text.Text[:start], text.Text[start:offset]
	m.tail, _, _ = strings.Cut(text.Text[end:], "\n")
	for _, span := range text.Spans {
		if first := span.Offset + len("`"); first <= offset && end <= first+len(span.Text) {
			m.inCode, m.lead, m.tail = true, text.Text[first:offset], text.Text[end:first+len(span.Text)]
		}
	}
	return m
}

// meant keeps the mentions that mean the name, rather than a word that is spelled like it.
func (r *reader) meant() []mention {
	asCode := map[string]bool{}
	for _, m := range r.found {
		asCode[m.Text] = asCode[m.Text] || m.inCode
	}
	return slices.DeleteFunc(r.found, func(m mention) bool {
		switch was := r.suspects[m.Text]; {
		case m.Line == 0, m.isInAddress(), m.isPartOfDashedWord():
			return true
		case !isDistinctive(m.Text):
			return !m.isSpelledOut()
		case m.inExample && was.sort == parameter:
			return !m.isKey() && !m.isMember() // elsewhere it is one of the example's variables
		case m.inExample:
			return was.sort == private && !m.isMember()
		case m.inCode, m.alone, r.labelsLink(m):
			return false
		}
		// In running text, WebSocket and dry-run are English.
		isEnglish := isCapitalised(m.Text) && !strings.Contains(m.Text, "_") || strings.Contains(m.Text, "-") && !strings.HasSuffix(m.lead, "--")
		return isEnglish && (!asCode[m.Text] || strings.Contains(m.Text, "-"))
	})
}

// isSpelledOut reports whether a plain word stands as a flag, key or task does: after two dashes, or alone in a span.
func (m mention) isSpelledOut() bool {
	isFlag := strings.HasSuffix(m.lead, "--") && !strings.HasPrefix(m.tail, "-")
	return isFlag || m.inCode && !m.inExample && m.lead == "" && m.tail == ""
}

func (m mention) isKey() bool {
	tail := strings.TrimLeft(m.tail, `"'? `)
	assignsVariable := !m.inData && strings.TrimSpace(m.lead) == "" && !strings.HasPrefix(m.tail, "=")
	return strings.HasPrefix(tail, ":") || strings.HasPrefix(tail, "=") && !assignsVariable
}

// isInAddress reports whether the name is part of a URL, which another site may go on serving.
func (m mention) isInAddress() bool {
	word := m.lead[strings.LastIndexAny(m.lead, " \t\"'(<`")+1:]
	return strings.Contains(word, "://")
}

// isPartOfDashedWord tells dry-run from --dry-run-all.
func (m mention) isPartOfDashedWord() bool {
	lead := strings.TrimSuffix(m.lead, "no-")
	joinsLeft := len(lead) > 1 && lead[len(lead)-1] == '-' && source.IsWordByte(lead[len(lead)-2])
	joinsRight := len(m.tail) > 1 && m.tail[0] == '-' && source.IsWordByte(m.tail[1])
	return strings.Contains(m.Text, "-") && (joinsLeft || joinsRight)
}

func (r *reader) labelsLink(m mention) bool {
	return slices.ContainsFunc(r.doc.Links, func(l document.Link) bool {
		return l.Line == m.Line && l.Text == m.Text && !strings.Contains(l.Target, "://")
	})
}

// namesIn returns the distinct identifiers of some code.
func namesIn(language syntax.Language, code string) []string {
	var names []string
	for _, t := range lex.Append(nil, language, []byte(code)) {
		if t.Kind == lex.Ident {
			names = append(names, code[t.Start:t.End])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
