package plug

import (
	"context"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/loop"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

// Hook observes or steers one agent. Every field is optional.
type Hook struct {
	// Observe sees every event, those of children too, after it is logged and before
	// it is shown. It must not emit.
	Observe func(host.Event)
	// Tools returns more tools, at the start of each turn.
	Tools func(context.Context) []tool.Tool
	// Prompt returns a section of the system prompt.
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
	// The user sees the first line, and any further one is advice for the model.
	Object func(ctx context.Context, answer string) string
	// Compact may overrule whether it is due, with so many tokens of the window in use.
	Compact func(ctx context.Context, used, window int, due bool) bool
	// EndTurn runs before the turn's Stop event.
	EndTurn func(context.Context, loop.Outcome)
	Close   func()
}

// Command is a tool's slash command. What it has to say, it says with [Site.Print].
type Command struct {
	Name    string // without the slash
	Usage   string // its arguments
	Summary string
	Run     func(ctx context.Context, s *Site, arguments string) error
	// Reprompts has the system prompt built anew afterwards.
	Reprompts bool
}
