package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
	"audit/internal/phrase"
)

const maxRows = 200

type query struct {
	Action string `json:"action" enum:"definition,references,hover,symbols,diagnostics"`
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty" description:"From 1."`
	Symbol string `json:"symbol,omitempty" description:"The name on that line. With symbols: search the workspace for it."`
	Column int    `json:"column,omitempty" description:"From 1; needed only if the name is on the line twice."`
}

// Tool is lsp.
func (p *Pool) Tool(a *plug.Site) tool.Tool {
	return tool.Reader("lsp", "Ask the file's language server.", func(_ context.Context, q query) (tool.Action, error) {
		answer, known := map[string]func(context.Context, visit) ([]string, error){
			"definition": places, "references": places, "hover": hover, "symbols": symbols, "diagnostics": problems,
		}[q.Action]
		if !known {
			return tool.Action{}, fmt.Errorf("there is no action %q; use definition, references, hover, symbols or diagnostics", q.Action)
		}
		return tool.Action{Title: q.Action + " " + cmp.Or(q.Symbol, q.Path), Reads: []string{q.Path}, Run: tool.Text(func(ctx context.Context) (string, error) {
			rows, err := ask(ctx, p, a, q, answer)
			if len(rows) > maxRows {
				rows = append(rows[:maxRows], fmt.Sprintf("(and %d others)", len(rows)-maxRows))
			}
			if len(rows) == 0 && err == nil {
				return "No " + q.Action + " found.", nil
			}
			return a.Gate.Unread(strings.Join(rows, "\n")), err
		})}, nil
	})
}

// Rename is lsp_rename.
func (p *Pool) Rename(a *plug.Site) tool.Tool {
	type args struct {
		Path    string `json:"path"`
		Line    int    `json:"line,omitempty"`
		Symbol  string `json:"symbol,omitempty" description:"The present name, on that line."`
		Column  int    `json:"column,omitempty"`
		NewName string `json:"new_name"`
	}
	return tool.New("lsp_rename", "Rename a symbol everywhere, as one edit.", func(_ context.Context, args args) (tool.Action, error) {
		if len(strings.Fields(args.NewName)) != 1 {
			return tool.Action{}, errors.New("new_name must be one word")
		}
		q, title := query{Path: args.Path, Line: args.Line, Symbol: args.Symbol, Column: args.Column}, args.Symbol+" → "+args.NewName
		// Only a running server knows the edits, so they pass the gate as an action of their own.
		return tool.Action{Title: title, Reads: []string{q.Path}, Run: func(ctx context.Context) (tool.Result, error) {
			edits, err := ask(ctx, p, a, q, func(ctx context.Context, v visit) ([]tool.Edit, error) { return v.rename(ctx, args.NewName) })
			if err != nil {
				return tool.Result{}, err
			}
			arguments, _ := json.Marshal(args)
			report := fmt.Sprintf("Renamed in %s.\n%s", phrase.Count(len(edits), "file"), tool.Diff(edits...))
			action := tool.Action{Title: title, Edits: edits, Run: tool.Say(report)}
			for _, e := range edits {
				action.Reads = append(action.Reads, e.Path)
			}
			return a.Perform(ctx, llm.Call{Name: "lsp_rename", Arguments: string(arguments)}, action)
		}}, nil
	})
}

// visit is one query of a server that is up to date.
type visit struct {
	query
	agent  *plug.Site
	client *client
	doc    protocol.TextDocumentIdentifier
	text   string
}

func ask[T any](ctx context.Context, p *Pool, a *plug.Site, q query, answer func(context.Context, visit) (T, error)) (none T, err error) {
	if q.Path, _, err = a.Files.Read(q.Path); err != nil {
		return none, err
	}
	c, err := p.client(ctx, a, q.Path)
	if err != nil {
		return none, err
	}
	c.using.Lock()
	defer c.using.Unlock()
	if err := c.sync(ctx, a); err != nil {
		return none, err
	}
	text, err := c.show(ctx, a, q.Path)
	if err != nil {
		return none, err
	}
	doc := protocol.TextDocumentIdentifier{URI: uri.File(c.file(q.Path))}
	if err := c.load(ctx, doc); err != nil {
		return none, err
	}
	return answer(ctx, visit{q, a, c, doc, text})
}

// locate finds the place that the query means. Models count columns badly, so a name will do.
func (v visit) locate() (at protocol.TextDocumentPositionParams, err error) {
	q, lines := v.query, strings.Split(v.text, "\n")
	if q.Line < 1 || q.Line > len(lines) {
		return at, fmt.Errorf("give the line, from 1 to %d", len(lines))
	}
	line := []rune(lines[q.Line-1])
	before := line[:min(max(q.Column-1, 0), len(line))]
	if q.Symbol == "" && q.Column < 1 {
		return at, errors.New("give the symbol, or its column")
	}
	if q.Symbol != "" {
		column, err := q.column(string(line))
		if err != nil {
			return at, err
		}
		before = line[:column-1]
	}
	at.TextDocument = v.doc
	at.Position = protocol.Position{Line: uint32(q.Line - 1), Character: uint32(len(utf16.Encode(before)))}
	return at, nil
}

// column returns where the symbol stands on the line. Of Owner.name, only the name counts.
func (q query) column(line string) (int, error) {
	name := q.Symbol[strings.LastIndexAny(q.Symbol, ".:")+1:]
	var columns []int
	for _, word := range regexp.MustCompile(`[\pL\pN_$]+`).FindAllStringIndex(line, -1) {
		if line[word[0]:word[1]] == strings.TrimPrefix(name, "#") {
			columns = append(columns, len([]rune(line[:word[0]]))+1)
		}
	}
	switch {
	case len(columns) == 0:
		return 0, fmt.Errorf("%s is not on line %d, which reads: %s", name, q.Line, brief(line))
	case len(columns) > 1 && q.Column < 1:
		return 0, fmt.Errorf("%s is on line %d more than once; give its column, one of %v", name, q.Line, columns)
	}
	distance := func(column int) int { return max(column-q.Column, q.Column-column) }
	return slices.MinFunc(columns, func(a, b int) int { return distance(a) - distance(b) }), nil
}

