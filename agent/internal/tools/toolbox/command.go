package toolbox

import (
	"context"
	"errors"
	"strings"
	"time"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 30 * time.Minute
)

// RunCommand runs a line in the shell.
func RunCommand(a *plug.Site) tool.Tool {
	type args struct {
		Command string `json:"command"`
		Timeout int    `json:"timeout,omitempty" description:"In seconds; 120 by default."`
	}
	const description = "Run a shell command in the workspace, with no input. Long output is trimmed for you, so add no pipe for that."
	return tool.New("run_command", description, func(_ context.Context, args args) (tool.Action, error) {
		if strings.TrimSpace(args.Command) == "" {
			return tool.Action{}, errors.New("the command is empty")
		}
		timeout := defaultTimeout
		if args.Timeout > 0 {
			timeout = time.Duration(min(args.Timeout, int(maxTimeout.Seconds()))) * time.Second
		}
		return tool.Action{Title: args.Command, Commands: []string{args.Command}, Screened: true, Run: tool.Text(func(ctx context.Context) (string, error) {
			return a.Shell.Stream(ctx, args.Command, timeout, a.Progress())
		})}, nil
	})
}
