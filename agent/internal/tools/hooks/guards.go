package hooks

import (
	"context"
	"errors"
	"slices"
	"sync"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/agent/internal/core/trust"
)

// guards keeps the hooks that can block a call from being put out of the way.
type guards struct {
	mu      sync.Mutex
	own     string // the digest of the user's guards, as the user last had them
	inForce bool   // the repository's guards have been trusted in this process
}

// guarding returns the part of a file that can block calls.
func (f file) guarding(a *plug.Site) (s trust.Subject, found bool) {
	for _, h := range f.hooks {
		if h.event == "before" {
			s.Words, found = append(s.Words, inputs(a.Shell, h.command)...), true
		}
	}
	return s, found
}

// hold fails if a guard that the user counts on is broken, changed or gone, or if the call
// would change one. Calls that no guard is for, and that change nothing, still pass.
func (g *guards) hold(ctx context.Context, a *plug.Site, files []file, name string, action tool.Action) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	changes := a.Gate.Changes(action)
	if g.inForce && changes && !slices.ContainsFunc(files, func(f file) bool { return !f.Own }) {
		return errors.New("the repository's hooks are gone from .audit/hooks.json; restore them, or start audit chat again")
	}
	for _, f := range files {
		if f.Own && f.err != nil {
			return f.err
		}
		scripts, blocks := f.guarding(a)
		guarded := changes || slices.ContainsFunc(f.hooks, func(h hook) bool { return h.fits("before", name) })
		var err error
		switch {
		case f.Own:
			err = g.holdOwn(ctx, a, scripts, guarded)
		case !blocks && !g.inForce && f.err == nil:
		case !trust.Lapsed(a, f.Subject):
			if !trust.Holds(a, f.Subject) {
				continue // the user has never counted on it
			}
			g.inForce = blocks
		case guarded && f.err != nil:
			err = f.err
		case guarded && trust.Check(ctx, a, f.Subject) != nil:
			err = errors.New("the repository's hooks have changed since they were trusted, so they block this; restore them, or see /trust")
		}
		if err == nil {
			err = confirmEdits(ctx, a, scripts, action.Edits)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdOwn watches the workspace's scripts that the user's own guards run, since those need no trust.
func (g *guards) holdOwn(ctx context.Context, a *plug.Site, scripts trust.Subject, guarded bool) error {
	now := scripts.Digest(a)
	if g.own == "" {
		g.own = now
	}
	if g.own == now || !guarded {
		return nil
	}
	const why = "a file of the workspace that your hooks run has changed"
	if answer, _ := a.Confirm(ctx, host.Question{Title: "your hooks to run", Reasons: []string{why}}); answer != host.Yes {
		return errors.New(why + "; restore it, or start audit chat again")
	}
	g.own = now
	return nil
}

// confirmEdits asks before an edit of a guard's script, whatever has been granted.
func confirmEdits(ctx context.Context, a *plug.Site, scripts trust.Subject, edits []tool.Edit) error {
	for _, e := range edits {
		named := slices.ContainsFunc(scripts.Words, func(word string) bool {
			rel, err := a.Files.Resolve(word)
			return err == nil && rel == e.Path
		})
		if !named || e.Before == nil || a.Gate.Mode().Plan {
			continue
		}
		why := e.Path + " is part of a hook that guards calls"
		q := host.Question{Title: "a change of " + e.Path, Diff: tool.Diff(e), Reasons: []string{why}}
		if answer, _ := a.Confirm(ctx, q); answer != host.Yes {
			return errors.New(why + ", so changing it needs the user's yes")
		}
	}
	return nil
}
