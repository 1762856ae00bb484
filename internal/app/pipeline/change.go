package pipeline

import (
	"context"
	"fmt"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/git"
	"audit/ledger"
)

// bases returns the commits that the request's change starts from. There are
// several while a merge, cherry-pick, revert or rebase is being concluded.
func (a *audit) bases(ctx context.Context) ([]string, error) {
	switch {
	case a.Repo == nil:
		return nil, fmt.Errorf("--staged and --since need git and a repository, and %s is not in one", a.Root)
	case a.req.Staged:
		return append([]string{a.Repo.Commit(ctx, "HEAD")}, a.Repo.Sources(ctx)...), nil
	}
	tips := []string{a.req.Until}
	if a.req.Until == "" {
		tips = append([]string{"HEAD"}, a.Repo.Merging()...)
	}
	base, err := a.Repo.MergeBase(ctx, a.req.Since, tips...)
	return []string{base}, err
}

func (a *audit) openChange(ctx context.Context, base string, opts index.Options) (t trees, err error) {
	t.base, t.blobs = base, a.Repo.Blobs(ctx)
	commit := func(ref string) index.Source {
		return index.Stored(t.blobs, func(ctx context.Context) ([]git.File, error) { return a.Repo.Committed(ctx, ref) })
	}
	before, after := commit(base), a.files
	switch {
	case a.req.Staged:
		before, after = a.staged(ctx, base, t.blobs)
	case a.req.Until != "":
		after = commit(a.req.Until)
	}
	pair, err := index.OpenPair(ctx, a.Root, before, after, opts)
	t.before.index, t.after.index, t.changed = pair.Before, pair.After, pair.Changed
	t.sameListing = err == nil && pair.HasSameListing()
	return t, err
}

// staged returns the two sides of the staged change, which are listed together.
func (a *audit) staged(ctx context.Context, base string, blobs *git.Blobs) (before, after index.Source) {
	committed, staged, err := a.Repo.StagedChange(ctx, base)
	listed := func(files []git.File) index.Source {
		return index.Stored(blobs, func(context.Context) ([]git.File, error) { return files, err })
	}
	return listed(committed), listed(staged)
}

// examineChange keeps what is new or worse against every base: debt that one side
// of a merge already had is not the merge's doing.
func (a *audit) examineChange(ctx context.Context, family detect.Family) (outcome, error) {
	o, err := a.compare(ctx, family)
	for _, t := range a.otherBases {
		if err != nil || len(o.findings) == 0 {
			break
		}
		against := *a
		against.trees = t
		var other outcome
		other, err = against.compare(ctx, family)
		o.findings = common(o.findings, other.findings)
	}
	return o, err
}

// compare runs a family on both trees, and keeps what the change introduced or made worse.
func (a *audit) compare(ctx context.Context, family detect.Family) (outcome, error) {
	if len(a.trees.changed) == 0 {
		return outcome{family: family}, nil
	}
	old, now := a.viewOf(family, a.trees.before), a.viewOf(family, a.trees.after)
	first := detect.Change{Paths: a.trees.changed, Trees: [2]*index.Index{old.index, now.index}}
	before, err := a.detect(ctx, family, old, &first)
	if err != nil {
		return before, err
	}
	second := first
	second.Before, second.Seeds = old.index, before.Seeds
	after, err := a.detect(ctx, family, now, &second)
	after.findings = a.introduced(before.findings, after.findings)
	return after, err
}

// common returns the findings that both lists have, each as the milder list has it.
func common(findings, others []ledger.Finding) []ledger.Finding {
	byID := make(map[string]ledger.Finding, len(others))
	for _, f := range others {
		byID[f.ID] = f
	}
	var both []ledger.Finding
	for _, f := range findings {
		switch other, ok := byID[f.ID]; {
		case !ok:
		case other.Severity.Rank() < f.Severity.Rank():
			both = append(both, other)
		default:
			both = append(both, f)
		}
	}
	return both
}

// requireObjects fails if git lacked a file of the change, as all that the file
// holds would pass for new, or go unseen.
func (a *audit) requireObjects() error {
	for _, t := range slices.Concat([]trees{a.trees}, a.otherBases) {
		if t.blobs == nil || !t.blobs.Lacked() {
			continue
		}
		diff := t.base
		switch {
		case a.req.Staged:
			diff = "--cached " + t.base
		case a.req.Until != "":
			diff += " " + ShellWord(a.req.Until)
		}
		return fmt.Errorf("this clone lacks files that the comparison needs, as a partial clone does, and audit never fetches; "+
			"run `git diff --shortstat %s`, which fetches them, or clone without --filter", diff)
	}
	return nil
}
