package chat

import (
	"cmp"

	"audit/agent/internal/core/consent"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/session"
	"audit/agent/internal/core/tool"
	"audit/internal/app/pipeline"
	"audit/internal/llm"
)

// Child says how a child agent differs from its parent. No field can lift a
// restriction: the parent's plan mode, deny rules, tool filter and sandbox still hold.
type Child struct {
	Name         string
	Instructions string                   // added to the system prompt
	Host         host.Host                // default: the parent's
	Workspace    *pipeline.Workspace      // default: the parent's
	Model        llm.Model                // default: the parent's
	Keep         func(tool.Tool) bool     // which of the parent's tools it has; default: all
	Tools        func(*Agent) []tool.Tool // more of them, which Keep must keep too
	Hooks        []plug.Hook
	ReadOnly     bool
	// Only, unless nil, is all that the child may do beyond reading, and it does so
	// without asking. The caller must have the user's consent to it.
	Only []consent.Rule
	// Lines are whole command lines that it may run beside Only, on the same terms.
	Lines []string
	// Untested says that the caller tests the work, so the done gate asks for no test.
	Untested bool
}

// Spawn makes a child with a fresh conversation, which the caller must close. Its
// events go to the parent's log, and in the same workspace its edits are part of
// the parent's turn, for the done gate and for /undo.
func (a *Agent) Spawn(c Child) (*Agent, error) {
	a.mu.Lock()
	child := &Agent{
		Parent: a, Host: cmp.Or(c.Host, a.Host),
		kit: a.kit, keeps: c.Keep, instructions: c.Instructions, compactAt: a.compactAt, shared: a.shared,
		endpoint: a.endpoint, model: a.model, modelErr: a.modelErr, fixed: a.fixed, keys: a.keys, state: &session.State{},
	}
	child.Site = &plug.Site{Agent: child, Name: cmp.Or(c.Name, "child"), Parent: a.Site, Env: a.Env, Home: a.Home}
	a.mu.Unlock()
	if c.Model != nil {
		child.model, child.modelErr, child.fixed = c.Model, nil, true
	}
	if err := child.enter(cmp.Or(c.Workspace, a.Workspace)); err != nil {
		return nil, err
	}
	if child.Workspace.Root == a.Workspace.Root {
		child.tree = a.tree
	}
	child.Shell.Sandbox = a.Shell.Sandbox
	child.Gate.Parent, child.Gate.Store, child.Gate.Only = a.Gate, a.Gate.Store, c.Only
	child.Gate.Lines, child.untested = c.Lines, c.Untested
	child.Gate.SetMode(consent.Mode{Plan: c.ReadOnly})
	child.equip()
	child.hooks = append(child.hooks, c.Hooks...)
	if c.Tools != nil {
		child.tools = append(c.Tools(child), child.tools...)
	}
	return child, nil
}
