// Package terminal is the host for a person at a terminal. What is finished goes to
// the scrollback; the stream, the status and any question stay in a transient area below.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"audit/agent/internal/core/host"
	"audit/internal/phrase"
)

// Options shape a terminal.
type Options struct {
	Color   bool
	First   string // a line to start with
	History []string
	// Remember is given each line that the user enters.
	Remember func(line string)
	// Commands and Files are what / and @ offer. Files may take a while.
	Commands []host.Slash
	Files    func() []string
}

// Terminal implements [host.Host].
type Terminal struct {
	program *tea.Program
	paint   palette
	width   *atomic.Int64
	ready   chan struct{}
	done    chan struct{}
}

// New returns a terminal that shows nothing until it is run.
func New(o Options) *Terminal {
	t := &Terminal{paint: palette(o.Color), width: new(atomic.Int64), ready: make(chan struct{}), done: make(chan struct{})}
	m := &screen{Options: o, paint: t.paint, width: 80, height: 24, shared: t.width, ready: t.ready}
	m.editor.history, m.editor.recalled = o.History, len(o.History)
	if o.First != "" {
		m.queue = []string{o.First}
	}
	t.program = tea.NewProgram(m, tea.WithoutSignalHandler())
	return t
}

// Run holds the terminal for as long as the session lasts.
func (t *Terminal) Run(ctx context.Context, session func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var broken error
	go func() {
		_, broken = t.program.Run()
		close(t.done)
		cancel()
	}()
	select {
	case <-t.ready:
	case <-t.done:
	}
	err := session(ctx)
	t.program.Send(closing{})
	<-t.done
	return errors.Join(broken, err)
}

// The messages from the agent's side to the screen.
type (
	listening chan host.Line // it is closed for the end of input
	withdrawn struct{ *dialog }
	closing   struct{}
)

// Input implements [host.Host].
func (t *Terminal) Input(ctx context.Context) (host.Line, error) {
	lines := make(listening, 1)
	t.program.Send(lines)
	select {
	case <-ctx.Done():
		return host.Line{}, ctx.Err()
	case line, ok := <-lines:
		if !ok {
			return line, io.EOF
		}
		t.print(t.page().typed(line.Text))
		return line, nil
	}
}

func (t *Terminal) page() page { return page{t.paint, max(int(t.width.Load()), minWidth)} }

func (t *Terminal) print(text string) {
	if text != "" {
		t.program.Send(tea.Println(strings.TrimRight(text, "\n"))())
	}
}

// Show implements [host.Host].
func (t *Terminal) Show(e host.Event) {
	if e.Kind == host.Recap {
		t.recap(e.Past)
		return
	}
	t.program.Send(e)
	t.print(t.page().event(e))
}

// recap shows the end of a stored session as it looked then.
func (t *Terminal) recap(events []host.Event) {
	const most = 20 // of the user's lines
	p, typed := t.page(), host.Typed(events)
	first := 0
	if starts := slices.Sorted(maps.Keys(typed)); len(starts) > most {
		first = starts[len(starts)-most]
		t.print(p.cut(faint, fmt.Sprintf("… %s before these; /share saves all", phrase.Count(len(starts)-most, "input"))))
	}
	for i := first; i < len(events); i++ {
		if line, ok := typed[i]; ok {
			t.print(p.typed(line))
		}
		t.print(p.event(events[i]))
	}
}

// Confirm implements [host.Host].
func (t *Terminal) Confirm(ctx context.Context, q host.Question) (host.Answer, error) {
	d := &dialog{question: &q, picked: make(chan int, 1)}
	i, err := t.ask(ctx, d)
	if i < 0 {
		return host.No, err
	}
	return answers()[i], nil
}

// Choose implements [host.Host].
func (t *Terminal) Choose(ctx context.Context, title string, options []string) (int, error) {
	if len(options) == 0 {
		return -1, nil
	}
	return t.ask(ctx, &dialog{title: title, options: options, picked: make(chan int, 1)})
}

func (t *Terminal) ask(ctx context.Context, d *dialog) (int, error) {
	t.program.Send(d)
	select {
	case i := <-d.picked:
		return i, nil
	case <-ctx.Done():
		t.program.Send(withdrawn{d})
		return -1, ctx.Err()
	}
}
