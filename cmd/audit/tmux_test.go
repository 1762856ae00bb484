//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"audit/internal/needs"
)

// pane is audit chat in tmux, which tells what a person would see and not only what was written.
type pane struct {
	*desk
	dir, socket string
}

// pane starts a chat, and waits until it takes input.
func (d *desk) pane(dir string, args ...string) pane {
	p := d.startPane(dir, args...)
	p.shows("sandbox: none")
	return p
}

func (d *desk) startPane(dir string, args ...string) pane {
	needs.Program(d.T, "tmux", "install Debian's tmux")
	own, err := os.MkdirTemp(d.home, "")
	if err != nil {
		d.Fatal(err)
	}
	p := pane{d, dir, filepath.Join(own, "tmux")}
	d.Cleanup(func() { _ = exec.Command("tmux", "-S", p.socket, "kill-server").Run() })
	p.tmux(append([]string{"new-session", "-d", "-x", "60", "-y", "24", "audit", "chat"}, args...)...)
	return p
}

func (p pane) tmux(args ...string) string {
	p.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", p.socket}, args...)...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// press sends keys by tmux's names; any other word is typed.
func (p pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }

func (p pane) text() string { return p.tmux("capture-pane", "-p", "-S", "-") }

func (p pane) until(text string, shown bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); strings.Contains(p.text(), text) != shown; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("whether %q is shown should be %t, in:\n%s", text, shown, p.text())
		}
	}
}

func (p pane) shows(text string) {
	p.Helper()
	p.until(text, true)
}

func (p pane) lacks(text string) {
	p.Helper()
	p.until(text, false)
}

func TestTmuxMenus(t *testing.T) {
	d := newDesk(t, `{"match": "the soup is ready.*on the list", "delay": "10m"}`)
	p := d.pane(d.workspace(map[string]string{"docs/kitchen/soup.md": "the soup is ready\n", "my list.txt": "on the list\n", ".env": "A=1\n"}))
	p.press("/")
	p.shows("› /findings")
	p.press("re", "Down")
	p.shows("› /reset")
	p.press("Enter")
	p.lacks("Esc closes")
	p.press("Enter")
	p.shows("The conversation is empty")

	p.press("Up") // a recalled command opens no menu, so Down goes back
	p.press("Down", "See @")
	p.shows("› @docs/")
	p.lacks("@.env")
	p.press("SOU")
	p.shows("› @docs/kitchen/soup.md")
	p.press("Tab", "@my")
	p.shows(`› @"my list.txt"`)
	p.press("Tab", "Enter")
	p.shows("thinking")

	p.press("/")
	p.shows("Esc closes")
	p.press("Escape")
	p.lacks("Esc closes")
	p.shows("thinking")
	p.lacks("interrupted")
}

func TestTmuxShowsWorkAndResumes(t *testing.T) {
	d := newDesk(t, `
		{"calls": [{"name": "run_command", "args": {"command": "./build.sh"}}]}
		{"calls": [{"name": "write_file", "args": {"path": "new.txt", "content": "`+strings.Repeat(`fresh\n`, 60)+`last\n"}}]}
		{"text": "- One item that is long enough to need a break, --auto-approve and more\n\n| Name | Note |\n|---|---|\n| a | `+
		strings.Repeat("wordy ", 15)+`|"}`)
	dir := d.workspace(map[string]string{"build.sh": stepwise, ".gitignore": "proceed\n"})
	_ = os.Chmod(filepath.Join(dir, "build.sh"), 0o755)
	p := d.pane(dir, "--auto-approve", "Build it")
	p.shows("compiling the first part")
	p.shows("Esc interrupts")
	_ = os.WriteFile(filepath.Join(dir, "proceed"), nil, 0o644)
	p.shows("need a break,\n  --auto-approve and more")
	p.shows("Name: a\nNote: wordy")
	p.shows("✓ done")
	p.press("/diff", "Enter")
	p.shows("+fresh\n+last")
	p.press("/undo", "Enter")
	p.shows("Removed new.txt")
	p.press("/help", "Enter")
	p.shows("/findings [FAMILY|PATH]")
	p.shows("Ctrl-G")
	for word := range strings.FieldsSeq(d.run(0, "/undo", "chat", "-p", "/help")) {
		if !strings.Contains(p.text(), word) {
			t.Errorf("%q is broken or lost in:\n%s", word, p.text())
		}
	}
	p.press("C-d")
	d.await("the end", func() bool { return exec.Command("tmux", "-S", p.socket, "has-session").Run() != nil })

	p = d.pane(dir, "--resume")
	for _, text := range []string{"› Build it", "• run_command ./build.sh", "- One item", "› /undo\nRemoved new.txt", "Resumed session"} {
		p.shows(text)
	}
	if strings.Count(p.text(), "audit chat in") != 1 || strings.Contains(p.text(), "Go on with") {
		t.Errorf("the last session's greeting is shown again:\n%s", p.text())
	}
}

func TestTmuxLeavesDecisionsToTheUser(t *testing.T) {
	d := newDesk(t, `
		{"text": "The finding is wrong: The site generates that page."}
		{"calls": [{"name": "read_file", "args": {"path": "page01.md"}}, {"name": "write_file", "args": {"path": "page01.md", "content": "# Page\n"}}]}
		{"text": "I removed the link."}
		{"calls": [{"name": "read_file", "args": {"path": "page02.md"}}, {"name": "write_file", "args": {"path": "page02.md", "content": "# Page\n"}}]}
		{"text": "I was not allowed to."}`)
	p := d.startPane(d.workspace(faultyPages(4)), "--auto-approve", "/fix page00.md")
	p.shows("Allow /accept doc-drift:")
	p.press("y")
	p.shows("1 accepted")
	if ledger, _ := os.ReadFile(filepath.Join(p.dir, ".audit", "ledger.json")); !strings.Contains(string(ledger), "The site generates that page.") {
		t.Errorf("the ledger is %s", ledger)
	}

	p.press("/fix page01.md", "Enter")
	p.shows("Allow this deletion in page01.md")
	p.press("y")
	p.shows("1 fixed")

	p.press("/mode ask", "Enter", "/fix page02.md", "Enter")
	p.shows("Allow write_file page02.md")
	p.press("n")
	p.shows("declined: you said no to the edit of page02.md")
	p.shows("1 declined")
	for _, text := range []string{"Not done yet", "<data", "Do not try"} {
		p.lacks(text)
	}

	p.press("/findings", "Enter")
	p.shows("2 open findings")
	p.press("Enter")
	p.shows("Accept it")
	p.press("Down", "Enter")
	p.shows("› /accept doc-drift:")
}
