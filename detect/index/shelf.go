package index

import (
	"os"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"
)

// residentBytes is how much text a frugal snapshot keeps in memory. Most repositories have less.
const residentBytes = 24 << 20

// shelf holds the rest of a frugal snapshot's text in a temporary file. The working tree
// would not do: a file that is saved during the run must keep the text that its facts are of.
type shelf struct {
	offered atomic.Int64    // bytes, including those that stay in memory
	file    func() *os.File // nil if there can be none
}

// manyFiles is the size of a tree whose text is sure to overflow, so that none of it is kept in memory.
const manyFiles = 8000

func newShelf(files int) *shelf {
	s := &shelf{file: sync.OnceValue(namelessFile)}
	if files >= manyFiles {
		s.offered.Store(residentBytes)
	}
	return s
}

// namelessFile returns a file that goes with the last reference to it, even if the process is killed.
func namelessFile() *os.File {
	file, err := os.CreateTemp("", "audit-text")
	if err != nil {
		return nil
	}
	if os.Remove(file.Name()) != nil { // Windows removes no open file
		_ = file.Close()
		_ = os.Remove(file.Name())
		return nil
	}
	return file
}

// put returns nil if the text has to stay in memory, as it does with a nil shelf or a full disk.
func (s *shelf) put(text []byte) *shelved {
	if s == nil || len(text) == 0 {
		return nil
	}
	size := int64(len(text))
	offset := s.offered.Add(size) - size - residentBytes
	if offset < 0 || s.file() == nil {
		return nil
	}
	if _, err := s.file().WriteAt(text, offset); err != nil {
		return nil
	}
	return &shelved{file: s.file(), offset: offset, size: len(text), inUse: weak.Make(&text[0])}
}

// shelved is one text on a shelf.
type shelved struct {
	file   *os.File
	offset int64
	size   int

	mu    sync.Mutex
	inUse weak.Pointer[byte] // the start of the last copy in memory, until that is collected
}

func (s *shelved) get() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if start := s.inUse.Value(); start != nil {
		return unsafe.Slice(start, s.size), nil
	}
	text := make([]byte, s.size)
	if _, err := s.file.ReadAt(text, s.offset); err != nil {
		return nil, err
	}
	s.inUse = weak.Make(&text[0])
	return text, nil
}
