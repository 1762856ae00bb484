package git

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// StagedChange returns what [Repo.Committed] and [Repo.Staged] do, in no fixed order. It takes the commit's
// files from the index and the difference, for which git need not read the folders that are the same.
func (r *Repo) StagedChange(ctx context.Context, commit string) (committed, staged []File, err error) {
	if commit == "" {
		staged, err = r.Staged(ctx)
		return nil, staged, err
	}
	var difference []byte
	var diffing errgroup.Group
	diffing.Go(func() (err error) {
		difference, err = r.output(ctx, "diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative",
			"--ita-visible-in-index", "--ignore-submodules=none", "--end-of-options", commit, "--")
		return err
	})
	staged, err = r.indexed(ctx)
	if failure := diffing.Wait(); err == nil {
		err = failure
	}
	if err != nil || len(staged)+len(difference) == 0 {
		return nil, nil, err
	}

	differs := map[string]bool{}
	fields := slices.Collect(records(difference))
	for entry := range slices.Chunk(fields, 2) { // ":100644 100644 OLD NEW M", then the path
		sides, name := strings.Fields(strings.TrimPrefix(entry[0], ":")), entry[1]
		if differs[name] = true; sides[0] != "000000" {
			committed = append(committed, newFile(name, sides[0], sides[2]))
		}
	}
	changed := committed
	committed = make([]File, 0, len(staged)+len(changed))
	mayHaveIntents := false
	for _, f := range staged {
		if differs[f.Path] {
			mayHaveIntents = mayHaveIntents || f.ID == BlobID(nil, f.ID)
		} else {
			f.Absent = false
			committed = append(committed, f)
		}
	}
	if mayHaveIntents {
		staged, err = r.withoutIntents(ctx, staged)
	}
	return append(committed, changed...), staged, err
}
