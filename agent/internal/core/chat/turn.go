package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/loop"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
	"audit/internal/llm"
	"audit/internal/phrase"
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

// minWindow holds the instructions, the tools, one file and a reply.
const minWindow = 8000

// CheckWindow fails if a context window of so many tokens cannot hold a turn.
func CheckWindow(tokens int) error {
	if tokens >= minWindow {
		return nil
	}
	return fmt.Errorf("a context window of %d tokens is too small for chat, which needs %d; give the server a larger one "+
		"(llama-server -c, OLLAMA_CONTEXT_LENGTH), and set OPENAI_CONTEXT_WINDOW to it", tokens, minWindow)
}

// Ready fails, with the remedy, if no turn could start.
func (a *Agent) Ready() error {
	_, err := a.Model()
	return cmp.Or(err, CheckWindow(a.Endpoint().Window))
}

// Turn has the model work on a task, to the end.
func (a *Agent) Turn(ctx context.Context, task Task) Outcome {
	a.reconnect()
	if err := a.Ready(); err != nil {
		a.Emit(host.Event{Kind: host.Stop, Reason: host.Failure, Text: err.Error()})
		return Outcome{Reason: host.Failure, Detail: err.Error()}
	}
	model, _ := a.Model() // Ready has seen to its error
	id, _ := a.Session()
	ctx, span := trace.Start(ctx, "invoke_agent", trace.String("gen_ai.agent.name", cmp.Or(a.Name, "main")), trace.String("gen_ai.conversation.id", id))
	w := a.begin(ctx, task)
	shelf := a.shelve(a.Tools(ctx))
	turn := loop.Loop{
		Model: model, Name: a.Endpoint().Model, Tools: shelf.callable(), Offered: shelf.offered,
		Emit: a.Emit, Messages: a.messages, Perform: a.Perform, Refused: a.noteRefusal, Redact: a.Redact,
		Judge: func(ctx context.Context, answer string) loop.Verdict { return a.judge(ctx, w, answer) },
	}
	out := turn.Run(ctx)
	out.Dispute = w.dispute
	for _, h := range a.hooks {
		if h.EndTurn != nil {
			h.EndTurn(ctx, out)
		}
	}
	a.end(w, out)
	span.End(nil, trace.String("audit.stop_reason", out.Reason), trace.Int("audit.steps", out.Steps))
	return out
}

// Mend is a turn without a model: it makes the edits that are sure to fix the task's findings.
// They need the same consent as a model's, and a fresh audit has to agree.
func (a *Agent) Mend(ctx context.Context, task Task, edits []tool.Edit) Outcome {
	w := a.open(task)
	a.Emit(host.Event{Kind: host.Turn, Text: task.Title, Message: &llm.Message{Role: llm.User, Text: task.Title}})
	call, action := llm.Call{Name: "edit_file", Arguments: "{}"}, tool.Action{Edits: edits}
	for _, e := range edits {
		action.Title = strings.TrimPrefix(action.Title+", "+e.Path, ", ")
	}
	_, err := a.Perform(ctx, call, action)
	var out Outcome
	switch refusal, refused := errors.AsType[*tool.Refusal](err); {
	case ctx.Err() != nil:
		out = Outcome{Reason: host.Interrupted, Detail: "the turn was stopped"}
	case refused:
		out = Outcome{Reason: host.Declined, Detail: fmt.Sprintf("%s; %s still open", refusal.Why, phrase.Count(len(task.Targets), "finding"))}
	case err != nil:
		out = Outcome{Reason: host.Failure, Detail: err.Error()}
	default:
		out = a.judgeMend(ctx, w)
		a.Tell("[audit] That was done without you, by edits of " + inert.Line(action.Title) + ".")
	}
	if err != nil {
		a.Tell("[audit] That was not done, and is no task for you.")
	}
	a.deliver()
	a.end(w, out)
	return out
}

func (a *Agent) end(w *work, out Outcome) {
	a.Gate.EndTurn()
	if !a.Env.Trusted().Bool("AUDIT_KEEP_PROCESSES") {
		a.Shell.Reap()
	}
	stop := host.Event{Kind: host.Stop, Reason: out.Reason, Text: out.Detail, Usage: out.Usage}
	if r, found := w.snapshot().shortfall(); found && out.Reason == host.Done {
		stop.Refused, stop.Text = r.ground, strings.TrimSuffix(r.String()+"; "+out.Detail, "; ")
	}
	a.Emit(stop)
}

func (a *Agent) open(task Task) *work {
	w := newWork(task.Targets)
	a.mu.Lock()
	a.work = w
	a.mu.Unlock()
	a.Refresh() // the user may have been editing
	a.deliver()
	return w
}

func (a *Agent) begin(ctx context.Context, task Task) *work {
	w := a.open(task)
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
