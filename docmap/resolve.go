package docmap

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audit/detect/index"
)

// dirVariable stands for the document's folder in paths and artifacts.
const dirVariable = "$dir"

// Request is where a map comes from and what the command line asks of it.
type Request struct {
	File string   // the doc-map's name, for messages; empty if there is none
	Text []byte   // its decoded content
	Docs []string // --doc: basenames or workspace-relative paths
	Code []string // --code: workspace-relative paths

	NoComments bool // the caller needs no source file that the doc-map or Docs do not name
}

// Resolve reads the doc-map, expands it over the snapshot and infers the rest.
// It goes by the names of files and reads none of them.
func Resolve(x *index.Index, req Request) (*Map, error) {
	f, err := parse(req.File, req.Text)
	if err != nil {
		return nil, err
	}
	r := &resolver{index: x, docs: map[string]Doc{}, skipped: map[string]bool{}}
	own := ownDocuments(x)
	if f.hasDocs {
		err = r.mapDocs(f.entries)
		if len(req.Docs) == 0 && len(f.entries) > 0 {
			r.warnLeftOut(req.File, own)
		}
	} else {
		for _, name := range own {
			r.docs[name] = inferDoc(x, name)
		}
		if !req.NoComments || len(req.Docs) > 0 {
			r.inferComments()
		}
	}
	if f.hasPairs {
		r.mapPairs(f.pairs)
	} else {
		r.pairs = inferPairs(withLinks(x, own))
	}
	if err == nil && len(req.Docs) > 0 {
		err = r.narrow(req)
	}
	if err != nil {
		return nil, err
	}
	m := r.result()
	if len(req.Docs) == 0 {
		m.Unread = unread(x)
	}
	return m, nil
}

type resolver struct {
	index    *index.Index
	docs     map[string]Doc
	skipped  map[string]bool
	pairs    []Pair
	warnings []string
}

func (r *resolver) warn(problem error) { r.warnings = append(r.warnings, problem.Error()) }

func (r *resolver) result() *Map {
	m := &Map{Warnings: r.warnings}
	for _, name := range slices.Sorted(maps.Keys(r.docs)) {
		if hasComments(r.index.File(name)) {
			m.Comments = append(m.Comments, r.docs[name])
		} else {
			m.Docs = append(m.Docs, r.docs[name])
		}
	}
	seen := map[[2]string]bool{}
	for _, p := range r.pairs {
		files := [2]string{min(p.Left, p.Right), max(p.Left, p.Right)}
		if !seen[files] && !r.index.Excluded(p.Left) && !r.index.Excluded(p.Right) {
			m.Pairs, seen[files] = append(m.Pairs, p), true
		}
	}
	slices.SortFunc(m.Pairs, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Right, b.Right)) })
	return m
}

func (r *resolver) mapDocs(entries []entry) error {
	chosen := map[string]*entry{}
	for i, e := range entries {
		names := slices.DeleteFunc(r.expand(e.key.name), func(name string) bool { return !r.selects(e.key.name, name) })
		if len(names) == 0 {
			r.warn(e.key.node.Errorf("%q matches no document; correct or remove the entry", e.key.name))
		}
		for _, name := range names {
			if old := chosen[name]; old == nil || old.key.name != name {
				chosen[name] = &entries[i]
			}
		}
	}
	// A path under a glob key is stale only if it exists for none of the documents.
	used := map[*place]bool{}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if err := r.mapDoc(name, chosen[name], used); err != nil {
			return err
		}
	}
	for _, e := range entries {
		r.warnUnused("path", e.paths, used)
		r.warnUnused("artifact", e.artifacts, used)
	}
	return nil
}

func (r *resolver) warnUnused(kind string, places []place, used map[*place]bool) {
	for i, p := range places {
		if matched, tried := used[&places[i]]; tried && !matched {
			r.warn(p.node.Errorf("%s %q matches nothing; correct or remove it", kind, p.name))
		}
	}
}

func (r *resolver) mapDoc(name string, e *entry, used map[*place]bool) (err error) {
	if r.skipped[name] = e.skip; e.skip || r.index.Excluded(name) {
		return nil
	}
	doc := Doc{Path: name, Note: e.note, Named: e.key.name == name}
	if len(e.paths)+len(e.artifacts) == 0 {
		doc.Code = inferDoc(r.index, name).Code
	} else if doc.Code, err = r.locate(name, e.paths, used); err != nil {
		return err
	}
	artifacts, err := r.locate(name, e.artifacts, used)
	for _, artifact := range artifacts {
		for _, f := range r.index.Under(artifact) {
			doc.Artifacts = append(doc.Artifacts, f.Path)
		}
	}
	r.docs[name] = doc
	return err
}

