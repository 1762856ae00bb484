package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// This file flattens the protocol's unions. A position counts lines from 0, and characters in UTF-16 code units.

func compare(a, b protocol.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character))
}

// fileOf returns the file that a URI names, or else the URI.
func fileOf(u uri.URI) string {
	if !u.IsFile() {
		return u.String()
	}
	return u.FsPath()
}

func locationsOf(result protocol.DefinitionResult) (locations []protocol.Location) {
	switch r := result.(type) {
	case *protocol.Location:
		return []protocol.Location{*r}
	case protocol.LocationSlice:
		return r
	case protocol.DefinitionLinkSlice:
		for _, link := range r {
			locations = append(locations, protocol.Location{URI: link.TargetURI, Range: link.TargetSelectionRange})
		}
	}
	return locations
}

// textOf reads a hover's contents or a diagnostic's message.
func textOf(markup any) string {
	switch m := markup.(type) {
	case protocol.String:
		return string(m)
	case *protocol.MarkupContent:
		return m.Value
	case *protocol.MarkedStringWithLanguage: //nolint:staticcheck // older servers send it
		return m.Value
	case protocol.MarkedStringSlice:
		var parts []string
		for _, part := range m {
			parts = append(parts, textOf(part))
		}
		return strings.Join(parts, "\n")
	}
	return ""
}

func describe(kind protocol.SymbolKind, name string) string {
	kinds := strings.Fields("symbol file module namespace package class method property field constructor enum interface function " +
		"variable constant string number boolean array object key null member struct event operator parameter")
	if int(kind) >= len(kinds) {
		kind = 0
	}
	return kinds[kind] + " " + name
}

// editsByFile returns the edits under the absolute names of their files.
func editsByFile(w protocol.WorkspaceEdit) (map[string][]protocol.TextEdit, error) {
	edits := map[string][]protocol.TextEdit{}
	for _, change := range w.DocumentChanges {
		document, ok := change.(*protocol.TextDocumentEdit)
		if !ok {
			return nil, errors.New("this rename would create, move or delete files, which lsp_rename does not do")
		}
		file := fileOf(document.TextDocument.URI)
		for _, element := range document.Edits {
			switch e := element.(type) {
			case *protocol.TextEdit:
				edits[file] = append(edits[file], *e)
			case *protocol.AnnotatedTextEdit:
				edits[file] = append(edits[file], e.TextEdit)
			default:
				return nil, fmt.Errorf("the language server's edit of %s is not plain text", file)
			}
		}
	}
	if len(edits) == 0 {
		for u, changes := range w.Changes {
			edits[fileOf(u)] = changes
		}
	}
	return edits, nil
}

// apply makes a server's edits, whose positions all refer to the text as it is.
func apply(text string, edits []protocol.TextEdit) (string, error) {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	offset := func(p protocol.Position) int {
		if int(p.Line) >= len(starts) {
			return -1
		}
		return starts[p.Line] + byteColumn(text[starts[p.Line]:], int(p.Character))
	}
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int { return compare(a.Range.Start, b.Range.Start) })
	var out strings.Builder
	at := 0
	for _, e := range edits {
		start, end := offset(e.Range.Start), offset(e.Range.End)
		if start < at || end < start {
			return "", errors.New("the language server's edits do not fit the file; try again")
		}
		out.WriteString(text[at:start] + e.NewText)
		at = end
	}
	return out.String() + text[at:], nil
}

// byteColumn converts a count of UTF-16 code units in the first line of text.
func byteColumn(text string, units int) int {
	for i, r := range text {
		if units <= 0 || r == '\n' {
			return i
		}
		units -= utf16.RuneLen(r)
	}
	return len(text)
}
