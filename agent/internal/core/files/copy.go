package files

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"audit/agent/internal/core/host"
)

// CopyBefore fills an empty folder with the named files as they were before some changes.
// Installed dependencies are linked, and secrets are left out.
func (t *Tree) CopyBefore(dir string, names []string, originals map[string]host.Change) error {
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	folders := map[string]bool{}
	for _, name := range slices.AppendSeq(slices.Clone(names), maps.Keys(originals)) {
		c, changed := originals[name]
		if c.Lost {
			return fmt.Errorf("%s was too large to keep a copy of", name)
		}
		if !changed {
			info, err := t.root.Lstat(name)
			if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes || isSecret(name) {
				continue
			}
			c.Mode = info.Mode().Perm()
			if c.Before, err = t.root.ReadFile(name); err != nil {
				return err
			}
		}
		if c.Created {
			continue
		}
		if err := errors.Join(to.MkdirAll(path.Dir(name), 0o700), to.WriteFile(name, c.Before, c.Mode|0o600)); err != nil {
			return err
		}
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		t.linkDependencies(to, folder)
	}
	return nil
}

// linkDependencies links the folders of installed packages. A link to a folder of build
// output would let the copy's build overwrite the workspace's.
func (t *Tree) linkDependencies(to *os.Root, folder string) {
	for _, base := range []string{"node_modules", "vendor", ".venv", "venv"} {
		name := path.Join(folder, base)
		if _, err := t.root.Lstat(name); err == nil {
			_ = to.Symlink(filepath.Join(t.Dir(), name), name) // it fails if the copy has its own
		}
	}
}
