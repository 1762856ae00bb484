package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
	"audit/internal/llm"
	"audit/internal/trace"
)

// maxResultBytes bounds a result whose tool did not.
const maxResultBytes = 96 << 10

// find returns the named tool, or one that tells the model which there are.
func (l *Loop) find(name string) tool.Tool {
	var names []string
	for _, t := range l.Tools {
		if t.Name == name {
			return t
		}
		names = append(names, t.Name)
	}
	return tool.Tool{Prepare: func(context.Context, string) (tool.Action, error) {
		return tool.Action{}, fmt.Errorf("there is no tool %q; use one of %s", name, strings.Join(names, ", "))
	}}
}

func (l *Loop) prepare(ctx context.Context, call llm.Call) (action tool.Action, err error) {
	if err = ctx.Err(); err == nil {
		action, err = l.find(call.Name).Prepare(ctx, call.Arguments)
	}
	l.Emit(host.Event{Kind: host.Call, Call: &call, Text: action.Title})
	return action, err
}

// finish runs a prepared call. Whatever goes wrong becomes a result that the model can read.
func (l *Loop) finish(ctx context.Context, call llm.Call, action tool.Action, err error) host.Event {
	ctx, span := call.Span(ctx)
	var result tool.Result
	if err == nil {
		result, err = l.Perform(ctx, call, action)
	}
	e := host.Event{Kind: host.Result, Call: &call, Failed: err != nil}
	text := l.Redact(result.Text)
	if len(text) > maxResultBytes {
		text = strings.ToValidUTF8(text[:maxResultBytes], "") + fmt.Sprintf("\n[%d bytes left out; ask for less]", len(text)-maxResultBytes)
	}
	switch refusal, refused := errors.AsType[*tool.Refusal](err); {
	case refused:
		e.Refused, text = refusal.Ground, l.Redact(err.Error())
	case err != nil && ctx.Err() != nil:
		text = "error: interrupted by the user\n" + text
	case err != nil:
		text = "error: " + l.Redact(err.Error()) + "\n" + text
	}
	if e.Refused != "" && l.Refused != nil && !l.find(call.Name).Parallel {
		l.Refused(call, action, e.Refused)
	}
	e.Text = cmp.Or(strings.TrimRight(text, "\n"), "(no output)")
	e.Message = &llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: e.Text, Images: result.Images}
	if !result.Instructions || err != nil {
		e.Message.Text = inert.Data("result of "+call.Name, e.Text)
	}
	if result.Shown != "" && err == nil {
		e.Text = result.Shown
	}
	if refusal, refused := errors.AsType[*tool.Refusal](err); refused && refusal.Advice != "" {
		e.Message.Text += "\n[audit] " + refusal.Advice
	}
	var failure error
	if err != nil {
		failure = errors.New(host.FirstLine(l.Redact(err.Error())))
	}
	span.End(failure, trace.String("audit.title", host.FirstLine(l.Redact(action.Title))), trace.String("audit.refused", e.Refused))
	return e
}
