package host

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"audit/internal/inert"
	"audit/internal/pattern"
)

// Plain is the host without a terminal: answers go to Out, the rest to Err, and
// asking means refusing.
type Plain struct {
	Silent
	In       *bufio.Reader
	Out, Err io.Writer
	JSON     bool // write every event to Out instead, one on each line

	answer string // the latest reply, which is the answer if no other follows
}

// Input implements [Host]. Each line is a turn.
func (p *Plain) Input(ctx context.Context) (Line, error) {
	lines := make(chan string, 1)
	go func() {
		line, _ := p.In.ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
		return Line{}, ctx.Err()
	case line := <-lines:
		if line == "" {
			return Line{}, io.EOF
		}
		return Line{Text: strings.TrimPrefix(line, "\ufeff")}, nil
	}
}

// Show implements [Host].
func (p *Plain) Show(e Event) {
	switch {
	case p.JSON:
		p.encode(e)
	case e.Kind == Output:
		write(p.Out, e.Text)
	case e.Kind == Reply && e.Agent == "" && len(e.Message.Calls) == 0:
		p.answer = e.Message.Text
	case e.Kind == Stop && e.Agent == "":
		write(p.Out, p.answer)
		p.answer = ""
		fallthrough
	default:
		write(p.Err, e.Summary())
	}
}

func (p *Plain) encode(e Event) {
	if e.Kind.Transient() || e.Kind == Command {
		return
	}
	e.Changes = slices.Clone(e.Changes)
	for i := range e.Changes {
		e.Changes[i].Before = nil // the diff says it better
	}
	encoder := json.NewEncoder(p.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e)
}

func write(w io.Writer, text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		fmt.Fprintln(w, inert.Text(text))
	}
}

// Summary says in a line or so what a person following along should know of the
// event. For most kinds that is nothing.
func (e Event) Summary() string {
	var text string
	switch {
	case e.Kind == Call:
		text = strings.TrimSpace("• " + e.Call.Name + " " + FirstLine(e.Text))
	case e.Kind == Result && e.Failed:
		text = "  " + FirstLine(Unfenced(e.Text))
	case e.Kind == Warning:
		text = "warning: " + e.Text
	case e.Kind == Notice, e.Kind == Remark:
		text = Unfenced(e.Text)
	case e.Kind == Stop && e.Text != "":
		text = fmt.Sprintf("%s: %s", e.Ending(), Unfenced(e.Text))
	}
	if text != "" && e.Agent != "" {
		return "[" + e.Agent + "] " + text
	}
	return text
}

// Ending names how the turn of a Stop event ended, for a person.
func (e Event) Ending() string {
	if e.Reason == Done && e.Refused != "" {
		return "not all done"
	}
	return string(e.Reason)
}

// Succeeded reports whether the turn of a Stop event did all that it set out to.
func (e Event) Succeeded() bool { return e.Reason == Done && e.Refused == "" }

var fence = pattern.Lazy(`(?ms)^<(data(?:-[0-9a-f]{16})?) about="[^"\n]*">\n(.*?)\n</data(?:-[0-9a-f]{16})?>$`)

// Unfenced takes out the tags that mark text as data, which are for the model.
func Unfenced(text string) string {
	for fence().MatchString(text) {
		text = fence().ReplaceAllString(text, "$2")
	}
	return text
}

// FirstLine shortens text to the start of its first line.
func FirstLine(text string) string {
	const most = 240
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > most || rest != "" {
		return strings.ToValidUTF8(line[:min(len(line), most)], "") + " …"
	}
	return line
}