// locate returns the files and folders that the places name for one document.
func (r *resolver) locate(doc string, places []place, used map[*place]bool) (found []string, err error) {
	for i, p := range places {
		name := path.Clean(strings.ReplaceAll(p.name, dirVariable, path.Dir(doc)))
		if outside(name) {
			return nil, p.node.Errorf("%q is outside the workspace for %s; write a path below its root", p.name, doc)
		}
		names := r.expand(name)
		used[&places[i]] = used[&places[i]] || len(names) > 0
		found = append(found, names...)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// expand returns the file or folder of this name, or else those that it matches as a glob.
func (r *resolver) expand(glob string) (names []string) {
	if len(r.index.Under(glob)) > 0 {
		return []string{glob}
	}
	if !strings.ContainsAny(glob, "*?[{") {
		return nil
	}
	root, _ := doublestar.SplitPattern(glob)
	tried := map[string]bool{".": true}
	for _, f := range r.index.Under(root) {
		for name := f.Path; !tried[name]; name = path.Dir(name) {
			if tried[name] = true; doublestar.MatchUnvalidated(glob, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (r *resolver) mapPairs(pairs []globPair) {
	var sides []pattern
	for _, g := range pairs {
		sides = append(sides, g.left, g.right)
	}
	for _, g := range pairs {
		before := len(r.pairs)
		for name, other := range r.counterparts(g.left, g.right, sides) {
			r.pairs = append(r.pairs, Pair{Left: name, Right: other})
		}
		for name, other := range r.counterparts(g.right, g.left, sides) {
			r.pairs = append(r.pairs, Pair{Left: other, Right: name})
		}
		if len(r.pairs) == before {
			r.warn(g.node.Errorf("neither %q nor %q matches a document; correct or remove the pair", g.left.glob, g.right.glob))
		}
	}
}

// counterparts yields each document on one side with its name on the other.
// "docs/**/*.md" matches the translations in docs/zh/ too, but a file that a
// narrower side claims is not in need of a counterpart on this account.
func (r *resolver) counterparts(side, opposite pattern, all []pattern) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, f := range r.index.Under(side.root()) {
			if !f.Language.IsDocument() || r.index.Follow(f) == nil || !asksFor(side.glob, f.Path) {
				continue
			}
			other, ok := side.translate(f.Path, opposite)
			claimed := func(p pattern) bool { return p.narrower(side) && p.matcher.MatchString(f.Path) }
			if !ok || other == f.Path || r.index.File(other) == nil && slices.ContainsFunc(all, claimed) {
				continue
			}
			if !yield(f.Path, other) {
				return
			}
		}
	}
}

// narrow keeps only what concerns the documents named with --doc.
func (r *resolver) narrow(req Request) error {
	for _, code := range req.Code {
		if len(r.index.Under(code)) == 0 {
			return fmt.Errorf("--code %s matches no file in the workspace; check the path", code)
		}
	}
	named, err := findDocuments(r.index, req.Docs)
	docs := map[string]Doc{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		doc, mapped := r.docs[name]
		switch {
		case len(req.Code) > 0:
			docs[name] = Doc{Path: name, Code: req.Code}
		case mapped:
			docs[name] = doc
		case r.skipped[name]:
			r.warn(fmt.Errorf("%s is left out of doc-drift by \"skip\" in %s; add --code to check it anyway", name, req.File))
		case !r.index.Excluded(name):
			docs[name] = inferDoc(r.index, name)
		}
		if doc, checked := docs[name]; checked {
			doc.Named = true
			docs[name] = doc
		}
	}
	r.docs = docs
	r.pairs = slices.DeleteFunc(r.pairs, func(p Pair) bool { return !named[p.Left] && !named[p.Right] })
	return err
}

// findDocuments takes each name as a path or, failing that, as the end of any number of paths.
func findDocuments(x *index.Index, names []string) (map[string]bool, error) {
	found := map[string]bool{}
	for _, name := range names {
		name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
		files := []*index.File{x.File(name)}
		if files[0] == nil {
			files = slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool { return !strings.HasSuffix(f.Path, "/"+name) })
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("--doc %s does not exist in the workspace; give a document's path or basename", name)
		}
		for _, f := range files {
			if !f.Language.IsDocument() && !hasComments(f) {
				return nil, fmt.Errorf("--doc %s is in no format that audit reads; name a page, or a source file with doc comments", name)
			}
			found[f.Path] = true
		}
	}
	return found, nil
}

func isDocument(f *index.File) bool { return f != nil && f.Language.IsDocument() && !f.Opaque() }
