// Package demo is a sample repository, and a scripted model that fixes its one finding.
// Everything between the two is the real agent.
package demo

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"audit/internal/llm"
)

//go:embed sample.txtar
var sample []byte

// Task is the line that the model has a script for.
const Task = "/fix doc-drift"

// Unpack writes the sample repository into dir.
func Unpack(dir string) error {
	files, err := txtar.FS(txtar.Parse(sample))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// Model plays the script.
type Model struct {
	Pause time.Duration // between words, so that a person can follow
}

// Complete implements [llm.Model].
func (m Model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply := llm.Reply{Message: next(req.Messages)}
	reply.Role = llm.Assistant
	for i := range reply.Calls {
		reply.Calls[i].ID = fmt.Sprintf("demo_%d_%d", len(req.Messages), i)
	}
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		select {
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		case <-time.After(m.Pause):
		}
		if req.Stream != nil {
			req.Stream(word)
		}
	}
	return reply, nil
}

func next(messages []llm.Message) llm.Message {
	script := []llm.Message{
		{Text: "The README names a method that the audit cannot find. I will guess its new name.", Calls: []llm.Call{
			{Name: "read_file", Arguments: `{"path": "README.md"}`},
			{Name: "edit_file", Arguments: `{"path": "README.md", "old": "Greeter.SayHello", "new": "Greeter.Welcome"}`},
		}},
		{Text: "Done."},
		{Text: "The done gate caught my guess. I will look at the code.", Calls: []llm.Call{
			{Name: "symbols", Arguments: `{"name": "Greet"}`},
		}},
		{Text: "`Greeter` has one method, `Greet`.", Calls: []llm.Call{
			{Name: "edit_file", Arguments: `{"path": "README.md", "old": "Greeter.Welcome", "new": "Greeter.Greet"}`},
		}},
		{Text: "The README now names **`Greeter.Greet`**."},
	}
	for i, m := range slices.Backward(messages) {
		switch {
		case m.Role == llm.ToolResult && (strings.Contains(m.Text, "\nrefused: ") || strings.Contains(m.Text, "\nerror: ")):
			return llm.Message{Text: "That step was refused or failed, and my script has no other way, so I stop here."}
		case m.Role != llm.User || strings.HasPrefix(m.Text, "[audit]"):
		case strings.HasPrefix(m.Text, "Fix the finding"):
			said := slices.DeleteFunc(slices.Clone(messages[i:]), func(m llm.Message) bool { return m.Role != llm.Assistant })
			return script[min(len(said), len(script)-1)]
		default:
			return llm.Message{Text: "I am a script, and know only `" + Task + "`. Try `/undo`, `/findings` or `/help`; `audit init` sets up a real model."}
		}
	}
	return llm.Message{Text: "I am a script."}
}
