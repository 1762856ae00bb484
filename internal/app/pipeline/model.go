package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"audit/detect"
	"audit/ledger"
)

// consult has the model, if there is one, judge what rules cannot settle. Each
// verdict is saved as it arrives, so that an interruption loses none.
func (a *audit) consult(ctx context.Context, outcomes []outcome) error {
	if a.req.Judge == nil {
		return nil
	}
	var findings []*ledger.Finding
	for _, o := range outcomes {
		for i := range o.findings {
			if f := &o.findings[i]; a.shows(f) {
				findings = append(findings, f)
			}
		}
	}
	a.req.Progress.Count.Store(0)
	a.req.Progress.Stage.Store(new("seeds judged"))

	judge := *a.req.Judge
	judge.Index, judge.Concurrency = a.trees.after.index, a.req.Concurrency
	judge.MaxSeeds = cmp.Or(judge.MaxSeeds, a.Settings.MaxSeeds)
	judge.Judged = func(f *ledger.Finding) error {
		a.req.Progress.Count.Add(1)
		if !a.writes() {
			return nil
		}
		return ledger.Update(context.WithoutCancel(ctx), a.Ledger, func(l *ledger.Ledger) error {
			l.Note(f)
			return nil
		})
	}
	graded := map[*ledger.Finding]detect.Severity{}
	for _, f := range findings {
		if f.Was != nil {
			graded[f] = f.Severity
		}
	}
	tally, err := judge.Run(ctx, findings)
	for f, severity := range graded {
		// The model weighs the whole finding, and a change answers only for its own part.
		if f.Severity.Rank() > severity.Rank() {
			f.Severity = severity
		}
	}
	a.report.Model, a.report.DryRun = tally, judge.DryRun
	a.report.Warnings = append(a.report.Warnings, tally.Warnings...)
	if tally.Judged > 0 && !a.writes() {
		a.warn(errors.New("this run writes no ledger, so the model's verdicts are not kept and would be paid for again"))
	}
	return err
}

// introduced keeps what a change added or made worse, and for a model also the
// sections whose text or code it touched, since only the model can tell if they did.
func (a *audit) introduced(before, after []ledger.Finding) []ledger.Finding {
	introduced := a.book.Introduced(before, after)
	if a.req.Judge == nil {
		return introduced
	}
	unchanged := map[string]bool{}
	for _, f := range before {
		if f.Seed.Review == detect.ModelOnly {
			unchanged[f.Seed.Case.Brief().Hash] = true
		}
	}
	introduced = slices.DeleteFunc(slices.Clone(introduced), func(f ledger.Finding) bool { return f.Seed.Review == detect.ModelOnly })
	for _, f := range after {
		if f.Seed.Review == detect.ModelOnly && !unchanged[f.Seed.Case.Brief().Hash] {
			introduced = append(introduced, f)
		}
	}
	return introduced
}
