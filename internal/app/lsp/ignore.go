package lsp

import (
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/syntax"
	"audit/internal/syntax/ignore"
)

// maxClimb is how far above a finding a comment may have to go, to get out of a docstring or a block comment.
const maxClimb = 100

// ignoreComment returns the insertion of a comment that silences the family on a line.
// It reports false if the file has no place for one that would.
func ignoreComment(f *index.File, family string, line int) (protocol.TextEdit, bool) {
	comment := commentIn(f, "audit:ignore "+family)
	if comment == "" {
		return protocol.TextEdit{}, false
	}
	for _, edit := range placesFor(f, comment, line) {
		edited := apply(f.Text(), &protocol.TextDocumentContentChangePartial{Range: edit.Range, Text: edit.NewText})
		moved := line + strings.Count(edit.NewText, "\n")
		covers := func(d ignore.Directive) bool {
			return slices.Contains(d.Families, family) && d.From <= moved && moved <= d.To
		}
		if slices.ContainsFunc(ignore.Find(f.Language, edited), covers) {
			return edit, true
		}
	}
	return protocol.TextEdit{}, false
}

func commentIn(f *index.File, text string) string {
	switch {
	case strings.EqualFold(path.Ext(f.Path), ".mdx"):
		return "{/* " + text + " */}"
	case f.Language == syntax.Markdown:
		return "<!-- " + text + " -->"
	case f.Language == syntax.ReStructuredText:
		return ".. " + text
	case f.Language == syntax.Python, f.Language == syntax.Ruby:
		return "# " + text
	case f.Language.IsCode(), f.Language == syntax.AsciiDoc:
		return "// " + text
	}
	return ""
}

// placesFor lists the insertions to try, the nearest first. None splits a paragraph, a table or a list.
func placesFor(f *index.File, comment string, line int) []protocol.TextEdit {
	above := func(line int, end string) protocol.TextEdit {
		text := f.Lines(line, line)
		return protocol.TextEdit{Range: rangeOn(text, line, 0, 0), NewText: indentOf(text) + comment + end}
	}
	var edits []protocol.TextEdit
	if f.Language.IsCode() {
		for at := line; at > max(0, line-maxClimb); at-- {
			edits = append(edits, above(at, "\n"))
		}
		return edits
	}
	doc := f.Document()
	at := doc.At(line)
	if at < 0 {
		return nil
	}
	switch b := &doc.Blocks[at]; {
	case f.Language == syntax.Markdown && b.Kind == document.Paragraph && (b.Level > 0 || b.Quoted):
		text := f.Lines(line, line)
		end := len(strings.TrimRight(text, ` \`)) // before a hard line break
		return []protocol.TextEdit{{Range: rangeOn(text, line, end, end), NewText: " " + comment}}
	case f.Language == syntax.ReStructuredText, strings.HasPrefix(comment, "{"):
		return []protocol.TextEdit{above(b.Line, "\n\n")}
	default:
		return []protocol.TextEdit{above(b.Line, "\n")}
	}
}
