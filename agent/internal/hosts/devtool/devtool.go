// Package devtool lets the agent query the logs of its workspace's sessions.
package devtool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/tool"
)

const pageSize = 100

// Hook offers the tools, if it is on.
func Hook(a *chat.Agent, on bool) plug.Hook {
	if !on {
		return plug.Hook{}
	}
	return plug.Hook{Tools: func(context.Context) []tool.Tool { return []tool.Tool{list(a), read(a), search(a)} }}
}

// past returns the workspace's other sessions, the latest first.
func past(a *chat.Agent) []*session.Stored {
	current, _ := a.Session()
	return slices.DeleteFunc(session.List(a.Sessions(), a.Workspace.Root), func(s *session.Stored) bool { return s.ID == current })
}

// paged is an action that shows one page of lines.
func paged(title string, from int, lines func() ([]string, error)) (tool.Action, error) {
	return tool.Action{Title: title, Run: tool.Text(func(context.Context) (string, error) {
		all, err := lines()
		if err != nil {
			return "", err
		}
		start := min(max(from, 0), len(all))
		page := all[start:min(start+pageSize, len(all))]
		if left := len(all) - start - len(page); left > 0 {
			page = append(page, fmt.Sprintf("(%d more; give offset %d)", left, start+pageSize))
		}
		return cmp.Or(strings.Join(page, "\n"), "Nothing."), nil
	})}, nil
}

func list(a *chat.Agent) tool.Tool {
	type args struct {
		Offset int `json:"offset,omitempty"`
	}
	const description = "List this workspace's past sessions, the latest first, with their tokens, failed calls and stop reasons."
	return tool.Reader("list_sessions", description, func(_ context.Context, args args) (tool.Action, error) {
		return paged("", args.Offset, func() (lines []string, _ error) {
			for _, s := range past(a) {
				lines = append(lines, s.String()+"\n  "+totals(s.Events))
			}
			return lines, nil
		})
	})
}

func totals(events []host.Event) string {
	calls, failed, stops := 0, 0, map[string]bool{}
	for _, e := range events {
		switch {
		case e.Kind == host.Call:
			calls++
		case e.Kind == host.Result && e.Failed:
			failed++
		case e.Kind == host.Stop && e.Agent == "":
			stops[string(e.Reason)] = true
		}
	}
	state := session.Replay(events)
	return fmt.Sprintf("model calls: %d, tokens: %d, tool calls: %d (%d failed), ended as: %s",
		state.Calls, state.Usage.Total(), calls, failed, strings.Join(slices.Sorted(maps.Keys(stops)), ", "))
}

func read(a *chat.Agent) tool.Tool {
	type args struct {
		Session string `json:"session" description:"An id, or last."`
		Event   int    `json:"event,omitempty" description:"Show the event of this number in full."`
		Failed  bool   `json:"failed,omitempty" description:"Only what failed or was refused."`
		Offset  int    `json:"offset,omitempty"`
	}
	return tool.Reader("read_session", "Show a past session's events, a line each, or one event in full.", func(_ context.Context, args args) (tool.Action, error) {
		return paged(args.Session, args.Offset, func() ([]string, error) {
			s, err := find(a, args.Session)
			switch {
			case err != nil:
				return nil, err
			case args.Event < 0 || args.Event > len(s.Events):
				return nil, fmt.Errorf("the session's events are numbered 1 to %d", len(s.Events))
			case args.Event > 0:
				return strings.Split(describe(s.Events[args.Event-1]), "\n"), nil
			}
			return timeline(s, "", func(e host.Event) bool { return e.Failed || !args.Failed }), nil
		})
	})
}

func find(a *chat.Agent, id string) (*session.Stored, error) {
	for _, s := range past(a) {
		if id == session.Latest || strings.HasPrefix(s.ID, id) || strings.HasSuffix(s.ID, id) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("this workspace has no past session %q; list_sessions shows those that it has", id)
}

func search(a *chat.Agent) tool.Tool {
	type args struct {
		Pattern string `json:"pattern" description:"A regular expression; case is ignored."`
		Offset  int    `json:"offset,omitempty"`
	}
	return tool.Reader("search_sessions", "Search the prompts, replies, calls and results of past sessions.", func(_ context.Context, args args) (tool.Action, error) {
		return paged(args.Pattern, args.Offset, func() (lines []string, _ error) {
			pattern, err := regexp.Compile("(?i)" + args.Pattern)
			if err != nil {
				return nil, err
			}
			for _, s := range past(a) {
				lines = append(lines, timeline(s, s.ID+" ", func(e host.Event) bool { return pattern.MatchString(describe(e)) })...)
			}
			return lines, nil
		})
	})
}

func timeline(s *session.Stored, prefix string, keep func(host.Event) bool) (lines []string) {
	for i, e := range s.Events {
		if keep(e) {
			text := host.FirstLine(strings.Join(strings.Fields(describe(e)), " "))
			lines = append(lines, fmt.Sprintf("%s#%d +%.1fs %s", prefix, i+1, e.Time.Sub(s.Events[0].Time).Seconds(), text))
		}
	}
	return lines
}

func describe(e host.Event) string {
	words := []string{e.Agent, string(e.Kind), e.Name, string(e.Reason), string(e.Refused)}
	if e.Call != nil {
		words = append(words, e.Call.Name)
	}
	if e.Usage.Total() > 0 {
		words = append(words, fmt.Sprintf("(%d tokens in, %d out)", e.Usage.Input, e.Usage.Output))
	}
	text := e.Text
	switch {
	case e.Kind == host.Call:
		text = e.Call.Arguments
	case e.Kind == host.Consent:
		text = e.Question.Title + ": " + text
	case e.Kind == host.State:
		text = string(e.Value)
	case text == "" && e.Message != nil:
		text = e.Message.Text
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ") + ": " + text
}
