package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/llm"
	"audit/internal/parallel"
	"audit/internal/phrase"
	"audit/internal/trace"
	"audit/ledger"
)

// replyTokens is what a verdict is expected to cost, for planning.
const replyTokens = 300

// outage is how many seeds in a row may find the server down before we stop asking.
const outage = 3

// voidRun is how many seeds in a row may get a void answer before we stop paying for them.
const voidRun = 5

// Judge has a model judge seeds, within a budget.
type Judge struct {
	Model  llm.Model
	Name   string // the model's, which the ledger records
	Key    string // kept out of prompts and verdicts
	Window int    // the model's context, in tokens
	DryRun bool   // plan, and ask nothing
	// Dismissed also sends the seeds that rules found not actionable.
	Dismissed bool

	MaxSeeds    int
	MaxTokens   int // 0 for no limit
	Concurrency int
	Index       *index.Index
	Ledger      *ledger.Ledger // what is known of the passages' faults; it is only read, and may be nil
	// Judged is told of each verdict as it arrives, one at a time. If it fails, no more are bought.
	Judged func(*ledger.Finding) error
}

// Tally is what a model did in one run.
type Tally struct {
	Model    string `json:"name"`
	Judged   int    `json:"judged"`
	Reused   int    `json:"reused"`   // verdicts from the ledger
	Deferred int    `json:"deferred"` // to the next run, for want of budget
	Failed   int    `json:"failed"`
	llm.Usage
	Plan     []Planned `json:"plan,omitempty"` // only in a dry run
	Warnings []string  `json:"-"`
	// Faults are the new findings in passages.
	Faults []ledger.Finding `json:"-"`
}

// Planned is a seed that would be sent.
type Planned struct {
	ID       string          `json:"id"`
	Location detect.Location `json:"location"`
	Tokens   int             `json:"tokens"`
}

// task is one seed's turn before the model.
type task struct {
	finding *ledger.Finding
	prompt  *prompt
	brief   detect.Brief
	wording string // of a passage
	request llm.Request
	cut     bool
	err     error
}

func (t *task) isPassage() bool { return t.wording != "" }

func (t *task) hash() string {
	if t.isPassage() {
		return t.wording + hashJoint + t.brief.Hash
	}
	return t.brief.Hash
}

func (t *task) estimate() int { return t.request.Tokens() + replyTokens }

// Run judges the findings that have no current ruling, the most suspicious first.
// An error says that some were not judged; the tally is good even then.
func (j *Judge) Run(ctx context.Context, findings []*ledger.Finding) (*Tally, error) {
	tally := &Tally{Model: j.Name}
	tasks, err := j.plan(ctx, findings, tally)
	if err != nil {
		return tally, err
	}
	if j.DryRun {
		j.rehearse(tasks, tally)
		return tally, nil
	}
	r := &round{Judge: j, tally: tally, findings: findings}
	r.room = sync.NewCond(&r.mu)
	r.dispatch(ctx, tasks)
	slices.SortFunc(tally.Faults, func(a, b ledger.Finding) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range tasks {
		if t.err != nil && !errors.Is(t.err, r.stopped) {
			tally.Warnings = append(tally.Warnings, fmt.Sprintf("%s: %s was not judged: %v", t.finding.Locations[0], t.finding.ID, t.err))
		} else if t.cut && t.finding.JudgedBy == "model" {
			tally.Warnings = append(tally.Warnings, fmt.Sprintf("%s: %s was judged on part of its text, for length", t.finding.Locations[0], t.finding.ID))
		}
	}
	switch {
	case r.stopped != nil:
		return tally, fmt.Errorf("%s left %s not judged: %w", j.Name, phrase.Count(tally.Failed, "seed"), r.stopped)
	case tally.Failed > 0:
		return tally, fmt.Errorf("%s left %s not judged, for the reasons above; the rules' verdicts stand, and the next run tries again", j.Name, phrase.Count(tally.Failed, "seed"))
	}
	return tally, ctx.Err()
}

func (j *Judge) plan(ctx context.Context, findings []*ledger.Finding, tally *Tally) ([]*task, error) {
	prompts := map[string]*prompt{}
	var tasks []*task
	for _, f := range findings {
		p, seen := prompts[f.Family]
		if !seen {
			p = promptFor(f.Family)
			prompts[f.Family] = p
		}
		decided := f.Status == ledger.Accepted || f.Reason != ""
		dismissed := f.JudgedBy == "rules" && !f.Actionable && !j.Dismissed
		if p != nil && f.Seed.Review != detect.Proved && !decided && !dismissed {
			tasks = append(tasks, &task{finding: f, prompt: p})
		}
	}
	err := parallel.Range(ctx, len(tasks), func(i int) {
		t := tasks[i]
		t.err = isolate(func() {
			t.brief = t.finding.Seed.Case.Brief()
			if passage, ok := t.finding.Seed.Case.(detect.Passage); ok {
				t.wording = passage.Wording()
			}
			t.request, t.cut = j.opening(t.prompt, t.finding, t.brief)
		})
	})
	// A section that names no code leaves a model nothing to compare.
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.err == nil && len(t.brief.Exhibits) == 0 })
	open := slices.DeleteFunc(tasks, j.hasRuled)
	tally.Reused, tasks = len(tasks)-len(open), open
	slices.SortFunc(tasks, func(a, b *task) int {
		return cmp.Or(b.urgency()-a.urgency(), cmp.Compare(a.finding.ID, b.finding.ID))
	})
	return tasks, err
}

