package docsync

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

// maxSections bounds alignment, which weighs every section against every other.
const maxSections = 3000

// section is what survives translation of the text from one heading, of any
// level, to the next.
type section struct {
	Level         int // 0 before the first heading
	Line, EndLine int
	Title, ID     string
	Shape         string // a letter for each block
	Digest        string // of the text without its white space
	Names, Links  []term
	Numbers       []figure
	Statements    int  // sentences, and names that follow another in a list
	Worded        bool // some code span is in a human language
	Examples      []example
	Tables        []table
}

// term is a word or link that a translation should keep.
type term struct {
	_    struct{} `cbor:",toarray"`
	Text string
	Line int
}

// figure is a number in prose.
type figure struct {
	Term  term
	Block int // which of the section's blocks it is in
}

func at(line int, text string) term { return term{Text: text, Line: line} }

func (t term) isCoined() bool { return isCoined(t.Text) }

var sectionsFact = index.Fact[[]section]{Name: "doc-sync", Compute: readSections}

func readSections(f *index.File) ([]section, error) {
	doc := f.Document()
	parts := doc.Sections(6)
	if len(parts) > maxSections {
		return nil, fmt.Errorf("%w: more than %d headings", index.ErrSkip, maxSections)
	}
	sections := make([]section, len(parts))
	for i, part := range parts {
		s := &sections[i]
		s.Line, s.EndLine, s.Title = part.Line, part.EndLine, part.Title()
		if part.Heading != nil {
			s.Level, s.ID = part.Heading.Level, part.Heading.ID
		}
		if m := customID().FindStringSubmatch(s.Title); m != nil {
			s.Title, s.ID = m[1], m[2]
		}
		s.Digest = detect.Digest(squeeze(rules().ReplaceAllString(f.Lines(s.Line, s.EndLine), "-")))
		for j := range part.Blocks {
			s.read(&part.Blocks[j])
		}
		if isContents(part.Blocks, doc.Links) {
			s.Names = nil // they belong to other sections, with which this one would be aligned
		}
	}
	for _, link := range doc.Links {
		i := sort.Search(len(sections), func(i int) bool { return sections[i].Line > link.Line }) - 1
		if i >= 0 && link.Kind == document.Direct && !strings.HasPrefix(link.Target, "#") {
			sections[i].Links = append(sections[i].Links, at(link.Line, link.Target))
		}
	}
	return sections, nil
}

// isContents reports whether each block is an item that links to a place on its own page.
func isContents(blocks []document.Block, links []document.Link) bool {
	for _, b := range blocks {
		if b.Kind == document.Heading {
			continue
		}
		leadsInward := func(link document.Link) bool { return link.Line == b.Line && strings.HasPrefix(link.Target, "#") }
		if !b.Item || !slices.ContainsFunc(links, leadsInward) {
			return false
		}
	}
	return len(blocks) > 1
}

var (
	rules     = pattern.Lazy(`---+`) // a formatter stretches those in tables
	statement = pattern.Lazy("[。！？]|[.!?](?:\\s|$)|`[ ,、，/]*(?:and|or|[和或与及])? ?`")
	customID  = pattern.Lazy(`^(.*?) *%\{#(.*)\}%$`)
	// Dates, decades, and numbers with a letter for thousands, are written differently in each language.
	localNumber = pattern.Lazy(`\d[kKwWM]$|^\d{3}0s$|^\d{4}-\d\d?-|^\d\d?[.-]\d\d?[.-]\d{4}$`)
	// A number in prose, with any separators, and the sign that makes it a date or multiplies it.
	proseNumber = pattern.Lazy(`[\w./:=#@-]*\d(?:[,.\x{a0}\x{202f}]\d|[\w/:-])*(\s?[万萬亿億千百만천年月日년월일])?`)
)

func (s *section) read(b *document.Block) {
	for text := range b.Inlines() {
		s.Names = append(s.Names, namesIn(text)...)
		s.Statements += len(statement().FindAllStringIndex(text.Text, -1))
		s.Worded = s.Worded || slices.ContainsFunc(text.Spans, func(span document.Span) bool { return isForeign(span.Text) })
	}
	switch {
	case b.Kind == document.Code:
		s.Shape += "c"
		s.Examples = append(s.Examples, readExample(b))
	case b.Kind == document.Table:
		s.Shape += "t"
		s.Tables = append(s.Tables, readTable(b))
	case b.Kind == document.HTML:
		s.Shape += "h"
	case b.Kind == document.Paragraph && strings.TrimSpace(b.Text) != "":
		s.Shape += map[bool]string{false: "p", true: "i"}[b.Item]
		s.readNumbers(b)
	}
}

// namesIn returns the words in code spans, apart from those that are translated or quoted.
func namesIn(text document.Inline) (names []term) {
	for _, span := range text.Spans {
		wording := isForeign(span.Text) || plainWords().MatchString(span.Text)
		for _, word := range words(quoted().ReplaceAllString(span.Text, " ")) {
			if !isNumber(word) && len(word) > 1 && (isCoined(word) || !wording) && !isStandIn(word) {
				names = append(names, at(span.Line, strings.Trim(word, "_")))
			}
		}
	}
	return names
}

var (
	quoted     = pattern.Lazy(`"[^"]*"|'[^']*'|\w+://\S+|<[a-z-]+>`)
	plainWords = pattern.Lazy(`^[A-Za-z]+([ |]+[A-Za-z]+)+$|(?:\b[a-z]+ ){3}[a-z]+\b`)
)

func (s *section) readNumbers(b *document.Block) {
	if !strings.ContainsAny(b.Text, "0123456789") {
		return
	}
	line := b.Line
	for text := range strings.Lines(b.Text) {
		for _, match := range proseNumber().FindAllStringSubmatch(text, -1) {
			if isNumber(match[0]) && match[1] == "" && !strings.ContainsAny(match[0], "/:") && !localNumber().MatchString(match[0]) {
				s.Numbers = append(s.Numbers, figure{at(line, match[0]), len(s.Shape)})
			}
		}
		line++
	}
}

// merge returns consecutive sections as one, under the heading of the first.
func merge(sections []section) *section {
	if len(sections) == 0 {
		return &section{Line: 1, EndLine: 1}
	}
	first := sections[0]
	all := &section{Level: first.Level, Line: first.Line, Title: first.Title, ID: first.ID}
	var shapes, digests []string
	for _, s := range sections {
		all.Statements += s.Statements
		all.EndLine, all.Worded = s.EndLine, all.Worded || s.Worded
		shapes, digests = append(shapes, s.Shape), append(digests, s.Digest)
		all.Names, all.Numbers, all.Links = append(all.Names, s.Names...), append(all.Numbers, s.Numbers...), append(all.Links, s.Links...)
		all.Examples, all.Tables = append(all.Examples, s.Examples...), append(all.Tables, s.Tables...)
	}
	all.Shape, all.Digest = strings.Join(shapes, ""), detect.Digest(digests...)
	return all
}

// code returns the names in the section's spans, examples and table keys.
func (s *section) code() []term {
	terms := append([]term(nil), s.Names...)
	for _, e := range s.Examples {
		terms = append(terms, e.Words...)
	}
	for _, t := range s.Tables {
		for _, r := range t.Rows {
			if r.Key != "" {
				terms = append(terms, at(r.Line, r.Key))
			}
		}
	}
	return terms
}
