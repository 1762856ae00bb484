package terminal

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"audit/internal/inert"
)

// editor is the input line. Bubbles has one, but importing it searches PATH for
// clipboard programs at the start of every audit.
type editor struct {
	text     []rune
	cursor   int
	history  []string
	recalled int    // the place in the history; its length for the draft
	draft    string // what was there before the history was browsed
}

func (e *editor) set(text string) {
	e.text, e.cursor = nil, 0
	e.insert(text)
}

func (e *editor) insert(text string) {
	runes := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	e.text = slices.Insert(e.text, e.cursor, runes...)
	e.cursor += len(runes)
}

// enter moves a line into the history.
func (e *editor) enter(line string) {
	e.history = slices.Compact(append(e.history, line))
	e.recalled = len(e.history)
	e.set("")
}

// back returns where the run of characters before a place starts.
func (e *editor) back(from int, within func(rune) bool) int {
	for from > 0 && within(e.text[from-1]) {
		from--
	}
	return from
}

func (e *editor) forward(from int, within func(rune) bool) int {
	for from < len(e.text) && within(e.text[from]) {
		from++
	}
	return from
}

func inLine(r rune) bool { return r != '\n' }
func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *editor) word() string { return string(e.text[e.back(e.cursor, inWord):e.cursor]) }

// complete replaces the word at the cursor. After a folder there is more to type.
func (e *editor) complete(word string) {
	e.erase(e.back(e.cursor, inWord))
	e.insert(word)
	if !strings.HasSuffix(word, "/") {
		e.insert(" ")
	}
}

// recalling reports whether the text is a line from the history, as it was.
func (e *editor) recalling() bool {
	return e.recalled < len(e.history) && e.history[e.recalled] == string(e.text)
}

func (e *editor) erase(to int) {
	from, to := min(e.cursor, to), max(e.cursor, to)
	e.text, e.cursor = slices.Delete(e.text, from, to), from
}

// press applies a key. The bindings are readline's.
func (e *editor) press(name, text string) {
	left, right := max(e.cursor-1, 0), min(e.cursor+1, len(e.text))
	start, end := e.back(e.cursor, inLine), e.forward(e.cursor, inLine)
	wordLeft, wordRight := e.back(e.back(e.cursor, unicode.IsSpace), inWord), e.forward(e.forward(e.cursor, unicode.IsSpace), inWord)
	moves := map[string]int{
		"left": left, "ctrl+b": left, "right": right, "ctrl+f": right, "home": start, "ctrl+a": start, "end": end, "ctrl+e": end,
		"alt+b": wordLeft, "ctrl+left": wordLeft, "alt+left": wordLeft, "alt+f": wordRight, "ctrl+right": wordRight, "alt+right": wordRight,
	}
	erasures := map[string]int{
		"backspace": left, "ctrl+h": left, "delete": right, "ctrl+u": start, "ctrl+k": end, "ctrl+w": wordLeft, "alt+backspace": wordLeft, "alt+d": wordRight,
	}
	if to, ok := moves[name]; ok {
		e.cursor = to
	} else if to, ok := erasures[name]; ok {
		e.erase(to)
	}
	switch name {
	case "ctrl+j", "alt+enter", "shift+enter":
		e.insert("\n")
	case "up", "ctrl+p":
		e.step(start-1, -1)
	case "down", "ctrl+n":
		e.step(end+1, 1)
	default:
		e.insert(text)
	}
}

// step goes to the line that holds a place, or through the history if there is no such line.
func (e *editor) step(place, direction int) {
	if place >= 0 && place <= len(e.text) {
		e.cursor = min(e.back(place, inLine)+e.cursor-e.back(e.cursor, inLine), e.forward(place, inLine))
		return
	}
	if e.recalled == len(e.history) {
		e.draft = string(e.text)
	}
	if next := e.recalled + direction; next >= 0 && next <= len(e.history) {
		e.recalled = next
		e.set(append(slices.Clip(e.history), e.draft)[next])
	}
}

// view wraps the text, and returns the rows around the cursor with its place in them.
func (e *editor) view(width, height int) (rows []string, x, y int) {
	const reach = 4000 // of characters on each side that could be on screen
	var row strings.Builder
	column := 0
	for i := max(0, e.cursor-reach); i <= min(len(e.text), e.cursor+reach); i++ {
		cell, breaks := "", i == len(e.text) || i == e.cursor+reach || e.text[i] == '\n'
		if !breaks {
			cell = inert.Line(string(e.text[i]))
		}
		if column+ansi.StringWidth(cell) > width {
			rows, column = append(rows, row.String()), 0
			row.Reset()
		}
		if i == e.cursor {
			x, y = column, len(rows)
		}
		row.WriteString(cell)
		if column += ansi.StringWidth(cell); breaks {
			rows, column = append(rows, row.String()), 0
			row.Reset()
		}
	}
	top := max(0, y-height+1)
	return rows[top:min(len(rows), top+height)], x, y - top
}
