package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/project"
	"audit/internal/app/pipeline"
	"audit/internal/inert"
	"audit/ledger"
	"audit/report"
)

// work is what the done gate knows of a turn.
type work struct {
	targets []ledger.Finding
	proof   string // what was checked, once the gate has passed

	edited, verified bool // guarded by the agent's mutex; verified means since the last edit

	once     sync.Once
	baseline *report.Report // from before the first change
	err      error
}

// Audit runs the detectors on the workspace as it is now, and writes nothing.
func (a *Agent) Audit(ctx context.Context, req pipeline.Request) (*report.Report, error) {
	a.Status("auditing")
	defer a.Status("")
	r, err := a.Workspace.Run(ctx, req)
	if r == nil {
		return nil, err
	}
	return r, nil
}

// takeBaseline audits the workspace before a turn's first change, for this agent
// and for those above it that share the workspace.
func (a *Agent) takeBaseline(ctx context.Context) {
	for above := a; above != nil && above.tree == a.tree; above = above.Parent {
		above.mu.Lock()
		w := above.work
		above.mu.Unlock()
		if w != nil {
			w.once.Do(func() { w.baseline, w.err = above.Audit(ctx, pipeline.Request{}) })
		}
	}
}

// noteChecks records whether a build or test has passed. A later failure takes that back.
func (a *Agent) noteChecks(commands []string, passed bool) {
	if !slices.ContainsFunc(commands, func(line string) bool { return a.Shell.Parse(line).Verifies() }) {
		return
	}
	for above := a; above != nil && above.tree == a.tree; above = above.Parent {
		above.mu.Lock()
		if above.work != nil {
			above.work.verified = passed
		}
		above.mu.Unlock()
	}
}

// object is the done gate. It returns what stands in the way, or nothing.
func (a *Agent) object(ctx context.Context, w *work, answer string) string {
	a.mu.Lock()
	edited, verified := w.edited, w.verified
	a.mu.Unlock()
	var objections []string
	if edited || len(w.targets) > 0 && !a.Gate.Mode().Plan {
		f := facts{edited: edited, verified: verified, targets: w.targets}
		if x, err := a.Index(ctx); err == nil && !a.untested {
			f.check = project.Check(x)
		}
		a.takeBaseline(ctx)
		after, err := a.Audit(ctx, pipeline.Request{})
		if err = cmp.Or(err, w.err); err != nil {
			return fmt.Sprintf("the audit that checks the work could not run: %v", err)
		}
		f.before, f.after = w.baseline.Findings, after.Findings
		objections, w.proof = f.objections(), f.proof()
	}
	for _, h := range a.hooks {
		if len(objections) == 0 && h.Object != nil {
			objections = slices.DeleteFunc([]string{h.Object(ctx, answer)}, func(text string) bool { return text == "" })
		}
	}
	return strings.Join(objections, "\n")
}

// facts are all that the done gate's rules go by.
type facts struct {
	edited, verified bool
	check            string // the project's build or test command, if it has one
	targets          []ledger.Finding
	before, after    []ledger.Finding
}

func (f facts) objections() (all []string) {
	if f.edited && !f.verified && f.check != "" {
		all = append(all, fmt.Sprintf("no test or build has passed since the last edit; run one, such as `%s`, with no pipe after it", f.check))
	}
	fresh := slices.DeleteFunc(introduced(f.before, f.after), func(n ledger.Finding) bool { return !n.Pending() })
	// Measured against a baseline that lacks them, the targets that remain look new.
	others := slices.DeleteFunc(slices.Clone(f.before), func(b ledger.Finding) bool { return holds(f.targets, b) })
	remaining := slices.DeleteFunc(introduced(others, f.after), func(n ledger.Finding) bool {
		return !holds(f.targets, n) && (!n.Pending() || holds(fresh, n)) || !n.Actionable && n.Reason == ""
	})
	if len(remaining) > 0 {
		all = append(all, "a fresh audit still has these findings (silencing one does not fix it):\n"+inert.Data("findings", findings.List(remaining)))
	}
	if fresh = slices.DeleteFunc(fresh, func(n ledger.Finding) bool { return holds(remaining, n) }); len(fresh) > 0 {
		all = append(all, "the changes introduced or worsened these findings:\n"+inert.Data("findings", findings.List(fresh)))
	}
	return all
}

func (f facts) proof() string {
	var proved []string
	if f.verified {
		proved = append(proved, "a test or build passed after the last edit")
	}
	if len(f.targets) > 0 {
		proved = append(proved, "a fresh audit no longer finds what was to be fixed")
	}
	return strings.Join(append(proved, "no new finding"), "; ")
}

func holds(findings []ledger.Finding, f ledger.Finding) bool {
	return slices.ContainsFunc(findings, func(g ledger.Finding) bool { return g.ID == f.ID })
}

// introduced matches findings as the ledger does, so a moved or renamed one is not new.
func introduced(before, after []ledger.Finding) (added []ledger.Finding) {
	for _, family := range pipeline.FamilyNames() {
		of := func(findings []ledger.Finding) []ledger.Finding {
			return slices.DeleteFunc(slices.Clone(findings), func(f ledger.Finding) bool { return f.Family != family || f.Seed == nil })
		}
		added = append(added, ledger.Introduced(of(before), of(after))...)
	}
	return added
}
