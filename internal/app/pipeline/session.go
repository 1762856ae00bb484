package pipeline

import (
	"context"
	"sync"

	"audit/detect/index"
	"audit/internal/cache"
	"audit/report"
)

// Session audits one folder again and again, and pays each time for what has changed.
// Every call sees the disk as it then is, so nobody need announce a change. It reads
// the cache and never writes it.
//
// The zero value is ready, and safe for concurrent use. Each call is given the
// workspace, so that the caller decides when edited settings count.
type Session struct {
	files index.Live

	open  sync.Once
	facts *cache.Cache
}

// SetBuffer puts an editor's unsaved text, which must not be modified afterwards,
// in place of the file with this workspace-relative path.
func (s *Session) SetBuffer(name string, text []byte) { s.files.SetBuffer(name, text) }

// DropBuffer goes back to what the disk has.
func (s *Session) DropBuffer(name string) { s.files.DropBuffer(name) }

// Run is [Workspace.Run], with the same result. Earlier reports stay valid.
func (s *Session) Run(ctx context.Context, w *Workspace, req Request) (*report.Report, error) {
	files := s.files.Source
	if req.Draft {
		files = s.files.Buffers
	}
	return w.run(ctx, req, files(w.Root, w.Repo), s.cache(w))
}

// Snapshot is [Workspace.Snapshot], with the facts that the session has.
func (s *Session) Snapshot(ctx context.Context, w *Workspace) (*index.Index, error) {
	opts := index.Options{Exclude: w.Settings.Exclude, Cache: s.cache(w)}
	return index.Open(ctx, w.Root, s.files.Source(w.Root, w.Repo), opts)
}

func (s *Session) cache(w *Workspace) *cache.Cache {
	s.open.Do(func() { s.facts = cache.OpenReadOnly(w.Root) })
	return s.facts
}
