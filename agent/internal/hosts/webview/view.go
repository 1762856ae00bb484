// Package webview is the host for a person in a browser: one page on loopback, which
// follows the session over a WebSocket and posts the user's lines and answers.
package webview

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	"audit/agent/internal/core/host"
)

// Options shape a view. Its functions are called from [View.Show], so they must not emit.
type Options struct {
	Workspace string
	Commands  []host.Slash
	First     string // a line to start with
	// Redact blanks out keys. All text passes it on its way to the page.
	Redact func(string) string
	// Session returns the current session's id, and Past its events.
	Session func() string
	Past    func() []host.Event
}

// View implements [host.Host]. It holds all that the page shows, so a page
// can be closed, reloaded or opened twice without the agent noticing.
type View struct {
	options Options
	session string         // the session that the feed shows; only Show touches it
	pages   sync.WaitGroup // that follow it

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced with each change
	feed      []item        // only ever appended to
	live      live
	draft     strings.Builder
	interrupt chan struct{} // of the line being worked on
	open      map[int]*prompt
}

// live is the part of the page that is replaced instead of added to.
type live struct {
	Draft  string   `json:"draft"` // the reply so far
	Status string   `json:"status"`
	Output string   `json:"output"` // the end of a running command's
	Offer  *offer   `json:"offer"`
	Footer string   `json:"footer"`
	Queue  []string `json:"queue"`
	Busy   bool     `json:"busy"`
	Ended  bool     `json:"ended"`
}

// offer is the start of a line for the user to finish. It stands until a line is sent.
type offer struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

// prompt is a question or a list that waits for the user.
type prompt struct {
	options int
	picked  chan int
}

// New returns a view, which no page can reach until it is run.
func New(o Options) *View {
	v := &View{options: o, session: o.Session(), changed: make(chan struct{}), open: map[int]*prompt{}}
	v.feed = []item{{Type: "hello", Text: o.Workspace, Commands: o.Commands}}
	if o.First != "" {
		v.live.Queue = []string{o.First}
	}
	return v
}

// update makes a change, and wakes all who wait for one.
func (v *View) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	close(v.changed)
	v.changed = make(chan struct{})
}

// since returns the items after the first n, the live part, and the sign of the next change.
func (v *View) since(n int) ([]item, live, <-chan struct{}) {
	v.mu.Lock()
	items, now, draft, changed := v.feed[n:], v.live, v.draft.String(), v.changed
	now.Queue = slices.Clone(now.Queue)
	v.mu.Unlock()
	// A key may be split over deltas, so a word is held back until it is whole.
	now.Draft = v.clean(strings.TrimRightFunc(draft, func(r rune) bool { return r < unicode.MaxASCII && !unicode.IsSpace(r) }))
	for i, line := range now.Queue {
		now.Queue[i] = v.clean(line)
	}
	return items, now, changed
}

// Input implements [host.Host].
func (v *View) Input(ctx context.Context) (line host.Line, _ error) {
	for {
		v.update(func() {
			v.live.Status, v.live.Output = "", ""
			v.live.Busy, v.interrupt = len(v.live.Queue) > 0, nil
			if v.live.Busy {
				v.interrupt = make(chan struct{})
				line, v.live.Queue = host.Line{Text: v.live.Queue[0], Interrupt: v.interrupt}, v.live.Queue[1:]
			}
		})
		if line.Interrupt != nil {
			said := item{Type: "user", Text: v.clean(line.Text)}
			v.update(func() { v.feed = append(v.feed, said) })
			return line, nil
		}
		if err := v.awaitLine(ctx); err != nil {
			return line, err
		}
	}
}

