// Package lex cuts source text into flat tokens, for every language that audit
// reads. It builds no tree and never fails: any bytes give some tokens, in time
// linear in their length, so it also suits fragments and broken files.
package lex

import (
	"bytes"

	"audit/internal/syntax"
)

// Kind is the class of a token.
type Kind uint8

// The kinds.
const (
	Ident Kind = iota + 1
	// Keyword is a word that the language reserves, unless it follows a dot.
	// Contextual words, such as Python's match or TypeScript's type, are Idents.
	Keyword
	Punct
	Number
	// String is a string, character, regular expression, heredoc body, or the text
	// between JSX or PHP tags. A JavaScript template is cut around its expressions,
	// into "`a${", x and "}b`"; other languages' interpolations stay inside the token.
	String
	// Directive is a whole preprocessor line of C, C++ or C#.
	Directive
	Comment
)

// Token is a range of the source.
type Token struct {
	Start, End int32 // byte offsets
	Line       int32 // of Start, from 1
	Code       Code  // zero unless the token is a Keyword or Punct
	Kind       Kind
	First      bool // no token but a comment precedes it on its line, or on one joined by a backslash
}

// Text returns the token's bytes.
func (t Token) Text(src []byte) []byte { return src[t.Start:t.End] }

// Is reports whether the token reads text.
func (t Token) Is(src []byte, text string) bool { return string(src[t.Start:t.End]) == text }

// Code names a keyword or a punctuation mark, alike in all languages. A mark of
// one character is that character, as in t.Code == '{'; see [CodeOf] for the rest.
// A ">" never joins another ">", so that type arguments close one by one.
type Code uint16

// CodeOf returns the code of a keyword or a mark.
func CodeOf(text string) Code {
	if len(text) == 1 {
		return Code(text[0])
	}
	h := uint32(2166136261)
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return Code(256 + h%65279)
}

// Append appends the tokens of src, without its comments, to dst. Pass the last
// result cut to [:0] to reuse its memory. Of a Vue or Svelte file it reads the
// script blocks. PHP with no "<?" in it is read as code.
func Append(dst []Token, lang syntax.Language, src []byte) []Token {
	return scan(dst, lang, src, false)
}

// AppendAll is [Append] with the comments left in.
func AppendAll(dst []Token, lang syntax.Language, src []byte) []Token {
	return scan(dst, lang, src, true)
}

// Comments returns only the comments of src.
func Comments(lang syntax.Language, src []byte) []Token {
	var comments []Token
	all := borrow(lang, src, true)
	defer all.Release()
	for _, t := range all.Tokens {
		if t.Kind == Comment {
			comments = append(comments, t)
		}
	}
	return comments
}

func scan(dst []Token, lang syntax.Language, src []byte, comments bool) []Token {
	src, lang = Scripts(lang, src)
	if !lang.IsCode() {
		return dst
	}
	if dst == nil {
		dst = make([]Token, 0, len(src)/bytesPerToken)
	}
	s := scanner{dialect: dialects[lang](), src: src, out: dst, base: len(dst), line: 1, first: true, comments: comments}
	i := 0
	switch {
	case lang == syntax.PHP && bytes.Contains(src, []byte("<?")):
		i = s.markup(0)
	case s.has(0, "#!") && !s.has(2, "["):
		i = s.comment(0, s.lineEnd(0))
	}
	s.run(i)
	return s.out
}

// scanner's methods take the offset at which to read, and return the next one.
type scanner struct {
	*dialect
	src      []byte
	out      []Token
	base     int // how many of out are the caller's
	line     int32
	first    bool
	comments bool

	frames    []frame   // what encloses this point in a template or in JSX
	heredocs  []heredoc // opened on this line
	noPattern int       // no regular expression ends before this offset
}

// run is the hot loop: it handles what all languages share, and leaves the rest to special.
func (s *scanner) run(i int) {
	src, class := s.src, &s.class
	for i < len(src) {
		c := src[i]
		switch class[c] {
		case space:
			i += 1 + leadingCopies(src[i+1:], c)
		case letter:
			i = s.word(i)
		case single:
			s.emit(Punct, Code(c), i, i+1)
			i++
		case newline:
			s.line++
			s.first = true
			if i++; len(s.heredocs) > 0 {
				i = s.heredocBodies(i)
			}
		case operator:
			i = s.operator(i)
		case digit:
			i = s.number(i)
		default:
			i = s.special(i)
		}
	}
}

