// Package notebook reads a Jupyter notebook's Markdown and code cells as one page, and
// leaves their outputs out. All places are those in the JSON file.
package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"audit/internal/document"
	"audit/internal/document/markdown"
	"audit/internal/pattern"
)

// Parse reads a notebook of version 4.
func Parse(content []byte) (document.Document, error) {
	var head struct {
		Format   int `json:"nbformat"`
		Metadata struct {
			Kernel   struct{ Language string } `json:"kernelspec"`
			Language struct{ Name string }     `json:"language_info"`
		}
	}
	// This also refuses the depth of nesting that would exhaust hujson's stack.
	if err := json.Unmarshal(content, &head); err != nil {
		return document.Document{}, fmt.Errorf("not a notebook's JSON: %w", err)
	}
	const oldest = 4
	if head.Format > 0 && head.Format < oldest {
		return document.Document{}, fmt.Errorf("a notebook of version %d; save it again with Jupyter", head.Format)
	}
	root, err := hujson.Parse(content)
	if err != nil {
		return document.Document{}, err
	}
	r := reader{content: content, line: 1}
	r.lang = strings.ToLower(cmp.Or(head.Metadata.Kernel.Language, head.Metadata.Language.Name, "python"))
	for i, cell := range elements(root.Find("/cells")) {
		if err := r.cell(cell, i+1); err != nil {
			return document.Document{}, fmt.Errorf("cell %d: %w", i+1, err)
		}
	}
	r.doc.Sort()
	return r.doc, nil
}

// elements returns those of an array, or else the value alone.
func elements(v *hujson.Value) []hujson.Value {
	if v == nil {
		return nil
	}
	if array, ok := v.Value.(*hujson.Array); ok {
		return array.Elements
	}
	return []hujson.Value{*v}
}

type reader struct {
	content []byte
	lang    string
	doc     document.Document

	offset, line, lineStart int // how far the content has been counted
}

// place returns where an offset stands. Offsets come in order.
func (r *reader) place(offset int) (line, column int) {
	for ; r.offset < offset; r.offset++ {
		if r.content[r.offset] == '\n' {
			r.line, r.lineStart = r.line+1, r.offset+1
		}
	}
	return r.line, offset - r.lineStart + 1
}

var escape = pattern.Lazy(`(?:\\u[[:xdigit:]]{4})+|\\r\\n|\\.`)

// source returns a cell's text, with a mark after each of JSON's escapes.
func (r *reader) source(cell hujson.Value) document.Inline {
	var w document.Writer
	for _, v := range elements(cell.Find("/source")) {
		literal, ok := v.Value.(hujson.Literal)
		if !ok || literal.Kind() != '"' {
			continue
		}
		line, column := r.place(v.StartOffset + 1)
		raw, done := string(literal[1:len(literal)-1]), 0
		for _, at := range escape().FindAllStringIndex(raw, -1) {
			meant := hujson.Literal(`"` + raw[at[0]:at[1]] + `"`).String()
			w.Write(raw[done:at[0]]+strings.TrimPrefix(meant, "\r"), line, column+done)
			done = at[1]
		}
		if done < len(raw) {
			w.Write(raw[done:], line, column+done)
		}
	}
	return w.Inline()
}

func (r *reader) cell(cell hujson.Value, number int) error {
	source, kind := r.source(cell), cell.Find("/cell_type")
	if strings.TrimSpace(source.Text) == "" || kind == nil {
		return nil
	}
	part := document.Part{Name: fmt.Sprintf("cell %d", number)}
	part.Line, _ = source.Place(0)
	part.EndLine, _ = source.Place(len(source.Text) - 1)
	r.doc.Parts = append(r.doc.Parts, part)
	switch literal, _ := kind.Value.(hujson.Literal); literal.String() {
	case "markdown":
		inner, err := markdown.Parse([]byte(source.Text))
		r.doc.Embed(inner, source)
		return err
	case "code":
		r.code(source.Split(), part)
	}
	return nil
}

// code adds a code cell without IPython's magics, which are not of its language.
func (r *reader) code(lines []document.Line, part document.Part) {
	lang := r.lang
	if magic, ok := strings.CutPrefix(lines[0].Text, "%%"); ok {
		magic, _, _ = strings.Cut(magic, " ")
		if magic != "time" && magic != "timeit" && magic != "capture" {
			lang = magic
		}
	}
	isCommand := func(l document.Line) bool {
		return strings.HasPrefix(l.Text, "!") || strings.HasPrefix(l.Text, "%pip ")
	}
	onlyCommands := true
	for _, line := range lines {
		onlyCommands = onlyCommands && (line.Blank() || line.Text[0] == '#' || isCommand(line))
	}
	for i, line := range lines {
		switch {
		case onlyCommands && isCommand(line):
			lang, lines[i].Inline = "shell", line.From(1)
		case lang == "python" && isCommand(line), strings.HasPrefix(line.Text, "%") && (line.Indent == 0 || i == 0):
			lines[i].Inline = line.Slice(0, 0)
		case strings.HasPrefix(line.Text, "# audit:"):
			r.doc.Comments = append(r.doc.Comments, document.Comment{Text: line.Text, Line: line.Number(), EndLine: line.Number()})
		}
	}
	r.doc.Blocks = append(r.doc.Blocks, document.Block{
		Kind: document.Code, Fenced: true, Lang: lang, Info: lang,
		Line: part.Line, EndLine: part.EndLine, Inline: document.Verbatim(lines),
	})
}
