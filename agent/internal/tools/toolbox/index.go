package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/lookup"
)

// Lookup offers one of the tools over the index.
func Lookup(a *plug.Site, t lookup.Tool) tool.Tool {
	return tool.Tool{Tool: t.Tool, Parallel: true, Prepare: func(_ context.Context, arguments string) (tool.Action, error) {
		var args struct{ Path, Pattern, Name, Query, Symbol string }
		_ = json.Unmarshal([]byte(arguments), &args) // the tool will say what is wrong
		return tool.Action{
			Title: strings.TrimSpace(cmp.Or(args.Pattern, args.Name, args.Query, args.Symbol) + " " + args.Path),
			Reads: []string{cmp.Or(args.Path, ".")},
			Run: tool.Text(func(ctx context.Context) (string, error) {
				x, err := a.Index(ctx)
				if err != nil {
					return "", err
				}
				text, err := t.Run(ctx, x, arguments)
				return a.Gate.Unread(text), err
			}),
		}, nil
	}}
}

// Findings lists the open findings, or explains one.
func Findings(a *plug.Site) tool.Tool {
	type args struct {
		ID     string `json:"id,omitempty" description:"Show this finding with its evidence."`
		Family string `json:"family,omitempty" enum:"clone,complexity,fragmentation,doc-drift,doc-sync"`
		Path   string `json:"path,omitempty" description:"A file or folder."`
	}
	return tool.Reader("findings", "List the open findings, or explain one.", func(_ context.Context, args args) (tool.Action, error) {
		return tool.Action{Title: cmp.Or(args.ID, args.Family, args.Path), Run: tool.Text(func(ctx context.Context) (string, error) {
			r, err := a.Audit(ctx, pipeline.Request{Families: strings.Fields(args.Family)})
			if err != nil {
				return "", err
			}
			open := findings.Open(r, cmp.Or(args.ID, args.Path))
			if len(open) == 1 {
				return findings.Explain(r, open[0]), nil
			}
			return cmp.Or(findings.List(open), "No open finding matches."), nil
		})}, nil
	})
}

// RunAudit audits the workspace afresh.
func RunAudit(a *plug.Site) tool.Tool {
	type args struct {
		Family string `json:"family,omitempty" enum:"clone,complexity,fragmentation,doc-drift,doc-sync"`
		Since  string `json:"since,omitempty" description:"Only what was introduced since this commit, such as HEAD."`
	}
	return tool.Reader("run_audit", "Audit the workspace as it is now, to see what your edits fixed or caused.", func(_ context.Context, args args) (tool.Action, error) {
		return tool.Action{Title: args.Family, Run: tool.Text(func(ctx context.Context) (string, error) {
			r, err := a.Audit(ctx, pipeline.Request{Families: strings.Fields(args.Family), Since: args.Since})
			if err != nil {
				return "", err
			}
			open := findings.Open(r, "")
			lines := []string{fmt.Sprintf("Open findings: %d. Files skipped: %d.", len(open), len(r.Skipped)), findings.List(open)}
			return strings.Join(append(lines, r.Warnings...), "\n"), nil
		})}, nil
	})
}
