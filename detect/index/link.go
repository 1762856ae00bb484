package index

import (
	"path"
	"path/filepath"
)

const (
	maxLinkHops  = 8 // more is taken for a loop
	maxLinkBytes = 4096
)

// Follow returns the regular file of the snapshot that f is, or that it is a
// symbolic link to. It returns nil if there is none, as when the link leads outside.
func (x *Index) Follow(f *File) *File {
	for range maxLinkHops {
		if f == nil || !f.entry.Opaque {
			return f
		}
		if !f.entry.Link {
			return nil
		}
		f.note(wholeText)
		text, err := f.src.Read(f.entry, maxLinkBytes)
		target := filepath.ToSlash(string(text))
		if err != nil || path.IsAbs(target) {
			return nil
		}
		f = x.File(path.Join(path.Dir(f.Path), target))
	}
	return nil
}
