package git

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// File is an entry of the index or of a commit.
type File struct {
	Path    string
	ID      string
	Regular bool // neither a symbolic link nor a submodule
	Link    bool // a symbolic link
	Absent  bool // a sparse checkout of a partial clone has its content nowhere
}

func newFile(name, mode, id string) File {
	return File{Path: name, ID: id, Regular: strings.HasPrefix(mode, "100"), Link: mode == "120000"}
}

// Working lists the files that are tracked, or untracked and not ignored. Sparse
// are those among them that a sparse checkout leaves off the disk.
func (r *Repo) Working(ctx context.Context) (paths []string, sparse map[string]bool, err error) {
	out, err := r.output(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	sparse = map[string]bool{}
	for record := range records(out) {
		tag, name, _ := strings.Cut(record, " ")
		name = strings.TrimSuffix(name, "/") // a nested repository
		if tag == "S" {
			sparse[name] = true
		}
		paths = append(paths, name)
	}
	return paths, sparse, err
}

// LeftOut returns those of the files that a sparse checkout leaves off the disk.
func (r *Repo) LeftOut(ctx context.Context, names []string) ([]string, error) {
	if !exists(filepath.Join(r.gitDir, "info", "sparse-checkout")) {
		return nil, nil
	}
	out, err := r.output(ctx, append([]string{"ls-files", "-z", "-t", "--"}, names...)...)
	var absent []string
	for record := range records(out) {
		if name, sparse := strings.CutPrefix(record, "S "); sparse && !r.onDisk(name) {
			absent = append(absent, name)
		}
	}
	return absent, err
}

func (r *Repo) onDisk(name string) bool {
	_, err := os.Lstat(filepath.Join(r.dir, filepath.FromSlash(name)))
	return err == nil
}

// Staged lists what the next commit will hold.
func (r *Repo) Staged(ctx context.Context) ([]File, error) {
	files, err := r.indexed(ctx)
	if err != nil {
		return nil, err
	}
	return r.withoutIntents(ctx, files)
}

func (r *Repo) indexed(ctx context.Context) ([]File, error) {
	out, err := r.output(ctx, "ls-files", "-z", "-t", "--stage")
	if err != nil {
		return nil, err
	}
	partial := sync.OnceValue(func() bool {
		promisors, _ := r.line(ctx, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
		return promisors != ""
	})
	files := make([]File, 0, bytes.Count(out, []byte{0}))
	for record := range records(out) {
		head, name, _ := strings.Cut(record, "\t")
		tag, head, _ := strings.Cut(head, " ")
		mode, head, _ := strings.Cut(head, " ")
		id, stage, _ := strings.Cut(head, " ")
		if stage != "0" {
			return nil, fmt.Errorf("%s has a merge conflict; resolve it and stage the result", name)
		}
		f := newFile(name, mode, id)
		f.Absent = tag == "S" && partial() && !r.onDisk(name)
		files = append(files, f)
	}
	return files, nil
}

// withoutIntents drops the entries of `git add -N`, which the index lists as empty
// files and a commit leaves out.
func (r *Repo) withoutIntents(ctx context.Context, files []File) ([]File, error) {
	if len(files) == 0 {
		return nil, nil
	}
	emptyBlob, emptyTree := BlobID(nil, files[0].ID), objectID("tree", nil, files[0].ID)
	if !slices.ContainsFunc(files, func(f File) bool { return f.ID == emptyBlob }) {
		return files, nil
	}
	out, err := r.output(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "--relative", "-z", emptyTree)
	added := map[string]bool{}
	for name := range records(out) {
		added[name] = true
	}
	return slices.DeleteFunc(files, func(f File) bool { return f.ID == emptyBlob && !added[f.Path] }), err
}

// Committed lists the files of a commit. The empty string names the nothing that
// comes before a first commit.
func (r *Repo) Committed(ctx context.Context, commit string) ([]File, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := r.output(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit)
	var files []File
	for record := range records(out) {
		head, name, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(head, " ")
		files = append(files, newFile(name, mode, head[strings.LastIndexByte(head, ' ')+1:]))
	}
	return files, err
}

func records(out []byte) iter.Seq[string] {
	if len(out) == 0 {
		return slices.Values([]string{})
	}
	return strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// Commit returns the commit that ref names, or the empty string if there is none.
func (r *Repo) Commit(ctx context.Context, ref string) string {
	commit, _ := r.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	return commit
}

// MergeBase returns the commit at which the tips, taken as merged, forked from ref.
// With no tips it goes by HEAD.
func (r *Repo) MergeBase(ctx context.Context, ref string, tips ...string) (string, error) {
	if len(tips) == 0 {
		tips = []string{"HEAD"}
	}
	commit := r.Commit(ctx, ref)
	if commit != "" {
		if base, err := r.line(ctx, append([]string{"merge-base", "--end-of-options", commit}, tips...)...); err == nil {
			return base, nil
		}
	}
	fetch := "origin"
	if branch, ok := strings.CutPrefix(ref, "origin/"); ok {
		fetch = fmt.Sprintf("origin %s:refs/remotes/%s", branch, ref)
	}
	switch shallow, _ := r.line(ctx, "rev-parse", "--is-shallow-repository"); {
	case shallow == "true":
		return "", fmt.Errorf("this shallow clone lacks the base with %s; run `git fetch --unshallow %s`, or check out with fetch-depth: 0", ref, fetch)
	case commit == "":
		return "", fmt.Errorf("no commit is named %s; check the spelling, or run `git fetch %s`", ref, fetch)
	}
	return "", fmt.Errorf("%s and %s have no commit in common; name a branch that %[1]s forked from", tips[0], ref)
}
