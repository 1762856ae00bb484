package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"audit/agent/internal/core/host"
	"audit/internal/inert"
)

const (
	minWidth     = 20
	tickInterval = 100 * time.Millisecond
	streamBytes  = 8 << 10 // more than a screen can show
)

type tick time.Time

// screen is the transient area, as Bubble Tea's model.
type screen struct {
	Options
	paint         palette
	width, height int
	shared        *atomic.Int64 // the width, for the agent's side
	ready         chan struct{}

	editor    editor
	menu      menu
	queue     []string  // lines entered while the agent was busy
	listener  listening // set while the agent waits for a line
	interrupt chan struct{}
	dialogs   []*dialog // the first is the one to show

	output                       string // the end of a running command's
	stream, status, footer, hint string
	started, lastKey             time.Time
	ticking, leaving, closed     bool
}

func (s *screen) Init() tea.Cmd { return nil }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.resize(msg)
	case tea.KeyPressMsg:
		cmd = s.press(msg)
	case tea.PasteMsg:
		s.editor.insert(msg.Content)
		s.lastKey = time.Now()
	case edited:
		s.editor.set(msg.text)
		s.hint = msg.trouble
	case listing:
		s.menu.take(msg)
	case host.Event:
		s.follow(msg)
	case listening:
		s.listener, s.interrupt = msg, nil
		s.stream, s.status, s.output = "", "", ""
	case *dialog:
		msg.arrived = time.Now()
		s.dialogs = append(s.dialogs, msg)
	case withdrawn:
		s.dialogs = slices.DeleteFunc(s.dialogs, func(d *dialog) bool { return d == msg.dialog })
	case tick:
		s.ticking = false
		s.reveal(time.Time(msg))
	case closing:
		s.closed = true
		return s, tea.Quit
	}
	s.hand()
	cmd = tea.Batch(cmd, s.suggest())
	if !s.ticking && (s.listener == nil || len(s.dialogs) > 0) {
		s.ticking = true
		cmd = tea.Batch(cmd, tea.Tick(tickInterval, func(t time.Time) tea.Msg { return tick(t) }))
	}
	return s, cmd
}

func (s *screen) resize(size tea.WindowSizeMsg) {
	s.width, s.height = max(cmp.Or(size.Width, 80), minWidth), cmp.Or(size.Height, 24)
	if s.shared.Swap(int64(s.width)) == 0 {
		close(s.ready)
	}
}

// hand gives the agent its next line, if it is waiting for one.
func (s *screen) hand() {
	switch {
	case s.listener == nil:
		return
	case s.leaving:
		close(s.listener)
	case len(s.queue) == 0:
		return
	default:
		s.interrupt, s.started = make(chan struct{}), time.Now()
		s.listener <- host.Line{Text: s.queue[0], Interrupt: s.interrupt}
		s.queue = s.queue[1:]
	}
	s.listener = nil
}

func (s *screen) follow(e host.Event) {
	switch {
	case e.Kind == host.Footer:
		s.footer = e.Text
	case e.Kind == host.Progress:
		s.output = host.Tail(s.output + e.Text)
	case e.Kind == host.Result && e.Agent != "":
		s.output = ""
	case e.Agent != "":
	case e.Kind == host.Draft:
		s.editor.set(e.Text + string(s.editor.text))
	case e.Kind == host.Delta:
		s.stream += e.Text
		s.stream = s.stream[max(0, len(s.stream)-streamBytes):]
	case e.Kind == host.Reply, e.Kind == host.Result:
		s.stream, s.status, s.output = "", "", ""
	case e.Kind == host.Request:
		s.status = "thinking"
	case e.Kind == host.Call:
		s.status = e.Call.Name
	case e.Kind == host.Status:
		s.status = e.Text
	}
}

// reveal shows a question only once the keyboard has been still. Until then keys
// go to the input line, so what was typed ahead can never answer it.
func (s *screen) reveal(now time.Time) {
	if len(s.dialogs) == 0 {
		return
	}
	still := 400 * time.Millisecond
	if len(s.editor.text) > 0 {
		still = time.Second // a pause for thought, in the middle of a sentence
	}
	if d := s.dialogs[0]; now.Sub(s.lastKey) >= still && now.Sub(d.arrived) >= tickInterval {
		d.shown = true
	}
}

func (s *screen) dialog() *dialog {
	if len(s.dialogs) > 0 && s.dialogs[0].shown {
		return s.dialogs[0]
	}
	return nil
}

func (s *screen) View() tea.View {
	p := page{s.paint, s.width}
	switch d := s.dialog(); {
	case s.closed:
		return tea.NewView("")
	case d != nil:
		return tea.NewView(d.view(p, s.height-1))
	}
	input, x, y := s.editor.view(s.width-3, max(1, s.height/2))
	for i := range input {
		input[i] = "  " + input[i]
	}
	input[0] = s.paint.in(cyan, "›") + input[0][1:]

	below := []string{p.cut(faint, "  "+cmp.Or(s.hint, s.footer))}
	if s.menu.open() {
		below = s.menu.view(p, s.height-len(input)-5)
	}
	lines := append(s.activity(p, s.height-len(input)-len(below)-3), s.paint.in(faint, strings.Repeat("─", s.width-1)))
	cursor := tea.NewCursor(x+2, len(lines)+y)
	lines = slices.Concat(lines, input, below)
	view := tea.NewView(strings.Join(lines, "\n"))
	view.Cursor = cursor
	return view
}

// activity is what the agent is doing, in at most so many lines.
func (s *screen) activity(p page, room int) (lines []string) {
	if s.listener != nil || s.started.IsZero() {
		return []string{""}
	}
	if text := strings.TrimSpace(strings.ToValidUTF8(s.stream, "")); text != "" {
		lines = strings.Split(wrap(clean(text), s.width-1), "\n")
	}
	for line := range strings.Lines(s.output) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, p.cut(faint, "  "+line[strings.LastIndexByte(line, '\r')+1:])) // the last state of a progress bar
	}
	for _, line := range s.queue {
		lines = append(lines, p.cut(faint, "next: "+host.FirstLine(line)))
	}
	frames, elapsed := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Since(s.started)
	status := cmp.Or(s.status, "working")
	if len(s.dialogs) > 0 {
		status = "a question is waiting for you to stop typing"
	}
	lines = append(lines, p.cut(faint, fmt.Sprintf("%c %s · %ds · Esc interrupts", frames[int(elapsed/tickInterval)%len(frames)], status, int(elapsed.Seconds()))))
	return lines[max(0, len(lines)-max(room, 1)):]
}

// clean keeps text from acting on the terminal.
func clean(text string) string { return inert.Text(strings.ReplaceAll(text, "\r\n", "\n")) }
