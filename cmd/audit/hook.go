package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"audit/internal/app/pipeline"
)

// hookHeader opens the hook that we write. Any other hook is not ours to touch.
const hookHeader = "#!/bin/sh\n# Written by `audit hook install`; `audit hook uninstall` removes it.\n"

func hookCommand(place *place) *cobra.Command {
	return group("hook", "Install or remove the pre-commit hook",
		&cobra.Command{
			Use: "install", Short: "Audit the staged changes before each commit", Args: cobra.NoArgs,
			Long: "Install a pre-commit hook that runs `audit --staged --only-actionable`.\nIt honours core.hooksPath and never replaces another hook.",
			RunE: inWorkspace(place, installHook),
		},
		&cobra.Command{
			Use: "uninstall", Short: "Remove the hook that `audit hook install` wrote", Args: cobra.NoArgs,
			RunE: inWorkspace(place, uninstallHook),
		})
}

// hook is the repository's pre-commit hook, whoever wrote it.
type hook struct {
	file, script string
	exists       bool
}

func findHook(ctx context.Context, w *pipeline.Workspace) (hook, error) {
	if w.Repo == nil {
		return hook{}, fmt.Errorf("%s is not in a git repository; run `git init` first", w.Root)
	}
	dir, err := w.Repo.HooksDir(ctx)
	h := hook{file: filepath.Join(dir, "pre-commit")}
	_, missing := os.Lstat(h.file)
	script, _ := os.ReadFile(h.file)
	h.script, h.exists = string(script), !errors.Is(missing, fs.ErrNotExist)
	return h, err
}

// ours reports whether the hook is one that we wrote and nobody has added to.
func (h hook) ours() bool {
	body, ok := strings.CutPrefix(h.script, hookHeader)
	lines := strings.Split(strings.TrimSpace(body), "\n")
	return ok && len(lines) == 2 && strings.HasPrefix(lines[1], `exec "$audit" --staged`)
}

func hookArguments(w *pipeline.Workspace) string {
	arguments := "--staged --only-actionable"
	if dir, _ := filepath.Rel(w.Repo.Root, w.Root); dir != "." {
		arguments += " --workspace " + shellQuote(filepath.ToSlash(dir)) // git runs hooks at the top
	}
	return arguments
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func installHook(ctx context.Context, w *pipeline.Workspace, _ []string) error {
	h, err := findHook(ctx, w)
	if err != nil {
		return err
	}
	if h.exists && !h.ours() {
		return fmt.Errorf("%s is another hook, and was left alone; add this line to it:\n  audit %s || exit", h.file, hookArguments(w))
	}
	// Editors often run git without the user's PATH.
	self, _ := os.Executable()
	script := fmt.Sprintf("%saudit=$(command -v audit) || audit=%s\nexec \"$audit\" %s\n", hookHeader, shellQuote(filepath.ToSlash(self)), hookArguments(w))
	if h.exists && !strings.HasSuffix(h.script, hookArguments(w)+"\n") {
		return fmt.Errorf("%s already audits another workspace or has other flags; run `audit hook uninstall` first", h.file)
	}
	if err := os.MkdirAll(filepath.Dir(h.file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(h.file, []byte(script), 0o755); err != nil {
		return err
	}
	say("Installed %s: each commit now runs `audit %s`.", w.Display(h.file), hookArguments(w))
	say("Skip it once with `git commit --no-verify`; remove it with `audit hook uninstall`.")
	return nil
}

func uninstallHook(ctx context.Context, w *pipeline.Workspace, _ []string) error {
	switch h, err := findHook(ctx, w); {
	case err != nil:
		return err
	case !h.exists:
		say("There is no pre-commit hook to remove.")
	case !h.ours():
		return fmt.Errorf("%s is not as `audit hook install` writes it, and was left alone; edit it by hand", h.file)
	default:
		if err := os.Remove(h.file); err != nil {
			return err
		}
		say("Removed %s.", w.Display(h.file))
	}
	return nil
}
