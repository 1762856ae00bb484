package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/llm"
)

const (
	loadTools = "load_tools" // the tool's name, and that under which the session keeps what it has loaded
	// fewestShelved is the number of rare tools from which the saving is worth a step.
	fewestShelved = 5
)

// shelf keeps rare tools out of requests until the model asks for them. Every tool can be called all the same.
type shelf struct {
	agent    *Agent
	everyday []tool.Tool
	rare     []tool.Tool
}

func (a *Agent) shelve(tools []tool.Tool) shelf {
	s := shelf{agent: a}
	for _, t := range tools {
		if _, rare := a.kit.Rare[t.Name]; rare {
			s.rare = append(s.rare, t)
		} else {
			s.everyday = append(s.everyday, t)
		}
	}
	if len(s.rare) < fewestShelved {
		return shelf{agent: a, everyday: tools}
	}
	s.everyday = append(s.everyday, s.loader())
	return s
}

func (s shelf) callable() []tool.Tool { return slices.Concat(s.everyday, s.rare) }

// offered adds the tools that were loaded, and those that the conversation has calls of.
func (s shelf) offered() []llm.Tool {
	wanted := plug.Kept[[]string](s.agent, loadTools)
	for _, m := range s.agent.Past().Messages {
		for _, call := range m.Calls {
			wanted = append(wanted, call.Name)
		}
	}
	loaded := slices.DeleteFunc(slices.Clone(s.rare), func(t tool.Tool) bool { return !slices.Contains(wanted, t.Name) })
	offered := tool.Described(slices.Concat(s.everyday, loaded))
	s.agent.mu.Lock()
	defer s.agent.mu.Unlock()
	s.agent.offered = offered
	return offered
}

func (s shelf) loader() tool.Tool {
	type args struct {
		Names []string `json:"names"`
	}
	var names, entries []string
	for _, t := range s.rare {
		names = append(names, t.Name)
		entries = append(entries, strings.TrimSuffix(t.Name+" ("+s.agent.kit.Rare[t.Name]+")", " ()"))
	}
	description := "Load more tools, to call from your next step on: " + strings.Join(entries, ", ") + "."
	return tool.New(loadTools, description, func(_ context.Context, args args) (tool.Action, error) {
		action := tool.Action{Title: strings.Join(args.Names, ", ")}
		unknown := slices.ContainsFunc(args.Names, func(name string) bool {
			return !slices.Contains(names, name) && !slices.ContainsFunc(s.everyday, func(t tool.Tool) bool { return t.Name == name })
		})
		if unknown || len(args.Names) == 0 {
			return action, fmt.Errorf("name some of %s", strings.Join(names, ", "))
		}
		action.Run = tool.Text(func(context.Context) (string, error) {
			plug.Keep(s.agent, loadTools, append(plug.Kept[[]string](s.agent, loadTools), args.Names...))
			return "Loaded " + action.Title + ".", nil
		})
		return action, nil
	})
}
