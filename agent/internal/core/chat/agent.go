// Package chat assembles an agent: the loop, with a workspace to work in, a gate
// in front of its tools and a log behind it.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/config"
	"audit/internal/git"
	"audit/internal/llm"
	"audit/internal/secret"
	"audit/report"
)

// Config is what an agent is made from.
type Config struct {
	Workspace *pipeline.Workspace
	Env       *config.Env
	Host      host.Host
	Kit       Kit
	Mode      consent.Mode
	Model     llm.Model // instead of the one that Env describes
	Home      string    // the folder for sessions and grants
	NoLog     bool
}

// Agent is one conversation in one workspace. It runs one turn at a time, and
// apart from that it is safe for concurrent use.
type Agent struct {
	*plug.Site
	Parent *Agent
	Host   host.Host

	kit          Kit
	tools        []tool.Tool
	hooks        []plug.Hook
	keeps        func(tool.Tool) bool
	instructions string // a child's role
	untested     bool
	noLog        bool
	compactAt    func(window int) int
	shared       *shared
	tree         *tree

	mu       sync.Mutex
	endpoint llm.Endpoint
	model    llm.Model
	modelErr error
	fixed    bool // the model was handed in
	failed   bool // its last reply was an error
	state    *session.State
	log      *session.Log
	system   string   // the prompt, once it has been built
	inbox    []string // what Tell has left for the model
	keys     []string // to blank out
	work     *work
	offered  []llm.Tool // in the latest request
}

// shared is what an agent has in common with all of its children.
type shared struct {
	emitting sync.Mutex
	asking   sync.Mutex
}

// tree is what the agents in one workspace have in common.
type tree struct {
	writing sync.Mutex // held while files change, and it guards the shadow
	shadow  files.Shadow

	audits pipeline.Session // so that each audit of a turn pays only for what has changed

	mu    sync.Mutex
	index *index.Index
}

// New makes the main agent, which the caller must close. A missing key is no error
// until a model is needed.
func New(c Config) (*Agent, error) {
	a := &Agent{Host: c.Host, kit: c.Kit, shared: &shared{}, state: &session.State{}, model: c.Model, fixed: c.Model != nil}
	a.Site = &plug.Site{Agent: a, Env: c.Env, Home: c.Home}
	a.noLog = c.NoLog || slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(c.Env.Get("AUDIT_LOG")))
	if err := a.Configure(nil); err != nil && !errors.Is(err, llm.ErrNoKey) {
		return nil, err
	}
	var err error
	if a.compactAt, err = compactionLimit(c.Env); err != nil {
		return nil, err
	}
	if err := a.enter(c.Workspace); err != nil {
		return nil, err
	}
	a.Gate.Store = consent.Store{File: filepath.Join(c.Home, "permissions.json"), Workspace: c.Workspace.Root}
	if _, err := a.Gate.Store.Load(); err != nil {
		return nil, err
	}
	a.Gate.SetMode(c.Mode)
	a.log = a.newLog("")
	a.equip()
	return a, nil
}

// enter gives the agent a workspace.
func (a *Agent) enter(w *pipeline.Workspace) (err error) {
	sandbox := strings.ToLower(a.Env.Trusted().Get("AUDIT_SANDBOX"))
	if !slices.Contains([]shell.Sandbox{"", shell.Bubblewrap, shell.Landlock, shell.None}, shell.Sandbox(sandbox)) {
		return fmt.Errorf("AUDIT_SANDBOX is %q; use bubblewrap, landlock or none", sandbox)
	}
	if a.Files, err = files.Open(w.Root); err != nil {
		return err
	}
	a.Workspace, a.tree = w, &tree{}
	a.Shell = shell.New(w.Root, sandbox)
	a.Shell.Keys, a.Shell.Secrets = a.keys, a.untrackedSecrets
	if w.Repo != nil {
		a.Shell.GitDir, _ = w.Repo.CommonDir(context.Background())
	}
	a.Gate = &consent.Gate{Files: a.Files, Shell: a.Shell, Ask: a.Confirm}
	return nil
}

