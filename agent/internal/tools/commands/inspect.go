package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/project"
	"audit/detect/index"
	"audit/evaluate"
	"audit/internal/llm"
)

// Inspection returns the commands that only show something.
func Inspection() []chat.Command {
	return []chat.Command{
		table("status", "show the session, model, mode and sandbox", status),
		table("cost", "show the tokens used", cost),
		table("tools", "list the model's tools", tools),
		{Name: "prompt", Summary: "show the system prompt", Run: func(ctx context.Context, a *chat.Agent, _ string) error {
			a.Print("%s", a.Prompt(ctx))
			return nil
		}},
		table("messages", "list what the model is sent", messages),
		table("log", "show the session's log file and its latest events", latest),
		table("where", "show where things are kept", where),
		{Name: "doctor", Usage: "[MODEL]", Summary: "check the shell, the sandbox, and this model or another", Run: doctor},
		table("help", "list the commands", help),
	}
}

// table makes a command of a function that returns rows, with tabs between the cells.
func table(name, summary string, rows func(context.Context, *chat.Agent) []string) chat.Command {
	return chat.Command{Name: name, Summary: summary, Run: func(ctx context.Context, a *chat.Agent, _ string) error {
		return printRows(a, rows(ctx, a))
	}}
}

func printRows(a *chat.Agent, rows []string) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, cmp.Or(strings.Join(rows, "\n"), "None yet."))
	err := w.Flush()
	a.Print("%s", text.String())
	return err
}

func help(_ context.Context, a *chat.Agent) (rows []string) {
	for _, c := range a.Commands() {
		rows = append(rows, fmt.Sprintf("/%s %s\t%s", c.Name, c.Usage, c.Summary))
	}
	return append(rows, "\t", "@FILE\tattach a file or an image", "!COMMAND\trun a command, and let the model see its output",
		"Esc\tinterrupt", "Ctrl-J\tstart a new line", "Ctrl-G\twrite in $VISUAL or $EDITOR", "Tab\tpick from the menu that / or @ opens")
}

func status(ctx context.Context, a *chat.Agent) []string {
	id, _ := a.Session()
	used, window := a.Context(ctx)
	e := a.Endpoint()
	return []string{
		fmt.Sprintf("session\t%s, %d turns", id, a.Past().Turns),
		"workspace\t" + a.Workspace.Root,
		fmt.Sprintf("model\t%s at %s", e.Model, e.Address()),
		"reasoning\t" + cmp.Or(e.Effort, "the model's default"),
		"mode\t" + describe(a.Gate.Mode()),
		"sandbox\t" + a.Shell.Sandbox().Describe(),
		fmt.Sprintf("context\tabout %d of %d tokens", used, window),
	}
}

func cost(_ context.Context, a *chat.Agent) []string {
	past := a.Past()
	rows := []string{fmt.Sprintf("model calls\t%d", past.Calls), fmt.Sprintf("input tokens\t%d", past.Usage.Input), fmt.Sprintf("output tokens\t%d", past.Usage.Output)}
	in, errIn := strconv.ParseFloat(a.Env.Get("OPENAI_INPUT_PRICE"), 64)
	out, errOut := strconv.ParseFloat(a.Env.Get("OPENAI_OUTPUT_PRICE"), 64)
	if errIn != nil || errOut != nil {
		rows = append(rows, "price\tset OPENAI_INPUT_PRICE and OPENAI_OUTPUT_PRICE, per million tokens, to see it")
	} else {
		rows = append(rows, fmt.Sprintf("price\t%.4f, before any discount for caching", (in*float64(past.Usage.Input)+out*float64(past.Usage.Output))/1e6))
	}
	if past.Usage.Estimated {
		rows = append(rows, "note\tthe server left out some counts, which are estimated")
	}
	return rows
}

func tools(ctx context.Context, a *chat.Agent) (rows []string) {
	for _, t := range a.Tools(ctx) {
		sentence, _, _ := strings.Cut(t.Description, ". ")
		rows = append(rows, t.Name+"\t"+host.FirstLine(strings.TrimSuffix(sentence, ".")))
	}
	return rows
}

func brief(text string) string {
	words := []rune(strings.Join(strings.Fields(text), " "))
	if len(words) > 100 {
		return string(words[:100]) + "…"
	}
	return string(words)
}

func messages(_ context.Context, a *chat.Agent) (rows []string) {
	for i, m := range a.Past().Messages {
		parts := []string{m.Text}
		for _, call := range m.Calls {
			parts = append(parts, call.Name, call.Arguments)
		}
		text := strings.Join(parts, " ")
		rows = append(rows, fmt.Sprintf("%d\t%s\t%d tokens\t%s", i+1, m.Role, llm.Request{Messages: []llm.Message{m}}.Tokens(), brief(text)))
	}
	return rows
}

func latest(_ context.Context, a *chat.Agent) []string {
	_, file := a.Session()
	rows, events := []string{cmp.Or(file, "The log is off.")}, a.Past().Events
	for _, e := range events[max(0, len(events)-20):] {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s", e.Time.Local().Format("15:04:05"), e.Kind, brief(cmp.Or(e.Summary(), e.Text, e.Name))))
	}
	return rows
}

func where(_ context.Context, a *chat.Agent) []string {
	_, log := a.Session()
	return []string{
		"workspace\t" + a.Workspace.Root,
		"ledger\t" + a.Workspace.Ledger,
		"log\t" + cmp.Or(log, "off"),
		"sessions\t" + a.Sessions(),
		"permissions\t" + a.Gate.Store.File,
		"keys\t" + filepath.Join(a.Home, ".env"),
		"skills\t.agents/skills, .audit/skills and skills here; the first two in your home folder too",
	}
}

func doctor(ctx context.Context, a *chat.Agent, name string) error {
	var rows []string
	check := func(subject, finding string, err error) bool {
		if err != nil {
			rows = append(rows, fmt.Sprintf("FAIL\t%s\t%v", subject, err))
		} else {
			rows = append(rows, fmt.Sprintf("ok\t%s\t%s", subject, finding))
		}
		return err == nil
	}
	x, err := a.Index(ctx)
	if check("workspace", a.Workspace.Root, err) {
		check("done gate", cmp.Or(project.Check(x), "no build or test was found, so only findings are checked"), nil)
	}
	_, err = a.Shell.Run(ctx, "echo", time.Minute)
	check("shell", a.Shell.Program, err)
	check("sandbox", a.Shell.Sandbox().Describe(), nil)
	check("editor", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "none; Ctrl-G needs VISUAL or EDITOR"), nil)
	e := a.Endpoint()
	model, err := a.Model()
	if name != "" { // the session keeps its own, and no spare answers for this one
		e, err = llm.Configure(a.Env.With(map[string]string{llm.ModelVariable: name}))
		model = llm.New(e)
	}
	if check("model", e.Model+" at "+e.Address(), err) {
		check("window", fmt.Sprintf("%d tokens", e.Window), chat.CheckWindow(e.Window))
		// With an empty index, nothing of the repository can reach the model.
		probe := evaluate.Judge{Model: model, Name: e.Model, Key: e.Key, Window: e.Window, Index: new(index.Index)}
		check("tool calls", "valid", probe.ProbeTools(ctx))
	}
	return printRows(a, rows)
}
