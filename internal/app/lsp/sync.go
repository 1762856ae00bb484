package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/internal/app/pipeline"
)

// buffer is a file that is open in the editor. It is replaced, and never modified.
type buffer struct {
	uri     uri.URI
	version int32
	text    []byte
}

// realPath resolves the links in a file's folders, as far as those exist. It is empty for any other URI than a file's.
func realPath(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	dir, rest := filepath.Split(filepath.Clean(u.FsPath()))
	for {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, rest)
		}
		parent, base := filepath.Split(filepath.Clean(dir))
		if base == "" {
			return filepath.Join(dir, rest)
		}
		dir, rest = parent, filepath.Join(base, rest)
	}
}

func (s *server) didOpen(p *protocol.DidOpenTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := p.TextDocument
	s.setBuffer(realPath(d.URI), &buffer{d.URI, d.Version, []byte(d.Text)})
}

func (s *server) didChange(p *protocol.DidChangeTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := realPath(p.TextDocument.URI)
	old := s.documents[file]
	if old == nil {
		return
	}
	text := old.text
	for _, change := range p.ContentChanges {
		text = apply(text, change)
	}
	s.setBuffer(file, &buffer{old.uri, p.TextDocument.Version, text})
}

func (s *server) didClose(p *protocol.DidCloseTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setBuffer(realPath(p.TextDocument.URI), nil)
}

// setBuffer needs the lock. A nil buffer is one that was closed.
func (s *server) setBuffer(file string, b *buffer) {
	if file == "" {
		return
	}
	if s.documents[file] = b; b == nil {
		delete(s.documents, file)
	}
	for _, f := range s.folders {
		f.setBuffer(file, b)
	}
}

func (s *server) didChangeFiles(p *protocol.DidChangeWatchedFilesParams) {
	for _, change := range p.Changes {
		if !strings.Contains(change.URI.Path()+"/", "/.git/") {
			s.changedOnDisk(change.URI)
		}
	}
}

func (s *server) changedOnDisk(u uri.URI) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := realPath(u)
	for _, f := range s.folders {
		if _, inside := f.nameOf(file); inside {
			f.refresh()
		}
	}
}

func (s *server) didChangeFolders(p *protocol.DidChangeWorkspaceFoldersParams) {
	if s.Workspace != "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, added := range p.Event.Added {
		s.addFolder(added.URI)
	}
	for _, removed := range p.Event.Removed {
		s.removeFolder(removed.URI)
	}
	for _, f := range s.folders {
		f.start()
		f.refresh() // it may have gained files from a folder within it, or lost them to one
	}
}

// addFolder needs the lock. Folders of one workspace share its audit.
func (s *server) addFolder(dir uri.URI) {
	if !dir.IsFile() {
		return
	}
	root, err := filepath.EvalSymlinks(dir.FsPath())
	if err == nil && s.Workspace == "" {
		root, err = pipeline.NearestRoot(s.life, root)
	}
	if err != nil {
		s.tell(protocol.MessageTypeError, err.Error())
		return
	}
	at := slices.IndexFunc(s.folders, func(f *folder) bool { return f.root == root })
	if at >= 0 {
		s.folders[at].openedAs = append(s.folders[at].openedAs, dir)
		return
	}
	f := newFolder(s, root, dir)
	for file, b := range s.documents {
		f.setBuffer(file, b)
	}
	s.folders = append(s.folders, f)
}

func (s *server) removeFolder(dir uri.URI) {
	s.folders = slices.DeleteFunc(s.folders, func(f *folder) bool {
		f.openedAs = slices.DeleteFunc(f.openedAs, func(u uri.URI) bool {
			return filepath.Clean(u.FsPath()) == filepath.Clean(dir.FsPath())
		})
		if len(f.openedAs) == 0 {
			f.stop()
		}
		return len(f.openedAs) == 0
	})
}

// ownerOf returns the innermost folder that holds a file, or nil, and the file's name there.
func (s *server) ownerOf(file string) (owner *folder, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.folders {
		if rel, inside := f.nameOf(file); inside && (owner == nil || len(f.root) > len(owner.root)) {
			owner, name = f, rel
		}
	}
	return owner, name
}

// bufferOf returns nil for a file that is not open.
func (s *server) bufferOf(file string) *buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[file]
}
