package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"audit/internal/app/pipeline"
)

const (
	// hookHeader opens the hook that we write. Any other hook is not ours to touch.
	hookHeader = "#!/bin/sh\n# Written by `audit hook install`; `audit hook uninstall` removes it.\n"
	// hookFlags begin the arguments of each of its audits.
	hookFlags = "--staged --only-actionable"
)

var (
	// ourAudit is a line of our hook that audits one workspace. The first release wrote one, with exec.
	ourAudit = regexp.MustCompile(`^(?:exec )?"\$audit" (--staged.*?)(?: \|\| status=\$\?)?$`)
	// anyAudit is a line that runs audit in a script or a hook manager's configuration.
	anyAudit = regexp.MustCompile(`(?m)^[^#\n]*(\baudit\b.*--(staged|since)|\bid: *["']?audit(-system)?\b)`)
)

// hook is the repository's pre-commit hook, whoever wrote it.
type hook struct {
	file, script string
	exists       bool
	manager      *manager // nil unless a tool owns the hook
}

// manager is a tool that writes git's hooks itself, and runs what a file of its own lists.
type manager struct {
	name, file string
	install    string // the command that sets it up in a clone
	active     bool   // that has been done
	entry      string // what to add to the file, with %s for audit's arguments
}

func findHook(ctx context.Context, w *pipeline.Workspace) (hook, error) {
	if w.Repo == nil {
		return hook{}, fmt.Errorf("%s is not in a git repository; run `git init` first", w.Root)
	}
	dir, err := w.Repo.HooksDir(ctx)
	h := hook{file: filepath.Join(dir, "pre-commit")}
	script, _ := os.ReadFile(h.file)
	h.script, h.exists = string(script), exists(h.file)
	h.manager = findManager(w.Repo.Root, h)
	return h, err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// findManager prefers the tool that git calls to one that is only configured.
func findManager(top string, h hook) *manager {
	husky := manager{name: "Husky", install: "npx husky", entry: "audit %s", file: filepath.Join(top, ".husky", "pre-commit")}
	switch dir := filepath.Dir(h.file); {
	case filepath.Base(dir) == ".husky":
		husky.file, husky.active = h.file, true
	case filepath.Base(dir) == "_" && (filepath.Base(filepath.Dir(dir)) == ".husky" || exists(filepath.Join(dir, "husky.sh"))):
		// Since version 9 git runs stubs, which Husky rewrites at each install.
		husky.file, husky.active = filepath.Join(filepath.Dir(dir), "pre-commit"), true
	}
	managers := []manager{husky, {
		name: "lefthook", install: "lefthook install", file: lefthookFile(top), active: strings.Contains(h.script, "lefthook"),
		entry: "pre-commit:\n  commands:\n    audit:\n      run: audit %s",
	}, {
		name: "pre-commit", install: "pre-commit install", file: filepath.Join(top, ".pre-commit-config.yaml"),
		active: strings.Contains(h.script, "pre-commit.com"),
		entry: "- repo: local\n  hooks:\n    - id: audit\n      name: audit\n      entry: audit %s\n" +
			"      language: system\n      pass_filenames: false\n      always_run: true",
	}}
	i := slices.IndexFunc(managers, func(m manager) bool { return m.active })
	if i < 0 {
		i = slices.IndexFunc(managers, manager.audits)
	}
	if i < 0 {
		return nil
	}
	return &managers[i]
}

func lefthookFile(top string) string {
	for _, stem := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if name := filepath.Join(top, stem+extension); exists(name) {
				return name
			}
		}
	}
	return filepath.Join(top, "lefthook.yml")
}

func (m manager) audits() bool {
	text, _ := os.ReadFile(m.file)
	return anyAudit.Match(text)
}

// audits returns the arguments of each audit in the hook, if it is one that we
// wrote and nobody has added to.
func (h hook) audits() (all []string, ours bool) {
	body, ours := strings.CutPrefix(strings.ReplaceAll(h.script, "\r\n", "\n"), hookHeader)
	for line := range strings.SplitSeq(strings.TrimSpace(body), "\n") {
		switch match := ourAudit.FindStringSubmatch(line); {
		case match != nil:
			all = append(all, match[1])
		case !strings.HasPrefix(line, "audit=") && line != "status=0" && line != "exit $status":
			return nil, false
		}
	}
	return all, ours
}

// write replaces the hook with one that runs each audit, even after one has failed.
func (h hook) write(audits []string) error {
	// Editors often run git without the user's PATH.
	self, _ := os.Executable()
	var script strings.Builder
	fmt.Fprintf(&script, "%saudit=$(command -v audit) || audit=%s\nstatus=0\n", hookHeader, pipeline.ShellWord(filepath.ToSlash(self)))
	for _, arguments := range audits {
		fmt.Fprintf(&script, "\"$audit\" %s || status=$?\n", arguments)
	}
	script.WriteString("exit $status\n")
	if err := os.MkdirAll(filepath.Dir(h.file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(h.file, []byte(script.String()), 0o755); err != nil {
		return err
	}
	return os.Chmod(h.file, 0o755) // a file that existed has kept its mode
}

// fromTop names a file as a hook must, since git runs those at the top of the repository.
func fromTop(w *pipeline.Workspace, name string) string {
	absolute, _ := filepath.Abs(name)
	if rel, err := filepath.Rel(w.Repo.Root, absolute); err == nil && filepath.IsLocal(rel) {
		absolute = rel
	}
	return filepath.ToSlash(absolute)
}

// hookArguments returns those with which the audit of this workspace begins.
func hookArguments(w *pipeline.Workspace) string {
	if dir := fromTop(w, w.Root); dir != "." {
		// Always quoted, so that one folder's name is never the start of another's.
		return hookFlags + " --workspace '" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	return hookFlags
}

// auditOf returns the index of the workspace's audit, or -1.
func auditOf(w *pipeline.Workspace, audits []string) int {
	return slices.IndexFunc(audits, func(arguments string) bool {
		rest, ok := strings.CutPrefix(arguments, hookArguments(w))
		return ok && !strings.Contains(rest, " --workspace ")
	})
}
