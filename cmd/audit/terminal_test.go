//go:build unix

package main

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func (w workspace) onTerminal(args ...string) string {
	w.Helper()
	cmd := w.command("env", append([]string{"NO_COLOR=1", "audit"}, args...)...)
	tty, err := pty.Start(cmd)
	w.check(err)
	defer tty.Close()
	out, _ := io.ReadAll(tty) // a closed terminal reads as an error
	_ = cmd.Wait()            // the findings fail the run
	return string(out)
}

func TestTerminalListsWhatNeedsAction(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{
		"README.md": brokenLinks("kept", 1),
		"guide.md":  brokenLinks("mended", 7),
		"draw.py":   "def draw(a, b, c, d, e, f, g):\n    return a + b + c + d + e + f + g\n",
	})
	w.run("audit", "ledger", "accept", "--all")
	w.write("start.md", "Read [on](added.md).\n")
	w.write("guide.md", "# Mended\n")

	const accepted, suppressed, hint = "kept0.md", "draw has 7 parameters", "Add --all to list the accepted findings and suppressed"
	check := func(name, out string, listed bool) {
		for text, want := range map[string]bool{
			"added.md": true, "1 accepted, 1 suppressed, 7 resolved": true,
			accepted: listed, suppressed: listed, hint: !listed, "and 2 more resolved": !listed,
		} {
			if strings.Contains(out, text) != want {
				t.Errorf("%s: has %q is not %t in\n%s", name, text, want, out)
			}
		}
	}
	check("terminal", w.onTerminal("--no-write", "--format", "text:saved.log"), false)
	check("file", w.read("saved.log"), true)
	check("--all", w.onTerminal("--no-write", "--all"), true)
	check("pipe", string(w.run("audit", "--no-write")), true)
	if out := w.onTerminal("--no-write", "--only-actionable"); strings.Contains(out, "Add --all") {
		t.Errorf("--only-actionable offers what it was told to leave out:\n%s", out)
	}
}

func TestTerminalListsALongEntryByPage(t *testing.T) {
	t.Parallel()
	const link = "[a](lost.md)\n\n"
	w := newWorkspace(t, map[string]string{"README.md": strings.Repeat(link, 10), "guide.md": strings.Repeat(link, 2)})
	out := w.onTerminal("--no-write")
	for _, want := range []string{"README.md:3, 5, 7, 9, 11, 13, 15, 17, 19", "guide.md:1, 3", "each of these 11 lines"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if out := w.onTerminal("--no-write", "--all"); strings.Count(out, "[doc-drift:") != 11 {
		t.Errorf("--all does not give each line its id:\n%s", out)
	}
}
