package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/host"
	"audit/agent/internal/tools/task"
	"audit/detect"
	"audit/internal/app/pipeline"
	"audit/internal/llm"
	"audit/internal/phrase"
	"audit/ledger"
	"audit/report"
)

// inParallel gives each finding to a subagent, in waves whose findings share no
// file. To the session it is one turn, so one /undo takes it all back.
func (x *fixing) inParallel(ctx context.Context, r *report.Report, targets []ledger.Finding) error {
	a := x.agent
	width, err := task.Of(a).Allowance()
	if err != nil {
		return err
	}
	title := "/fix --parallel (" + phrase.Count(len(targets), "finding") + ")"
	a.Emit(host.Event{Kind: host.Turn, Text: title, Message: &llm.Message{Role: llm.User, Text: title}})
	reports, err := x.inWaves(ctx, r, targets, width)
	text, unfinished := task.Summary(reports)
	a.Tell("[audit] Subagents have worked on the findings.\n" + text)

	out := chat.Outcome{Reason: host.Done, Detail: phrase.Count(len(reports), "subagent") + " passed the done gate"}
	switch {
	case ctx.Err() != nil:
		out = chat.Outcome{Reason: host.Interrupted, Detail: "what the subagents had done stays done"}
	case err != nil:
		out = chat.Outcome{Reason: host.Failure, Detail: err.Error()}
	case unfinished != nil:
		out = chat.Outcome{Reason: host.Unverified, Detail: unfinished.Error()}
	}
	a.Gate.EndTurn()
	a.Emit(host.Event{Kind: host.Stop, Reason: out.Reason, Text: out.Detail})
	if out.Reason != host.Done {
		return &chat.Stopped{Outcome: out}
	}
	return nil
}

func (x *fixing) inWaves(ctx context.Context, r *report.Report, targets []ledger.Finding, width int) (reports []task.Report, err error) {
	a := x.agent
	editor, err := task.Role("edit")
	for err == nil && len(targets) > 0 {
		var wave []ledger.Finding
		wave, targets = disjoint(targets, width)
		var briefs []task.Brief
		for _, f := range wave {
			briefs = append(briefs, task.Brief{Child: editor, Task: FixTask(r, f)})
		}
		a.Notify("Fixing at the same time:\n%s", findings.List(wave))
		for i, done := range task.Of(a).Run(ctx, briefs...) {
			reports = append(reports, done)
			x.settle(wave[i].ID, done.Reason)
			if done.Reason == host.Disputed && x.offer(ctx, wave[i].ID, done.Dispute) {
				x.fates[wave[i].ID] = accepted
			}
			a.Print("%s  %s", done.Line(), strings.Join(done.Files, ", "))
			if done.Reason == host.Failure {
				err = fmt.Errorf("%s failed: %s", done.Name, done.Detail)
			}
		}
		if err == nil && len(targets) > 0 { // the wave may have moved the others, or removed them too
			r, targets, err = x.stillOpen(ctx, targets)
		}
	}
	return reports, err
}

func (x *fixing) stillOpen(ctx context.Context, targets []ledger.Finding) (r *report.Report, open []ledger.Finding, err error) {
	if r, err = x.agent.Audit(ctx, pipeline.Request{}); err != nil {
		return nil, nil, err
	}
	for _, target := range targets {
		now := findings.Open(r, target.ID)
		if len(now) == 0 {
			x.fates[target.ID] = fixed
		}
		open = append(open, now...)
	}
	return r, open, nil
}

// disjoint takes, in order, up to width findings of which no two share a file.
func disjoint(findings []ledger.Finding, width int) (wave, rest []ledger.Finding) {
	taken := map[string]bool{}
	for _, f := range findings {
		if len(wave) == width || slices.ContainsFunc(f.Locations, func(at detect.Location) bool { return taken[at.Path] }) {
			rest = append(rest, f)
			continue
		}
		wave = append(wave, f)
		for _, at := range f.Locations {
			taken[at.Path] = true
		}
	}
	return wave, rest
}
