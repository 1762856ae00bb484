package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/detect"
	"audit/internal/inert"
)

// cursor is the file that a request is about.
type cursor struct {
	*view
	folder *folder
	name   string
}

// cursorIn returns nil for a file of which nothing is known.
func (s *server) cursorIn(ctx context.Context, u uri.URI) (*cursor, error) {
	f, name := s.ownerOf(realPath(u))
	if f == nil {
		return nil, nil
	}
	v, err := f.current(ctx)
	if v == nil || v.index.File(name) == nil {
		return nil, err
	}
	return &cursor{v, f, name}, nil
}

func (s *server) codeActions(ctx context.Context, p *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	actions := []protocol.CodeAction{}
	if only := p.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	c, err := s.cursorIn(ctx, p.TextDocument.URI)
	if c == nil {
		return actions, err
	}
	for i := range c.findings {
		found := &c.findings[i]
		for n, at := range found.Locations {
			if at.Path != c.name {
				continue
			}
			d := c.folder.diagnostic(c.view, found, n)
			if d.Range.Start.Line <= p.Range.End.Line && p.Range.Start.Line <= d.Range.End.Line {
				actions = append(actions, c.actionsFor(found, at, d)...)
			}
		}
	}
	return actions, nil
}

func (c *cursor) actionsFor(found *finding, at detect.Location, d protocol.Diagnostic) []protocol.CodeAction {
	var actions []protocol.CodeAction
	offer := func(title string, action protocol.CodeAction) {
		action.Title, action.Kind = inert.Line(title), new(protocol.CodeActionKindQuickFix)
		action.Diagnostics = []protocol.Diagnostic{d}
		actions = append(actions, action)
	}
	if edit := c.workspaceEdit(found.Fix); edit != nil {
		fix := found.Fix[0]
		offer(fmt.Sprintf("Replace %s with %s", fix.Old, fix.New), protocol.CodeAction{Edit: edit, IsPreferred: new(true)})
		if all := c.fixesLike(fix); len(all) > len(found.Fix) {
			title := fmt.Sprintf("Replace all %d mentions of %s with %s", len(all), fix.Old, fix.New)
			offer(title, protocol.CodeAction{Edit: c.workspaceEdit(all)})
		}
	}
	subject := cmp.Or(found.Rule, found.Category)
	if found.Seed.Quote != "" {
		subject += " on " + found.Seed.Quote
	}
	argument, _ := protocol.Marshal(acceptance{URI: c.folder.uriOf(c.name), ID: found.ID}) // plain data
	command := protocol.Command{Title: "Accept", Command: acceptCommand, Arguments: []protocol.LSPAny{argument}}
	offer("Accept "+subject+", with a reason", protocol.CodeAction{Command: command})

	if comment, ok := ignoreComment(c.index.File(c.name), found.Family, at.StartLine); ok {
		edit := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{c.folder.uriOf(c.name): {comment}}}
		offer("Ignore "+subject+" with a comment", protocol.CodeAction{Edit: edit})
	}
	return actions
}

// fixesLike returns every fix in the workspace that makes the same replacement.
func (c *cursor) fixesLike(like detect.Edit) []detect.Edit {
	var all []detect.Edit
	seen := map[detect.Edit]bool{}
	for i := range c.findings {
		for _, fix := range c.findings[i].Fix {
			if fix.Old == like.Old && fix.New == like.New && !seen[fix] && c.offsetOf(fix) >= 0 {
				seen[fix], all = true, append(all, fix)
			}
		}
	}
	return all
}

// workspaceEdit returns nil if there are no fixes, or if one does not fit its line.
func (c *cursor) workspaceEdit(fixes []detect.Edit) *protocol.WorkspaceEdit {
	if len(fixes) == 0 {
		return nil
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, fix := range fixes {
		offset := c.offsetOf(fix)
		if offset < 0 {
			return nil
		}
		replaced := rangeOn(c.line(fix.Path, fix.Line), fix.Line, offset, offset+len(fix.Old))
		file := c.folder.uriOf(fix.Path)
		changes[file] = append(changes[file], protocol.TextEdit{Range: replaced, NewText: fix.New})
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// offsetOf returns where on its line a fix's old text stands, or -1.
func (c *cursor) offsetOf(fix detect.Edit) int {
	line, offset := c.line(fix.Path, fix.Line), fix.Column-1
	if fix.Column == 0 && strings.Count(line, fix.Old) == 1 {
		offset = strings.Index(line, fix.Old)
	}
	if offset < 0 || offset > len(line) || !strings.HasPrefix(line[offset:], fix.Old) {
		return -1
	}
	return offset
}
