// Package job runs commands in the background, for as long as the session lasts.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/shell"
)

const maxRunning = 8

type job struct {
	id, line string
	cmd      *exec.Cmd
	output   output
	kept     bool // it may outlive the session
	cancel   context.CancelFunc
	done     chan struct{}
	ending   string // set before done is closed
}

// table is the jobs of one agent.
type table struct {
	mu   sync.Mutex
	jobs []*job
}

func jobs(a *plug.Site) []*job {
	t := plug.Part[table](a)
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.jobs)
}

func running(a *plug.Site) []*job {
	return slices.DeleteFunc(slices.Clone(jobs(a)), func(j *job) bool { return !j.running() })
}

func start(a *plug.Site, line string) (_ *job, err error) {
	if len(running(a)) >= maxRunning {
		return nil, fmt.Errorf("%d jobs are running already; await or cancel one", maxRunning)
	}
	j := &job{line: line, output: &ring{}, done: make(chan struct{}), kept: a.Env.Trusted().Bool("AUDIT_KEEP_PROCESSES")}
	if j.kept {
		if j.output, err = newSpool(); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	j.cmd, j.cancel = a.Shell.Command(ctx, line), cancel
	j.cmd.Stdout, j.cmd.Stderr = j.output.sink(), j.output.sink()
	// What a job leaves in the background is part of it, so it runs until its output is closed.
	j.cmd.WaitDelay = 0
	if err := a.Shell.Start(j.cmd); err != nil {
		return nil, fmt.Errorf("the job did not start: %w", err)
	}
	t := plug.Part[table](a)
	t.mu.Lock()
	defer t.mu.Unlock()
	j.id = fmt.Sprintf("job-%d", len(t.jobs)+1)
	t.jobs = append(t.jobs, j)
	go j.supervise(ctx)
	return j, nil
}

func (j *job) supervise(ctx context.Context) {
	defer close(j.done)
	waited := make(chan error, 1)
	go func() { waited <- j.cmd.Wait() }()
	select {
	case err := <-waited:
		j.ending = cmp.Or(err, errors.New("exit status 0")).Error()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		j.ending = "cancelled"
	}
	if ctx.Err() != nil || !j.kept {
		_ = shell.KillGroup(j.cmd.Process)
	}
}

func (j *job) running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

func (j *job) stop() {
	j.cancel()
	<-j.done
}

// await returns when the job ends, its output holds the text, or the context ends.
func (j *job) await(ctx context.Context, text string) {
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		if kept, _ := j.output.end(); text != "" && strings.Contains(kept, text) {
			return
		}
		select {
		case <-j.done:
			return
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (j *job) String() string {
	state := "running"
	if !j.running() {
		state = j.ending
	}
	return fmt.Sprintf("%s  %s  %s", j.id, state, host.FirstLine(j.line))
}

// tail returns the job's state, and the last lines of its output.
func (j *job) tail(lines int) string {
	state := j.String()
	kept, total := j.output.end()
	all := slices.Collect(strings.Lines(kept))
	text := strings.Join(all[max(0, len(all)-lines):], "")
	if left := total - int64(len(text)); left > 0 {
		state += fmt.Sprintf("\n[%d earlier bytes left out]", left)
	}
	return state + "\n" + strings.ToValidUTF8(text, "\ufffd")
}

func list(all []*job) string {
	var lines []string
	for _, j := range all {
		lines = append(lines, j.String())
	}
	return cmp.Or(strings.Join(lines, "\n"), "No job has been started.")
}
