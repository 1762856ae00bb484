// Package evals measures the agent: with each version of a skill, on a suite of
// tasks, or on SWE-bench instances. Every run has a temporary workspace.
package evals

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/git"
	"audit/internal/llm"
)

// checkTimeout bounds the command that tests a run's work.
const checkTimeout = 10 * time.Minute

// Effort is what a run took, and how it ended.
type Effort struct {
	Steps   int         `json:"steps"`
	Usage   llm.Usage   `json:"usage"`
	Seconds float64     `json:"seconds"`
	Stop    host.Reason `json:"stopReason"`
	Error   string      `json:"error,omitempty"` // why the run says nothing about the agent

	Answer string `json:"-"`
	Patch  string `json:"-"`
}

// bench is a temporary workspace with an agent in it.
type bench struct {
	agent   *chat.Agent
	scratch *git.Scratch
	effort  Effort
}

// filler puts a run's files into an empty folder.
type filler func(ctx context.Context, dir string) (*git.Scratch, error)

// onBench lends a bench to use, and removes it afterwards.
func onBench(ctx context.Context, parent *chat.Agent, fill filler, c chat.Child, use func(*bench) error) error {
	dir, err := os.MkdirTemp("", "audit-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{}
	if b.scratch, err = fill(ctx, dir); err != nil {
		return fmt.Errorf("the workspace for a run could not be made: %w", err)
	}
	if c.Workspace, err = pipeline.OpenWorkspace(ctx, dir); err != nil {
		return err
	}
	c.Host, c.Keep = host.Silent{}, staysLocal
	c.Hooks = append(c.Hooks, plug.Hook{Observe: b.observe})
	if b.agent, err = parent.Spawn(c); err != nil {
		return err
	}
	defer b.agent.Close()
	return use(b)
}

// staysLocal keeps the tools that neither reach the web nor outlast the run.
func staysLocal(t tool.Tool) bool {
	return slices.Contains(strings.Fields(`read_file write_file edit_file run_command list_dir glob grep symbols
		findings run_audit todo load_skill ast_grep ast_edit`), t.Name)
}

func (b *bench) observe(e host.Event) {
	b.effort.Usage.Add(billed(e))
	switch {
	case e.Kind == host.Request:
		b.effort.Steps++
	case e.Kind == host.Reply && e.Message != nil:
		b.effort.Answer = e.Message.Text
	case e.Kind == host.Stop && (b.effort.Stop == "" || b.effort.Stop == host.Done):
		b.effort.Stop = e.Reason
	}
}

func billed(e host.Event) llm.Usage {
	if e.Kind == host.Reply || e.Kind == host.Aside {
		return e.Usage
	}
	return llm.Usage{}
}

// work has the agent carry out a prompt, which may be a /fix. Its error ends the whole eval.
func (b *bench) work(ctx context.Context, prompt string) (Effort, error) {
	start := time.Now()
	var err error
	if strings.HasPrefix(prompt, "/fix ") {
		err = b.agent.Handle(ctx, prompt)
	} else {
		err = b.agent.Do(ctx, chat.Task{Prompt: prompt})
	}
	e := b.effort
	e.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	switch stopped, ok := errors.AsType[*chat.Stopped](err); {
	case ctx.Err() != nil:
		return e, ctx.Err()
	case ok && stopped.Reason == host.Failure:
		e.Stop, e.Error = host.Failure, b.agent.Redact(stopped.Detail)
	case !ok && err != nil:
		e.Stop, e.Error = host.Failure, err.Error()
	case e.Steps == 0:
		e.Stop, e.Error = host.Failure, "the prompt gave the model nothing to do"
	}
	e.Patch, err = b.scratch.Patch(ctx)
	return e, err
}
