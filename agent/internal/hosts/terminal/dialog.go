package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"audit/agent/internal/core/host"
)

// dialog is a question for consent, or a list to choose from.
type dialog struct {
	question *host.Question
	title    string
	options  []string
	picked   chan int

	arrived time.Time
	shown   bool
	at      int // the chosen option, or the first line of the question that is on screen
	room    int // how many lines fit

	body  []string // the question, laid out
	width int      // for this width
}

// answers are in the order of their keys: y, n, t, a.
func answers() []host.Answer { return []host.Answer{host.Yes, host.No, host.ThisTurn, host.Always} }

// press reports whether the key decides. Enter never gives consent, as it is the key most often pressed blind.
func (d *dialog) press(name string) (picked int, decided bool) {
	d.at = max(0, d.at+map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -d.room, "pgdown": d.room, "space": d.room}[name])
	switch {
	case name == "esc", name == "ctrl+c":
		return -1, true
	case d.question == nil:
		d.at = min(d.at, len(d.options)-1)
		return d.at, name == "enter"
	}
	picked = slices.Index([]string{"y", "n", "t", "a"}, strings.ToLower(name))
	return picked, picked >= 0 && (picked < 2 || len(d.question.Grants) > 0)
}

func (d *dialog) view(p page, height int) string {
	if d.question == nil {
		return d.list(p, height)
	}
	q := d.question
	if d.width != p.width {
		d.body, d.width = p.question(q), p.width
	}
	key := func(letter, meaning string) string { return p.in(bold, "["+letter+"]") + " " + meaning }
	keys := []string{key("y", "yes"), key("n", "no")}
	if len(q.Grants) > 0 {
		keys = append(keys, key("t", "this turn"), key("a", "always"), p.in(faint, "for: "+clean(host.FirstLine(strings.Join(q.Grants, ", ")))))
	}
	foot := strings.Split(ansi.Wrap(strings.Join(keys, "  "), p.width-1, ""), "\n")

	d.room = max(1, height-len(foot)-3)
	d.at = min(d.at, max(0, len(d.body)-d.room))
	lines := append([]string{"", p.cut(bold+";"+yellow, "Allow "+q.Title+"?")}, d.body[d.at:min(len(d.body), d.at+d.room)]...)
	if len(d.body) > d.room {
		lines = append(lines, p.cut(yellow, fmt.Sprintf("lines %d to %d of %d; the arrows and Space scroll", d.at+1, d.at+d.room, len(d.body))))
	}
	return strings.Join(append(lines, foot...), "\n")
}

// question wraps where other parts cut, so that nothing is approved unseen.
func (p page) question(q *host.Question) []string {
	var parts []string
	for _, reason := range q.Reasons {
		parts = append(parts, p.lines(yellow, wrap("! "+clean(reason), p.width-1)))
	}
	if q.Command != "" {
		parts = append(parts, "$ "+p.lines(cyan, clean(q.Command)))
	}
	if q.Diff != "" {
		parts = append(parts, p.diff(q.Diff)...)
	}
	return strings.Split(ansi.Hardwrap(strings.Join(parts, "\n"), p.width-1, true), "\n")
}

func (d *dialog) list(p page, height int) string {
	d.room = max(1, min(height-3, 15))
	top := max(0, d.at-d.room+1)
	lines := []string{"", p.cut(bold, d.title)}
	for i := top; i < min(len(d.options), top+d.room); i++ {
		if i == d.at {
			lines = append(lines, p.cut(cyan, "› "+d.options[i]))
		} else {
			lines = append(lines, p.cut("", "  "+d.options[i]))
		}
	}
	return strings.Join(append(lines, p.cut(faint, fmt.Sprintf("%d of %d · arrows move · Enter picks · Esc closes", d.at+1, len(d.options)))), "\n")
}
