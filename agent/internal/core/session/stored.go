package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/host"
)

// Stored is a session as its log has it.
type Stored struct {
	host.Header
	Path    string
	Events  []host.Event // without the header
	Damaged []int        // the lines that could not be read

	unfinished bool // the last line has no end
}

// Read loads a log. A damaged line costs only itself.
func Read(name string) (*Stored, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return parse(name, raw)
}

func parse(name string, raw []byte) (*Stored, error) {
	s := &Stored{Path: name, unfinished: !bytes.HasSuffix(raw, []byte("\n"))}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(raw, []byte("\ufeff"))) {
		var e host.Event
		switch number++; {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &e) != nil || !whole(e):
			s.Damaged = append(s.Damaged, number)
		case e.Kind == host.Session:
			s.Header = *e.Header
		default:
			s.Events = append(s.Events, e)
		}
	}
	switch {
	case s.Version > Version:
		return nil, fmt.Errorf("%s is in session format %d, and this audit reads up to %d; upgrade audit", name, s.Version, Version)
	case s.ID == "":
		return nil, fmt.Errorf("%s:1: not a session log, as its header is missing", name)
	}
	return s, nil
}

// whole reports whether an event has the fields that its kind promises.
func whole(e host.Event) bool {
	switch e.Kind {
	case host.Session:
		return e.Header != nil
	case host.Turn, host.Remark, host.Reply:
		return e.Message != nil
	case host.Call:
		return e.Call != nil
	case host.Result:
		return e.Call != nil && e.Message != nil
	case host.Consent:
		return e.Question != nil
	}
	return true
}

// List returns the sessions of a workspace, or of all if it is empty, the most recently used first.
func List(dir, workspace string) []*Stored {
	var all []*Stored
	for _, name := range logs(dir) {
		if workspace != "" && headerOf(name).Workspace != workspace {
			continue
		}
		if s, err := Read(name); err == nil {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b *Stored) int { return b.Updated().Compare(a.Updated()) })
	return all
}

func logs(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jsonl" {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

func headerOf(name string) (header host.Header) {
	if f, err := os.Open(name); err == nil {
		defer f.Close()
		_ = json.NewDecoder(f).Decode(&host.Event{Header: &header})
	}
	return header
}

// Latest is the id that stands for a workspace's most recent session.
const Latest = "last"

// Find returns the one session whose id starts or ends with id.
func Find(dir, workspace, id string) (*Stored, error) {
	if id == Latest {
		if all := List(dir, workspace); len(all) > 0 {
			return all[0], nil
		}
		return nil, fmt.Errorf("there is no session to resume in %s", workspace)
	}
	names := slices.DeleteFunc(logs(dir), func(name string) bool {
		base := strings.TrimSuffix(filepath.Base(name), ".jsonl")
		return !strings.HasPrefix(base, id) && !strings.HasSuffix(base, id)
	})
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("there is no session %q; `audit chat --list` shows those that there are", id)
	case 1:
		return Read(names[0])
	}
	return nil, fmt.Errorf("%q fits %d sessions; give more of the id", id, len(names))
}

// Updated returns the time of the last event.
func (s *Stored) Updated() time.Time {
	if len(s.Events) == 0 {
		return time.Time{}
	}
	return s.Events[len(s.Events)-1].Time
}

// Prompts returns what the user asked, turn by turn.
func (s *Stored) Prompts() (prompts []string) {
	for _, e := range s.Events {
		if e.Kind == host.Turn && e.Agent == "" {
			prompts = append(prompts, e.Text)
		}
	}
	return prompts
}

// String describes the session in one line, starting with its id.
func (s *Stored) String() string {
	prompts := s.Prompts()
	return fmt.Sprintf("%s  %s  %2d turns  %s", s.ID, s.Updated().Local().Format("2006-01-02 15:04"), len(prompts), host.FirstLine(append(prompts, "")[0]))
}
