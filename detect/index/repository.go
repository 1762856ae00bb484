package index

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"audit/internal/git"
	"audit/internal/parallel"
)

// Working returns the source for the files on disk under root: those that git
// lists, or all of them if repo is nil.
func Working(root string, repo *git.Repo) Source {
	if repo == nil {
		return folder(root)
	}
	return worktree{folder(root), repo}
}

type worktree struct {
	folder
	repo *git.Repo
}

func (w worktree) List(ctx context.Context) ([]Entry, error) {
	paths, sparse, err := w.repo.Working(ctx)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 && string(w.folder) != w.repo.Root {
		return w.folder.List(ctx) // the workspace is a folder that git ignores
	}
	entries, err := parallel.Map(ctx, paths, func(name string) Entry {
		info, err := os.Lstat(filepath.Join(string(w.folder), filepath.FromSlash(name)))
		if (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) && !sparse[name] {
			return Entry{}
		}
		if err != nil {
			return Entry{Path: name, Opaque: true, Sparse: sparse[name]}
		}
		return Entry{Path: name, Opaque: !info.Mode().IsRegular(), Link: info.Mode()&fs.ModeSymlink != 0}
	})
	return reachable(entries), err
}

// reachable drops deleted files, and those whose folder has become a link.
func reachable(entries []Entry) []Entry {
	opaque := map[string]bool{}
	for _, e := range entries {
		if e.Opaque {
			opaque[e.Path] = true
		}
	}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		dir := path.Dir(e.Path)
		for len(opaque) > 0 && dir != "." && !opaque[dir] {
			dir = path.Dir(dir)
		}
		return e.Path == "" || opaque[dir]
	})
}

// Stored returns the source for the files that list names in git's object store,
// such as those of the index or of a commit.
func Stored(blobs *git.Blobs, list func(context.Context) ([]git.File, error)) Source {
	return objects{blobs, list}
}

type objects struct {
	blobs *git.Blobs
	list  func(context.Context) ([]git.File, error)
}

func (o objects) List(ctx context.Context) ([]Entry, error) {
	files, err := o.list(ctx)
	entries := make([]Entry, len(files))
	for i, f := range files {
		entries[i] = Entry{Path: f.Path, ID: f.ID, Opaque: !f.Regular || f.Absent, Link: f.Link && !f.Absent, Sparse: f.Absent}
	}
	return entries, err
}

func (o objects) Read(e Entry, limit int64) ([]byte, error) { return o.blobs.Read(e.ID, limit) }

// Pair is the two sides of a change. They share the files that it left alone, and
// so all that is computed from them.
type Pair struct {
	Before, After *Index
	Changed       []string // added, edited or deleted; sorted
}

// OpenPair opens both sides of a change. The side before must be [Stored].
func OpenPair(ctx context.Context, root string, before, after Source, opts Options) (Pair, error) {
	var p Pair
	both, listing := errgroup.WithContext(ctx)
	both.Go(func() (err error) { p.Before, err = Open(listing, root, before, opts); return err })
	both.Go(func() (err error) { p.After, err = Open(listing, root, after, opts); return err })
	if err := both.Wait(); err != nil {
		return p, err
	}
	same, err := parallel.Map(ctx, p.Before.files, func(old *File) bool {
		f := p.After.byPath[old.Path]
		return f != nil && f.matches(old.entry)
	})
	for i, old := range p.Before.files {
		if !same[i] {
			p.Changed = append(p.Changed, old.Path)
			continue
		}
		f := p.After.byPath[old.Path]
		f.id.CompareAndSwap(nil, &old.entry.ID)
		f.committed.Store(true)
		p.Before.files[i], p.Before.byPath[f.Path] = f, f
	}
	for _, f := range p.After.files {
		if p.Before.byPath[f.Path] == nil {
			p.Changed = append(p.Changed, f.Path)
		}
	}
	slices.Sort(p.Changed)
	return p, err
}

// HasSameListing reports whether nothing that goes by the names of files can tell the two sides apart.
func (p Pair) HasSameListing() bool {
	bearsOnNames := func(name string) bool {
		f := p.After.File(name)
		return f == nil || f.Opaque() || path.Base(name) == ".gitattributes"
	}
	isAlike := func(a, b *File) bool {
		return a == b || a.Path == b.Path && a.Language == b.Language && a.entry.Opaque == b.entry.Opaque
	}
	return !slices.ContainsFunc(p.Changed, bearsOnNames) && slices.EqualFunc(p.Before.files, p.After.files, isAlike)
}

// matches reports whether f has the content of a blob. Git cannot be asked about
// a working file, as it would run the repository's filters.
func (f *File) matches(blob Entry) bool {
	switch {
	case f.entry.Sparse:
		return true // it cannot be read, but it was not deleted
	case f.entry.Link && blob.Link:
		// A link that leads elsewhere has changed, so its content is compared.
	case f.entry.Opaque || blob.Opaque:
		return f.entry.Opaque == blob.Opaque
	}
	if f.entry.ID != "" {
		return f.entry.ID == blob.ID
	}
	if f.knownID() == blob.ID {
		return true
	}
	raw, err := f.src.Read(f.entry, maxSourceBytes)
	return err == nil && (git.BlobID(raw, blob.ID) == blob.ID ||
		git.BlobID(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n")), blob.ID) == blob.ID)
}
