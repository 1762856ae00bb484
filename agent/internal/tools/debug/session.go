package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/plug"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

const maxRows = 100

// chatter is what Node.js says of its own inspector.
var chatter = pattern.Lazy(`(?m)^(Debugger (attached|ending)|Waiting for the debugger|For help, see: https://nodejs).*\n`)

// session is an agent's one program under a debugger, if it has any.
type session struct {
	agent *plug.Site
	*target
	points map[string][]breakpoint // by workspace-relative path
	paused *halt
}

func (s *session) end() string {
	if s.target == nil {
		return ""
	}
	s.close()
	text := s.output()
	s.target, s.paused = nil, nil
	return text
}

func (s *session) output() string {
	text := chatter().ReplaceAllString(s.process.Output.Take(), "")
	if text == "" {
		return ""
	}
	return "\nOutput:\n" + text
}

func (s *session) launch(ctx context.Context, l launch, q query) (text string, err error) {
	s.end()
	start := launchDelve
	if l.node {
		start = launchNode
	}
	if s.target, err = start(ctx, s.agent.Shell, l); err != nil {
		return "", err
	}
	s.points = map[string][]breakpoint{}
	if text, err = s.breakpoints(ctx, q); err == nil {
		err = s.resume(ctx, "continue", 0)
	}
	if err != nil {
		return s.end(), err
	}
	state, err := s.wait(ctx, q)
	return text + state, err
}

// breakpoints replaces them all.
func (s *session) breakpoints(ctx context.Context, q query) (string, error) {
	for name := range s.points {
		s.points[name] = nil
	}
	for _, p := range q.Breakpoints {
		s.points[p.Path] = append(s.points[p.Path], p)
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.points)) {
		points := s.points[name]
		fates, err := s.setBreakpoints(ctx, filepath.Join(s.agent.Workspace.Root, name), points)
		if err != nil {
			return "", err
		}
		for i, fate := range fates[:min(len(fates), len(points))] {
			fmt.Fprintf(&out, "Breakpoint %s:%d %s\n", name, points[i].Line, fate)
		}
	}
	return cmp.Or(out.String(), "No breakpoints.\n"), nil
}

// move continues, steps or pauses. To continue a program that is running is to wait for it.
func (s *session) move(ctx context.Context, q query) (string, error) {
	switch running := s.paused == nil; {
	case running && (q.Action == "continue" || len(s.halts) > 0):
		return s.wait(ctx, q)
	case running && q.Action != "pause":
		return "", errRunning
	case !running && q.Action == "pause":
		return s.where(ctx)
	}
	if err := s.resume(ctx, q.Action, s.thread(q)); err != nil {
		return "", err
	}
	s.paused = nil
	return s.wait(ctx, q)
}

var errRunning = errors.New("the program is running; pause it, or continue to wait for a breakpoint")

func (s *session) thread(q query) int { return cmp.Or(q.Thread, cmp.Or(s.paused, &halt{}).thread, 1) }

func (s *session) wait(ctx context.Context, q query) (string, error) {
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(q.patience()):
		return "Still running; continue to wait longer, or pause." + s.output(), nil
	case h := <-s.halts:
		if h.ended {
			return strings.TrimSuffix("The program has ended: "+h.reason, ": ") + s.end(), nil
		}
		s.paused = &h
	}
	return s.where(ctx)
}

func (s *session) where(ctx context.Context) (string, error) {
	text := "Paused: " + s.paused.reason
	if f, err := s.frame(ctx, query{}); err == nil {
		text += "\n" + s.describe(f)
	}
	return text + s.output(), ctx.Err()
}

// describe quotes the frame's line if it is in the workspace.
func (s *session) describe(f frame) string {
	rel, raw, err := s.agent.Files.Read(f.file)
	code, _ := syntax.Decode(raw)
	lines := strings.Split(string(code), "\n")
	if err != nil || f.line < 1 || f.line > len(lines) || s.agent.Gate.Unread(rel) == "" {
		return fmt.Sprintf("%s at %s:%d", f.name, f.file, f.line)
	}
	return fmt.Sprintf("%s at %s:%d: %.200s", f.name, rel, f.line, strings.TrimSpace(lines[f.line-1]))
}

func (s *session) frame(ctx context.Context, q query) (frame, error) {
	frames, err := s.stack(ctx, s.thread(q))
	if err == nil && (q.Frame < 0 || q.Frame >= len(frames)) {
		err = fmt.Errorf("there is no frame %d; the stack has %d, from 0", q.Frame, len(frames))
	}
	if err != nil {
		return frame{}, err
	}
	return frames[q.Frame], nil
}

// inspect answers a question about the paused program.
func (s *session) inspect(ctx context.Context, q query) (string, error) {
	if s.paused == nil {
		return "", errRunning
	}
	rows, err := s.rows(ctx, q)
	if len(rows) > maxRows {
		rows = append(rows[:maxRows], fmt.Sprintf("(and %d others)", len(rows)-maxRows))
	}
	return strings.Join(rows, "\n"), err
}

func (s *session) rows(ctx context.Context, q query) (rows []string, err error) {
	switch {
	case q.Action == "threads":
		return s.threads(ctx)
	case q.Action == "variables" && q.Reference != 0:
		return lines(s.variables(ctx, q.Reference))
	case q.Action == "stack":
		frames, err := s.stack(ctx, s.thread(q))
		for i, f := range frames {
			rows = append(rows, fmt.Sprintf("#%d %s", i, s.describe(f)))
		}
		return rows, err
	}
	f, err := s.frame(ctx, q)
	if err != nil {
		return nil, err
	}
	switch q.Action {
	case "scopes":
		return lines(s.scopes(ctx, f))
	case "variables":
		return lines(s.locals(ctx, f))
	}
	v, err := s.evaluate(ctx, f, q.Expression)
	return lines([]variable{v}, err)
}

// locals returns the variables of the scopes out to the function's own.
func (s *session) locals(ctx context.Context, f frame) (locals []variable, err error) {
	scopes, err := s.scopes(ctx, f)
	for _, scope := range scopes {
		members, err := s.variables(ctx, scope.reference)
		if locals = append(locals, members...); err != nil || strings.HasPrefix(strings.ToLower(scope.name), "local") {
			return locals, err
		}
	}
	return locals, err
}

func lines(variables []variable, err error) (rows []string, _ error) {
	if err != nil {
		return nil, err
	}
	for _, v := range variables {
		rows = append(rows, v.String())
	}
	return rows, nil
}
