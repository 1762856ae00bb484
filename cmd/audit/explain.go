package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audit/docs"
	"audit/internal/app/pipeline"
	"audit/ledger"
	"audit/report"
)

func explainCommand(place *place) *cobra.Command {
	var since *string
	cmd := &cobra.Command{
		Use:   "explain ID|FAMILY|RULE|PATH:LINE",
		Short: "Show a finding in full, describe a family or rule, or trace a line",
		Long: `Show a finding with all its evidence; any unique start of an id will do.
Or describe a family or a rule, or show what became of each claim on a line of a document.`,
		Example: `  audit explain clone
  audit explain doc-drift:5b1c
  audit explain 5b1c --since origin/main
  audit explain README.md:12`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: pipeline.FamilyNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(pipeline.FamilyNames(), args[0]) {
				_, err := fmt.Print(docs.Family(args[0]))
				return err
			}
			if family, rule, ok := ruleNamed(args[0]); ok {
				return explainRule(os.Stdout, family, rule)
			}
			w, err := place.open(cmd.Context())
			if err != nil {
				return err
			}
			if name, line, ok := parsePlace(args[0]); ok {
				return explainLine(cmd.Context(), w, name, line)
			}
			return explainFinding(cmd.Context(), w, args[0], *since)
		},
	}
	since = sinceFlag(cmd)
	return cmd
}

// explainFinding audits afresh, as the ledger holds neither lines nor evidence.
func explainFinding(ctx context.Context, w *pipeline.Workspace, prefix, since string) error {
	found, err := w.Find(ctx, since, prefix)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return explainEntry(w, prefix)
	}
	r := found[0].Report
	r.Color = decorates(os.Stdout)
	return report.Explain(os.Stdout, r, found[0].Finding)
}

func explainEntry(w *pipeline.Workspace, prefix string) error {
	book, err := ledger.Load(w.Ledger)
	if err != nil {
		return err
	}
	e, err := book.Find(prefix)
	if err != nil {
		return fmt.Errorf("%w (add --since REF for one of a change), `audit rules` the rules, and the families are %s", err, strings.Join(pipeline.FamilyNames(), ", "))
	}
	say("An audit no longer finds this. The ledger has:")
	return report.Entries(os.Stdout, "text", []ledger.Entry{e})
}
