// Package stmt cuts a source file into statements, from its tokens alone. A
// statement is the unit in which copies are matched, so a copy never begins or
// ends inside one, and layout, comments and imports play no part.
package stmt

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// File is the statements of one source file, in order.
type File struct {
	Stmts []Stmt
	names []Name
	funcs []function // the named ones, by start
}

// Stmt is a simple statement, or the part of a compound one that lies between
// its blocks: "if ok {", "} else {" and "}" are three. A data literal or a JSX
// element stays within its statement, whatever its length.
type Stmt struct {
	Shape  uint32 // a hash of the tokens, blind to all names and literals
	Anchor uint32 // like Shape, but it sees the names of members and of what is called
	Exact  uint32 // sees all names and literals

	Line, EndLine int32
	names         int32 // the end of this statement's share of File.names
	Tokens        int32
	Lines         uint16 // that hold code
	Anchors       uint8
	Flags         Flags
}

// Flags describe a statement.
type Flags uint8

// The flags.
const (
	Opens  Flags = 1 << iota // a block follows
	Closes                   // a block precedes
	Header                   // opens a function
	Logic                    // does something, unlike a declaration, a label or a table
	Branch                   // a condition or a loop
	Data                     // most of its tokens are within data literals or markup
	Async                    // awaits something, or opens a function that may
	// Wall stands before and after each outermost function that is large enough to
	// be a copy by itself. No match runs through one.
	Wall
)

// Has reports whether any of the flags is set.
func (s *Stmt) Has(flags Flags) bool { return s.Flags&flags != 0 }

// Role is the part that a name or a literal plays.
type Role uint8

// The roles.
const (
	Variable Role = iota
	Binding       // a variable where it is declared or assigned
	Callee
	Member
	Literal
)

// Name is an identifier or a literal: a hash, a role and a place, in one word
// because a large repository has tens of millions.
type Name uint64

const (
	lengthBits, startBits, roleBits = 6, 26, 3
	roleShift                       = lengthBits + startBits
	hashShift                       = roleShift + roleBits
	maxLength                       = 1<<lengthBits - 1
)

// Hash is equal for equal texts.
func (n Name) Hash() uint32 { return uint32(n >> hashShift) }

// Role returns the part that n plays.
func (n Name) Role() Role { return Role(n >> roleShift & (1<<roleBits - 1)) }

// Text returns the name as it stands in src, or the start of a long one.
func (n Name) Text(src []byte) []byte {
	start := uint32(n) >> lengthBits
	return src[start : start+uint32(n&maxLength)]
}

// Line returns the line of src on which the name starts.
func (n Name) Line(src []byte) int { return 1 + bytes.Count(src[:uint32(n)>>lengthBits], []byte("\n")) }

// Long reports whether Text may be only the start.
func (n Name) Long() bool { return n&maxLength == maxLength }

func newName(hash uint32, role Role, t *lex.Token) Name {
	return Name(hash>>roleBits)<<hashShift | Name(role)<<roleShift | Name(t.Start)<<lengthBits | Name(min(t.End-t.Start, maxLength))
}

// Names returns the identifiers and literals of statement i. Statements of one
// shape have equally many.
func (f *File) Names(i int) []Name {
	if i == 0 {
		return f.names[:f.Stmts[0].names]
	}
	return f.names[f.Stmts[i-1].names:f.Stmts[i].names]
}

type function struct {
	start, end int32 // statements
	outer      int32 // the enclosing function, or -1
	name       Name
}

// Function returns the innermost named function that holds the statements from i
// up to j, and its own range. Outside any, it returns 0 and the whole file.
func (f *File) Function(i, j int) (name Name, start, end int) {
	n, found := slices.BinarySearchFunc(f.funcs, i, func(fn function, i int) int { return int(fn.start) - i })
	if !found {
		n--
	}
	for ; n >= 0; n = int(f.funcs[n].outer) {
		if fn := f.funcs[n]; j <= int(fn.end) {
			return fn.name, int(fn.start), int(fn.end)
		}
	}
	return 0, 0, len(f.Stmts)
}

// Functions returns the names of the file's named functions.
func (f *File) Functions() []Name {
	names := make([]Name, len(f.funcs))
	for i, fn := range f.funcs {
		names[i] = fn.name
	}
	return names
}

// Mix adds a value to a hash.
func Mix(h, value uint32) uint32 {
	h = (h ^ value) * 0x9E3779B1
	return h ^ h>>15
}

// hashText reads eight bytes at a time. It is the same in every process, as
// fingerprints are cached and ids are made from them.
func hashText(src []byte, start, end int32) uint32 {
	const prime = 0x9E3779B97F4A7C15
	h := uint64(end - start)
	for ; end-start > 8; start += 8 {
		h = (h ^ binary.LittleEndian.Uint64(src[start:])) * prime
		h ^= h >> 29
	}
	var tail uint64
	if int(start)+8 <= len(src) {
		tail = binary.LittleEndian.Uint64(src[start:])
	} else {
		var padded [8]byte
		copy(padded[:], src[start:end])
		tail = binary.LittleEndian.Uint64(padded[:])
	}
	h = (h ^ tail<<(uint(64-8*(end-start))&63)) * prime
	return uint32((h ^ h>>32) * prime >> 32)
}

var cutters = sync.Pool{New: func() any { return new(cutter) }}

// Options say how to cut.
type Options struct {
	WallTokens int  // the size from which a function gets a [Wall] on either side
	Tests      bool // keep the tests that Rust has beside its code
}

// Cut reads src.
func Cut(lang syntax.Language, src []byte, opts Options) *File {
	src, lang = lex.Scripts(lang, src)
	buffer := lex.Borrow(lang, src)
	defer buffer.Release()
	c, _ := cutters.Get().(*cutter)
	defer cutters.Put(c)
	*c = cutter{
		File: File{c.Stmts[:0], c.names[:0], c.funcs[:0]}, tokens: buffer.Tokens,
		brackets: c.brackets[:0], blocks: c.blocks[:0],
		src: src, lang: lang, words: vocabulary(), function: -1, wallTokens: int32(opts.WallTokens),
	}
	if lang == syntax.Rust && !opts.Tests {
		c.tokens = withoutTests(c.tokens, src)
	}
	c.run()
	return &File{slices.Clone(c.Stmts), slices.Clone(c.names), slices.Clone(c.funcs)}
}
