package chat

import (
	"cmp"
	"context"
	"encoding/json"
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
	if e.Failed && (e.Kind == host.Reply || e.Kind == host.Aside) {
		a.failed = true
	}
	if from == a {
		a.state.Apply(e)
	} else {
		a.state.Count(e)
	}
	if a.Parent != nil {
		return nil
	}
	return a.log.Append(e)
}

// Confirm asks the user, one question at a time, and logs the answer.
func (a *Agent) Confirm(ctx context.Context, q host.Question) (host.Answer, error) {
	a.shared.asking.Lock()
	defer a.shared.asking.Unlock()
	if a.Name != "" {
		q.Title = "[" + a.Name + "] " + q.Title
	}
	answer, err := a.Host.Confirm(ctx, q)
	if err == nil && answer != host.No && q.Diff != "" {
		a.note(func(w *work) { w.shown = append(w.shown, q.Diff) })
	}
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

// Past returns the session so far.
func (a *Agent) Past() session.Past {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.state
	return session.Past{Events: slices.Clip(s.Events), Messages: s.Messages(), Usage: s.Usage, Calls: s.Calls, Turns: s.Turns}
}

// Value returns what the session keeps under a name.
func (a *Agent) Value(name string) json.RawMessage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state.Values[name]
}

func (a *Agent) newLog(parent string) *session.Log {
	if a.noLog {
		return session.New("", a.Workspace.Root, parent)
	}
	return session.New(a.Sessions(), a.Workspace.Root, parent)
}
