package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
)

// Apply makes all of the edits or none. It fails if a file has changed since its
// edit was prepared, as it may have while the user was being asked.
func (t *Tree) Apply(edits []tool.Edit) ([]host.Change, error) {
	changes := make([]host.Change, len(edits))
	for i, e := range edits {
		now, err := t.open(e.Path)
		if err != nil {
			return nil, err
		}
		if now.Path != e.Path || digest(now.Before) != digest(e.Before) {
			return nil, fmt.Errorf("%s has changed since it was read, so nothing was written; read it again", e.Path)
		}
		if changes[i] = t.change(e); e.Before != nil && changes[i].Mode&0o200 == 0 {
			return nil, fmt.Errorf("%s is read-only, so nothing was written", e.Path)
		}
	}
	for i, e := range edits {
		if err := t.store(e.Path, e.After, changes[i].Mode); err != nil {
			for j, done := range edits[:i] {
				err = errors.Join(err, t.store(done.Path, done.Before, changes[j].Mode))
			}
			return nil, err
		}
	}
	for _, e := range edits {
		if t.Known(e) == nil {
			t.Saw(e.Path, e.After)
		}
	}
	return changes, nil
}

func (t *Tree) change(e tool.Edit) host.Change {
	c := host.Change{Path: e.Path, Before: e.Before, Created: e.Before == nil, From: digest(e.Before), After: digest(e.After)}
	if info, err := t.root.Stat(e.Path); err == nil {
		c.Mode = info.Mode().Perm()
	}
	return c
}

// store replaces a file atomically, or deletes it if raw is nil. A mode of 0 is that of a new file.
func (t *Tree) store(rel string, raw []byte, mode fs.FileMode) error {
	if raw == nil {
		return t.root.Remove(rel)
	}
	if err := t.root.MkdirAll(path.Dir(rel), 0o777); err != nil {
		return err
	}
	temporary := path.Join(path.Dir(rel), ".audit-"+rand.Text()+".tmp")
	f, err := t.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(mode, 0o666))
	if err != nil {
		return err
	}
	_, err = f.Write(raw)
	if mode != 0 {
		err = errors.Join(err, f.Chmod(mode)) // the umask may have taken from it
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = t.root.Rename(temporary, rel)
	}
	if err != nil {
		_ = t.root.Remove(temporary)
	}
	return err
}

// Undone is what [Tree.Undo] did.
type Undone struct {
	Restored, Removed []string
	Spared            []string // each with the reason
}

// Undo takes back changes, which are in the order they were made. It spares every
// file that someone else has changed meanwhile, and says why.
func (t *Tree) Undo(changes []host.Change) (undone Undone) {
	var paths []string
	history := map[string][]host.Change{}
	for _, c := range changes {
		if history[c.Path] == nil {
			paths = append(paths, c.Path)
		}
		history[c.Path] = append(history[c.Path], c)
	}
	slices.Sort(paths)
	for _, name := range paths {
		err := t.revert(history[name])
		switch _, missing := t.root.Lstat(name); {
		case err != nil:
			undone.Spared = append(undone.Spared, fmt.Sprintf("%s: %v", name, err))
		case missing == nil:
			undone.Restored = append(undone.Restored, name)
		case history[name][len(history[name])-1].After != "": // else it came and went within the turn
			undone.Removed = append(undone.Removed, name)
		}
	}
	return undone
}

// revert goes back through one file's changes for as long as nobody else's lies between.
func (t *Tree) revert(history []host.Change) error {
	now, err := t.open(history[0].Path)
	if err != nil {
		return err
	}
	at, first := digest(now.Before), len(history)
	for first > 0 && history[first-1].After == at && !history[first-1].Lost {
		first--
		at = history[first].From
	}
	switch {
	case history[len(history)-1].Lost:
		return errors.New("it was too large to keep a copy of")
	case first == len(history) || now.Path != history[0].Path:
		return errors.New("it has been edited since")
	case at == digest(now.Before):
		return nil
	}
	c := history[first]
	if c.Created {
		return t.store(c.Path, nil, 0)
	}
	return t.store(c.Path, append([]byte{}, c.Before...), cmp.Or(t.change(now).Mode, c.Mode))
}
