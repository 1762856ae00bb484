package product

import (
	"iter"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/pattern"
)

// Term is a name that a table's row, a list's item or a heading defines.
type Term struct {
	claim.Claim
	About string // what the entry says of it, as running text
}

// List is the terms of one column, of one run of items, or of the headings under one parent.
type List struct {
	Line  int
	Title string // of the column
	Terms []Term
}

type lists []*List

// Lists returns the page's lists of terms.
func Lists(page *claim.Page) []*List {
	return claim.Once(page, func(page *claim.Page) lists { return readLists(page.Document()) })
}

var termShape = pattern.Lazy(`^\$?([A-Za-z_](?:[\w.-]|\[\])*)(?:$|[:=] ?\S| = | \()`)

func readLists(doc *document.Document) lists {
	var all lists
	items, headings := map[int]*List{}, map[int]*List{} // the lists that are still open, by level
	add := func(open map[int]*List, b *document.Block) {
		for level := range open {
			if level > b.Level {
				delete(open, level)
			}
		}
		if open[b.Level] == nil {
			open[b.Level] = &List{Line: b.Line}
			all = append(all, open[b.Level])
		}
		if term, ok := leadingTerm(b.Inline, b.Kind == document.Heading); ok {
			open[b.Level].Terms = append(open[b.Level].Terms, term)
		}
	}
	for i := range doc.Blocks {
		switch b := &doc.Blocks[i]; {
		case len(b.Rows) > 1:
			all = append(all, columns(b)...)
		case b.Kind == document.Heading:
			clear(items)
			add(headings, b)
		case b.Kind == document.Paragraph && (b.Item || strings.HasPrefix(b.Text, "`")):
			add(items, b)
		}
	}
	return slices.DeleteFunc(all, func(list *List) bool { return len(list.Terms) == 0 })
}

// leadingTerm returns the name in the span that opens the text or, if bare is set, the name that is all of the text.
func leadingTerm(in document.Inline, bare bool) (Term, bool) {
	if len(in.Spans) > 0 && in.Spans[0].Offset == 0 {
		return termAt(in, 1, in.Spans[0].Text)
	}
	if !bare || strings.Contains(in.Text, " ") {
		return Term{}, false
	}
	return termAt(in, 0, in.Text)
}

func termAt(in document.Inline, offset int, text string) (Term, bool) {
	match := termShape().FindStringSubmatchIndex(text)
	if match == nil {
		return Term{}, false
	}
	return Term{Claim: ClaimAt(in, offset+match[2], text[match[2]:match[3]]), About: in.Text}, true
}

// ClaimAt returns the claim whose text stands at the offset.
func ClaimAt(in document.Inline, offset int, text string) claim.Claim {
	line, column := in.Place(offset)
	return claim.Claim{Line: line, Column: column, Text: text}
}

// columns returns a list for each of the table's first columns; later ones describe.
func columns(table *document.Block) []*List {
	const maxColumns = 3
	header := table.Rows[0]
	var found []*List
	for i := range min(len(header.Cells), maxColumns) {
		list := &List{Line: table.Line, Title: header.Cells[i].Plain()}
		for _, row := range table.Rows[1:] {
			if i >= len(row.Cells) {
				continue
			}
			for _, term := range cellTerms(row.Cells[i]) {
				term.About = RowText(header, row)
				list.Terms = append(list.Terms, term)
			}
		}
		found = append(found, list)
	}
	return found
}

// cellTerms returns the cell's name, or each of them in a cell such as "flag: `--port` toml: `port`".
func cellTerms(cell document.Inline) []Term {
	if term, ok := leadingTerm(cell, true); ok {
		return []Term{term}
	}
	var terms []Term
	end := 0
	for _, span := range cell.Spans {
		if len(strings.Fields(cell.Text[min(end, span.Offset):span.Offset])) > 1 {
			break // a sentence has begun
		}
		if term, ok := termAt(cell, span.Offset+1, span.Text); ok {
			terms = append(terms, term)
		}
		end = span.Offset + len(span.Text) + len("``")
	}
	return terms
}

// RowText reads a row as a sentence, in which a column of defaults says what it is.
func RowText(header, row document.Row) string {
	var text strings.Builder
	for i, cell := range row.Cells {
		if i < len(header.Cells) && strings.HasPrefix(strings.ToLower(header.Cells[i].Text), "default") && cell.Text != "" {
			text.WriteString("Default: ")
		}
		text.WriteString(strings.TrimSuffix(cell.Text, ".") + ". ")
	}
	return text.String()
}

type pageWords map[string]bool

// PageHas reports whether the name stands anywhere on the page, in any case convention.
func PageHas(page *claim.Page, name string) bool {
	words := claim.Once(page, func(page *claim.Page) pageWords {
		words := pageWords{}
		for text := range Texts(page.Document().Blocks) {
			for word := range source.Split(text.Text) {
				words[Fold(word)] = true
			}
		}
		return words
	})
	return !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !words[Fold(part)] })
}

// Texts yields all text of the blocks: prose, cells and code.
func Texts(blocks []document.Block) iter.Seq[document.Inline] {
	return func(yield func(document.Inline) bool) {
		for i := range blocks {
			b := &blocks[i]
			if len(b.Rows) == 0 && !yield(b.Inline) {
				return
			}
			for _, row := range b.Rows {
				for _, cell := range row.Cells {
					if !yield(cell) {
						return
					}
				}
			}
		}
	}
}

// Section returns the blocks from the heading above the line to the block that holds the line.
func Section(doc *document.Document, line int) []document.Block {
	start := 0
	if trail := doc.Trail(line); len(trail) > 0 {
		start = doc.At(trail[0].Line)
	}
	return doc.Blocks[start : doc.At(line)+1]
}

// OtherEdition is why the rules abstain where [SpeaksOfEdition].
var OtherEdition = &detect.Reason{
	Name: "other-edition",
	Doc:  "The section is about a paid edition of the program, whose source lies elsewhere.",
}

var editionName = pattern.Lazy(`(?i)([\w-]+)[ -](?:pro|enterprise|premium)\b`)

// SpeaksOfEdition reports whether the line's section, or the page's introduction, names an
// edition such as "Ship Pro" of a product whose name isOurs.
func SpeaksOfEdition(page *claim.Page, line int, isOurs func(name string) bool) bool {
	const introduction = 3 // blocks
	doc := page.Document()
	for text := range Texts(slices.Concat(doc.Blocks[:min(len(doc.Blocks), introduction)], Section(doc, line))) {
		for _, match := range editionName().FindAllStringSubmatch(text.Text, -1) {
			if isOurs(strings.ToLower(match[1])) {
				return true
			}
		}
	}
	return false
}