// hasRuled reports whether the stored ruling is a person's, or this model's on the same material.
func (j *Judge) hasRuled(t *task) bool {
	r := t.finding.Ruling
	return r != nil && (r.Overruled || r.Model == j.Name && r.Prompt == t.prompt.version && r.Hash == t.hash())
}

// urgency puts last the seeds that an older model or prompt has already judged.
func (t *task) urgency() int {
	if t.finding.Ruling != nil && t.finding.Ruling.Hash == t.hash() {
		return t.brief.Suspicion - 1000
	}
	return t.brief.Suspicion
}

func (j *Judge) rehearse(tasks []*task, tally *Tally) {
	tally.Estimated = true
	for _, t := range tasks {
		if len(tally.Plan) == j.MaxSeeds || !j.affords(tally.Total()+t.estimate()) {
			tally.Deferred++
			continue
		}
		tally.Plan = append(tally.Plan, Planned{t.finding.ID, t.finding.Locations[0], t.estimate()})
		tally.Add(llm.Usage{Input: t.request.Tokens(), Output: replyTokens})
	}
}

func (j *Judge) affords(tokens int) bool { return j.MaxTokens == 0 || tokens <= j.MaxTokens }

// round is the state that the pool's workers share.
type round struct {
	*Judge
	mu       sync.Mutex
	room     *sync.Cond // signalled when a task ends
	tally    *Tally
	running  int
	reserved int // tokens, by the running tasks
	down     int // seeds in a row that got no answer
	void     int // seeds in a row that got a void one
	stopped  error
	findings []*ledger.Finding
}

// dispatch starts the tasks in order, so that the budget goes to the first of them.
func (r *round) dispatch(ctx context.Context, tasks []*task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	started := 0
	for _, t := range tasks {
		fits := func() bool { return r.affords(r.tally.Total() + r.reserved + t.estimate()) }
		for r.running >= r.Concurrency || r.running > 0 && !fits() {
			r.room.Wait()
		}
		switch {
		case started == r.MaxSeeds || !fits() || ctx.Err() != nil:
			r.tally.Deferred++
			continue
		case r.stopped != nil || t.err != nil:
			r.tally.Failed++
		default:
			r.running, r.reserved = r.running+1, r.reserved+t.estimate()
			go r.work(ctx, t)
		}
		started++
	}
	for r.running > 0 {
		r.room.Wait()
	}
}

func (r *round) work(ctx context.Context, t *task) {
	ctx, span := trace.Start(ctx, "seed")
	c := conversation{Judge: r.Judge, task: t}
	var v verdict
	if bug := isolate(func() { v, t.err = c.hold(ctx) }); bug != nil {
		t.err = bug
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.room.Broadcast()
	defer endSeed(span, t.finding, t.err)
	r.running, r.reserved = r.running-1, r.reserved-t.estimate()
	r.tally.Add(c.usage)
	if t.err != nil {
		r.fail(t.err)
		return
	}
	if t.isPassage() {
		r.settleFaults(t.finding, v) // first, so that an interruption cannot leave the passage judged without them
	}
	r.store(t.finding, v.ruling)
	r.tally.Judged++
	r.down, r.void = 0, 0
}

func (r *round) store(f *ledger.Finding, ruling *ledger.Ruling) {
	if f.JudgedBy == "model" { // an older one
		f.Verdict, f.JudgedBy = detect.Verdict{Rule: f.Rule}, ""
		judgeByRules(f)
	}
	f.Ruling = ruling
	apply(r.Index, f)
	r.stopped = cmp.Or(r.stopped, r.Judged(f))
}

func (r *round) fail(err error) {
	r.tally.Failed++
	kind := llm.KindOf(err)
	switch {
	case kind == llm.Transient || kind == llm.RateLimited:
		r.down++
	case errors.Is(err, errVoid):
		r.void++
	}
	switch {
	case r.stopped != nil:
	case kind.Final() || r.down >= outage:
		r.stopped = err
	case r.void >= voidRun:
		r.stopped = fmt.Errorf("its answers to %d seeds in a row were void; choose an abler model with --model", voidRun)
	}
}
