package document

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
	Syntax string // the markup's word or sign: "literalinclude", "--8<--", "<<<", "#include", "@"
	Target string // the path as written, without its region or lines
	Region string `cbor:",omitempty"` // a tag, anchor or object in the file
	Last   int    `cbor:",omitempty"` // the highest line of the file that it asks for
	Code   bool   `cbor:",omitempty"` // it is shown as code rather than read as part of the page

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
