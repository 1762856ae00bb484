package evidence

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/lang/languages"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/lex"
)

// The sizes of pieces, in bytes of code without indentation.
const (
	maxPiece     = 360 // a longer statement is cut into those that it holds
	maxType      = 160 // likewise for a type, whose members have little to do with each other
	maxSignature = 700
	maxRun       = 160 // shorter statements of one body stay together
	maxComment   = 160 // a longer comment is left out: it is documentation too, and proves nothing
	maxLine      = 400 // a longer line is data
)

// span is a range of lines, counted from 1 and inclusive.
type span struct{ first, last int }

// piece is a short declaration, or a few statements of a long one.
type piece struct {
	*source
	span
	head    int        // the line on which its code starts
	headers []int      // the lines that open the statements around it
	owner   *decl.Decl // the innermost declaration that it belongs to, if that is known
	terms   map[term]role
	order   int
}

// source is a file as lines of code.
type source struct {
	file  *index.File
	lines []line // the first is unused
}

type line struct {
	text     string
	indent   int
	inString bool // it continues a literal, so its indentation says nothing
	isCode   bool
	isShown  bool // it is code, or part of a short comment
	role     role // of its names, if it does more than use them
	calls    []string
	names    []string   // identifiers, and the names in strings
	words    []string   // of messages
	key      string     // the name that the line opens by giving it a value
	owner    *decl.Decl // the innermost declaration
}

func (l *line) size() int {
	if !l.isShown {
		return 0
	}
	return len(l.text) - l.indent + 1
}

func read(f *index.File) *source {
	s := &source{file: f, lines: []line{{}}}
	for text := range strings.Lines(string(f.Peek())) {
		text = strings.TrimRight(text, " \t\n")
		s.lines = append(s.lines, line{text: text, indent: len(text) - len(strings.TrimLeft(text, " \t"))})
	}
	s.readTokens()
	s.markComments()
	s.markOwners(languages.Declarations(f))
	return s
}

func cut(f *index.File) []*piece {
	s := read(f)
	pieces := s.divide(span{1, len(s.lines) - 1}, nil)
	for _, p := range pieces {
		p.readTerms()
	}
	return pieces
}

func (s *source) readTokens() {
	text := s.file.Peek()
	tokens := lex.Append(nil, s.file.Language, text)
	for i, t := range tokens {
		word := t.Text(text)
		breaks := bytes.Count(bytes.TrimRight(word, "\n"), []byte("\n"))
		isDocstring := s.file.Language == syntax.Python && t.First && (bytes.HasSuffix(word, []byte(`"""`)) || bytes.HasSuffix(word, []byte(`'''`)))
		if isDocstring || int(t.Line)+breaks >= len(s.lines) {
			continue
		}
		for n := int(t.Line); n <= int(t.Line)+breaks; n++ {
			s.lines[n].isCode, s.lines[n].isShown = true, len(s.lines[n].text) <= maxLine
			s.lines[n].inString = s.lines[n].inString || n > int(t.Line)
		}
		switch l := &s.lines[t.Line]; {
		case !l.isShown || breaks > 0:
		case t.Kind == lex.String || t.Kind == lex.Directive:
			l.readString(string(word))
		case t.Kind == lex.Ident || t.Kind == lex.Number:
			l.readName(text, tokens, i)
		}
		isOptional := t.Code == '?' && i+1 < len(tokens) && tokens[i+1].Code == ':'
		if !isOptional {
			s.lines[t.Line].role = max(s.lines[t.Line].role, roleAfter(string(word)))
		}
	}
}

func (l *line) readName(text []byte, tokens []lex.Token, i int) {
	name := string(tokens[i].Text(text))
	names := []string{name}
	if i > 1 && tokens[i-1].Code == '.' && tokens[i-2].Kind == lex.Ident {
		names = append(names, string(tokens[i-2].Text(text))+"."+name)
	}
	isSetter := i > 0 && tokens[i-1].First && string(tokens[i-1].Text(text)) == "set"
	if isSetter {
		l.role = checked
	} else if i+1 < len(tokens) && tokens[i+1].Code == '(' {
		l.calls = append(l.calls, names...)
		return
	}
	l.names = append(l.names, names...)
	if tokens[i].First && i+1 < len(tokens) && tokens[i+1].Code == ':' {
		l.key = name
	}
}

