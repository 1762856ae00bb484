// Package commands is the slash commands that every agent has.
package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/host"
	"audit/internal/app/pipeline"
	"audit/internal/inert"
	"audit/internal/phrase"
	"audit/ledger"
	"audit/report"
)

// Findings returns the commands that work on findings.
func Findings() []chat.Command {
	return []chat.Command{
		{Name: "findings", Usage: "[FAMILY|PATH]", Summary: "list the open findings, and pick one to fix or accept", Run: pick},
		{Name: "fix", Usage: "[--parallel] ID|FAMILY|PATH|all", Summary: "fix findings, the sure ones without a model, and prove it", Run: fix},
		{Name: "accept", Usage: "ID REASON", Summary: "record in the ledger that a finding stays", Run: accept},
	}
}

func pick(ctx context.Context, a *chat.Agent, selector string) error {
	r, open, err := Select(ctx, a, selector)
	if err != nil {
		return err
	}
	if len(open) == 0 {
		a.Print("No open findings.")
		return nil
	}
	var options []string
	for _, f := range open {
		options = append(options, findings.List([]ledger.Finding{f}))
	}
	i, err := a.Host.Choose(ctx, phrase.Count(len(open), "open finding")+"; pick one to fix or accept", options)
	if i < 0 || errors.Is(err, host.ErrUnattended) {
		a.Print("%s", findings.List(open))
		return nil
	}
	f := open[i]
	for {
		switch i, err := a.Host.Choose(ctx, f.ID+"  "+f.Summary, []string{"Fix it", "Accept it", "Show the evidence"}); i {
		case 0:
			return fixAll(ctx, a, r, []ledger.Finding{f}, false)
		case 1: // the reason is for the user to write
			a.Emit(host.Event{Kind: host.Draft, Text: "/accept " + f.ID + " "})
			a.Notify("Finish the line with your reason.")
			return nil
		case 2:
			a.Print("%s", findings.Explain(r, f))
		default:
			return err
		}
	}
}

// Select audits the workspace, and returns the open findings that the words name:
// ids, families, paths or "all".
func Select(ctx context.Context, a *chat.Agent, words string) (*report.Report, []ledger.Finding, error) {
	r, err := a.Audit(ctx, pipeline.Request{})
	if err != nil {
		return nil, nil, err
	}
	if words == "" || words == "all" {
		return r, findings.Open(r, ""), nil
	}
	var all []ledger.Finding
	for word := range strings.FieldsSeq(strings.ReplaceAll(words, ",", " ")) {
		open := findings.Open(r, word)
		_, nowhere := a.Workspace.Locate(word)
		if nowhere != nil && !slices.Contains(pipeline.FamilyNames(), word) && len(open) != 1 {
			return nil, nil, fmt.Errorf("%q is no family or path, and fits the ids of %d open findings; /findings lists them", word, len(open))
		}
		for _, f := range open {
			if !slices.ContainsFunc(all, func(named ledger.Finding) bool { return named.ID == f.ID }) {
				all = append(all, f)
			}
		}
	}
	return r, all, nil
}

// FixTask asks for one finding to be fixed.
func FixTask(r *report.Report, f ledger.Finding) chat.Task {
	return chat.Task{
		Title: fmt.Sprintf("/fix %s (%s)", f.ID, f.Locations[0]), Targets: []ledger.Finding{f},
		Prompt: fmt.Sprintf("Fix the finding %s, and keep the code's behaviour as it is.\n\n%s", f.ID, inert.Data("finding", findings.Explain(r, f))),
	}
}

func accept(ctx context.Context, a *chat.Agent, arguments string) error {
	id, reason, _ := strings.Cut(arguments, " ")
	reason = strings.Trim(strings.TrimPrefix(strings.TrimSpace(reason), "--reason"), ` "'`)
	switch {
	case reason == "":
		return errors.New("write /accept ID REASON, so that whoever reads the ledger next knows why")
	case a.Gate.Mode().Plan:
		return errors.New("plan mode is read-only; leave it with /mode ask")
	}
	r, err := a.Audit(ctx, pipeline.Request{})
	if err != nil {
		return err
	}
	var entry ledger.Entry
	err = ledger.Update(ctx, a.Workspace.Ledger, func(l *ledger.Ledger) (err error) {
		for _, f := range findings.Open(r, id) {
			l.Note(&f)
		}
		entry, err = l.Accept(id, reason)
		return err
	})
	if err == nil {
		a.Print("Accepted %s: %s", entry.ID, entry.Summary)
	}
	return err
}
