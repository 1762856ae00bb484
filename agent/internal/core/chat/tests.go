package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/project"
	"audit/agent/internal/core/proof"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
	"audit/detect/index"
	"audit/internal/llm"
)

// rerunTimeout bounds the run that shows whether a test failed before the turn too.
const rerunTimeout = 10 * time.Minute

// weighRuns objects unless a build or test has passed on the code as it is, and no failure is
// the turn's doing. It reports whether the model could still do anything about that.
func (g *doneGate) weighRuns(ctx context.Context, x *index.Index) (mayRetry bool) {
	d := g.deeds
	if len(d.originals) == 0 || g.untested {
		return true
	}
	command := project.Check(x)
	var whole shell.Check
	if checks := g.Shell.Parse(command).Checks(); len(checks) > 0 {
		whole = checks[0]
	}
	current := func(r proof.Run) bool { return r.Edits == d.codeEdits && !r.Idle }
	passed := slices.ContainsFunc(d.runs, func(r proof.Run) bool { return current(r) && !r.Failed })
	var inherited []string
	for _, r := range proof.Standing(d.runs, whole) {
		switch {
		case !current(r):
			g.object(fmt.Sprintf("`%s` failed, and has not run since the last edit", r.Check), "Run it again; no lesser check makes up for it.")
		case g.failedBefore(ctx, r):
			inherited = append(inherited, cmp.Or(few(r.Failures), "`"+r.String()+"`"))
		default:
			g.object(strings.TrimSuffix(fmt.Sprintf("`%s` fails: %s", r.Check, few(r.Failures)), ": "), "Make it pass; no lesser check makes up for it.")
		}
	}
	advice := fmt.Sprintf("Run one, such as `%s`, with no pipe after it.", command)
	switch {
	case len(g.objections) > 0:
	case len(inherited) > 0:
		g.proved = append(g.proved, "nothing fails but "+strings.Join(inherited, ", ")+", which failed before this turn too")
	case passed:
		g.proved = append(g.proved, "a test or build passed after the last edit")
	case d.codeEdits == 0:
		g.proved = append(g.proved, "only documents changed, so no build was needed")
	case command == "":
	case slices.ContainsFunc(d.runs, func(r proof.Run) bool { return r.Idle && r.Edits == d.codeEdits }):
		g.object("no test has run since the last edit, as the filter matched none", advice)
	default:
		g.object("no test or build has passed since the last edit", advice)
	}
	return !d.checkDenied || len(g.objections) == 0
}

func few(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// failedBefore reports whether all that fails in a run failed before the turn's first change too.
func (g *doneGate) failedBefore(ctx context.Context, r proof.Run) bool {
	// Where no test is named, a change of code could hide behind the old failure.
	onlyDocuments := g.deeds.codeEdits == 0
	excuses := func(earlier proof.Run) bool {
		return earlier.Failed && (r.NoWorse(earlier) || onlyDocuments && len(r.Failures) == 0 && r.Covers(earlier.Check))
	}
	if slices.ContainsFunc(g.deeds.runs, func(earlier proof.Run) bool { return earlier.Untouched && excuses(earlier) }) {
		return true
	}
	if len(r.Failures) == 0 && !onlyDocuments {
		return false
	}
	reruns, tried := g.work.reruns[r.Line]
	if !tried {
		var err error
		if reruns, err = g.rerun(ctx, r.Line); err != nil {
			g.Notify("It is not known whether `%s` failed before this turn: %v", r.Check, err)
		}
		g.work.reruns[r.Line] = reruns
	}
	return slices.ContainsFunc(reruns, excuses)
}

// rerun runs a line in a copy of the workspace that lacks the turn's changes.
func (g *doneGate) rerun(ctx context.Context, line string) ([]proof.Run, error) {
	script := g.Shell.Parse(line)
	if !script.OnlyChecks() {
		return nil, errors.New("the line does more than test")
	}
	arguments, _ := json.Marshal(map[string]string{"command": line})
	action := tool.Action{Title: line + " (on a copy, as it was before this turn)", Commands: []string{line}}
	if err := g.admit(ctx, llm.Call{Name: "run_command", Arguments: string(arguments)}, action); err != nil {
		return nil, err
	}
	x, err := g.Index(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "audit-before-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	g.Status("testing the files as they were")
	defer g.Status("")
	if err := g.Files.CopyBefore(dir, pathsOf(x), g.deeds.originals); err != nil {
		return nil, err
	}
	output, err := g.Shell.Elsewhere(ctx, dir, line, rerunTimeout)
	return proof.Runs(line, script.Checks(), output, err != nil), ctx.Err()
}

func pathsOf(x *index.Index) []string {
	paths := make([]string, len(x.Files()))
	for i, f := range x.Files() {
		paths[i] = f.Path
	}
	return paths
}
