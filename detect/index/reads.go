package index

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"audit/internal/git"
	"audit/internal/parallel"
)

// Reads is all that some work has read of a watched snapshot. The work would give the
// same result, but for moved lines, on any snapshot in which no edit alters one of them.
// It is immutable, and can be stored in the cache.
type Reads struct {
	Listing  listingDigest
	Aspects  []aspects // these two have an element for each file
	Versions []string
	Details  map[int]Lazy[details] // these two are by the file's position
	Troubles map[int]trouble
	Asked    map[aspects]Args // of many files
	Outside  map[int]string   // the stamps, by position among all that there are

	files []*File // those that were read, unless the cache has been between
}

// details is what few files have.
type details struct {
	Spans []span           `cbor:"1,keyasint,omitempty"`
	Asked map[aspects]Args `cbor:"2,keyasint,omitempty"`
}

// trouble is why a file could not be read, wholly or in part.
type trouble struct{ Problem, Skipped string }

// listingDigest is a digest of all that can be learnt of a snapshot without reading a file.
type listingDigest [sha256.Size]byte

func (x *Index) listing() listingDigest { return Shared(x, (*Index).digestListing) }

func (x *Index) digestListing() listingDigest {
	const usualEntry = 64 // bytes
	text := fmt.Appendln(make([]byte, 0, usualEntry*len(x.files)), x.root, x.opts.Exclude, x.opts.Include)
	for _, f := range x.files {
		var flags byte
		for bit, set := range [...]bool{f.entry.Opaque, f.entry.Link, f.entry.Sparse, x.Excluded(f.Path)} {
			if set {
				flags |= 1 << bit
			}
		}
		text = append(append(text, f.Path...), 0, byte(f.Language), flags)
	}
	return sha256.Sum256(text)
}

// version names the content, without keeping it in memory. It is empty for a working file that has no text.
func (f *File) version() string {
	switch id := f.knownID(); {
	case id != "":
		return id
	case f.entry.Link:
		target, _ := f.src.Read(f.entry, maxLinkBytes)
		return git.BlobID(target, "")
	case f.loaded.Load():
		return f.ID()
	}
	f.Peek()
	return f.knownID()
}

// Reads returns what has been read of x, which must be watched.
func (x *Index) Reads(ctx context.Context) (*Reads, error) {
	r := &Reads{
		Listing: x.watch.plain.listing(), Aspects: make([]aspects, len(x.files)), Versions: make([]string, len(x.files)),
		Details: map[int]Lazy[details]{}, Troubles: map[int]trouble{},
		Asked: x.watch.asked.lists(), Outside: map[int]string{}, files: x.watch.plain.files,
	}
	for i, f := range x.files {
		r.Aspects[i] = aspects(f.watch.read.Load())
		for _, q := range questions {
			if q.covers != nil && r.Asked[q.bit] != nil && q.covers(f) {
				r.Aspects[i] |= q.bit
			}
		}
		d, t := f.watch.notes()
		if len(d.Spans)+len(d.Asked) > 0 {
			r.Details[i] = LazyOf(d)
		}
		if t != (trouble{}) {
			r.Troubles[i] = t
		}
	}
	for i, o := range outsides {
		if x.watch.outsides.Load()&o.bit != 0 {
			r.Outside[i] = stampsOf(ctx, x.watch.plain)[i]()
		}
	}
	return r, parallel.Range(ctx, len(r.files), func(i int) {
		if r.Aspects[i] != 0 {
			r.Versions[i] = r.files[i].version()
		}
	})
}

func (w *fileWatch) notes() (details, trouble) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return details{Spans: slices.Collect(maps.Keys(w.spans)), Asked: w.asked.lists()}, trouble{w.problem, w.skipped}
}

// stamps has a function for each [Outside], which looks at it only once for a snapshot.
type stamps []func() string

func stampsOf(ctx context.Context, x *Index) stamps {
	return Shared(x, func(x *Index) (all stamps) {
		for _, o := range outsides {
			all = append(all, sync.OnceValue(func() string { return o.stamp(ctx, x) }))
		}
		return all
	})
}

// OutsideStands reports whether each [Outside] that was read is as it was.
func (r *Reads) OutsideStands(ctx context.Context, x *Index) bool {
	for i, stamp := range r.Outside {
		if stampsOf(ctx, x)[i]() != stamp {
			return false
		}
	}
	return true
}

// Drift is how a snapshot differs from the one that was read.
type Drift struct {
	Edits map[string]*Edit // of the files that were read, by path

	reads    *Reads
	now      *Index
	meanings map[reflect.Type][]meaning
}

// Drift compares x with the snapshot that was read. It returns nil if they have other files, or if
// the text that one had is not to be found: in memory, in one of the other snapshots, or in git.
func (r *Reads) Drift(ctx context.Context, x *Index, others ...*Index) (*Drift, error) {
	if r.Listing != x.listing() {
		return nil, nil
	}
	edited := make([]bool, len(x.files))
	err := parallel.Range(ctx, len(x.files), func(i int) {
		isShared := r.files != nil && r.files[i].content == x.files[i].content
		edited[i] = r.Aspects[i] != 0 && !isShared && x.files[i].version() != r.Versions[i]
	})
	if err != nil {
		return nil, err
	}
	d := &Drift{Edits: map[string]*Edit{}, reads: r, now: x, meanings: map[reflect.Type][]meaning{}}
	for i, f := range x.files {
		if !edited[i] {
			continue
		}
		before := r.earlier(i, x, others)
		if before == nil {
			return nil, nil
		}
		d.Edits[f.Path] = &Edit{Before: before.Alone(), After: f.Alone(), drift: d, position: i}
	}
	return d, nil
}

// earlier returns the version of a file that was read, or nil.
func (r *Reads) earlier(i int, x *Index, others []*Index) *File {
	// A working file that was not kept in memory has been written over since.
	if r.files != nil && r.files[i].loaded.Load() {
		return r.files[i]
	}
	f, id := x.files[i], r.Versions[i]
	if id == "" || f.Opaque() {
		return nil
	}
	for _, other := range others {
		if same := other.File(f.Path); same != nil && same.knownID() == id {
			return same
		}
	}
	if x.opts.Objects == nil {
		return nil
	}
	stored := &content{entry: Entry{Path: f.Path, ID: id}, src: objects{blobs: x.opts.Objects}, opts: f.opts}
	before := &File{Path: f.Path, Language: f.Language, content: stored}
	if before.Text() == nil {
		return nil
	}
	return before
}

// Adopt has the snapshot name the files that the work found broken or unreadable, as if it had been done again.
// [Edit.Alteration] has done so for those that were edited.
func (d *Drift) Adopt() {
	for i, detail := range d.reads.Troubles {
		f := d.now.files[i]
		if d.Edits[f.Path] != nil {
			continue
		}
		f.warn(detail.Problem)
		if detail.Skipped != "" {
			f.skip(detail.Skipped)
		}
	}
}
