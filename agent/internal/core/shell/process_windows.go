package shell

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func program() string { return cmp.Or(os.Getenv("ComSpec"), "cmd.exe") }

// setLine passes the line as it is, since cmd.exe does not undo Go's quoting.
func setLine(cmd *exec.Cmd, line string) {
	cmd.SysProcAttr.CmdLine = syscall.EscapeArg(cmd.Path) + ` /d /s /c "` + line + `"`
}

// OwnGroup keeps a Ctrl-C in the console from reaching the command.
func OwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// groupAlive is false because Windows cannot find the children of a process that has ended.
func groupAlive(*os.Process) bool { return false }

// KillGroup ends a process that [Shell.Start] started, and all that it started in turn.
func KillGroup(leader *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}
