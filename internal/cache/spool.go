package cache

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
)

// spillBytes is how much a spool gathers in memory. A commit hook stays well below it.
const spillBytes = 128 << 10

// spool holds the records that wait to be added to a pack. A first run on a large
// repository makes as many bytes of them as it reads, so most wait in a temporary file.
type spool struct {
	places  map[string]extent
	file    *os.File
	spilled int    // the bytes in file
	tail    []byte // those that follow them
	stuck   bool   // the disk has refused, so the rest stays in memory
}

// extent is where a record lies in the spool.
type extent struct{ start, end int }

func (s *spool) size() int { return s.spilled + len(s.tail) }

// put adds a record. The temporary file, if it takes one, is made beside the pack.
func (s *spool) put(key string, value []byte, pack string) {
	if s.places == nil {
		s.places = map[string]extent{}
	}
	start := s.size()
	s.tail = appendRecord(s.tail, key, value)
	s.places[key] = extent{start, s.size()}
	if len(s.tail) >= spillBytes && !s.stuck {
		s.stuck = s.spill(pack) != nil
	}
}

func (s *spool) spill(pack string) (err error) {
	if s.file == nil {
		if err := os.MkdirAll(filepath.Dir(pack), 0o700); err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(filepath.Dir(pack), filepath.Base(pack)); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a killed run leaves nothing; on Windows it has to wait for discard
	}
	if _, err := s.file.Write(s.tail); err != nil {
		return err
	}
	s.spilled, s.tail = s.size(), s.tail[:0]
	if cap(s.tail) > 2*spillBytes {
		s.tail = nil // one large record has stretched it
	}
	return nil
}

func (s *spool) get(key string) (value []byte, ok bool) {
	at, ok := s.places[key]
	if !ok {
		return nil, false
	}
	record := make([]byte, at.end-at.start)
	if at.start >= s.spilled {
		copy(record, s.tail[at.start-s.spilled:])
	} else if _, err := s.file.ReadAt(record, int64(at.start)); err != nil {
		return nil, false
	}
	_, value, _, ok = cutRecord(record)
	return value, ok
}

// reader yields all the records, in the order in which they were put.
func (s *spool) reader() io.Reader {
	if s.spilled == 0 {
		return bytes.NewReader(s.tail)
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, int64(s.spilled)), bytes.NewReader(s.tail))
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}
