package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/internal/inert"
	"audit/internal/llm"
	"audit/internal/lookup"
	"audit/internal/secret"
)

// Bounds on what a model may look up for one seed.
const (
	maxLookups     = 6
	maxLookupBytes = 8 << 10
)

var errVoid = errors.New("the model's answer was void twice")

// conversation is the exchange about one seed. Most end with the first reply.
type conversation struct {
	*Judge
	*task
	usage    llm.Usage
	tools    []lookup.Tool // none until the model says that it needs more
	lookups  int
	repaired bool
}

func (c *conversation) hold(ctx context.Context) (verdict, error) {
	req := c.request
	req.Messages = slices.Clone(req.Messages)
	for {
		reply, err := c.Model.Complete(ctx, req)
		c.usage.Add(reply.Usage)
		if err != nil && llm.KindOf(err) != llm.Unusable {
			return verdict{}, err
		}
		if err == nil && len(reply.Calls) > 0 && c.tools != nil && c.lookups < maxLookups {
			req.Messages = append(append(req.Messages, reply.Message), c.lookUp(ctx, reply.Calls)...)
			continue
		}
		if err == nil {
			var v verdict
			if v, err = c.read(c.task, reply.Text); err == nil {
				return v, nil
			}
		}
		next, err := c.followUp(&req, err)
		if err != nil {
			return verdict{}, err
		}
		said := llm.Message{Role: llm.Assistant, Text: cmp.Or(strings.TrimSpace(fmt.Sprintf("%.2000s", reply.Text)), "(nothing)")}
		req.Messages = append(req.Messages, said, llm.Message{Role: llm.User, Text: next})
	}
}

// followUp returns what to say to a reply that is no verdict: once an offer of
// tools, and once a request for repair.
func (c *conversation) followUp(req *llm.Request, fault error) (string, error) {
	switch {
	case errors.Is(fault, errNeedsMore) && c.tools == nil:
		c.tools = []lookup.Tool{lookup.ReadFile(), lookup.Grep(), lookup.Glob(), lookup.Symbols()}
		for _, tool := range c.tools {
			req.Tools = append(req.Tools, tool.Tool)
		}
		return fmt.Sprintf("Look up what you need, in at most %d calls. Then answer with the JSON object, with needsMore false.", maxLookups), nil
	case !c.repaired:
		c.repaired = true
		return fmt.Sprintf("That answer is void: %v. Answer again, briefly, with only the JSON object.", fault), nil
	}
	return "", fmt.Errorf("%w; the second time, %w", errVoid, fault)
}

func (c *conversation) lookUp(ctx context.Context, calls []llm.Call) []llm.Message {
	var results []llm.Message
	for _, call := range calls {
		_, span := call.Span(ctx)
		result, err := c.call(ctx, call)
		span.End(err)
		if err != nil {
			result = "error: " + err.Error()
		}
		if limit := min(maxLookupBytes, c.Window/4); len(result) > limit {
			result = strings.ToValidUTF8(result[:limit], "") + "\n(cut short)"
		}
		text := inert.Data("result of "+call.Name, secret.Redact(result, c.Key))
		if c.lookups >= maxLookups {
			text += "\nThat was the last look-up. Answer now."
		}
		results = append(results, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: text})
	}
	return results
}

func (c *conversation) call(ctx context.Context, call llm.Call) (string, error) {
	c.lookups++
	i := slices.IndexFunc(c.tools, func(tool lookup.Tool) bool { return tool.Name == call.Name })
	switch {
	case c.lookups > maxLookups:
		return "", errors.New("no look-ups are left")
	case i < 0:
		return "", fmt.Errorf("there is no tool %q", call.Name)
	}
	return c.tools[i].Run(ctx, c.Index, call.Arguments)
}
