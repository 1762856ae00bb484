package rewrite

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
)

// ErrChanged is the cause for which a file that was edited meanwhile is not written.
var ErrChanged = errors.New("it has changed since it was read")

// Read returns the bytes of a regular file below root. It refuses a symbolic link, which saving would replace.
func Read(root *os.Root, name string) ([]byte, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return root.ReadFile(name)
}

// Save writes all of the changes below root, or none. Each file is replaced in one
// step, and only once every replacement is on disk and no original has changed.
func Save(root *os.Root, changes []Change) error {
	drafts := make([]string, len(changes))
	defer func() {
		for _, name := range drafts {
			_ = root.Remove(name) // those that were renamed are gone already
		}
	}()
	for i, c := range changes {
		var err error
		if drafts[i], err = draft(root, c.Path, c.After); err != nil {
			return fmt.Errorf("no file was changed, as %s cannot be written: %w", c.Path, err)
		}
	}
	for _, c := range changes {
		if now, err := Read(root, c.Path); err != nil || !bytes.Equal(now, c.Before) {
			return fmt.Errorf("no file was changed, because of %s: %w", c.Path, cmp.Or(err, ErrChanged))
		}
	}
	for i, c := range changes {
		err := root.Rename(drafts[i], c.Path)
		if err == nil {
			continue
		}
		if stuck := undo(root, changes[:i]); stuck != nil {
			return errors.Join(fmt.Errorf("%s cannot be replaced: %w", c.Path, err), stuck)
		}
		return fmt.Errorf("no file was changed, as %s cannot be replaced: %w", c.Path, err)
	}
	return nil
}

// draft writes content beside a file, with that file's mode, and returns the new name.
func draft(root *os.Root, name string, content []byte) (string, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return "", err
	}
	temporary := path.Join(path.Dir(name), ".audit-fix-"+rand.Text())
	f, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = f.Write(content)
	return temporary, cmp.Or(err, f.Chmod(info.Mode()), f.Sync(), f.Close())
}

func undo(root *os.Root, changes []Change) error {
	var errs []error
	for _, c := range changes {
		temporary, err := draft(root, c.Path, c.Before)
		if err == nil {
			err = root.Rename(temporary, c.Path)
		}
		if err != nil {
			_ = root.Remove(temporary)
			errs = append(errs, fmt.Errorf("%s was changed and could not be put back: %w", c.Path, err))
		}
	}
	return errors.Join(errs...)
}
