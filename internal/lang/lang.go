// Package lang links declarations across files into the API that a
// repository offers, so that a name can be resolved against its owner.
package lang

import (
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// Symbol is a declaration in its place. A module's Path is its folder or entry
// file, and its Name is what a reader writes before the dot.
type Symbol struct {
	*decl.Decl // never nil; it may be part of a file's facts, so copy it to alter it

	Path     string
	Language syntax.Language
	Owner    *Symbol // nil for a module
	Import   string  // of a module: how other programs import it
}

// Resolver answers for one language. It reads files only when asked about
// them, gives the same *Symbol for the same declaration, and is safe for
// concurrent use.
type Resolver interface {
	// Modules lists the packages or modules that a reader can import.
	Modules() []*Symbol
	// Members lists all that may follow the owner and a dot, including what is
	// inherited, embedded or re-exported. The list is closed if nothing else can:
	// only then does a name's absence prove anything.
	Members(owner *Symbol) (members []*Symbol, closed bool)
	// TypeOf returns the repository's own type of a variable, constant or field,
	// or of a function's first result. It returns nil when unsure.
	TypeOf(s *Symbol) *Symbol
	// Resolve returns the repository's own type that expr, such as a parameter's
	// type, names where from is declared. It returns nil when unsure.
	Resolve(from *Symbol, expr string) *Symbol
	// Fold evaluates a constant expression as it would be where from is declared.
	// It reports false when the value cannot be known.
	Fold(from *Symbol, expr string) (Value, bool)
	// Defaults returns what a field holds unless the user sets it: its
	// initialiser, or its value in the type's default-config literal or constructor.
	// For a builder's method or a functional option, it is that of the field which it sets.
	Defaults(field *Symbol) []Default
	// ParamDefaults returns what a function's parameter holds unless the caller
	// gives it: the default in the signature, or the fallback in the body.
	ParamDefaults(function *Symbol, param string) []Default
}

// Default is a value that the code supplies, and the place that does so.
type Default struct {
	Value Value
	Path  string
	Line  int
	Text  string // the source, to quote
}

// Value is a folded constant.
type Value struct {
	Kind   ValueKind
	Number float64 // a Duration is in seconds
	Text   string  // a String's content; "true" or "false"
}

// ValueKind is the type of a [Value].
type ValueKind uint8

// The kinds of value.
const (
	Null ValueKind = iota
	Bool
	Number
	Duration
	String
)
