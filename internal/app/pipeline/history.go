package pipeline

import (
	"context"
	"path/filepath"
	"slices"

	"audit/ledger"
	"audit/report"
)

// How far back the history goes.
const (
	churnCommits   = 1000
	trendRevisions = 60
	maxLedgerBytes = 1 << 30
)

// History reads churn and the ledger's trend from git. It returns what can be had,
// which in a shallow clone or outside a repository is little or nothing.
func (w *Workspace) History(ctx context.Context) (h report.History) {
	if w.Repo == nil {
		return h
	}
	h.Churn, _ = w.Repo.Churn(ctx, churnCommits)
	revisions, _ := w.Repo.Revisions(ctx, w.Display(w.Ledger), trendRevisions)
	blobs := w.Repo.Blobs(ctx)
	defer blobs.Close()
	for _, revision := range slices.Backward(revisions) {
		raw, missing := blobs.Read(revision.Commit+":./"+w.Display(w.Ledger), maxLedgerBytes)
		if book, damaged := ledger.Parse(revision.Commit, raw); missing == nil && damaged == nil {
			counts := map[ledger.Status]int{}
			for _, e := range book.Entries() {
				counts[e.Status]++
			}
			h.Trend = append(h.Trend, report.Point{Date: revision.Date, Open: counts[ledger.Open], Accepted: counts[ledger.Accepted]})
		}
	}
	return h
}

// folder returns the workspace's path from the top of its repository.
func (w *Workspace) folder() string {
	if w.Repo == nil {
		return "."
	}
	dir, _ := filepath.Rel(w.Repo.Root, w.Root)
	return filepath.ToSlash(dir)
}
