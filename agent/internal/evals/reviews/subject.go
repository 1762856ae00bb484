package reviews

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/findings"
	"audit/agent/internal/core/tool"
	"audit/detect/index"
	"audit/internal/app/pipeline"
	"audit/internal/git"
	"audit/internal/inert"
)

// subject is what is under review: a change, or else files as they are.
type subject struct {
	agent    *chat.Agent
	scope    string // in words
	path     string // the file or folder that was named
	diff     string
	unshown  []string          // changed files that the diff has no room for
	before   map[string]string // the changed files as they were
	findings string            // the audit's
}

func openSubject(ctx context.Context, a *chat.Agent, target string) (*subject, error) {
	s := &subject{agent: a, scope: "the whole workspace", before: map[string]string{}}
	repo, req := a.Workspace.Repo, pipeline.Request{}
	var err error
	switch {
	case repo != nil && target == "":
		s.scope, req.Since = "the uncommitted change", repo.Commit(ctx, "HEAD")
		err = s.compare(ctx, req.Since)
	case repo != nil && repo.Commit(ctx, target) != "":
		s.scope = "the change since " + target
		if req.Since, err = repo.MergeBase(ctx, target); err == nil {
			err = s.compare(ctx, req.Since)
		}
	case target != "":
		if s.path, err = a.Workspace.Locate(target); err != nil {
			return nil, fmt.Errorf("%q is neither a commit nor a path in the workspace", target)
		}
		s.scope, req.Paths = s.path, []string{s.path}
	}
	if err != nil {
		return nil, err
	}
	if s.diff == "" && s.path == "" {
		s.scope = "the whole workspace"
		return s, nil
	}
	r, err := a.Audit(ctx, req)
	if err == nil {
		s.findings = findings.List(findings.Open(r, ""))
	}
	return s, err
}

// compare makes the diff itself, since `git diff` would run the repository's filters and show its secrets.
func (s *subject) compare(ctx context.Context, base string) error {
	w := s.agent.Workspace
	blobs := w.Repo.Blobs(ctx)
	defer blobs.Close()
	before := index.Stored(blobs, func(ctx context.Context) ([]git.File, error) { return w.Repo.Committed(ctx, base) })
	pair, err := index.OpenPair(ctx, w.Root, before, index.Working(w.Root, w.Repo), index.Options{})
	if err != nil {
		return err
	}
	room := min(s.agent.Endpoint().Window, 200<<10) // in bytes, so under a third of the window
	for _, name := range pair.Changed {
		if s.agent.Gate.Permit(ctx, "read_file", tool.Action{Reads: []string{name}}) != nil {
			s.agent.Warn("%s has changed, but may not be read and is not reviewed", name)
			continue
		}
		edit := tool.Edit{Path: name, Before: text(pair.Before.File(name)), After: text(pair.After.File(name))}
		s.before[name] = string(edit.Before)
		diff := tool.Diff(edit)
		if len(s.diff)+len(diff) > room {
			diff, s.unshown = "", append(s.unshown, name)
		}
		s.diff += diff
	}
	if len(s.unshown) > 0 {
		s.diff += "Changed too, but too long to show; read them:\n" + strings.Join(s.unshown, "\n")
		s.agent.Warn("the diff is too long to send whole; the model gets only the names of %d of its files", len(s.unshown))
	}
	return nil
}

func text(f *index.File) []byte {
	if f == nil {
		return nil
	}
	return append([]byte{}, f.Text()...)
}

func (s *subject) prompt() string {
	parts := []string{"Review " + inert.Line(s.scope) + "."}
	if s.diff != "" || s.path != "" {
		parts = append(parts, inert.Data("the audit's findings", cmp.Or(s.findings, "None.")))
	}
	if s.diff != "" {
		parts = append(parts, inert.Data("diff", s.diff))
	}
	return strings.Join(parts, "\n\n")
}
