package chat

import (
	"context"
	"slices"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

// Kit is all that plugs into an agent. Tools and Hooks are called once for the
// main agent and once for each child, and must start nothing.
type Kit struct {
	Tools    func(*Agent) []tool.Tool
	Hooks    func(*Agent) []Hook
	Commands []Command
}

// Command is a slash command. What it has to say, it says with [Agent.Print].
type Command struct {
	Name    string // without the slash
	Usage   string // its arguments
	Summary string
	Run     func(ctx context.Context, a *Agent, arguments string) error
}

// Hook observes or steers one agent. Every field is optional.
type Hook struct {
	// Observe sees every event, those of children too, after it is logged and before
	// it is shown. It must not emit.
	Observe func(host.Event)
	// Tools returns more tools, at the start of each turn.
	Tools func(context.Context) []tool.Tool
	// Prompt returns a section of the system prompt. See [Agent.Reprompt].
	Prompt func(context.Context) string
	// Pinned returns what must survive a compaction word for word.
	Pinned func() string
	// Model wraps the model.
	Model func(llm.Model) llm.Model
	// StartTurn may return a note for the model that goes with the user's prompt.
	StartTurn func(ctx context.Context, prompt string) string
	// Before runs ahead of the consent gate. It can refuse a call, but not allow one.
	Before func(context.Context, llm.Call, tool.Action) error
	// After runs once a call has run, and may add to its result.
	After func(ctx context.Context, call llm.Call, result *tool.Result, err error)
	// Object says why the model is not done, once the done gate has no objection.
	Object func(ctx context.Context, answer string) string
	// Compact may overrule whether it is due, with so many tokens of the window in use.
	Compact func(ctx context.Context, used, window int, due bool) bool
	// EndTurn runs before the turn's Stop event.
	EndTurn func(context.Context, Outcome)
	Close   func()
}

// Tools returns the tools that the model is offered.
func (a *Agent) Tools(ctx context.Context) []tool.Tool {
	tools := slices.Clone(a.tools)
	for _, h := range a.hooks {
		if h.Tools != nil {
			tools = append(tools, h.Tools(ctx)...)
		}
	}
	taken := map[string]bool{}
	return slices.DeleteFunc(tools, func(t tool.Tool) bool {
		drop := taken[t.Name]
		taken[t.Name] = true
		for agent := a; agent != nil; agent = agent.Parent {
			drop = drop || agent.keeps != nil && !agent.keeps(t)
		}
		return drop
	})
}

// Commands returns the slash commands.
func (a *Agent) Commands() []Command { return a.kit.Commands }
