// Package decl describes what one source file declares, alike for all languages.
// It is purely syntactic. Each language's folder under internal/lang reads these
// declarations and links them across files.
package decl

import (
	"slices"
	"strings"
)

// Kind is the sort of thing that a declaration introduces.
type Kind string

// The kinds, spelled as a finding would say them.
const (
	Module   Kind = "module" // also a Go package or a namespace
	Type     Kind = "type"   // also a class, interface, enum or trait
	Function Kind = "function"
	Method   Kind = "method"
	Field    Kind = "field" // also a property or attribute
	Constant Kind = "constant"
	Variable Kind = "variable"
)

// Names of members that JavaScript and TypeScript write without one.
const (
	WholeExport   = "export=" // also what is assigned to module.exports
	CallSignature = "()"      // also a construct signature
)

// Decl is one declaration, with its parts as they are written in the source.
// Each overload of a function is a Decl of its own. The cache stores the fields by number.
type Decl struct {
	Name      string   `cbor:"1,keyasint,omitempty"`
	Kind      Kind     `cbor:"2,keyasint,omitempty"`
	Line      int      `cbor:"3,keyasint,omitempty"`
	Column    int      `cbor:"4,keyasint,omitempty"` // of the name, in bytes from 1; 0 if unknown
	EndLine   int      `cbor:"5,keyasint,omitempty"`
	Signature string   `cbor:"6,keyasint,omitempty"` // the declaration without its body, on one line
	Doc       string   `cbor:"7,keyasint,omitempty"` // the doc comment, without comment markers
	Type      string   `cbor:"8,keyasint,omitempty"` // of a field, constant or variable; the target of an alias
	Params    []Param  `cbor:"9,keyasint,omitempty"`
	Results   []string `cbor:"10,keyasint,omitempty"`
	Members   []Decl   `cbor:"11,keyasint,omitempty"`
	Bases     []string `cbor:"12,keyasint,omitempty"` // embedded, extended or implemented types

	// Value is the initialiser, or what a Python or JavaScript function returns if it declares no type for that.
	Value string `cbor:"13,keyasint,omitempty"`
	// TypeParams have their bound in Type.
	TypeParams []Param `cbor:"14,keyasint,omitempty"`
	// Decorators are also Java's annotations and Rust's attributes, without @ or #[].
	Decorators []string `cbor:"15,keyasint,omitempty"`
	// Tag is a Go field's struct tag, without its quotes.
	Tag string `cbor:"16,keyasint,omitempty"`
	// Keys are a field's serialised names. There are none if the code says nothing of them.
	Keys []Key `cbor:"17,keyasint,omitempty"`
	// Receiver names the type of a method that is declared outside it, as in Go and Rust.
	Receiver string `cbor:"18,keyasint,omitempty"`
	// From is the module of an import, in which Value, if set, is the name.
	From string `cbor:"19,keyasint,omitempty"`
	// Locals are the names bound within it that are not among its Members.
	Locals []Decl `cbor:"20,keyasint,omitempty"`
	// Options has, for a parameter, a type of its name with the keys that the function reads from it.
	Options []Decl `cbor:"21,keyasint,omitempty"`

	Public     bool `cbor:"22,keyasint,omitempty"`
	Dynamic    bool `cbor:"23,keyasint,omitempty"` // members can appear at run time, or were lost to a syntax error
	Deprecated bool `cbor:"24,keyasint,omitempty"`
	Hidden     bool `cbor:"25,keyasint,omitempty"` // marked as internal, or as left out of the documentation
	Overload   bool `cbor:"26,keyasint,omitempty"` // only a signature, of a function whose code stands apart
	Annotation bool `cbor:"27,keyasint,omitempty"` // a Java annotation type, whose elements are its methods
	Embedded   bool `cbor:"28,keyasint,omitempty"` // a Go field that has no name but its type's
	Async      bool `cbor:"29,keyasint,omitempty"`
	Optional   bool `cbor:"30,keyasint,omitempty"` // of a field, or of an annotation's element
	Late       bool `cbor:"31,keyasint,omitempty"` // a field that is assigned after construction, or on a condition
	Unread     bool `cbor:"32,keyasint,omitempty"` // a function whose body is left to be read on demand
}

// Param is one parameter of a function or method, not counting the receiver.
type Param struct {
	Name     string `cbor:"1,keyasint,omitempty"`
	Type     string `cbor:"2,keyasint,omitempty"`
	Default  string `cbor:"3,keyasint,omitempty"`
	Optional bool   `cbor:"4,keyasint,omitempty"`
	Variadic bool   `cbor:"5,keyasint,omitempty"` // takes any number of arguments: ...T, *args, **kwargs
	Keyword  bool   `cbor:"6,keyasint,omitempty"` // can be given only by name
	PassedTo string `cbor:"7,keyasint,omitempty"` // of **kwargs: the one function that receives them

	// Fallback is what the body puts in place of an argument that is not given, at FallbackLine.
	Fallback     string `cbor:"8,keyasint,omitempty"`
	FallbackLine int    `cbor:"9,keyasint,omitempty"`
}

// Key is how a field is spelled in one serialised form.
type Key struct {
	Format   string // the key of a Go struct tag, such as json; or serde, pydantic or jackson
	Name     string
	Aliases  []string // also accepted on input
	Inline   bool     // the keys of the field's type stand in its place
	Skipped  bool     // it is never read from input
	Optional bool     // it has a default, or is left out when empty
}

// Decorated reports whether the declaration has a decorator with one of the names.
func (d *Decl) Decorated(names ...string) bool {
	return slices.ContainsFunc(d.Decorators, func(decorator string) bool {
		return slices.Contains(names, CalleeName(decorator))
	})
}

// ReadMarks sets Deprecated and Hidden by what the doc comment and the decorators say.
func (d *Decl) ReadMarks() {
	d.Deprecated = d.Deprecated || d.Decorated("deprecated", "Deprecated")
	d.Hidden = d.Hidden || d.Decorated("Internal", "InternalApi", "VisibleForTesting", "Hidden")
	for line := range strings.Lines(d.Doc) {
		line = strings.TrimSpace(line)
		switch first, _, _ := strings.Cut(line, " "); {
		case first == "Deprecated:", first == "@deprecated", strings.HasPrefix(line, ".. deprecated::"):
			d.Deprecated = true
		case first == "@internal", first == "@hidden", first == "@private", first == "@ignore", line == ":meta private:":
			d.Hidden = true
		}
	}
}

// CalleeName returns the last name in a decorator, base or call: the c of a.b.c(d) or a.b.c[d].
func CalleeName(expr string) string {
	if i := strings.IndexAny(expr, "(["); i >= 0 {
		expr = expr[:i]
	}
	return expr[strings.LastIndex(expr, ".")+1:]
}

// Unquote returns a key or specifier without its quotes, if it has any.
func Unquote(text string) string { return strings.Trim(text, "\"'`") }
