// Package document is the one model of every format that audit reads as prose. A
// format yields a flat list of blocks with their places, and the links, anchors,
// references and includes in them. The model knows no programming language.
package document

import (
	"errors"
	"iter"
	"sort"
	"strings"
)

// ErrLimit is wrapped in the error for a document that is nested too deeply to parse.
var ErrLimit = errors.New("past the parser's limits")

// MaxDepth is how deeply lists, quotes and directives may nest, in any format.
const MaxDepth = 100

// Document is one page. Lines count from 1, and so do columns, in bytes of the
// decoded line; a column of 0 is unknown.
type Document struct {
	// Meta holds the front matter's scalars, and MetaLists its lists of scalars. A nested
	// key is joined with dots. Meta is not nil if the page has front matter.
	Meta      map[string]string
	MetaLists map[string][]string `cbor:",omitempty"`

	Blocks   []Block // the leaves, in order, whichever list or quote holds them
	Links    []Link
	Anchors  []string // HTML ids and names, and {#id} attributes outside headings
	Comments []Comment

	References []Reference `cbor:",omitempty"`
	Includes   []Include   `cbor:",omitempty"`
	Signatures []Signature `cbor:",omitempty"`
	Labels     []Label     `cbor:",omitempty"`

	NearHeadings []NearHeading `cbor:",omitempty"`
	Generated    []Generated   `cbor:",omitempty"`
	Parts        []Part        `cbor:",omitempty"` // in order
}

// MetaValues returns what the front matter gives for the key, be it one value or a list.
func (d *Document) MetaValues(key string) []string {
	if value := d.Meta[key]; value != "" {
		return []string{value}
	}
	return d.MetaLists[key]
}

// Kind is the sort of a [Block].
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Code // fenced or indented
	Table
	HTML
)

// Block is one leaf of a document.
type Block struct {
	Kind          Kind
	Line, EndLine int // a fence's markers included
	Inline            // for Code and HTML, Text is the source and there are no spans

	Level  int  `cbor:",omitempty"` // of a heading; of any other block, how many lists enclose it
	Item   bool `cbor:",omitempty"` // it opens a list item
	Quoted bool `cbor:",omitempty"`

	// Label names the tabs, admonitions and details that the block stands in, the outermost
	// first, and then its own title, with " / " between: "warning Old way / app.py".
	Label string `cbor:",omitempty"`

	ID     string `cbor:",omitempty"` // a heading's explicit id, in any generator's spelling
	Source string `cbor:",omitempty"` // a Markdown heading as written, id and all, if that is not its Text
	Fenced bool   `cbor:",omitempty"` // it is marked as code, and not merely indented
	Lang   string `cbor:",omitempty"` // a fence's label in lower case, without attributes
	Info   string `cbor:",omitempty"` // all that follows the opening marker

	// Rows are those of a table, of which the first is the header. An HTML block has one for
	// each <tr>, and one of a single cell for any other stretch of text that holds <code>.
	Rows []Row `cbor:",omitempty"`
}

// TextLine returns the line that holds the byte at offset in the block's Text.
func (b *Block) TextLine(offset int) int {
	if line, _ := b.Place(offset); line > 0 {
		return line
	}
	line := b.Line + strings.Count(b.Text[:offset], "\n")
	if b.Fenced {
		line++
	}
	return line
}

// Inline is running text. Markup is gone, except that code keeps one backtick on
// each side and struck-out text its tildes. Line breaks stay where they were.
type Inline struct {
	Text  string
	Spans []Span `cbor:",omitempty"`
	Marks []Mark `cbor:",omitempty"` // see [Inline.Place]
}

// Plain returns the text on one line and without backticks.
func (in Inline) Plain() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(in.Text, "`", "")), " ")
}

// Span is a piece of code in running text.
type Span struct {
	Text   string
	Line   int
	Column int  // of the first byte of Text
	Offset int  // of its opening backtick in the enclosing Text
	Linked bool `cbor:",omitempty"` // it is the text of a link to another site

	// Role is the markup's word for what the span names, such as "meth", "envvar" or a
	// project's own "setting". Referenced says that a [Reference] to a symbol stands for it.
	Role       string `cbor:",omitempty"`
	Referenced bool   `cbor:",omitempty"`
}

// Row is one row of a table.
type Row struct {
	Line  int
	Cells []Inline
}

// LinkKind says how a [Link] was written.
type LinkKind uint8

// The kinds of link. A use of a reference that is defined is no link: its definition is.
const (
	Direct     LinkKind = iota // [text](target)
	Image                      // ![text](target)
	Definition                 // [label]: target
	Tag                        // an href or src attribute
	Undefined                  // [text][label] with no definition; the label is the Target
)

// Link is a reference to a page, file or anchor.
type Link struct {
	Kind   LinkKind
	Target string // as written
	Text   string `cbor:",omitempty"` // what the reader sees, as in [Inline]; of a definition, its label
	Line   int    // on which the target stands
	Column int
	Unused bool `cbor:",omitempty"` // a definition to which nothing refers

	// Component names the tag of the attribute, if HTML gives that no such attribute.
	Component string `cbor:",omitempty"`
}

// Comment is a remark in the markup that the reader does not see, without its markers.
type Comment struct {
	Text          string
	Line, EndLine int
}

// Section is a heading and all up to the next one that splits the document.
type Section struct {
	Heading       *Block  // nil for what comes before the first heading
	Blocks        []Block // the heading included
	Line, EndLine int
}

// Title returns the heading's text, if there is one.
func (s Section) Title() string {
	if s.Heading == nil {
		return ""
	}
	return s.Heading.Plain()
}

// Sections splits the document at each heading of the given level or a higher one.
func (d *Document) Sections(level int) []Section {
	var sections []Section
	for start, end := 0, 1; start < len(d.Blocks); start, end = end, end+1 {
		for end < len(d.Blocks) && !d.Blocks[end].splits(level) {
			end++
		}
		s := Section{Blocks: d.Blocks[start:end], Line: d.Blocks[start].Line, EndLine: d.Blocks[end-1].EndLine}
		if d.Blocks[start].splits(level) {
			s.Heading = &d.Blocks[start]
		}
		sections = append(sections, s)
	}
	return sections
}

func (b *Block) splits(level int) bool { return b.Kind == Heading && b.Level <= level }

// At returns the position in Blocks of the last block that starts on or before the line, or -1.
func (d *Document) At(line int) int {
	return sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].Line > line }) - 1
}

// Trail returns the headings under which the line stands, the nearest first.
func (d *Document) Trail(line int) []*Block {
	var trail []*Block
	for i, level := d.At(line), 6; i >= 0 && level > 0; i-- {
		if b := &d.Blocks[i]; b.splits(level) {
			trail, level = append(trail, b), b.Level-1
		}
	}
	return trail
}

// Inlines yields the block's running text: its own, or that of each cell.
func (b *Block) Inlines() iter.Seq[Inline] {
	return func(yield func(Inline) bool) {
		if b.Kind == Paragraph || b.Kind == Heading {
			yield(b.Inline)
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
