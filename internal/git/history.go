package git

import (
	"context"
	"strconv"
	"strings"
)

// Churn counts, for each file, how many of the newest commits changed it.
func (r *Repo) Churn(ctx context.Context, commits int) (map[string]int, error) {
	out, err := r.output(ctx, "log", "-z", "--format=", "--name-only", "--relative", "--no-renames", "--no-merges",
		"--no-ext-diff", "--no-textconv", "--max-count="+strconv.Itoa(commits))
	churn := map[string]int{}
	for name := range records(out) {
		churn[strings.TrimPrefix(name, "\n")]++
	}
	return churn, err
}

// Revision is a commit and its date.
type Revision struct{ Commit, Date string }

// Revisions lists the newest commits of this branch that changed the file, the newest first.
func (r *Repo) Revisions(ctx context.Context, name string, limit int) ([]Revision, error) {
	out, err := r.output(ctx, "log", "-z", "--format=%H %cs", "--first-parent", "--no-patch", "--max-count="+strconv.Itoa(limit), "--", name)
	var revisions []Revision
	for record := range records(out) {
		commit, date, _ := strings.Cut(record, " ")
		revisions = append(revisions, Revision{commit, date})
	}
	return revisions, err
}

// Step is a commit and its subject.
type Step struct{ Commit, Subject string }

// LastChange returns the newest of tip and its first parents that changed the file, or the empty string.
func (r *Repo) LastChange(ctx context.Context, tip, name string) string {
	commit, _ := r.line(ctx, "rev-list", "--first-parent", "--max-count=1", "--end-of-options", tip, "--", name)
	return commit
}

// Steps lists tip and its first parents, the newest first, down to the first that base already holds.
func (r *Repo) Steps(ctx context.Context, base, tip string) ([]Step, error) {
	list := func(args ...string) ([]Step, error) {
		out, err := r.output(ctx, append([]string{"log", "-z", "--format=%H %s", "--first-parent", "--no-patch"}, args...)...)
		var steps []Step
		for record := range records(out) {
			commit, subject, _ := strings.Cut(record, " ")
			steps = append(steps, Step{commit, subject})
		}
		return steps, err
	}
	steps, err := list("--end-of-options", base+".."+tip, "--")
	if err != nil {
		return nil, err
	}
	return list("--max-count="+strconv.Itoa(len(steps)+1), "--end-of-options", tip, "--")
}

// Origin returns the address of the remote named origin, or the empty string.
func (r *Repo) Origin(ctx context.Context) string {
	address, _ := r.line(ctx, "config", "--get", "remote.origin.url")
	return address
}
