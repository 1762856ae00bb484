package docdrift

import (
	"context"
	"strconv"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/detect/internal/source"
	"audit/docmap"
	"audit/internal/parallel"
	"audit/internal/trace"
)

const (
	recordName = "doc-drift"
	// maxEdits is by how many files a record may lag behind. Each costs every later run a comparison.
	maxEdits = 16
)

// reading is the pages of one tree, with the claims of each.
type reading struct {
	detect.Result // names what was read
	repo          *claim.Repository
	judged        [][]claim.Judged
}

// read judges the pages of the input's tree, unless a record shows what would come of it.
// It returns nil if the tree is one side of a change that cannot affect any page.
func read(ctx context.Context, in *detect.Input) (*reading, error) {
	switch {
	case !in.Index.Keeps():
		return judgeAll(ctx, in, in.Index, rules.All())
	case in.Change != nil && in.Change.Before != nil:
		if baselineOf(in.Change.Before).isUnaffected() {
			return nil, nil
		}
		// These rules see the change, so that their work is of no use to another run.
		return judgeAll(ctx, in, in.Index, rules.All())
	}
	r, drift, err := recall(ctx, in)
	if err != nil {
		return nil, err
	}
	var fresh *reading
	if r == nil {
		if r, fresh, err = judgeWatched(ctx, in); err != nil {
			return nil, err
		}
	}
	if in.Change != nil && !in.ForModel && outlasts(ctx, r, in.Change) {
		baselineOf(in.Index).setUnaffected()
		return nil, nil
	}
	switch {
	case fresh != nil:
		return fresh, nil
	case in.Draft:
		return draft(ctx, in, r, drift)
	}
	drift.Adopt()
	return restore(ctx, in, r, drift, rules.All())
}

func judgeAll(ctx context.Context, in *detect.Input, x *index.Index, all []*claim.Rule) (*reading, error) {
	pages, err := open(ctx, in, x, passover.Why)
	if err != nil {
		return nil, err
	}
	pages.judged, err = parallel.Map(ctx, pages.repo.Pages(), func(page *claim.Page) []claim.Judged { return judge(ctx, page, all) })
	return pages, err
}

// judgeWatched judges all pages, and keeps a record of that.
func judgeWatched(ctx context.Context, in *detect.Input) (*record, *reading, error) {
	watched, all := in.Index.Watch(), rules.All()
	pages, err := judgeAll(ctx, in, watched, all)
	if err != nil {
		return nil, nil, err
	}
	r := &record{Settings: settingsOf(in), Rulings: index.LazyOf(rulingsOf(pages.repo, all, pages.judged))}
	if r.Reads, err = watched.Reads(ctx); err != nil {
		return nil, nil, err
	}
	if holdsTables(in.Index) {
		r.tables = newTables(pages)
	}
	index.Keep(in.Index, recordName, keyFor(in.Index.IsStored()), r)
	return r, pages, nil
}

// keyFor keeps a record of the working tree beside one of git's, as the two often differ by untracked files.
func keyFor(stored bool) string { return "stored=" + strconv.FormatBool(stored) }

// recall returns a record that holds for the input's tree, or nil, and how the tree has drifted from it.
// For a draft, any record of the same files will do.
func recall(ctx context.Context, in *detect.Input) (r *record, drift *index.Drift, err error) {
	altered := "no earlier run had these files and settings"
	_, span := trace.Start(ctx, "recall pages")
	defer func() { span.End(err, trace.String("audit.altered", altered)) }()

	x, settings := in.Index, settingsOf(in)
	for _, key := range []string{keyFor(x.IsStored()), keyFor(!x.IsStored())} {
		r = index.Kept[record](x, recordName, key)
		// A session's first run judges for itself, as its drafts need the tables.
		if r == nil || r.Settings != settings || r.tables == nil && holdsTables(x) {
			continue
		}
		if drift, err = r.Reads.Drift(ctx, x); err != nil {
			return nil, nil, err
		}
		if drift == nil || len(drift.Edits) > maxEdits {
			continue
		}
		if in.Draft {
			return r, drift, nil
		}
		if altered = drift.Altered(); altered == "" && r.Reads.OutsideStands(ctx, x) {
			return r, drift, nil
		}
	}
	return nil, nil, nil
}

// outlasts reports whether the record of the tree before a change also holds for the tree after it.
func outlasts(ctx context.Context, r *record, change *detect.Change) bool {
	before, after := change.Trees[0], change.Trees[1]
	altered := "the files"
	_, span := trace.Start(ctx, "compare pages")
	defer func() { span.End(nil, trace.String("audit.altered", altered)) }()

	drift, _ := r.Reads.Drift(ctx, after, before) // the run ends anyway if it was cancelled
	if drift == nil {
		return false
	}
	// The rules that see the change ask what it has taken away, which no read of one tree shows.
	for _, name := range change.Paths {
		if source.Counts(after.File(name)) && len(source.Lost(before.File(name).Alone(), after.File(name).Alone())) > 0 {
			altered = "the words of " + name
			return false
		}
	}
	altered = drift.Altered()
	return altered == ""
}

// settingsOf names all of the input but the tree.
func settingsOf(in *detect.Input) string {
	parts := []string{in.Choice(slugs)}
	for _, docs := range [][]docmap.Doc{in.DocMap.Docs, in.DocMap.Comments} {
		for _, doc := range docs {
			parts = append(parts, doc.Path, doc.Note, strconv.FormatBool(doc.Inferred), strconv.FormatBool(doc.Named))
			parts = append(append(parts, doc.Code...), "")
			parts = append(append(parts, doc.Artifacts...), "")
		}
		parts = append(parts, "")
	}
	return detect.Digest(parts...)
}

// restore opens the pages, and gives them the record's claims.
func restore(ctx context.Context, in *detect.Input, r *record, drift *index.Drift, all []*claim.Rule) (*reading, error) {
	kept, err := r.Rulings.Get()
	if err != nil {
		return judgeAll(ctx, in, in.Index, all)
	}
	why := passover.Why
	if in.Draft && r.tables != nil {
		why = r.tables.why
	}
	pages, err := open(ctx, in, in.Index, why)
	if err != nil {
		return nil, err
	}
	pages.judged = kept.restore(pages.repo, all, drift.Edits)
	return pages, nil
}
