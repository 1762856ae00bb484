// Package task hands work to subagents, each with a conversation of its own.
package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/inert"
	"audit/internal/phrase"
)

// Crew is the subagents of one agent, and the only way for a tool to start one. It is safe for concurrent use.
type Crew struct {
	agent *chat.Agent
	*roster
}

type roster struct {
	mu       sync.Mutex
	members  []*Member
	spent    int // of this turn's allowance
	watchers []func(Report)
}

// Of returns the agent's crew.
func Of(a *chat.Agent) Crew { return Crew{a, plug.Part[roster](a.Site)} }

// Brief is the work for one subagent.
type Brief struct {
	Child chat.Child // its Name is a role, to which a number is added
	Task  chat.Task
	// Detached subagents outlive the turn. As the user may be typing, they cannot ask
	// for consent, unless Child.Host gives them somewhere else to.
	Detached bool
}

// Report is where a subagent stands.
type Report struct {
	Name, Title  string
	Detached     bool
	chat.Outcome          // its Reason is empty while the subagent runs
	Files        []string // that it has changed, sorted
}

// State is "running", or the reason for which the subagent stopped.
func (r Report) State() string { return cmp.Or(string(r.Reason), "running") }

// Line describes the subagent in one line.
func (r Report) Line() string {
	return fmt.Sprintf("%s  %s  %s  %s", r.Name, r.State(), phrase.Count(r.Steps, "step"), host.FirstLine(r.Title))
}

// String is the report for a model. The subagent's own words are fenced, so they cannot pass for the facts.
func (r Report) String() string {
	const most = 12 << 10
	answer := r.Answer
	if len(answer) > most {
		answer = strings.ToValidUTF8(answer[:most], "") + "\n[cut here]"
	}
	return fmt.Sprintf("%s: %s\nFiles changed: %s\n%s", r.Name, strings.TrimSuffix(r.State()+": "+host.FirstLine(r.Detail), ": "),
		cmp.Or(inert.Line(strings.Join(r.Files, ", ")), "none"), inert.Data("report of "+r.Name, answer))
}

// Allowance returns how many subagents a turn may start.
func (c Crew) Allowance() (int, error) { return c.agent.Env.Trusted().Int("AUDIT_MAX_SUBAGENTS", 5) }

// Reserve takes n subagents out of this turn's allowance, or none. Call it before
// starting those that the model, and not the user, has asked for.
func (c Crew) Reserve(n int) error {
	most, err := c.Allowance()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.spent+n > most {
		err = fmt.Errorf("a turn may start %d subagents, and %d are left; do the rest yourself", most, most-c.spent)
	}
	if err == nil {
		c.spent += n
	}
	return err
}

// Start starts a subagent. Unless it is detached, it ends with the context.
func (c Crew) Start(ctx context.Context, b Brief) (*Member, error) {
	m := &Member{done: make(chan struct{})}
	if b.Detached {
		ctx = context.WithoutCancel(ctx)
		b.Child.Host = cmp.Or[host.Host](b.Child.Host, unasking{shown: c.agent.Host})
	}
	keep := b.Child.Keep
	b.Child.Keep = func(t tool.Tool) bool { // a subagent starts none of its own
		return !slices.Contains([]string{"task", "plan"}, t.Name) && (keep == nil || keep(t))
	}
	more := b.Child.Tools
	b.Child.Tools = func(child *chat.Agent) []tool.Tool {
		tools := []tool.Tool{c.siblingTool(child.Name)}
		if more != nil {
			tools = append(tools, more(child)...)
		}
		return tools
	}
	b.Child.Hooks = append(slices.Clip(b.Child.Hooks), plug.Hook{Observe: m.observe, Object: m.unread})

	c.mu.Lock()
	defer c.mu.Unlock()
	b.Child.Name = fmt.Sprintf("%s-%d", cmp.Or(b.Child.Name, "task"), len(c.members)+1)
	child, err := c.agent.Spawn(b.Child)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	m.child, m.cancel = child, cancel
	m.report = Report{Name: child.Name, Title: cmp.Or(b.Task.Title, b.Task.Prompt), Detached: b.Detached}
	c.members = append(c.members, m)
	go c.supervise(ctx, m, child, b.Task)
	return m, nil
}

func (c Crew) supervise(ctx context.Context, m *Member, child *chat.Agent, task chat.Task) {
	defer close(m.done)
	defer m.cancel()
	out := child.Turn(ctx, task)
	child.Close()
	r, awaited := m.finish(out)
	if !r.Detached {
		return
	}
	if !awaited {
		c.agent.Tell("[audit] A detached subagent has ended.\n" + r.String())
	}
	c.agent.Notify("%s", r.Line())
	c.mu.Lock()
	watchers := c.watchers
	c.mu.Unlock()
	for _, watch := range watchers {
		watch(r)
	}
}

// Run has subagents work at the same time, and returns their reports in the order of the briefs.
func (c Crew) Run(ctx context.Context, briefs ...Brief) []Report {
	reports := make([]Report, len(briefs))
	var all sync.WaitGroup
	for i, b := range briefs {
		m, err := c.Start(ctx, b)
		if err != nil {
			reports[i] = Report{Name: b.Child.Name, Outcome: chat.Outcome{Reason: host.Failure, Detail: err.Error()}}
			continue
		}
		all.Go(func() { reports[i] = m.Wait(context.WithoutCancel(ctx)) })
	}
	all.Wait()
	return reports
}

// Members returns the subagents in the order in which they were started.
func (c Crew) Members() []*Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.members)
}

// List describes the subagents in a line each.
func (c Crew) List() string {
	var lines []string
	for _, m := range c.Members() {
		lines = append(lines, m.Report().Line())
	}
	return cmp.Or(strings.Join(lines, "\n"), "No subagent has been started.")
}

// Find returns a subagent by its name or number.
func (c Crew) Find(name string) (*Member, error) {
	for _, m := range c.Members() {
		if own := m.Report().Name; strings.EqualFold(own, name) || strings.HasSuffix(own, "-"+name) {
			return m, nil
		}
	}
	return nil, fmt.Errorf("there is no subagent %q\n%s", name, c.List())
}

// Watch has a function called, on another goroutine, whenever a detached subagent ends.
func (c Crew) Watch(ended func(Report)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers = append(slices.Clip(c.watchers), ended)
}

// Hook renews the allowance with each turn, and ends the subagents with the session.
func Hook(c Crew) plug.Hook {
	return plug.Hook{
		EndTurn: func(context.Context, chat.Outcome) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.spent = 0
		},
		Pinned: func() string {
			if !slices.ContainsFunc(c.Members(), func(m *Member) bool { return m.Report().Reason == "" }) {
				return ""
			}
			return inert.Data("your subagents", c.List())
		},
		Close: func() {
			for _, m := range c.Members() {
				m.Cancel()
			}
		},
	}
}

// unasking shows what its host would, but asks nothing.
type unasking struct {
	host.Silent
	shown host.Host
}

func (u unasking) Show(e host.Event) {
	if e.Kind != host.Status { // the status line is the main agent's
		u.shown.Show(e)
	}
}

func (unasking) Confirm(context.Context, host.Question) (host.Answer, error) {
	return host.No, fmt.Errorf("a detached subagent has only the saved grants: %w", host.ErrUnattended)
}
