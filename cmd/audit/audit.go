package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/git"
	"audit/ledger"
	"audit/report"
)

// auditFlags is the command line of an audit, as it was typed.
type auditFlags struct {
	pipeline.Request
	formats                      []string
	shard                        string
	model                        judgeFlags
	fix, onlyActionable, noWrite bool
	all                          bool
	tests, generated, vendored   bool
}

func auditCommand(place *place) *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Find what rots in a repository",
		Long: `Find what rots in a repository: docs that contradict the code, translations out
of step, clones, over-complex functions and over-split modules.

Every family that has something to examine runs. PATHs narrow the report, never
what is read. The exit code is 0 if no open finding reaches --fail-on, 1 if one
does, and 2 if the audit could not do what was asked.`,
		Example: `  audit                                   audit this repository
  audit --family doc-drift docs/          one family, one folder
  audit --staged --only-actionable        what the next commit introduces
  audit --since origin/main --format github
  audit --fix --since HEAD                bring the docs in line with a rename
  audit --format text --format html:audit.html
  audit ledger accept --all               start from a baseline`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			f.Paths = args
			return f.run(cmd.Context(), place)
		},
	}
	f.register(cmd)
	return cmd
}

func (f *auditFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.Families, "family", nil, "run only this `NAME`: "+strings.Join(pipeline.FamilyNames(), ", ")+"; repeatable or comma-separated")
	flags.BoolVar(&f.onlyActionable, "only-actionable", false, "show only open actionable findings; totals still count all")
	flags.BoolVar(&f.all, "all", false, "on a terminal, also list what is accepted or suppressed, as piped output does")
	flags.StringArrayVar(&f.formats, "format", nil, "write `NAME[:FILE]`: "+strings.Join(formatNames(), ", ")+"; repeatable (default: text)")
	flags.StringVar(&f.FailOn, "fail-on", "", "exit 1 from this `LEVEL` up: low, medium, high or never (default: medium)")
	flags.BoolVar(&f.Staged, "staged", false, "report only what the staged changes introduce or make worse")
	flags.StringVar(&f.Since, "since", "", "report only what was introduced or made worse since the merge base with `REF`")
	flags.BoolVar(&f.fix, "fix", false, "apply the sure fixes to the working tree, and report what is left")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "report nothing in files that match `GLOB`; repeatable")
	flags.BoolVar(&f.tests, "include-tests", false, "also report on tests and fixtures")
	flags.BoolVar(&f.generated, "include-generated", false, "also report on generated and minified code")
	flags.BoolVar(&f.vendored, "include-vendored", false, "also report on vendored code")
	flags.StringArrayVar(&f.Docs, "doc", nil, "check only this document, a `FILE` named by path or basename; repeatable")
	flags.StringArrayVar(&f.Code, "code", nil, "check --doc against this `PATH` instead of its mapping; repeatable")
	flags.StringVar(&f.DocMap, "doc-map", "", "read this `FILE` instead of .audit/doc-map.jsonc")
	flags.BoolVar(&f.noWrite, "no-write", false, "save neither the ledger nor a report (implied in git hooks)")
	flags.BoolVar(&f.NoCache, "no-cache", false, "neither read nor write the cache")
	f.model.register(cmd)
	flags.IntVar(&f.Concurrency, "concurrency", 0, "judge `N` seeds at a time (default: 12)")
	flags.StringVar(&f.shard, "shard", "", "judge only part `I/N` of the seeds, with I from 1 to N")
	complete(cmd, "family", pipeline.FamilyNames()...)
	complete(cmd, "format", formatNames()...)
	complete(cmd, "fail-on", config.FailLevels()...)
}

func formatNames() []string {
	var names []string
	for _, format := range report.Formats() {
		names = append(names, format.Name)
	}
	return names
}

