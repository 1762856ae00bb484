package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"audit/internal/app/pipeline"
	"audit/ledger"
	"audit/report"
)

func diffCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff [OLD [NEW]]", Short: "Show what changed between two ledgers",
		Long: `Show what is new, worse, reopened, better and resolved. OLD and NEW are ledger
files or git refs; they default to HEAD and the working ledger. The exit code is
1 if an open finding at or above --fail-on is new, worse or back.

The markdown format fits a pull request's comment. It has the totals by family,
and for each such finding a link to its line and the commit that brought it,
which it finds by auditing some of the commits between the two ledgers.`,
		Example: "  audit ledger diff\n  audit ledger diff v1.2.0 HEAD --format markdown --fail-on never",
		Args:    cobra.MaximumNArgs(2),
	}
	format := cmd.Flags().String("format", "text", "`NAME`: text, markdown or json")
	failOn := cmd.Flags().String("fail-on", "", "exit 1 from this `LEVEL` up: low, medium, high or never (default: medium)")
	cmd.RunE = inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, args []string) error {
		if err := checkFailOn(cmp.Or(*failOn, w.Settings.FailOn)); err != nil {
			return err
		}
		args = append(args, "", "")
		older, err := loadVersion(ctx, w, cmp.Or(args[0], "HEAD"))
		if err != nil {
			return err
		}
		newer, err := loadVersion(ctx, w, args[1])
		if err != nil {
			return err
		}
		c := &report.Comparison{Older: older, Newer: newer, Differences: ledger.Diff(older, newer)}
		if *format == "markdown" {
			// The comparison stands without its lines and commits.
			if err := w.Attribute(ctx, c, refOf(cmp.Or(args[0], "HEAD")), refOf(args[1])); err != nil {
				warn("some findings lack their line or commit: " + err.Error())
			}
		}
		if err := cmp.Or(ctx.Err(), c.Write(os.Stdout, *format)); err != nil {
			return err
		}
		fails := func(d ledger.Difference) bool {
			return d.Regression() && report.Fails(d.Severity, w.FailLevel(*failOn, d.Family(), d.Places[0].Path))
		}
		if slices.ContainsFunc(c.Differences, fails) {
			return errFindings
		}
		return nil
	})
	return cmd
}

// refOf returns the argument, unless it names a file.
func refOf(name string) string {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return ""
	}
	return name
}

// loadVersion reads the ledger that a file or a git ref names, or the working one.
func loadVersion(ctx context.Context, w *pipeline.Workspace, name string) (*ledger.Ledger, error) {
	if name == "" {
		return ledger.Load(w.Ledger)
	}
	if refOf(name) == "" {
		return ledger.Load(name)
	}
	if w.Repo == nil {
		return nil, fmt.Errorf("%s is not a file, and the workspace is not in a git repository; name two ledger files", name)
	}
	commit := w.Repo.Commit(ctx, name)
	switch {
	case commit == "" && name == "HEAD":
		return &ledger.Ledger{}, nil // nothing is committed yet
	case commit == "":
		return nil, fmt.Errorf("%s is neither a file nor a commit; check the spelling, or fetch it", name)
	}
	blobs := w.Repo.Blobs(ctx)
	defer blobs.Close()
	raw, err := blobs.Read(commit+":./"+w.Display(w.Ledger), 1<<30)
	if errors.Is(err, fs.ErrNotExist) {
		return &ledger.Ledger{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("the ledger at %s: %w", name, err)
	}
	return ledger.Parse(name+":"+w.Display(w.Ledger), raw)
}

func mergeCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "merge FILE...", Short: "Join ledgers without losing a decision",
		Long: `Join ledger files, such as those of shards, into the workspace's ledger or --output.

To have git merge the ledger by itself, add this line to .gitattributes:

  .audit/ledger.json merge=audit

and run, once in each clone:

  git config merge.audit.driver 'audit ledger merge --base %O --output %A %B'

If git has already left conflict markers, set that up and then run
'git checkout --merge .audit/ledger.json'.`,
		Example: "  audit ledger merge shards/*.json",
		Args:    cobra.MinimumNArgs(1),
	}
	base := cmd.Flags().String("base", "", "the common ancestor, a `FILE`, for a three-way merge")
	output := cmd.Flags().String("output", "", "merge into this `FILE` (default: the workspace's ledger)")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		into := cmp.Or(*output, place.ledger)
		// A merge driver must work even while the settings are in conflict.
		if into == "" {
			w, err := place.open(cmd.Context())
			if err != nil {
				return err
			}
			into = w.Ledger
		}
		return merge(cmd.Context(), into, *base, files)
	}
	return cmd
}

func merge(ctx context.Context, into, base string, files []string) (err error) {
	ancestor := &ledger.Ledger{}
	// Git passes an empty base when both sides added the file.
	if info, missing := os.Stat(base); base != "" && (missing != nil || info.Size() > 0) {
		if ancestor, err = loadExisting(base); err != nil {
			return err
		}
	}
	others := make([]*ledger.Ledger, len(files))
	for i, file := range files {
		if others[i], err = loadExisting(file); err != nil {
			return err
		}
	}
	return ledger.Update(ctx, into, func(l *ledger.Ledger) error {
		l.Merge(ancestor, others...)
		return nil
	})
}

func loadExisting(name string) (*ledger.Ledger, error) {
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("ledger %s does not exist; check the path", name)
	}
	return ledger.Load(name)
}
