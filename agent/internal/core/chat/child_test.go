package chat

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/llm"
)

// writer is a model that calls the tool "write" once in each turn.
type writer struct{}

func (writer) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	reply := llm.Message{Role: llm.Assistant, Text: "Done."}
	if req.Messages[len(req.Messages)-1].Role == llm.User {
		reply.Calls = []llm.Call{{ID: "1", Name: "write"}}
	}
	return llm.Reply{Message: reply}, nil
}

func writeTool(a *Agent) []tool.Tool {
	return []tool.Tool{tool.New("write", "", func(context.Context, struct{}) (tool.Action, error) {
		e, err := a.Files.Rewrite("made.txt", func(string) (string, error) { return "made\n", nil })
		return tool.Action{Edits: []tool.Edit{e}}, err
	})}
}

func workspace(t *testing.T) *pipeline.Workspace {
	w, err := pipeline.OpenWorkspace(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestChildren(t *testing.T) {
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	anything := []consent.Rule{"write **"}
	veto := plug.Hook{Before: func(context.Context, llm.Call, tool.Action) error { return os.ErrPermission }}
	for name, c := range map[string]struct {
		mode            consent.Mode
		child           Child
		writes, undoing bool
	}{
		"shares the parent's undo":   {consent.Mode{Auto: true}, Child{}, true, true},
		"has nobody to ask":          {consent.Mode{}, Child{}, false, false},
		"is read-only":               {consent.Mode{Auto: true}, Child{ReadOnly: true}, false, false},
		"lacks the tool":             {consent.Mode{Auto: true}, Child{Keep: func(tool.Tool) bool { return false }}, false, false},
		"is vetoed":                  {consent.Mode{Auto: true}, Child{Hooks: []plug.Hook{veto}}, false, false},
		"works elsewhere":            {consent.Mode{}, Child{Workspace: workspace(t), Only: anything}, true, false},
		"stays in plan mode even so": {consent.Mode{Plan: true}, Child{Workspace: workspace(t), Only: anything}, false, false},
	} {
		parent, err := New(Config{
			Workspace: workspace(t), Env: new(config.Env), Host: host.Silent{}, Mode: c.mode, Model: writer{}, Home: t.TempDir(),
			Kit: Kit{Tools: writeTool, Hooks: func(*Agent) []plug.Hook { return nil }},
		})
		if err != nil {
			t.Fatal(err)
		}
		child, err := parent.Spawn(c.child)
		if err != nil {
			t.Fatal(err)
		}
		out := child.Turn(t.Context(), Task{Prompt: "Write."})
		_, missing := os.Stat(filepath.Join(child.Workspace.Root, "made.txt"))
		undone, _ := parent.Undo()
		restored := undone.Removed
		if out.Reason != host.Done || (missing == nil) != c.writes || (len(restored) > 0) != c.undoing {
			t.Errorf("a child that %s: %s, %v, undo restored %v", name, out.Reason, missing, restored)
		}
		if past := parent.Past(); past.Turns != 0 || len(past.Events) == 0 {
			t.Errorf("a child that %s: its events belong in the parent's log, but not its turns", name)
		}
		child.Close()
		parent.Close()
	}
}
