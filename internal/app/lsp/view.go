package lsp

import (
	"bytes"
	"context"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/rewrite"
	"audit/ledger"
	"audit/report"
)

const (
	clones        = "clone"
	complexity    = "complexity"
	fragmentation = "fragmentation"
	docDrift      = "doc-drift"
	docSync       = "doc-sync"
)

// view is what is known of a folder at one moment. It is immutable, and all of its places are in its index.
type view struct {
	workspace *pipeline.Workspace
	index     *index.Index
	findings  []finding // the open ones
	claims    []detect.Claim
	isDraft   bool
}

type finding struct {
	ledger.Finding
	ofChange bool // it takes the last commit to prove it
}

func newView(w *pipeline.Workspace, r *report.Report) *view {
	v := &view{workspace: w, index: r.Index}
	for _, f := range r.Findings {
		if f.Pending() {
			v.findings = append(v.findings, finding{Finding: f})
		}
	}
	for _, family := range r.Families {
		v.claims = append(v.claims, family.Claims...)
	}
	return v
}

func (v *view) line(name string, n int) string {
	if f := v.index.File(name); f != nil {
		return f.Lines(n, n)
	}
	return ""
}

// whole finds what `audit` does, and adds what `audit --since HEAD` can prove besides:
// that a name was renamed, or that only one copy or translation was edited.
func (f *folder) whole(ctx context.Context, _ *view) (*view, error) {
	w, err := pipeline.OpenWithLedger(ctx, f.root, f.server.Ledger)
	if err != nil {
		return nil, err
	}
	r, err := f.session.Run(ctx, w, pipeline.Request{NoHistory: true})
	if r == nil {
		return nil, err
	}
	v := newView(w, r)
	if w.Repo == nil {
		return v, nil
	}
	change, _ := f.session.Run(ctx, w, pipeline.Request{NoHistory: true, Since: "HEAD", Skip: []string{complexity, fragmentation}})
	if change == nil {
		return v, ctx.Err() // there is no commit yet, or a partial clone lacks its files
	}
	positions := v.positions()
	for _, proved := range newView(w, change).findings {
		if at, known := positions[proved.ID]; !known {
			proved.ofChange = true
			v.findings = append(v.findings, proved)
		} else if proved.Family == docDrift {
			v.findings[at] = proved // it may know the new name
		}
	}
	return v, nil
}

// draft judges the pages that an edit is likely to affect, and the functions. The other findings only move with their lines.
func (f *folder) draft(ctx context.Context, last *view) (*view, error) {
	if last == nil {
		return f.whole(ctx, nil)
	}
	skipped := []string{clones, fragmentation, docSync}
	r, err := f.session.Run(ctx, last.workspace, pipeline.Request{Draft: true, NoHistory: true, Skip: skipped})
	if r == nil {
		return nil, err
	}
	v := newView(last.workspace, r)
	v.isDraft = true
	positions, m := v.positions(), mover{from: last.index, to: v.index, diffs: map[string][]rewrite.Hunk{}}
	for _, old := range last.findings {
		_, found := positions[old.ID]
		unexamined := old.ofChange || old.Seed.Review == detect.ModelOnly || slices.Contains(skipped, old.Family)
		if !found && unexamined && m.follow(&old) {
			v.findings = append(v.findings, old)
		}
	}
	return v, nil
}

func (v *view) positions() map[string]int {
	positions := make(map[string]int, len(v.findings))
	for i := range v.findings {
		positions[v.findings[i].ID] = i
	}
	return positions
}

// mover follows lines from one snapshot to the next.
type mover struct {
	from, to *index.Index
	diffs    map[string][]rewrite.Hunk
}

// follow moves a finding. It reports false if a line on which it is shown was edited.
func (m mover) follow(f *finding) bool {
	f.Locations, f.Related, f.Fix = slices.Clone(f.Locations), slices.Clone(f.Related), slices.Clone(f.Fix)
	for i := range f.Locations {
		if !m.move(&f.Locations[i]) {
			return false
		}
	}
	for i := range f.Related {
		m.move(&f.Related[i])
	}
	for i, edit := range f.Fix {
		at := detect.Location{Path: edit.Path, StartLine: edit.Line, EndLine: edit.Line}
		if !m.move(&at) {
			f.Fix = nil
			break
		}
		f.Fix[i].Line = at.StartLine
	}
	return true
}

func (m mover) move(at *detect.Location) bool {
	before, after := m.from.File(at.Path), m.to.File(at.Path)
	if before == nil || after == nil {
		return before == after
	}
	hunks, known := m.diffs[at.Path]
	if !known && !bytes.Equal(before.Text(), after.Text()) {
		hunks = rewrite.Diff(string(before.Text()), string(after.Text()))
	}
	m.diffs[at.Path] = hunks
	start, unedited := rewrite.Moved(hunks, at.StartLine)
	if unedited {
		at.StartLine, at.EndLine = start, at.EndLine+start-at.StartLine
	}
	return unedited
}
