package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/tools/task"
	"audit/internal/inert"
	"audit/internal/llm"
)

const (
	verifyTimeout = 10 * time.Minute
	critique      = "Review this plan against the code. Name missing steps, wrong assumptions, a wrong order, risks, " +
		"and verify commands that would pass without the work. Be brief; if it is sound, say so.\n\n"
)

var errOutdated = errors.New("the plan has been revised since the user approved it; stop, and ask the user to /approve it again")

// underway is set while a turn is carrying out the plan, as opposed to doing something else.
type underway struct{ atomic.Bool }

type args struct {
	Action string `json:"action" enum:"show,set,review,done,block"`
	Goal   string `json:"goal,omitempty"`
	Tasks  []Task `json:"tasks,omitempty" description:"For set: all of them, in order."`
	ID     string `json:"id,omitempty" description:"The task that is done or blocked."`
}

// Tool is plan.
func Tool(a *plug.Site, crew task.Crew) tool.Tool {
	const description = "Keep a plan for the user to approve. review has a critic check it; done runs the task's verify command."
	return tool.New("plan", description, func(_ context.Context, args args) (action tool.Action, err error) {
		p, err := Of(a)
		switch {
		case err != nil:
		case args.Action == "set":
			action, err = set(a, p, args)
		case args.Action == "show":
			action.Run = tool.Say(p.String())
		case args.Action == "review":
			action.Run = tool.Text(func(ctx context.Context) (string, error) { return review(ctx, a, crew, p) })
		case args.Action == "done", args.Action == "block":
			action, err = settle(a, p, args)
		default:
			err = fmt.Errorf("there is no action %q; use show, set, review, done or block", args.Action)
		}
		action.Title = strings.TrimSpace(args.Action + " " + args.ID)
		return action, err
	})
}

func set(a *plug.Site, p Plan, args args) (tool.Action, error) {
	next, err := p.revise(args.Goal, args.Tasks)
	return tool.Action{Run: tool.Text(func(context.Context) (string, error) {
		next.keep(a)
		a.Notify("%s", next)
		return next.String(), nil
	})}, err
}

func review(ctx context.Context, a *plug.Site, crew task.Crew, p Plan) (string, error) {
	if !p.exists() || p.Reviewed == p.Hash() {
		return p.String(), nil
	}
	critic, err := task.Role("review")
	if err = errors.Join(err, crew.Reserve(1)); err != nil {
		return "", err
	}
	critic.Name = "critic"
	r := crew.Run(ctx, task.Brief{Child: critic, Task: chat.Task{Title: "review the plan", Prompt: critique + inert.Data("plan", p.String())}})[0]
	if r.Reason != host.Done {
		return r.String(), errors.New("the critic did not finish")
	}
	p.Reviewed, p.Review = p.Hash(), r.Answer
	p.keep(a)
	a.Notify("The critic says: %s", r.Answer)
	return r.String(), nil
}

// settle marks a task. Its verify command passes the gate as any other does.
func settle(a *plug.Site, p Plan, args args) (action tool.Action, _ error) {
	i := slices.IndexFunc(p.Tasks, func(t Task) bool { return t.ID == args.ID })
	switch {
	case i < 0:
		return action, fmt.Errorf("there is no task %q\n%s", args.ID, p)
	case p.outdated():
		return action, errOutdated
	}
	status := map[string]string{"done": done, "block": blocked}[args.Action]
	if status == done {
		action.Commands = slices.DeleteFunc([]string{p.Tasks[i].Verify}, func(line string) bool { return line == "" })
	}
	action.Run = tool.Text(func(ctx context.Context) (string, error) {
		plug.Part[underway](a).Store(true)
		for _, line := range action.Commands {
			if output, err := a.Shell.Run(ctx, line, verifyTimeout); err != nil {
				return output, fmt.Errorf("%s is not done, as its verify command failed: %w", args.ID, err)
			}
		}
		p.Tasks[i].Status = status
		p.keep(a)
		return p.String(), nil
	})
	return action, nil
}

// Named checks the hash, or its start, that a note of approval may begin with, and returns the rest.
func (p Plan) Named(note string) (rest string, err error) {
	const shortest = 4
	words := strings.Fields(note)
	if len(words) == 0 {
		return "", nil
	}
	word := strings.ToLower(strings.Trim(words[0], "\"'`#.,:;"))
	switch {
	case p.exists() && len(word) >= shortest && strings.HasPrefix(p.Hash(), word):
		return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(note), words[0])), nil
	case !looksLikeHash(word, len(words) == 1):
		return note, nil
	case !p.exists():
		return "", fmt.Errorf("no plan is stored, so none has the hash %s", word)
	}
	return "", fmt.Errorf("the plan is now %s, not %s; /plan show shows it", p.Hash(), word)
}

// looksLikeHash tells a hash, a mistyped one too, from the first word of a note such as "add tests".
func looksLikeHash(word string, alone bool) bool {
	const longerThanWords = 6 // few English words of this length are all hexadecimal
	strays := 0
	for _, r := range word {
		if !strings.ContainsRune("0123456789abcdef", r) {
			strays++
		}
	}
	hasDigit := strings.ContainsAny(word, "0123456789")
	if len(word) >= longerThanWords {
		return strays == 0 || strays <= 2 && hasDigit
	}
	return word != "" && strays == 0 && (alone || hasDigit && len(word) > 3)
}

// Approve records the user's approval of the plan, which grants no permission. It returns what to tell the model.
func Approve(a *plug.Site, p Plan) string {
	if p.Reviewed != p.Hash() {
		a.Notify("No critic has reviewed this revision.")
	}
	p.Approved = p.Hash()
	p.keep(a)
	plug.Part[underway](a).Store(true)
	return "As you finish each task, call plan with done.\n" + inert.Data("plan", p.String())
}

// Hook holds the agent and its subagents to the plan that was approved.
func Hook(a *plug.Site) plug.Hook {
	return plug.Hook{
		Pinned: func() string {
			if p, _ := Of(a); p.exists() {
				return inert.Data("your plan", p.String())
			}
			return ""
		},
		Before: func(_ context.Context, _ llm.Call, action tool.Action) error {
			if p, _ := Of(a.Top()); p.outdated() && a.Gate.Changes(action) {
				return errOutdated
			}
			return nil
		},
		Object: func(context.Context, string) string {
			p, _ := Of(a)
			if left := p.pending(); len(left) > 0 && p.Approved == p.Hash() && plug.Part[underway](a).Load() {
				return "the approved plan has tasks that are neither done nor blocked: " + strings.Join(left, ", ")
			}
			return ""
		},
		EndTurn: func(context.Context, chat.Outcome) { plug.Part[underway](a).Store(false) },
	}
}
