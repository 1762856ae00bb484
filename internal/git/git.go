// Package git runs git's plumbing so that it cannot execute, fetch or write
// anything, whatever the repository's configuration says.
//
// That rules out `git status` and `git diff` on the working tree, which run clean
// filters and refresh the index.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoRepository is the error of [Open] outside a working tree, or without git.
var ErrNoRepository = errors.New("not in a git repository")

// Repo is a repository seen from one folder of its working tree. Paths that go
// in and come out are relative to that folder.
type Repo struct {
	Root string // the top of the working tree

	gitDir string
	dir    string
	env    []string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r, err := discover(ctx, dir, environment())
	if named := namedByEnvironment(ctx, dir); named != nil && (err != nil || named.outranks(ctx, r)) {
		r, err = named, nil
	}
	if err != nil {
		return nil, err
	}

	// In a hook this names what is about to be committed, which under `commit -a`
	// is not the usual index. A hook of some other repository is not our concern.
	if staging := os.Getenv("GIT_INDEX_FILE"); staging != "" {
		if !filepath.IsAbs(staging) {
			staging = filepath.Join(r.Root, staging)
		}
		if folder := filepath.Dir(staging); sameFile(folder, r.gitDir) || !exists(filepath.Join(folder, "HEAD")) {
			r.env = append(r.env, "GIT_INDEX_FILE="+staging)
		}
	}
	return r, nil
}

func discover(ctx context.Context, dir string, env []string) (*Repo, error) {
	r := &Repo{dir: dir, env: env}
	out, err := r.line(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	switch {
	case err == nil:
		root, gitDir, _ := strings.Cut(out, "\n")
		r.Root, r.gitDir = filepath.FromSlash(root), filepath.FromSlash(gitDir)
		return r, nil
	case errors.Is(err, exec.ErrNotFound),
		strings.Contains(err.Error(), "not a git repository"), strings.Contains(err.Error(), "work tree"):
		return nil, ErrNoRepository
	}
	return nil, err
}

// namedByEnvironment returns the repository that GIT_DIR and GIT_WORK_TREE name, if it holds dir.
func namedByEnvironment(ctx context.Context, dir string) *Repo {
	env := environment()
	unnamed := len(env)
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	if len(env) == unnamed {
		return nil
	}
	r, err := discover(ctx, "", env) // they count from the current folder
	if err != nil || !within(r.Root, dir) {
		return nil
	}
	r.dir, r.env = dir, append(environment(), "GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Root)
	return r
}

// outranks reports whether r, which the environment names, is meant rather than the one found on disk.
func (r *Repo) outranks(ctx context.Context, found *Repo) bool {
	switch {
	case found.Root != r.Root && within(r.Root, found.Root):
		return false // a repository of its own inside r
	case os.Getenv("GIT_WORK_TREE") != "":
		return true
	}
	// GIT_DIR alone makes the current folder the top. A hook inherits it, and may have changed folder since.
	return !sameFile(r.gitDir, found.gitDir) && !InHook(ctx)
}

func within(top, dir string) bool {
	rel, err := filepath.Rel(top, dir)
	return err == nil && filepath.IsLocal(rel)
}

// In returns the same repository, seen from another of its folders.
func (r *Repo) In(dir string) *Repo {
	moved := *r
	moved.dir = dir
	return &moved
}

// environment drops the variables with which a hook points git at a repository,
// as they would make any folder that we run git in the top of the working tree.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"}, name)
	})
	return append(env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1")
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	safe := []string{"--no-pager", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	cmd := exec.CommandContext(ctx, "git", append(safe, args...)...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

func (r *Repo) output(ctx context.Context, args ...string) ([]byte, error) {
	out, err := r.command(ctx, args...).Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// HooksDir returns the folder from which git runs hooks, honouring core.hooksPath.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.In(r.Root).line(ctx, "rev-parse", "--git-path", "hooks")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Root, dir)
	}
	return dir, err
}

// HooksAreShared reports whether core.hooksPath is set for all of the user's repositories.
func (r *Repo) HooksAreShared(ctx context.Context) bool {
	setting, _ := r.line(ctx, "config", "--show-scope", "--get", "core.hooksPath")
	scope, _, _ := strings.Cut(setting, "\t")
	return scope == "global" || scope == "system"
}

// CommonDir returns the folder that holds the repository's objects and refs.
func (r *Repo) CommonDir(ctx context.Context) (string, error) {
	return r.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
