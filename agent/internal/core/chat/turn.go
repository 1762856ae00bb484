package chat

import (
	"cmp"
	"context"
	"fmt"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/loop"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
	"audit/internal/trace"
	"audit/ledger"
)

// Task is what a turn is asked to do.
type Task struct {
	Prompt  string
	Title   string           // what the user typed, if that is not the prompt
	Images  []string         // data URLs
	Targets []ledger.Finding // that must be gone before the turn is done
}

// Outcome is how a turn ended.
type Outcome = loop.Outcome

// Stopped is the error of a turn that did not end as done. Its Stop event has told the user.
type Stopped struct{ Outcome }

func (s *Stopped) Error() string { return fmt.Sprintf("%s: %s", s.Reason, s.Detail) }

// Do is [Agent.Turn] for a caller that only needs to know whether it went well.
func (a *Agent) Do(ctx context.Context, task Task) error {
	if out := a.Turn(ctx, task); out.Reason != host.Done {
		return &Stopped{out}
	}
	return nil
}

// Turn has the model work on a task, to the end.
func (a *Agent) Turn(ctx context.Context, task Task) Outcome {
	model, err := a.Model()
	if err != nil {
		a.Emit(host.Event{Kind: host.Stop, Reason: host.Failure, Text: err.Error()})
		return Outcome{Reason: host.Failure, Detail: err.Error()}
	}
	id, _ := a.Session()
	ctx, span := trace.Start(ctx, "invoke_agent", trace.String("gen_ai.agent.name", cmp.Or(a.Name, "main")), trace.String("gen_ai.conversation.id", id))
	w := a.begin(ctx, task)
	turn := loop.Loop{
		Model: model, Name: a.Endpoint().Model, Tools: a.Tools(ctx),
		Emit: a.Emit, Messages: a.messages, Perform: a.Perform, Redact: a.Redact,
		Object: func(ctx context.Context, answer string) string { return a.object(ctx, w, answer) },
	}
	out := turn.Run(ctx)
	if out.Reason == host.Done {
		out.Detail = w.proof
	}

	for _, h := range a.hooks {
		if h.EndTurn != nil {
			h.EndTurn(ctx, out)
		}
	}
	a.Gate.EndTurn()
	if !a.Env.Trusted().Bool("AUDIT_KEEP_PROCESSES") {
		a.Shell.Reap()
	}
	a.Emit(host.Event{Kind: host.Stop, Reason: out.Reason, Text: out.Detail, Usage: out.Usage})
	span.End(nil, trace.String("audit.stop_reason", out.Reason), trace.Int("audit.steps", out.Steps))
	return out
}

func (a *Agent) begin(ctx context.Context, task Task) *work {
	w := &work{targets: task.Targets}
	a.mu.Lock()
	a.work = w
	a.mu.Unlock()
	a.Refresh() // the user may have been editing
	a.deliver()

	text := task.Prompt
	if a.Gate.Mode().Plan {
		text += "\n\n[audit] Plan mode is on: you can read, but change nothing. Answer, or propose a plan."
	}
	for _, h := range a.hooks {
		if h.StartTurn != nil {
			text = join(text, h.StartTurn(ctx, task.Prompt))
		}
	}
	if task.Title == "" {
		task.Title = task.Prompt
	}
	a.Emit(host.Event{Kind: host.Turn, Text: task.Title, Message: &llm.Message{Role: llm.User, Text: a.Redact(text), Images: task.Images}})
	return w
}

// Perform is the only way in which an action runs: past the hooks, through the
// consent gate, and with its changes on record.
func (a *Agent) Perform(ctx context.Context, call llm.Call, action tool.Action) (result tool.Result, err error) {
	for _, h := range a.hooks {
		if h.Before == nil {
			continue
		}
		if err := h.Before(ctx, call, action); err != nil {
			return result, tool.Refuse(tool.Vetoed, "%v", err)
		}
	}
	if err := a.Gate.Permit(ctx, call.Name, action); err != nil {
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
	a.noteChecks(action.Commands, err == nil && !result.Unfinished)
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
	a.Emit(host.Event{Kind: host.Changed, Changes: changes, Text: tool.Diff(edits...)})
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
	names := make([]string, len(x.Files()))
	for i, f := range x.Files() {
		names[i] = f.Path
	}
	if changes, edits := a.tree.shadow.Sync(a.Files, names); report && len(changes) > 0 {
		a.Emit(host.Event{Kind: host.Changed, Changes: changes, Text: tool.Diff(edits...)})
	}
}
