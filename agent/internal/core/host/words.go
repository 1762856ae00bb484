package host

import (
	"fmt"
	"strings"

	"audit/internal/pattern"
)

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

// IsCommand reports whether a line is a /command, and not a prompt that starts with a path.
func IsCommand(line string) bool {
	words := strings.Fields(line)
	return len(words) > 0 && words[0][0] == '/' && !strings.ContainsAny(words[0][1:], "/.")
}

// Typed returns the lines that the user entered, by their place among a log's events.
func Typed(events []Event) map[int]string {
	lines := map[int]string{}
	afterCommand := false // older logs hold no commands, only the turns that they started
	for i, e := range events {
		switch {
		case e.Agent != "":
		case e.Kind == Command:
			lines[i], afterCommand = e.Text, true
		case afterCommand && IsCommand(e.Text): // that command has started this turn
		case e.Kind == Turn:
			lines[i], afterCommand = e.Text, false
		}
	}
	return lines
}

// Tail keeps the end of a running command's output, for a host to show.
func Tail(output string) string {
	const most = 8 // lines
	lines := strings.SplitAfter(output, "\n")
	return strings.Join(lines[max(0, len(lines)-most-1):], "")
}
