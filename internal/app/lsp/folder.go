package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/internal/app/pipeline"
	"audit/internal/config"
)

const (
	// pause is how long typing must stop before a whole audit starts.
	pause = 300 * time.Millisecond
	// pollEvery is how often audit's own files are looked at, since many editors watch none.
	pollEvery = time.Second
)

// folder is one workspace. An edit gets a draft at once, and a whole audit after a pause.
type folder struct {
	server   *server
	root     string    // with links resolved
	shown    string    // the same as the editor spells it
	openedAs []uri.URI // the editor's folders that lie in it; under the server's lock
	session  pipeline.Session

	life    context.Context
	stop    context.CancelFunc
	started sync.Once
	edited  chan struct{}
	stale   chan struct{}

	mu       sync.Mutex
	edits    int // how many there have been
	view     *view
	seen     int           // how many edits the view knows of; -1 before the first audit
	advanced chan struct{} // closed when seen changes

	// These belong to the goroutine that audits.
	published map[string]publication
	trouble   string
}

func newFolder(s *server, root string, dir uri.URI) *folder {
	f := &folder{
		server: s, root: root, shown: spelling(root, dir.FsPath()), openedAs: []uri.URI{dir}, seen: -1,
		edited: make(chan struct{}, 1), stale: make(chan struct{}, 1), advanced: make(chan struct{}),
	}
	f.life, f.stop = context.WithCancel(s.life)
	return f
}

// spelling returns dir or the parent of it that leads to root, since editors take two paths for two files.
func spelling(root, dir string) string {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == root {
			return dir
		}
	}
	return root
}

// nameOf returns the workspace-relative path of a file, and whether it lies in the workspace.
func (f *folder) nameOf(file string) (string, bool) {
	rel, err := filepath.Rel(f.root, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (f *folder) fileOf(name string) string { return filepath.Join(f.root, filepath.FromSlash(name)) }

func (f *folder) uriOf(name string) uri.URI {
	if b := f.server.bufferOf(f.fileOf(name)); b != nil {
		return b.uri
	}
	return uri.File(filepath.Join(f.shown, filepath.FromSlash(name)))
}

func (f *folder) setBuffer(file string, b *buffer) {
	name, inside := f.nameOf(file)
	switch {
	case !inside:
		return
	case b == nil:
		f.session.DropBuffer(name)
	default:
		f.session.SetBuffer(name, b.text)
	}
	f.mu.Lock()
	f.edits++
	f.mu.Unlock()
	signal(f.edited)
}

// refresh asks for a whole audit.
func (f *folder) refresh() { signal(f.stale) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// current waits for a view that has every edit so far. It is nil if the workspace cannot be audited.
func (f *folder) current(ctx context.Context) (*view, error) {
	f.mu.Lock()
	wanted := f.edits
	for f.seen < wanted {
		advanced := f.advanced
		f.mu.Unlock()
		select {
		case <-advanced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-f.life.Done():
			return nil, nil
		}
		f.mu.Lock()
	}
	defer f.mu.Unlock()
	return f.view, nil
}

func (f *folder) start() { f.started.Do(func() { go f.run() }) }

// result is what came of an audit.
type result struct {
	view     *view
	err      error
	edits    int
	versions map[string]int32 // of the open files, by real path
}

// run is the goroutine that audits.
func (f *folder) run() {
	defer f.withdraw()
	stamp := f.stamp()
	f.show(f.audit(f.life, f.whole)) // no edit interrupts the first, on which all later ones build

	poll, due := time.NewTicker(pollEvery), time.NewTimer(pause)
	defer poll.Stop()
	due.Stop()
	var finished <-chan result // of the whole audit under way, if there is one
	abandon := func() {}
	for {
		select {
		case <-f.life.Done():
			return
		case <-f.edited:
			abandon()
			finished = nil
			f.show(f.audit(f.life, f.draft))
			due.Reset(pause)
		case <-f.stale:
			due.Reset(pause)
		case <-poll.C:
			if now := f.stamp(); now != stamp {
				stamp = now
				f.refresh()
			}
		case <-due.C:
			if finished != nil {
				due.Reset(pause) // a build that keeps writing files must not keep it from finishing
			} else {
				stamp = f.stamp()
				finished, abandon = f.auditAside()
			}
		case r := <-finished:
			finished = nil
			f.show(r)
		}
	}
}

func (f *folder) auditAside() (<-chan result, context.CancelFunc) {
	ctx, cancel := context.WithCancel(f.life)
	finished := make(chan result, 1)
	go func() {
		defer cancel()
		finished <- f.audit(ctx, f.whole)
	}()
	return finished, cancel
}

func (f *folder) audit(ctx context.Context, pass func(context.Context, *view) (*view, error)) result {
	r := result{versions: map[string]int32{}}
	f.server.mu.Lock()
	for file, b := range f.server.documents {
		r.versions[file] = b.version
	}
	f.mu.Lock()
	last := f.view
	r.edits = f.edits
	f.mu.Unlock()
	f.server.mu.Unlock()

	r.view, r.err = pass(ctx, last)
	return r
}

// show publishes a result. After an error the editor keeps what it has, and is told once.
func (f *folder) show(r result) {
	if f.life.Err() != nil {
		return
	}
	switch {
	case r.err == nil:
		f.publish(r.view, r.versions)
		if !r.view.isDraft {
			f.trouble = ""
			go runtime.GC() // now, as a whole audit's garbage would otherwise be collected while the next edit waits
		}
	case r.err.Error() != f.trouble:
		f.trouble = r.err.Error()
		f.server.tell(protocol.MessageTypeError, f.trouble)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.err == nil {
		f.view = r.view
	}
	f.seen = r.edits
	close(f.advanced)
	f.advanced = make(chan struct{})
}

// stamp changes with the ledger, the settings, the doc-map and the commit that is checked out.
func (f *folder) stamp() string {
	files := []string{f.server.Ledger, filepath.Join(f.root, ".git", "logs", "HEAD")}
	for _, base := range []string{"ledger.json", "settings.jsonc", "doc-map.jsonc"} {
		files = append(files, filepath.Join(f.root, config.Dir, base), filepath.Join(f.root, config.RivalDir, base))
	}
	var stamp strings.Builder
	for i, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&stamp, i, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
