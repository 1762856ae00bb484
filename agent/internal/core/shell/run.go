package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"audit/internal/secret"
)

// Shell runs command lines in one workspace. It is safe for concurrent use.
type Shell struct {
	Program string
	Dir     string
	GitDir  string          // where git keeps the repository, which may be outside Dir
	Keys    []string        // values that no child may inherit, under whatever name
	Secrets func() []string // the files that a sandbox should hide
	Sandbox func() Sandbox

	mu     sync.Mutex
	groups []*os.Process // of finished commands that left something running
	spills []string
}

// New returns the platform's shell, with the best sandbox that works unless the choice names one.
func New(dir, sandbox string) *Shell {
	return &Shell{
		Program: program(), Dir: dir, Secrets: func() []string { return nil },
		Sandbox: sync.OnceValue(func() Sandbox { return detect(sandbox) }),
	}
}

// Environ returns the environment for a child process, which holds no credentials.
func (s *Shell) Environ() []string {
	kept := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return secret.IsVariable(name) || name == "CDPATH" || value != "" && slices.Contains(s.Keys, value)
	})
	return append(kept, "PAGER=cat", "GIT_PAGER=cat", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "NO_COLOR=1")
}

// GitRunsPrograms reports whether the repository's own configuration may name a program
// that `git status` or `git diff` would run. That of an unpacked archive is a stranger's.
func (s *Shell) GitRunsPrograms() bool {
	config, err := os.ReadFile(filepath.Join(s.GitDir, "config"))
	return s.GitDir == "" || err != nil || slices.ContainsFunc(strings.Fields("fsmonitor [filter [diff [include [gpg worktreeconfig promisor partialclone"), func(key string) bool {
		return strings.Contains(strings.ToLower(string(config)), key)
	})
}

// Command returns the command that runs a line in the shell. Start it with [Shell.Start].
func (s *Shell) Command(ctx context.Context, line string) *exec.Cmd {
	cmd := s.Exec(ctx, s.Program)
	setLine(cmd, line)
	return cmd
}

// Exec returns a command that runs in the workspace, with no credentials, in a process
// group of its own that ends with the context. Start it with [Shell.Start].
func (s *Shell) Exec(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Environ()
	cmd.WaitDelay = time.Second // something in the background may keep the output open
	cmd.Cancel = func() error { return KillGroup(cmd.Process) }
	OwnGroup(cmd)
	return cmd
}

// Start starts a command inside the sandbox.
func (s *Shell) Start(cmd *exec.Cmd) error { return s.confine(cmd) }

// Run runs a line to its end, and returns its output, trimmed. The error says how it failed.
func (s *Shell) Run(ctx context.Context, line string, timeout time.Duration) (string, error) {
	return s.Stream(ctx, line, timeout, io.Discard)
}

// Stream is [Shell.Run] that also writes the output to live as it comes, in whole lines.
func (s *Shell) Stream(ctx context.Context, line string, timeout time.Duration, live io.Writer) (string, error) {
	return s.run(ctx, line, timeout, live, func(*exec.Cmd) {})
}

// Elsewhere is [Shell.Run] in a copy of the workspace. It returns the whole output.
func (s *Shell) Elsewhere(ctx context.Context, dir, line string, timeout time.Duration) (string, error) {
	output, err := s.run(ctx, strings.ReplaceAll(line, s.Dir, dir), timeout, io.Discard, func(cmd *exec.Cmd) {
		// An editable install would lead Python back to the workspace.
		first := []string{dir, filepath.Join(dir, "src"), os.Getenv("PYTHONPATH")}
		cmd.Dir, cmd.Env = dir, append(cmd.Env, "PYTHONPATH="+strings.Join(first, string(os.PathListSeparator)))
	})
	return s.Whole(output), err
}

func (s *Shell) run(ctx context.Context, line string, timeout time.Duration, live io.Writer, adjust func(*exec.Cmd)) (string, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	out := &capture{}
	cmd := s.Command(limited, line)
	adjust(cmd)
	screened := &screen{to: io.MultiWriter(out, live)}
	cmd.Stdout, cmd.Stderr = screened, screened
	if err := s.Start(cmd); err != nil {
		return "", fmt.Errorf("the shell %s did not start: %w", s.Program, err)
	}
	err := cmd.Wait()
	screened.flush()
	text, spill := out.finish()

	s.mu.Lock()
	defer s.mu.Unlock()
	if groupAlive(cmd.Process) {
		s.groups = append(s.groups, cmd.Process)
	}
	if spill != "" {
		s.spills = append(s.spills, spill)
	}
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		return text, nil
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return text, fmt.Errorf("timed out after %s", timeout)
	}
	return text, cmp.Or(ctx.Err(), err)
}

// Spilled reports whether the file holds the output of one of this shell's commands.
func (s *Shell) Spilled(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.spills, name)
}

// Whole returns all of an output that [Shell.Run] has trimmed.
func (s *Shell) Whole(output string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range s.spills {
		if !strings.Contains(output, name+"]") {
			continue
		}
		if whole, err := os.ReadFile(name); err == nil {
			return string(whole)
		}
	}
	return output
}

// Reap ends what finished commands have left running.
func (s *Shell) Reap() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, leader := range s.groups {
		_ = KillGroup(leader)
	}
	s.groups = nil
}

// Bounds on a command's output.
const (
	headBytes     = 4 << 10
	tailBytes     = 12 << 10
	maxSpillBytes = 16 << 20
)

// capture keeps the two ends of the output. If there is more, all of it goes to a file.
type capture struct {
	kept  []byte
	total int
	spill *os.File
}

func (c *capture) Write(p []byte) (int, error) {
	if c.total <= headBytes+tailBytes && c.total+len(p) > headBytes+tailBytes {
		c.spill, _ = os.CreateTemp("", "audit-output-*.txt")
		_, _ = c.spill.Write(c.kept) // a nil file only fails
	}
	_, _ = c.spill.Write(p[:max(0, min(len(p), maxSpillBytes-c.total))])
	c.total += len(p)
	if c.kept = append(c.kept, p...); len(c.kept) > headBytes+tailBytes {
		c.kept = slices.Delete(c.kept, headBytes, len(c.kept)-tailBytes)
	}
	return len(p), nil
}

func (c *capture) finish() (text, spill string) {
	text = string(c.kept)
	if left := c.total - len(c.kept); left > 0 {
		where := ""
		if c.spill.Close() == nil {
			spill = c.spill.Name()
			where = "; read_file can show " + spill
		}
		text = fmt.Sprintf("%s\n[%d bytes left out%s]\n%s", text[:headBytes], left, where, text[headBytes:])
	}
	return strings.ToValidUTF8(text, "\ufffd"), spill
}
