package terminal

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

const leaveHint = "Ctrl-C again, or Ctrl-D, leaves"

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	name, hint := key.String(), s.hint
	s.hint, s.lastKey = "", time.Now()
	if d := s.dialog(); d != nil {
		if i, decided := d.press(name); decided {
			d.picked <- i
			s.dialogs = s.dialogs[1:]
		}
		if name == "ctrl+c" || name == "esc" && d.question != nil {
			s.stop()
		}
		return nil
	}
	if s.menu.open() && s.steer(name) {
		return nil
	}
	switch name {
	case "esc":
		s.stop()
	case "ctrl+c":
		s.cancel(hint == leaveHint)
	case "ctrl+d":
		s.leaving = len(s.editor.text) == 0
		s.editor.press("delete", "")
	case "ctrl+z":
		return tea.Suspend
	case "ctrl+g":
		return compose(string(s.editor.text))
	case "enter":
		s.submit()
	case "tab":
		s.menu.closed = false
	default:
		s.editor.press(name, key.Text)
	}
	return nil
}

// stop interrupts the agent, and hands back the lines that were to follow.
func (s *screen) stop() {
	if s.interrupt == nil {
		return
	}
	close(s.interrupt)
	s.editor.set(strings.TrimSpace(strings.Join(append(s.queue, string(s.editor.text)), "\n")))
	s.interrupt, s.queue = nil, nil
}

func (s *screen) cancel(again bool) {
	switch {
	case s.interrupt != nil:
		s.stop()
	case len(s.editor.text) > 0:
		s.editor.set("")
	case again:
		s.leaving = true
	default:
		s.hint = leaveHint
	}
}

func (s *screen) submit() {
	line := strings.TrimSpace(string(s.editor.text))
	if before, continued := strings.CutSuffix(string(s.editor.text), `\`); continued {
		s.editor.set(before + "\n")
	} else if line != "" {
		s.queue = append(s.queue, line)
		s.editor.enter(line)
		s.Remember(line)
	}
}

// edited is what came back from the user's editor.
type edited struct{ text, trouble string }

// compose hands the draft to $VISUAL or $EDITOR.
func compose(draft string) tea.Cmd {
	failed := func(why string) tea.Cmd { return func() tea.Msg { return edited{draft, why} } }
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if program == "" {
		return failed("set VISUAL or EDITOR to write in an editor")
	}
	f, err := os.CreateTemp("", "audit-prompt-*.md")
	if err != nil {
		return failed(err.Error())
	}
	_, _ = f.WriteString(draft)
	_ = f.Close()
	// As for git, the variable is a command line and may hold arguments.
	cmd := exec.Command("sh", "-c", program+` "$1"`, "sh", f.Name())
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", append(append([]string{"/c"}, strings.Fields(program)...), f.Name())...)
	}
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		defer os.Remove(f.Name())
		text, unread := os.ReadFile(f.Name())
		if err = cmp.Or(err, unread); err != nil {
			return edited{draft, program + ": " + err.Error()}
		}
		return edited{text: strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))}
	})
}
