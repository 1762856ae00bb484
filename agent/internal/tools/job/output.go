package job

import (
	"io"
	"os"
	"sync"
)

// keptBytes is how much of the end of its output a job can show.
const keptBytes = 64 << 10

type output interface {
	sink() io.Writer
	// end returns the last keptBytes, and the size of the whole.
	end() (text string, total int64)
}

// ring holds output in bounded memory.
type ring struct {
	mu    sync.Mutex
	kept  []byte
	total int64
}

func (r *ring) sink() io.Writer { return r }

func (r *ring) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total += int64(len(p))
	if r.kept = append(r.kept, p...); len(r.kept) > 2*keptBytes {
		r.kept = append(r.kept[:0], r.kept[len(r.kept)-keptBytes:]...)
	}
	return len(p), nil
}

func (r *ring) end() (string, int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return string(r.kept[max(0, len(r.kept)-keptBytes):]), r.total
}

// spool is the output of a job that may outlive this process, which a pipe would not.
type spool struct{ file *os.File }

func newSpool() (spool, error) {
	file, err := os.CreateTemp("", "audit-job-*.txt")
	return spool{file}, err
}

func (s spool) sink() io.Writer { return s.file }

func (s spool) end() (string, int64) {
	info, err := s.file.Stat()
	if err != nil {
		return "", 0
	}
	text := make([]byte, min(info.Size(), keptBytes))
	n, _ := s.file.ReadAt(text, info.Size()-int64(len(text)))
	return string(text[:n]), info.Size()
}
