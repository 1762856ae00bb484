package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
)

type args struct {
	Action  string `json:"action" enum:"start,list,tail,await,cancel"`
	Command string `json:"command,omitempty"`
	ID      string `json:"id,omitempty"`
	Lines   int    `json:"lines,omitempty" description:"Of output; 40 by default."`
	Until   string `json:"until,omitempty" description:"Await this text in the output, not the job's end."`
	Timeout int    `json:"timeout,omitempty" description:"Seconds to await; 60 by default."`
}

// Tool is job.
func Tool(a *plug.Site) tool.Tool {
	return tool.New("job", "Run a command in the background, such as a server or a watcher, and follow it.", func(_ context.Context, args args) (tool.Action, error) {
		if args.Action != "start" {
			return tool.Action{Title: args.Action + " " + args.ID, Run: tool.Text(func(ctx context.Context) (string, error) { return follow(ctx, a, args) })}, nil
		}
		if strings.TrimSpace(args.Command) == "" {
			return tool.Action{}, errors.New("give the command to start")
		}
		return tool.Action{Title: "start " + args.Command, Commands: []string{args.Command}, Run: func(context.Context) (tool.Result, error) {
			j, err := start(a, args.Command)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Text: "Started " + j.id + ".", Unfinished: true}, nil
		}}, nil
	})
}

func follow(ctx context.Context, a *plug.Site, args args) (string, error) {
	all := jobs(a)
	i := slices.IndexFunc(all, func(j *job) bool { return j.id == args.ID || j.id == "job-"+args.ID })
	switch {
	case args.Action == "list":
		return list(all), nil
	case !slices.Contains([]string{"tail", "await", "cancel"}, args.Action):
		return "", fmt.Errorf("there is no action %q; use list, tail, await or cancel", args.Action)
	case i < 0:
		return "", fmt.Errorf("there is no job %q\n%s", args.ID, list(all))
	case args.Action == "cancel":
		all[i].stop()
	case args.Action == "await":
		limited, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(max(args.Timeout, 0), 60), 1800))*time.Second)
		defer cancel()
		all[i].await(limited, args.Until)
	}
	a.Refresh() // the job may have changed files
	return all[i].tail(cmp.Or(max(args.Lines, 0), 40)), ctx.Err()
}

// Hook keeps running jobs in the model's mind, and ends them with the session.
func Hook(a *plug.Site) plug.Hook {
	return plug.Hook{
		Pinned: func() string {
			if left := running(a); len(left) > 0 {
				return inert.Data("your jobs", list(left))
			}
			return ""
		},
		Close: func() {
			for _, j := range running(a) {
				if out, kept := j.output.(spool); kept {
					a.Notify("%s goes on as process %d, writing to %s.", j.id, j.cmd.Process.Pid, out.file.Name())
				} else {
					j.stop()
				}
			}
		},
	}
}

// Command is /jobs.
func Command() plug.Command {
	run := func(ctx context.Context, a *plug.Site, arguments string) error {
		action, id, _ := strings.Cut(arguments, " ")
		text, err := follow(ctx, a, args{Action: cmp.Or(action, "list"), ID: strings.TrimSpace(id)})
		if err == nil {
			a.Print("%s", text)
		}
		return err
	}
	return plug.Command{Name: "jobs", Usage: "[tail|await|cancel ID]", Summary: "list the background commands, or follow one", Run: run}
}
