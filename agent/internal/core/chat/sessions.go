package chat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/tool"
)

// Sessions returns the folder of session logs.
func (a *Agent) Sessions() string { return session.Dir(a.Home) }

// Session returns the session's id and its log's file, which is empty if none is kept.
func (a *Agent) Session() (id, file string) {
	for a.Parent != nil {
		a = a.Parent
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log.Header.ID, a.log.Path
}

func (a *Agent) switchTo(log *session.Log, events []host.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.log.Close()
	a.log, a.state, a.system, a.inbox = log, session.Replay(events), "", nil
	a.Files.Forget()
}

// Restart begins a new session.
func (a *Agent) Restart() { a.switchTo(a.newLog(""), nil) }

// Resume goes on with a stored session. Nothing in it is run again.
func (a *Agent) Resume(id string) error {
	s, err := session.Find(a.Sessions(), a.Workspace.Root, id)
	if err != nil {
		return err
	}
	if s.Workspace != a.Workspace.Root {
		return fmt.Errorf("session %s belongs to %s; run audit chat there", s.ID, s.Workspace)
	}
	if current, _ := a.Session(); current == s.ID {
		return fmt.Errorf("this is session %s already", s.ID)
	}
	log := &session.Log{Header: s.Header}
	if !a.noLog {
		if log, err = session.Continue(s); err != nil {
			return err
		}
	}
	a.switchTo(log, s.Events)
	a.Host.Show(host.Event{Kind: host.Recap, Past: s.Events})
	for _, line := range s.Damaged {
		a.Host.Show(host.Event{Kind: host.Warning, Text: fmt.Sprintf("%s:%d is torn or damaged, and was passed over", s.Path, line)})
	}
	prompts := append([]string{""}, s.Prompts()...)
	a.Notify("Resumed session %s, after %q.", s.ID, host.FirstLine(prompts[len(prompts)-1]))
	return nil
}

// Fork begins a new session that starts with the events of another.
func (a *Agent) Fork(parent string, events []host.Event) error {
	log := a.newLog(parent)
	for _, e := range events {
		if err := log.Append(e); err != nil {
			return err
		}
	}
	a.switchTo(log, events)
	return nil
}

// Undo restores the files of the last turn that changed any.
func (a *Agent) Undo() (files.Undone, error) {
	a.mu.Lock()
	changes := a.state.LastChanges()
	a.mu.Unlock()
	switch {
	case len(changes) == 0:
		return files.Undone{}, errors.New("there is nothing to undo in this session")
	case a.Gate.Mode().Plan:
		return files.Undone{}, errors.New("plan mode is read-only; leave it with /mode ask")
	}
	a.tree.writing.Lock()
	undone := a.Files.Undo(changes)
	a.tree.writing.Unlock()
	a.Refresh()
	a.Emit(host.Event{Kind: host.Undone, Failed: len(undone.Spared) > 0})
	if paths := slices.Concat(undone.Restored, undone.Removed); len(paths) > 0 {
		a.Tell("[audit] The user has undone your last changes to " + strings.Join(paths, ", ") + ".")
		a.deliver()
	}
	return undone, nil
}

// Edits returns how the files that the session has changed differ now from what they were before.
func (a *Agent) Edits() []tool.Edit {
	a.mu.Lock()
	originals := a.state.Originals()
	a.mu.Unlock()
	return a.edits(originals)
}
