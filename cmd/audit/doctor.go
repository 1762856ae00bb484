package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"audit/detect/index"
	"audit/evaluate"
	"audit/internal/app/pipeline"
	"audit/internal/cache"
	"audit/internal/llm"
	"audit/ledger"
)

func doctorCommand(place *place) *cobra.Command {
	var endpoint endpointFlags
	cmd := &cobra.Command{
		Use: "doctor [MODEL]", Short: "Check the set-up, and probe the model",
		Long: `Check the workspace, its configuration and the programs that audit uses. If a
model is set up, ask it for one verdict and one tool call, which costs about a
thousand tokens.`,
		Example: "  audit doctor\n  audit doctor qwen3 --provider ollama",
		Args:    cobra.MaximumNArgs(1),
		RunE: inWorkspace(place, func(ctx context.Context, w *pipeline.Workspace, args []string) error {
			if len(args) > 0 {
				endpoint.model = args[0]
			}
			var d doctor
			d.workspace(ctx, w)
			d.model(ctx, w, endpoint)
			if d.failures > 0 {
				return fmt.Errorf("%d of the checks failed", d.failures)
			}
			return nil
		}),
	}
	endpoint.register(cmd)
	return cmd
}

type doctor struct{ failures int }

// check prints one line, and reports whether all is well.
func (d *doctor) check(subject, finding string, err error) bool {
	if err != nil {
		d.failures++
		say("FAIL  %-10s %v", subject, err)
	} else {
		say("ok    %-10s %s", subject, finding)
	}
	return err == nil
}

func (d *doctor) note(subject, text string) { say("note  %-10s %s", subject, text) }

func (d *doctor) workspace(ctx context.Context, w *pipeline.Workspace) {
	x, docs, err := w.Survey(ctx)
	if x == nil {
		d.check("workspace", "", err)
		return
	}
	d.check("workspace", fmt.Sprintf("%s, %d files", w.Root, len(x.Files())), nil)
	if err != nil {
		d.check("doc-map", "", err)
	} else {
		d.check("doc-map", fmt.Sprintf("%d documents, %d translation pairs", len(docs.Docs), len(docs.Pairs)), nil)
		warn(docs.Warnings...)
	}
	warn(w.Settings.Warnings...)
	if book, err := ledger.Load(w.Ledger); err != nil {
		d.check("ledger", "", err)
	} else {
		d.check("ledger", fmt.Sprintf("%d entries", len(book.Entries())), nil)
	}
	facts := cache.Open(w.Root)
	facts.Put("doctor", "", nil)
	d.check("cache", "writable", facts.Flush())

	if w.Repo == nil {
		d.note("git", "no repository or no git: --staged, --since and the hook need both")
	} else if h, err := findHook(ctx, w); d.check("git", "repository at "+w.Repo.Root, err) {
		d.hook(w, h)
	}
	if _, err := exec.LookPath("go"); err != nil {
		d.note("go", "no Go toolchain: Go examples are checked against the workspace's source alone")
	}
}

func (d *doctor) hook(w *pipeline.Workspace, h hook) {
	audits, ours := h.audits()
	info, err := os.Stat(h.file)
	unrunnable := err == nil && info.Mode()&0o111 == 0 && runtime.GOOS != "windows"
	switch m := h.manager; {
	case m != nil && m.active && m.audits():
		d.check("hook", fmt.Sprintf("%s runs audit, from %s", m.name, w.Display(m.file)), nil)
	case m != nil && m.active:
		d.note("hook", fmt.Sprintf("%s runs the hooks, and %s lacks audit; `audit hook install` shows what to add", m.name, w.Display(m.file)))
	case unrunnable:
		d.note("hook", fmt.Sprintf("git passes over %s, which is not executable; run `chmod +x` on it", w.Display(h.file)))
	case ours && auditOf(w, audits) < 0:
		d.note("hook", "it audits only other workspaces; `audit hook install` adds this one")
	case anyAudit.MatchString(h.script):
		d.check("hook", w.Display(h.file)+" runs audit", nil)
	case m != nil:
		d.note("hook", fmt.Sprintf("%s lists audit, but %s is not set up in this clone; run `%s`", w.Display(m.file), m.name, m.install))
	default:
		d.note("hook", "not installed; `audit hook install` audits each commit")
	}
}

func (d *doctor) model(ctx context.Context, w *pipeline.Workspace, flags endpointFlags) {
	env, err := flags.env(w)
	if err != nil {
		d.check("model", "", err)
		return
	}
	e, err := llm.Configure(env)
	if errors.Is(err, llm.ErrNoKey) && flags == (endpointFlags{}) {
		d.note("model", "only --llm and chat need one, and "+err.Error())
		return
	} else if err != nil {
		d.check("model", "", err)
		return
	}
	key := "no key"
	if e.Key != "" {
		key = "key from " + env.Source(llm.KeyVariable)
	}
	d.check("model", fmt.Sprintf("%s at %s (%s; %s)", e.Model, e.Address(), e.Provider, key), nil)

	// With an empty index, nothing of the repository can reach the model.
	judge := evaluate.Judge{Model: llm.New(e), Name: e.Model, Key: e.Key, Window: e.Window, Index: new(index.Index)}
	ruling, err := judge.ProbeVerdict(ctx)
	if d.check("verdicts", "valid", err) && !ruling.Actionable {
		d.note("verdicts", "the model missed a plain contradiction, so do not rely on its judgement")
	}
	d.check("tool calls", "valid", judge.ProbeTools(ctx))
}
