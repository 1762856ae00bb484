package cache

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"
)

const (
	packSuffix = ".auditpack"
	// slack is how far appended records may outgrow twice the first write before
	// the pack is rebuilt from the records still in use.
	slack = 4 << 20
)

// pack is a log of checksummed records. The first names the build that wrote it
// and the size it began with. New records are appended in one write, so a commit
// hook that adds one fact does not rewrite thousands.
type pack struct {
	path, build string
	loaded      sync.Once

	mu      sync.Mutex
	records map[string][]byte // as loaded
	used    map[string]bool   // those of them that are still wanted
	added   spool
	room    int // bytes that may still be appended; 0 if the file must be rebuilt
}

func (p *pack) load() {
	p.records, p.used = map[string][]byte{}, map[string]bool{}
	data, _ := os.ReadFile(p.path)
	build, header, rest, ok := cutRecord(data)
	if !ok || build != p.build || len(header) != 8 {
		return
	}
	for len(rest) > 0 {
		var key string
		var value []byte
		if key, value, rest, ok = cutRecord(rest); !ok {
			return
		}
		p.records[key] = value
	}
	p.room = max(0, 2*int(binary.LittleEndian.Uint64(header))+slack-len(data))
}

func (p *pack) get(key string) ([]byte, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if value, ok := p.added.get(key); ok {
		return value, true
	}
	value, ok := p.records[key]
	if ok {
		p.used[key] = true
	}
	return value, ok
}

func (p *pack) put(key string, value []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.records, key)
	delete(p.used, key)
	p.added.put(key, value, p.path)
}

// flush writes what was added, and forgets it.
func (p *pack) flush() (wrote bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := p.added.size()
	if size == 0 {
		return false, nil
	}
	defer p.added.discard()
	if size < p.room && p.append() == nil {
		p.room -= size
		return true, nil
	}
	return true, p.rebuild()
}

func (p *pack) append() error {
	pending, err := io.ReadAll(p.added.reader())
	if err != nil {
		return err
	}
	return appendFile(p.path, pending)
}

func (p *pack) rebuild() error {
	var kept []byte
	for key := range p.used {
		kept = appendRecord(kept, key, p.records[key])
	}
	size := len(kept) + p.added.size()
	header := appendRecord(nil, p.build, binary.LittleEndian.AppendUint64(nil, uint64(size)))
	if err := os.MkdirAll(filepath.Dir(p.path), 0o700); err != nil {
		return err
	}
	p.room = size + slack
	return atomic.WriteFile(p.path, io.MultiReader(bytes.NewReader(header), bytes.NewReader(kept), p.added.reader()))
}

func appendFile(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}

// A record is its key's length, its value's length, both, and a checksum.
const recordHead, recordTail = 8, 4

func appendRecord(log []byte, key string, value []byte) []byte {
	start := len(log)
	log = binary.LittleEndian.AppendUint32(log, uint32(len(key)))
	log = binary.LittleEndian.AppendUint32(log, uint32(len(value)))
	log = append(append(log, key...), value...)
	return binary.LittleEndian.AppendUint32(log, crc32.ChecksumIEEE(log[start:]))
}

func cutRecord(log []byte) (key string, value, rest []byte, ok bool) {
	if len(log) < recordHead+recordTail {
		return "", nil, nil, false
	}
	keyEnd := recordHead + int64(binary.LittleEndian.Uint32(log))
	end := keyEnd + int64(binary.LittleEndian.Uint32(log[4:]))
	if end+recordTail > int64(len(log)) || crc32.ChecksumIEEE(log[:end]) != binary.LittleEndian.Uint32(log[end:]) {
		return "", nil, nil, false
	}
	return string(log[recordHead:keyEnd]), log[keyEnd:end:end], log[end+recordTail:], true
}
