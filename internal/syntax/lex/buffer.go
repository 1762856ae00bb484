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

// The few large files have buffers of their own, or soon every buffer would be as large.
var small, large sync.Pool

const mostSmall = 64 << 10 // tokens

func poolFor(tokens int) *sync.Pool {
	if tokens > mostSmall {
		return &large
	}
	return &small
}

// Borrow is [Append] for a caller that needs the tokens only until it calls [Buffer.Release].
func Borrow(lang syntax.Language, src []byte) *Buffer { return borrow(lang, src, false) }

// BorrowAll is [Borrow] with the comments left in.
func BorrowAll(lang syntax.Language, src []byte) *Buffer { return borrow(lang, src, true) }

func borrow(lang syntax.Language, src []byte, comments bool) *Buffer {
	need := len(src) / bytesPerToken
	b, _ := poolFor(need).Get().(*Buffer)
	if b == nil || cap(b.Tokens) < need {
		b = &Buffer{make([]Token, 0, max(mostSmall, need+need/2))} // pages that stay untouched cost nothing
	}
	b.Tokens = scan(b.Tokens[:0], lang, src, comments)
	return b
}

// Release gives the memory back.
func (b *Buffer) Release() { poolFor(cap(b.Tokens)).Put(b) }
