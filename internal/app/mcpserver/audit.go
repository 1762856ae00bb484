package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/internal/app/pipeline"
	"audit/internal/llm"
	"audit/ledger"
	"audit/report"
)

// pageSize keeps an answer within what clients let into a prompt.
const pageSize = 25

func define[A any](name, description string, run func(context.Context, workspace, A) (string, error)) tool {
	return tool{llm.NewTool[A](name, description), func(ctx context.Context, w workspace, arguments string) (text string, err error) {
		args, err := llm.Arguments[A](arguments)
		if err == nil {
			text, err = run(ctx, w, args)
		}
		return text, err
	}}
}

func runAudit() tool {
	type args struct {
		Family string `json:"family,omitempty" enum:"clone,complexity,fragmentation,doc-drift,doc-sync"`
		Path   string `json:"path,omitempty" description:"Report only on this file or folder."`
		Since  string `json:"since,omitempty" description:"Only what was introduced or made worse since this commit, such as HEAD."`
		Staged bool   `json:"staged,omitempty" description:"Only what the staged changes introduce or make worse."`
		Offset int    `json:"offset,omitempty" description:"How many findings to pass over."`
	}
	const description = "Audit the workspace as it is now. Returns JSON: the open findings, worst first, with totals, warnings and skipped files."
	return define("run_audit", description, func(ctx context.Context, w workspace, a args) (string, error) {
		if a.Staged && a.Since != "" {
			return "", errors.New("give staged or since, not both")
		}
		r, err := audit(ctx, w, a.Path, pipeline.Request{Families: strings.Fields(a.Family), Since: a.Since, Staged: a.Staged})
		if err != nil {
			return "", err
		}
		r.Findings = slices.DeleteFunc(r.Findings, func(f ledger.Finding) bool { return !f.Pending() })
		r.Findings, r.Warnings = page(r.Findings, a.Offset, r.Warnings)
		if more := len(r.Skipped) - pageSize; more > 0 {
			r.Skipped, r.Warnings = r.Skipped[:pageSize], append(r.Warnings, fmt.Sprintf("%d more files were skipped", more))
		}
		return asJSON(r)
	})
}

func findings() tool {
	type args struct {
		ID     string `json:"id,omitempty" description:"Explain this finding, with its code and evidence."`
		Family string `json:"family,omitempty" enum:"clone,complexity,fragmentation,doc-drift,doc-sync"`
		Path   string `json:"path,omitempty" description:"A file or folder."`
		Status string `json:"status,omitempty" enum:"open,accepted,suppressed" description:"open by default."`
		Offset int    `json:"offset,omitempty" description:"How many findings to pass over."`
	}
	return define("findings", "List the current findings in a line each, or explain one.", func(ctx context.Context, w workspace, a args) (string, error) {
		if a.ID != "" {
			return explain(ctx, w, a.ID)
		}
		r, err := audit(ctx, w, a.Path, pipeline.Request{Families: strings.Fields(a.Family)})
		if err != nil {
			return "", err
		}
		status := cmp.Or(a.Status, "open")
		shown, notes := page(slices.DeleteFunc(r.Findings, func(f ledger.Finding) bool { return string(f.Status) != status }), a.Offset, nil)
		var lines []string
		for _, f := range shown {
			lines = append(lines, strings.Join([]string{f.ID, string(f.Severity), f.Locations[0].String(), f.Summary}, "  "))
		}
		return cmp.Or(strings.Join(append(lines, notes...), "\n"), "No "+status+" finding matches."), nil
	})
}

func audit(ctx context.Context, w workspace, path string, req pipeline.Request) (*report.Report, error) {
	if path != "" {
		rel, err := w.Locate(path)
		if err != nil {
			return nil, err
		}
		req.Paths = []string{rel}
	}
	r, err := w.session.Run(ctx, w.Workspace, req)
	if r == nil {
		return nil, err
	}
	if req.Staged || req.Since != "" {
		w.Remember(req)
	}
	if err != nil {
		r.Warnings = append(r.Warnings, err.Error())
	}
	return r, nil
}

// page returns the findings from offset on that fit an answer, and adds a note if that is not all.
func page(all []ledger.Finding, offset int, notes []string) ([]ledger.Finding, []string) {
	start := min(max(offset, 0), len(all))
	end := min(start+pageSize, len(all))
	if end < len(all) {
		notes = append(notes, fmt.Sprintf("%d findings in all; go on with offset=%d", len(all), end))
	}
	return all[start:end], notes
}

func explain(ctx context.Context, w workspace, id string) (string, error) {
	found, err := w.Find(ctx, "", id)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fmt.Errorf("%q fits the ids of 0 findings; call findings without an id to list them", id)
	}
	var text strings.Builder
	err = report.Explain(&text, found[0].Report, found[0].Finding)
	return text.String(), err
}

func asJSON(r *report.Report) (string, error) {
	format, err := report.FormatNamed("json")
	if err != nil {
		return "", err
	}
	var indented, compact bytes.Buffer
	if err := format.Write(&indented, r); err != nil {
		return "", err
	}
	err = json.Compact(&compact, indented.Bytes())
	return compact.String(), err
}