func brief(line string) string { return fmt.Sprintf("%.200s", strings.TrimSpace(line)) }

func places(ctx context.Context, v visit) (rows []string, err error) {
	at, err := v.locate()
	if err != nil {
		return nil, err
	}
	var found []protocol.Location
	if v.Action == "references" {
		request := protocol.ReferenceParams{TextDocumentPositionParams: at, Context: protocol.ReferenceContext{IncludeDeclaration: true}}
		found, err = call[[]protocol.Location](ctx, v.client, "textDocument/references", request)
	} else {
		var result protocol.DefinitionResult
		result, err = call[protocol.DefinitionResult](ctx, v.client, "textDocument/definition", at)
		found = locationsOf(result)
	}
	slices.SortFunc(found, func(a, b protocol.Location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), compare(a.Range.Start, b.Range.Start))
	})
	var lines []string
	for i, l := range found {
		if i == 0 || l.URI != found[i-1].URI {
			text, _ := read(v.agent, fileOf(l.URI)) // of a file outside the workspace, only the place is shown
			lines = strings.Split(text, "\n")
		}
		quote := ""
		if line := int(l.Range.Start.Line); line < len(lines) {
			quote = brief(lines[line])
		}
		rows = append(rows, v.row(l.URI, l.Range.Start, quote))
	}
	return rows, err
}

func (v visit) row(u uri.URI, at protocol.Position, text string) string {
	name := v.agent.Workspace.Display(fileOf(u))
	if !filepath.IsLocal(name) {
		name = fileOf(u)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s:%d:%d: %s", name, at.Line+1, at.Character+1, text), ": ")
}

func hover(ctx context.Context, v visit) (rows []string, err error) {
	at, err := v.locate()
	if err != nil {
		return nil, err
	}
	reply, err := call[protocol.Hover](ctx, v.client, "textDocument/hover", at)
	if text := strings.TrimSpace(textOf(reply.Contents)); text != "" {
		rows = []string{text}
	}
	return rows, err
}

func symbols(ctx context.Context, v visit) ([]string, error) {
	if v.Symbol != "" {
		found, err := call[[]protocol.SymbolInformation](ctx, v.client, "workspace/symbol", protocol.WorkspaceSymbolParams{Query: v.Symbol})
		return v.list(found), err
	}
	request := protocol.DocumentSymbolParams{TextDocument: v.doc}
	found, err := call[protocol.DocumentSymbolResult](ctx, v.client, "textDocument/documentSymbol", request)
	if tree, ok := found.(protocol.DocumentSymbolSlice); ok {
		return v.outline(tree, ""), err
	}
	flat, _ := found.(protocol.SymbolInformationSlice)
	return v.list(flat), err
}

func (v visit) list(symbols []protocol.SymbolInformation) (rows []string) {
	for _, s := range symbols {
		rows = append(rows, v.row(s.Location.URI, s.Location.Range.Start, describe(s.Kind, s.Name)))
	}
	return rows
}

func (v visit) outline(symbols []protocol.DocumentSymbol, indent string) (rows []string) {
	slices.SortStableFunc(symbols, func(a, b protocol.DocumentSymbol) int { return compare(a.SelectionRange.Start, b.SelectionRange.Start) })
	for _, s := range symbols {
		text := indent + describe(s.Kind, s.Name)
		if s.Detail != nil && *s.Detail != "" {
			text += " " + *s.Detail
		}
		rows = append(rows, v.row(v.doc.URI, s.SelectionRange.Start, text))
		rows = append(rows, v.outline(s.Children, indent+"  ")...)
	}
	return rows
}

func problems(ctx context.Context, v visit) (rows []string, err error) {
	found, err := v.client.diagnostics(ctx, v.doc)
	for _, p := range slices.SortedStableFunc(slices.Values(found), func(a, b problem) int { return compare(a.at, b.at) }) {
		rows = append(rows, v.row(v.doc.URI, p.at, p.severity+": "+p.message))
	}
	return rows, err
}

func (v visit) rename(ctx context.Context, name string) (edits []tool.Edit, err error) {
	at, err := v.locate()
	if err != nil {
		return nil, err
	}
	changes, err := v.changes(ctx, protocol.RenameParams{TextDocumentPositionParams: at, NewName: name})
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		e, err := v.agent.Files.Rewrite(file, func(text string) (string, error) {
			if text != v.client.open[v.agent.Workspace.Display(file)] {
				return "", fmt.Errorf("%s is not as the language server saw it; try again", file)
			}
			return apply(text, changes[file])
		})
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	if len(edits) == 0 {
		return nil, errors.New("the language server finds nothing to rename there")
	}
	return edits, nil
}

// changes asks twice: first for the files, and then, once the server holds their
// text as it will be edited, for positions that are sure to fit.
func (v visit) changes(ctx context.Context, request protocol.RenameParams) (changes map[string][]protocol.TextEdit, err error) {
	for range 2 {
		for file := range changes {
			if _, err := v.client.show(ctx, v.agent, v.agent.Workspace.Display(file)); err != nil {
				return nil, err
			}
		}
		reply, err := call[protocol.WorkspaceEdit](ctx, v.client, "textDocument/rename", request)
		if err != nil {
			return nil, err
		}
		if changes, err = editsByFile(reply); err != nil {
			return nil, err
		}
	}
	return changes, nil
}
