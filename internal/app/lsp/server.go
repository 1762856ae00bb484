// Package lsp shows an editor the findings of its workspace folders, unsaved
// buffers included, over the Language Server Protocol.
//
// Notifications are handled in the order in which they come, and only note what has
// changed. Each folder has one goroutine that audits. Requests wait for it to catch up.
package lsp

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/internal/inert"
)

// Options say what to serve.
type Options struct {
	Version   string
	Workspace string // if set, it stands in for the editor's folders
	Ledger    string // if set, it stands in for each workspace's own
}

// stage is how far the protocol's life cycle has come.
type stage uint8

const (
	starting stage = iota
	serving
	shutDown
)

type server struct {
	Options
	life   context.Context // of the connection
	exit   context.CancelFunc
	client protocol.Client

	mu        sync.Mutex
	stage     stage
	watches   bool // the editor can tell us of changes on disk
	folders   []*folder
	documents map[string]*buffer                            // by the file's real path
	requests  map[protocol.ProgressToken]context.CancelFunc // those under way, by id
}

// Serve speaks the protocol until the editor says exit, hangs up, or ctx ends.
func Serve(ctx context.Context, stream io.ReadWriteCloser, opts Options) error {
	life, exit := context.WithCancel(ctx)
	defer exit()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{
		Options: opts, life: life, exit: exit, client: protocol.ClientDispatcher(conn),
		documents: map[string]*buffer{}, requests: map[protocol.ProgressToken]context.CancelFunc{},
	}
	conn.Go(life, s.handle)
	select {
	case <-conn.Done():
		return conn.Err()
	case <-life.Done():
	}
	if ctx.Err() != nil || s.stageNow() == shutDown {
		return ctx.Err()
	}
	return errors.New("the editor sent exit without shutdown")
}

// codec knows the protocol's unions. The library keeps its own for a server whose
// notifications run concurrently, which would apply edits out of order.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) stageNow() stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stage
}

func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	if req.IsCall() {
		return s.answer(ctx, req)
	}
	if req.Method() == protocol.MethodExit {
		s.exit()
	} else if s.stageNow() == serving {
		// An error that was returned for a notification would end the connection.
		if err := s.observe(req); err != nil {
			s.tell(protocol.MessageTypeError, req.Method()+": "+err.Error())
		}
	}
	return nil, nil
}

func (s *server) answer(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch now, initializes := s.stageNow(), req.Method() == protocol.MethodInitialize; {
	case now == starting && !initializes:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case now == shutDown, now == serving && initializes:
		return nil, jsonrpc2.ErrInvalidRequest
	}
	switch req.Method() {
	case protocol.MethodInitialize:
		return call(s.life, req, s.initialize)
	case protocol.MethodShutdown:
		s.shutdown()
		return nil, nil
	case protocol.MethodTextDocumentCodeAction:
		return callAside(ctx, s, req, s.codeActions)
	case protocol.MethodTextDocumentDefinition:
		return callAside(ctx, s, req, s.definition)
	case protocol.MethodTextDocumentReferences:
		return callAside(ctx, s, req, s.references)
	case protocol.MethodWorkspaceExecuteCommand:
		return callAside(ctx, s, req, s.execute)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, req)
}

func (s *server) observe(req *jsonrpc2.Request) error {
	switch req.Method() {
	case protocol.MethodInitialized:
		s.initialized()
	case protocol.MethodCancelRequest:
		return notify(req, s.cancel)
	case protocol.MethodTextDocumentDidOpen:
		return notify(req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return notify(req, s.didChange)
	case protocol.MethodTextDocumentDidClose:
		return notify(req, s.didClose)
	case protocol.MethodTextDocumentDidSave:
		return notify(req, func(p *protocol.DidSaveTextDocumentParams) { s.changedOnDisk(p.TextDocument.URI) })
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return notify(req, s.didChangeFiles)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return notify(req, s.didChangeFolders)
	}
	return nil
}

func notify[P any](req *jsonrpc2.Request, method func(*P)) error {
	params := new(P)
	if err := protocol.Unmarshal(req.Params(), params); err != nil {
		return err
	}
	method(params)
	return nil
}

func call[P, R any](ctx context.Context, req *jsonrpc2.Request, method func(context.Context, *P) (R, error)) (any, error) {
	params := new(P)
	if err := protocol.Unmarshal(req.Params(), params); err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	result, err := method(ctx, params)
	if err != nil && ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

// callAside is for a request that may wait, while later messages are read: its cancellation, for one.
func callAside[P, R any](
	handling context.Context, s *server, req *jsonrpc2.Request, method func(context.Context, *P) (R, error),
) (any, error) {
	// The library reuses the handler's context, so that deriving one from it, as its own CancelHandler does, can panic.
	ctx, cancel := context.WithCancel(s.life)
	id := tokenOf(req.ID())
	s.mu.Lock()
	s.requests[id] = cancel
	s.mu.Unlock()
	defer s.cancel(&protocol.CancelParams{ID: id})

	jsonrpc2.Async(handling)
	return call(ctx, req, method)
}

func tokenOf(id jsonrpc2.ID) protocol.ProgressToken {
	if n, ok := id.Number(); ok {
		return protocol.Integer(n)
	}
	text, _ := id.StringValue()
	return protocol.String(strings.Clone(text))
}

func (s *server) cancel(p *protocol.CancelParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.requests[p.ID]; cancel != nil {
		cancel()
		delete(s.requests, p.ID)
	}
}

func (s *server) initialize(_ context.Context, p *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = serving
	if w := p.Capabilities.Workspace; w != nil && w.DidChangeWatchedFiles != nil {
		s.watches = w.DidChangeWatchedFiles.DynamicRegistration != nil && *w.DidChangeWatchedFiles.DynamicRegistration
	}
	for _, dir := range s.firstFolders(p) {
		s.addFolder(dir)
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "audit", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKindUTF16,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			CodeActionProvider: &protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix},
			},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{acceptCommand}},
			DefinitionProvider:     protocol.Boolean(true),
			ReferencesProvider:     protocol.Boolean(true),
			Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported: new(true), ChangeNotifications: protocol.Boolean(true),
			}},
		},
	}, nil
}

func (s *server) firstFolders(p *protocol.InitializeParams) []uri.URI {
	if s.Workspace != "" {
		return []uri.URI{uri.File(s.Workspace)}
	}
	var dirs []uri.URI
	folders, _ := p.WorkspaceFolders.Get()
	for _, f := range folders {
		dirs = append(dirs, f.URI)
	}
	if root := p.RootURI; len(dirs) == 0 && root != nil { //nolint:staticcheck // older editors send only this
		dirs = append(dirs, *root)
	}
	return dirs
}

func (s *server) initialized() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.folders {
		f.start()
	}
	if !s.watches {
		return
	}
	everything := []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}}
	options, _ := protocol.Marshal(&protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: everything}) // plain data
	watch := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
	go func() {
		// If the editor refuses, a change on disk shows with the next edit.
		_ = s.client.RegisterCapability(s.life, &protocol.RegistrationParams{Registrations: []protocol.Registration{watch}})
	}()
}

func (s *server) shutdown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = shutDown
	for _, f := range s.folders {
		f.stop()
	}
}

// tell shows the user a message. If it cannot be sent, the connection is ending anyway.
func (s *server) tell(kind protocol.MessageType, message string) {
	_ = s.client.ShowMessage(s.life, &protocol.ShowMessageParams{Type: kind, Message: "audit: " + inert.Line(message)})
}
