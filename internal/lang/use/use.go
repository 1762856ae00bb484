// Package use is the contract between the languages and the judge of examples. A front
// end turns a piece of code into a flat list of uses, each of which may build on the
// value of an earlier one:
//
//	c = kit.open(path)    1 Name kit, 2 Member open of 1, 3 Call of 2, 4 Bind c to 3
//
// Uses are plain data that follow from the code alone, so they are cached by content.
// They know nothing of documents, or of what a repository declares.
package use

import "audit/internal/syntax/decl"

// Example is one piece of code.
type Example struct {
	Uses []Use
	// Added lists the names that it may give to objects which it did not declare: those
	// that it assigns, adds by an extension, or passes as strings, as to decorate("name").
	Added []string `cbor:",omitempty"`
}

// Ref is the value of a use, by its position counted from 1.
type Ref int32

// Unknown is a value of which nothing is known.
const Unknown Ref = 0

// FixturePrefix starts the name under which a test fixture's value is bound. No variable has it.
const FixturePrefix = "@"

// Kind is what a [Use] does.
type Kind uint8

// The kinds of use.
const (
	Name      Kind = iota // reads the name
	Import                // is the module or package that the text specifies
	ImportAll             // brings all members of Of into scope
	Default               // is the default export of Of
	Member                // selects the name from Of
	Call                  // calls Of with Args
	Fill                  // sets the keys in Args on an object of the type Of
	Instance              // is an object of the type Of
	Await                 // awaits Of
	Promise               // gives Of once it is awaited
	Unwrap                // takes Of out of its Result or Option
	Enter                 // is what a with statement makes of Of
	Either                // is Of or, if that is unknown, the first of Others
	Function              // is a function of the example's that returns Of
	Subclass              // is a class of the example's, with the bases Others and the members Names
	Override              // declares a method, with a parameter for each of Args or Names, in the Subclass Of
	Parameter             // is an untyped parameter; see [Slot]
	Bind                  // declares the name, with the value Of
	Assign                // changes the name's value in whichever scope holds it
	Open                  // starts a scope
	Close                 // ends it
	Quote                 // shows Decl, with no body; the text is what qualifies its name
	Super                 // is an object of the bases of the Subclass Of
	Path                  // is a string that may be the dotted name of a module's member
	Holder                // is the type that a variable is declared with, which is set to Of
	Constant              // is the type from which an argument, in the [Slot], selects the constant in Names
)

// Flag qualifies a [Use].
type Flag uint16

// The flags.
const (
	Sketched   Flag = 1 << iota // it stands in code that does not parse
	Failing                     // the example expects it to fail
	Importing                   // it is part of an import
	AsType                      // of a Name: it stands where only a type can
	Static                      // of a Member: it is selected from a type or module, never an object
	OnObject                    // of a Member: the reverse
	Constructs                  // of a Call: by new
	Elided                      // of a Call: arguments are spread or left out, and Args lacks the positional ones after them
	Alone                       // of a Call: it is a statement by itself
	Uncounted                   // of a Call: the number of its arguments means nothing, as for a component's props
	Explicit                    // of an Override: the example says that the base has the method
	Shown                       // of a Bind: the declaration has no body, so it may be the repository's
)

// Word is a name where it stands in the example. Lines and columns count from 1.
type Word struct {
	Text         string `cbor:",omitempty"`
	Line, Column int    `cbor:",omitempty"`
}

// Use is one step of an example.
type Use struct {
	Word
	Kind   Kind       `cbor:",omitempty"`
	Flags  Flag       `cbor:",omitempty"`
	Of     Ref        `cbor:",omitempty"`
	Others []Ref      `cbor:",omitempty"`
	Noun   string     `cbor:",omitempty"` // what the language calls a Member or the keys of a Fill
	Args   []Argument `cbor:",omitempty"`
	Names  []string   `cbor:",omitempty"`
	Slot   *Slot      `cbor:",omitempty"`
	Decl   *decl.Decl `cbor:",omitempty"`
}

// Is reports whether the use has any of the flags.
func (u *Use) Is(flags Flag) bool { return u.Flags&flags != 0 }

// Argument is what is passed to a parameter, or set under a key.
type Argument struct {
	Word               // the keyword or key; only the place, if it has none
	Literal string     `cbor:",omitempty"` // its text, if it is a plain string, number or boolean
	Keys    []Argument `cbor:",omitempty"` // of an object literal
}

// Slot is the place that gives a function's parameters their types: an argument of a
// Call, a key of a Fill, or an Override.
type Slot struct {
	In       Ref
	Position int      `cbor:",omitempty"` // of the argument
	Keyword  string   `cbor:",omitempty"` // which stands in place of the position
	Keys     []string `cbor:",omitempty"` // the way to the function, within an object literal
	Index    int      `cbor:",omitempty"` // of the parameter
}
