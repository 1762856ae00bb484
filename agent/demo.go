package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"audit/agent/internal/hosts/demo"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/llm"
)

// Demo runs a session with a scripted model, in a sample repository that it removes afterwards.
func Demo(ctx context.Context, o Options) error {
	dir, err := os.MkdirTemp("", "audit-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	root := filepath.Join(dir, "greet")
	if err := demo.Unpack(root); err != nil {
		return err
	}
	if o.Workspace, err = pipeline.OpenWorkspace(ctx, root); err != nil {
		return err
	}
	if o.Env, err = config.LoadEnv(root); err != nil {
		return err
	}
	o.Env = o.Env.With(map[string]string{llm.ModelVariable: "scripted-demo"})
	o.home, o.model = filepath.Join(dir, config.Dir), demo.Model{}
	o = o.opened()
	if o.Web || o.interactive() {
		o.Input, o.model = cmp.Or(o.Input, demo.Task), demo.Model{Pause: 40 * time.Millisecond}
	} else {
		o.Prompt, o.AutoApprove = cmp.Or(o.Prompt, demo.Task), true
	}
	fmt.Fprintln(os.Stderr, "This is a demo: the model is scripted and offline, and the repository is a temporary sample.\nThe loop, the tools, the consent gate and the audit are real.")
	return Chat(ctx, o)
}
