package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/phrase"
	"audit/internal/rewrite"
	"audit/ledger"
	"audit/report"
)

func fix(ctx context.Context, a *chat.Agent, arguments string) error {
	before, after, parallel := strings.Cut(arguments, "--parallel")
	words := strings.TrimSpace(before + after)
	if words == "" {
		return errors.New("say what to fix: /fix ID, /fix FAMILY, /fix PATH or /fix all")
	}
	r, targets, err := Select(ctx, a, words)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		a.Print("No open findings.")
		return nil
	}
	return fixAll(ctx, a, r, targets, parallel)
}

// fixing is one /fix.
type fixing struct {
	agent   *chat.Agent
	fates   map[string]string // by id
	stopped error             // of the last turn that did not end as done
}

// The fates of a finding, beside the reasons for which a turn ends.
const (
	mended   = "fixed without a model"
	fixed    = "fixed"
	accepted = "accepted"
	untried  = "not tried"
)

func fixAll(ctx context.Context, a *chat.Agent, r *report.Report, targets []ledger.Finding, parallel bool) error {
	x := &fixing{agent: a, fates: map[string]string{}}
	defer func() { a.Notify("%s", x.tally(targets)) }()
	r, err := x.mend(ctx, r, targets)
	if err != nil {
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(targets), func(f ledger.Finding) bool { return x.fates[f.ID] != "" })
	if parallel && len(rest) > 0 {
		err = x.inParallel(ctx, r, rest)
	} else {
		err = x.inTurn(ctx, r, rest)
	}
	return cmp.Or(err, x.stopped)
}

// mend applies the sure fixes as one edit, and returns the report that holds afterwards.
func (x *fixing) mend(ctx context.Context, r *report.Report, targets []ledger.Finding) (*report.Report, error) {
	a := x.agent
	if a.Gate.Mode().Plan || a.Parent != nil { // an eval is there to measure the model
		return r, nil
	}
	sure, edits, err := sureEdits(a, targets)
	if err != nil || len(sure) == 0 {
		return r, err
	}
	a.Notify("Fixing without a model:\n%s", findings.List(sure))
	out := a.Mend(ctx, chat.Task{Title: "/fix (" + phrase.Count(len(sure), "finding") + ", without a model)", Targets: sure}, edits)
	if out.Reason == host.Interrupted || out.Reason == host.Failure {
		return nil, &chat.Stopped{Outcome: out}
	}
	if out.Reason != host.Done {
		x.stopped = &chat.Stopped{Outcome: out}
	}
	if r, err = a.Audit(ctx, pipeline.Request{}); err != nil {
		return nil, err
	}
	for _, f := range sure {
		x.fates[f.ID] = string(out.Reason)
		if len(findings.Open(r, f.ID)) == 0 {
			x.fates[f.ID] = mended
		}
	}
	return r, nil
}

// sureEdits leaves to the model a finding whose fix does not fit, as when it overlaps another.
func sureEdits(a *chat.Agent, targets []ledger.Finding) (sure []ledger.Finding, edits []tool.Edit, _ error) {
	batch := rewrite.NewBatch(func(name string) ([]byte, error) {
		rel, raw, err := a.Files.Read(name)
		if err == nil && rel != name {
			err = fmt.Errorf("%s is a link", name)
		}
		return raw, err
	})
	for _, f := range targets {
		var fix []rewrite.Edit
		for _, e := range f.Fix {
			fix = append(fix, rewrite.Edit(e))
		}
		if len(fix) > 0 && batch.Add(fix...) == nil {
			sure = append(sure, f)
		}
	}
	changes, err := batch.Changes()
	for _, c := range changes {
		edits = append(edits, tool.Edit{Path: c.Path, Before: c.Before, After: c.After})
	}
	return sure, edits, err
}

func (x *fixing) inTurn(ctx context.Context, r *report.Report, targets []ledger.Finding) (err error) {
	a := x.agent
	for i, target := range targets {
		if i > 0 { // the last fix may have moved this finding, or removed it too
			if r, err = a.Audit(ctx, pipeline.Request{}); err != nil {
				return err
			}
		}
		now := findings.Open(r, target.ID)
		if len(now) == 0 {
			x.fates[target.ID] = fixed
			continue
		}
		a.Notify("Fixing %d of %d: %s", i+1, len(targets), findings.List(now[:1]))
		out := a.Turn(ctx, FixTask(r, now[0]))
		x.settle(target.ID, out.Reason)
		switch {
		case out.Reason == host.Done:
		case out.Reason == host.Interrupted, out.Reason == host.Failure:
			return &chat.Stopped{Outcome: out}
		case out.Reason == host.Disputed && x.offer(ctx, target.ID, out.Dispute):
			x.fates[target.ID] = accepted
		default:
			x.stopped = &chat.Stopped{Outcome: out}
		}
	}
	return nil
}

func (x *fixing) settle(id string, reason host.Reason) {
	switch {
	case reason == host.Failure:
		x.fates[id] = "failed"
	case reason != host.Done:
		x.fates[id] = string(reason)
	case x.agent.Gate.Mode().Plan:
		x.fates[id] = "planned"
	default:
		x.fates[id] = fixed
	}
}

// offer asks whether to accept a finding for the model's reason. No mode or grant answers for the user.
func (x *fixing) offer(ctx context.Context, id, reason string) bool {
	q := host.Question{Title: "/accept " + id, Reasons: []string{"the ledger will give this reason: " + reason}}
	if answer, _ := x.agent.Confirm(ctx, q); answer != host.Yes {
		return false
	}
	err := accept(ctx, x.agent, id+" "+reason)
	if err != nil {
		x.agent.Warn("%v", err)
	}
	return err == nil
}

func (x *fixing) tally(targets []ledger.Finding) string {
	var order, parts []string
	counts := map[string]int{}
	for _, f := range targets {
		fate := cmp.Or(x.fates[f.ID], untried)
		if counts[fate] == 0 {
			order = append(order, fate)
		}
		counts[fate]++
	}
	for _, fate := range order {
		parts = append(parts, fmt.Sprintf("%d %s", counts[fate], fate))
	}
	open := len(targets) - counts[mended] - counts[fixed] - counts[accepted]
	return fmt.Sprintf("Of %s: %s; %d still open.", phrase.Count(len(targets), "finding"), strings.Join(parts, ", "), open)
}
