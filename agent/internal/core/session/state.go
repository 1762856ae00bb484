package session

import (
	"encoding/json"
	"slices"

	"audit/agent/internal/core/host"
	"audit/internal/llm"
)

// State is what a session's events add up to. A live session and a resumed one
// build it in the same way, and building it runs nothing.
type State struct {
	Events []host.Event
	Values map[string]json.RawMessage
	Usage  llm.Usage
	Calls  int // of a model
	Turns  int

	messages []llm.Message
	changes  [][]host.Change // by turn
}

// Apply takes in the next event of the agent itself.
func (s *State) Apply(e host.Event) {
	switch e.Kind {
	case host.Turn:
		s.Turns++
		s.changes = append(s.changes, nil)
	case host.Checkpoint:
		s.messages = slices.Clone(e.Messages)
	case host.State:
		if s.Values == nil {
			s.Values = map[string]json.RawMessage{}
		}
		s.Values[e.Name] = e.Value
	case host.Undone:
		s.changes = s.changes[:max(s.undoable(), 0)]
	}
	if m := e.Message; m != nil && (m.Text != "" || len(m.Calls) > 0) {
		s.messages = append(s.messages, *m)
	}
	s.Count(e)
}

// Count takes in the next event of a child. Its costs and changes are the
// session's, but its messages are its own.
func (s *State) Count(e host.Event) {
	e.Sent = nil
	s.Events = append(s.Events, e)
	switch e.Kind {
	case host.Reply, host.Checkpoint, host.Aside:
		s.Usage.Add(e.Usage)
		if e.Usage.Total() > 0 {
			s.Calls++
		}
	case host.Changed:
		if len(s.changes) == 0 {
			s.changes = append(s.changes, nil)
		}
		last := &s.changes[len(s.changes)-1]
		*last = append(*last, e.Changes...)
	}
}

// Replay returns the state after the events of a log.
func Replay(events []host.Event) *State {
	s := &State{}
	for _, e := range events {
		if e.Agent == "" {
			s.Apply(e)
		} else {
			s.Count(e)
		}
	}
	return s
}

func (s *State) undoable() int {
	i := len(s.changes) - 1
	for i >= 0 && len(s.changes[i]) == 0 {
		i--
	}
	return i
}

// LastChanges returns the changes of the last turn that made any and has not been undone.
func (s *State) LastChanges() []host.Change {
	if i := s.undoable(); i >= 0 {
		return s.changes[i]
	}
	return nil
}

// Originals returns the first change of each file, of those that have not been undone.
func (s *State) Originals() map[string]host.Change {
	originals := map[string]host.Change{}
	for _, c := range slices.Backward(slices.Concat(s.changes...)) {
		originals[c.Path] = c
	}
	return originals
}

// Messages returns the conversation as a provider accepts it: every call is
// followed by its result, even if the process died before there was one.
func (s *State) Messages() []llm.Message {
	var out, later []llm.Message
	var open []llm.Call
	settle := func() {
		for _, call := range open {
			out = append(out, llm.Message{Role: llm.ToolResult, CallID: call.ID,
				Text: "error: the session was interrupted here. The call was not run again and may or may not have taken effect; check before you repeat it."})
		}
		out, open, later = append(out, later...), nil, nil
	}
	for _, m := range s.messages {
		if m.Role != llm.ToolResult {
			settle()
			out, open = append(out, m), slices.Clone(m.Calls)
			continue
		}
		i := slices.IndexFunc(open, func(call llm.Call) bool { return call.ID == m.CallID })
		if i < 0 {
			continue // its call was on a damaged line
		}
		if len(m.Images) > 0 { // only a user's message can hold them
			later = append(later, llm.Message{Role: llm.User, Text: "[audit] The image that " + open[i].Name + " returned.", Images: m.Images})
			m.Images = nil
		}
		out, open = append(out, m), slices.Delete(open, i, i+1)
	}
	settle()
	return out
}
