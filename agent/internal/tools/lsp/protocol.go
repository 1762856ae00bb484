package lsp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
)

// position counts lines from 0, and characters in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (p position) compare(other position) int {
	return cmp.Or(p.Line-other.Line, p.Character-other.Character)
}

type extent struct{ Start, End position }

type uri string

func uriOf(file string) uri {
	return uri((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String())
}

func (u uri) file() string {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Scheme != "file" {
		return string(u)
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(parsed.Path)
}

type location struct {
	URI   uri
	Range extent
}

type document struct {
	URI      uri     `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

// params holds the fields of every message about a document.
type params struct {
	Document document        `json:"textDocument"`
	Position *position       `json:"position,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
	NewName  string          `json:"newName,omitempty"`
	Changes  []content       `json:"contentChanges,omitempty"`
}

type content struct {
	Text string `json:"text"`
}

type fileEvent struct {
	URI  uri `json:"uri"`
	Type int `json:"type"`
}

const (
	created = iota + 1
	changed
	deleted
)

type diagnostic struct {
	Range    extent
	Severity int
	Message  string
}

// symbol is a DocumentSymbol or a SymbolInformation.
type symbol struct {
	Name, Detail   string
	Kind           int
	Location       location
	SelectionRange extent
	Children       []symbol
}

func (s symbol) String() string {
	kinds := strings.Fields("symbol file module namespace package class method property field constructor enum interface function " +
		"variable constant string number boolean array object key null member struct event operator parameter")
	if s.Kind < 0 || s.Kind >= len(kinds) {
		s.Kind = 0
	}
	return strings.TrimSpace(kinds[s.Kind] + " " + s.Name + " " + s.Detail)
}

// list decodes the protocol's "T, T[] or null".
type list[T any] []T

func (l *list[T]) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case 'n':
		return nil
	case '[':
	default:
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	return json.Unmarshal(raw, (*[]T)(l))
}

// markup decodes a string, or an object with a value.
type markup struct{ Value string }

func (m *markup) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, &m.Value)
	}
	return json.Unmarshal(raw, (*struct{ Value string })(m))
}

type textEdit struct {
	Range   extent
	NewText string
}

type workspaceEdit struct {
	Changes         map[uri][]textEdit
	DocumentChanges []struct {
		Kind         string
		TextDocument document
		Edits        []textEdit
	}
}

// byFile returns the edits under the absolute names of their files.
func (w workspaceEdit) byFile() (map[string][]textEdit, error) {
	edits := map[string][]textEdit{}
	for _, change := range w.DocumentChanges {
		if change.Kind != "" {
			return nil, fmt.Errorf("this rename would %s files, which lsp_rename does not do", change.Kind)
		}
		file := change.TextDocument.URI.file()
		edits[file] = append(edits[file], change.Edits...)
	}
	if len(edits) == 0 {
		for u, changes := range w.Changes {
			edits[u.file()] = changes
		}
	}
	return edits, nil
}

// apply makes a server's edits, whose positions all refer to the text as it is.
func apply(text string, edits []textEdit) (string, error) {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	offset := func(p position) int {
		if p.Line < 0 || p.Line >= len(starts) {
			return -1
		}
		return starts[p.Line] + byteColumn(text[starts[p.Line]:], p.Character)
	}
	slices.SortStableFunc(edits, func(a, b textEdit) int { return a.Range.Start.compare(b.Range.Start) })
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
