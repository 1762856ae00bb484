package terminal

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"audit/agent/internal/core/host"
	"audit/internal/inert"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
)

// Styles use the terminal's own 16 colours, which suit a light or dark theme without asking which it is.
const (
	bold      = "1"
	faint     = "2"
	italic    = "3"
	underline = "4"
	red       = "31"
	green     = "32"
	yellow    = "33"
	blue      = "34"
	magenta   = "35"
	cyan      = "36"
)

// palette says whether there is colour.
type palette bool

func (p palette) in(style, text string) string {
	if !p || style == "" || text == "" {
		return text
	}
	const reset = "\x1b[m"
	on := "\x1b[" + style + "m"
	return on + strings.ReplaceAll(text, reset, reset+on) + reset
}

// lines styles each line by itself, so that any of them can be shown alone.
func (p palette) lines(style, text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = p.in(style, lines[i])
	}
	return strings.Join(lines, "\n")
}

// page lays text out for a terminal of some width.
type page struct {
	palette
	width int
}

// cut makes one safe line of untrusted text.
func (p page) cut(style, text string) string {
	return p.in(style, ansi.Truncate(inert.Line(text), p.width-1, "…"))
}

// indented wraps styled text, with a mark before its first line.
func (p page) indented(mark, text string) string {
	margin := ansi.StringWidth(mark)
	return mark + strings.ReplaceAll(wrap(text, max(p.width-margin-1, 10)), "\n", "\n"+strings.Repeat(" ", margin))
}

// typed shows a line that the user has entered.
func (p page) typed(line string) string {
	return "\n" + p.indented(p.in(cyan, "› "), p.lines(bold, clean(line)))
}

// event returns what an event leaves in the scrollback.
func (p page) event(e host.Event) string {
	switch {
	case e.Kind == host.Call:
		return p.cut("", e.Summary())
	case e.Kind == host.Changed:
		return p.excerpt(p.diff(e.Text), 40)
	case e.Kind == host.Result && e.Agent == "" && (e.Failed || e.Call.Name == "run_command"):
		return p.excerpt(strings.Split(p.lines(map[bool]string{true: red, false: faint}[e.Failed], clean(host.Unfenced(e.Text))), "\n"), 6)
	case e.Kind == host.Reply && e.Agent == "" && strings.TrimSpace(e.Message.Text) != "":
		return "\n" + p.markdown(e.Message.Text)
	case e.Kind == host.Output && e.Name == host.DiffOutput:
		return strings.Join(p.diff(e.Text), "\n")
	case e.Kind == host.Output:
		return wrap(clean(e.Text), p.width-1)
	case e.Kind == host.Consent && e.Question != nil:
		return p.cut(faint, "  Allow "+e.Question.Title+"? "+host.Answer(e.Text).Label())
	case e.Summary() == "":
		return ""
	case e.Kind == host.Stop && e.Succeeded():
		return p.indented(p.in(green, "✓ "), p.lines(green, clean(e.Summary())))
	case e.Kind == host.Notice:
		return p.lines(faint, wrap(clean(e.Summary()), p.width-1))
	}
	return p.lines(yellow, wrap(clean(e.Summary()), p.width-1))
}

// excerpt indents the first few of some styled lines.
func (p page) excerpt(lines []string, most int) string {
	if len(lines) > most+1 {
		lines = append(lines[:most], p.in(faint, fmt.Sprintf("… %d more lines", len(lines)-most)))
	}
	for i := range lines {
		lines[i] = "  " + ansi.Truncate(lines[i], p.width-3, "…")
	}
	return strings.Join(lines, "\n")
}

// diff colours a unified diff, and highlights the lines that stay.
func (p page) diff(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	language := syntax.Unknown
	for i, line := range lines {
		switch safe := inert.Line(line); {
		case strings.HasPrefix(line, "+++ b/"), strings.HasPrefix(line, "--- a/"), line == "--- /dev/null", line == "+++ /dev/null":
			lines[i], language = p.in(bold, safe), syntax.LanguageOf(line)
		case strings.HasPrefix(line, "@@"):
			lines[i] = p.in(faint, safe)
		case strings.HasPrefix(line, "+"):
			lines[i] = p.in(green, safe)
		case strings.HasPrefix(line, "-"):
			lines[i] = p.in(red, safe)
		default:
			lines[i] = p.code(language, safe)
		}
	}
	return lines
}

// code highlights safe text with the lexer that the clone detector uses.
func (p page) code(language syntax.Language, text string) string {
	if !language.IsCode() {
		return text
	}
	styles := map[lex.Kind]string{lex.Keyword: magenta, lex.String: yellow, lex.Number: cyan, lex.Comment: faint}
	var out strings.Builder
	at := 0
	for _, t := range lex.AppendAll(nil, language, []byte(text)) {
		if start, end := int(t.Start), int(t.End); start >= at {
			out.WriteString(text[at:start] + p.lines(styles[t.Kind], text[start:end]))
			at = end
		}
	}
	return out.String() + text[at:]
}
