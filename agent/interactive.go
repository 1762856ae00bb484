package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/hosts/terminal"
	"audit/internal/secret"
)

func (o Options) interactive() bool {
	return o.Prompt == "" && !o.JSON && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// converse runs a session in the terminal.
func converse(ctx context.Context, o Options) error {
	a, err := open(o, nil)
	if err != nil {
		return err
	}
	defer a.Close()
	history := filepath.Join(a.Home, "history.jsonl")
	t := terminal.New(terminal.Options{
		Color: os.Getenv("NO_COLOR") == "", First: o.Input, History: recall(history),
		Remember: func(line string) {
			if _, log := a.Session(); log != "" {
				remember(history, a.Redact(line))
			}
		},
		Commands: slashes(a), Files: func() []string { return attachable(ctx, a) },
	})
	a.Host = t
	// These stay out of the log, or each resumed session would show them again.
	say := func(format string, args ...any) {
		t.Show(host.Event{Kind: host.Output, Text: fmt.Sprintf(format, args...)})
	}
	return t.Run(ctx, func(ctx context.Context) error {
		say("audit chat in %s\nSandbox: %s\n/findings lists what to fix, and /help the rest.", a.Workspace.Root, a.Shell.Sandbox().Describe())
		if err := a.Ready(); err != nil {
			a.Warn("%v", err)
		}
		if err := begin(ctx, a, o); err != nil {
			return err
		}
		defer func() {
			if id, log := a.Session(); log != "" && a.Past().Turns > 0 && o.home == "" {
				say("Go on with: audit chat --resume %s", id)
			}
		}()
		return a.Serve(ctx)
	})
}

// recall returns the latest lines of earlier sessions.
func recall(file string) (lines []string) {
	const most = 500
	raw, _ := os.ReadFile(file)
	for entry := range strings.Lines(string(raw)) {
		var line string
		if json.Unmarshal([]byte(entry), &line) == nil {
			lines = append(lines, line)
		}
	}
	return slices.Compact(lines[max(0, len(lines)-most):])
}

func remember(file, line string) {
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(line)
		_ = f.Close()
	}
}

func slashes(a *chat.Agent) (all []host.Slash) {
	for _, c := range a.Commands() {
		all = append(all, host.Slash{Name: c.Name, Usage: c.Usage, Summary: c.Summary})
	}
	return all
}

// attachable returns the files that the user can name with @.
func attachable(ctx context.Context, a *chat.Agent) (paths []string) {
	x, err := a.Index(ctx)
	if err != nil {
		return nil
	}
	for _, f := range x.Files() {
		if !secret.IsFile(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
