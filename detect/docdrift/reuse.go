package docdrift

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"audit/detect"
	"audit/detect/index"
	"audit/docmap"
	"audit/internal/document/site"
	"audit/internal/trace"
)

const (
	recordName = "doc-drift"
	// maxLayers is of how many runs a record may be made. Each costs every later run a look at all files.
	maxLayers = 8
)

// outlook is what the run on the tree before a change has found out about the tree after it.
type outlook struct {
	*comparison // nil if all pages must be judged
	isEmpty     bool
}

func outlookOf(before *index.Index) *outlook {
	return index.Shared(before, func(*index.Index) *outlook { return new(outlook) })
}

// read returns the pages of the input's tree with their claims, and judges only those of which no
// record holds. It returns nil if the tree is one side of a change that cannot affect any page.
func read(ctx context.Context, in *detect.Input) (*manual, error) {
	switch {
	case !in.Index.Keeps():
		return judgeAll(ctx, in, in.Index)
	case in.Change != nil && in.Change.Before != nil:
		return readAfter(ctx, in, outlookOf(in.Change.Before))
	}
	c, err := recall(ctx, in)
	if err != nil {
		return nil, err
	}
	if c != nil && in.Draft {
		return draft(ctx, in, c)
	}
	r, m, err := update(ctx, in, c)
	if err != nil {
		return nil, err
	}
	if in.Change != nil {
		after := outlookOf(in.Index)
		if after.comparison, err = foresee(ctx, in, r); err != nil {
			return nil, err
		}
		if after.isEmpty = after.comparison != nil && len(after.stale) == 0 && !in.ForModel; after.isEmpty {
			return nil, nil
		}
	}
	if m != nil {
		return m, nil
	}
	return c.complete(ctx, in, in.Index)
}

// readAfter keeps no record, as its rules see the change.
func readAfter(ctx context.Context, in *detect.Input, after *outlook) (*manual, error) {
	switch {
	case after.isEmpty:
		return nil, nil
	case after.comparison == nil:
		return judgeAll(ctx, in, in.Index)
	}
	return after.complete(ctx, in, in.Index)
}

// sectionsOf returns the sheets whose sections the run must offer. A change leaves the others as they were.
func sectionsOf(in *detect.Input, m *manual) []int {
	switch {
	case in.Draft:
		return nil
	case in.Change == nil || in.ForModel || !in.Index.Keeps():
		return m.all()
	}
	if after := outlookOf(in.Change.Trees[0]); after.comparison != nil {
		return after.stale
	}
	return m.all()
}

func judgeAll(ctx context.Context, in *detect.Input, x *index.Index) (*manual, error) {
	m := newManual(ctx, in, x)
	if err := m.open(ctx, in.DocMap); err != nil {
		return nil, err
	}
	return m, m.judge(ctx, m.all())
}

// update keeps a record that holds for the input's tree. It returns the pages too if it had to judge any.
func update(ctx context.Context, in *detect.Input, c *comparison) (r *record, m *manual, err error) {
	switch {
	case c == nil || c.isMostlyStale() || len(c.stale) > 0 && len(c.record.Layers) == maxLayers:
		if m, err = judgeAll(ctx, in, in.Index.Watch()); err != nil {
			return nil, nil, err
		}
		m.noteIncludes()
		r = &record{Settings: settingsOf(in), Sheets: index.LazyOf(m.sheets)}
		err = r.add(ctx, in, m, m.all())
	case len(c.stale) > 0:
		if m, err = c.complete(ctx, in, in.Index.Watch()); err != nil {
			return nil, nil, err
		}
		r = c.remainder()
		err = r.add(ctx, in, m, c.stale)
	case c.clears():
		r = c.remainder()
	default:
		return c.record, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if !in.Index.InSession() {
		r.tables = nil
	}
	index.Keep(in.Index, recordName, keyFor(in.Index.IsStored()), r)
	return r, m, nil
}

// noteIncludes fills in which documents are read together.
func (m *manual) noteIncludes() {
	x := m.repo.Index
	for i, s := range m.sheets {
		if s.Kind != wholeFile {
			continue
		}
		for _, part := range site.Of(x).Whole(x.File(s.Path))[1:] {
			m.sheets[i].Whole = append(m.sheets[i].Whole, part.Path)
		}
	}
}

// add puts on top the run that has judged some pages of a watched snapshot.
func (r *record) add(ctx context.Context, in *detect.Input, m *manual, judged []int) error {
	reads, err := m.repo.Index.Reads(ctx)
	r.Layers = append(r.Layers, layer{Reads: reads, Results: index.LazyOf(m.resultsOf(judged)), Sheets: judged})
	if in.Index.InSession() {
		r.tables = &tables{repo: m.repo}
	}
	return err
}

// keyFor keeps a record of the working tree beside one of git's, as the two often differ by untracked files.
func keyFor(stored bool) string { return "stored=" + strconv.FormatBool(stored) }

// recall compares the input's tree with the record of which most still holds. It returns nil if there is none.
// For a draft, any record of the same files will do.
func recall(ctx context.Context, in *detect.Input) (best *comparison, err error) {
	altered := "no earlier run had these files and settings"
	_, span := trace.Start(ctx, "recall pages")
	defer func() { span.End(err, trace.String("audit.altered", altered)) }()

	x, settings := in.Index, settingsOf(in)
	for _, key := range []string{keyFor(x.IsStored()), keyFor(!x.IsStored())} {
		r := index.Kept[record](x, recordName, key)
		// A session's first run judges for itself, as its drafts need the tables.
		if r == nil || r.Settings != settings || r.tables == nil && x.InSession() {
			continue
		}
		c, err := compare(ctx, in, r, x)
		switch {
		case err != nil || c != nil && in.Draft:
			return c, err
		case c == nil:
			continue
		}
		c.doubtOutside(ctx)
		if c.findStale(taken{}) && (best == nil || len(c.stale) < len(best.stale)) {
			best = c
		}
		if altered = cmp.Or(best, c).altered; best != nil && len(best.stale) == 0 {
			break
		}
	}
	return best, nil
}

// foresee compares the record of the tree before a change with the tree after it. It returns nil if none of it holds.
func foresee(ctx context.Context, in *detect.Input, r *record) (c *comparison, err error) {
	altered := "the files"
	_, span := trace.Start(ctx, "compare pages")
	defer func() { span.End(err, trace.String("audit.altered", altered)) }()

	if c, err = compare(ctx, in, r, in.Change.Trees[1], in.Change.Trees[0]); c == nil {
		return nil, err
	}
	holds := c.findStale(takenBy(in.Change))
	if altered = c.altered; !holds {
		return nil, nil
	}
	return c, nil
}

// settingsOf names all of the input but the tree.
func settingsOf(in *detect.Input) string {
	parts := []string{in.Choice(slugs)}
	for _, docs := range [][]docmap.Doc{in.DocMap.Docs, in.DocMap.Comments} {
		parts = slices.Grow(parts, len(docs))
		for _, doc := range docs {
			parts = append(parts, doc.Path, doc.Note, strconv.FormatBool(doc.Inferred), strconv.FormatBool(doc.Named))
			parts = append(append(parts, doc.Code...), "")
			parts = append(append(parts, doc.Artifacts...), "")
		}
		parts = append(parts, "")
	}
	return detect.Digest(parts...)
}
