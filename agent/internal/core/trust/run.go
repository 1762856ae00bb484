package trust

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/shell"
)

// Buffer keeps the first 256 KiB that are written to it. It is safe for concurrent use.
type Buffer struct {
	mu   sync.Mutex
	kept []byte
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = append(b.kept, p[:min(len(p), 256<<10-len(b.kept))]...)
	return len(p), nil
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(strings.TrimPrefix(string(b.kept), "\ufeff"), "\ufffd"))
}

// Run runs a command, made with the same context, to its end, and leaves nothing of it behind.
func (s Subject) Run(ctx context.Context, a *plug.Site, cmd *exec.Cmd, input []byte) (stdout, stderr string, err error) {
	var out, errs Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &out, &errs
	if err := s.Start(a, cmd); err != nil {
		return "", "", fmt.Errorf("it did not start: %w", err)
	}
	switch err = cmd.Wait(); {
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = errors.New("it timed out")
	}
	_ = shell.KillGroup(cmd.Process)
	return out.String(), errs.String(), err
}
