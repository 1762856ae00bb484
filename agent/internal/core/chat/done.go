package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/loop"
	"audit/agent/internal/core/proof"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/syntax"
	"audit/ledger"
)

// doneGate judges one answer, by what the turn has done so far.
type doneGate struct {
	*Agent
	work   *work
	deeds  deeds
	answer string

	objections []loop.Objection
	proved     []string
}

func (g *doneGate) object(fact, advice string) {
	g.objections = append(g.objections, loop.Objection{Fact: fact, Advice: advice})
}

func (g *doneGate) objectTo(all []ledger.Finding, fact, advice string) {
	if len(all) > 0 {
		g.objections = append(g.objections, loop.Objection{Fact: fact, Data: findings.List(all), Advice: advice})
	}
}

// judge is the done gate. It says how the turn ends, or why it cannot yet.
func (a *Agent) judge(ctx context.Context, w *work, answer string) loop.Verdict {
	g := &doneGate{Agent: a, work: w, deeds: w.snapshot(), answer: answer}
	verdict := loop.Verdict{Reason: host.Done}
	if len(g.deeds.originals) > 0 || len(w.targets) > 0 && !a.Gate.Mode().Plan {
		verdict = g.weigh(ctx)
	}
	for _, h := range a.hooks {
		if verdict.Reason != host.Done || h.Object == nil {
			continue
		}
		if objection := h.Object(ctx, answer); objection != "" {
			fact, advice, _ := strings.Cut(objection, "\n")
			verdict = loop.Verdict{Objections: []loop.Objection{{Fact: fact, Advice: advice}}}
		}
	}
	w.answers++
	return verdict
}

func (g *doneGate) weigh(ctx context.Context) loop.Verdict {
	after, err := g.Audit(ctx, pipeline.Request{NoHistory: true})
	g.work.once.Do(func() { g.work.baseline = after }) // with no baseline yet, nothing has changed
	if err = cmp.Or(err, g.work.err); err != nil {
		g.object(fmt.Sprintf("the audit that checks the work could not run: %v", err), "")
		return loop.Verdict{Objections: g.objections}
	}
	audits := proof.Audits{Targets: g.work.targets, Before: g.work.baseline.Findings, After: after.Findings, Index: after.Index}
	remaining, fresh := audits.Compare()
	changed := g.edits(g.deeds.originals)
	if verdict, ends := g.leftOpen(remaining, fresh, len(changed) > 0); ends {
		return verdict
	}

	mayRetry := g.weighRuns(ctx, after.Index)
	left := slices.Concat(remaining, fresh)
	if len(g.work.targets) == 1 {
		if gain, improved := proof.Improvement(g.work.targets[0], left); improved && len(g.objections) == 0 {
			detail := strings.Join(append([]string{gain}, g.proved...), "; ")
			return loop.Verdict{Reason: host.Improved, Detail: detail + "; what is left:\n" + findings.List(left)}
		} else if improved {
			remaining, fresh = nil, nil
		}
	}
	g.objectTo(remaining, "a fresh audit still has these findings",
		fmt.Sprintf("Silencing one does not fix it. If one is wrong, change nothing, and answer %q and your reason.", proof.DisputeMark))
	g.objectTo(fresh, "the changes introduced or worsened these findings", "")
	g.weighErasures(ctx, changed)
	switch {
	case len(g.objections) == 0:
		return loop.Verdict{Reason: host.Done, Detail: g.proof()}
	case !mayRetry:
		return loop.Verdict{Reason: host.Unverified, Detail: loop.Facts(g.objections)}
	}
	return loop.Verdict{Objections: g.objections}
}

// leftOpen ends a turn whose findings stay by a decision, which sending the model back would not change.
func (g *doneGate) leftOpen(remaining, fresh []ledger.Finding, changed bool) (_ loop.Verdict, ends bool) {
	if len(remaining) == 0 || len(fresh) > 0 {
		return loop.Verdict{}, false
	}
	f := remaining[0]
	if i := slices.IndexFunc(g.deeds.refused, refusal.needsUser); i >= 0 {
		return loop.Verdict{Reason: host.Declined, Detail: fmt.Sprintf("%s; %s is still open", g.deeds.refused[i], f.ID)}, true
	}
	if reason, disputed := proof.Dispute(g.answer, g.work.answers > 0); disputed && !changed {
		g.work.dispute = reason
		return loop.Verdict{Reason: host.Disputed, Detail: fmt.Sprintf("the model finds it wrong. If you agree: /accept %s %s", f.ID, reason)}, true
	}
	return loop.Verdict{}, false
}

// weighErasures objects to a finding that is gone only because its text is, unless the user agrees.
func (g *doneGate) weighErasures(ctx context.Context, changed []tool.Edit) {
	for _, e := range changed {
		before, _ := syntax.Decode(e.Before)
		after, _ := syntax.Decode(e.After)
		erased := slices.ContainsFunc(g.work.targets, func(f ledger.Finding) bool { return proof.Erased(f, e.Path, string(before), string(after)) })
		if erased && g.deeds.unseen[e.Path] && !g.agrees(ctx, e) {
			g.object("the text that the finding is about was removed from "+e.Path+" or hidden, and the user has not agreed to that",
				"Restore the text and correct it, or say why it should go.")
		}
	}
}

// agrees asks once about each state of a file. No mode or grant answers for the user.
func (g *doneGate) agrees(ctx context.Context, e tool.Edit) bool {
	diff := tool.Diff(e)
	agreed, asked := g.work.erasures[diff]
	if !asked {
		reasons := []string{"it ends the finding by removing the text, not by correcting it"}
		answer, _ := g.Confirm(ctx, host.Question{Title: "this deletion in " + e.Path + " to count as the fix", Diff: diff, Reasons: reasons})
		agreed = answer == host.Yes
		g.work.erasures[diff] = agreed
	}
	return agreed
}

func (g *doneGate) proof() string {
	switch {
	case slices.ContainsFunc(g.work.targets, proof.Judged):
		g.proved = append(g.proved, "the text that a model found false has changed, and `audit --llm` judges it again")
	case len(g.work.targets) > 0:
		g.proved = append(g.proved, "a fresh audit no longer finds what was to be fixed")
	}
	return strings.Join(append(g.proved, "no new finding"), "; ")
}

// judgeMend checks sure fixes. They change only documents and comments, so they need no build.
func (a *Agent) judgeMend(ctx context.Context, w *work) Outcome {
	g := &doneGate{Agent: a, work: w}
	after, err := a.Audit(ctx, pipeline.Request{NoHistory: true})
	if err = cmp.Or(err, w.err); err != nil {
		return Outcome{Reason: host.Unverified, Detail: fmt.Sprintf("the audit that checks the work could not run: %v", err)}
	}
	remaining, fresh := proof.Audits{Targets: w.targets, Before: w.baseline.Findings, After: after.Findings, Index: after.Index}.Compare()
	g.objectTo(remaining, "a fresh audit still has these findings", "")
	g.objectTo(fresh, "the changes introduced or worsened these findings", "")
	if len(g.objections) > 0 {
		return Outcome{Reason: host.Unverified, Detail: loop.Facts(g.objections)}
	}
	return Outcome{Reason: host.Done, Detail: g.proof()}
}
