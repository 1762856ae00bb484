package commands

import (
	"context"
	"fmt"
	"sync/atomic"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
)

// Trace shows every request and tool call in full, while it is on.
type Trace struct {
	On atomic.Bool
}

// Command is /trace.
func (t *Trace) Command() chat.Command {
	return chat.Command{Name: "trace", Usage: "[on|off]", Summary: "show every request and tool call", Run: func(_ context.Context, a *chat.Agent, state string) error {
		if state != "" && state != "on" && state != "off" {
			return fmt.Errorf("tracing cannot be %q; write on or off", state)
		}
		t.On.Store(state == "on" || state == "" && !t.On.Load())
		a.Print("Tracing is %s.", map[bool]string{true: "on", false: "off"}[t.On.Load()])
		return nil
	}}
}

// Hook does the tracing. That of the main agent sees the children too.
func (t *Trace) Hook(a *chat.Agent) plug.Hook {
	return plug.Hook{Observe: func(e host.Event) {
		if text := traced(e); a.Parent == nil && t.On.Load() && text != "" {
			a.Host.Show(host.Event{Kind: host.Notice, Time: e.Time, Agent: e.Agent, Text: "trace: " + a.Redact(text)})
		}
	}}
}

func traced(e host.Event) string {
	switch e.Kind {
	case host.Request:
		last := e.Sent.Messages[len(e.Sent.Messages)-1]
		return fmt.Sprintf("request to %s: %d messages, %d tools, about %d tokens; the last is from the %s: %s",
			e.Name, len(e.Sent.Messages), len(e.Sent.Tools), e.Usage.Input, last.Role, brief(last.Text))
	case host.Reply:
		return fmt.Sprintf("reply: %d calls, %d tokens in, %d out: %s", len(e.Message.Calls), e.Usage.Input, e.Usage.Output, e.Message.Text)
	case host.Call:
		return fmt.Sprintf("call %s %s", e.Call.Name, e.Call.Arguments)
	case host.Result:
		return fmt.Sprintf("result of %s:\n%s", e.Call.Name, e.Text)
	case host.Stop:
		return fmt.Sprintf("stop: %s", e.Reason)
	}
	return ""
}
