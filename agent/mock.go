package agent

import (
	"cmp"
	"context"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/hosts/replay"
	"audit/agent/internal/tools/commands"
	"audit/internal/config"
)

// mock replays a session to an agent that has no tools and no log, and so can only show it.
func mock(ctx context.Context, o Options) error {
	home, err := config.HomeDir()
	if err != nil {
		return err
	}
	trace := &commands.Trace{}
	trace.On.Store(o.Trace)
	a, err := chat.New(chat.Config{Workspace: o.Workspace, Env: o.Env, Host: plain(o), Home: home, NoLog: true, Kit: chat.Kit{
		Tools: func(*chat.Agent) []tool.Tool { return nil },
		Hooks: func(a *chat.Agent) []plug.Hook { return []plug.Hook{trace.Hook(a)} },
	}})
	if err != nil {
		return err
	}
	defer a.Close()
	return ending(ctx, replay.Mock(ctx, a, o.Mock, cmp.Or(o.Prompt, o.Input)))
}
