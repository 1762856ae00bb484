package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/shell"
	"audit/internal/syntax"
)

// patience is how long a server may take over one request, such as the one that loads the project.
const patience = 3 * time.Minute

// client is the connection to one running server.
type client struct {
	server
	root    string
	conn    *jsonrpc2.Conn
	process *shell.Process
	can     protocol.ServerCapabilities

	using   sync.Mutex // held from a sync to the answer that rests on it
	loaded  bool
	version int32
	open    map[string]string // the text that the server holds, by workspace-relative path
	stamps  map[string]stamp

	mu        sync.Mutex
	published map[string][]problem
}

// stamp tells whether a file has changed on disk.
type stamp struct{ size, modified int64 }

func start(ctx context.Context, sh *shell.Shell, s server) (*client, error) {
	cmd := sh.Exec(context.WithoutCancel(ctx), s.command[0], s.command[1:]...)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	process, err := sh.Background(cmd)
	if err != nil {
		return nil, err
	}
	c := &client{server: s, root: sh.Dir, process: process, open: map[string]string{}, published: map[string][]problem{}}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{stdout, stdin}
	c.conn = jsonrpc2.NewConn(context.WithoutCancel(ctx), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}),
		jsonrpc2.HandlerWithError(c.handle), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	if err := c.initialize(ctx); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *client) initialize(ctx context.Context) error {
	root := uri.File(c.root)
	// No process id: in a sandbox, the server could not see it.
	request := protocol.InitializeParams{InitializationOptions: protocol.LSPAny(c.options)}
	request.RootURI = &root //nolint:staticcheck // older servers read nothing else
	request.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: root, Name: filepath.Base(c.root)}})
	request.Capabilities = protocol.ClientCapabilities{
		Workspace: &protocol.WorkspaceClientCapabilities{
			WorkspaceEdit: &protocol.WorkspaceEditClientCapabilities{DocumentChanges: new(true)},
		},
		TextDocument: &protocol.TextDocumentClientCapabilities{
			Hover:              &protocol.HoverClientCapabilities{ContentFormat: []protocol.MarkupKind{protocol.MarkupKindMarkdown, protocol.MarkupKindPlainText}},
			DocumentSymbol:     &protocol.DocumentSymbolClientCapabilities{HierarchicalDocumentSymbolSupport: new(true)},
			PublishDiagnostics: &protocol.PublishDiagnosticsClientCapabilities{},
			Diagnostic:         &protocol.DiagnosticClientCapabilities{},
		},
	}
	reply, err := call[protocol.InitializeResult](ctx, c, "initialize", request)
	if err != nil {
		return err
	}
	c.can = reply.Capabilities
	return notify(ctx, c, "initialized", protocol.InitializedParams{})
}

// handle answers the server. Nothing that it asks for is done: it may not edit files.
func (c *client) handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
	if req.Params == nil {
		return nil, nil
	}
	switch req.Method {
	case "textDocument/publishDiagnostics":
		var p protocol.PublishDiagnosticsParams
		if err := protocol.Unmarshal(*req.Params, &p); err != nil {
			return nil, err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.published[fileOf(p.URI)] = problemsOf(p.Diagnostics)
	case "workspace/configuration":
		var p protocol.ConfigurationParams
		err := protocol.Unmarshal(*req.Params, &p)
		return make([]*struct{}, len(p.Items)), err
	case "workspace/applyEdit":
		return protocol.ApplyWorkspaceEditResult{Applied: false}, nil
	}
	return nil, nil
}

// notify and call use the protocol's own encoding, which alone knows its unions.
func notify[P any](ctx context.Context, c *client, method string, params P) error {
	encoded, err := protocol.Marshal(&params)
	if err != nil {
		return err
	}
	return c.conn.Notify(ctx, method, json.RawMessage(encoded))
}

func call[R, P any](ctx context.Context, c *client, method string, params P) (reply R, err error) {
	encoded, err := protocol.Marshal(&params)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var raw json.RawMessage
	err = c.conn.Call(ctx, method, json.RawMessage(encoded), &raw)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return reply, fmt.Errorf("%s: %s", c.command[0], refusal.Message)
	}
	switch {
	case err == nil && len(raw) > 0 && string(raw) != "null":
		err = protocol.Unmarshal(raw, &reply)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%s did not answer within %s", c.command[0], patience)
	case err != nil && !c.alive():
		err = fmt.Errorf("%s has stopped, and the next call starts it again: %s", c.command[0], c.process.Output.Take())
	}
	return reply, err
}

