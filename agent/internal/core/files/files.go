// Package files is the agent's only way to the workspace's files. It confines
// paths, keeps secrets unread, and overwrites nothing that the model has not seen.
package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/tool"
	"audit/internal/config"
	"audit/internal/secret"
)

const maxFileBytes = 16 << 20

// Tree is one agent's view of a workspace. It is safe for concurrent use.
type Tree struct {
	root *os.Root

	mu   sync.Mutex
	seen map[string]string // the digest of each file as the model last saw it
}

// Open opens the workspace at dir, which is absolute and holds no links.
func Open(dir string) (*Tree, error) {
	root, err := os.OpenRoot(dir)
	return &Tree{root: root, seen: map[string]string{}}, err
}

// Close releases the workspace's folder.
func (t *Tree) Close() error { return t.root.Close() }

// Dir returns the workspace's folder.
func (t *Tree) Dir() string { return t.root.Name() }

// Resolve returns the workspace-relative path of what name leads to, which need not
// exist. It refuses secrets and whatever lies outside the workspace.
func (t *Tree) Resolve(name string) (string, error) {
	absolute := filepath.FromSlash(name)
	if !filepath.IsAbs(absolute) {
		absolute = t.Dir() + string(filepath.Separator) + absolute
	}
	target := follow(absolute, 0)
	rel, err := filepath.Rel(t.Dir(), target)
	inside := err == nil && filepath.IsLocal(rel)
	if !inside {
		rel = target
	}
	switch rel = filepath.ToSlash(rel); {
	case isSecret(rel) || secret.IsFile(filepath.Base(absolute)):
		return "", tool.Refuse(tool.Secret, "%s may hold secrets", name)
	case !inside:
		return "", tool.Refuse(tool.Outside, "%s is outside the workspace", name)
	}
	return rel, nil
}

// isSecret adds git's configuration, where the address of a remote may hold a token.
func isSecret(rel string) bool {
	return secret.IsFile(rel) || strings.HasSuffix("/"+strings.ToLower(rel), "/.git/config") ||
		strings.HasPrefix(rel, "/proc/") && path.Base(rel) == "environ"
}

// follow resolves the links in a path whose end may not exist, or may be a link to nothing.
func follow(name string, links int) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	dir, base := filepath.Split(strings.TrimRight(name, string(filepath.Separator)))
	if dir == "" || dir == name {
		return name
	}
	dir = follow(dir, links)
	name = filepath.Join(dir, base)
	target, err := os.Readlink(name)
	if err != nil || links > 8 {
		return name
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return follow(target, links+1)
}

// Writable is [Tree.Resolve] that also refuses git's and audit's own files.
func (t *Tree) Writable(name string) (string, error) {
	rel, err := t.Resolve(name)
	if err != nil {
		return "", err
	}
	parts := segments(rel)
	for i, part := range parts {
		ours := part == config.Dir || part == config.RivalDir
		if part == ".git" || ours && (i > 0 || !Instructs(rel)) {
			return "", tool.Refuse(tool.Protected, "%s is in %s, which is not writable", name, part)
		}
	}
	return rel, nil
}

// Instructs reports whether the file is a skill or an eval. Later sessions obey
// those, so no grant covers writing one.
func Instructs(rel string) bool {
	parts := append(segments(rel), "", "")
	switch parts[0] {
	case config.Dir:
		return slices.Contains([]string{"skills", "evals"}, parts[1]) && parts[2] != ""
	case ".agents":
		return parts[1] == "skills"
	}
	return parts[0] == "skills" && (parts[2] == "skill.md" || path.Ext(parts[1]) == ".md")
}

// segments splits a path as the most lenient file system would read it.
func segments(rel string) []string {
	parts := strings.Split(strings.ToLower(rel), "/")
	for i := range parts {
		parts[i] = strings.TrimRight(parts[i], ". ")
	}
	return parts
}

// Read returns a file's bytes. It does not count as the model having seen them.
func (t *Tree) Read(name string) (rel string, raw []byte, err error) {
	if rel, err = t.Resolve(name); err != nil {
		return "", nil, err
	}
	if raw, err = t.load(rel); raw == nil && err == nil {
		err = fmt.Errorf("there is no file %s", name)
	}
	return rel, raw, err
}

// load returns nil for a file that does not exist.
func (t *Tree) load(rel string) ([]byte, error) {
	switch info, err := t.root.Stat(rel); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder", rel)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", rel)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", rel, maxFileBytes>>20)
	}
	return t.root.ReadFile(rel)
}

// Saw records that the model has been shown the file with this content.
func (t *Tree) Saw(rel string, raw []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen[rel] = digest(raw)
}

// Forget starts afresh, for a model that has seen nothing.
func (t *Tree) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.seen)
}

// Known fails unless the edit starts from the content that the model last saw.
func (t *Tree) Known(e tool.Edit) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch seen := t.seen[e.Path]; {
	case e.Before == nil || seen == digest(e.Before):
		return nil
	case seen == "":
		return fmt.Errorf("%s has not been read; read it first", e.Path)
	}
	return fmt.Errorf("%s has changed since it was read; read it again", e.Path)
}

// digest is empty for a file that does not exist.
func digest(raw []byte) string {
	if raw == nil {
		return ""
	}
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:16])
}
