package funcs

import "sync"

// arena is the memory of a reader's blocks and functions. Most files have nothing to
// report, and then the next file takes the same memory.
type arena struct {
	blocks    slab[Block]
	functions slab[Function]
	lists     slab[*Block]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// release ends the work on a file. Unless it is in use, all that was taken for it is taken back.
func (a *arena) release(inUse bool) {
	a.blocks.release(inUse)
	a.functions.release(inUse)
	a.lists.release(inUse)
	arenas.Put(a)
}

// slab hands out zero values, many to an allocation.
type slab[T any] struct {
	chunk []T
	taken int
}

func (s *slab[T]) take(n int) []T {
	const chunkLength = 128
	if s.taken+n > len(s.chunk) {
		s.chunk, s.taken = make([]T, max(n, chunkLength)), 0
	}
	s.taken += n
	return s.chunk[s.taken-n : s.taken : s.taken]
}

func (s *slab[T]) one() *T { return &s.take(1)[0] }

func (s *slab[T]) release(inUse bool) {
	if inUse {
		s.chunk = s.chunk[s.taken:]
	} else {
		clear(s.chunk[:s.taken])
	}
	s.taken = 0
}