// roleAfter returns the role that a keyword, operator or standard function gives to the names on its line.
func roleAfter(word string) role {
	switch word {
	case "if", "elif", "unless", "case", "switch", "match", "?":
		return tested
	case "??", "??=", "||=", "unwrap_or", "unwrap_or_else", "unwrap_or_default", "setdefault", "orElse", "getOrDefault":
		return defaulted
	case "throw", "raise", "assert", "panic", "Errorf":
		return checked
	}
	return used
}

// readString takes the words of a message for names only where they are marked or spelled as such.
func (l *line) readString(literal string) {
	for field := range strings.FieldsSeq(literal) {
		isMarked := strings.Count(field, "`")+strings.Count(field, "'") > 1
		for name := range namesIn(field) {
			if field == literal || isMarked || len(wordsOf(name)) > 1 {
				l.names = append(l.names, name)
			} else {
				l.words = append(l.words, name)
			}
		}
	}
}

// markComments shows the runs of comment lines that are short.
func (s *source) markComments() {
	for first := 1; first < len(s.lines); first++ {
		end, size := first, 0
		for ; end < len(s.lines) && !s.lines[end].isCode; end++ {
			size += len(s.lines[end].text) - s.lines[end].indent
		}
		for ; first < end; first++ {
			s.lines[first].isShown = size <= maxComment && s.lines[first].text != ""
		}
	}
}

func (s *source) markOwners(decls []decl.Decl) {
	for i := range decls {
		d := &decls[i]
		if d.From != "" || d.Name == "" || d.Line == 0 || d.Line >= len(s.lines) {
			continue
		}
		// A field that a function assigns belongs to that function.
		if outer := s.lines[d.Line].owner; outer != nil && (isFunction(outer) || outer.Line == d.Line) && !isFunction(d) {
			continue
		}
		for n := d.Line; n <= min(max(d.Line, d.EndLine), len(s.lines)-1); n++ {
			s.lines[n].owner = d
		}
		s.markOwners(d.Members)
	}
}

func isFunction(d *decl.Decl) bool { return d.Kind == decl.Function || d.Kind == decl.Method }

func (s *source) size(at span) (n int) {
	for i := at.first; i <= at.last; i++ {
		n += s.lines[i].size()
	}
	return n
}

// divide cuts lines into pieces by their indentation, which every language has.
func (s *source) divide(within span, headers []int) (pieces []*piece) {
	var run *piece // of short statements, to which the next may be added
	for next := within.first; ; {
		statement, head := s.statement(span{next, within.last})
		if head == 0 {
			return pieces
		}
		next = statement.last + 1
		p := &piece{source: s, span: statement, head: head, headers: headers, owner: s.lines[head].owner}
		declares := p.owner != nil && p.owner.Line >= head
		limit := maxPiece
		if declares && p.owner.Kind == decl.Type {
			limit = maxType
		}
		switch {
		case s.isTest(head):
			run = nil
		case s.size(statement) > limit && head < statement.last:
			p.last = head
			if declares && isFunction(p.owner) {
				p.last = s.signatureEnd(span{head, statement.last})
			}
			inner := s.divide(span{p.last + 1, statement.last}, append(slices.Clip(headers), head))
			// An opening line says little by itself.
			if p.last == head && len(inner) > 0 && inner[0].owner == p.owner {
				p.last, inner = inner[0].last, inner[1:]
			}
			pieces, run = append(append(pieces, p), inner...), nil
		case run != nil && !declares && run.owner == p.owner && s.size(span{run.first, p.last}) <= maxRun:
			run.last = p.last
		case declares:
			pieces, run = append(pieces, p), nil
		default:
			pieces, run = append(pieces, p), p
		}
	}
}

