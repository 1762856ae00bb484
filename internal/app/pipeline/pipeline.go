// Package pipeline runs one audit from start to end:
//
//	files -> index -> detectors -> seeds -> evaluator -> ledger -> report
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"audit/detect"
	"audit/detect/index"
	"audit/evaluate"
	"audit/internal/cache"
	"audit/internal/git"
	"audit/internal/phrase"
	"audit/internal/trace"
	"audit/ledger"
	"audit/report"
)

// Request says what to audit. Its zero value audits everything and writes nothing.
type Request struct {
	Families []string // none means all
	Skip     []string // families that are left out all the same
	Paths    []string // workspace-relative; they narrow the report, never the index
	Exclude  []string
	Include  index.Traits

	Docs   []string // basenames or workspace-relative paths
	Code   []string // workspace-relative
	DocMap string   // a file to read instead of the workspace's doc-map

	Staged bool
	Since  string
	Until  string // with Since, a commit to audit in place of the working tree
	Shard  ledger.Shard

	FailOn      string // the zero values of these two defer to the settings
	Concurrency int

	Judge *evaluate.Judge // the model and its budget; nil for rules alone

	Write    bool // save the ledger and a report
	NoCache  bool
	Progress *Progress

	NoHistory bool // do not ask git how often a finding's code has changed
	Draft     bool // see [detect.Input]
}

// Progress is how far a run has come, for another goroutine to display.
type Progress struct {
	Stage atomic.Pointer[string]
	Count atomic.Int64 // of the things that the stage names
}

func (r *Request) comparing() bool { return r.Staged || r.Since != "" }

// audit is one run in progress.
type audit struct {
	*Workspace
	files  index.Source // the working tree
	req    Request
	book   *ledger.Ledger
	trees  trees
	report *report.Report

	otherBases []trees    // the same change from the other sides of a merge
	objects    *git.Blobs // for what earlier runs read, which the trees need not have
}

// outcome is what one family found in one tree.
type outcome struct {
	family detect.Family
	detect.Result
	findings []ledger.Finding
	examined func(*ledger.Entry) bool
}

// Run audits the workspace. If it returns a report with its error, the report is
// sound but lacks something that was asked for.
func (w *Workspace) Run(ctx context.Context, req Request) (*report.Report, error) {
	var facts *cache.Cache
	if !req.NoCache {
		facts = cache.Open(w.Root)
	}
	return w.run(ctx, req, index.Working(w.Root, w.Repo), facts)
}

