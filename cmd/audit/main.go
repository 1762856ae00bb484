// Audit finds what rots in a repository: docs that contradict the code,
// translations out of step, clones, over-complex functions and over-split modules.
//
// Run `audit --help` for its usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"audit/internal/app/pipeline"
	"audit/internal/inert"
)

// Exit codes.
const (
	exitClean       = 0
	exitFindings    = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// errFindings ends a command that has already said what it found.
var errFindings = errors.New("open findings")

// release is set by the linker in release builds.
var release string

func main() { os.Exit(run()) }

func run() int {
	limitHeadroom()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C kills

	switch err := rootCommand().ExecuteContext(ctx); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "audit: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(os.Stderr, inert.Text("audit: "+err.Error()))
		return exitTrouble
	}
}

// exitSoon ends an interrupted audit that is inside a parser or a long write. That
// is safe at any moment, as the ledger and the cache are replaced atomically.
func exitSoon() {
	time.Sleep(time.Second)
	os.Exit(exitInterrupted)
}

func rootCommand() *cobra.Command {
	place := new(place)
	root := traceable(auditCommand(place))
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("audit {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&place.dir, "workspace", "", "the `DIR` to audit (default: the nearest with .audit/, else the git root, else here)")
	root.PersistentFlags().StringVar(&place.ledger, "ledger", "", "the ledger `FILE` (default: .audit/ledger.json in the workspace)")
	_ = root.MarkPersistentFlagDirname("workspace")
	root.AddCommand(
		explainCommand(place),
		rulesCommand(),
		ledgerCommand(place),
		initCommand(place),
		doctorCommand(place),
		hookCommand(place),
		notifyCommand(),
		mcpCommand(place),
		lspCommand(place),
		traceable(chatCommand(place)),
		traceable(evalCommand(place)),
	)
	return root
}

// place holds the flags that every command has.
type place struct{ dir, ledger string }

func (p *place) open(ctx context.Context) (*pipeline.Workspace, error) {
	return pipeline.OpenWithLedger(ctx, p.dir, p.ledger)
}

// flags returns those that another command needs to open the same workspace, each after a space.
func (p *place) flags(w *pipeline.Workspace, inHook bool) string {
	dir, ledger := p.dir, p.ledger
	if inHook { // which runs at the top of the repository, wherever the user is
		dir = w.Root
		ledger, _ = filepath.Abs(ledger)
	}
	flags := ""
	if p.dir != "" {
		flags += " --workspace " + pipeline.ShellWord(dir)
	}
	if p.ledger != "" {
		flags += " --ledger " + pipeline.ShellWord(ledger)
	}
	return flags
}

// sinceFlag adds --since to a command that takes the id of a finding.
func sinceFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("since", "", "also look among the findings of the change since `REF`")
}

// group returns a command that only holds others, and refuses any other word.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "0.1.0-dev"
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// decorates reports whether f may be given colour and cursor movement.
func decorates(f *os.File) bool {
	return isTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, inert.Line("warning: "+warning))
	}
}

// say prints a line of a command's result.
func say(format string, args ...any) { fmt.Println(inert.Line(fmt.Sprintf(format, args...))) }