// check refuses what is wrong whatever the workspace holds.
func (f *auditFlags) check(cmd *cobra.Command) (err error) {
	given := cmd.Flags().Changed
	switch {
	case f.Staged && given("since"):
		return errors.New("--staged and --since name different changes; give one of them")
	case given("since") && f.Since == "":
		return errors.New("--since is empty; give it a branch or commit, such as origin/main")
	case f.all && f.onlyActionable:
		return errors.New("--all lists what --only-actionable leaves out; give one of them")
	case f.fix && f.model.dryRun:
		return errors.New("--fix edits files, so it has no dry run; --format patch shows what it would do")
	case len(f.Code) > 0 && len(f.Docs) == 0:
		return errors.New("--code says what a document describes; name the document with --doc")
	case given("concurrency") && f.Concurrency < 1, given("max-seeds") && f.model.maxSeeds < 1, given("max-tokens") && f.model.maxTokens < 1:
		return errors.New("--concurrency, --max-seeds and --max-tokens must be 1 or more")
	case given("fail-on"):
		err = checkFailOn(f.FailOn)
	}
	f.model.refused = given("llm") && !f.model.on
	if err == nil && given("shard") {
		err = f.Shard.UnmarshalText([]byte(f.shard))
	}
	if err == nil {
		f.Exclude, err = config.Globs(f.Exclude)
	}
	return err
}

func checkFailOn(level string) error {
	if !slices.Contains(config.FailLevels(), level) {
		return fmt.Errorf("--fail-on cannot be %q; use one of %s", level, strings.Join(config.FailLevels(), ", "))
	}
	return nil
}

func (f *auditFlags) run(ctx context.Context, place *place) error {
	defer context.AfterFunc(ctx, exitSoon)()
	outputs, err := parseOutputs(f.formats)
	if err != nil {
		return err
	}
	w, err := place.open(ctx)
	if err != nil {
		return err
	}
	inHook := git.InHook(ctx)
	req, err := f.request(w, inHook)
	if err != nil {
		return err
	}
	audit := w.Run
	if f.fix {
		audit = w.Fix
	}
	r, incomplete := withProgress(ctx, audit, req)
	if r == nil {
		return incomplete
	}
	if len(r.Findings) > 0 {
		w.Remember(req)
	}
	r.Flags = report.Flags{Place: place.flags(w, inHook), Staged: req.Staged}
	if req.Since != "" {
		r.Flags.Since = " --since " + pipeline.ShellWord(req.Since)
	}
	r.OnlyActionable, r.Version = f.onlyActionable, version()
	r.Brief = !f.all && isTerminal(os.Stdout)
	if outputs.include("html") {
		prepareHTML(ctx, w, req, r)
	}
	if outputs.include("comment") {
		r.Remote, r.Tip = w.Head(ctx)
	}
	warn(r.Warnings...)
	if err := cmp.Or(outputs.write(r), incomplete); err != nil {
		return err
	}
	// A hook must stop the commit even so, which still holds what the working tree has had fixed.
	unmended := inHook && r.Unstaged && slices.ContainsFunc(r.Fixed, func(fixed ledger.Finding) bool { return r.Blocks(&fixed) })
	if unmended || r.Failing() > 0 && !r.DryRun {
		return errFindings
	}
	return nil
}

func (f *auditFlags) request(w *pipeline.Workspace, inHook bool) (req pipeline.Request, err error) {
	req = f.Request
	req.Write = !f.noWrite && !f.model.dryRun && !inHook
	if from, to := git.HookRange(); req.Staged && from != "" {
		// Nothing is staged then: the framework means those commits.
		req.Staged, req.Since, req.Until = false, from, to
	}
	if req.Judge, err = f.model.judge(w); err != nil {
		return req, err
	}
	for trait, included := range map[index.Traits]bool{index.Test: f.tests, index.Generated: f.generated, index.Vendored: f.vendored} {
		if included {
			req.Include |= trait
		}
	}
	for i, name := range req.Families {
		req.Families[i] = strings.TrimSpace(name)
	}
	for i, doc := range req.Docs {
		// What is not a path from here may still be a document's basename.
		if located, err := w.Locate(doc); err == nil {
			req.Docs[i] = located
		}
	}
	for _, paths := range [][]string{req.Paths, req.Code} {
		for i := range paths {
			if paths[i], err = w.Locate(paths[i]); err != nil {
				return req, err
			}
		}
	}
	return req, nil
}
