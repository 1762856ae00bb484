package chat

import (
	"context"
	"slices"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
)

// Kit is all that plugs into an agent. Tools and Hooks are called once for the
// main agent and once for each child, and must start nothing.
type Kit struct {
	Tools    func(*Agent) []tool.Tool
	Hooks    func(*Agent) []plug.Hook
	Commands []Command
	// Rare are the tools that the model loads when it needs them, each with a few words on what for.
	Rare map[string]string
}

// Command is a slash command that needs the whole agent, as those that start a turn do.
type Command struct {
	Name    string // without the slash
	Usage   string // its arguments
	Summary string
	Run     func(ctx context.Context, a *Agent, arguments string) error
}

// Plugged offers a tool's command.
func Plugged(c plug.Command) Command {
	return Command{Name: c.Name, Usage: c.Usage, Summary: c.Summary, Run: func(ctx context.Context, a *Agent, arguments string) error {
		if c.Reprompts {
			defer a.Reprompt()
		}
		return c.Run(ctx, a.Site, arguments)
	}}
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

// Chat returns what the tools that follow the conversation know of the agent.
func (a *Agent) Chat() plug.Chat { return plug.Chat{Site: a.Site, Conversation: a} }
