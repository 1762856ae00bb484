package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"audit/internal/llm/llmtest"
)

const modelKey = "the-key-of-the-model"

// desk is one user's machine: a home, a scripted model and a stand-in for Telegram.
type desk struct {
	*testing.T
	home  string
	model *llmtest.Server
	bot   *botAPI
	env   []string
}

func newDesk(t *testing.T, script string) *desk {
	t.Parallel()
	home, err := os.MkdirTemp("", "home") // short, as it will hold a socket
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{T: t, home: home, model: llmtest.Start(), bot: startBotAPI(t)}
	d.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + home, "GIT_CEILING_DIRECTORIES=" + os.TempDir(), "AUDIT_SANDBOX=none",
		"OPENAI_BASE_URL=" + d.model.URL, "OPENAI_API_KEY=" + modelKey, "TELEGRAM_API_URL=" + d.bot.URL, "TELEGRAM_BOT_TOKEN=" + botToken,
	}
	t.Cleanup(func() {
		_ = d.command(home, "notify", "stop").Run()
		d.model.Close()
		_ = os.RemoveAll(home)
	})
	if err := d.model.Load(script); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *desk) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("audit", args...)
	cmd.Dir, cmd.Env = dir, d.env
	return cmd
}

// run runs audit to its end, and checks its exit code and a part of its output.
func (d *desk) run(code int, says string, args ...string) string {
	d.Helper()
	cmd := d.command(d.TempDir(), args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), says) || strings.Contains(string(out), botToken) {
		d.Fatalf("audit %v: want exit %d and %q, got %s:\n%s", args, code, says, cmd.ProcessState, out)
	}
	return string(out)
}

// chatting is a running audit chat, in a workspace of its own.
type chatting struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (d *desk) chat(args ...string) chatting { return d.chatIn(d.TempDir(), args...) }

func (d *desk) chatIn(dir string, args ...string) chatting {
	c := chatting{Cmd: d.command(dir, append([]string{"chat"}, args...)...)}
	c.in, _ = c.StdinPipe()
	out, _ := c.StdoutPipe()
	c.out = bufio.NewReader(out)
	if testing.Verbose() {
		c.Stderr = os.Stderr
	}
	if err := c.Start(); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() {
		_ = c.Process.Kill()
		_ = c.Wait()
	})
	return c
}

func (c chatting) has(name string) bool {
	_, err := os.Stat(filepath.Join(c.Dir, name))
	return err == nil
}

// workspace returns a folder with these files, by name.
func (d *desk) workspace(files map[string]string) string {
	dir := d.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			d.Fatal(err)
		}
	}
	return dir
}

func (d *desk) await(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("no sign of %q; Telegram got %+v", what, d.bot.messages())
		}
	}
}
