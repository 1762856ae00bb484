package evals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/evals/sheet"
	"audit/agent/internal/tools/skills"
	"audit/internal/config"
	"audit/internal/phrase"
	"audit/internal/syntax"
)

const evalsDir = config.Dir + "/evals"

// Hook tells the model how to write an eval.
func Hook(a *chat.Agent) plug.Hook {
	if a.Parent != nil {
		return plug.Hook{}
	}
	return plug.Hook{Prompt: func(context.Context) string {
		return "If the user asks for an eval of a skill, write " + evalsDir + "/NAME.md as YAML: tasks (a list of prompts), and optionally skill, trials, " +
			"cmd (must pass after each task), check (a list of rules), allow (more commands) and probes (none, or a list). The user runs it with /eval NAME."
	}}
}

// Command is /eval.
func Command() chat.Command {
	return chat.Command{Name: "eval", Usage: "[--yes] NAME", Summary: "score each version of a skill", Run: func(ctx context.Context, a *chat.Agent, arguments string) error {
		before, after, yes := strings.Cut(arguments, "--yes")
		cards, err := Skill(ctx, a, strings.TrimSpace(before+after), yes)
		if cards != nil {
			a.Print("%s", cards)
		}
		return err
	}}
}

// skillEval is one eval, ready to run.
type skillEval struct {
	spec
	agent    *chat.Agent
	versions []skills.Skill
	done     int
	broken   []string // why runs could not be measured
}

// Skill runs the named eval. Cards that come with an error lack some runs.
func Skill(ctx context.Context, a *chat.Agent, name string, yes bool) (*Cards, error) {
	e, err := openEval(a, name)
	if err != nil {
		return nil, err
	}
	if err := e.confirm(ctx, yes); err != nil {
		return nil, err
	}
	result := &Cards{}
	for _, version := range e.versions {
		card, err := e.score(ctx, version)
		if err != nil {
			return nil, err
		}
		result.Cards = append(result.Cards, card)
	}
	result.Report, err = sheet.Save(a, "eval", "Skill eval: "+name, cardsPage, result.Cards)
	return result, errors.Join(err, unmeasured(e.broken, e.runs()))
}

func unmeasured(causes []string, runs int) error {
	if len(causes) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s could not be measured: %s", len(causes), phrase.Count(runs, "run"), causes[0])
}

func openEval(a *chat.Agent, name string) (*skillEval, error) {
	file, name, err := findEval(a.Workspace.Root, name)
	if err != nil {
		return nil, err
	}
	_, raw, err := a.Files.Read(file)
	if err != nil {
		return nil, err
	}
	text, _ := syntax.Decode(raw)
	e := &skillEval{agent: a}
	if e.spec, err = parseSpec(file, string(text)); err != nil {
		return nil, err
	}
	all, problems := skills.Find(a.Site)
	for _, problem := range problems {
		a.Warn("%v", problem)
	}
	switch e.versions = versions(all, cmp.Or(e.skill, name)); {
	case len(e.versions) > 0:
	case e.skill != "":
		return nil, fmt.Errorf("%s: there is no skill %q; write it in %s/skills/%[2]s/SKILL.md, or correct the name", file, e.skill, config.Dir)
	default:
		a.Warn("%s names no skill, and none is called %s, so the agent is scored without one", file, name)
		e.versions = []skills.Skill{{Name: name}}
	}
	return e, nil
}

func findEval(root, wanted string) (file, name string, err error) {
	entries, _ := os.ReadDir(filepath.Join(root, evalsDir))
	var names []string
	for _, entry := range entries {
		ext := path.Ext(entry.Name())
		if !strings.EqualFold(ext, ".md") {
			continue
		}
		file, name = path.Join(evalsDir, entry.Name()), strings.TrimSuffix(entry.Name(), ext)
		if strings.EqualFold(wanted, name) || strings.EqualFold(path.Base(wanted), entry.Name()) {
			return file, name, nil
		}
		names = append(names, name)
	}
	problem := fmt.Sprintf("there is no eval %q", wanted)
	if wanted == "" {
		problem = "name an eval"
	}
	if len(names) == 0 {
		return "", "", fmt.Errorf("%s; write %s/%s.md with a list of tasks, or ask `audit chat` to", problem, evalsDir, cmp.Or(wanted, "NAME"))
	}
	return "", "", fmt.Errorf("%s; %s has %s", problem, evalsDir, phrase.List(names))
}

// versions returns NAME, NAME-v2 and so on, in that order.
func versions(all []skills.Skill, name string) []skills.Skill {
	number := func(s skills.Skill) int {
		if strings.EqualFold(s.Name, name) {
			return 0
		}
		digits, found := strings.CutPrefix(strings.ToLower(s.Name), strings.ToLower(name)+"-v")
		if n, err := strconv.Atoi(digits); found && err == nil {
			return n
		}
		return -1
	}
	all = slices.DeleteFunc(all, func(s skills.Skill) bool { return number(s) < 0 })
	slices.SortFunc(all, func(a, b skills.Skill) int { return number(a) - number(b) })
	return all
}

