// Package index is an immutable snapshot of a working tree, a git index or a
// commit. Opening one only lists the files. Their text and the facts drawn from
// it are computed on first use, and facts are cached by content across runs.
package index

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"audit/internal/cache"
	"audit/internal/git"
	"audit/internal/glob"
	"audit/internal/syntax"
)

// Options shape a snapshot.
type Options struct {
	Exclude []string // globs for files that yield no findings
	Include Traits   // kinds of code that yield findings although they usually do not
	Cache   *cache.Cache
	Objects *git.Blobs    // if set, where [Reads.Drift] looks for the earlier text of a file
	Touched *atomic.Int64 // if set, counts files as they are read, for a progress display

	// Frugal saves memory on a large tree, at the cost of some reading: most text waits in a temporary
	// file, and [Fact.Release] takes effect. A snapshot of a [Live] tree ignores it, as the next needs both.
	Frugal bool
	shelf  *shelf // nil unless the snapshot is frugal
}

// Index is one snapshot. It is safe for concurrent use.
type Index struct {
	root   string
	opts   Options
	files  []*File
	byPath map[string]*File

	excluded   func(name string) bool
	dirs       func() map[string]bool
	attributes func() []attribute
	shared     sync.Map // see Shared

	stored bool
	watch  *indexWatch // nil unless it comes from Watch
}

// Open lists the files of src. The root is the workspace's folder on disk.
func Open(ctx context.Context, root string, src Source, opts Options) (*Index, error) {
	entries, err := src.List(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Path == b.Path })

	live, isLive := src.(liveSource)
	if opts.Frugal && !isLive {
		opts.shelf = newShelf(len(entries))
	}
	x := &Index{root: root, opts: opts, files: make([]*File, len(entries)), byPath: make(map[string]*File, len(entries))}
	// The files get options of their own, as a later snapshot that shares them must not keep this one alive.
	for i, entry := range entries {
		f := &File{Path: entry.Path, Language: syntax.LanguageOf(entry.Path), content: &content{entry: entry, src: src, opts: &opts}}
		x.files[i], x.byPath[f.Path] = f, f
	}
	_, x.stored = src.(objects)
	x.excluded = glob.NewSet(opts.Exclude...).Covers
	x.dirs = sync.OnceValue(x.listDirs)
	x.attributes = sync.OnceValue(x.readAttributes)
	x.adoptSphinxText()
	if isLive {
		return x, live.carryOver(ctx, x)
	}
	return x, nil
}

// Root returns the workspace's folder on disk. The files there need not be those
// of the snapshot; it is for running the Go toolchain, not for reading.
func (x *Index) Root() string { return x.root }

// Caches reports whether facts outlive the run, so that computing one ahead can pay.
func (x *Index) Caches() bool { return x.opts.Cache.Saves() }

// Frugal reports whether the snapshot saves memory at some cost in time; see [Options].
func (x *Index) Frugal() bool { return x.opts.shelf != nil }

// Files returns every file, sorted by path. The caller must not modify the slice.
func (x *Index) Files() []*File { return x.files }

// File returns the file with exactly this path, or nil.
func (x *Index) File(name string) *File { return x.byPath[name] }

// Under returns the files in dir and below it, or the one file of that name.
func (x *Index) Under(dir string) []*File {
	if dir == "." {
		return x.files
	}
	if f := x.byPath[dir]; f != nil {
		return []*File{f}
	}
	from := func(name string) int {
		i, _ := slices.BinarySearchFunc(x.files, name, func(f *File, name string) int { return cmp.Compare(f.Path, name) })
		return i
	}
	return x.files[from(dir+"/"):from(dir+"0")] // '0' follows '/'
}

// IsDir reports whether some file lies below dir.
func (x *Index) IsDir(dir string) bool { return x.dirs()[dir] }

func (x *Index) listDirs() map[string]bool {
	dirs := map[string]bool{".": true}
	for _, f := range x.files {
		for dir := path.Dir(f.Path); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return dirs
}

// Excluded reports whether the user asked for no findings in the file or folder.
// As in .gitignore, a glob with no slash matches at any depth, and one that
// matches a folder covers all that is in it.
func (x *Index) Excluded(name string) bool { return x.excluded != nil && x.excluded(name) }

// Without returns the same snapshot with more files excluded. The two share
// their files and the facts about each.
func (x *Index) Without(excluded func(name string) bool) *Index {
	return &Index{
		root: x.root, opts: x.opts, files: x.files, byPath: x.byPath, dirs: x.dirs, attributes: x.attributes, stored: x.stored,
		excluded: func(name string) bool { return x.Excluded(name) || excluded(name) },
	}
}

// Audits reports whether f may yield findings: it is readable, not excluded, and
// has no trait that the user did not ask to include. It may read the file, so
// call it from parallel workers.
func (x *Index) Audits(f *File) bool {
	if !x.AuditsPath(f) || x.Traits(f)&^x.opts.Include != 0 {
		return false
	}
	if f.Language.IsCode() {
		return f.hasText() // each family has limits of its own, and none for tokens
	}
	return f.Readable()
}

// AuditsPath is the part of [Index.Audits] that is known without reading f.
func (x *Index) AuditsPath(f *File) bool {
	return !x.Excluded(f.Path) && x.pathTraits(f)&^x.opts.Include == 0
}

// Includes reports whether the user asked for findings in code with these traits.
func (x *Index) Includes(traits Traits) bool { return traits&^x.opts.Include == 0 }

// Skip names a file that could not be examined, wholly or in part.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Skipped lists the files that were asked for so far and could not be read.
func (x *Index) Skipped() []Skip {
	var skipped []Skip
	for _, f := range x.files {
		// An image that a search came upon was not passed over: it has no text to examine.
		reason := cmp.Or(f.skipped.Load(), f.passedOver.Load())
		if reason != nil && !x.Excluded(f.Path) && (f.Language != syntax.Unknown || *reason != binary) {
			skipped = append(skipped, Skip{f.Path, *reason})
		}
	}
	return skipped
}

// Problems lists the files whose facts, as far as they were computed, are
// incomplete, such as those with a syntax error.
func (x *Index) Problems() []Skip {
	var partial []Skip
	for _, f := range x.files {
		f.mu.Lock()
		problem := f.problem
		f.mu.Unlock()
		// Broken fixtures are broken on purpose.
		if problem != "" && x.Audits(f) {
			partial = append(partial, Skip{f.Path, problem})
		}
	}
	return partial
}
