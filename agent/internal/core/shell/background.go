package shell

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
)

// Process is a helper program that runs until it is stopped, such as a language server.
type Process struct {
	Output *Tail         // what it writes to the streams that the caller has not taken
	Done   chan struct{} // closed when it has ended
	cmd    *exec.Cmd
}

// Background starts a command that [Shell.Exec] has made. The caller must stop it.
func (s *Shell) Background(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Output: &Tail{}, Done: make(chan struct{}), cmd: cmd}
	if cmd.Stdout == nil {
		cmd.Stdout = p.Output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = p.Output
	}
	if err := s.Start(cmd); err != nil {
		return nil, fmt.Errorf("%s did not start: %w", cmd.Args[0], err)
	}
	go func() {
		_ = cmd.Wait()
		_ = KillGroup(cmd.Process)
		close(p.Done)
	}()
	return p, nil
}

// Stop ends the program and all that it has started.
func (p *Process) Stop() {
	select {
	case <-p.Done:
	default:
		_ = KillGroup(p.cmd.Process)
		<-p.Done
	}
}

// ExitCode waits for the program to end.
func (p *Process) ExitCode() int {
	<-p.Done
	return p.cmd.ProcessState.ExitCode()
}

// Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	mu      sync.Mutex
	kept    []byte
	dropped int
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	over := max(0, len(t.kept)-tailBytes)
	t.kept, t.dropped = t.kept[over:], t.dropped+over
	return len(p), nil
}

// Take returns what has been written since it was last called.
func (t *Tail) Take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.kept), "\ufffd")
	if t.dropped > 0 {
		text = fmt.Sprintf("[%d bytes left out]\n%s", t.dropped, text)
	}
	t.kept, t.dropped = nil, 0
	return text
}
