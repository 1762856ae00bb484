// Package imports summarises how a source file is tied to others: what it
// imports, declares and uses. It reads tokens, not a tree, so it is fast and a
// broken file gives what can be had. Each language has its own part in its folder.
package imports

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"audit/internal/intern"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Summary describes one file.
type Summary struct {
	_ struct{} `cbor:",toarray"`

	Lines     int // that hold code; comments, docstrings and Rust's inline tests are none
	Body      int // those of Lines that are not imports
	FirstLine int // of code
	LastLine  int
	Traits    Traits
	Imports   []Import

	// Declares lists the top-level names that another file could use. A Go method
	// of a type from another file is ".name".
	Declares []string
	// Bases lists the classes, interfaces and traits that the file extends or implements.
	Bases []string
	// Uses holds, for Go and Rust, every name in the body; one after a dot is ".name".
	Uses Words
	// Members holds, for Go, the fields and methods of the file's own types, each as ".name".
	// Another file can use them without naming the type, as through a struct that embeds it.
	Members Words
	// Choices holds the names that stand as one alternative among several: in a
	// table, as the argument of a registering call, or first in the arm of a switch.
	Choices Words
}

// Words is a set kept as one string, which is far cheaper to cache than a list.
type Words string

// List returns the words, sorted.
func (w Words) List() []string { return strings.Fields(string(w)) }

// WordsOf returns the members of a set.
func WordsOf(set map[string]bool) Words {
	return join(slices.AppendSeq(make([]string, 0, len(set)), maps.Keys(set)))
}

func join(words []string) Words {
	slices.Sort(words)
	if len(words) == 1 {
		return Words(strings.Clone(words[0])) // Join would return it as it is, a part of other memory
	}
	return Words(strings.Join(words, " "))
}

// Traits are what a file is, beside a holder of declarations.
type Traits uint16

// The traits.
const (
	Program     Traits = 1 << iota // it is run: a shebang, func main, a __main__ guard
	MainPackage                    // it is in Go's package main
	Conditional                    // a build constraint selects it
	Pinned                         // a directive or initialiser ties the code to this file
	Exported                       // it has exported Go names or a Python __all__
	Tested                         // it holds tests of its own
	Markup                         // it holds JSX
	Behaviour                      // it defines a function or class, not only types and data
	Forwards                       // its body does nothing but hand calls on
)

// Import is one reference to another module.
type Import struct {
	_ struct{} `cbor:",toarray"`

	From  string // as written; a Rust path is joined by "::"
	Names []Name // none if the module is taken whole
	Line  int
	Mode  Mode
}

// Name is an imported name, "*" for all or "default", and what the file calls it.
type Name struct {
	_ struct{} `cbor:",toarray"`

	Name, As string
}

// Mode says how a module is imported. It is zero for an ordinary import.
type Mode uint8

// The modes.
const (
	Reexport Mode = 1 << iota // the names are handed on to the file's own importers
	Lazy                      // on demand, by a string, or under a condition
	Effect                    // only so that it runs
	Mount                     // Rust's "mod name;", which is no use of the module
	Public                    // a Rust mount or re-export that other crates can see
)

// Role is the part that a token plays in the file.
type Role uint8

// The roles.
const (
	Body Role = iota
	Header
	Ignored
)

// Reader is a summary in the making, which a language fills in.
type Reader struct {
	Summary
	*tokens.List
	Roles []Role

	MatchArms bool // "=>" marks the arm of a match, not a function

	buffer *lex.Buffer
}

// NewReader starts the summary of a file.
func NewReader(language syntax.Language, source []byte) *Reader {
	buffer := lex.Borrow(language, source)
	r := &Reader{List: &tokens.List{Source: source, Tokens: buffer.Tokens}, buffer: buffer}
	r.Roles = make([]Role, len(r.Tokens))
	if bytes.HasPrefix(source, []byte("#!/")) {
		r.Traits |= Program
	}
	return r
}

// Close ends the use of the tokens.
func (r *Reader) Close() { r.buffer.Release() }

// Finish adds what is measured alike in all languages, and closes the reader.
func (r *Reader) Finish() Summary {
	defer r.Close()
	r.measure()
	r.findChoices()
	return r.Summary
}

// Cast gives a role to the tokens from start up to end, and returns end.
func (r *Reader) Cast(start, end int, as Role) int {
	for i := start; i < min(end, len(r.Roles)); i++ {
		r.Roles[i] = as
	}
	return end
}

// Add notes an import that stands at a token.
func (r *Reader) Add(at int, from string, mode Mode, names ...Name) {
	r.Imports = append(r.Imports, Import{From: from, Names: names, Line: int(r.At(at).Line), Mode: mode})
}

// Declare notes a top-level name, if the token is one.
func (r *Reader) Declare(i int) {
	if r.IsIdent(i) && !r.Is(i, "_") {
		r.Declares = append(r.Declares, r.Text(i))
	}
}

// Aliased reads "name" or "name as other".
func (r *Reader) Aliased(i int) (Name, int) {
	if r.Is(i+1, "as") {
		return Name{Name: r.Text(i), As: r.Text(i + 2)}, i + 3
	}
	return Name{Name: r.Text(i), As: r.Text(i)}, i + 1
}

// Names returns the identifiers in the body.
func (r *Reader) Names() map[string]bool {
	names := map[string]bool{}
	for name := range r.names {
		names[name] = true
	}
	return names
}

var tables = sync.Pool{New: func() any { return new(intern.Table) }}

// NameWords is [Reader.Names] as [Summary.Uses] has them.
func (r *Reader) NameWords() Words {
	const tokensPerNewName = 16
	seen, _ := tables.Get().(*intern.Table)
	defer tables.Put(seen)
	seen.Reset(len(r.Tokens) / tokensPerNewName)
	for name := range r.names {
		seen.Add(name)
	}
	words := make([]string, seen.Len())
	for i := range words {
		words[i] = seen.Word(i)
	}
	return join(words)
}

// names yields each identifier in the body, with any dot that it follows.
func (r *Reader) names(yield func(string) bool) {
	source := intern.View(r.Source)
	for i, t := range r.Tokens {
		if t.Kind != lex.Ident || r.Roles[i] != Body {
			continue
		}
		if before := r.At(i - 1); before.Code == '.' && before.End == t.Start {
			t.Start--
		}
		if !yield(source[t.Start:t.End]) {
			return
		}
	}
}
