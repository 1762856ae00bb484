package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"audit/detect"
	"audit/detect/docdrift"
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
	base          string // the commit before
	changed       []string
	sameListing   bool // so that one doc-map serves both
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

// openTrees opens what the request names. The caller must call closeTrees, even after an error.
func (a *audit) openTrees(ctx context.Context, facts *cache.Cache, families []detect.Family) error {
	mapping, err := a.mapping()
	if err != nil {
		return err
	}
	mapping.NoComments = !slices.ContainsFunc(families, func(f detect.Family) bool { return f.Name == docdrift.Family.Name })
	opts := index.Options{
		Exclude: slices.Concat(a.Settings.Exclude, a.req.Exclude), Include: a.req.Include,
		Cache: facts, Touched: &a.req.Progress.Count,
	}
	if a.Repo != nil {
		a.objects = a.Repo.Blobs(ctx)
		opts.Objects = a.objects
	}
	if !a.req.comparing() {
		opts.Frugal = len(families) > 1 // one alone has nobody to make room for
		if a.trees.after.index, err = index.Open(ctx, a.Root, a.files, opts); err != nil {
			return err
		}
		return a.trees.resolve(mapping)
	}
	bases, err := a.bases(ctx)
	if err != nil {
		return err
	}
	all := make([]trees, len(bases))
	for i := 0; i < len(bases) && err == nil; i++ {
		if all[i], err = a.openChange(ctx, bases[i], opts); err == nil {
			err = all[i].resolve(mapping)
		}
	}
	a.trees, a.otherBases = all[0], all[1:]
	return err
}

func (a *audit) closeTrees() {
	if a.objects != nil {
		a.objects.Close()
	}
	a.trees.close()
	for _, t := range a.otherBases {
		t.close()
	}
}

func (t *trees) resolve(mapping docmap.Request) (err error) {
	if t.after.docs, err = docmap.Resolve(t.after.index, mapping); err != nil || t.before.index == nil {
		return err
	}
	if t.sameListing {
		t.before.docs = t.after.docs
		return nil
	}
	if t.before.docs, err = docmap.Resolve(t.before.index, mapping); err != nil {
		t.before.docs = &docmap.Map{} // --doc names a document that the change adds
	}
	return nil
}

// viewOf returns the tree as a family is to see it, with the family's own exclusions.
func (a *audit) viewOf(family detect.Family, t tree) tree {
	if excluded := a.exclusion(family); excluded != nil {
		t.index = t.index.Without(excluded)
	}
	return t
}

func (a *audit) exclusion(family detect.Family) func(name string) bool {
	return a.policy.exclusion(family.Name, slices.Contains(a.req.Families, family.Name))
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
