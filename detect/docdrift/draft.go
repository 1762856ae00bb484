package docdrift

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules"
	"audit/detect/docdrift/internal/rules/vanished"
	"audit/detect/index"
	"audit/detect/internal/source"
	"audit/docmap"
	"audit/internal/parallel"
)

const (
	// maxDraftPages is how many pages a draft judges for an edit of code. The rest wait for the whole audit.
	maxDraftPages = 8
	// maxTableUses bounds what the tables remember of the pages that drafts have shown them.
	maxTableUses = 256
)

// tables is the repository of a recorded run, on which rules have built all that they share.
type tables struct {
	repo       *claim.Repository
	passedOver map[string]*detect.Reason
	uses       atomic.Int64
}

func newTables(pages *reading) *tables {
	t := &tables{repo: pages.repo, passedOver: map[string]*detect.Reason{}}
	for _, page := range pages.PassedOver {
		t.passedOver[page.Path] = page.Reason
	}
	return t
}

// why passes over the same pages as the recorded run did.
func (t *tables) why(_ *index.Index, doc docmap.Doc) *detect.Reason { return t.passedOver[doc.Path] }

// holdsTables reports whether the snapshot is a session's working tree, whose tables outlive their run.
func holdsTables(x *index.Index) bool { return x.Keeps() && !x.Caches() && !x.IsStored() }

// draft guesses at what the edits since the record have changed. It judges an edited document against
// the code as it was, which is quick, and runs again the rules that the edits of code are likely to affect.
func draft(ctx context.Context, in *detect.Input, r *record, drift *index.Drift) (*reading, error) {
	all := rules.All()
	pages, err := restore(ctx, in, r, drift, all)
	if err != nil || r.tables == nil {
		return pages, err
	}
	code := codeEditsOf(drift)
	hasTables := r.tables.uses.Add(1) <= maxTableUses
	var jobs []func()
	affected := 0
	for i, page := range pages.repo.Pages() {
		stale := code.affectedRules(page, pages.judged[i], all)
		isEdited := page.Content == nil && drift.Edits[page.Path] != nil
		switch {
		case isEdited && len(stale) == 0 && hasTables:
			asItWas := &claim.Page{Doc: page.Doc, Repository: r.tables.repo.View(), File: page.File}
			jobs = append(jobs, func() { pages.judged[i] = judge(ctx, asItWas, all) })
		case isEdited:
			jobs = append(jobs, func() { pages.judged[i] = judge(ctx, page, all) })
		case len(stale) > 0 && affected < maxDraftPages:
			affected++
			others := slices.DeleteFunc(pages.judged[i], func(j claim.Judged) bool { return slices.Contains(stale, j.Rule) })
			jobs = append(jobs, func() { pages.judged[i] = distinct(append(others, judge(ctx, page, stale)...)) })
		}
	}
	pages.repo.Change = &claim.Change{Before: r.tables.repo.Index, Paths: slices.Sorted(maps.Keys(drift.Edits))}
	for _, page := range pages.repo.Pages() {
		page.Change = pages.repo.Change
	}
	return pages, parallel.Range(ctx, len(jobs), func(n int) { jobs[n]() })
}

// codeEdits is what has been edited in other files than documents.
type codeEdits struct {
	byPath map[string]*index.Edit
	lost   []string        // names of several words that a file no longer has
	typed  map[string]bool // the words of the new lines
}

func codeEditsOf(drift *index.Drift) codeEdits {
	c := codeEdits{byPath: map[string]*index.Edit{}, typed: map[string]bool{}}
	for name, e := range drift.Edits {
		if e.After.Language.IsDocument() {
			continue
		}
		c.byPath[name] = e
		removed, added := e.Lines()
		for word := range source.Split(added) {
			c.typed[word] = true
		}
		for word := range source.Split(removed) {
			if len(claim.Words(word)) > 1 && !e.After.HasWord(word) {
				c.lost = append(c.lost, word)
			}
		}
	}
	return c
}

// affectedRules returns the rules that have a claim about an edited line, or have found a name false that has
// now been typed. If the page has a lost name, they include the rule that looks for those.
func (c codeEdits) affectedRules(page *claim.Page, claims []claim.Judged, all []*claim.Rule) []*claim.Rule {
	if len(c.byPath) == 0 {
		return nil
	}
	wrote := func(p claim.Proof) bool { return c.byPath[p.Path] != nil && c.byPath[p.Path].Wrote(p.Line) }
	affected := map[string]bool{}
	for i := range claims {
		j := &claims[i]
		if wrote(j.About) || j.Outcome == detect.False && (c.typed[j.FalseText()] || slices.ContainsFunc(j.Fault.Proof, wrote)) {
			affected[j.Rule.Name] = true
		}
	}
	if page.Content == nil && slices.ContainsFunc(c.lost, page.File.HasWord) {
		for _, rule := range vanished.Rules() {
			affected[rule.Name] = true
		}
	}
	if len(affected) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(rule *claim.Rule) bool { return !affected[rule.Name] })
}
