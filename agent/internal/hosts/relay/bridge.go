package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"audit/agent/internal/core/chat"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/tools/task"
	"audit/internal/inert"
)

// bridge is a session's end of the relay.
type bridge struct {
	agent *chat.Agent
	name  string // tells its subagents from those of other sessions
	link  atomic.Pointer[link]
	leave func()
}

// Hook announces detached subagents once the agent is attached. It must
// follow the task hook, so that those which end with the session are reported.
func Hook(a *chat.Agent) plug.Hook {
	b := plug.Part[bridge](a.Site)
	return plug.Hook{
		Observe: func(e host.Event) {
			if e.Kind != host.Turn || e.Agent == "" || b.link.Load() == nil {
				return
			}
			if m, err := task.Of(a).Find(e.Agent); err == nil && m.Report().Detached {
				b.say(fmt.Sprintf("%s started in %s\n%s", b.full(e.Agent), filepath.Base(a.Workspace.Root), host.FirstLine(e.Text)))
			}
		},
		Close: func() {
			if b.leave != nil {
				b.leave()
			}
		},
	}
}

// Attach connects an agent to the running daemon, until the agent is closed.
func (d Dir) Attach(ctx context.Context, a *chat.Agent) error {
	b := plug.Part[bridge](a.Site)
	b.agent, b.name = a, strings.ToLower(rand.Text()[:4])
	hello := packet{Op: opAttach, Name: b.name, Text: a.Workspace.Root}
	l, status, err := d.dial(ctx, hello)
	if err != nil {
		return err
	}
	b.link.Store(l)
	if status.Chat == "" {
		a.Warn("no Telegram chat is paired, so nobody is notified; `audit notify status` shows how to pair one")
	} else {
		a.Notify("Detached subagents are reported to %s on Telegram.", status.Chat)
	}
	task.Of(a).Watch(b.ended)

	// The link outlives an interrupt, to report the subagents that end with it.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var following sync.WaitGroup
	b.leave = func() { cancel(); following.Wait() }
	following.Go(func() {
		for ; l != nil; l = d.redial(ctx, hello) {
			b.follow(ctx, l)
		}
	})
	return nil
}

// redial waits for a daemon, and starts none: the user may have stopped it.
func (d Dir) redial(ctx context.Context, hello packet) *link {
	for sleep(ctx, time.Second); ctx.Err() == nil; sleep(ctx, time.Second) {
		if l, _, err := d.dial(ctx, hello); err == nil {
			return l
		}
	}
	return nil
}

func (b *bridge) follow(ctx context.Context, l *link) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	b.link.Store(l)
	for order, err := l.receive(); err == nil; order, err = l.receive() {
		reply := b.obey(order)
		reply.Op, reply.ID, reply.Text = opReply, order.ID, b.clean(reply.Text)
		_ = l.send(reply)
	}
	b.link.Store(nil)
	if ctx.Err() == nil {
		b.agent.Warn("the Telegram daemon has stopped, so nobody is notified until `audit notify start`")
	}
}

func (b *bridge) full(subagent string) string { return b.name + "." + strings.ToLower(subagent) }

func (b *bridge) clean(text string) string { return inert.Text(b.agent.Redact(text)) }

func (b *bridge) say(text string) {
	if l := b.link.Load(); l != nil {
		_ = l.send(packet{Op: opSay, Text: b.clean(text)})
	}
}

// ended puts the facts first, and quotes the subagent's own words, so they cannot pass for more facts.
func (b *bridge) ended(r task.Report) {
	text := fmt.Sprintf("%s ended: %s\nFiles changed: %s", b.full(r.Name),
		strings.TrimSuffix(r.State()+": "+host.FirstLine(b.agent.Redact(r.Detail)), ": "), cmp.Or(inert.Line(strings.Join(r.Files, ", ")), "none"))
	if answer := strings.TrimSpace(b.agent.Redact(r.Answer)); answer != "" {
		text += "\n> " + strings.ReplaceAll(answer, "\n", "\n> ")
	}
	b.say(text)
}

// obey reaches only detached subagents: the rest belong to a turn that the user is watching.
func (b *bridge) obey(order packet) (reply packet) {
	var running, over []string
	for _, m := range task.Of(b.agent).Members() {
		r := m.Report()
		r.Name, r.Title = b.full(r.Name), b.agent.Redact(r.Title)
		switch {
		case !r.Detached:
		case r.Reason != "":
			over = append(over, r.Line())
		case r.Name == order.Name:
			return packet{Text: b.carryOut(order, m)}
		default:
			running, reply.Running = append(running, r.Line()), append(reply.Running, r.Name)
		}
	}
	if order.Op != opList {
		return packet{Text: order.Name + " has ended."}
	}
	const recent = 3
	reply.Text = cmp.Or(strings.Join(append(running, over[max(0, len(over)-recent):]...), "\n"), "No detached subagents.")
	return reply
}

func (b *bridge) carryOut(order packet, m *task.Member) string {
	name := m.Report().Name
	switch order.Op {
	case opSteer:
		if err := m.Steer(order.Text); err != nil {
			return err.Error()
		}
		b.agent.Notify("From Telegram to %s: %s", name, order.Text)
		return order.Name + " will read that before its next step."
	case opCancel:
		b.agent.Notify("From Telegram: cancel %s", name)
		b.agent.Tell("[audit] The user has cancelled a detached subagent.\n" + m.Cancel().String())
		return "Cancelled " + order.Name + "."
	}
	return "This session is older than the daemon, and cannot do that."
}
