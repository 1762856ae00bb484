// Package ignore finds the comments that silence findings, and the lines that each covers.
package ignore

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/document/formats"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

const marker = "audit:ignore"

// hasMarker is [bytes.Contains] at three times the speed, as every file is searched. It looks in eight
// places at once for the marker's ":i", which code seldom has.
func hasMarker(text []byte) bool {
	const eachByte, colonAt = 0x0101010101010101, len("audit")
	for at := 0; at+len(":ignore") <= len(text); at += 8 {
		if at+9 <= len(text) {
			nine := text[at : at+9]
			differs := (binary.LittleEndian.Uint64(nine) ^ ':'*eachByte) | (binary.LittleEndian.Uint64(nine[1:]) ^ 'i'*eachByte)
			if hasZeroByte := (differs-eachByte)&^differs&(0x80*eachByte) != 0; !hasZeroByte {
				continue
			}
		}
		if bytes.Contains(text[max(0, at-colonAt):min(len(text), at+8+len(marker))], []byte(marker)) {
			return true
		}
	}
	return false
}

// Directive is one such comment. It covers the findings that start on the lines From to To.
type Directive struct {
	Families       []string
	Reason         string
	Line, From, To int
}

// Find returns the directives in text. The marker counts only at the start of a
// real comment, so a string or a fence that shows one silences nothing.
func Find(lang syntax.Language, text []byte) []Directive {
	switch {
	case !hasMarker(text):
		return nil
	case lang.IsDocument():
		return inDocument(lang, text)
	}
	return inCode(lex.AppendAll(nil, lang, text), text)
}

func parse(comment string, line int) (Directive, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(comment, "/*#! \t\n"), marker)
	words := append(strings.Fields(strings.TrimSuffix(strings.TrimSpace(rest), "*/")), "")
	return Directive{
		Families: strings.Split(strings.ToLower(strings.TrimSuffix(words[0], ":")), ","),
		Reason:   strings.Trim(strings.Join(words[1:], " "), " -"),
		Line:     line, From: line, To: line,
	}, ok
}

func inDocument(lang syntax.Language, text []byte) (directives []Directive) {
	doc, _ := formats.Parse(lang, text) // a document past the limits has no findings
	for _, comment := range doc.Comments {
		d, ok := parse(comment.Text, comment.Line)
		if !ok {
			continue
		}
		at := doc.At(comment.Line)
		if at < 0 || doc.Blocks[at].EndLine < comment.Line || strings.HasPrefix(doc.Blocks[at].Text, "{/") {
			at++
		}
		if at < len(doc.Blocks) {
			d.From, d.To = min(d.From, doc.Blocks[at].Line), listEnd(doc.Blocks[at:], comment.EndLine)
		}
		directives = append(directives, d)
	}
	return directives
}

// listEnd returns the last line of the first block or, if a list opens after the comment, of that list.
func listEnd(blocks []document.Block, comment int) int {
	last, opensList := 0, blocks[0].Item && blocks[0].Line > comment
	for opensList && last+1 < len(blocks) && blocks[last+1].Kind != document.Heading && blocks[last+1].Level >= blocks[0].Level {
		last++
	}
	return blocks[last].EndLine
}

func inCode(tokens []lex.Token, text []byte) (directives []Directive) {
	for i, t := range tokens {
		if t.Kind != lex.Comment {
			continue
		}
		d, ok := parse(string(t.Text(text)), int(t.Line))
		if !ok {
			continue
		}
		first := i + slices.IndexFunc(tokens[i:], func(t lex.Token) bool { return t.Kind != lex.Comment })
		for before := i - 1; before >= 0 && tokens[before].Line == t.Line; before-- {
			first = before // it ends a line of code, and covers what that line opens
		}
		if first >= 0 && tokens[first].Kind != lex.Comment {
			d.From, d.To = min(d.From, int(tokens[first].Line)), blockEnd(tokens[first:], text)
		}
		if i == 0 {
			d.From = 1 // for findings about the whole file
		}
		directives = append(directives, d)
	}
	return directives
}

// blockEnd returns the last line of the block that the first token opens: all up to
// the next statement that is indented no deeper and stands outside its brackets.
func blockEnd(tokens []lex.Token, text []byte) int {
	column := func(t lex.Token) int { return int(t.Start) - bytes.LastIndexByte(text[:t.Start], '\n') }
	indent, depth, last := column(tokens[0]), 0, tokens[0]
	annotation := isAnnotation(tokens[0])
	for _, t := range tokens {
		if t.Kind == lex.Comment {
			continue
		}
		if t.First && t != tokens[0] && depth <= 0 && t.Code != '{' && column(t) <= indent {
			if !annotation {
				break
			}
			annotation = isAnnotation(t)
		}
		switch last = t; t.Code {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
	}
	return int(last.Line)
}

// isAnnotation reports whether a line that starts with t belongs to the declaration below it.
func isAnnotation(t lex.Token) bool { return t.Code == '@' || t.Code == '#' || t.Code == '[' }
