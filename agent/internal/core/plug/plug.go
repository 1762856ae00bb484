// Package plug is all that a tool knows of the agent that it plugs into: the place
// where it works, and a few services. It cannot start a turn, or change the model or
// the session, and it reads the conversation only if it is given a [Chat].
package plug

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"

	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/llm"
	"audit/report"
)

// Agent is what an agent does for its tools.
type Agent interface {
	// Index returns a snapshot of the workspace, and Refresh says that files may have changed.
	Index(context.Context) (*index.Index, error)
	Refresh()
	// Audit runs the detectors, and writes nothing.
	Audit(context.Context, pipeline.Request) (*report.Report, error)
	// Perform runs a further action past the hooks and the consent gate.
	Perform(context.Context, llm.Call, tool.Action) (tool.Result, error)
	// Watch puts the changes that run makes on record.
	Watch(ctx context.Context, run func())
	// Confirm asks the user.
	Confirm(context.Context, host.Question) (host.Answer, error)
	// Emit logs and shows an event, and Value returns what a [host.State] event last stored.
	Emit(host.Event)
	Value(name string) json.RawMessage
	// Endpoint describes the model in use.
	Endpoint() llm.Endpoint
	// Redact blanks out keys, and Conceal adds to those that it knows.
	Redact(string) string
	Conceal(values ...string)
}

// Site is where one agent's tools work.
type Site struct {
	Agent

	Name      string // empty for the main agent
	Parent    *Site
	Workspace *pipeline.Workspace
	Env       *config.Env
	Home      string // the user's folder of settings
	Files     *files.Tree
	Shell     *shell.Shell
	Gate      *consent.Gate

	parts sync.Map
}

// Top returns the site of the highest agent that works in the same workspace.
func (s *Site) Top() *Site {
	for s.Parent != nil && s.Parent.Workspace.Root == s.Workspace.Root {
		s = s.Parent
	}
	return s
}

func (s *Site) say(kind host.Kind, format string, args []any) {
	s.Emit(host.Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// Print shows the answer to a command.
func (s *Site) Print(format string, args ...any) { s.say(host.Output, format, args) }

// Notify tells the user something in passing.
func (s *Site) Notify(format string, args ...any) { s.say(host.Notice, format, args) }

// Warn tells the user of something that went wrong but stops nothing.
func (s *Site) Warn(format string, args ...any) { s.say(host.Warning, format, args) }

// Status says what the agent is busy with.
func (s *Site) Status(format string, args ...any) { s.say(host.Status, format, args) }

// Progress returns a writer that shows the user the output of a running command.
func (s *Site) Progress() io.Writer { return progress{s} }

type progress struct{ site *Site }

func (p progress) Write(output []byte) (int, error) {
	const most = 2 << 10 // more than a host shows
	text := p.site.Redact(string(output))
	if len(text) > most {
		_, text, _ = strings.Cut(text[len(text)-most:], "\n")
	}
	if text != "" {
		p.site.Emit(host.Event{Kind: host.Progress, Text: strings.ToValidUTF8(text, "")})
	}
	return len(output), nil
}

// Part returns the site's one value of type T, which starts as the zero value. It is how
// the tool, hook and command of one package share what lasts as long as the process.
func Part[T any](s *Site) *T {
	part, _ := s.parts.LoadOrStore(reflect.TypeFor[T](), new(T))
	return part.(*T)
}

// Keep stores a value in the session, where it survives compaction, resuming and forking.
func Keep[T any](a Agent, name string, value T) {
	raw, _ := json.Marshal(value)
	a.Emit(host.Event{Kind: host.State, Name: name, Value: raw})
}

// Kept returns what [Keep] last stored under the name, or the zero value.
func Kept[T any](a Agent, name string) (value T) {
	_ = json.Unmarshal(a.Value(name), &value)
	return value
}
