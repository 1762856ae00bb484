// Package hooks runs the commands of hooks.json before and after tools.
package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/core/trust"
	"audit/internal/config"
	"audit/internal/llm"
)

// hook is one entry of a file.
type hook struct {
	event, command string
	tools          []string // globs; none means every tool
	seconds        int
}

// file is one hooks.json.
type file struct {
	trust.Subject
	hooks []hook
	err   error
}

func load(a *plug.Site) (files []file) {
	for _, folder := range trust.Folders(a) {
		events, text, err := folder.Settings(a, "hooks.json", "hooks")
		f := file{Subject: trust.Subject{Name: "hooks", Own: folder.Own, Text: text}, err: err}
		for _, event := range events {
			f.err = cmp.Or(f.err, f.read(a, event))
		}
		if f.Shown = strings.TrimSpace(f.Shown); len(f.hooks) > 0 || f.err != nil {
			files = append(files, f)
		}
	}
	return files
}

func (f *file) read(a *plug.Site, event config.Node) error {
	if event.Key != "before" && event.Key != "after" {
		return event.Errorf("there is no event %q; use before or after", event.Key)
	}
	entries, err := event.Elements()
	for _, entry := range entries {
		h, err := readHook(entry)
		if err != nil {
			return err
		}
		f.hooks = append(f.hooks, h)
		f.Shown += fmt.Sprintf("%s %s: %s\n", h.event, cmp.Or(strings.Join(h.tools, ", "), "every tool"), h.command)
		f.Words = append(f.Words, inputs(a.Shell, h.command)...)
	}
	return err
}

// inputs returns the words of a command that may name its scripts. What it writes, such as
// a log, is left out, or running the hook would end the trust in it.
func inputs(sh *shell.Shell, command string) []string {
	script := sh.Parse(command)
	words := strings.FieldsFunc(strings.NewReplacer("$PWD", ".", "${PWD}", ".").Replace(command), func(r rune) bool {
		return strings.ContainsRune(" \t\n;&|()<>`'\"=", r)
	})
	for _, part := range script.Parts {
		words = append(words, part.Args...) // a quoted name with spaces
		if part.Effect() == shell.Writes {
			script.Writes = append(script.Writes, part.Paths...)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(script.Writes, filepath.Join(sh.Dir, word)) })
}

func readHook(entry config.Node) (hook, error) {
	h := hook{event: entry.Key, seconds: 30}
	fields, err := entry.Members("command", "tools", "timeout")
	for _, field := range fields {
		var wrong error
		switch field.Key {
		case "command":
			h.command, wrong = field.Text()
		case "tools":
			h.tools, wrong = field.Texts()
		case "timeout":
			h.seconds, wrong = field.Int(1)
		}
		err = cmp.Or(err, wrong)
	}
	for _, glob := range h.tools {
		if _, bad := path.Match(glob, ""); bad != nil {
			err = entry.Errorf("%q is not a tool's name or a glob, such as edit_file or lsp*", glob)
		}
	}
	if err == nil && strings.TrimSpace(h.command) == "" {
		err = entry.Errorf(`this hook has no command; add one, such as "command": "./check.sh"`)
	}
	return h, err
}

func (h hook) fits(event, name string) bool {
	return h.event == event && (len(h.tools) == 0 || slices.ContainsFunc(h.tools, func(glob string) bool {
		matched, _ := path.Match(strings.ToLower(glob), strings.ToLower(name))
		return matched
	}))
}

// Subjects returns the files of hooks.
func Subjects(a *plug.Site) (all []trust.Subject) {
	for _, f := range load(a) {
		if trust.Warn(a, f.err); f.err == nil {
			all = append(all, f.Subject)
		}
	}
	return all
}

// message is what a hook reads on stdin.
type message struct {
	Event     string          `json:"event"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Agent     string          `json:"agent,omitempty"`
	Paths     []string        `json:"paths,omitempty"` // that the call edits
	Commands  []string        `json:"commands,omitempty"`
	Result    string          `json:"result,omitempty"`
	Error     string          `json:"error,omitempty"`
}

// run is a hook that is due.
type run struct {
	hook
	from trust.Subject
}

// due returns the hooks for a call. A repository's broken or untrusted file is only warned of.
func due(ctx context.Context, a *plug.Site, files []file, event, name string) (runs []run) {
	for _, f := range files {
		fitting := slices.DeleteFunc(slices.Clone(f.hooks), func(h hook) bool { return !h.fits(event, name) })
		if f.err == nil && len(fitting) > 0 {
			f.err = trust.Check(ctx, a, f.Subject)
		}
		if trust.Warn(a, f.err); f.err != nil {
			continue
		}
		for _, h := range fitting {
			runs = append(runs, run{h, f.Subject})
		}
	}
	return runs
}

func (r run) exec(ctx context.Context, a *plug.Site, call llm.Call, m message) (said string, err error) {
	m.Event, m.Tool, m.Agent = r.event, call.Name, a.Name
	if json.Valid([]byte(call.Arguments)) {
		m.Arguments = json.RawMessage(call.Arguments)
	}
	input, _ := json.Marshal(m)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.seconds)*time.Second)
	defer cancel()
	stdout, stderr, err := r.from.Run(ctx, a, a.Shell.Command(ctx, r.command), append(input, '\n'))
	return strings.TrimSpace(stdout + "\n" + stderr), err
}

// Hook runs the hooks around each call of the agent's.
func Hook(a *plug.Site) plug.Hook {
	return plug.Hook{
		Before: func(ctx context.Context, call llm.Call, action tool.Action) error {
			return before(ctx, a, call, action)
		},
		After: func(ctx context.Context, call llm.Call, result *tool.Result, err error) {
			runs := due(ctx, a, load(a), "after", call.Name)
			if len(runs) > 0 && ctx.Err() == nil {
				a.Watch(ctx, func() { after(ctx, a, runs, call, result, err) })
			}
		},
	}
}

// before blocks the call if a hook fails in any way: a guard that is broken must not let things pass.
func before(ctx context.Context, a *plug.Site, call llm.Call, action tool.Action) error {
	m := message{Commands: action.Commands}
	for _, e := range action.Edits {
		m.Paths = append(m.Paths, e.Path)
	}
	files := load(a)
	if err := plug.Part[guards](a.Top()).hold(ctx, a, files, call.Name, action); err != nil {
		return err
	}
	for _, r := range due(ctx, a, files, "before", call.Name) {
		if said, err := r.exec(ctx, a, call, m); err != nil {
			return fmt.Errorf("the hook `%s` blocked it: %s", r.command, cmp.Or(said, err.Error()))
		}
	}
	return nil
}

func after(ctx context.Context, a *plug.Site, runs []run, call llm.Call, result *tool.Result, failure error) {
	m := message{Result: a.Redact(result.Text), Error: a.Redact(cmp.Or(failure, errors.New("")).Error())}
	for _, r := range runs {
		said, err := r.exec(ctx, a, call, m)
		if err != nil {
			a.Warn("the hook `%s` failed: %v", r.command, err)
			said = strings.TrimSpace(err.Error() + "\n" + said)
		}
		if said != "" {
			result.Text += fmt.Sprintf("\nThe hook `%s` says: %s", r.command, said)
		}
	}
}
