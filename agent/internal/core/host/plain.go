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
