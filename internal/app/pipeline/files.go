package pipeline

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/internal/config"
	"audit/internal/git"
)

// maxLinks is how many symbolic links a path may pass before it is taken for a loop.
const maxLinks = 16

// useLedger sets the ledger's file. A link is followed, since a write would replace
// it. One that the repository holds must stay inside, or a clone could have us write anywhere.
func (w *Workspace) useLedger(ctx context.Context, name string) error {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	top := w.Root
	if w.Repo != nil {
		top = w.Repo.Root
	}
	target, ok := resolveLinks(absolute, maxLinks)
	switch {
	case !ok:
		return fmt.Errorf("%s is a loop of symbolic links; replace it with the ledger", w.Display(name))
	case target == absolute:
		w.Ledger = name
	case holds(top, absolute) && !holds(top, target):
		return fmt.Errorf("%s leads through a symbolic link to %s, which is not among the files of %s; "+
			"point the link at one that is, or name the ledger with --ledger", w.Display(name), target, top)
	default:
		w.Ledger = target
	}
	if !holds(top, target) {
		return nil
	}
	return requireCheckedOut(ctx, w.Repo, []string{target})
}

// resolveLinks is filepath.EvalSymlinks for a path whose end need not exist yet.
func resolveLinks(name string, links int) (string, bool) {
	parent := filepath.Dir(name)
	if parent == name {
		return name, true
	}
	parent, ok := resolveLinks(parent, links)
	name = filepath.Join(parent, filepath.Base(name))
	target, err := os.Readlink(name)
	switch {
	case !ok || links == 0:
		return name, false
	case err != nil:
		return name, true
	case !filepath.IsAbs(target):
		target = filepath.Join(parent, target)
	}
	return resolveLinks(target, links-1)
}

// holds reports whether the path is below top, and not among git's own files.
func holds(top, name string) bool {
	rel, err := filepath.Rel(top, name)
	inGit := slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git")
	return err == nil && filepath.IsLocal(rel) && !inGit
}

// ownFiles lists where audit's files could be, in each folder from start up to root.
func ownFiles(start, root string) []string {
	var names []string
	for dir := start; ; dir = filepath.Dir(dir) {
		for _, base := range []string{"ledger.json", "settings.jsonc", "doc-map.jsonc"} {
			names = append(names, filepath.Join(dir, config.Dir, base), filepath.Join(dir, config.RivalDir, base))
		}
		if dir == root || dir == filepath.Dir(dir) {
			return names
		}
	}
}

// requireCheckedOut fails if a sparse checkout leaves out one of the files. To go on
// would be to audit without the team's decisions, and then to write over them.
func requireCheckedOut(ctx context.Context, repo *git.Repo, names []string) error {
	if repo == nil {
		return nil
	}
	absent, err := repo.In(repo.Root).LeftOut(ctx, names)
	if err != nil || len(absent) == 0 {
		return err
	}
	return fmt.Errorf("this sparse checkout leaves out %s; run `git sparse-checkout add %s` in %s",
		absent[0], ShellWord(path.Dir(absent[0])), repo.Root)
}

// ShellWord returns text as one word of a shell's command line, quoted if it must be.
func ShellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=,@+^~"
	if text != "" && text[0] != '~' && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