// untrackedSecrets leaves out what is committed, such as a test's certificate:
// hiding that would break the build, and git would still show it.
func (a *Agent) untrackedSecrets() []string {
	secrets := a.Files.Secrets()
	if len(secrets) == 0 || a.Workspace.Repo == nil {
		return secrets
	}
	tracked, _ := a.Workspace.Repo.Staged(context.Background())
	return slices.DeleteFunc(secrets, func(name string) bool {
		rel := a.Workspace.Display(name)
		return slices.ContainsFunc(tracked, func(f git.File) bool { return f.Path == rel })
	})
}

func (a *Agent) equip() {
	a.tools, a.hooks = a.kit.Tools(a), a.kit.Hooks(a)
}

// Close ends what the agent has started.
func (a *Agent) Close() {
	for _, h := range a.hooks {
		if h.Close != nil {
			h.Close()
		}
	}
	a.Shell.Reap()
	_ = a.Files.Close()
	if a.Parent == nil {
		a.log.Close()
	}
}

// Configure chooses the model anew, with these variables laid over the environment.
func (a *Agent) Configure(variables map[string]string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	env := a.Env.With(variables)
	e, err := llm.Configure(env)
	if err != nil && !errors.Is(err, llm.ErrNoKey) {
		return err
	}
	a.Env, a.endpoint = env, e
	if e.Key != "" && !slices.Contains(a.keys, e.Key) {
		a.keys = append(a.keys, e.Key)
	}
	if a.fixed {
		return nil
	}
	a.model, a.modelErr = llm.New(e), err
	return err
}

// reconnect replaces a client that has given up, as one does on a bad key or an empty
// balance. The user may have mended that, so each prompt tries again.
func (a *Agent) reconnect() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failed && !a.fixed {
		a.model = llm.New(a.endpoint)
	}
	a.failed = false
}

// Endpoint describes the model in use.
func (a *Agent) Endpoint() llm.Endpoint {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.endpoint
}

// Model returns the model, as the hooks have wrapped it. Its error says what to set up.
func (a *Agent) Model() (llm.Model, error) {
	a.mu.Lock()
	model, err := llm.Traced(a.model, a.endpoint.Model), a.modelErr
	a.mu.Unlock()
	for _, h := range a.hooks {
		if h.Model != nil {
			model = h.Model(model)
		}
	}
	return model, err
}

// Conceal adds values that [Agent.Redact] blanks out.
func (a *Agent) Conceal(values ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, value := range values {
		if !slices.Contains(a.keys, value) {
			a.keys = append(slices.Clip(a.keys), value)
		}
	}
}

// Redact blanks out the keys that the agent knows, and anything shaped like one.
func (a *Agent) Redact(text string) string {
	a.mu.Lock()
	keys := a.keys
	a.mu.Unlock()
	return secret.Redact(text, keys...)
}

// Index returns a snapshot of the workspace that includes the agent's own changes.
func (a *Agent) Index(ctx context.Context) (_ *index.Index, err error) {
	t := a.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.index == nil {
		t.index, err = t.audits.Snapshot(ctx, a.Workspace)
	}
	return t.index, err
}

// Refresh says that files may have changed.
func (a *Agent) Refresh() {
	t := a.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	t.index = nil
}

// Audit runs the detectors on the workspace as it is now, and writes nothing.
func (a *Agent) Audit(ctx context.Context, req pipeline.Request) (*report.Report, error) {
	a.Status("auditing")
	defer a.Status("")
	r, err := a.tree.audits.Run(ctx, a.Workspace, req)
	if r == nil {
		return nil, err
	}
	return r, nil
}

func compactionLimit(env *config.Env) (func(window int) int, error) {
	const name = "OPENAI_AUTO_COMPACT_RATIO"
	tokens, err := env.Int("OPENAI_AUTO_COMPACT_TOKENS", 0)
	ratio, wrong := strconv.ParseFloat(cmp.Or(env.Get(name), "0.75"), 64)
	if wrong != nil || !(ratio > 0 && ratio <= 1) {
		err = fmt.Errorf("%s in %s is %q; write a number above 0 and up to 1, such as 0.75", name, env.Source(name), env.Get(name))
	}
	return func(window int) int { return cmp.Or(tokens, int(ratio*float64(window))) }, err
}
