package chat

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/proof"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/llm"
	"audit/internal/syntax"
	"audit/ledger"
	"audit/report"
)

// work is what the done gate knows of a turn.
type work struct {
	targets []ledger.Finding

	once     sync.Once
	baseline *report.Report // from before the first change
	err      error

	// These are the done gate's own.
	answers  int                    // that it has judged
	dispute  string                 // why the model finds the target wrong
	erasures map[string]bool        // whether the user agreed, by diff
	reruns   map[string][]proof.Run // on the files from before the turn, by line

	mu    sync.Mutex
	deeds deeds
	shown []string // the diffs that the user has approved
}

// deeds are what a turn has done so far, its subagents included.
type deeds struct {
	originals   map[string]host.Change // the first change of each file
	unseen      map[string]bool        // the files with a change that the user was not shown
	codeEdits   int                    // changes of anything but documents
	runs        []proof.Run
	refused     []refusal // but for edits that were made after all
	checkDenied bool      // the user has declined a build or test since the last edit
}

// refusal is a change that was not allowed.
type refusal struct {
	ground tool.Ground
	what   string
	paths  []string // of an edit
}

func (r refusal) String() string {
	switch r.ground {
	case tool.Declined:
		return "you said no to " + r.what
	case tool.Unattended:
		return "nobody was there to allow " + r.what
	}
	return r.what + " was not allowed"
}

// needsUser reports whether it is an edit that only the user could still allow.
func (r refusal) needsUser() bool {
	return len(r.paths) > 0 && (r.ground == tool.Declined || r.ground == tool.Unattended)
}

func newWork(targets []ledger.Finding) *work {
	return &work{
		targets: targets, erasures: map[string]bool{}, reruns: map[string][]proof.Run{},
		deeds: deeds{originals: map[string]host.Change{}, unseen: map[string]bool{}},
	}
}

func (w *work) snapshot() deeds {
	w.mu.Lock()
	defer w.mu.Unlock()
	d := w.deeds
	d.originals, d.unseen, d.refused = maps.Clone(d.originals), maps.Clone(d.unseen), slices.Clone(d.refused)
	return d
}

// turns returns the work of this agent, and of those above it that share the workspace.
func (a *Agent) turns() (all []*work) {
	for above := a; above != nil && above.tree == a.tree; above = above.Parent {
		above.mu.Lock()
		if above.work != nil {
			all = append(all, above.work)
		}
		above.mu.Unlock()
	}
	return all
}

func (a *Agent) note(change func(*work)) {
	for _, w := range a.turns() {
		w.mu.Lock()
		change(w)
		w.mu.Unlock()
	}
}

// takeBaseline audits the workspace before a turn's first change.
func (a *Agent) takeBaseline(ctx context.Context) {
	audit := sync.OnceValues(func() (*report.Report, error) { return a.Audit(ctx, pipeline.Request{NoHistory: true}) })
	for _, w := range a.turns() {
		w.once.Do(func() { w.baseline, w.err = audit() })
	}
}

// changed puts changes of files on record.
func (a *Agent) changed(changes []host.Change, diff string) {
	a.note(func(w *work) {
		d := &w.deeds
		for _, c := range changes {
			if _, known := d.originals[c.Path]; !known {
				d.originals[c.Path] = c
			}
			if !slices.Contains(w.shown, diff) {
				d.unseen[c.Path] = true
			}
			if !syntax.LanguageOf(c.Path).IsDocument() {
				d.codeEdits++
				d.checkDenied = false
			}
			d.refused = slices.DeleteFunc(d.refused, func(r refusal) bool { return slices.Contains(r.paths, c.Path) })
		}
	})
	a.Emit(host.Event{Kind: host.Changed, Changes: changes, Text: diff})
}

func (a *Agent) noteRefusal(call llm.Call, action tool.Action, ground tool.Ground) {
	r := refusal{ground: ground, what: strings.TrimSpace(call.Name + " " + host.FirstLine(action.Title))}
	for _, e := range action.Edits {
		r.paths = append(r.paths, cmp.Or(e.Path, action.Title))
	}
	if len(r.paths) > 0 {
		r.what = "the edit of " + strings.Join(r.paths, ", ")
	}
	checks := slices.ContainsFunc(action.Commands, func(line string) bool { return len(a.Shell.Parse(line).Checks()) > 0 })
	a.note(func(w *work) {
		w.deeds.refused = append(w.deeds.refused, r)
		w.deeds.checkDenied = w.deeds.checkDenied || checks && ground == tool.Declined
	})
}

// shortfall returns a refusal that the user should not take "done" to have overcome:
// an edit that was never made, or any in a turn that changed nothing.
func (d deeds) shortfall() (refusal, bool) {
	for _, r := range d.refused {
		if len(r.paths) > 0 || len(d.originals) == 0 {
			return r, true
		}
	}
	return refusal{}, false
}

// noteRuns records what a command shows of the project's build and tests.
func (a *Agent) noteRuns(commands []string, output string, failed bool) {
	for _, line := range commands {
		checks := a.Shell.Parse(line).Checks()
		if len(checks) == 0 {
			continue
		}
		runs := proof.Runs(line, checks, a.Shell.Whole(output), failed)
		a.note(func(w *work) {
			for _, r := range runs {
				r.Edits, r.Untouched = w.deeds.codeEdits, len(w.deeds.originals) == 0
				w.deeds.runs = append(w.deeds.runs, r)
			}
		})
	}
}

// edits returns how each file differs now from what it was before its first change.
func (a *Agent) edits(originals map[string]host.Change) (edits []tool.Edit) {
	for _, path := range slices.Sorted(maps.Keys(originals)) {
		c := originals[path]
		e := tool.Edit{Path: path}
		if !c.Created {
			e.Before = append([]byte{}, c.Before...)
		}
		_, e.After, _ = a.Files.Read(path) // nil if it is gone
		if !c.Lost && (!bytes.Equal(e.Before, e.After) || (e.Before == nil) != (e.After == nil)) {
			edits = append(edits, e)
		}
	}
	return edits
}
