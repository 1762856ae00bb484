// Package consent is the one gate that every tool call passes.
package consent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
	"audit/internal/secret"
)

// Mode is how readily the gate opens.
type Mode struct {
	Auto bool // say yes wherever a grant could
	Plan bool // change nothing; it beats Auto
}

func (m Mode) String() string {
	switch {
	case m.Plan:
		return "plan"
	case m.Auto:
		return "auto"
	}
	return "ask"
}

// Gate decides on actions. It is safe for concurrent use.
type Gate struct {
	Files *files.Tree
	Shell *shell.Shell
	Store Store
	Ask   func(context.Context, host.Question) (host.Answer, error)

	// Parent, if set, is the gate whose mode, deny rules and Only also bind this one.
	Parent *Gate
	// Only, unless nil, replaces grants, Auto and asking: what it does not cover is refused.
	Only []Rule
	// Lines are command lines that the user has approved word for word. Deny rules still win.
	Lines []string

	mu   sync.Mutex
	mode Mode
	turn []Rule
}

// Mode returns the mode in force.
func (g *Gate) Mode() Mode {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.Parent == nil {
		return g.mode
	}
	inherited := g.Parent.Mode()
	return Mode{Auto: inherited.Auto, Plan: inherited.Plan || g.mode.Plan}
}

// SetMode changes the mode. A child can only add Plan to its parent's.
func (g *Gate) SetMode(m Mode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mode = m
}

// EndTurn drops the grants that were given for this turn.
func (g *Gate) EndTurn() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.turn = nil
}

// Changes reports whether the action could change a file.
func (g *Gate) Changes(a tool.Action) bool {
	needs, _ := g.survey(a)
	return slices.ContainsFunc(needs, need.changes)
}

func (n need) changes() bool { return n.level != free && n.verb != Reach }

func (n need) String() string {
	switch {
	case len(n.args) > 0:
		return string(For(Run, host.FirstLine(strings.Join(n.args, " "))))
	case n.scope == "":
		return "go on, as " + n.why
	}
	return string(For(n.verb, n.scope))
}

// Permit returns nil if the action may run, and otherwise usually a [*tool.Refusal].
func (g *Gate) Permit(ctx context.Context, name string, a tool.Action) error {
	needs, err := g.survey(a)
	if err != nil {
		return err
	}
	saved, err := g.Store.Load()
	if err != nil {
		return err
	}
	for _, n := range needs {
		if err := g.forbid(n, saved.Deny); err != nil {
			return err
		}
	}
	needs = slices.DeleteFunc(needs, func(n need) bool { return g.allows(n, saved.Allow) })
	if len(needs) > 0 {
		if err := g.confirm(ctx, question(name, a, needs)); err != nil {
			return err
		}
	}
	// This runs git, which may run a program of the repository's, so it comes after consent.
	for _, line := range a.Commands {
		if err := g.withhold(ctx, g.Shell.Parse(line), a.Screened, saved.Deny); err != nil {
			return err
		}
	}
	return nil
}

// withhold refuses a git command that would print a secret, or a file that a rule denies reading.
func (g *Gate) withhold(ctx context.Context, script shell.Script, screened bool, denied []Rule) error {
	denied = slices.DeleteFunc(slices.Clone(denied), func(r Rule) bool { verb, _ := r.split(); return verb != Read })
	hidden := func(name string) bool {
		return secret.IsFile(name) || slices.ContainsFunc(denied, func(r Rule) bool { return r.covers(need{verb: Read, scope: name}) })
	}
	for _, p := range script.Parts {
		switch blob, err := g.Shell.Blob(ctx, p); {
		case err != nil:
			return err
		case blob != "":
			return tool.Refuse(tool.Secret, "%s could be any file's content, a secret's too; name it as REVISION:PATH", blob)
		case screened && script.Screened() && len(denied) == 0:
			continue
		}
		switch name, err := g.Shell.Reveals(ctx, p, hidden); {
		case err != nil:
			return err
		case secret.IsFile(name):
			return tool.Refuse(tool.Secret, "git would show %s, which may hold secrets; leave it out with -- ':!%[1]s'", name)
		case name != "":
			return tool.Refuse(tool.Denied, "git would show %s, which the user has denied reading; leave it out with -- ':!%[1]s'", name)
		}
	}
	return nil
}

