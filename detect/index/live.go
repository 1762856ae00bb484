package index

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"audit/internal/git"
	"audit/internal/parallel"
)

// clockGrain is the coarsest that file systems keep time. A file that was written this
// close to our look at it may be written again with no change to its time.
const clockGrain = 2 * time.Second

// Live is a working tree of which one snapshot is taken after another. Each shares with
// the last the files that are still the same, and so the facts about them. Unsaved
// buffers stand in for the files on disk. The zero value is ready, and safe for concurrent use.
type Live struct {
	mu      sync.Mutex
	buffers map[string]*buffer // replaced and never modified, as snapshots hold it
	seen    map[string]sighting
	dropped bool // a buffer has been, since the disk was last listed
}

// buffer is the source of one unsaved file.
type buffer struct{ text []byte }

func (*buffer) List(context.Context) ([]Entry, error) { return nil, nil }

func (b *buffer) Read(_ Entry, limit int64) ([]byte, error) {
	if int64(len(b.text)) > limit {
		return nil, ErrTooLarge
	}
	return b.text, nil
}

// sighting is a file as the last snapshot had it.
type sighting struct {
	file    *File
	buffer  *buffer     // if it was unsaved
	settled fs.FileInfo // if it was on disk, and so old that another write would show
}

// SetBuffer puts text, which the caller must not modify afterwards, in place of a file's content.
// It has no effect on a file that git ignores, unless that has never been saved.
func (l *Live) SetBuffer(name string, text []byte) {
	l.editBuffers(func(buffers map[string]*buffer) { buffers[name] = &buffer{text} })
}

// DropBuffer goes back to what the disk has.
func (l *Live) DropBuffer(name string) {
	l.editBuffers(func(buffers map[string]*buffer) {
		delete(buffers, name)
		l.dropped = true
	})
}

func (l *Live) editBuffers(edit func(map[string]*buffer)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	buffers := make(map[string]*buffer, len(l.buffers)+1)
	maps.Copy(buffers, l.buffers)
	edit(buffers)
	l.buffers = buffers
}

// Source is [Working] for the next snapshot. All must be opened with the same cache.
func (l *Live) Source(root string, repo *git.Repo) Source {
	return liveSource{Source: Working(root, repo), root: root, tree: l}
}

// Buffers is [Live.Source] without a look at the disk, if only the text of buffers has changed since the last snapshot.
func (l *Live) Buffers(root string, repo *git.Repo) Source {
	l.mu.Lock()
	defer l.mu.Unlock()
	isListed := l.seen != nil && !l.dropped
	for name := range l.buffers {
		isListed = isListed && (l.seen[name].file != nil || exists(root, name))
	}
	return liveSource{Source: Working(root, repo), root: root, tree: l, trustsDisk: isListed}
}

type liveSource struct {
	Source
	root       string
	tree       *Live
	trustsDisk bool
}

func exists(root, name string) bool {
	_, err := os.Lstat(filepath.Join(root, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// List adds the files that have never been saved.
func (src liveSource) List(ctx context.Context) ([]Entry, error) {
	src.tree.mu.Lock()
	buffers, seen := src.tree.buffers, src.tree.seen
	src.tree.dropped = src.tree.dropped && src.trustsDisk
	src.tree.mu.Unlock()
	if src.trustsDisk {
		entries := make([]Entry, 0, len(seen))
		for _, last := range seen {
			entries = append(entries, last.file.entry)
		}
		return entries, nil
	}
	entries, err := src.Source.List(ctx)
	for name := range buffers {
		if !exists(src.root, name) {
			entries = append(entries, Entry{Path: name})
		}
	}
	return entries, err
}

// carryOver gives a new snapshot the buffers, and the contents that have not changed.
func (src liveSource) carryOver(ctx context.Context, x *Index) error {
	l := src.tree
	l.mu.Lock()
	buffers, seen := l.buffers, l.seen
	l.mu.Unlock()

	now := time.Now()
	sightings, err := parallel.Map(ctx, x.files, func(f *File) sighting {
		last, known := seen[f.Path]
		s := sighting{file: f}
		if src.trustsDisk && known && last.buffer == buffers[f.Path] && last.file.Language == f.Language {
			f.content, s.buffer, s.settled = last.file.content, last.buffer, last.settled
			return s
		}
		if b := buffers[f.Path]; b != nil && !f.entry.Opaque {
			s.buffer, f.src = b, b
		} else if info, err := os.Lstat(filepath.Join(x.root, f.Path)); err == nil && now.Sub(info.ModTime()) > clockGrain {
			s.settled = info
		}
		if known && s.repeats(last) {
			f.content = last.file.content
		}
		return s
	})
	if err != nil {
		return err
	}
	seen = make(map[string]sighting, len(sightings))
	for _, s := range sightings {
		seen[s.file.Path] = s
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen = seen
	return nil
}

// repeats reports whether the last content may stand for this one.
func (s sighting) repeats(last sighting) bool {
	switch {
	case s.file.entry != last.file.entry || s.file.Language != last.file.Language:
		return false
	case s.buffer != nil && s.buffer == last.buffer:
		return true
	case s.settled != nil && last.settled != nil && isUntouched(s.settled, last.settled):
		return true
	}
	// Raw bytes, which a patch must fit, may differ under the same text.
	last.file.mu.Lock()
	hasRaw := last.file.raw != nil
	last.file.mu.Unlock()
	if hasRaw || !last.file.loaded.Load() || last.file.text == nil || (s.buffer == nil) != (last.buffer == nil) {
		return false
	}
	text, err := s.file.decode()
	return err == nil && bytes.Equal(text, last.file.text)
}

func isUntouched(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
