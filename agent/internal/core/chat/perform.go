package chat

import (
	"context"

	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

// Perform is the only way in which an action runs: past the hooks, through the
// consent gate, and with its changes on record.
func (a *Agent) Perform(ctx context.Context, call llm.Call, action tool.Action) (result tool.Result, err error) {
	if err := a.admit(ctx, call, action); err != nil {
		return result, err
	}
	result, err = a.execute(ctx, action)
	for _, h := range a.hooks {
		if h.After != nil {
			h.After(ctx, call, &result, err)
		}
	}
	return result, err
}

func (a *Agent) admit(ctx context.Context, call llm.Call, action tool.Action) error {
	for _, h := range a.hooks {
		if h.Before == nil {
			continue
		}
		if err := h.Before(ctx, call, action); err != nil {
			return tool.Refuse(tool.Vetoed, "%v", err)
		}
	}
	return a.Gate.Permit(ctx, call.Name, action)
}

func (a *Agent) execute(ctx context.Context, action tool.Action) (result tool.Result, err error) {
	changes := a.Gate.Changes(action)
	if changes {
		a.takeBaseline(ctx)
	}
	if len(action.Edits) > 0 {
		if result.Text, err = a.apply(action.Edits); err != nil {
			return result, err
		}
	}
	if action.Run == nil {
		return result, nil
	}
	if len(action.Commands) > 0 {
		a.Conceal(a.Files.SecretValues()...)
	}
	// What a program changes is found by comparing the files before and after.
	watched := changes && (len(action.Commands) > 0 || action.Uses != "")
	if watched {
		a.syncShadow(ctx, false)
	}
	result, err = action.Run(ctx)
	if watched {
		a.syncShadow(context.WithoutCancel(ctx), true)
	}
	if !result.Unfinished && ctx.Err() == nil {
		a.noteRuns(action.Commands, result.Text, err != nil)
	}
	return result, err
}

func (a *Agent) apply(edits []tool.Edit) (summary string, err error) {
	a.tree.writing.Lock()
	defer a.tree.writing.Unlock()
	changes, err := a.Files.Apply(edits)
	if err != nil {
		return "", err
	}
	a.tree.shadow.Note(a.Files, edits)
	a.Refresh()
	a.changed(changes, tool.Diff(edits...))
	for _, e := range edits {
		switch {
		case e.Before == nil:
			summary += "Created " + e.Path + ".\n"
		case e.After == nil:
			summary += "Deleted " + e.Path + ".\n"
		default:
			summary += "Edited " + e.Path + ".\n"
		}
	}
	return summary, nil
}

func (a *Agent) syncShadow(ctx context.Context, report bool) {
	a.tree.writing.Lock()
	defer a.tree.writing.Unlock()
	a.Refresh()
	x, err := a.Index(ctx)
	if err != nil {
		return
	}
	if changes, edits := a.tree.shadow.Sync(a.Files, pathsOf(x)); report && len(changes) > 0 {
		a.changed(changes, tool.Diff(edits...))
	}
}

// Watch puts the changes that run makes to the workspace on record, as a command's are.
func (a *Agent) Watch(ctx context.Context, run func()) {
	a.syncShadow(ctx, false)
	run()
	a.syncShadow(context.WithoutCancel(ctx), true)
}
