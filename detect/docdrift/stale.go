package docdrift

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/detect/internal/source"
)

// By how many files a layer may lag behind. One that is not cleared is read in both versions.
const (
	maxEdits    = 64
	maxNewEdits = 16
)

// comparison is a record beside a later tree.
type comparison struct {
	record *record
	in     *detect.Input // for its settings
	tree   *index.Index
	drifts []*index.Drift // by layer; nil for one of which nothing holds

	stale   []int  // the sheets that must be judged again, sorted
	altered string // why, for a trace

	manual   *manual // of the tree, once a page has to be looked at
	mentions map[int]*mentions
}

// compare returns nil if the tree is too far from the record's. The others may have earlier versions of its files.
func compare(ctx context.Context, in *detect.Input, r *record, x *index.Index, others ...*index.Index) (*comparison, error) {
	c := &comparison{record: r, in: in, tree: x, drifts: make([]*index.Drift, len(r.Layers)), mentions: map[int]*mentions{}}
	for n, l := range r.Layers {
		drift, err := l.Reads.Drift(ctx, x, others...)
		if err != nil {
			return nil, err
		}
		if drift != nil && len(drift.Edits) <= maxEdits && len(l.newEdits(drift)) <= maxNewEdits {
			c.drifts[n] = drift
		} else if n == 0 {
			return nil, nil
		}
	}
	return c, nil
}

// newEdits returns those that are not cleared, in the order of their paths.
func (l *layer) newEdits(drift *index.Drift) []*index.Edit {
	var edits []*index.Edit
	for _, name := range slices.Sorted(maps.Keys(drift.Edits)) {
		if version, ok := l.Cleared[name]; !ok || version != drift.Edits[name].Version() {
			edits = append(edits, drift.Edits[name])
		}
	}
	return edits
}

// doubtOutside gives up the layers that rest on another toolchain or module cache.
func (c *comparison) doubtOutside(ctx context.Context) {
	for n, l := range c.record.Layers {
		if c.drifts[n] != nil && !l.Reads.OutsideStands(ctx, c.tree) {
			c.drifts[n], c.altered = nil, "the toolchain"
		}
	}
}

// findStale finds the pages that the edits, or what a change takes away, can affect.
// It reports false if the tree may even have other pages than the record.
func (c *comparison) findStale(t taken) bool {
	for n := range c.record.Layers {
		stale, bounded := c.staleIn(n, t)
		if !bounded && n == 0 {
			return false
		}
		if !bounded {
			stale, c.drifts[n] = c.record.Layers[n].Sheets, nil
		}
		c.stale = append(c.stale, stale...)
	}
	if len(c.stale) > 0 && !c.addReaders() {
		return false
	}
	slices.Sort(c.stale)
	c.stale = slices.Compact(c.stale)
	return true
}

// staleIn reports false if all of the layer's work may be affected.
func (c *comparison) staleIn(n int, t taken) (stale []int, bounded bool) {
	if c.drifts[n] == nil {
		return nil, false
	}
	l, eff := &c.record.Layers[n], newEffect(c.tree, t)
	eff.edits = c.drifts[n].Edits
	for _, e := range l.newEdits(c.drifts[n]) {
		if cause := c.add(eff, e); cause != "" {
			c.altered = cause + " of " + e.After.Path
			return nil, false
		}
	}
	if eff.isEmpty() {
		return nil, true
	}
	kept, err := l.Results.Get()
	if err != nil || c.pages() == nil {
		return nil, false
	}
	// A word that no page has was taken from the code, and there is no telling for which page.
	for _, word := range eff.lookedUp {
		if !c.isOnSomePage(word) {
			c.altered = "a word that no page has"
			return nil, false
		}
	}
	for _, i := range l.Sheets {
		if eff.reaches(c.dependenciesOf(i, &kept)) {
			stale = append(stale, i)
		}
	}
	return stale, true
}

// add adds an edit to an effect, or else names what keeps that from being bounded.
func (c *comparison) add(eff *effect, e *index.Edit) (unbounded string) {
	name := e.After.Path
	if e.After.Language.IsDocument() {
		c.altered = cmp.Or(c.altered, "the page "+name)
		return cmp.Or(eff.addDocument(e), e.AsDocument(), c.addSheet(eff, name))
	}
	a := e.Alteration()
	switch {
	case a.What == "" || a.Unbounded != "":
		return a.Unbounded
	case a.Local && !c.keepsCommentPage(name):
		return "the first or last doc comment"
	}
	c.altered = cmp.Or(c.altered, a.What+" of "+name)
	return eff.addCode(e, a)
}

// addSheet adds what is read together with an edited document.
func (c *comparison) addSheet(eff *effect, name string) (unbounded string) {
	if c.pages() == nil {
		return "the record"
	}
	for _, s := range c.manual.sheets {
		if s.Path == name && s.Kind == wholeFile && passover.Why(c.tree, c.in.DocMap.Docs[s.Position]) != s.PassedOver {
			return "the kind"
		}
		if slices.Contains(s.Whole, name) {
			eff.addPart(s.Path)
		}
	}
	return ""
}

// keepsCommentPage reports whether the file's comments make a claim in both trees, or in neither.
func (c *comparison) keepsCommentPage(name string) bool {
	position, listed := positionOf(c.in.DocMap.Comments, name)
	if !listed || c.pages() == nil {
		return !listed
	}
	had := slices.ContainsFunc(c.manual.sheets, func(s sheet) bool { return s.Path == name && s.Kind == docComments })
	return had == (len(commentPage(c.tree, c.in.DocMap.Comments[position])) > 0)
}

