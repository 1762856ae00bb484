package files

import (
	"io/fs"
	"maps"
	"slices"
	"time"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
)

// Bounds on the content that a Shadow keeps.
const (
	maxShadowFile  = 1 << 20
	maxShadowTotal = 128 << 20
)

// Shadow is a copy of the workspace in memory. It shows what a command changed, so
// that this too can be checked and undone. Its zero value is ready to use.
type Shadow struct {
	copies map[string]shadowed
	bytes  int
	synced time.Time
}

type shadowed struct {
	info fs.FileInfo
	raw  []byte // nil if there was no room
}

// Sync brings the copy up to date with the files that names lists, and returns what
// has changed since the last time. It reads only what looks different.
func (s *Shadow) Sync(t *Tree, names []string) (changes []host.Change, edits []tool.Edit) {
	first := s.copies == nil
	if first {
		s.copies = map[string]shadowed{}
	}
	since := s.synced.Add(-2 * time.Second) // the coarsest clock of a file system
	s.synced = time.Now()
	names = slices.AppendSeq(slices.Clone(names), maps.Keys(s.copies))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		old := s.copies[name]
		now := s.refresh(t, name)
		// An old file that git has only stopped ignoring is not one for undo to delete.
		if first || same(old.info, now.info) || old.info == nil && now.info.ModTime().Before(since) {
			continue
		}
		switch c := old.becoming(now, name); {
		case c.Lost:
			changes = append(changes, c)
		case c.From != c.After:
			changes, edits = append(changes, c), append(edits, tool.Edit{Path: name, Before: old.raw, After: now.raw})
		}
	}
	return changes, edits
}

func (c shadowed) becoming(now shadowed, name string) host.Change {
	change := host.Change{Path: name, Before: c.raw, Created: c.info == nil, Lost: c.lost() || now.lost(), From: digest(c.raw), After: digest(now.raw)}
	if c.info != nil {
		change.Mode = c.info.Mode().Perm()
	}
	return change
}

func (c shadowed) lost() bool { return c.info != nil && c.raw == nil }

func (s *Shadow) refresh(t *Tree, name string) shadowed {
	old := s.copies[name]
	info, err := t.root.Lstat(name)
	if err == nil && same(old.info, info) {
		return old
	}
	s.bytes -= len(old.raw)
	delete(s.copies, name)
	if err != nil || !info.Mode().IsRegular() || isSecret(name) {
		return shadowed{}
	}
	now := shadowed{info: info}
	if info.Size() <= maxShadowFile && s.bytes < maxShadowTotal {
		now.raw, _ = t.root.ReadFile(name)
	}
	s.copies[name] = now
	s.bytes += len(now.raw)
	return now
}

func same(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Note takes in edits that are on record already.
func (s *Shadow) Note(t *Tree, edits []tool.Edit) {
	for _, e := range edits {
		if s.copies != nil {
			s.refresh(t, e.Path)
		}
	}
}
