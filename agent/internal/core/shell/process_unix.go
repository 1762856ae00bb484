//go:build unix

package shell

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

func program() string { return cmp.Or(os.Getenv("SHELL"), "/bin/sh") }

func setLine(cmd *exec.Cmd, line string) { cmd.Args = append(cmd.Args, "-c", line) }

// OwnGroup gives a command its own process group. It starts a session too, so that the command cannot reach the user's terminal.
func OwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func groupAlive(leader *os.Process) bool { return syscall.Kill(-leader.Pid, 0) == nil }

// KillGroup ends a process that [Shell.Start] started, and all that it started in turn.
func KillGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
