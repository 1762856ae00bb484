package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/internal/inert"
	"audit/ledger"
)

const acceptCommand = "audit.accept"

// acceptance is the one argument of the command. An editor that can ask for text adds the reason.
type acceptance struct {
	URI    uri.URI `json:"uri"`
	ID     string  `json:"id"`
	Reason string  `json:"reason,omitempty"`
}

// execute accepts a finding, which is the only time that the server writes. It reports whether it did.
func (s *server) execute(ctx context.Context, p *protocol.ExecuteCommandParams) (bool, error) {
	var a acceptance
	if p.Command != acceptCommand || len(p.Arguments) != 1 || protocol.Unmarshal(p.Arguments[0], &a) != nil {
		const usage = `the one command is ` + acceptCommand + `, with one argument {"uri", "id", "reason"}`
		return false, jsonrpc2.NewError(jsonrpc2.InvalidParams, usage)
	}
	c, err := s.cursorIn(ctx, a.URI)
	if err != nil {
		return false, err
	}
	at, found := 0, false
	if c != nil {
		at, found = c.positions()[a.ID]
	}
	if !found {
		return false, jsonrpc2.NewError(jsonrpc2.InvalidParams, "no open finding has the id "+a.ID+" any more")
	}
	f := c.findings[at].Finding
	reason := strings.TrimSpace(a.Reason)
	if reason == "" {
		if reason, err = s.askReason(ctx, &f); reason == "" {
			return false, err
		}
	}
	err = ledger.Update(ctx, c.workspace.Ledger, func(l *ledger.Ledger) error {
		l.Note(&f)
		_, err := l.Accept(f.ID, reason)
		return err
	})
	c.folder.refresh()
	return err == nil, err
}

// askReason offers a choice, as the protocol cannot ask for text. The reason is empty if the user declines.
func (s *server) askReason(ctx context.Context, f *ledger.Finding) (string, error) {
	choice, err := s.client.ShowMessageRequest(ctx, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: "Why accept this? " + inert.Line(f.Summary),
		Actions: []protocol.MessageActionItem{
			{Title: "It is intended"}, {Title: "It is a false alarm"}, {Title: "It is not worth changing"},
		},
	})
	if choice == nil {
		return "", err
	}
	return choice.Title, err
}
