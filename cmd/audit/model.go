package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"audit/evaluate"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/llm"
)

// endpointFlags choose a model, for every command that uses one.
type endpointFlags struct{ provider, model, baseURL string }

func (f *endpointFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.provider, "provider", "", "the provider's `NAME`: "+strings.Join(llm.Providers(), ", ")+" (default: told by the URL)")
	cmd.Flags().StringVar(&f.model, "model", "", "the model's `ID` (default: "+llm.ModelVariable+", else "+llm.DefaultModel+")")
	cmd.Flags().StringVar(&f.baseURL, "base-url", "", "the API's `URL` (default: "+llm.URLVariable+", else the provider's)")
	complete(cmd, "provider", llm.Providers()...)
}

func (f *endpointFlags) variables() map[string]string {
	return map[string]string{llm.ProviderVariable: f.provider, llm.ModelVariable: f.model, llm.URLVariable: f.baseURL}
}

// env returns the workspace's environment with the flags on top.
func (f *endpointFlags) env(w *pipeline.Workspace) (*config.Env, error) {
	env, err := config.LoadEnv(w.Root)
	if err != nil {
		return nil, err
	}
	return env.With(f.variables()), nil
}

// judgeFlags switch on a model's judging and set its budget.
type judgeFlags struct {
	endpointFlags
	on, refused, dryRun bool
	dismissed           bool
	maxSeeds, maxTokens int
}

func (f *judgeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.on, "llm", false, "also have a model judge what rules cannot (or set AUDIT_LLM=1)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list what --llm would send, with estimated tokens, and send nothing")
	flags.BoolVar(&f.dismissed, "judge-dismissed", false, "with --llm, also send the seeds that rules found not actionable")
	flags.IntVar(&f.maxSeeds, "max-seeds", 0, "send at most `N` seeds, the most suspicious first (default: 100)")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "send no more seeds than fit in `N` tokens")
	f.endpointFlags.register(cmd)
}

// judge returns nil unless the user asked for a model.
func (f *judgeFlags) judge(w *pipeline.Workspace) (*evaluate.Judge, error) {
	env, err := f.env(w)
	if err != nil {
		return nil, err
	}
	if wanted := f.on || f.dryRun || !f.refused && env.Trusted().Bool("AUDIT_LLM"); !wanted {
		if env.Bool("AUDIT_LLM") && !f.refused {
			warn("AUDIT_LLM in " + env.Source("AUDIT_LLM") + " is passed over: a repository cannot switch on --llm")
		}
		return nil, nil
	}
	e, err := llm.Configure(env)
	if err != nil && (!f.dryRun || !errors.Is(err, llm.ErrNoKey)) {
		return nil, err
	}
	return &evaluate.Judge{
		Model: llm.Traced(llm.New(e), e.Model), Name: e.Model, Key: e.Key, Window: e.Window,
		DryRun: f.dryRun, Dismissed: f.dismissed, MaxSeeds: f.maxSeeds, MaxTokens: f.maxTokens,
	}, nil
}
