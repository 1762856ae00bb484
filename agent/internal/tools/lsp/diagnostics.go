package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const tsserverRequest = "typescript.tsserverRequest"

// problem is what we show of a diagnostic.
type problem struct {
	at                protocol.Position
	severity, message string
}

func problemsOf(diagnostics []protocol.Diagnostic) (found []problem) {
	for _, d := range diagnostics {
		severity := severities()[min(max(int(d.Severity), 1), len(severities()))-1]
		found = append(found, problem{d.Range.Start, severity, textOf(d.Message)})
	}
	return found
}

// diagnostics asks for a file's problems where the server can be asked, since
// waiting for them cannot tell a clean file from a slow server.
func (c *client) diagnostics(ctx context.Context, doc protocol.TextDocumentIdentifier) ([]problem, error) {
	switch {
	case slices.Contains(c.can.ExecuteCommandProvider.Commands, tsserverRequest):
		return c.askTypeScript(ctx, doc)
	case c.can.DiagnosticProvider != nil:
		request := protocol.DocumentDiagnosticParams{TextDocument: doc}
		reply, err := call[protocol.FullDocumentDiagnosticReport](ctx, c, "textDocument/diagnostic", request)
		return problemsOf(reply.Items), err
	}
	return c.await(ctx, fileOf(doc.URI))
}

func (c *client) askTypeScript(ctx context.Context, doc protocol.TextDocumentIdentifier) (found []problem, err error) {
	type answer struct {
		Body []struct {
			Start struct {
				Line   uint32 `json:"line"`
				Offset uint32 `json:"offset"`
			} `json:"start"`
			Text     string `json:"text"`
			Category string `json:"category"`
		} `json:"body"`
	}
	file, _ := json.Marshal(map[string]uri.URI{"file": doc.URI})
	for _, check := range []string{`"syntacticDiagnosticsSync"`, `"semanticDiagnosticsSync"`} {
		request := protocol.ExecuteCommandParams{Command: tsserverRequest, Arguments: []protocol.LSPAny{protocol.LSPAny(check), file}}
		reply, err := call[answer](ctx, c, "workspace/executeCommand", request)
		if err != nil {
			return nil, err
		}
		for _, p := range reply.Body {
			found = append(found, problem{protocol.Position{Line: p.Start.Line - 1, Character: p.Start.Offset - 1}, p.Category, p.Text})
		}
	}
	return found, nil
}

func severities() []string { return []string{"error", "warning", "note", "hint"} }

// load waits until a server that answers early has read the project. Its first diagnostics show that it has.
func (c *client) load(ctx context.Context, doc protocol.TextDocumentIdentifier) error {
	if !c.answersEarly || c.loaded {
		return nil
	}
	if _, err := c.await(ctx, fileOf(doc.URI)); err != nil {
		return fmt.Errorf("%s has not finished reading the project, so its answer could be partial; try again", c.command[0])
	}
	c.loaded = true
	return nil
}

// await returns what the server publishes for a file, once that has held for a second.
func (c *client) await(ctx context.Context, file string) ([]problem, error) {
	var last []problem
	settled := false
	for deadline := time.Now().Add(patience / 2); time.Now().Before(deadline) && c.alive(); {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
		}
		c.mu.Lock()
		now, published := c.published[file]
		c.mu.Unlock()
		if settled && slices.Equal(now, last) {
			return now, nil
		}
		last, settled = now, published
	}
	return nil, fmt.Errorf("%s has published no diagnostics for this file; run the build instead", c.command[0])
}
