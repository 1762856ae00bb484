package docdrift

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/vanished"
	"audit/detect/index"
	"audit/detect/internal/source"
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
	repo *claim.Repository
	uses atomic.Int64
}

// draft guesses at what the edits since the record have changed. It judges an edited document against
// the code as it was, which is quick, and runs again the rules that the edits of code are likely to affect.
func draft(ctx context.Context, in *detect.Input, c *comparison) (*manual, error) {
	kept := c.record.tables
	if kept == nil || slices.Contains(c.drifts, nil) {
		return judgeAll(ctx, in, in.Index)
	}
	m, edited := newManual(ctx, in, in.Index), map[string]*index.Edit{}
	for _, drift := range c.drifts {
		maps.Copy(edited, drift.Edits)
	}
	m.repo.Change = &claim.Change{Before: kept.repo.Index, Paths: slices.Sorted(maps.Keys(edited))}
	if err := c.restore(m); err != nil {
		return judgeAll(ctx, in, in.Index)
	}
	hasTables := kept.uses.Add(1) <= maxTableUses
	var jobs []func()
	affected := 0
	for n, l := range c.record.Layers {
		edits := l.newEdits(c.drifts[n])
		code := codeEditsOf(edits)
		for _, i := range l.Sheets {
			page := m.pages[i]
			stale := code.affectedRules(page, m.claims[i], m.rules)
			isEdited := page.Content == nil && slices.Contains(edits, c.drifts[n].Edits[page.Path])
			switch {
			case isEdited && len(stale) == 0 && hasTables:
				asItWas := &claim.Page{Doc: page.Doc, Repository: kept.repo.View(), File: page.File}
				jobs = append(jobs, func() { m.claims[i] = judge(ctx, asItWas, m.rules) })
			case isEdited:
				jobs = append(jobs, func() { m.claims[i] = judge(ctx, page, m.rules) })
			case len(stale) > 0 && affected < maxDraftPages:
				affected++
				page.Open()
				others := slices.DeleteFunc(m.claims[i], func(j claim.Judged) bool { return slices.Contains(stale, j.Rule) })
				jobs = append(jobs, func() { m.claims[i] = distinct(append(others, judge(ctx, page, stale)...)) })
			}
		}
	}
	return m, parallel.Range(ctx, len(jobs), func(n int) { jobs[n]() })
}

// codeEdits is what has been edited in other files than documents.
type codeEdits struct {
	byPath map[string]*index.Edit
	lost   []string        // names of several words that a file no longer has
	typed  map[string]bool // the words of the new lines
}

func codeEditsOf(edits []*index.Edit) codeEdits {
	c := codeEdits{byPath: map[string]*index.Edit{}, typed: map[string]bool{}}
	for _, e := range edits {
		if e.After.Language.IsDocument() {
			continue
		}
		c.byPath[e.After.Path] = e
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
