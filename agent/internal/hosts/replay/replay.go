// Package replay takes up a logged session: to play it again, or to go on from it.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/session"
	"audit/internal/phrase"
)

// Load returns the session that an id or a log's path names. With @N after it, that is its first N turns.
func Load(a *chat.Agent, name string) (s *session.Stored, err error) {
	turns := -1
	if i := strings.LastIndex(name, "@"); i > 0 {
		if n, err := strconv.Atoi(name[i+1:]); err == nil {
			name, turns = name[:i], max(n, 0)
		}
	}
	if info, missing := os.Stat(name); missing == nil && !info.IsDir() {
		s, err = session.Read(name)
	} else {
		s, err = session.Find(a.Sessions(), a.Workspace.Root, name)
	}
	if err != nil {
		return nil, err
	}
	for _, line := range s.Damaged {
		a.Host.Show(host.Event{Kind: host.Warning, Text: fmt.Sprintf("%s:%d is torn or damaged, and was passed over", s.Path, line)})
	}
	if turns < 0 {
		return s, nil
	}
	starts := append(turnStarts(s.Events), len(s.Events))
	if turns == 0 || turns >= len(starts) {
		return nil, fmt.Errorf("session %s has %s, so there is no @%d", s.ID, phrase.Count(len(starts)-1, "turn"), turns)
	}
	s.Events = s.Events[:starts[turns]]
	return s, nil
}

func turnStarts(events []host.Event) (starts []int) {
	for i, e := range events {
		if e.Kind == host.Turn && e.Agent == "" {
			starts = append(starts, i)
		}
	}
	return starts
}

// Snapshot begins a new session with the conversation and the state of a logged one.
func Snapshot(a *chat.Agent, name string) error {
	s, err := Load(a, name)
	if err != nil {
		return err
	}
	for i := range s.Events {
		s.Events[i].Changes = nil // they are the other session's to undo
	}
	if err := a.Fork(s.ID, s.Events); err != nil {
		return err
	}
	a.Host.Show(host.Event{Kind: host.Recap, Past: s.Events})
	a.Notify("Started from session %s, after %s. The files are as they are now.", s.ID, phrase.Count(len(s.Prompts()), "turn"))
	return nil
}

// Mock plays a session's turns through the loop again: all of them, or the first with
// the given prompt. The agent only shows them. The error is that of the last turn.
func Mock(ctx context.Context, a *chat.Agent, name, prompt string) error {
	s, err := Load(a, name)
	if err != nil {
		return err
	}
	starts := turnStarts(s.Events)
	if len(starts) == 0 {
		return errors.New("session " + s.ID + " has no turn to replay")
	}
	var turns [][]host.Event
	for i, end := range append(starts[1:], len(s.Events)) {
		turns = append(turns, s.Events[starts[i]:end])
	}
	if i := slices.Index(s.Prompts(), strings.TrimSpace(prompt)); i >= 0 {
		turns = turns[i : i+1]
	} else if prompt != "" {
		a.Warn("no turn of the session has that prompt, so all of them are replayed")
	}
	a.Notify("Replaying %s of session %s. No model is called and no tool is run.", phrase.Count(len(turns), "turn"), s.ID)
	for _, events := range turns {
		if err = play(ctx, a, events); ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(ctx.Err(), err)
}
