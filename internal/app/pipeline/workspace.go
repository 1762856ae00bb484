package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"audit/detect"
	"audit/detect/clone"
	"audit/detect/complexity"
	"audit/detect/docdrift"
	"audit/detect/docsync"
	"audit/detect/fragmentation"
	"audit/internal/config"
	"audit/internal/git"
)

// Families lists every family, in the order of reports.
func Families() []detect.Family {
	return []detect.Family{clone.Family, complexity.Family, fragmentation.Family, docdrift.Family, docsync.Family}
}

// FamilyNames lists the names of [Families].
func FamilyNames() []string {
	var names []string
	for _, family := range Families() {
		names = append(names, family.Name)
	}
	return names
}

// Workspace is the folder that is audited, with its settings.
type Workspace struct {
	Root     string    // absolute, with links resolved
	Repo     *git.Repo // seen from Root; nil outside a repository
	Ledger   string    // the ledger's file
	Settings config.Settings

	policy policy
}

// OpenWorkspace opens dir. If dir is empty, it opens the nearest folder with
// audit files up to the git root, else that root, else the current folder.
func OpenWorkspace(ctx context.Context, dir string) (*Workspace, error) {
	return OpenWithLedger(ctx, dir, "")
}

// OpenWithLedger is [OpenWorkspace] with another ledger than the workspace's own, if one is named.
func OpenWithLedger(ctx context.Context, dir, ledgerFile string) (*Workspace, error) {
	root, err := realPath(dir)
	if err != nil {
		return nil, fmt.Errorf("workspace %s does not exist; give --workspace a folder that does", dir)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("workspace %s is not a folder; give --workspace the folder that holds it", dir)
	}
	repo, err := git.Open(ctx, root)
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	start := root
	if dir == "" {
		root = nearestRoot(start, repo)
	}
	if err := requireCheckedOut(ctx, repo, ownFiles(start, root)); err != nil {
		return nil, err
	}
	w := &Workspace{Root: root}
	if repo != nil {
		w.Repo = repo.In(root)
	}
	if w.Settings, err = config.Load(root, FamilyNames()); err != nil {
		return nil, err
	}
	if w.policy, err = readPolicy(w.Settings); err != nil {
		return nil, err
	}
	return w, w.useLedger(ctx, cmp.Or(ledgerFile, filepath.Join(root, config.Dir, "ledger.json")))
}

// NearestRoot returns the workspace that `audit` would open if it were run in dir, whose links must be resolved.
func NearestRoot(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		return "", err
	}
	return nearestRoot(dir, repo), nil
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func nearestRoot(start string, repo *git.Repo) string {
	// The .audit in the home folder holds keys and sessions, and marks no workspace.
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for dir := start; ; dir = filepath.Dir(dir) {
		switch {
		case repo != nil && dir == repo.Root:
			return dir
		case dir != home && (isDir(filepath.Join(dir, config.Dir)) || isDir(filepath.Join(dir, config.RivalDir))):
			return dir
		case dir == filepath.Dir(dir):
			return start
		}
	}
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Display returns a file's path as reports give it: from the workspace, with forward slashes.
func (w *Workspace) Display(name string) string {
	absolute, _ := filepath.Abs(name)
	if rel, err := filepath.Rel(w.Root, absolute); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}

// Locate turns a path that the user typed into a workspace-relative one. It is
// taken from the current folder if it leads into the workspace from there, and
// otherwise from the workspace.
func (w *Workspace) Locate(typed string) (string, error) {
	cleaned := filepath.FromSlash(strings.ReplaceAll(typed, `\`, "/"))
	outside := false
	for _, candidate := range []string{typed, filepath.Join(w.Root, cleaned)} {
		resolved, err := realPath(candidate)
		if err != nil {
			continue
		}
		if rel, err := filepath.Rel(w.Root, resolved); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), nil
		}
		outside = true
	}
	if outside {
		return "", fmt.Errorf("%s is outside the workspace %s; to audit another folder, pass it as --workspace", typed, w.Root)
	}
	return "", fmt.Errorf("%s does not exist, here or in the workspace %s; check the spelling", typed, w.Root)
}
