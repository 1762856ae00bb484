// Package debug is the debug tool. It drives Delve over the Debug Adapter Protocol,
// and Node.js over its inspector's.
package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"audit/agent/internal/core/shell"
)

// debugger controls one program, which is held before its first line until it is resumed.
type debugger interface {
	// setBreakpoints replaces those of a file, and says for each what became of it.
	setBreakpoints(ctx context.Context, file string, points []breakpoint) ([]string, error)
	// resume continues, steps or pauses, without waiting for the halt that follows.
	resume(ctx context.Context, how string, thread int) error
	stack(ctx context.Context, thread int) ([]frame, error)
	scopes(ctx context.Context, f frame) ([]variable, error)
	variables(ctx context.Context, reference int) ([]variable, error)
	evaluate(ctx context.Context, f frame, expression string) (variable, error)
	threads(ctx context.Context) ([]string, error)
	close()
}

// target is the program under a debugger.
type target struct {
	debugger
	process *shell.Process
	halts   chan halt
}

// halt says that the program has paused, or ended.
type halt struct {
	reason string
	thread int
	ended  bool
}

// report never blocks the reader of a connection: far fewer halts are ever pending than fit.
func (t *target) report(h halt) {
	select {
	case t.halts <- h:
	default:
	}
}

type breakpoint struct {
	Line      int    `json:"line" description:"From 1."`
	Path      string `json:"path"`
	Condition string `json:"condition,omitempty"`
}

type frame struct {
	id         int
	name, file string
	line       int
}

// variable is a value or a scope. One with a reference has members.
type variable struct {
	name, value, kind string
	reference         int
}

func (v variable) String() string {
	text := v.name
	if v.kind != "" {
		text += " (" + v.kind + ")"
	}
	if v.value != "" {
		text += fmt.Sprintf(" = %.500s", v.value)
	}
	if v.reference > 0 {
		text += fmt.Sprintf(" [reference %d]", v.reference)
	}
	return text
}

// listen starts a debugger and returns the address that it announces.
func listen(ctx context.Context, sh *shell.Shell, command []string, announcement, install string) (t *target, address string, err error) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, "", fmt.Errorf("%s is not on PATH; install it %s", command[0], install)
	}
	process, err := sh.Background(sh.Exec(context.WithoutCancel(ctx), command[0], command[1:]...))
	if err != nil {
		return nil, "", err
	}
	said, wanted := "", regexp.MustCompile(announcement)
	for err == nil {
		select {
		case <-process.Done:
			err = errors.New("it ended")
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
		said += process.Output.Take()
		if found := wanted.FindStringSubmatch(said); found != nil && err == nil {
			return &target{process: process, halts: make(chan halt, 64)}, found[1], nil
		}
	}
	process.Stop()
	return nil, "", fmt.Errorf("%s did not start: %w: %s", command[0], err, cmp.Or(strings.TrimSpace(said), "no output"))
}
