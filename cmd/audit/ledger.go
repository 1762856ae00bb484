package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audit/internal/app/pipeline"
	"audit/ledger"
	"audit/report"
)

func ledgerCommand(place *place) *cobra.Command {
	return group("ledger", "List, decide on, compare and merge the recorded findings",
		listCommand(place), acceptCommand(place), reopenCommand(place), pruneCommand(place),
		diffCommand(place), mergeCommand(place))
}

// inWorkspace adapts a command's body, giving it the opened workspace.
func inWorkspace(place *place, body func(context.Context, *pipeline.Workspace, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		w, err := place.open(cmd.Context())
		if err != nil {
			return err
		}
		return body(cmd.Context(), w, args)
	}
}

// filter is a flag that keeps only the entries with one of the given values.
type filter struct {
	flag    string
	known   []string
	allowed []string
}

func newFilter(cmd *cobra.Command, flag string, known ...string) *filter {
	f := &filter{flag: flag, known: known}
	cmd.Flags().StringSliceVar(&f.allowed, flag, nil, fmt.Sprintf("only entries of this `%s`: %s", strings.ToUpper(flag), strings.Join(known, ", ")))
	complete(cmd, flag, known...)
	return f
}

func (f *filter) check() error {
	for _, value := range f.allowed {
		if !slices.Contains(f.known, value) {
			return fmt.Errorf("unknown %s %q; use one of %s", f.flag, value, strings.Join(f.known, ", "))
		}
	}
	return nil
}

func (f *filter) allows(value string) bool {
	return len(f.allowed) == 0 || slices.Contains(f.allowed, value)
}

func listCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the ledger's entries", Args: cobra.NoArgs,
		Example: "  audit ledger list --status accepted\n  audit ledger list --family clone --format json",
	}
	format := cmd.Flags().String("format", "text", "`NAME`: text or json")
	status := newFilter(cmd, "status", string(ledger.Open), string(ledger.Accepted), string(ledger.Suppressed), string(ledger.Resolved))
	family := newFilter(cmd, "family", pipeline.FamilyNames()...)
	cmd.RunE = inWorkspace(place, func(_ context.Context, w *pipeline.Workspace, _ []string) error {
		book, err := ledger.Load(w.Ledger)
		if err := errors.Join(err, status.check(), family.check()); err != nil {
			return err
		}
		entries := slices.DeleteFunc(book.Entries(), func(e ledger.Entry) bool {
			return !status.allows(string(e.Status)) || !family.allows(e.Family())
		})
		if len(entries) == 0 && *format == "text" {
			fmt.Fprintln(os.Stderr, "No entries. Running `audit` records what it finds.")
		}
		return report.Entries(os.Stdout, *format, entries)
	})
	return cmd
}

func acceptCommand(place *place) *cobra.Command {
	cmd := &cobra.Command{
		Use: "accept ID... --reason TEXT", Short: "Keep findings as they are, until they get worse",
		Long: `Keep findings as they are. An accepted finding fails no run while it is no worse.
With --all, audit the workspace and accept all that is open, as a baseline.`,
		Example: "  audit ledger accept clone:5b1c --reason 'The two protocols will diverge.'\n  audit ledger accept --all",
	}
	reason := cmd.Flags().String("reason", "", "why, as `TEXT` for whoever reads the ledger next")
	since := sinceFlag(cmd)
	all := cmd.Flags().Bool("all", false, "accept every open finding")
	family := newFilter(cmd, "family", pipeline.FamilyNames()...)
	cmd.RunE = inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, ids []string) error {
		switch {
		case *all == (len(ids) > 0):
			return errors.New("give either the ids to accept or --all")
		case *all:
			return acceptAll(ctx, w, family, *reason)
		case strings.TrimSpace(*reason) == "":
			return errors.New("say why with --reason, so that whoever reads the ledger next knows")
		}
		return accept(ctx, w, ids, *reason, *since)
	})
	return cmd
}

func accept(ctx context.Context, w *pipeline.Workspace, prefixes []string, reason, since string) error {
	// A hook or a pull request shows ids and scores that the ledger has not seen yet.
	found, err := w.Find(ctx, since, prefixes...)
	if err != nil {
		return err
	}
	return decide(ctx, w, prefixes, func(l *ledger.Ledger, prefix string) (ledger.Entry, error) {
		for _, seen := range found {
			if f := seen.Finding; f.Actionable && ledger.HasPrefix(f.ID, prefix) {
				l.Note(f)
			}
		}
		return l.Accept(prefix, reason)
	})
}

// decide applies a decision to every id, or to none if one of them fails.
func decide(ctx context.Context, w *pipeline.Workspace, prefixes []string, decision func(*ledger.Ledger, string) (ledger.Entry, error)) error {
	decided := make([]ledger.Entry, len(prefixes))
	err := ledger.Update(ctx, w.Ledger, func(l *ledger.Ledger) (err error) {
		for i, prefix := range prefixes {
			if decided[i], err = decision(l, prefix); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return report.Entries(os.Stdout, "text", decided)
}

func acceptAll(ctx context.Context, w *pipeline.Workspace, family *filter, reason string) error {
	if reason == "" {
		reason = "baseline"
	}
	r, err := runWithProgress(ctx, w, pipeline.Request{Families: family.allowed, Write: true})
	if r == nil {
		return err
	}
	count := 0
	err = ledger.Update(ctx, w.Ledger, func(l *ledger.Ledger) error {
		// A run that cannot save its findings only warns, so they may not be in the file.
		for i := range r.Findings {
			if f := &r.Findings[i]; f.Pending() {
				l.Note(f)
			}
		}
		for _, e := range l.Entries() {
			if e.Status != ledger.Open || !family.allows(e.Family()) {
				continue
			}
			if _, err := l.Accept(e.ID, reason); err != nil {
				return err
			}
			count++
		}
		return nil
	})
	if err == nil {
		say("Accepted %d. Commit %s; from now on only new or worse findings fail.", count, w.Display(w.Ledger))
	}
	return err
}

func reopenCommand(place *place) *cobra.Command {
	return &cobra.Command{
		Use: "reopen ID...", Short: "Take back an acceptance, or overrule a model's dismissal",
		Example: "  audit ledger reopen clone:5b1c",
		Args:    cobra.MinimumNArgs(1),
		RunE: inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, ids []string) error {
			return decide(ctx, w, ids, (*ledger.Ledger).Reopen)
		}),
	}
}

func pruneCommand(place *place) *cobra.Command {
	return &cobra.Command{
		Use: "prune", Short: "Remove the entries of findings that are gone",
		Long: `Remove the entries that are resolved, and those that an audit no longer finds
because they were fixed or their files deleted. It adds and accepts nothing.`,
		Args: cobra.NoArgs,
		RunE: inWorkspace(place, prune),
	}
}

func prune(ctx context.Context, w *pipeline.Workspace, _ []string) error {
	r, err := runWithProgress(ctx, w, pipeline.Request{})
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, e := range r.Resolved {
		gone[e.ID] = true
	}
	count := 0
	err = ledger.Update(ctx, w.Ledger, func(l *ledger.Ledger) error {
		for _, e := range l.Entries() {
			if e.Status == ledger.Resolved || gone[e.ID] {
				l.Remove(e.ID)
				count++
			}
		}
		return nil
	})
	if err == nil {
		say("Removed %d from %s.", count, w.Display(w.Ledger))
	}
	return err
}
