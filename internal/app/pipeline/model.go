package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"audit/detect"
	"audit/detect/index"
	"audit/evaluate"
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
	judge.Index, judge.Ledger, judge.Concurrency = a.trees.after.index, a.book, a.req.Concurrency
	judge.MaxSeeds = cmp.Or(judge.MaxSeeds, a.Settings.MaxSeeds)
	judge.Judged = func(f *ledger.Finding) error {
		if f.Seed.Review != detect.Proved { // a fault is counted with its passage
			a.req.Progress.Count.Add(1)
		}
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
	for i := range outcomes {
		err = errors.Join(err, a.addFaults(ctx, &outcomes[i], tally.Faults))
	}
	a.report.Model, a.report.DryRun = tally, judge.DryRun
	a.report.Warnings = append(a.report.Warnings, tally.Warnings...)
	if tally.Judged > 0 && !a.writes() {
		a.warn(errors.New("this run writes no ledger, so the model's verdicts are not kept and would be paid for again"))
	}
	return err
}

// addFaults gives an outcome those of a model's new faults that are its family's.
func (a *audit) addFaults(ctx context.Context, o *outcome, faults []ledger.Finding) error {
	added := outcome{family: o.family}
	for _, f := range faults {
		if f.Family == o.family.Name {
			added.findings = append(added.findings, f)
			added.Examined = append(added.Examined, f.Locations[0].Path)
		}
	}
	_, err := a.applyIgnores(ctx, a.trees.after.index, &added) // its warnings take the rest of the findings for gone
	o.findings = append(o.findings, added.findings...)
	return err
}

// recall applies the verdicts that models gave in earlier runs. It returns how many open findings have lapsed.
func (a *audit) recall(ctx context.Context, x *index.Index, o *outcome) (lapsed int, err error) {
	lapsed, err = evaluate.Recall(ctx, x, o.findings)
	faults, ended := evaluate.RecallFaults(x, a.book, o.findings)
	if a.req.Judge != nil {
		// These called a whole chapter accurate. Its passages are now judged in its place.
		faults = slices.DeleteFunc(faults, func(f ledger.Finding) bool { return !f.Actionable })
	}
	a.book.MarkRegressions(faults, sync.OnceValue(func() *ledger.Ledger { return a.committedLedger(ctx) }))
	o.findings = append(o.findings, faults...)
	return lapsed + ended, err
}

// introduced keeps what a change added or made worse, and for a model also the
// passages whose text or code it touched, since only the model can tell if it did.
func (a *audit) introduced(before, after []ledger.Finding) []ledger.Finding {
	introduced := a.book.Introduced(before, after)
	if a.req.Judge == nil {
		return introduced
	}
	unchanged := map[string]bool{}
	for _, f := range before {
		if f.Seed.Review == detect.ModelOnly {
			unchanged[wordingOf(f.Seed.Case)] = true
		}
	}
	introduced = slices.DeleteFunc(slices.Clone(introduced), func(f ledger.Finding) bool { return f.Seed.Review == detect.ModelOnly })
	for _, f := range after {
		if f.Seed.Review == detect.ModelOnly && (!unchanged[wordingOf(f.Seed.Case)] || f.Seed.Case.Brief().Changed) {
			introduced = append(introduced, f)
		}
	}
	return introduced
}

func wordingOf(c detect.Case) string {
	if passage, ok := c.(detect.Passage); ok {
		return passage.Wording()
	}
	return c.Brief().Hash
}