func (c *client) alive() bool {
	select {
	case <-c.conn.DisconnectNotify():
		c.process.Stop()
		return false
	default:
		return true
	}
}

func (c *client) close() {
	_ = c.conn.Close()
	c.process.Stop()
}

func (c *client) file(rel string) string { return filepath.Join(c.root, filepath.FromSlash(rel)) }

// sync tells the server what has changed on disk, whoever changed it.
func (c *client) sync(ctx context.Context, a *plug.Site) error {
	x, err := a.Index(ctx)
	if err != nil {
		return err
	}
	now := map[string]stamp{}
	var events []protocol.FileEvent
	for _, f := range x.Files() {
		if !slices.Contains(c.languages, f.Language) && !slices.Contains(c.manifests, path.Base(f.Path)) {
			continue
		}
		info, err := os.Stat(c.file(f.Path))
		if err != nil {
			continue
		}
		now[f.Path] = stamp{info.Size(), info.ModTime().UnixNano()}
		if kind := c.fate(f.Path, now[f.Path]); kind != 0 {
			events = append(events, protocol.FileEvent{URI: uri.File(c.file(f.Path)), Type: kind})
		}
	}
	for rel := range c.stamps {
		if _, kept := now[rel]; !kept {
			events = append(events, protocol.FileEvent{URI: uri.File(c.file(rel)), Type: protocol.FileChangeTypeDeleted})
		}
	}
	c.stamps = now
	return c.announce(ctx, a, events)
}

func (c *client) fate(rel string, now stamp) protocol.FileChangeType {
	switch before, known := c.stamps[rel]; {
	case c.stamps == nil || before == now:
		return 0
	case known:
		return protocol.FileChangeTypeChanged
	}
	return protocol.FileChangeTypeCreated
}

// announce also sends the text of changed files, as some servers trust only their
// own file watcher, which lags.
func (c *client) announce(ctx context.Context, a *plug.Site, events []protocol.FileEvent) error {
	const mostOpened = 200
	if len(events) == 0 {
		return nil
	}
	for _, e := range events {
		rel := a.Workspace.Display(fileOf(e.URI))
		_, held := c.open[rel]
		if !held && (len(events) > mostOpened || !syntax.LanguageOf(rel).IsCode()) {
			continue
		}
		if _, err := c.show(ctx, a, rel); err != nil && held {
			delete(c.open, rel)
			closed := protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.URI}}
			_ = notify(ctx, c, "textDocument/didClose", closed) // a dead server fails below
		}
	}
	return notify(ctx, c, "workspace/didChangeWatchedFiles", protocol.DidChangeWatchedFilesParams{Changes: events})
}

// show gives the server a file's present text, and returns it.
func (c *client) show(ctx context.Context, a *plug.Site, rel string) (string, error) {
	text, err := read(a, rel)
	before, held := c.open[rel]
	if err != nil || held && before == text {
		return text, err
	}
	doc := protocol.TextDocumentIdentifier{URI: uri.File(c.file(rel))}
	c.mu.Lock()
	delete(c.published, fileOf(doc.URI))
	c.mu.Unlock()
	c.version++
	c.open[rel] = text
	if held {
		return text, notify(ctx, c, "textDocument/didChange", protocol.DidChangeTextDocumentParams{
			TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: doc, Version: c.version},
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
		})
	}
	item := protocol.TextDocumentItem{URI: doc.URI, LanguageID: protocol.LanguageKind(languageID(rel)), Version: c.version, Text: text}
	return text, notify(ctx, c, "textDocument/didOpen", protocol.DidOpenTextDocumentParams{TextDocument: item})
}

func read(a *plug.Site, name string) (string, error) {
	_, raw, err := a.Files.Read(name)
	if err != nil {
		return "", err
	}
	text, err := syntax.Decode(raw)
	return string(text), err
}

func languageID(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".tsx":
		return "typescriptreact"
	case ".jsx":
		return "javascriptreact"
	}
	return syntax.LanguageOf(name).String()
}
