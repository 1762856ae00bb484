package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"audit/detect/index"
	"audit/ledger"
)

// identify makes findings of an outcome's seeds, and says which entries it examined.
func (a *audit) identify(ctx context.Context, x *index.Index, o *outcome) {
	covered, abstained, unsettled := a.coverage(x, o.Examined), abstentions(o.Result), unsettledIn(x)
	judged := func(e *ledger.Entry) bool { return covered(e) && !abstained(e) }
	o.examined = func(e *ledger.Entry) bool { return judged(e) && !unsettled(e) }
	o.findings = a.book.Identify(o.family.Name, o.Seeds, judged)
	a.book.MarkRegressions(o.findings, sync.OnceValue(func() *ledger.Ledger { return a.committedLedger(ctx) }))
}

// committedLedger returns the ledger in HEAD, or where the change under review starts.
// It is empty if there is none to be read.
func (a *audit) committedLedger(ctx context.Context) *ledger.Ledger {
	if a.Repo == nil {
		return &ledger.Ledger{}
	}
	blobs := a.Repo.Blobs(ctx)
	defer blobs.Close()
	raw, missing := blobs.Read(cmp.Or(a.trees.base, "HEAD")+":./"+a.Display(a.Ledger), maxLedgerBytes)
	book, damaged := ledger.Parse("HEAD", raw)
	if missing != nil || damaged != nil {
		return &ledger.Ledger{}
	}
	return book
}

// coverage returns the test of whether the run would have come upon an entry if
// it still stood where the ledger has it.
func (a *audit) coverage(x *index.Index, examined []string) func(*ledger.Entry) bool {
	looked := make(map[string]bool, len(examined))
	for _, name := range examined {
		looked[name] = true
	}
	return func(e *ledger.Entry) bool {
		touched := !a.req.comparing() // a family may pass over what a change leaves alone
		for _, place := range e.Places {
			switch f := x.File(place.Path); {
			case f == nil && !hidden(x, place.Path):
				touched = true
			case !looked[place.Path] || f != nil && !f.Readable():
				return false
			default:
				touched = touched || a.trees.changes(place.Path)
			}
		}
		return touched
	}
}

// record gives the findings their statuses and, if the run writes, saves the ledger.
func (a *audit) record(ctx context.Context, outcomes []outcome) error {
	run := ledger.Run{Shard: a.req.Shard, Now: time.Now(), GCDays: a.Settings.LedgerGCDays}
	examined := map[string]func(*ledger.Entry) bool{}
	for _, o := range outcomes {
		run.Findings = append(run.Findings, o.findings...)
		examined[o.family.Name] = o.examined
	}
	partial := a.req.comparing() || len(a.req.Docs) > 0
	run.Examined = func(e *ledger.Entry) bool {
		covers := examined[e.Family()]
		return !partial && covers != nil && covers(e)
	}
	apply := func(l *ledger.Ledger) error {
		a.report.Resolved = l.Record(run)
		return nil
	}
	defer func() { a.report.Findings = run.Findings }()
	if !a.writes() {
		return apply(a.book)
	}
	err := ledger.Update(ctx, a.Ledger, apply)
	if errors.Is(err, ledger.ErrWrite) && ctx.Err() == nil {
		a.warn(fmt.Errorf("%w; make room or allow writing, or pass --no-write", err))
		return apply(a.book)
	}
	return err
}

func (a *audit) writes() bool { return a.req.Write && !a.req.comparing() }
