package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/consent"
	"audit/agent/internal/tools/plan"
	"audit/internal/llm"
)

// Settings returns the commands that change how the agent works.
func Settings() []chat.Command {
	return []chat.Command{
		{Name: "model", Usage: "[ID]", Summary: "show or change the model", Run: model},
		{Name: "reasoning", Usage: "[LEVEL]", Summary: "show or change the reasoning effort", Run: reasoning},
		{Name: "mode", Usage: "[ask|auto|plan]", Summary: "show or change what needs consent", Run: mode},
		{Name: "plan", Usage: "[TASK|off|show|drop]", Summary: "go read-only, and plan a task", Run: planning},
		{Name: "approve", Usage: "[HASH] [NOTE]", Summary: "leave plan mode, and carry out the plan", Run: approve},
		{Name: "permissions", Usage: "[allow|deny|forget RULE]", Summary: "show or change the saved rules", Run: permissions},
	}
}

func set(a *chat.Agent, variable, value string) error {
	if err := a.Configure(map[string]string{variable: value}); !errors.Is(err, llm.ErrNoKey) {
		return err
	}
	return nil
}

func model(_ context.Context, a *chat.Agent, id string) error {
	if err := set(a, llm.ModelVariable, id); err != nil {
		return err
	}
	a.Print("%s at %s", a.Endpoint().Model, a.Endpoint().Address())
	return nil
}

func reasoning(_ context.Context, a *chat.Agent, level string) error {
	if level != "" && !slices.Contains(llm.Efforts(), strings.ToLower(level)) {
		return fmt.Errorf("the effort cannot be %q; use one of %s", level, strings.Join(llm.Efforts(), ", "))
	}
	if err := set(a, llm.EffortVariable, level); err != nil {
		return err
	}
	a.Print("Reasoning effort: %s", cmp.Or(a.Endpoint().Effort, "the model's default"))
	return nil
}

func mode(_ context.Context, a *chat.Agent, name string) error {
	m := a.Gate.Mode()
	switch strings.ToLower(name) {
	case "":
	case "ask":
		m = consent.Mode{}
	case "auto":
		m = consent.Mode{Auto: true}
	case "plan":
		m.Plan = true
	default:
		return fmt.Errorf("the mode cannot be %q; use ask, auto or plan", name)
	}
	setMode(a, m)
	return nil
}

func setMode(a *chat.Agent, m consent.Mode) {
	if a.Gate.Mode().Plan && !m.Plan {
		a.Tell("[audit] Plan mode is off.")
	}
	a.Gate.SetMode(m)
	a.Print("Mode: %s", describe(m))
}

func describe(m consent.Mode) string {
	return m.String() + map[string]string{
		"ask":  " (edits and commands need your consent)",
		"auto": " (only what no grant can cover needs your consent)",
		"plan": " (read-only; /approve or /plan off ends it)",
	}[m.String()]
}

func planning(ctx context.Context, a *chat.Agent, task string) error {
	switch task {
	case "drop":
		plan.Drop(a.Site)
		fallthrough
	case "show":
		p, err := plan.Of(a.Site)
		a.Print("%s", p)
		return err
	}
	setMode(a, consent.Mode{Auto: a.Gate.Mode().Auto, Plan: task != "off"})
	if task == "" || task == "on" || task == "off" {
		return nil
	}
	return a.Do(ctx, chat.Task{Title: "/plan " + task, Prompt: "Make a plan for this, with numbered steps and a way to check each. Store it with the plan tool, and have it reviewed. The task: " + task})
}

// approve ends plan mode and nothing else: each step still passes the gate.
func approve(ctx context.Context, a *chat.Agent, arguments string) error {
	p, err := plan.Of(a.Site)
	if err != nil {
		return err
	}
	note, err := p.Named(arguments)
	switch {
	case err != nil:
		return err
	case p.Open():
		note += "\n" + plan.Approve(a.Site, p)
	case !a.Gate.Mode().Plan || a.Past().Turns == 0:
		return errors.New("there is no plan to approve; ask for one with /plan TASK")
	}
	setMode(a, consent.Mode{Auto: a.Gate.Mode().Auto})
	return a.Do(ctx, chat.Task{Title: strings.TrimSpace("/approve " + arguments), Prompt: strings.TrimSpace("The plan is approved. Carry it out. " + note)})
}

func permissions(ctx context.Context, a *chat.Agent, arguments string) error {
	if arguments != "" {
		if err := changeRule(ctx, a.Gate.Store, arguments); err != nil {
			return err
		}
	}
	rules, err := a.Gate.Store.Load()
	lines := []string{"Rules in " + a.Gate.Store.File + ":"}
	for _, r := range rules.Deny {
		lines = append(lines, "deny   "+string(r))
	}
	for _, r := range rules.Allow {
		lines = append(lines, "allow  "+string(r))
	}
	a.Print("%s", strings.Join(lines, "\n"))
	return err
}

func changeRule(ctx context.Context, store consent.Store, arguments string) error {
	how, text, _ := strings.Cut(arguments, " ")
	rule := consent.Rule(strings.TrimSpace(text))
	if !slices.Contains([]string{"allow", "deny", "forget"}, how) {
		return errors.New("write allow, deny or forget, and then a rule such as: run go test")
	}
	if err := rule.Check(); err != nil {
		return err
	}
	return store.Update(ctx, func(r *consent.Rules) {
		same := func(other consent.Rule) bool { return other == rule }
		r.Allow, r.Deny = slices.DeleteFunc(r.Allow, same), slices.DeleteFunc(r.Deny, same)
		switch how {
		case "allow":
			r.Allow = append(r.Allow, rule)
		case "deny":
			r.Deny = append(r.Deny, rule)
		}
	})
}
