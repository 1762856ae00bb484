package index

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"audit/internal/git"
	"audit/internal/parallel"
)

// Source supplies the files of a snapshot. Read must be safe for concurrent use.
type Source interface {
	List(context.Context) ([]Entry, error)
	// Read returns the file's bytes, or ErrTooLarge if it has more than limit.
	Read(e Entry, limit int64) ([]byte, error)
}

// Entry is a file as its source lists it.
type Entry struct {
	Path   string
	ID     string // git's name for the content, if the source knows it without reading
	Opaque bool   // a symbolic link, submodule or special file
	Link   bool   // a symbolic link, whose content is the path that it leads to
	Sparse bool   // left off the disk by a sparse checkout, and so opaque
}

// ErrTooLarge is what a [Source] returns instead of a file that is over the limit.
var ErrTooLarge = git.ErrTooLarge

// folder is the source for a folder outside any repository.
type folder string

// List walks the folder a level at a time, on all cores. It leaves out the places where tools keep their own files.
func (dir folder) List(ctx context.Context) (entries []Entry, err error) {
	for level := []string{"."}; len(level) > 0; {
		listings, err := parallel.Map(ctx, level, dir.list)
		if err != nil {
			return nil, err
		}
		if level[0] == "." && listings[0].err != nil {
			return nil, listings[0].err
		}
		level = nil
		for _, l := range listings {
			entries, level = append(entries, l.files...), append(level, l.folders...)
		}
	}
	return entries, nil
}

type listing struct {
	files   []Entry
	folders []string
	err     error
}

func (dir folder) list(parent string) (l listing) {
	children, err := os.ReadDir(filepath.Join(string(dir), filepath.FromSlash(parent)))
	if err != nil {
		return listing{files: []Entry{{Path: parent, Opaque: true}}, err: err}
	}
	prefix := parent + "/"
	if parent == "." {
		prefix = ""
	}
	l.files = make([]Entry, 0, len(children))
	for _, child := range children {
		if name := prefix + child.Name(); !child.IsDir() {
			l.files = append(l.files, Entry{Path: name, Opaque: !child.Type().IsRegular(), Link: child.Type()&fs.ModeSymlink != 0})
		} else if !isToolFolder(child.Name()) && !strings.HasSuffix("/"+name, "/.audit/reports") {
			l.folders = append(l.folders, name)
		}
	}
	return l
}

func isToolFolder(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox":
		return true
	}
	return false
}

func (dir folder) Read(e Entry, limit int64) ([]byte, error) {
	name := filepath.Join(string(dir), filepath.FromSlash(e.Path))
	if e.Link {
		target, err := os.Readlink(name)
		return []byte(target), err
	}
	f, err := os.OpenFile(name, os.O_RDONLY|plainFileOnly, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}
