package terminal

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"audit/agent/internal/core/host"
)

const menuRows = 8

// menu offers the commands or files that fit the word at the cursor.
type menu struct {
	word    string // that the choices are for
	choices []choice
	at      int
	closed  bool // until the word changes

	files  []string
	listed bool // the files have been asked for
}

type choice struct{ text, about string }

// listing is the workspace's files, on their way to the screen.
type listing []string

func (m *menu) open() bool { return len(m.choices) > 0 && !m.closed }

// suggest brings the menu up to date with the input line.
func (s *screen) suggest() tea.Cmd {
	m, word := &s.menu, s.editor.word()
	isCommand := strings.HasPrefix(word, "/") && word == string(s.editor.text)
	if !isCommand && !strings.HasPrefix(word, "@") {
		*m = menu{} // files may come and go before the next @
		return nil
	}
	if word == m.word {
		return nil
	}
	// In a line from the history, the arrows must go on through the history.
	m.word, m.at, m.closed = word, 0, s.editor.recalling()
	if isCommand {
		m.choices = commandsLike(s.Commands, word[1:])
		return nil
	}
	m.choices = filesLike(m.files, word[1:])
	if m.listed {
		return nil
	}
	m.listed = true
	return func() tea.Msg { return listing(s.Files()) }
}

func (m *menu) take(files []string) {
	if start, isFile := strings.CutPrefix(m.word, "@"); isFile {
		m.files, m.choices, m.at = files, filesLike(files, start), 0
	}
}

func commandsLike(commands []host.Slash, start string) (choices []choice) {
	start = strings.ToLower(start)
	for _, c := range commands {
		entry := choice{"/" + c.Name, c.Summary}
		if c.Name == start {
			choices = slices.Insert(choices, 0, entry)
		} else if strings.HasPrefix(c.Name, start) {
			choices = append(choices, entry)
		}
	}
	return choices
}

// filesLike returns the files and folders that go on from start, and then the files that hold it anywhere.
func filesLike(files []string, start string) []choice {
	var next, elsewhere []choice
	for _, name := range files {
		if rest, ok := strings.CutPrefix(name, start); ok {
			next = append(next, choice{text: mention(start+strings.SplitAfter(rest, "/")[0], name)})
		} else if strings.Contains(strings.ToLower(name), strings.ToLower(start)) {
			elsewhere = append(elsewhere, choice{text: mention(name, name)})
		}
	}
	return append(slices.Compact(next), elsewhere...)
}

// mention names a part of a file's path. With a space it needs quotes, and so has to be whole.
func mention(part, whole string) string {
	if strings.Contains(part, " ") {
		return `@"` + whole + `"`
	}
	return "@" + part
}

// steer reports whether the open menu has taken the key.
func (s *screen) steer(name string) bool {
	m := &s.menu
	picked := m.choices[m.at].text
	switch name {
	case "up", "ctrl+p":
		m.at = (m.at + len(m.choices) - 1) % len(m.choices)
	case "down", "ctrl+n":
		m.at = (m.at + 1) % len(m.choices)
	case "esc":
		m.closed = true
	case "enter":
		// A word that is whole is sent, and so is one such as @alice, which only resembles a file.
		if picked == m.word || m.at == 0 && !strings.HasPrefix(picked, m.word) {
			return false
		}
		s.editor.complete(picked)
	case "tab":
		s.editor.complete(picked)
	default:
		return false
	}
	return true
}

func (m *menu) view(p page, height int) (lines []string) {
	rows := max(1, min(menuRows, height))
	top := max(0, m.at-rows+1)
	for i := top; i < min(len(m.choices), top+rows); i++ {
		text := strings.TrimRight(fmt.Sprintf("%-14s%s", m.choices[i].text, m.choices[i].about), " ")
		if i == m.at {
			lines = append(lines, p.cut(cyan, "› "+text))
		} else {
			lines = append(lines, p.cut("", "  "+text))
		}
	}
	return append(lines, p.cut(faint, fmt.Sprintf("  %d of %d · arrows move · Tab picks · Esc closes", m.at+1, len(m.choices))))
}
