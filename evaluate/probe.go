package evaluate

import (
	"context"
	"errors"
	"fmt"

	"audit/detect"
	"audit/internal/llm"
	"audit/internal/lookup"
	"audit/ledger"
)

// ProbeVerdict has the model judge a small example whose fault is plain. It returns
// the model's ruling, or why there was no valid one.
func (j *Judge) ProbeVerdict(ctx context.Context) (*ledger.Ruling, error) {
	t := &task{prompt: promptFor("doc-drift"), brief: detect.Brief{Exhibits: []detect.Exhibit{
		{Label: "passage", At: detect.Location{Path: "example.md"}, Text: "## Get\n\n`Get` returns an error if the key is missing."},
		{Label: "code", At: detect.Location{Path: "example.go"}, Text: "// Get panics if the key is missing.\nfunc Get(key string) string"},
	}}}
	t.request, _ = j.opening(t.prompt, &ledger.Finding{}, t.brief)
	v, err := (&conversation{Judge: j, task: t}).hold(ctx)
	return v.ruling, err
}

// ProbeTools asks the model for one tool call, and checks the call.
func (j *Judge) ProbeTools(ctx context.Context) error {
	tool := lookup.ReadFile().Tool
	reply, err := j.Model.Complete(ctx, llm.Request{
		Tools:    []llm.Tool{tool},
		Messages: []llm.Message{{Role: llm.User, Text: "Use the read_file tool to read the file README.md."}},
	})
	switch {
	case err != nil:
		return err
	case len(reply.Calls) == 0:
		return errors.New("the model answered in words instead of calling the tool (llama.cpp needs --jinja, and a chat template that shows tools)")
	case reply.Calls[0].Name != tool.Name:
		return fmt.Errorf("the model called %q, which it was not offered", reply.Calls[0].Name)
	}
	_, err = llm.Arguments[lookup.ReadArgs](reply.Calls[0].Arguments)
	return err
}
