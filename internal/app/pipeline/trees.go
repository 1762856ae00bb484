package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"audit/detect/index"
	"audit/docmap"
	"audit/internal/cache"
	"audit/internal/config"
	"audit/internal/git"
)

// tree is a snapshot with the doc-map resolved against it.
type tree struct {
	index *index.Index
	docs  *docmap.Map
}

// trees are what a run examines. Only one that compares has a tree before.
type trees struct {
	before, after tree
	changed       []string
	blobs         *git.Blobs
}

func (t trees) close() {
	if t.blobs != nil {
		t.blobs.Close()
	}
}

func (t trees) changes(name string) bool {
	_, found := slices.BinarySearch(t.changed, name)
	return found
}

// Snapshot opens the working tree with the workspace's settings.
func (w *Workspace) Snapshot(ctx context.Context, facts *cache.Cache) (*index.Index, error) {
	return index.Open(ctx, w.Root, index.Working(w.Root, w.Repo), index.Options{Exclude: w.Settings.Exclude, Cache: facts})
}

// Survey opens the working tree and resolves the doc-map, without auditing. If
// only the doc-map is at fault, it returns the index with the error.
func (w *Workspace) Survey(ctx context.Context) (*index.Index, *docmap.Map, error) {
	x, err := w.Snapshot(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	mapping, err := (&audit{Workspace: w}).mapping()
	if err != nil {
		return x, nil, err
	}
	docs, err := docmap.Resolve(x, mapping)
	return x, docs, err
}

func (a *audit) openTrees(ctx context.Context, facts *cache.Cache) (t trees, err error) {
	mapping, err := a.mapping()
	if err != nil {
		return t, err
	}
	opts := index.Options{
		Exclude: slices.Concat(a.Settings.Exclude, a.req.Exclude), Include: a.req.Include,
		Cache: facts, Touched: &a.req.Progress.Count,
	}
	if a.req.comparing() {
		t, err = a.openChange(ctx, opts)
	} else {
		t.after.index, err = index.Open(ctx, a.Root, index.Working(a.Root, a.Repo), opts)
	}
	if err == nil {
		t.after.docs, err = docmap.Resolve(t.after.index, mapping)
	}
	if err != nil {
		t.close()
		return t, err
	}
	if a.req.comparing() {
		if t.before.docs, err = docmap.Resolve(t.before.index, mapping); err != nil {
			t.before.docs = &docmap.Map{} // --doc names a document that the change adds
		}
	}
	return t, nil
}

func (a *audit) mapping() (req docmap.Request, err error) {
	req = docmap.Request{File: a.req.DocMap, Docs: a.req.Docs, Code: a.req.Code}
	if req.File == "" {
		req.File, req.Text, err = config.Find(a.Root, "doc-map.jsonc")
		return req, err
	}
	req.Text, err = config.Read(req.File)
	if rel, outside := a.Locate(req.File); errors.Is(err, fs.ErrNotExist) && outside == nil {
		req.Text, err = config.Read(path.Join(a.Root, rel))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("doc-map %s does not exist; check the path given to --doc-map", req.File)
	}
	return req, err
}

func (a *audit) openChange(ctx context.Context, opts index.Options) (t trees, err error) {
	if a.Repo == nil {
		return t, fmt.Errorf("--staged and --since need git and a repository, and %s is not in one", a.Root)
	}
	t.blobs = a.Repo.Blobs(ctx)
	before := index.Stored(t.blobs, func(ctx context.Context) ([]git.File, error) {
		if a.req.Staged {
			return a.Repo.Committed(ctx, a.Repo.Commit(ctx, "HEAD"))
		}
		base, err := a.Repo.MergeBase(ctx, a.req.Since)
		if err != nil {
			return nil, err
		}
		return a.Repo.Committed(ctx, base)
	})
	after := index.Working(a.Root, a.Repo)
	if a.req.Staged {
		after = index.Stored(t.blobs, a.Repo.Staged)
	}
	pair, err := index.OpenPair(ctx, a.Root, before, after, opts)
	t.before.index, t.after.index, t.changed = pair.Before, pair.After, pair.Changed
	return t, err
}

// hidden reports whether the path lies below something that the snapshot cannot
// look into, such as an unreadable folder.
func hidden(x *index.Index, name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if f := x.File(dir); f != nil && f.Opaque() {
			return true
		}
	}
	return false
}
