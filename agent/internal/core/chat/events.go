package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/session"
	"audit/internal/llm"
)

// Emit logs an event, and only then shows it. A child's events also reach the
// log and the hooks of those above it, but only its own host.
func (a *Agent) Emit(e host.Event) {
	e.Time, e.Agent, e.Text = time.Now().UTC(), a.Name, a.Redact(e.Text)
	a.shared.emitting.Lock()
	defer a.shared.emitting.Unlock()
	for above := a; above != nil; above = above.Parent {
		if err := above.record(e, a); err != nil {
			above.Host.Show(host.Event{Kind: host.Warning, Time: e.Time, Text: err.Error()})
		}
		for _, h := range above.hooks {
			if h.Observe != nil {
				h.Observe(e)
			}
		}
	}
	a.Host.Show(e)
}

func (a *Agent) record(e host.Event, from *Agent) error {
	if e.Kind.Transient() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if from.tree != a.tree {
		e.Changes = nil // another workspace's, so nothing to undo here
	}
	if from == a {
		a.state.Apply(e)
	} else {
		a.state.Count(e)
	}
	if a.work != nil && len(e.Changes) > 0 {
		a.work.edited, a.work.verified = true, false
	}
	if a.Parent != nil {
		return nil
	}
	return a.log.Append(e)
}

func (a *Agent) say(kind host.Kind, format string, args []any) {
	a.Emit(host.Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// Print shows the answer to a command.
func (a *Agent) Print(format string, args ...any) { a.say(host.Output, format, args) }

// Notify tells the user something in passing.
func (a *Agent) Notify(format string, args ...any) { a.say(host.Notice, format, args) }

// Warn tells the user of something that went wrong but stops nothing.
func (a *Agent) Warn(format string, args ...any) { a.say(host.Warning, format, args) }

// Status says what the agent is busy with.
func (a *Agent) Status(format string, args ...any) { a.say(host.Status, format, args) }

// Confirm asks the user, one question at a time, and logs the answer.
func (a *Agent) Confirm(ctx context.Context, q host.Question) (host.Answer, error) {
	a.shared.asking.Lock()
	defer a.shared.asking.Unlock()
	if a.Name != "" {
		q.Title = "[" + a.Name + "] " + q.Title
	}
	answer, err := a.Host.Confirm(ctx, q)
	q.Diff = "" // it is logged if it is applied
	a.Emit(host.Event{Kind: host.Consent, Question: &q, Text: string(cmp.Or(answer, host.No))})
	return answer, err
}

// Tell leaves a message for the model, which reads it before its next step.
func (a *Agent) Tell(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inbox = append(a.inbox, text)
}

func (a *Agent) deliver() {
	a.mu.Lock()
	inbox := a.inbox
	a.inbox = nil
	a.mu.Unlock()
	for _, text := range inbox {
		a.Emit(host.Event{Kind: host.Remark, Message: &llm.Message{Role: llm.User, Text: a.Redact(text)}})
	}
}

// Past is what a session has come to so far.
type Past struct {
	Events       []host.Event // those of children too
	Messages     []llm.Message
	Usage        llm.Usage
	Calls, Turns int
}

// Past returns the session so far.
func (a *Agent) Past() Past {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.state
	return Past{slices.Clip(s.Events), s.Messages(), s.Usage, s.Calls, s.Turns}
}

// Keep stores a value in the session, where it survives compaction, resuming and forking.
func Keep[T any](a *Agent, name string, value T) {
	raw, _ := json.Marshal(value)
	a.Emit(host.Event{Kind: host.State, Name: name, Value: raw})
}

// Kept returns what [Keep] last stored under the name, or the zero value.
func Kept[T any](a *Agent, name string) (value T) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = json.Unmarshal(a.state.Values[name], &value)
	return value
}

func (a *Agent) newLog(parent string) *session.Log {
	if a.noLog {
		return session.New("", a.Workspace.Root, parent)
	}
	return session.New(a.Sessions(), a.Workspace.Root, parent)
}