func (s *scanner) emit(kind Kind, code Code, start, end int) {
	// Set in place: a literal is built on the stack in pieces and read back whole, which stalls the processor.
	s.out = append(s.out, Token{})
	t := &s.out[len(s.out)-1]
	t.Start, t.End, t.Line, t.Code, t.Kind, t.First = int32(start), int32(end), s.line, code, kind, s.first
	s.first = false
}

// span emits a token that may hold line ends.
func (s *scanner) span(kind Kind, start, end int) int {
	end = min(end, len(s.src))
	s.emit(kind, 0, start, end)
	s.line += int32(bytes.Count(s.src[start:end], []byte{'\n'}))
	return end
}

func (s *scanner) comment(start, end int) int {
	if s.comments {
		s.out = append(s.out, Token{int32(start), int32(end), s.line, 0, Comment, s.first})
	}
	if lines := bytes.Count(s.src[start:end], []byte{'\n'}); lines > 0 {
		s.line += int32(lines)
		s.first = true
	}
	return end
}

func (s *scanner) word(start int) int {
	end := s.wordEnd(start + 1 + leadingWordBytes(s.src[start+1:]))
	if end < len(s.src) && s.follower[s.src[end]] {
		if next := s.prefixed(s, start, end); next > 0 {
			return next
		}
	}
	if code := s.keyword(s.src[start:end]); code != 0 && !s.selects(start) {
		s.emit(Keyword, code, start, end)
	} else {
		s.emit(Ident, 0, start, end)
	}
	return end
}

func (s *scanner) wordEnd(i int) int {
	src, inWord := s.src, &s.inWord
	for i < len(src) && inWord[src[i]] {
		i++
	}
	return i
}

// selects reports whether a word at i names a member, as in promise.catch.
func (s *scanner) selects(i int) bool { return i > 1 && s.src[i-1] == '.' && s.src[i-2] != '.' }

func (s *scanner) operator(i int) int {
	c := s.src[i]
	if s.joins[s.at(i+1)] {
		for _, op := range s.operators[c] {
			if s.has(i, op.text) {
				s.emit(Punct, op.code, i, i+len(op.text))
				return i + len(op.text)
			}
		}
	}
	s.emit(Punct, Code(c), i, i+1)
	return i + 1
}

func (s *scanner) number(start int) int {
	hex := s.at(start+1)|0x20 == 'x'
	i := s.wordEnd(start + 1)
	for s.numberGoesOn(start, i, hex) {
		i = s.wordEnd(i + 1)
	}
	s.emit(Number, 0, start, i)
	return i
}

func (s *scanner) numberGoesOn(start, i int, hex bool) bool {
	next := s.at(i + 1)
	switch s.at(i) {
	case '.':
		return (isDigit(next) || s.bareDot && next != '.') && bytes.LastIndexByte(s.src[start:i], '.') < 0
	case '+', '-':
		exponent := s.src[i-1] | 0x20
		return isDigit(next) && (hex && exponent == 'p' || !hex && exponent == 'e')
	case '\'':
		return s.preprocessor && s.inWord[next]
	}
	return false
}

// at returns the byte at i, or zero outside the source.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.src)) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) has(i int, text string) bool {
	return i+len(text) <= len(s.src) && string(s.src[i:i+len(text)]) == text
}

func (s *scanner) lineEnd(i int) int {
	if n := bytes.IndexByte(s.src[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s.src)
}

// past returns the offset after the next occurrence of text, or the end of the source.
func (s *scanner) past(i int, text string) int {
	if n := bytes.Index(s.src[min(i, len(s.src)):], []byte(text)); n >= 0 {
		return i + n + len(text)
	}
	return len(s.src)
}

// repeats returns the offset after a run of c.
func (s *scanner) repeats(i int, c byte) int {
	for s.at(i) == c {
		i++
	}
	return i
}

// last returns the nth token from the end that is no comment, or the zero token.
func (s *scanner) last(n int) Token {
	for i := len(s.out) - 1; i >= s.base; i-- {
		if s.out[i].Kind == Comment {
			continue
		}
		if n--; n == 0 {
			return s.out[i]
		}
	}
	return Token{}
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c >= 0x80 }

func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }
