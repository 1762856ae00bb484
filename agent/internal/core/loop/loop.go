// Package loop is one turn of the agent: stream a reply, run its tools, repeat.
// It knows no terminal, no file and no tool by name.
package loop

import (
	"context"
	"sync"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

// NotDone starts the remark that carries an objection.
const NotDone = "Not done yet: "

// Loop is what a turn works with.
type Loop struct {
	Model llm.Model
	Name  string // of the model
	Tools []tool.Tool
	// Offered returns the tools that a request describes. Without it, that is all of them.
	Offered func() []llm.Tool

	// Emit reports an event. Those with a message extend the conversation.
	Emit func(host.Event)
	// Messages returns the conversation, shortened if it has to be or if shrink says so.
	Messages func(ctx context.Context, shrink bool) []llm.Message
	// Perform runs an action, if the consent gate lets it.
	Perform func(context.Context, llm.Call, tool.Action) (tool.Result, error)
	// Judge is the done gate.
	Judge func(ctx context.Context, answer string) Verdict
	// Refused, if set, learns of each refused call of a tool that can change things.
	Refused func(llm.Call, tool.Action, tool.Ground)
	// Redact blanks out secrets.
	Redact func(string) string
}

// Outcome is how a turn ended.
type Outcome struct {
	Reason host.Reason
	Detail string // what the user should know of the reason
	Answer string // the model's last words
	Steps  int    // calls of the model
	Usage  llm.Usage
	// Dispute is why the model finds its finding wrong, if that is the reason.
	Dispute string
}

// Run goes on until the model is done or a guard stops it.
func (l *Loop) Run(ctx context.Context) Outcome {
	var out Outcome
	var history []step
	for objections := 0; ; {
		reply, err := l.ask(ctx, &out)
		if err != nil {
			return out.failed(ctx, err)
		}

		if len(reply.Calls) > 0 {
			history = append(history, stepOf(l.runAll(ctx, reply.Calls)))
			if ctx.Err() != nil {
				return out.failed(ctx, ctx.Err())
			}
			if out.Reason, out.Detail = guard(history); out.Reason != "" {
				return out
			}
			if text := advice(history); text != "" {
				l.remark("The model is repeating itself, and has been told so.", text)
			}
			continue
		}

		verdict := l.Judge(ctx, reply.Text)
		switch objections++; {
		case ctx.Err() != nil:
			return out.failed(ctx, ctx.Err())
		case verdict.Reason != "":
			out.Reason, out.Detail = verdict.Reason, verdict.Detail
			return out
		case objections > maxObjections:
			out.Reason, out.Detail = host.Unverified, Facts(verdict.Objections)
			return out
		}
		l.remark(NotDone+Facts(verdict.Objections), NotDone+briefing(verdict.Objections))
	}
}

func (o Outcome) failed(ctx context.Context, err error) Outcome {
	if o.Reason, o.Detail = host.Failure, err.Error(); ctx.Err() != nil {
		o.Reason, o.Detail = host.Interrupted, "the turn was stopped; what it had done stays done"
	}
	return o
}

// ask streams one reply. If the prompt turns out too long, it tries once with a shorter one.
func (l *Loop) ask(ctx context.Context, out *Outcome) (llm.Reply, error) {
	req := llm.Request{Stream: func(text string) { l.Emit(host.Event{Kind: host.Delta, Text: text}) }}
	req.Tools = tool.Described(l.Tools)
	if l.Offered != nil {
		req.Tools = l.Offered()
	}
	for shrink := false; ; shrink = true {
		req.Messages = l.Messages(ctx, shrink)
		l.Emit(host.Event{Kind: host.Request, Name: l.Name, Usage: llm.Usage{Input: req.Tokens(), Estimated: true}, Sent: &req})
		reply, err := l.Model.Complete(ctx, req)
		out.Answer, out.Steps = reply.Text, out.Steps+1
		out.Usage.Add(reply.Usage)

		e := host.Event{Kind: host.Reply, Message: &reply.Message, Usage: reply.Usage}
		if err != nil { // half a call must never run, nor be sent back
			e.Message, e.Failed, e.Text = &llm.Message{Role: llm.Assistant, Text: reply.Text}, true, err.Error()
		}
		l.Emit(e)
		if shrink || llm.KindOf(err) != llm.Overflow {
			return reply, err
		}
	}
}

// runAll keeps the model's order, except that neighbouring reads run at once.
func (l *Loop) runAll(ctx context.Context, calls []llm.Call) []host.Event {
	results := make([]host.Event, len(calls))
	for start, end := 0, 1; start < len(calls); start, end = end, end+1 {
		for end < len(calls) && l.find(calls[start].Name).Parallel && l.find(calls[end].Name).Parallel {
			end++
		}
		var batch sync.WaitGroup
		for i := start; i < end; i++ {
			action, err := l.prepare(ctx, calls[i])
			batch.Go(func() { results[i] = l.finish(ctx, calls[i], action, err) })
		}
		batch.Wait()
		for _, result := range results[start:end] {
			l.Emit(result)
		}
	}
	return results
}

// remark tells the user and the model of one thing, each in their own words.
func (l *Loop) remark(shown, sent string) {
	l.Emit(host.Event{Kind: host.Remark, Text: shown, Message: &llm.Message{Role: llm.User, Text: "[audit] " + l.Redact(sent)}})
}
