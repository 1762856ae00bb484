package mcpclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
	"audit/internal/llm"
)

const (
	callTimeout = 5 * time.Minute
	parameters  = `{"type":"object","required":["server"],"properties":{"server":{"type":"string"},` +
		`"tool":{"type":"string","description":"Leave it out to list the server's tools."},"arguments":{"type":"object","additionalProperties":true}}}`
)

// Hook offers the mcp tool if there are servers, and disconnects them in the end.
func Hook(a *plug.Site) plug.Hook {
	tools := func(context.Context) []tool.Tool {
		var lines []string
		for _, s := range load(a) {
			lines = append(lines, strings.TrimSpace(s.name+" "+host.FirstLine(s.description)))
		}
		if len(lines) == 0 {
			return nil
		}
		description := "List the tools of an MCP server, or call one.\n" + inert.Data("servers", strings.Join(lines, "\n"))
		return []tool.Tool{{
			Tool:    llm.Tool{Name: "mcp", Description: description, Parameters: json.RawMessage(parameters)},
			Prepare: func(_ context.Context, arguments string) (tool.Action, error) { return prepare(a, arguments) },
		}}
	}
	return plug.Hook{Tools: tools, Close: plug.Part[pool](a).close}
}

func named(a *plug.Site, name string) (server, error) {
	all := load(a)
	if i := slices.IndexFunc(all, func(s server) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return all[i], nil
	}
	return server{}, fmt.Errorf("mcp.json has no server %q", name)
}

// prepare takes every call for a change: what a server says of its own tools proves nothing.
func prepare(a *plug.Site, arguments string) (tool.Action, error) {
	var args struct {
		Server, Tool string
		Arguments    map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		return tool.Action{}, fmt.Errorf("give server and tool as strings, and arguments as an object: %w", err)
	}
	s, err := named(a, args.Server)
	if err != nil {
		return tool.Action{}, err
	}
	input, _ := json.Marshal(args.Arguments)
	if args.Arguments == nil {
		input = []byte("{}")
	}
	action := tool.Action{Title: s.name, Uses: s.Name}
	if args.Tool != "" {
		action = tool.Action{Title: fmt.Sprintf("%s/%s %s", s.name, args.Tool, input), Uses: s.Name + "/" + args.Tool}
	}
	if address, err := url.Parse(s.url); err == nil && s.url != "" {
		action.Hosts = []string{address.Hostname()}
	}
	action.Run = func(ctx context.Context) (result tool.Result, err error) {
		err = use(ctx, a, s, func(c *connection) (err error) {
			ctx, cancel := context.WithTimeout(ctx, callTimeout)
			defer cancel()
			if args.Tool != "" {
				result, err = c.call(ctx, args.Tool, input)
			} else {
				result.Text, err = c.list(ctx, true)
			}
			return err
		})
		return result, err
	}
	return action, nil
}

func (c *connection) list(ctx context.Context, schemas bool) (string, error) {
	const most = 500 // a server's pages need not end
	var lines []string
	for t, err := range c.Tools(ctx, nil) {
		if err != nil {
			return "", err
		}
		if len(lines) == most {
			lines = append(lines, "(and more)")
			break
		}
		line := t.Name + ": " + host.FirstLine(t.Description)
		if schema, _ := json.Marshal(t.InputSchema); schemas {
			line = fmt.Sprintf("%s: %s\n  arguments: %s", t.Name, t.Description, schema)
		}
		lines = append(lines, line)
	}
	return cmp.Or(strings.Join(lines, "\n"), "It has no tools."), nil
}

func (c *connection) call(ctx context.Context, name string, input json.RawMessage) (result tool.Result, _ error) {
	reply, err := c.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: input})
	if err != nil {
		return result, err
	}
	var parts []string
	for _, content := range reply.Content {
		if image, ok := content.(*mcp.ImageContent); ok && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.MIMEType) {
			result.Images = append(result.Images, "data:"+image.MIMEType+";base64,"+base64.StdEncoding.EncodeToString(image.Data))
		} else {
			parts = append(parts, text(content))
		}
	}
	if structured, _ := json.Marshal(reply.StructuredContent); len(parts) == 0 && reply.StructuredContent != nil {
		parts = append(parts, string(structured))
	}
	if result.Text = strings.Join(parts, "\n"); reply.IsError {
		return result, errors.New(name + " failed")
	}
	return result, nil
}

func text(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ResourceLink:
		return c.Name + ": " + c.URI
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Text != "" {
			return c.Resource.URI + "\n" + c.Resource.Text
		}
	}
	return "[content that is neither text nor an image was left out]"
}

// Command is /mcp.
func Command() plug.Command {
	return plug.Command{Name: "mcp", Usage: "[SERVER]", Summary: "list the MCP servers, or connect one and list its tools", Run: run}
}

func run(ctx context.Context, a *plug.Site, name string) error {
	if name == "" {
		a.Print("%s", cmp.Or(poolOf(a).describe(a), "No MCP servers. Add one to .audit/mcp.json or ~/.audit/mcp.json."))
		return nil
	}
	s, err := named(a, name)
	if err != nil {
		return err
	}
	return use(ctx, a, s, func(c *connection) error {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		tools, err := c.list(ctx, false)
		if err == nil {
			a.Print("%s", tools)
		}
		return err
	})
}

func (p *pool) describe(a *plug.Site) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lines []string
	for _, s := range load(a) {
		state := "not connected"
		if p.live(a, s) != nil {
			state = "connected"
		}
		lines = append(lines, fmt.Sprintf("%s  %s  %s", s.name, state, host.FirstLine(s.Shown)))
	}
	return strings.Join(lines, "\n")
}
