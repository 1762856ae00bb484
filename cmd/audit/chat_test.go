//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"audit/internal/llm/llmtest"
)

// console is audit chat in a real pseudo-terminal, with a scripted model.
type console struct {
	*testing.T
	dir   string
	model *llmtest.Server
	cmd   *exec.Cmd
	tty   *os.File

	mu     sync.Mutex
	output bytes.Buffer
	read   int // how much of the plain output has been expected
}

func startConsole(t *testing.T, script string, env ...string) *console {
	t.Parallel()
	c := &console{T: t, dir: t.TempDir(), model: llmtest.Start(), cmd: exec.Command("audit", "chat")}
	t.Cleanup(c.model.Close)
	if err := c.model.Load(script); err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	c.cmd.Dir = c.dir
	c.cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color", "OPENAI_BASE_URL=" + c.model.URL, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.dir)}, env...)
	var err error
	if c.tty, err = pty.StartWithSize(c.cmd, &pty.Winsize{Rows: 30, Cols: 100}); err != nil {
		t.Skip("there is no pseudo-terminal:", err)
	}
	go func() { _, _ = io.Copy(c, c.tty) }()
	t.Cleanup(func() {
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
		_ = c.tty.Close()
	})
	c.expect("Sandbox: ")
	return c
}

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.Write(p)
}

func (c *console) raw() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.String()
}

func (c *console) send(keys string) { _, _ = c.tty.WriteString(keys) }

func (c *console) until(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("no %s in:\n%s", what, ansi.Strip(c.raw()))
		}
	}
}

func (c *console) expect(text string) {
	c.Helper()
	c.until(text, func() bool {
		i := strings.Index(ansi.Strip(c.raw())[c.read:], text)
		if i >= 0 {
			c.read += i + len(text)
		}
		return i >= 0
	})
}

func (c *console) called(times int) {
	c.Helper()
	c.until("request", func() bool { return len(c.model.Requests()) >= times })
}

func (c *console) has(name string) bool {
	_, err := os.Stat(filepath.Join(c.dir, name))
	return err == nil
}

func TestTerminalTypeAheadNeverAnswers(t *testing.T) {
	c := startConsole(t, `
		{"delay": "1s", "calls": [{"name": "write_file", "args": {"path": "a.txt", "content": "first\n"}}]}
		{"match": "the user said no", "calls": [{"name": "write_file", "args": {"path": "b.txt", "content": "second\n"}}]}
		{"text": "# Result\n\nOne **file** \u001b]0;title\u0007."}`)
	c.send("Write\r")
	for range 40 { // from before the question is due until after
		c.send("y")
		time.Sleep(50 * time.Millisecond)
	}
	c.expect("+first")
	c.expect("always")
	c.send("\r\x1b[200~y\x1b[201~n") // neither Enter nor pasted text answers
	c.expect("+second")
	c.expect("always")
	c.send("y")
	c.expect("One file")
	c.expect("not all done: you said no to the edit of a.txt")
	if c.has("a.txt") || !c.has("b.txt") {
		t.Error("the files do not match the answers")
	}
	if strings.Contains(c.raw(), "\x1b]0;title") {
		t.Error("the model's text acted on the terminal")
	}
	c.send("\x15/undo\r")
	c.expect("Removed b.txt")
	c.send("\x04")
	c.expect("--resume")
	if err := c.cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestTerminalEscapeInterrupts(t *testing.T) {
	c := startConsole(t, `
		{"delay": "10m"}
		{"calls": [{"name": "run_command", "args": {"command": "touch started && sleep 600"}}]}
		{"match": "interrupted by the user", "text": "Still here."}`)
	c.send("Think\r")
	c.called(1)
	c.send("\x1b")
	c.expect("interrupted: ")
	c.send("Wait\r")
	c.expect("always")
	c.send("t")
	c.until("command", func() bool { return c.has("started") })
	c.send("\x1b")
	c.expect("interrupted: ")
	c.send("Well?\r")
	c.expect("Still here.")
}

func TestTerminalInputLine(t *testing.T) {
	c := startConsole(t, `{"text": "Heard.", "times": -1}`, "EDITOR=echo from the editor >")
	if err := os.WriteFile(filepath.Join(c.dir, "picture.png"), []byte("\x89PNG\r\n\x1a\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct{ keys, sent string }{
		{"\x1b[200~one\rtwo\x1b[201~\r", `"one\ntwo"}]`},
		{"\x1b[A three\r", `"one\ntwo three"}]`},
		{"See @picture.png\r", "data:image/png;base64,"},
	} {
		c.send(step.keys)
		c.expect("Heard.")
		c.called(i + 1)
		if body := c.model.Requests()[i].Body; !strings.Contains(body, step.sent) {
			t.Errorf("%q did not send %s", step.keys, step.sent)
		}
	}
	c.send("\x07")
	c.expect("from the editor")
	c.send("\x03/stat\t\r")
	c.expect("3 turns")
}