// pages returns the record's pages as the tree has them, with no claims. It is nil if the record is damaged.
func (c *comparison) pages() *manual {
	if c.manual == nil {
		if sheets, err := c.record.Sheets.Get(); err == nil {
			c.manual = newManual(context.Background(), c.in, c.tree)
			c.manual.reopen(c.in.DocMap, sheets)
		}
	}
	return c.manual
}

func (c *comparison) dependenciesOf(i int, kept *results) dependencies {
	return dependencies{
		result: kept.Pages[i], path: c.manual.sheets[i].Path, rules: c.manual.rules, reasons: kept.Reasons,
		mentions: func() *mentions {
			if c.mentions[i] == nil {
				c.mentions[i] = mentionsOf(c.manual.pages[i])
			}
			return c.mentions[i]
		},
	}
}

func (c *comparison) isOnSomePage(word string) bool {
	alone := newEffect(c.tree, taken{})
	alone.addWord(word)
	return slices.ContainsFunc(c.record.Layers, func(l layer) bool {
		kept, _ := l.Results.Get()
		return slices.ContainsFunc(l.Sheets, func(i int) bool { return alone.reachesByName(c.dependenciesOf(i, &kept)) })
	})
}

// addReaders adds the pages that have read all the others, and so rest on whatever those do.
func (c *comparison) addReaders() bool {
	if c.pages() == nil {
		return false
	}
	askers := map[claim.Topic][]int{}
	for _, l := range c.record.Layers {
		kept, err := l.Results.Get()
		if err != nil {
			return false
		}
		for _, i := range l.Sheets {
			for _, q := range kept.Pages[i].Asked {
				askers[q.Of] = append(askers[q.Of], i)
			}
		}
	}
	c.stale = append(c.stale, askers[claim.OfPages]...)
	if slices.ContainsFunc(c.stale, func(i int) bool { return c.manual.sheets[i].Kind == wholeFile }) {
		c.stale = append(c.stale, askers[claim.OfDocuments]...)
	}
	return true
}

// isMostlyStale reports whether a new record would cost little more than a new layer.
func (c *comparison) isMostlyStale() bool {
	pages := 0
	for _, l := range c.record.Layers {
		pages += len(l.Sheets)
	}
	return 10*len(c.stale) > 9*pages
}

// fresh returns the layer's sheets that are not stale.
func (c *comparison) fresh(l layer) []int {
	return slices.DeleteFunc(slices.Clone(l.Sheets), func(i int) bool {
		_, isStale := slices.BinarySearch(c.stale, i)
		return isStale
	})
}

// complete restores the pages that are not stale, and judges the rest. x is the compared tree, or watches it.
func (c *comparison) complete(ctx context.Context, in *detect.Input, x *index.Index) (*manual, error) {
	m := newManual(ctx, in, x)
	if err := c.restore(m); err != nil {
		return judgeAll(ctx, in, x)
	}
	for _, drift := range c.drifts {
		if drift != nil {
			drift.Adopt()
		}
	}
	return m, m.judge(ctx, c.stale)
}

// restore fills a manual that has no page yet. It fails if the record is damaged.
func (c *comparison) restore(m *manual) error {
	sheets, err := c.record.Sheets.Get()
	if err != nil {
		return err
	}
	m.reopen(c.in.DocMap, sheets)
	for n, l := range c.record.Layers {
		if c.drifts[n] == nil {
			continue
		}
		kept, err := l.Results.Get()
		if err != nil {
			return err
		}
		m.restore(&kept, c.fresh(l), c.drifts[n].Edits)
	}
	return nil
}

// clears reports whether [comparison.remainder] would spare later runs an edit.
func (c *comparison) clears() bool {
	for n, l := range c.record.Layers {
		if c.drifts[n] != nil && slices.ContainsFunc(l.newEdits(c.drifts[n]), (*index.Edit).IsSound) {
			return true
		}
	}
	return false
}

// remainder returns the record without its stale pages, and with the edits cleared for the others.
func (c *comparison) remainder() *record {
	r := &record{Settings: c.record.Settings, Sheets: c.record.Sheets, tables: c.record.tables}
	for n, l := range c.record.Layers {
		l.Sheets, l.Cleared = c.fresh(l), map[string]string{}
		if n > 0 && len(l.Sheets) == 0 {
			continue
		}
		for name, e := range c.drifts[n].Edits {
			if e.IsSound() { // or else each run must read it, to warn of it
				l.Cleared[name] = e.Version()
			}
		}
		r.Layers = append(r.Layers, l)
	}
	return r
}

// taken is what a change takes out of its files. The rules that see the change ask for it, which no read of one tree shows.
type taken struct {
	lost  []string // the words that a file's code no longer has
	fewer []string // those that it has less often
}

func takenBy(change *detect.Change) (t taken) {
	for _, name := range change.Paths {
		before, after := change.Trees[0].File(name), change.Trees[1].File(name)
		if !source.Counts(after) {
			continue
		}
		t.lost = append(t.lost, source.Lost(before.Alone(), after.Alone())...)
		surplus := map[string]int{}
		for word := range source.Split(string(before.Peek())) {
			surplus[word]++
		}
		for word := range source.Split(string(after.Peek())) {
			surplus[word]--
		}
		maps.DeleteFunc(surplus, func(_ string, n int) bool { return n <= 0 })
		t.fewer = slices.AppendSeq(t.fewer, maps.Keys(surplus))
	}
	return t
}
