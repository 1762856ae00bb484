// Package plan keeps a goal and its tasks in the session, where a critic can review
// them and the user can approve exactly what was shown.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audit/agent/internal/core/plug"
	"audit/detect"
)

const version = 1

// Plan is the stored form. A session that has none yields the zero value.
type Plan struct {
	Version  int    `json:"version"`
	Revision int    `json:"revision"`
	Goal     string `json:"goal"`
	Tasks    []Task `json:"tasks"`
	Issued   int    `json:"issued"`             // ids so far; none is used twice
	Reviewed string `json:"reviewed,omitempty"` // the hash that the critic saw
	Review   string `json:"review,omitempty"`
	Approved string `json:"approved,omitempty"` // the hash that the user approved
}

// Task is one step of a plan.
type Task struct {
	ID     string `json:"id,omitempty" description:"Keep the id of a task that exists; leave it out for a new one."`
	Title  string `json:"title"`
	Verify string `json:"verify,omitempty" description:"A command that passes once the task is done."`
	Status string `json:"status,omitempty" description:"Set by the actions done and block."`
}

// The statuses of a task that is no longer pending.
const (
	done    = "done"
	blocked = "blocked"
)

// Of returns the session's plan.
func Of(a *plug.Site) (Plan, error) {
	p := plug.Kept[Plan](a, "plan")
	if p.Version > version {
		return Plan{}, fmt.Errorf("this session's plan is of version %d; upgrade audit, or discard it with /plan drop", p.Version)
	}
	return p, nil
}

func (p Plan) keep(a *plug.Site) {
	p.Version = version
	plug.Keep(a, "plan", p)
}

// Drop discards the session's plan.
func Drop(a *plug.Site) { Plan{}.keep(a) }

func (p Plan) exists() bool { return len(p.Tasks) > 0 }

// Open reports whether there is a plan with anything left to approve or to do.
func (p Plan) Open() bool { return p.outdated() || len(p.pending()) > 0 }

// Hash covers what is to be done and how it is checked, but not how far it has come.
func (p Plan) Hash() string {
	parts := []string{p.Goal}
	for _, t := range p.Tasks {
		parts = append(parts, t.ID, t.Title, t.Verify)
	}
	return detect.Digest(parts...)[:12]
}

// outdated reports whether the plan has been revised since it was approved.
func (p Plan) outdated() bool { return p.Approved != "" && p.Approved != p.Hash() }

func (p Plan) pending() (ids []string) {
	for _, t := range p.Tasks {
		if t.Status == "" {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// revise replaces the goal and tasks. A task keeps its status only if it is unchanged.
func (p Plan) revise(goal string, tasks []Task) (Plan, error) {
	next := p
	next.Goal, next.Tasks = cmp.Or(strings.TrimSpace(goal), p.Goal), nil
	if next.Goal == "" || len(tasks) == 0 {
		return p, errors.New("give a goal and at least one task")
	}
	left := slices.Clone(p.Tasks)
	for n, t := range tasks {
		t.Title, t.Verify, t.Status = strings.TrimSpace(t.Title), strings.TrimSpace(t.Verify), ""
		if t.Title == "" {
			return p, fmt.Errorf("task %d has no title", n+1)
		}
		if i := slices.IndexFunc(left, func(old Task) bool { return old.ID == t.ID || t.ID == "" && old.Title == t.Title }); i < 0 {
			next.Issued++
			t.ID = fmt.Sprintf("t%d", next.Issued)
		} else {
			t = t.succeeding(left[i])
			left = slices.Delete(left, i, i+1)
		}
		next.Tasks = append(next.Tasks, t)
	}
	if next.Hash() != p.Hash() {
		next.Revision++
	}
	if len(p.pending()) == 0 && next.Goal != p.Goal { // the approved work is over, and this is other work
		next.Approved = ""
	}
	return next, nil
}

func (t Task) succeeding(old Task) Task {
	if t.ID = old.ID; t.Title == old.Title && t.Verify == old.Verify {
		return old
	}
	return t
}

func (p Plan) String() string {
	if !p.exists() {
		return "There is no plan."
	}
	state := "not approved"
	if p.outdated() {
		state = "revised since it was approved"
	} else if p.Approved != "" {
		state = "approved"
	}
	lines := []string{fmt.Sprintf("Plan %s, revision %d, %s: %s", p.Hash(), p.Revision, state, p.Goal)}
	for _, t := range p.Tasks {
		lines = append(lines, fmt.Sprintf("[%s] %s %s", cmp.Or(map[string]string{done: "x", blocked: "!"}[t.Status], " "), t.ID, t.Title))
		if t.Verify != "" {
			lines = append(lines, "       verify: "+t.Verify)
		}
	}
	if p.Reviewed == p.Hash() {
		lines = append(lines, "The critic says: "+p.Review)
	}
	return strings.Join(lines, "\n")
}
