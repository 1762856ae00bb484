package lex

import (
	"sync"

	"audit/internal/syntax"
)

// bytesPerToken is a little under what real code has, so that a buffer sized by it seldom grows.
const bytesPerToken = 5

// Buffer holds a file's tokens in memory that is used again for the next file,
// since tokens take several times the room of their text.
type Buffer struct{ Tokens []Token }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// Borrow is [Append] for a caller that needs the tokens only until it calls [Buffer.Release].
func Borrow(lang syntax.Language, src []byte) *Buffer { return borrow(lang, src, false) }

// BorrowAll is [Borrow] with the comments left in.
func BorrowAll(lang syntax.Language, src []byte) *Buffer { return borrow(lang, src, true) }

func borrow(lang syntax.Language, src []byte, comments bool) *Buffer {
	b, _ := buffers.Get().(*Buffer)
	if need := len(src) / bytesPerToken; cap(b.Tokens) < need {
		b.Tokens = make([]Token, 0, need+need/2)
	}
	b.Tokens = scan(b.Tokens[:0], lang, src, comments)
	return b
}

// Release gives the memory back.
func (b *Buffer) Release() {
	const mostKept = 256 << 10 // tokens; the few files that have more would make every buffer as large
	if cap(b.Tokens) <= mostKept {
		buffers.Put(b)
	}
}
