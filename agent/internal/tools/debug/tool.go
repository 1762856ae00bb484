package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sh "mvdan.cc/sh/v3/syntax"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/syntax"
)

// buildTime is what a call may take beyond its wait for a halt.
const buildTime = 10 * time.Minute

type query struct {
	Action      string       `json:"action" enum:"launch,breakpoints,continue,next,step_in,step_out,pause,evaluate,stack,scopes,variables,threads,output,terminate"`
	Program     string       `json:"program,omitempty" description:"A Go package's folder, a _test.go file for its tests, or a Node.js script."`
	Args        []string     `json:"args,omitempty"`
	Breakpoints []breakpoint `json:"breakpoints,omitempty" description:"With launch or breakpoints: all of them."`
	Expression  string       `json:"expression,omitempty"`
	Reference   int          `json:"reference,omitempty" description:"Whose variables to list; the locals by default."`
	Frame       int          `json:"frame,omitempty"`
	Thread      int          `json:"thread,omitempty"`
	Timeout     int          `json:"timeout,omitempty" description:"Seconds to wait for a halt; 30 by default."`
}

func (q query) patience() time.Duration {
	return time.Duration(min(cmp.Or(max(q.Timeout, 0), 30), 1800)) * time.Second
}

// Hook adds the tool, and ends its program when the agent closes.
func Hook(a *plug.Site) plug.Hook {
	s := &session{agent: a}
	debug := tool.New("debug", "Run a Go or Node.js program in a debugger. launch runs it to the first breakpoint.", s.prepare)
	return plug.Hook{Tools: func(context.Context) []tool.Tool { return []tool.Tool{debug} }, Close: func() { s.end() }}
}

func (s *session) prepare(_ context.Context, q query) (action tool.Action, err error) {
	action.Title = strings.TrimSpace(q.Action + " " + cmp.Or(q.Program, q.Expression))
	if action.Reads, err = s.resolve(q.Breakpoints); err != nil {
		return action, err
	}
	// A condition, like an expression, can call any code in the program.
	if q.Action == "evaluate" || slices.ContainsFunc(q.Breakpoints, func(p breakpoint) bool { return p.Condition != "" }) {
		action.Uses = "debug"
	}
	var run func(context.Context, query) (string, error)
	switch q.Action {
	case "launch":
		l, err := s.choose(q)
		if err != nil {
			return action, err
		}
		action.Reads, action.Commands = append(action.Reads, l.program), []string{l.line()}
		run = func(ctx context.Context, q query) (string, error) { return s.launch(ctx, l, q) }
	case "continue", "next", "step_in", "step_out":
		action.Uses, run = "debug", s.move
	case "pause":
		run = s.move
	case "breakpoints":
		run = s.breakpoints
	case "evaluate", "stack", "scopes", "variables", "threads":
		run = s.inspect
	case "output", "terminate":
		run = s.drain
	default:
		return action, fmt.Errorf("there is no action %q", q.Action)
	}
	action.Run = func(ctx context.Context) (tool.Result, error) {
		if s.target == nil && q.Action != "launch" {
			return tool.Result{}, errors.New("no program is being debugged; launch one")
		}
		ctx, cancel := context.WithTimeout(ctx, q.patience()+buildTime)
		defer cancel()
		text, err := run(ctx, q)
		return tool.Result{Text: text, Unfinished: true}, err
	}
	return action, nil
}

// drain returns what the program has printed, having ended it if that is asked for.
func (s *session) drain(_ context.Context, q query) (string, error) {
	if q.Action == "terminate" {
		return "Terminated." + s.end(), nil
	}
	return strings.TrimSpace(s.output()), nil
}

// resolve makes the breakpoints' paths workspace-relative, and returns them.
func (s *session) resolve(points []breakpoint) (names []string, err error) {
	for i, p := range points {
		rel, raw, err := s.agent.Files.Read(p.Path)
		if err != nil {
			return nil, err
		}
		if p.Line < 1 || p.Line > strings.Count(string(raw), "\n")+1 {
			return nil, fmt.Errorf("%s has no line %d", rel, p.Line)
		}
		points[i].Path, names = rel, append(names, rel)
	}
	return names, nil
}

// launch is a program to debug.
type launch struct {
	program    string // absolute: a script, or a package's folder
	args       []string
	node, test bool
}

func (s *session) choose(q query) (launch, error) {
	rel, err := s.agent.Files.Resolve(cmp.Or(q.Program, "."))
	if err != nil {
		return launch{}, err
	}
	l := launch{program: filepath.Join(s.agent.Workspace.Root, rel), args: q.Args}
	switch info, err := os.Stat(l.program); {
	case err != nil:
		return l, fmt.Errorf("there is no file or folder %s", rel)
	case info.IsDir():
	case syntax.LanguageOf(rel) == syntax.Go:
		l.program, l.test = filepath.Dir(l.program), strings.HasSuffix(rel, "_test.go")
	case syntax.LanguageOf(rel).IsScript():
		l.node = true
	default:
		return l, fmt.Errorf("%s is neither Go nor JavaScript, and debug runs only those", rel)
	}
	return l, nil
}

func (l launch) mode() string {
	if l.test {
		return "test"
	}
	return "debug"
}

// line is the command that the launch amounts to, for the consent gate.
func (l launch) line() string {
	words := []string{"dlv", l.mode(), l.program, "--"}
	if l.node {
		words = []string{"node", l.program}
	}
	words = append(words, l.args...)
	for i, word := range words {
		words[i], _ = sh.Quote(word, sh.LangBash) // fails only on NUL, which no process takes
	}
	return strings.TrimSuffix(strings.Join(words, " "), " --")
}
