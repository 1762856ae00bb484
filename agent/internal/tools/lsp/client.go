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
	can     struct {
		DiagnosticProvider     json.RawMessage
		ExecuteCommandProvider struct{ Commands []string }
	}

	using   sync.Mutex // held from a sync to the answer that rests on it
	version int
	open    map[string]string // the text that the server holds, by workspace-relative path
	stamps  map[string]stamp

	mu        sync.Mutex
	published map[string][]diagnostic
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
	c := &client{server: s, root: sh.Dir, process: process, open: map[string]string{}, published: map[string][]diagnostic{}}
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
	const capabilities = `{
		"workspace": {"workspaceEdit": {"documentChanges": true}},
		"textDocument": {
			"hover": {"contentFormat": ["markdown", "plaintext"]},
			"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
			"publishDiagnostics": {}, "diagnostic": {}
		}
	}`
	request := struct {
		Process      *int                `json:"processId"` // none: in a sandbox, the server could not see it
		Root         uri                 `json:"rootUri"`
		Folders      []map[string]string `json:"workspaceFolders"`
		Capabilities json.RawMessage     `json:"capabilities"`
		Options      json.RawMessage     `json:"initializationOptions,omitempty"`
	}{nil, uriOf(c.root), []map[string]string{{"uri": string(uriOf(c.root)), "name": filepath.Base(c.root)}}, json.RawMessage(capabilities), c.options}
	reply, err := call[struct{ Capabilities json.RawMessage }](ctx, c, "initialize", request)
	if err != nil {
		return err
	}
	return errors.Join(json.Unmarshal(reply.Capabilities, &c.can), c.conn.Notify(ctx, "initialized", struct{}{}))
}

// handle answers the server. Nothing that it asks for is done: it may not edit files.
func (c *client) handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
	var p struct {
		URI         uri
		Diagnostics []diagnostic
		Items       []json.RawMessage
	}
	if req.Params != nil {
		_ = json.Unmarshal(*req.Params, &p) // other methods have other parameters
	}
	switch req.Method {
	case "textDocument/publishDiagnostics":
		c.mu.Lock()
		defer c.mu.Unlock()
		c.published[p.URI.file()] = p.Diagnostics
	case "workspace/configuration":
		return make([]*struct{}, len(p.Items)), nil
	case "workspace/applyEdit":
		return map[string]bool{"applied": false}, nil
	}
	return nil, nil
}

func call[R any](ctx context.Context, c *client, method string, request any) (reply R, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err = c.conn.Call(ctx, method, request, &reply)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return reply, fmt.Errorf("%s: %s", c.command[0], refusal.Message)
	}
	switch {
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
	var events []fileEvent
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
			events = append(events, fileEvent{uriOf(c.file(f.Path)), kind})
		}
	}
	for rel := range c.stamps {
		if _, kept := now[rel]; !kept {
			events = append(events, fileEvent{uriOf(c.file(rel)), deleted})
		}
	}
	c.stamps = now
	return c.announce(ctx, a, events)
}

func (c *client) fate(rel string, now stamp) int {
	switch before, known := c.stamps[rel]; {
	case c.stamps == nil || before == now:
		return 0
	case known:
		return changed
	}
	return created
}

// announce also sends the text of changed files, as some servers trust only their
// own file watcher, which lags.
func (c *client) announce(ctx context.Context, a *plug.Site, events []fileEvent) error {
	const mostOpened = 200
	if len(events) == 0 {
		return nil
	}
	for _, e := range events {
		rel := a.Workspace.Display(e.URI.file())
		_, held := c.open[rel]
		if !held && (len(events) > mostOpened || !syntax.LanguageOf(rel).IsCode()) {
			continue
		}
		if _, err := c.show(ctx, a, rel); err != nil && held {
			delete(c.open, rel)
			_ = c.conn.Notify(ctx, "textDocument/didClose", params{Document: document{URI: e.URI}}) // a dead server fails below
		}
	}
	return c.conn.Notify(ctx, "workspace/didChangeWatchedFiles", map[string][]fileEvent{"changes": events})
}

// show gives the server a file's present text, and returns it.
func (c *client) show(ctx context.Context, a *plug.Site, rel string) (string, error) {
	text, err := read(a, rel)
	before, held := c.open[rel]
	if err != nil || held && before == text {
		return text, err
	}
	c.mu.Lock()
	delete(c.published, c.file(rel))
	c.mu.Unlock()
	c.version++
	c.open[rel] = text
	doc := document{URI: uriOf(c.file(rel)), Version: c.version}
	if held {
		return text, c.conn.Notify(ctx, "textDocument/didChange", params{Document: doc, Changes: []content{{text}}})
	}
	doc.Language, doc.Text = languageID(rel), &text
	return text, c.conn.Notify(ctx, "textDocument/didOpen", params{Document: doc})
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
