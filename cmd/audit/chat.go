package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"audit/agent"
)

// chatFlags is the command line of a chat, as it was typed.
type chatFlags struct {
	agent.Options
	endpoint endpointFlags
	format   string
	list     bool
	demo     bool
}

func chatCommand(place *place) *cobra.Command {
	var f chatFlags
	cmd := &cobra.Command{
		Use: "chat [PROMPT]", Short: "Work with a coding agent that fixes findings and proves it",
		Long: `Work with a coding agent. It starts from the audit's findings, asks before it edits
or runs anything, and is done only when it has broken no test and a fresh audit agrees.

With -p the exit code is 0 if the turn ended as done, 1 if a guard or the done gate
stopped it, and 2 if it failed.`,
		Example: `  audit chat
  audit chat 'Add a --quiet flag'         start with a prompt; with no terminal, as -p
  audit chat --demo                       see it work, with no key
  audit chat -p '/fix doc-drift' --auto-approve
  audit chat --plan -p 'Where are retries handled?'
  audit chat --resume                     go on with the last session`,
		Args: cobra.ArbitraryArgs,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := f.check(cmd, args)
		if err == nil {
			err = f.run(cmd.Context(), place)
		}
		if errors.Is(err, agent.ErrUnfinished) {
			return errFindings
		}
		return err
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.Prompt, "prompt", "p", "", "run one `PROMPT` or slash command and print the answer; - reads it from stdin")
	flags.StringVar(&f.Input, "input", "", "start the session with this `LINE`")
	flags.BoolVar(&f.AutoApprove, "auto-approve", false, "say yes to whatever a saved grant could cover")
	flags.BoolVar(&f.Plan, "plan", false, "change nothing; beats --auto-approve")
	flags.BoolVar(&f.list, "list", false, "list this workspace's sessions")
	flags.StringVar(&f.Resume, "resume", "", "go on with the session of this `ID`")
	flags.Lookup("resume").NoOptDefVal = "last"
	flags.StringVar(&f.format, "format", "text", "`NAME`: text, or json for one event on each line")
	flags.BoolVar(&f.Trace, "trace", false, "show every request and tool call")
	flags.StringVar(&f.Mock, "mock", "", "replay this `SESSION` from its log, calling no model and running no tool")
	flags.StringVar(&f.Snapshot, "snapshot", "", "start a new session from the state of this `SESSION`")
	flags.BoolVar(&f.Devtool, "devtool", false, "give the agent tools to query past sessions")
	flags.BoolVar(&f.demo, "demo", false, "watch a scripted model fix a sample repository; needs no key")
	flags.BoolVar(&f.Web, "web", false, "work in a browser: serve the session on loopback, and print its address")
	flags.Uint16Var(&f.Port, "port", 0, "the `PORT` for --web (default: a free one)")
	flags.BoolVar(&f.Notify, "notify", false, "follow, steer and cancel detached subagents on Telegram")
	f.endpoint.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("resume", "mock", "snapshot")
	cmd.MarkFlagsMutuallyExclusive("mock", "demo")
	complete(cmd, "format", "text", "json")
	return cmd
}

func (f *chatFlags) check(cmd *cobra.Command, args []string) error {
	if f.Prompt == "-" {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		f.Prompt = string(text)
	}
	// A flag whose value is optional leaves it among the arguments. No id holds a space.
	if len(args) > 0 && f.Resume == "last" && !strings.ContainsAny(args[0], " \n/") {
		f.Resume, args = args[0], args[1:]
	}
	prompt := strings.TrimSpace(strings.Join(args, " "))
	switch {
	case len(args) > 0 && (f.Prompt != "" || f.Input != "" || f.list):
		return fmt.Errorf("%q would be a second prompt; quote the whole prompt, and give it once", prompt)
	case len(args) > 0 && prompt == "":
		return errors.New("the prompt is empty; write one, or leave it out")
	case cmd.Flags().Changed("prompt") && strings.TrimSpace(f.Prompt) == "":
		return errors.New("-p is empty; give it a prompt or a slash command")
	case cmd.Flags().Changed("mock") && f.Mock == "":
		return errors.New("--mock is empty; give it a session's id, the path of a log, or last")
	case f.Prompt != "" && f.Input != "":
		return errors.New("-p runs one line and --input starts a session; give one of them")
	case f.format != "text" && f.format != "json":
		return fmt.Errorf("--format cannot be %q; use text or json", f.format)
	}
	f.Opening = prompt
	if f.JSON = f.format == "json"; f.list {
		f.Prompt = cmp.Or(f.Prompt, "/list")
	}
	return f.checkRemote()
}

func (f *chatFlags) checkRemote() error {
	switch {
	case f.Web && (f.Prompt != "" || f.JSON):
		return errors.New("--web shows the session in a page, so leave out -p, --list and --format; --input gives it a first line")
	case f.Port != 0 && !f.Web:
		return errors.New("--port is the port of the web page; add --web")
	case f.Notify && f.demo:
		return errors.New("the demo is offline and starts no subagents; leave out --notify")
	}
	return nil
}

func (f *chatFlags) run(ctx context.Context, place *place) (err error) {
	if f.demo {
		return agent.Demo(ctx, f.Options)
	}
	if f.Workspace, err = place.open(ctx); err != nil {
		return err
	}
	if f.Env, err = f.endpoint.env(f.Workspace); err != nil {
		return err
	}
	return agent.Chat(ctx, f.Options)
}