func (v *View) awaitLine(ctx context.Context) error {
	for {
		v.mu.Lock()
		waiting, changed := len(v.live.Queue), v.changed
		v.mu.Unlock()
		if waiting > 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// Show implements [host.Host].
func (v *View) Show(e host.Event) {
	var items []item
	if id := v.options.Session(); id != v.session {
		v.session, items = id, v.history(e)
	}
	items = append(items, v.items(e)...)
	text := v.clean(e.Text)
	v.update(func() {
		v.feed = append(v.feed, items...)
		switch {
		case e.Kind == host.Status:
			v.live.Status = text
		case e.Kind == host.Progress:
			v.live.Output = host.Tail(v.live.Output + text)
		case e.Kind == host.Result:
			v.live.Output = ""
		case e.Agent != "":
		case e.Kind == host.Draft:
			v.live.Offer = &offer{ID: len(v.feed), Text: text}
		case e.Kind == host.Footer:
			v.live.Footer = text
		case e.Kind == host.Delta:
			v.draft.WriteString(e.Text)
		case e.Kind == host.Request, e.Kind == host.Reply:
			v.draft.Reset()
			v.live.Status = ""
		}
	})
}

// history starts the page afresh, with what came before an event of another session.
func (v *View) history(now host.Event) []item {
	items := []item{{Type: "clear"}}
	past := v.options.Past()
	typed := host.Typed(past)
	for i, e := range past {
		if line, ok := typed[i]; ok {
			items = append(items, item{Type: "user", Text: v.clean(line)})
		}
		switch {
		case e.Time.Equal(now.Time) && i == len(past)-1: // it is about to be shown
		case e.Kind == host.Consent:
			items = append(items, item{Type: "answered", Question: v.question(*e.Question), Text: host.Answer(e.Text).Label()})
		default:
			items = append(items, v.items(e)...)
		}
	}
	return items
}

// Confirm implements [host.Host].
func (v *View) Confirm(ctx context.Context, q host.Question) (host.Answer, error) {
	answers := []host.Answer{host.Yes, host.No, host.ThisTurn, host.Always}
	if len(q.Grants) == 0 {
		answers = answers[:2]
	}
	var labels []string
	for _, answer := range answers {
		labels = append(labels, answer.Label())
	}
	i, err := v.ask(ctx, item{Type: "confirm", Question: v.question(q), Options: labels})
	if i < 0 {
		return host.No, err
	}
	return answers[i], nil
}

// Choose implements [host.Host].
func (v *View) Choose(ctx context.Context, title string, options []string) (int, error) {
	if len(options) == 0 {
		return -1, nil
	}
	return v.ask(ctx, item{Type: "choose", Text: v.clean(title), Options: each(options, v.clean)})
}

func (v *View) ask(ctx context.Context, it item) (picked int, err error) {
	p := &prompt{options: len(it.Options), picked: make(chan int, 1)}
	v.update(func() {
		it.ID = len(v.feed)
		v.feed, v.open[it.ID] = append(v.feed, it), p
	})
	settled := item{Type: "settled", ID: it.ID}
	select {
	case picked = <-p.picked:
	case <-ctx.Done():
		picked, err = -1, ctx.Err()
	}
	if picked >= 0 {
		settled.Text = it.Options[picked]
	}
	v.update(func() {
		delete(v.open, it.ID)
		v.feed = append(v.feed, settled)
	})
	return picked, err
}

// answer settles the prompt that it names, so a late or doubled click cannot answer the next.
func (v *View) answer(id, option int) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch p := v.open[id]; {
	case p == nil:
		return errors.New("that question is no longer open")
	case option < -1 || option >= p.options:
		return errors.New("that answer was not offered")
	default:
		delete(v.open, id)
		p.picked <- option
		return nil
	}
}

func (v *View) enqueue(line string) error {
	if strings.TrimSpace(line) == "" {
		return errors.New("the line is empty")
	}
	v.update(func() { v.live.Queue, v.live.Offer = append(v.live.Queue, line), nil })
	return nil
}

// stop interrupts the current line, and hands back those that were typed to follow it.
func (v *View) stop() (waiting []string) {
	v.update(func() {
		if v.interrupt != nil {
			close(v.interrupt)
		}
		waiting = v.live.Queue
		v.interrupt, v.live.Queue = nil, nil
	})
	return each(waiting, v.clean)
}