// signatureEnd returns the line that closes a function's parameters, which are best read together.
func (s *source) signatureEnd(function span) int {
	head := &s.lines[function.first]
	if !strings.HasSuffix(head.text, "(") {
		return function.first
	}
	for n := function.first + 1; n <= function.last && s.size(span{function.first, n}) <= maxSignature; n++ {
		if s.lines[n].isCode && s.lines[n].indent == head.indent {
			return n
		}
	}
	return function.first
}

// isTest reports whether the line starts, or marks, tests that stand beside the code, as in Rust.
func (s *source) isTest(head int) bool {
	return strings.Contains(s.lines[head].text, "#[cfg(test)]") || strings.Contains(s.lines[head-1].text, "#[cfg(test)]")
}

// statement returns the first statement within some lines, with the comment above it, and
// the line on which its code starts. That is 0 if there is none.
func (s *source) statement(within span) (statement span, head int) {
	head = within.first
	for head <= within.last && !s.lines[head].isCode {
		head++
	}
	if head > within.last {
		return span{}, 0
	}
	statement = span{head, head}
	for statement.first > within.first && s.lines[statement.first-1].isShown {
		statement.first--
	}
	for n := head + 1; n <= within.last; n++ {
		l := &s.lines[n]
		if !l.isCode {
			continue
		}
		ends := l.indent < s.lines[head].indent || l.indent == s.lines[head].indent && !continues(l.text[l.indent:])
		if ends && !l.inString {
			break
		}
		statement.last = n
	}
	return statement, head
}

// continues reports whether a line that is indented like a statement's first is still part of it.
func continues(text string) bool {
	return text == "end" || strings.IndexAny(text, ")]}{>") == 0
}

func (p *piece) readTerms() {
	p.terms = map[term]role{}
	note := func(name string, whole, word role) {
		t := termOf(name)
		p.terms[t] = max(p.terms[t], whole)
		for _, t := range wordsOf(name) {
			p.terms[t] = max(p.terms[t], word)
		}
	}
	for n := p.first; n <= p.last; n++ {
		l := &p.lines[n]
		for _, name := range l.names {
			note(name, max(l.role, used), wordOfName)
		}
		for _, name := range l.calls {
			note(name, called, wordOfName)
		}
		for _, word := range l.words {
			note(word, wordOfName, wordOfName)
		}
		switch declares := l.owner != nil && l.owner.Line == n; {
		case declares && l.owner.Kind == decl.Field:
			note(l.owner.Name, field, wordOfOwn)
		case declares:
			note(l.owner.Name, declared, wordOfOwn)
		case l.key != "":
			note(l.key, keyed, wordOfName)
		}
		l.names, l.calls, l.words = nil, nil, nil
	}
	if p.owner != nil {
		note(p.owner.Name, continuation, wordOfOwn)
		if built := p.builds(); built != "" {
			note(built, continuation, wordOfOwn)
		}
	}
	delete(p.terms, "")
}

// builds returns the type of which the piece's declaration is a constructor, if it is one.
func (p *piece) builds() string {
	if !isFunction(p.owner) {
		return ""
	}
	switch name := p.owner.Name; {
	case name == "__init__" || name == "constructor" || name == "new" || name == "default":
		if len(p.headers) > 0 && p.lines[p.headers[0]].owner != nil {
			return cmp.Or(p.owner.Receiver, p.lines[p.headers[0]].owner.Name)
		}
		return p.owner.Receiver
	case strings.HasPrefix(name, "New") && len(p.owner.Results) > 0:
		return strings.TrimPrefix(p.owner.Results[0], "*")
	}
	return ""
}

// shown returns the numbers of the lines that stand for the piece: its own, and those that say where it is.
func (p *piece) shown() []int {
	const outerHeaders = 2 // a type and its method
	var numbers []int
	for i, n := range p.headers {
		if i < outerHeaders || i == len(p.headers)-1 {
			numbers = append(numbers, n)
		}
	}
	for n := p.first; n <= p.last; n++ {
		numbers = append(numbers, n)
	}
	return slices.DeleteFunc(numbers, func(n int) bool { return !p.lines[n].isShown })
}