func (g *Gate) forbid(n need, denied []Rule) error {
	if i := slices.IndexFunc(denied, func(r Rule) bool { return r.forbids(n) }); i >= 0 {
		return tool.Refuse(tool.Denied, "the user has denied %q", denied[i])
	}
	if g.Mode().Plan && n.changes() {
		return &tool.Refusal{Ground: tool.ReadOnly, Why: fmt.Sprintf("plan mode is read-only, so you may not %s", n), Advice: "Describe the change instead."}
	}
	for gate := g; gate != nil; gate = gate.Parent {
		if gate.Only != nil && n.level != free && !n.within(gate.Lines) && !granted(n, gate.Only) {
			return tool.Refuse(tool.Denied, "you may not %s; what is allowed is %q", n, gate.Only)
		}
	}
	return nil
}

func (n need) within(lines []string) bool { return n.line != "" && slices.Contains(lines, n.line) }

func granted(n need, rules []Rule) bool {
	return n.level == grantable && slices.ContainsFunc(rules, func(r Rule) bool { return r.covers(n) })
}

func (g *Gate) allows(n need, saved []Rule) bool {
	if n.level == free || n.level == grantable && g.Mode().Auto || granted(n, saved) || n.within(g.Lines) {
		return true
	}
	for gate := g; gate != nil; gate = gate.Parent {
		gate.mu.Lock()
		rules := slices.Concat(gate.turn, gate.Only)
		gate.mu.Unlock()
		if granted(n, rules) {
			return true
		}
	}
	return false
}

func question(name string, a tool.Action, needs []need) host.Question {
	q := host.Question{Title: strings.TrimSpace(name + " " + host.FirstLine(a.Title)), Diff: tool.Diff(a.Edits...), Command: strings.Join(a.Commands, "\n")}
	add := func(list *[]string, text string) {
		if !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, n := range needs {
		if n.level == eachTime {
			add(&q.Reasons, n.why)
		} else {
			add(&q.Grants, string(n.grant()))
		}
	}
	if len(q.Reasons) > 0 {
		q.Grants = nil
	}
	return q
}

func (g *Gate) confirm(ctx context.Context, q host.Question) error {
	answer, err := g.Ask(ctx, q)
	var grants []Rule
	for _, grant := range q.Grants {
		grants = append(grants, Rule(grant))
	}
	switch {
	case errors.Is(err, host.ErrUnattended) && len(q.Reasons) > 0:
		return tool.Refuse(tool.Unattended, "this needs the user's consent each time (%s), and %v", strings.Join(q.Reasons, "; "), err)
	case errors.Is(err, host.ErrUnattended):
		return tool.Refuse(tool.Unattended, "this needs the user's consent, and %v; --auto-approve would give it", err)
	case err != nil:
		return err
	case answer == host.Yes:
	case answer == host.ThisTurn:
		g.mu.Lock()
		defer g.mu.Unlock()
		g.turn = append(g.turn, grants...)
	case answer == host.Always:
		if err := g.Store.Update(ctx, func(r *Rules) { r.Allow = append(r.Allow, grants...) }); err != nil {
			return fmt.Errorf("the grant was not saved: %w", err)
		}
	default:
		return &tool.Refusal{Ground: tool.Declined, Why: "the user said no", Advice: "Do not try to get the same effect another way."}
	}
	return nil
}

// Unread drops the lines of a search's result that start with a path which a rule denies reading.
func (g *Gate) Unread(result string) string {
	saved, _ := g.Store.Load() // Permit has just loaded them
	lines := slices.DeleteFunc(strings.Split(result, "\n"), func(line string) bool {
		name, _, _ := strings.Cut(line, ":")
		return slices.ContainsFunc(saved.Deny, func(r Rule) bool { return r.covers(need{verb: Read, scope: name}) })
	})
	return strings.Join(lines, "\n")
}
