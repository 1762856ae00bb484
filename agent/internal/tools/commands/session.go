package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/tools/memory"
	"audit/internal/inert"
)

// Sessions returns the commands that work on the conversation.
func Sessions() []chat.Command {
	return []chat.Command{
		{Name: "diff", Usage: "[PATH]", Summary: "show what this session has changed", Run: diff},
		{Name: "undo", Summary: "restore the files that the last turn changed", Run: undo},
		{Name: "compact", Usage: "[FOCUS]", Summary: "replace the conversation with a summary", Run: func(ctx context.Context, a *chat.Agent, focus string) error { return a.Compact(ctx, focus) }},
		{Name: "reset", Summary: "empty the conversation, and stay in this session", Run: reset},
		{Name: "new", Summary: "start a new session", Run: restart},
		{Name: "list", Summary: "list this workspace's sessions", Run: list},
		{Name: "resume", Usage: "[ID]", Summary: "go on with another session", Run: resume},
		{Name: "fork", Summary: "go on in a copy of this session", Run: fork},
		{Name: "share", Usage: "[FILE]", Summary: "save the conversation as Markdown, with secrets blanked out", Run: share},
		{Name: "memory", Usage: memory.Usage, Summary: "list or change what is remembered", Run: remember},
		{Name: "init", Summary: "have the model write AGENTS.md", Run: writeConventions},
		{Name: "exit", Summary: "leave", Run: func(context.Context, *chat.Agent, string) error { return chat.ErrExit }},
	}
}

func remember(ctx context.Context, a *chat.Agent, arguments string) error {
	return memory.Run(ctx, a.Chat(), arguments)
}

func undo(_ context.Context, a *chat.Agent, _ string) error {
	undone, err := a.Undo()
	if err != nil {
		return err
	}
	var lines []string
	for _, name := range undone.Restored {
		lines = append(lines, "Restored "+name)
	}
	for _, name := range undone.Removed {
		lines = append(lines, "Removed "+name)
	}
	for _, why := range undone.Spared {
		lines = append(lines, "Left alone "+why)
	}
	a.Print("%s", cmp.Or(strings.Join(lines, "\n"), "That turn left no change."))
	return nil
}

func diff(_ context.Context, a *chat.Agent, under string) error {
	under = path.Clean(filepath.ToSlash(under))
	edits := slices.DeleteFunc(a.Edits(), func(e tool.Edit) bool { return under != "." && !strings.HasPrefix(e.Path+"/", under+"/") })
	if len(edits) == 0 {
		a.Print("This session has changed nothing%s.", strings.TrimSuffix(" in "+under, " in ."))
		return nil
	}
	a.Emit(host.Event{Kind: host.Output, Name: host.DiffOutput, Text: tool.Diff(edits...)})
	return nil
}

func reset(_ context.Context, a *chat.Agent, _ string) error {
	a.Emit(host.Event{Kind: host.Checkpoint})
	a.Files.Forget()
	a.Reprompt()
	a.Print("The conversation is empty.")
	return nil
}

func restart(_ context.Context, a *chat.Agent, _ string) error {
	a.Restart()
	id, _ := a.Session()
	a.Print("Started session %s.", id)
	return nil
}

func stored(a *chat.Agent) (all []*session.Stored, lines []string) {
	all = session.List(a.Sessions(), a.Workspace.Root)
	for _, s := range all {
		lines = append(lines, s.String())
	}
	return all, lines
}

func list(_ context.Context, a *chat.Agent, _ string) error {
	_, lines := stored(a)
	a.Print("%s", cmp.Or(strings.Join(lines, "\n"), "No sessions in this workspace."))
	return nil
}

func resume(ctx context.Context, a *chat.Agent, id string) error {
	if id != "" {
		return a.Resume(id)
	}
	all, lines := stored(a)
	if len(all) == 0 {
		return errors.New("there is no session to resume in this workspace")
	}
	switch i, err := a.Host.Choose(ctx, "Which session?", lines); {
	case err != nil:
		return fmt.Errorf("%w; name the session, which /list shows", err)
	case i >= 0:
		return a.Resume(all[i].ID)
	}
	return nil
}

func fork(_ context.Context, a *chat.Agent, _ string) error {
	parent, _ := a.Session()
	if err := a.Fork(parent, a.Past().Events); err != nil {
		return err
	}
	id, _ := a.Session()
	a.Print("Forked %s into %s.", parent, id)
	return nil
}

func share(_ context.Context, a *chat.Agent, file string) error {
	past := a.Past()
	if past.Turns == 0 {
		return errors.New("there is nothing to share yet")
	}
	id, _ := a.Session()
	var page strings.Builder
	fmt.Fprintf(&page, "# Session %s\n", id)
	for _, e := range past.Events {
		if title, body := entry(e); body != "" {
			fmt.Fprintf(&page, "\n## %s\n\n%s", inert.Markdown(strings.TrimSpace(e.Agent+" "+title)), inert.Fence("", inert.Text(strings.TrimSpace(body))))
		}
	}
	a.Conceal(a.Files.SecretValues()...)
	text := strings.ReplaceAll(a.Redact(page.String()), a.Workspace.Root, ".")
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		text = strings.ReplaceAll(text, home, "~")
	}

	flags := os.O_EXCL // a file that the user names may be one that matters
	if file == "" {
		file, flags = filepath.Join(a.Home, "shares", id+".md"), os.O_TRUNC
		_ = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err == nil {
		a.Print("Saved %s. Nothing was uploaded; read it before you pass it on.", file)
	}
	return err
}

func entry(e host.Event) (title, body string) {
	switch e.Kind {
	case host.Turn:
		return "User", e.Text
	case host.Reply:
		return "Agent", e.Message.Text
	case host.Result:
		return "Tool " + e.Call.Name, e.Call.Arguments + "\n\n" + host.Unfenced(e.Text)
	case host.Changed:
		return "Changes", e.Text
	case host.Stop:
		return "End of turn", e.Summary()
	}
	return "", ""
}

func writeConventions(ctx context.Context, a *chat.Agent, wishes string) error {
	defer a.Reprompt()
	return a.Do(ctx, chat.Task{Title: "/init", Prompt: `Write AGENTS.md at the root of the workspace, or improve the one that is there. ` +
		`It tells a coding agent what it cannot guess: what the project is, the exact commands to build, test and lint it, where things are, and its conventions. ` +
		`Look at the repository first, state only what you have seen, and stay under 60 lines. ` + wishes})
}