func (w *Workspace) run(ctx context.Context, req Request, files index.Source, facts *cache.Cache) (*report.Report, error) {
	families, err := w.families(req)
	if err != nil {
		return nil, err
	}
	a := &audit{Workspace: w, files: files, req: req}
	a.req.Concurrency = cmp.Or(req.Concurrency, w.Settings.Concurrency)
	a.req.Progress = cmp.Or(req.Progress, new(Progress))
	a.req.Progress.Stage.Store(new("files read"))
	if a.book, err = ledger.Load(w.Ledger); err != nil {
		return nil, err
	}

	_, span := trace.Start(ctx, "index")
	defer a.closeTrees()
	err = a.openTrees(ctx, facts, families)
	if span.End(err); err != nil {
		return nil, err
	}

	outcomes := make([]outcome, len(families))
	all, running := errgroup.WithContext(ctx)
	for i, family := range families {
		all.Go(func() (err error) {
			ctx, span := trace.Start(running, "detect "+family.Name, trace.String("audit.family", family.Name))
			outcomes[i], err = a.examine(ctx, family)
			span.End(err, trace.Int("audit.files", len(outcomes[i].Examined)), trace.Int("audit.seeds", len(outcomes[i].findings)))
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return nil, err
	}

	if err := a.requireObjects(); err != nil {
		return nil, err
	}

	a.begin()
	unjudged := a.consult(ctx, outcomes)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, o := range outcomes {
		a.policy.regrade(o.findings)
	}
	if err := a.record(ctx, outcomes); err != nil {
		return nil, err
	}
	a.assemble(outcomes)
	a.countChanges(ctx, facts)
	a.report.Order()
	a.warn(facts.Flush())
	if req.comparing() {
		a.retain()
	}
	if a.writes() {
		a.warn(a.saveReport(time.Now()))
	}
	return a.report, errors.Join(unjudged, a.idle(outcomes))
}

// families returns those that the request names, or else those that are enabled.
func (w *Workspace) families(r Request) ([]detect.Family, error) {
	names := r.Families
	if len(names) == 0 {
		names = FamilyNames()
		if len(r.Docs) > 0 {
			names = []string{"doc-drift", "doc-sync"}
		}
		names = slices.DeleteFunc(names, func(name string) bool { return !w.policy.runs(name) })
	}
	if len(names) == 0 {
		return nil, errors.New(`the settings turn off every family that would run; enable one, or name it with --family`)
	}
	families := slices.DeleteFunc(Families(), func(f detect.Family) bool {
		return !slices.Contains(names, f.Name) || slices.Contains(r.Skip, f.Name)
	})
	return families, CheckFamilies(names)
}

// CheckFamilies fails if a name is no family's.
func CheckFamilies(names []string) error {
	for _, name := range names {
		if !slices.Contains(FamilyNames(), name) {
			return fmt.Errorf("unknown family %q; use one of %s", name, strings.Join(FamilyNames(), ", "))
		}
	}
	return nil
}

// examine runs one family and judges its seeds by rules. When comparing, it keeps
// only what the change introduced or made worse.
func (a *audit) examine(ctx context.Context, family detect.Family) (o outcome, err error) {
	if a.req.comparing() {
		o, err = a.examineChange(ctx, family)
	} else {
		o, err = a.detect(ctx, family, a.viewOf(family, a.trees.after), nil)
	}
	a.policy.silence(&o, a.exclusion(family))
	return o, err
}

func (a *audit) detect(ctx context.Context, family detect.Family, t tree, change *detect.Change) (outcome, error) {
	in := a.policy.input(family.Name)
	in.Index, in.DocMap, in.Change, in.Draft = t.index, t.docs, change, a.req.Draft
	in.ForModel = a.req.Judge != nil
	result, err := family.Detect(ctx, &in)
	if err != nil {
		return outcome{}, fmt.Errorf("%s: %w", family.Name, err)
	}
	// The next steps keep only one core busy, so the others look for what applyIgnores will ask.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if !a.req.comparing() {
		ahead.Go(func() { _, _ = directivesIn(ctx, t.index, result.Examined) })
	}
	slices.SortStableFunc(result.Seeds, func(x, y detect.Seed) int {
		if order := x.Locations[0].Compare(y.Locations[0]); order != 0 {
			return order
		}
		return strings.Compare(x.Key, y.Key)
	})

	o := outcome{family: family, Result: result}
	a.identify(ctx, t.index, &o)
	unjudged, err := evaluate.Rules(ctx, o.findings, a.req.Concurrency)
	if err != nil {
		return o, err
	}
	stale, err := a.recall(ctx, t.index, &o)
	if err != nil {
		return o, err
	}
	if stale > 0 && a.req.Judge == nil {
		unjudged = append(unjudged, fmt.Sprintf("%s: the text has changed under %s by a model; --llm judges again", family.Name, phrase.Count(stale, "finding")))
	}
	unused, err := a.applyIgnores(ctx, t.index, &o)
	o.Warnings = slices.Concat(o.Warnings, unjudged, unused)
	o.findings = slices.DeleteFunc(o.findings, func(f ledger.Finding) bool { return !a.req.Shard.Owns(f.ID) })
	return o, err
}

// idle fails if a family that was asked for by name had nothing to examine, as a
// gate that checks nothing must not pass.
func (a *audit) idle(outcomes []outcome) error {
	var idle []string
	for _, o := range outcomes {
		if len(o.Examined)+len(o.Seeds) == 0 && slices.Contains(a.req.Families, o.family.Name) && !a.req.comparing() {
			idle = append(idle, o.family.Name)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	return fmt.Errorf("%s had nothing to examine in %s; check --workspace, --exclude and the doc-map, or see `audit explain %s` for what it reads",
		strings.Join(idle, " and "), a.Root, idle[0])
}
