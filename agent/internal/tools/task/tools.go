package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
)

const closing = " Nobody can answer questions. Your last message is your report: give the result, the evidence as path:line, and what you could not do."

// Role returns the child for one of the task tool's roles. Only "edit" can change anything.
func Role(name string) (chat.Child, error) {
	instructions, known := map[string]string{
		"explore": "You are a read-only subagent. Find out what you are asked, and no more.",
		"review":  "You are a read-only reviewer. Look for what is wrong or missing, and check each claim in the code.",
		"edit":    "You are a subagent. Do the task and nothing else: others may be editing other files at the same time.",
	}[name]
	if !known {
		return chat.Child{}, fmt.Errorf("there is no role %q; use explore, review or edit", name)
	}
	return chat.Child{Name: name, Instructions: instructions + closing, ReadOnly: name != "edit"}, nil
}

type taskArgs struct {
	Prompt  string   `json:"prompt,omitempty" description:"The whole task: the subagent sees nothing of this conversation."`
	Prompts []string `json:"prompts,omitempty" description:"Instead of prompt: tasks to run at the same time, on different files."`
	Role    string   `json:"role,omitempty" enum:"explore,review,edit" description:"Only edit may change anything. explore by default."`
	Detach  bool     `json:"detach,omitempty" description:"Return at once; the report arrives later."`
}

func (args taskArgs) briefs() (briefs []Brief, err error) {
	child, err := Role(cmp.Or(args.Role, "explore"))
	if err != nil {
		return nil, err
	}
	for _, prompt := range slices.Concat([]string{args.Prompt}, args.Prompts) {
		if strings.TrimSpace(prompt) != "" {
			briefs = append(briefs, Brief{Child: child, Task: chat.Task{Prompt: prompt}, Detached: args.Detach})
		}
	}
	if len(briefs) == 0 {
		return nil, errors.New("give a prompt, or several as prompts")
	}
	return briefs, nil
}

// Tool is task. Starting a subagent needs no consent: each of its own calls passes the gate.
func Tool(c Crew) tool.Tool {
	const description = "Give self-contained work to subagents with fresh context, and get their reports."
	return tool.New("task", description, func(_ context.Context, args taskArgs) (tool.Action, error) {
		briefs, err := args.briefs()
		if err != nil {
			return tool.Action{}, err
		}
		title := fmt.Sprintf("%d × %s: %s", len(briefs), briefs[0].Child.Name, briefs[0].Task.Prompt)
		return tool.Action{Title: strings.TrimPrefix(title, "1 × "), Run: tool.Text(func(ctx context.Context) (string, error) {
			if err := c.Reserve(len(briefs)); err != nil {
				return "", err
			}
			if args.Detach {
				return c.detach(ctx, briefs)
			}
			return Summary(c.Run(ctx, briefs...))
		})}, nil
	})
}

func (c Crew) detach(ctx context.Context, briefs []Brief) (text string, err error) {
	for _, b := range briefs {
		m, err := c.Start(ctx, b)
		if err != nil {
			return text, err
		}
		text += "Started " + m.Report().Name + ".\n"
	}
	return text, nil
}

// Summary joins reports. It comes with an error if any subagent did not end as done.
func Summary(reports []Report) (text string, err error) {
	var unfinished []string
	for _, r := range reports {
		if text += r.String() + "\n"; r.Reason != host.Done {
			unfinished = append(unfinished, r.Name)
		}
	}
	if len(unfinished) > 0 {
		err = fmt.Errorf("%s did not finish", strings.Join(unfinished, ", "))
	}
	return text, err
}

type messageArgs struct {
	Action  string `json:"action,omitempty" enum:"list,send,await,cancel"`
	To      string `json:"to,omitempty" description:"The subagent's name, or all to send to each."`
	Text    string `json:"text,omitempty"`
	Timeout int    `json:"timeout,omitempty" description:"Seconds to await; 300 by default."`
}

// Message is the tool that follows detached subagents.
func Message(c Crew) tool.Tool {
	return tool.New("message", "List your detached subagents, or steer, await or cancel one.", func(_ context.Context, args messageArgs) (tool.Action, error) {
		return tool.Action{Title: strings.TrimSpace(args.Action + " " + args.To), Run: tool.Text(func(ctx context.Context) (string, error) {
			return c.message(ctx, args)
		})}, nil
	})
}

func (c Crew) message(ctx context.Context, args messageArgs) (string, error) {
	if args.Action == "list" || args.Action+args.To == "" {
		return c.List(), nil
	}
	if args.Action == "send" || args.Action == "" {
		return c.send("", args.To, args.Text)
	}
	m, err := c.Find(args.To)
	if err != nil {
		return "", err
	}
	switch args.Action {
	case "await":
		ctx, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(max(args.Timeout, 0), 300), 1800))*time.Second)
		defer cancel()
		return m.Wait(ctx).String(), nil
	case "cancel":
		return m.Cancel().String(), nil
	}
	return "", fmt.Errorf("there is no action %q; use list, send, await or cancel", args.Action)
}

// send leaves a message for one subagent, or for all that are running. It is from a sibling, if one is named.
func (c Crew) send(sibling, to, text string) (string, error) {
	if !strings.EqualFold(to, "all") {
		m, err := c.Find(to)
		if err == nil {
			err = m.tell(sibling, text)
		}
		if err != nil {
			return "", err
		}
		return "Sent.", nil
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the message is empty")
	}
	var reached []string
	for _, m := range c.Members() {
		if name := m.Report().Name; name != sibling && m.tell(sibling, text) == nil {
			reached = append(reached, name)
		}
	}
	if len(reached) == 0 {
		return "", errors.New("no subagent is running that could read it")
	}
	return "Sent to " + strings.Join(reached, ", ") + ".", nil
}

// siblingTool is message as a subagent has it: it can write to the others, but neither await nor cancel them.
func (c Crew) siblingTool(self string) tool.Tool {
	type args struct {
		To   string `json:"to,omitempty" description:"A name, or all. Leave it out to list them."`
		Text string `json:"text,omitempty"`
	}
	return tool.New("message", "Tell other running subagents something that they need to know.", func(_ context.Context, args args) (tool.Action, error) {
		return tool.Action{Title: args.To, Run: tool.Text(func(context.Context) (string, error) {
			if args.To == "" {
				return "You are " + self + ".\n" + c.List(), nil
			}
			return c.send(self, args.To, args.Text)
		})}, nil
	})
}

// Command is /tasks.
func Command() chat.Command {
	run := func(ctx context.Context, a *chat.Agent, arguments string) error {
		words := append(strings.SplitN(arguments, " ", 3), "", "")
		text, err := Of(a).message(ctx, messageArgs{Action: words[0], To: words[1], Text: words[2]})
		if err != nil {
			return err
		}
		a.Print("%s", host.Unfenced(text))
		if words[0] == "await" || words[0] == "cancel" {
			a.Tell("[audit] The user ran /tasks " + words[0] + ".\n" + text)
		}
		return nil
	}
	return chat.Command{Name: "tasks", Usage: "[send|await|cancel NAME]", Summary: "list the subagents, or steer one or all", Run: run}
}
