package pipeline

import (
	"context"
	"encoding/json"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/cache"
	"audit/internal/git"
	"audit/internal/rewrite"
	"audit/internal/syntax"
	"audit/report"
)

// Bounds on the history that orders findings. Git must diff each version of each file.
const (
	maxChurnFiles = 200 // those with the worst findings
	maxChurnBytes = 16 << 20
)

// countChanges tells the report how often the code of each open finding has changed.
// It is best effort: where git cannot say, as in a partial clone, there is no count.
func (a *audit) countChanges(ctx context.Context, facts *cache.Cache) {
	r := a.report
	if a.Repo == nil || a.req.NoHistory {
		return
	}
	report.Sort(r.Findings)
	var names []string
	for i := range r.Findings {
		for _, at := range report.CostlyCode(&r.Findings[i]) {
			if len(names) < maxChurnFiles && !slices.Contains(names, at.Path) {
				names = append(names, at.Path)
			}
		}
	}
	if len(names) == 0 {
		return // so a clean commit pays nothing
	}
	histories := a.histories(ctx, facts, names)
	r.Changes = map[string]int{}
	for i := range r.Findings {
		commits := map[string]bool{}
		places := report.CostlyCode(&r.Findings[i])
		for _, at := range places {
			for _, commit := range commitsTouching(histories[at.Path], at) {
				commits[commit] = true
			}
		}
		if len(places) > 0 && histories[places[0].Path] != nil {
			r.Changes[r.Findings[i].ID] = len(commits)
		}
	}
}

// histories returns each file's recent edits, the newest first. The first of them,
// which has no commit, leads from HEAD to the audited text.
func (a *audit) histories(ctx context.Context, facts *cache.Cache, names []string) map[string][]git.Edit {
	head := a.Repo.Commit(ctx, "HEAD")
	if head == "" || a.Repo.Commit(ctx, "HEAD~1") == "" {
		return nil // one commit, as in most of CI's clones, is no history
	}
	blobs := a.Repo.Blobs(ctx)
	defer blobs.Close()

	histories := map[string][]git.Edit{}
	key := func(name string) string { return head + a.report.Index.File(name).ID() + name }
	var unknown []string
	for _, name := range names {
		var edits []git.Edit
		if data, ok := facts.Get("edits", key(name)); ok && json.Unmarshal(data, &edits) == nil {
			histories[name] = edits
		} else {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return histories
	}
	committed, err := a.Repo.Edits(ctx, head, report.ChangeWindow, unknown)
	if err != nil {
		return nil
	}
	for _, name := range unknown {
		histories[name] = append([]git.Edit{uncommitted(blobs, head, a.report.Index.File(name))}, committed[name]...)
		if data, err := json.Marshal(histories[name]); err == nil {
			facts.Put("edits", key(name), data)
		}
	}
	return histories
}

// uncommitted returns the edit that leads from a commit's version of the file to f.
func uncommitted(blobs *git.Blobs, commit string, f *index.File) git.Edit {
	raw, _ := blobs.Read(commit+":./"+f.Path, maxChurnBytes) // a new file was empty
	old, _ := syntax.Decode(raw)
	var edit git.Edit
	for _, h := range rewrite.Diff(string(old), string(f.Text())) {
		edit.Hunks = append(edit.Hunks, git.Hunk(h))
	}
	return edit
}

// commitsTouching follows a range of lines back through a file's edits, to where it
// was written or moved in, and returns the commits that changed it since.
func commitsTouching(edits []git.Edit, at detect.Location) []string {
	var commits []string
	start, end := at.StartLine, at.EndLine+1
	for _, edit := range edits {
		touched := slices.ContainsFunc(edit.Hunks, func(h git.Hunk) bool { return h.Start < end && start < h.Start+h.Added })
		start, end = startBefore(edit.Hunks, start), endBefore(edit.Hunks, end)
		if start >= end {
			break
		}
		if touched && edit.Commit != "" {
			commits = append(commits, edit.Commit)
		}
	}
	return commits
}

// startBefore returns where a range began before the hunks. If one wrote that line, the range takes in all that it replaced.
func startBefore(hunks []git.Hunk, line int) int {
	shift := 0
	for _, h := range hunks {
		if line < h.Start+h.Added {
			return min(line, h.Start) + shift
		}
		shift += h.Removed - h.Added
	}
	return line + shift
}

// endBefore is startBefore for the exclusive end of a range.
func endBefore(hunks []git.Hunk, line int) int {
	shift := 0
	for _, h := range hunks {
		if line <= h.Start {
			break
		}
		line = max(line, h.Start+h.Added)
		shift += h.Removed - h.Added
	}
	return line + shift
}
