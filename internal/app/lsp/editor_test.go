package lsp

import (
	"context"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// patience only ends a test that has failed.
const patience = time.Minute

// editor is the other side of a connection.
type editor struct {
	protocol.Server
	t    *testing.T
	conn jsonrpc2.Conn

	mu       sync.Mutex
	shown    map[uri.URI]publication
	messages []string
	version  int32
	arrived  chan struct{}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		save(t, filepath.Join(dir, name), text)
	}
	return dir
}

func save(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(t, os.WriteFile(file, []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect initializes a server for the folders. It audits nothing until it is told Initialized.
func connect(t *testing.T, dirs ...string) *editor {
	t.Helper()
	near, far := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- Serve(context.WithoutCancel(t.Context()), far, Options{}) }()

	e := &editor{t: t, shown: map[uri.URI]publication{}, arrived: make(chan struct{}, 1)}
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.WithoutCancel(t.Context()), e.handle)
	e.Server = protocol.ServerDispatcher(e.conn)
	t.Cleanup(func() {
		must(t, e.Shutdown(context.Background()))
		must(t, e.Exit(context.Background()))
		must(t, <-served)
		_ = near.Close()
	})

	var params protocol.InitializeParams
	params.WorkspaceFolders = protocol.NewNullable(foldersAt(dirs...))
	_, err := e.Initialize(t.Context(), &params)
	must(t, err)
	return e
}

func start(t *testing.T, dirs ...string) *editor {
	t.Helper()
	e := connect(t, dirs...)
	must(t, e.Initialized(t.Context(), &protocol.InitializedParams{}))
	return e
}

func foldersAt(dirs ...string) []protocol.WorkspaceFolder {
	var folders []protocol.WorkspaceFolder
	for _, dir := range dirs {
		folders = append(folders, protocol.WorkspaceFolder{URI: uri.File(dir), Name: filepath.Base(dir)})
	}
	return folders
}

func (e *editor) handle(_ context.Context, req *jsonrpc2.Request) (any, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer signal(e.arrived)
	switch req.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		return nil, notify(req, func(p *publication) { e.shown[p.URI] = *p })
	case protocol.MethodWindowShowMessage:
		return nil, notify(req, func(p *protocol.ShowMessageParams) { e.messages = append(e.messages, p.Message) })
	case protocol.MethodWindowShowMessageRequest:
		return &protocol.MessageActionItem{Title: "It is intended"}, nil
	}
	return nil, nil
}

// await returns once the condition, which runs under the lock, holds.
func (e *editor) await(what string, condition func() bool) {
	e.t.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for {
		e.mu.Lock()
		holds, shown := condition(), maps.Clone(e.shown)
		e.mu.Unlock()
		if holds {
			return
		}
		select {
		case <-e.arrived:
		case <-deadline.C:
			e.t.Fatalf("waited in vain for %s; the editor shows %+v", what, shown)
		}
	}
}

// shows waits until the file has diagnostics of just these rules, and returns them.
func (e *editor) shows(file string, rules ...string) (diagnostics []protocol.Diagnostic) {
	e.t.Helper()
	e.await("the diagnostics of "+file, func() bool {
		p, published := e.shown[uri.File(file)]
		diagnostics = p.Diagnostics
		return published && slices.EqualFunc(diagnostics, rules, func(d protocol.Diagnostic, rule string) bool {
			return d.Code == protocol.String(rule)
		})
	})
	return diagnostics
}

func (e *editor) open(file, text string) {
	e.t.Helper()
	item := protocol.TextDocumentItem{URI: uri.File(file), Text: text}
	must(e.t, e.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
}

func (e *editor) edit(file string, replaced protocol.Range, text string) {
	e.t.Helper()
	e.version++
	change := &protocol.TextDocumentContentChangePartial{Range: replaced, Text: text}
	p := protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{change}}
	p.TextDocument.URI, p.TextDocument.Version = uri.File(file), e.version
	must(e.t, e.DidChange(e.t.Context(), &p))
}

func (e *editor) actions(file string, at protocol.Range) []protocol.CodeAction {
	e.t.Helper()
	var actions []protocol.CodeAction
	p := protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(file)}, Range: at}
	_, err := e.conn.Call(e.t.Context(), protocol.MethodTextDocumentCodeAction, &p, &actions)
	must(e.t, err)
	return actions
}

func span(line, start, end uint32) protocol.Range {
	return protocol.Range{Start: protocol.Position{Line: line, Character: start}, End: protocol.Position{Line: line, Character: end}}
}
