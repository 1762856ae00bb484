package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

const tsserverRequest = "typescript.tsserverRequest"

// diagnostics asks for a file's problems where the server can be asked, since
// waiting for them cannot tell a clean file from a slow server.
func (c *client) diagnostics(ctx context.Context, doc document) ([]diagnostic, error) {
	switch {
	case slices.Contains(c.can.ExecuteCommandProvider.Commands, tsserverRequest):
		return c.askTypeScript(ctx, doc)
	case c.can.DiagnosticProvider != nil:
		reply, err := call[struct{ Items []diagnostic }](ctx, c, "textDocument/diagnostic", params{Document: doc})
		return reply.Items, err
	}
	return c.await(ctx, doc.URI.file())
}

func (c *client) askTypeScript(ctx context.Context, doc document) (found []diagnostic, err error) {
	type problem struct {
		Start          struct{ Line, Offset int }
		Text, Category string
	}
	for _, check := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		request := map[string]any{"command": tsserverRequest, "arguments": []any{check, map[string]uri{"file": doc.URI}}}
		reply, err := call[struct{ Body []problem }](ctx, c, "workspace/executeCommand", request)
		if err != nil {
			return nil, err
		}
		for _, p := range reply.Body {
			severity := cmp.Or(slices.Index(severities(), p.Category)+1, len(severities()))
			found = append(found, diagnostic{extent{Start: position{p.Start.Line - 1, p.Start.Offset - 1}}, severity, p.Text})
		}
	}
	return found, nil
}

func severities() []string { return []string{"error", "warning", "note", "hint"} }

// await returns what the server publishes for a file, once that has held for a second.
func (c *client) await(ctx context.Context, file string) ([]diagnostic, error) {
	var last []diagnostic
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
