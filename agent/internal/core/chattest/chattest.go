// Package chattest makes agents for tests that need no model.
package chattest

import (
	"testing"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/config"
)

// New returns an agent with an empty workspace and home, whose environment is just the variables.
func New(t *testing.T, h host.Host, variables map[string]string, hook func(*plug.Site) plug.Hook) *chat.Agent {
	t.Helper()
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	w, err := pipeline.OpenWorkspace(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	a, err := chat.New(chat.Config{Workspace: w, Env: new(config.Env).With(variables), Host: h, Home: t.TempDir(), NoLog: true, Kit: chat.Kit{
		Tools: func(*chat.Agent) []tool.Tool { return nil },
		Hooks: func(a *chat.Agent) []plug.Hook { return []plug.Hook{hook(a.Site)} },
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}
