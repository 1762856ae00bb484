package replay

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/loop"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
	"audit/internal/trace"
)

// tape is one logged turn. It stands in for all that the loop would reach:
// the model, the tools and the done gate.
type tape struct {
	agent *chat.Agent
	start host.Event
	stop  host.Event // how the turn ended, if the log says
	model string
	steps []step // those to come

	mu  sync.Mutex
	now step
}

// step is a reply, and what followed until the next.
type step struct {
	reply host.Event
	after []host.Event
}

func wind(a *chat.Agent, events []host.Event) *tape {
	t := &tape{agent: a, start: events[0]}
	for _, e := range events[1:] {
		switch {
		case e.Agent != "": // a child's work is in the result that it gave
		case e.Kind == host.Stop:
			t.stop = e
			return t
		case e.Kind == host.Request:
			t.model = e.Name
		case e.Kind == host.Reply:
			t.steps = append(t.steps, step{reply: e})
		case len(t.steps) > 0:
			last := &t.steps[len(t.steps)-1]
			last.after = append(last.after, e)
		}
	}
	return t
}

func play(ctx context.Context, a *chat.Agent, events []host.Event) error {
	t := wind(a, events)
	ctx, span := trace.Start(ctx, "invoke_agent", trace.Bool("audit.replayed", true))
	a.Emit(t.start)
	turn := loop.Loop{
		Model: llm.Traced(t, t.model), Name: t.model, Tools: t.tools(), Perform: t.perform, Judge: t.judge, Emit: t.emit, Redact: a.Redact,
		Messages: func(context.Context, bool) []llm.Message { return a.Past().Messages },
	}
	out := turn.Run(ctx)
	switch ranOut := out.Detail == errEnd.Error(); {
	case out.Reason == t.stop.Reason, ranOut && t.stop.Reason == host.Interrupted:
		out.Reason, out.Detail = t.stop.Reason, t.stop.Text
	case !ranOut && t.stop.Reason != "" && ctx.Err() == nil:
		a.Warn("the replay ended as %s, and the logged turn as %s", out.Reason, t.stop.Reason)
	}
	a.Emit(host.Event{Kind: host.Stop, Reason: out.Reason, Refused: t.stop.Refused, Text: out.Detail, Usage: out.Usage})
	span.End(nil, trace.String("audit.stop_reason", out.Reason))
	if out.Reason != host.Done {
		return &chat.Stopped{Outcome: out}
	}
	return nil
}

var errEnd = errors.New("the log ends here, in the middle of a turn")

// Complete implements [llm.Model].
func (t *tape) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	// A failure that the turn survived was tried again.
	for len(t.steps) > 1 && t.steps[0].reply.Failed {
		t.steps = t.steps[1:]
	}
	if len(t.steps) == 0 {
		return llm.Reply{}, errEnd
	}
	t.now, t.steps = t.steps[0], t.steps[1:]
	reply := llm.Reply{Message: *t.now.reply.Message, Usage: t.now.reply.Usage}
	if t.now.reply.Failed {
		return reply, errors.New(t.now.reply.Text)
	}
	req.Stream(reply.Text)
	return reply, ctx.Err()
}

// tools returns, for each tool that the turn called, one that declares and does nothing.
func (t *tape) tools() (tools []tool.Tool) {
	for _, s := range t.steps {
		for _, call := range s.reply.Message.Calls {
			if !slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Name == call.Name }) {
				tools = append(tools, tool.Tool{Tool: llm.Tool{Name: call.Name}, Prepare: func(context.Context, string) (tool.Action, error) {
					return tool.Action{}, nil
				}})
			}
		}
	}
	return tools
}

// logged finds the current step's event of a kind for a call. Not every server gives calls distinct ids.
func (t *tape) logged(kind host.Kind, call llm.Call, consume bool) (host.Event, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.now.after, func(e host.Event) bool { return e.Kind == kind && *e.Call == call })
	if i < 0 {
		return host.Event{}, false
	}
	e := t.now.after[i]
	if consume {
		t.now.after = slices.Delete(t.now.after, i, i+1)
	}
	return e, true
}

// perform gives the loop's guards the result that they saw then.
func (t *tape) perform(_ context.Context, call llm.Call, _ tool.Action) (tool.Result, error) {
	switch e, found := t.logged(host.Result, call, false); {
	case !found:
		return tool.Result{}, errors.New("the log has no result for this call")
	case e.Failed:
		return tool.Result{}, errors.New(e.Text)
	default:
		return tool.Result{Text: e.Text}, nil
	}
}

// emit shows calls and results word for word as they were logged.
func (t *tape) emit(e host.Event) {
	if e.Call != nil {
		if logged, found := t.logged(e.Kind, *e.Call, true); found {
			e = logged
		}
	}
	t.agent.Emit(e)
}

func (t *tape) judge(context.Context, string) loop.Verdict {
	for _, e := range t.now.after {
		if fact, found := strings.CutPrefix(e.Text, loop.NotDone); found && e.Kind == host.Remark {
			return loop.Verdict{Objections: []loop.Objection{{Fact: fact}}}
		}
	}
	byGate := []host.Reason{host.Unverified, host.Improved, host.Disputed, host.Declined}
	if len(t.steps) == 0 && slices.Contains(byGate, t.stop.Reason) {
		return loop.Verdict{Reason: t.stop.Reason, Detail: t.stop.Text}
	}
	return loop.Verdict{Reason: host.Done}
}
