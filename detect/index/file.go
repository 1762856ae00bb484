package index

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"unsafe"

	"audit/internal/git"
	"audit/internal/syntax"
)

// Limits on the size of a file, past which it is skipped by name.
const (
	maxSourceBytes   = 16 << 20
	maxDocumentBytes = 4 << 20
)

// binary is the reason for which a file with NUL bytes is skipped.
const binary = "binary, or UTF-16 with no byte order mark"

// File is one file of a snapshot.
type File struct {
	Path     string // workspace-relative, with forward slashes
	Language syntax.Language

	*content
	watch *fileWatch // nil unless the snapshot is watched
	alone bool       // see Alone
}

// Alone returns the same file, with facts that are computed rather than looked up.
// For a file or two, that is quicker than to load each kind of fact for a whole repository.
func (f *File) Alone() *File {
	alone := *f
	alone.alone = true
	return &alone
}

// content is one version of a file with all that is known of it. Snapshots share it.
type content struct {
	entry Entry
	src   Source
	opts  *Options

	read    sync.Once
	loaded  atomic.Bool // read is done
	text    []byte
	shelved *shelved               // in place of text
	id      atomic.Pointer[string] // set once it is known
	skipped atomic.Pointer[string]
	// passedOver is why a fact with its [Fact.OwnLimit] has skipped the file.
	passedOver atomic.Pointer[string]
	// committed says that a working file was found equal to a blob, and so could be read.
	committed  atomic.Bool
	pathTraits atomic.Uint32 // see [content.traitsOfPath]

	split sync.Once
	lines []int32 // the offset at which each line starts

	mu      sync.Mutex
	facts   map[string]*slot
	problem string
	raw     []byte
}

// Text returns the content as UTF-8 with LF line ends. The caller must not modify
// it. It is nil for a file that cannot be read, which [Index.Skipped] then names.
func (f *File) Text() []byte {
	f.note(wholeText)
	return f.loadText()
}

func (f *File) loadText() []byte {
	f.read.Do(f.load)
	text := f.loadedText()
	f.noteTrouble("")
	return text
}

// loadedText returns what [File.load] has read, from wherever it is kept.
func (f *File) loadedText() []byte {
	if f.shelved == nil {
		return f.text
	}
	text, err := f.shelved.get()
	if err != nil {
		f.skip(err.Error())
	}
	return text
}

// Peek is Text for a search through everything: it keeps nothing in memory, and
// an image or other file that is not text does not count as skipped.
func (f *File) Peek() []byte {
	if f.note(wholeText); f.loaded.Load() {
		return f.loadedText()
	}
	text, err := f.decode()
	if err == nil && f.opts.Cache != nil && f.knownID() == "" {
		f.id.CompareAndSwap(nil, new(git.BlobID(text, "")))
	}
	return text
}

// Raw reads the file's bytes as they are stored, for a patch that must apply to them.
func (f *File) Raw() ([]byte, error) {
	f.note(wholeText)
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	if f.raw == nil {
		f.raw, err = f.src.Read(f.entry, maxSourceBytes)
	}
	return f.raw, err
}

// Readable reports whether the file has text. For a blob of git's it goes by what
// has been seen so far, so that cached facts never cost a read.
func (f *File) Readable() bool { return f.hasText() && f.skipped.Load() == nil }

// hasText is [File.Readable], but also true for a file that is past the limit of some fact.
func (f *File) hasText() bool {
	if f.entry.ID == "" && !f.committed.Load() {
		f.read.Do(f.load)
	}
	f.note(readability)
	f.noteTrouble("")
	return f.skipped.Load() == nil || f.loaded.Load() && (f.text != nil || f.shelved != nil)
}

// Opaque reports whether the path is a symbolic link or a submodule: it exists,
// and so may paths below it, but the snapshot does not look inside.
func (f *File) Opaque() bool { return f.entry.Opaque }

// ID names the content, as git names a blob.
func (f *File) ID() string {
	f.note(wholeText)
	if id := f.knownID(); id != "" {
		return id
	}
	f.read.Do(f.load)
	if text := f.loadedText(); text != nil {
		f.id.CompareAndSwap(nil, new(git.BlobID(text, "")))
	}
	return f.knownID()
}

// knownID is [File.ID] if that takes no reading, and otherwise empty.
func (c *content) knownID() string {
	if id := c.id.Load(); id != nil {
		return *id
	}
	return c.entry.ID
}

func (f *File) load() {
	text, err := f.decode()
	if f.opts.Touched != nil {
		f.opts.Touched.Add(1)
	}
	defer f.loaded.Store(true)
	if err == nil {
		if text == nil {
			text = []byte{} // empty, unlike an unreadable file
		}
		if f.shelved = f.opts.shelf.put(text); f.shelved == nil {
			f.text = text
		}
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the report names the file already
	}
	f.skip(err.Error())
}

func (f *File) skip(reason string) { f.skipped.CompareAndSwap(nil, &reason) }

func (f *File) decode() ([]byte, error) {
	switch {
	case f.entry.Sparse:
		return nil, errors.New("outside the sparse checkout")
	case f.entry.Link:
		return nil, errors.New("a symbolic link")
	case f.entry.Opaque:
		return nil, errors.New("not a regular file")
	}
	limit := int64(maxSourceBytes)
	if f.Language.IsDocument() {
		limit = maxDocumentBytes
	}
	raw, err := f.src.Read(f.entry, limit)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	} else if err != nil {
		return nil, err
	}
	if isBinary(raw) {
		return nil, errors.New(binary)
	}
	return syntax.Decode(raw)
}

// isBinary reports whether a file's text has a NUL near its start, which is git's test too.
func isBinary(raw []byte) bool {
	const tested, mostBytesEach = 8000, 4 // a CRLF in UTF-16 makes one byte of four
	head := raw[:min(len(raw), (tested+1)*mostBytesEach)]
	if bytes.IndexByte(head, 0) < 0 {
		return false
	}
	text, _ := syntax.Decode(head)
	return bytes.IndexByte(text[:min(len(text), tested)], 0) >= 0
}

// LineCount returns the number of lines.
func (f *File) LineCount() int {
	f.note(lineCount)
	return len(f.lineStarts())
}

// Lines returns the lines from first to last, counted from 1, without the final
// line end. Lines that the file does not have are left out.
func (f *File) Lines(first, last int) string {
	f.noteLines(span{first, last})
	text, starts := f.loadText(), f.lineStarts()
	first, last = max(first, 1), min(last, len(starts))
	if first > last || text == nil {
		return ""
	}
	end := len(text)
	if last < len(starts) {
		end = int(starts[last])
	}
	// The text never changes, and a copy would cost megabytes for each finding on a minified line.
	lines := bytes.TrimSuffix(text[starts[first-1]:end], []byte("\n"))
	return unsafe.String(unsafe.SliceData(lines), len(lines))
}

func (f *File) lineStarts() []int32 {
	f.split.Do(func() {
		text := f.loadText()
		offset := 0
		f.lines = make([]int32, 0, bytes.Count(text, []byte("\n"))+1)
		for line := range bytes.Lines(text) {
			f.lines = append(f.lines, int32(offset))
			offset += len(line)
		}
	})
	f.noteTrouble("")
	return f.lines
}