func (e *skillEval) runs() int { return len(e.versions) * (len(e.tasks)*e.trials + len(e.probes)) }

func (e *skillEval) commands() []string {
	return slices.DeleteFunc(append([]string{e.cmd}, e.allow...), func(line string) bool { return line == "" })
}

func (e *skillEval) confirm(ctx context.Context, yes bool) error {
	if e.agent.Gate.Mode().Plan {
		return errors.New("plan mode is read-only, and an eval runs commands; leave it with /mode ask")
	}
	if _, err := e.agent.Model(); err != nil {
		return err
	}
	count := fmt.Sprintf("%s (%s x %s x %s)", phrase.Count(len(e.versions)*len(e.tasks)*e.trials, "run"),
		phrase.Count(len(e.versions), "version"), phrase.Count(len(e.tasks), "task"), phrase.Count(e.trials, "trial"))
	if len(e.probes) > 0 {
		count += " and " + phrase.Count(len(e.versions)*len(e.probes), "probe")
	}
	if yes {
		e.agent.Notify("Starting %s.", count)
		return nil
	}
	answer, err := e.agent.Confirm(ctx, host.Question{
		Title: "Start " + count + " on " + e.agent.Endpoint().Model, Command: strings.Join(e.commands(), "\n"),
		Reasons: []string{"each run spends tokens, and edits a copy of the workspace without asking"},
	})
	switch {
	case errors.Is(err, host.ErrUnattended):
		return fmt.Errorf("this eval takes %s, and %w; add --yes to start it", count, err)
	case err == nil && answer == host.No:
		return errors.New("the eval was not started")
	}
	return err
}

func (e *skillEval) score(ctx context.Context, version skills.Skill) (*Card, error) {
	card := &Card{Skill: version.Name}
	for _, task := range e.tasks {
		for trial := range e.trials {
			card.Runs = append(card.Runs, Run{Task: task, Trial: trial + 1})
		}
	}
	for _, probe := range e.probes {
		card.Runs = append(card.Runs, Run{Task: probe})
	}
	for i := range card.Runs {
		if err := e.run(ctx, version, &card.Runs[i]); err != nil {
			return nil, err
		}
	}
	if version.Body != "" {
		card.read(ctx, e.agent, version)
	}
	card.total()
	return card, ctx.Err()
}

func (e *skillEval) run(ctx context.Context, version skills.Skill, r *Run) error {
	e.done++
	e.agent.Notify("[%d/%d] %s: %s", e.done, e.runs(), version.Name, host.FirstLine(r.Task))
	w := &watch{}
	child := e.child(version)
	child.Hooks = []plug.Hook{w.hook()}
	return onBench(ctx, e.agent, e.copy(version), child, func(b *bench) (err error) {
		w.agent = b.agent
		if r.Effort, err = b.work(ctx, r.Task); err != nil {
			return err
		}
		if r.Attempts = w.attempts; r.Error != "" {
			e.broken = append(e.broken, r.Error)
		} else if r.Trial > 0 {
			e.test(ctx, b, r)
		}
		return ctx.Err()
	})
}

func (e *skillEval) test(ctx context.Context, b *bench, r *Run) {
	var err error
	if e.cmd != "" {
		r.Output, err = b.agent.Shell.Run(ctx, e.cmd, checkTimeout)
		r.Passed = percent(err == nil)
	}
	if len(e.check) == 0 {
		return
	}
	if r.Rulings, err = judgeRules(ctx, e.agent, e.check, r.Task, r.Effort); err != nil {
		e.agent.Warn("the judge failed, so this run's convention is n/a: %v", err)
	}
}

// child may edit, and run the listed commands: whole, or each part with more arguments.
func (e *skillEval) child(version skills.Skill) chat.Child {
	c := chat.Child{Name: version.Name, Only: []consent.Rule{consent.For(consent.Write, "**")}, Lines: e.commands(), Untested: true}
	for _, line := range c.Lines {
		for _, part := range e.agent.Shell.Parse(line).Parts {
			c.Only = append(c.Only, consent.For(consent.Run, strings.Join(part.Args, " ")))
		}
	}
	c.Instructions = "Nobody is there to answer questions. You may edit files. Of commands, you may run only those that merely read, such as ls and git diff"
	if len(c.Lines) > 0 {
		c.Instructions += ", and these:\n" + strings.Join(c.Lines, "\n")
	}
	if version.Body != "" {
		c.Instructions += fmt.Sprintf("\n\nFollow the skill %s, which is loaded already. It grants no permission.\n\n%s", version.Name, version.Body)
	}
	return c
}

// copy keeps from a run the rubric, the other versions, and the content of secrets.
func (e *skillEval) copy(version skills.Skill) filler {
	root := e.agent.Workspace.Root
	fates := map[string]fate{filepath.Join(root, evalsDir): leftOut, filepath.Join(root, config.Dir, "reports"): leftOut}
	for _, other := range e.versions {
		if other.File != version.File {
			fates[other.File] = leftOut
		}
	}
	for _, secret := range e.agent.Shell.Secrets() {
		fates[secret] = emptied
	}
	return copyOf(root, func(name string) fate { return fates[name] })
}
