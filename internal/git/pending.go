package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Merging returns the commits that a merge under way joins to HEAD.
func (r *Repo) Merging() []string {
	// An octopus merge has a line for each, of which rev-parse would give only the first.
	heads, _ := os.ReadFile(filepath.Join(r.gitDir, "MERGE_HEAD"))
	commits := strings.Fields(string(heads))
	// In the pre-merge-commit hook that file is not written yet, and only these variables name them.
	for _, pair := range r.env {
		name, _, _ := strings.Cut(pair, "=")
		if commit, ok := strings.CutPrefix(name, "GITHEAD_"); ok && len(heads) == 0 {
			commits = append(commits, commit)
		}
	}
	return commits
}

// Sources returns the commits, beside HEAD, whose content the next commit takes
// over: those of a merge, cherry-pick, revert or rebase that is under way.
func (r *Repo) Sources(ctx context.Context) []string {
	refs := r.Merging()
	has := func(name string) bool { return exists(filepath.Join(r.gitDir, name)) }
	// Under the reftable backend these refs are no files, so git must be asked.
	hasRef := func(name string) bool { return has(name) || has("reftable") }
	if hasRef("CHERRY_PICK_HEAD") {
		refs = append(refs, "CHERRY_PICK_HEAD")
	}
	if hasRef("REVERT_HEAD") {
		refs = append(refs, "REVERT_HEAD^")
	}
	// Git can leave REBASE_HEAD behind when the rebase is over.
	if has("rebase-merge") || has("rebase-apply") {
		refs = append(refs, "REBASE_HEAD")
	}
	var commits []string
	for _, ref := range refs {
		if commit := r.Commit(ctx, ref); commit != "" && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}
