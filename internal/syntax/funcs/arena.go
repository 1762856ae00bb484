package funcs

import "sync"

// arena is the memory of a reader's blocks and functions, which the next file takes over.
type arena struct {
	blocks    slab[Block]
	functions slab[Function]
	lists     slab[*Block]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// release takes back all that was taken for a file.
func (a *arena) release() {
	a.blocks.release()
	a.functions.release()
	a.lists.release()
	arenas.Put(a)
}

// slab hands out zero values, many to an allocation.
type slab[T any] struct {
	chunk []T
	taken int
	total int // with those of earlier chunks
}

// The lengths of a chunk.
const (
	shortestChunk = 128
	longestChunk  = 16 << 10
)

func (s *slab[T]) take(n int) []T {
	s.total += n
	if s.taken+n > len(s.chunk) {
		// Only the last chunk is used again, so it is made to fit all that a file like this needs.
		s.chunk, s.taken = make([]T, max(n, min(max(2*s.total, shortestChunk), longestChunk))), 0
	}
	s.taken += n
	return s.chunk[s.taken-n : s.taken : s.taken]
}

func (s *slab[T]) one() *T { return &s.take(1)[0] }

func (s *slab[T]) release() {
	clear(s.chunk[:s.taken])
	s.taken, s.total = 0, 0
}
