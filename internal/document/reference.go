package document

import (
	"strconv"
	"strings"
)

// ReferenceKind says what a [Reference] names.
type ReferenceKind uint8

// The kinds of reference.
const (
	ToSymbol ReferenceKind = iota // a declaration in the code, as with :func: or {@link}
	ToLabel                       // a label on any page of the manual, as with :ref: or <<id>>
	ToPage                        // a page, as with :doc:, a toctree entry or Hugo's relref
)

// Reference names something through the markup's own syntax, which a generator resolves.
type Reference struct {
	Kind   ReferenceKind
	Role   string // the markup's word, without Python's domain: "meth", "autoclass", "toctree", "relref", "xref", ":::"
	Target string // without its title, or a leading ~
	Module string `cbor:",omitempty"` // the module in force, as after currentmodule
	Class  string `cbor:",omitempty"` // the class whose directive encloses it

	Line, Column int // of Target
}

// Include takes in another file, or a part of one.
type Include struct {
	Syntax string // the markup's word or sign: "literalinclude", "--8<--", "<<<", "#include", "@"; empty for a plugin's own
	Target string // the path as written, without its region or lines
	Region string `cbor:",omitempty"` // a tag, anchor or object in the file
	Last   int    `cbor:",omitempty"` // the highest line of the file that it asks for
	Code   bool   `cbor:",omitempty"` // it is shown as code rather than read as part of the page

	Optional bool `cbor:",omitempty"` // the file is allowed to be missing

	Line, Column int // of Target
}

// Signature is a declaration that a directive spells out, as with ".. function::".
type Signature struct {
	Role   string // "function", "method", "class", "attribute" and their kin
	Text   string // on one line
	Module string `cbor:",omitempty"`
	Class  string `cbor:",omitempty"`
	Params []Span `cbor:",omitempty"` // the names that its :param: fields describe

	Line, Column int
}

// Label is a name that a page defines for a [Reference] of the kind [ToLabel], as
// ".. _name:", "(name)=" and "[[name]]" do. It is among the page's Anchors too.
type Label struct {
	Name string // as written; Sphinx compares labels in lower case
	Line int
}

// NearHeadingKind says how a [NearHeading] was written.
type NearHeadingKind uint8

// The kinds of near heading.
const (
	HTMLHeading  NearHeadingKind = iota // <h2>Text</h2>
	TightHeading                        // ##Text, which Python-Markdown takes for a heading
	Term                                // of a definition list
	AfterTag                            // a line below a template's tag, which may make a heading of it
	Attribute                           // the value of an attribute of a component or shortcode
)

// NearHeading is text that is no heading, but to which some generators give an anchor.
type NearHeading struct {
	Kind NearHeadingKind
	Text string
	Line int
}

// GeneratedKind says what fills in a [Generated] part.
type GeneratedKind uint8

// The kinds of generated part.
const (
	Component GeneratedKind = iota // a JSX or Vue tag with no children: <ApiTable />
	Template                       // a macro, loop or shortcode: {{ table() }}, {% for %}, {{< readfile >}}
	Directive                      // mkdocstrings' :::, autodoc, or a directive of the project's own
	Script                         // <script src>
	Redirect                       // <meta http-equiv="refresh">
)

// Generated is a place where the built page has content that its source does not show.
// Includes are not among them.
type Generated struct {
	Kind GeneratedKind
	Name string // of the component, macro, tag or directive
	Line int

	Argument string `cbor:",omitempty"` // what follows a directive's name on its line
}

// AddLabel defines a label.
func (d *Document) AddLabel(name string, line int) {
	d.Labels = append(d.Labels, Label{Name: name, Line: line})
	d.Anchors = append(d.Anchors, name)
}

// HighestNumber returns the last line that a selection such as "1,3-9" or "4:" names, or 0.
func HighestNumber(selection string) int {
	highest := 0
	for digits := range strings.FieldsFuncSeq(selection, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		highest = max(highest, n)
	}
	return highest
}
