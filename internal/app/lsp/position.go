package lsp

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"audit/detect"
)

// The protocol counts lines from 0, and characters in UTF-16 code units from 0.
// A [detect.Location] counts lines from 1, and columns in bytes from 1.

// apply returns a copy of text with the change made.
func apply(text []byte, change protocol.TextDocumentContentChangeEvent) []byte {
	switch c := change.(type) {
	case *protocol.TextDocumentContentChangeWholeDocument:
		return []byte(c.Text)
	case *protocol.TextDocumentContentChangePartial:
		start := offsetOf(text, c.Range.Start)
		end := max(start, offsetOf(text, c.Range.End))
		return slices.Concat(text[:start], []byte(c.Text), text[end:])
	}
	return text
}

// offsetOf takes a position beyond the end of its line, or of the text, for that end.
func offsetOf(text []byte, at protocol.Position) int {
	rest := text
	for range at.Line {
		end := bytes.IndexAny(rest, "\r\n")
		switch {
		case end < 0:
			return len(text)
		case bytes.HasPrefix(rest[end:], []byte("\r\n")):
			end++
		}
		rest = rest[end+1:]
	}
	start := len(text) - len(rest)
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	return start + offsetIn(string(rest), at.Character)
}

// offsetIn returns the offset in bytes of a character of the line.
func offsetIn(line string, character uint32) int {
	units := 0
	for offset, r := range line {
		if units >= int(character) {
			return offset
		}
		units += utf16.RuneLen(r)
	}
	return len(line)
}

// positionOf returns the position of a byte offset in the text of a line, which counts from 1.
func positionOf(text string, line, offset int) protocol.Position {
	units := 0
	for _, r := range text[:max(0, min(offset, len(text)))] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(max(0, line-1)), Character: uint32(units)}
}

// rangeOn returns the range between two byte offsets in the text of a line.
func rangeOn(text string, line, start, end int) protocol.Range {
	return protocol.Range{Start: positionOf(text, line, start), End: positionOf(text, line, end)}
}

// rangeOf returns a place's columns if it has them, and otherwise its lines without their indentation.
func (v *view) rangeOf(at detect.Location) protocol.Range {
	first, last := v.line(at.Path, at.StartLine), v.line(at.Path, max(at.StartLine, at.EndLine))
	start, end := len(indentOf(first)), len(strings.TrimRight(last, " \t"))
	if at.StartColumn > 0 && at.EndColumn > 0 {
		start, end = at.StartColumn-1, at.EndColumn-1
	}
	return protocol.Range{Start: positionOf(first, at.StartLine, start), End: positionOf(last, max(at.StartLine, at.EndLine), end)}
}

// narrowed returns the place of a word on the first line of a place, or else that line.
func (v *view) narrowed(at detect.Location, word string) detect.Location {
	at.EndLine, at.StartColumn, at.EndColumn = at.StartLine, 0, 0
	if offset := indexOfWord(v.line(at.Path, at.StartLine), word); offset >= 0 {
		at.StartColumn, at.EndColumn = offset+1, offset+1+len(word)
	}
	return at
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordAt returns the name that holds the byte at offset, or ends before it.
func wordAt(line string, offset int) string {
	start := len(strings.TrimRightFunc(line[:offset], isWordRune))
	end := len(line) - len(strings.TrimLeftFunc(line[offset:], isWordRune))
	return line[start:end]
}

// lastWord returns the name that a qualified one ends in, such as Dial for Client.Dial().
func lastWord(name string) string {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "("), "(")
	name = strings.TrimRightFunc(name, func(r rune) bool { return !isWordRune(r) })
	return wordAt(name, len(name))
}

// indexOfWord returns the first offset at which word is no part of a longer one, or -1.
func indexOfWord(text, word string) int {
	for from := 0; word != ""; from += len(word) {
		found := strings.Index(text[from:], word)
		if found < 0 {
			break
		}
		from += found
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(word):])
		if !isWordRune(before) && !isWordRune(after) {
			return from
		}
	}
	return -1
}
