package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
)

type todoItem struct {
	Text   string `json:"text"`
	Status string `json:"status,omitempty" enum:"pending,doing,done"`
}

// Todo is the model's own list of steps.
func Todo(a *plug.Site) tool.Tool {
	type args struct {
		Items []todoItem `json:"items,omitempty" description:"The whole list. Leave it out to see the list."`
	}
	return tool.New("todo", "Keep a list of the steps of a long task. It survives compaction.", func(_ context.Context, args args) (tool.Action, error) {
		return tool.Action{Run: tool.Text(func(context.Context) (string, error) {
			for i, item := range args.Items {
				if strings.TrimSpace(item.Text) == "" {
					return "", fmt.Errorf("item %d has no text", i+1)
				}
			}
			if args.Items != nil {
				plug.Keep(a, "todo", args.Items)
				a.Notify("%s", Todos(a))
			}
			return cmp.Or(Todos(a), "The list is empty."), nil
		})}, nil
	})
}

// Todos returns the list as text.
func Todos(a *plug.Site) string {
	var lines []string
	for _, item := range plug.Kept[[]todoItem](a, "todo") {
		mark := cmp.Or(map[string]string{"doing": ">", "done": "x"}[item.Status], " ")
		lines = append(lines, fmt.Sprintf("[%s] %s", mark, item.Text))
	}
	return strings.Join(lines, "\n")
}

// KeepTodos carries the list through compaction.
func KeepTodos(a *plug.Site) plug.Hook {
	return plug.Hook{Pinned: func() string {
		if list := Todos(a); list != "" {
			return "Your todo list:\n" + list
		}
		return ""
	}}
}
