package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"audit/internal/app/pipeline"
	"audit/internal/app/starter"
	"audit/internal/config"
	"audit/internal/inert"
	"audit/internal/llm"
)

type initFlags struct {
	endpointFlags
	key            string
	baseline, hook bool
}

func initCommand(place *place) *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use: "init", Short: "Write starter settings, and offer a baseline, the hook and a model", Args: cobra.NoArgs,
		Long: `Write .audit/settings.jsonc with every setting explained, and .audit/doc-map.jsonc
with examples. They change no result, and a file that exists is never overwritten.

On a terminal it then offers to accept today's findings as a baseline, to install
the pre-commit hook, and to store a model's key, URL and name in ~/.audit/.env.
Elsewhere it asks nothing, and does what the flags say.`,
		Example: "  audit init\n  audit init --baseline --hook\n  printenv MY_KEY | audit init --api-key - --model gpt-5.6-luna",
	}
	cmd.Flags().BoolVar(&f.baseline, "baseline", false, "accept all of today's findings, so that only new ones fail")
	cmd.Flags().BoolVar(&f.hook, "hook", false, "install the pre-commit hook")
	cmd.Flags().StringVar(&f.key, "api-key", "", "store this `KEY`; - reads it from stdin, which keeps it out of the shell's history")
	f.register(cmd)
	cmd.RunE = inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, _ []string) error {
		if err := writeStarters(w); err != nil {
			return err
		}
		if isTerminal(os.Stdin) {
			if err := f.ask(ctx, w, cmd.Flags().Changed); err != nil {
				return err
			}
		}
		return f.apply(ctx, w)
	})
	return cmd
}

func writeStarters(w *pipeline.Workspace) error {
	for _, file := range [][2]string{{"settings.jsonc", starter.Settings(pipeline.Families())}, {"doc-map.jsonc", starter.DocMap}} {
		name, written, err := config.Create(w.Root, file[0], file[1])
		switch {
		case err != nil:
			return err
		case written:
			say("Wrote %s.", name)
		default:
			say("Kept %s, which exists already.", name)
		}
	}
	return nil
}

// ask fills in what the flags left open.
func (f *initFlags) ask(ctx context.Context, w *pipeline.Workspace, given func(flag string) bool) error {
	env, err := config.LoadEnv(w.Root)
	if err != nil {
		return err
	}
	p := prompter{ctx, bufio.NewReader(os.Stdin)}
	if !given("baseline") {
		f.baseline = p.confirm("Accept today's findings as a baseline, so that only new ones fail?")
	}
	if !given("hook") && w.Repo != nil {
		f.hook = p.confirm("Install the pre-commit hook?")
	}
	if f.key != "" || f.endpointFlags != (endpointFlags{}) {
		return ctx.Err()
	}
	say("Only --llm and chat need a model. Enter keeps what is in brackets.")
	stored := "none"
	if env.Get(llm.KeyVariable) != "" {
		stored = "the one in " + env.Source(llm.KeyVariable)
	}
	f.key = p.secret("API key [" + stored + "]:")
	f.baseURL = p.line("Base URL [" + cmp.Or(env.Trusted().Get(llm.URLVariable), "OpenAI's") + "]:")
	f.model = p.line("Model [" + cmp.Or(env.Trusted().Get(llm.ModelVariable), llm.DefaultModel) + "]:")
	return ctx.Err()
}

func (f *initFlags) apply(ctx context.Context, w *pipeline.Workspace) error {
	if err := f.saveModel(w); err != nil {
		return err
	}
	var errs []error
	if f.baseline {
		errs = append(errs, acceptAll(ctx, w, new(filter), ""))
	} else {
		say("Next: `audit` shows the findings, and `audit ledger accept --all` makes them the baseline.")
	}
	if f.hook {
		errs = append(errs, installHook(ctx, w, nil, false))
	} else if w.Repo != nil {
		say("`audit hook install` audits each commit.")
	}
	return errors.Join(errs...)
}

func (f *initFlags) saveModel(w *pipeline.Workspace) error {
	values := f.variables()
	if values[llm.KeyVariable] = f.key; f.key == "-" {
		piped, _ := io.ReadAll(os.Stdin)
		if values[llm.KeyVariable] = strings.TrimSpace(string(piped)); values[llm.KeyVariable] == "" {
			return errors.New("--api-key - found nothing on stdin; pipe the key in")
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	if len(values) == 0 {
		return nil
	}
	env, err := f.env(w)
	if err != nil {
		return err
	}
	if _, err := llm.Configure(env.Trusted()); err != nil && !errors.Is(err, llm.ErrNoKey) {
		return err
	}
	file, err := config.SaveHome(values)
	if err == nil {
		say("Saved the model's settings in %s; `audit doctor` tries them.", file)
	}
	return err
}

// prompter asks questions on the terminal. After an interrupt, every answer is empty.
type prompter struct {
	ctx context.Context
	in  *bufio.Reader
}

func (p prompter) read(question string, read func() string) string {
	if p.ctx.Err() != nil {
		return ""
	}
	fmt.Print(inert.Line(question), " ")
	answer := make(chan string, 1)
	go func() { answer <- read() }()
	select {
	case text := <-answer:
		return strings.TrimSpace(text)
	case <-p.ctx.Done():
		return ""
	}
}

func (p prompter) line(question string) string {
	return p.read(question, func() string {
		text, _ := p.in.ReadString('\n')
		return text
	})
}

func (p prompter) confirm(question string) bool {
	return strings.HasPrefix(strings.ToLower(p.line(question+" [y/N]")), "y")
}

func (p prompter) secret(question string) string {
	fd := int(os.Stdin.Fd())
	if echoing, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, echoing) }() // also after an interrupt
	}
	defer fmt.Println()
	return p.read(question, func() string {
		text, _ := term.ReadPassword(fd)
		return string(text)
	})
}
