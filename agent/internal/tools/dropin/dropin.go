// Package dropin makes a tool of each executable in .audit/tools.
//
// Run with the argument "describe", the program prints its description and the schema of
// its parameters. Run with "call", it reads the arguments and prints the result. All is JSON.
package dropin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/core/trust"
	"audit/internal/llm"
	"audit/internal/pattern"
)

const (
	describeTimeout = 30 * time.Second
	callTimeout     = 5 * time.Minute
)

var toolName = pattern.Lazy(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

type program struct {
	trust.Subject
	tool, file string
}

// find lists the programs, the user's own first.
func find(a *plug.Site) (all []program) {
	for _, folder := range trust.Folders(a) {
		all = append(all, findIn(a, folder)...)
	}
	return all
}

func findIn(a *plug.Site, folder trust.Folder) (all []program) {
	dir := filepath.Join(folder.Dir, "tools")
	entries, _ := os.ReadDir(dir)
	var files []string // one may load another, so all are part of each tool's content
	for _, entry := range entries {
		files = append(files, filepath.Join(dir, entry.Name()))
	}
	for _, file := range files {
		name, shown := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), a.Workspace.Display(file)
		if _, err := exec.LookPath(file); err != nil {
			if isScript(file) {
				trust.Warn(a, fmt.Errorf("%s is not executable, so it is no tool; run chmod +x on it", shown))
			}
		} else if !toolName().MatchString(name) {
			trust.Warn(a, fmt.Errorf("%s is left out: a tool's name is a letter and up to 63 letters, digits, - or _", shown))
		} else {
			all = append(all, program{trust.Subject{Name: "tool:" + name, Own: folder.Own, Shown: shown, Text: shown, Words: files}, name, file})
		}
	}
	return all
}

func isScript(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return false
	}
	text, _ := os.ReadFile(name)
	return strings.HasPrefix(string(text), "#!")
}

// Subjects returns the programs.
func Subjects(a *plug.Site) (all []trust.Subject) {
	for _, p := range find(a) {
		all = append(all, p.Subject)
	}
	return all
}

// reply is what a program prints.
type reply struct {
	Description string
	Parameters  json.RawMessage
	Text, Error string
}

func (p program) ask(ctx context.Context, a *plug.Site, verb, input string, timeout time.Duration) (r reply, _ error) {
	if err := trust.Check(ctx, a, p.Subject); err != nil {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, stderr, err := p.Run(ctx, a, a.Shell.Exec(ctx, p.file, verb), []byte(input+"\n"))
	switch malformed := json.Unmarshal([]byte(stdout), &r); {
	case r.Error != "":
		return r, errors.New(r.Error)
	case err != nil:
		return r, fmt.Errorf("%s %s failed: %w\n%s", p.Shown, verb, err, stderr)
	case malformed != nil:
		return r, fmt.Errorf("%s %s did not print a JSON object: %w", p.Shown, verb, malformed)
	}
	// A result of the program's own shape is passed on as it is.
	r.Text = cmp.Or(r.Text, stdout)
	return r, nil
}

// descriptions holds what programs have said of themselves, by file and time of change.
type descriptions struct{ sync.Map }

func (p program) describe(ctx context.Context, a *plug.Site) (llm.Tool, error) {
	info, err := os.Stat(p.file)
	if err = cmp.Or(err, trust.Check(ctx, a, p.Subject)); err != nil {
		return llm.Tool{}, err
	}
	known, key := plug.Part[descriptions](a.Top()), fmt.Sprint(p.file, info.ModTime(), info.Size())
	if t, ok := known.Load(key); ok {
		return t.(llm.Tool), nil
	}
	r, err := p.ask(ctx, a, "describe", "{}", describeTimeout)
	t := llm.Tool{Name: p.tool, Description: r.Description, Parameters: r.Parameters}
	if t.Parameters == nil {
		t.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	var schema struct{ Type string }
	if err == nil && (t.Description == "" || json.Unmarshal(t.Parameters, &schema) != nil || schema.Type != "object") {
		err = fmt.Errorf(`%s describe must print a "description", and "parameters" as a schema of type "object"`, p.Shown)
	}
	if err == nil {
		known.Store(key, t)
	}
	return t, err
}

func (p program) prepare(a *plug.Site, arguments string) (tool.Action, error) {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	_, err := llm.Arguments[struct{}](arguments)
	return tool.Action{Title: arguments, Uses: p.tool, Run: tool.Text(func(ctx context.Context) (string, error) {
		r, err := p.ask(ctx, a, "call", arguments, callTimeout)
		return r.Text, err
	})}, err
}

// Hook offers the programs as tools. None can replace a built-in one, and plan mode starts none.
func Hook(a *plug.Site) plug.Hook {
	return plug.Hook{Tools: func(ctx context.Context) (tools []tool.Tool) {
		if a.Gate.Mode().Plan {
			return nil
		}
		for _, p := range find(a) {
			t, err := p.describe(ctx, a)
			if trust.Warn(a, err); err == nil {
				tools = append(tools, tool.Tool{Tool: t, Prepare: func(_ context.Context, arguments string) (tool.Action, error) { return p.prepare(a, arguments) }})
			}
		}
		return tools
	}}
}
