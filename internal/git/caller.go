package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// maxAncestors is how far up the processes git is looked for: past a shell, a
// hook manager, a task runner and their wrappers.
const maxAncestors = 16

// InHook reports whether a hook of git's or of the pre-commit framework started this process.
func InHook(ctx context.Context) bool {
	if os.Getenv("GIT_INDEX_FILE") != "" || os.Getenv("PRE_COMMIT") != "" {
		return true
	}
	if _, underGit := os.LookupEnv("GIT_PREFIX"); !underGit {
		return false
	}
	// An alias has the same environment as a hook such as pre-push, so only git's command line tells them apart.
	here := &Repo{env: os.Environ()}
	alias, _ := here.line(ctx, "config", "--get", "alias."+callingCommand(ctx))
	return !strings.HasPrefix(alias, "!")
}

// callingCommand returns the subcommand of the nearest git above this process, if that can be seen.
func callingCommand(ctx context.Context) string {
	pid := strconv.Itoa(os.Getppid())
	for range maxAncestors {
		parent, args := process(ctx, pid)
		if len(args) == 0 {
			break
		}
		if filepath.Base(args[0]) == "git" {
			return subcommand(args[1:])
		}
		pid = parent
	}
	return ""
}

// process returns the parent and the command line of a process, or nothing.
func process(ctx context.Context, pid string) (parent string, args []string) {
	if runtime.GOOS != "linux" {
		out, _ := exec.CommandContext(ctx, "ps", "-o", "ppid=", "-o", "args=", "-p", pid).Output()
		parent, line, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
		return parent, strings.Fields(line)
	}
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	parent, _, _ = strings.Cut(rest, "\n")
	line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	return parent, slices.Collect(records(line))
}

func subcommand(args []string) string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}, arg):
			i++ // its value
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// HookRange returns the commits between which the pre-commit framework asks for a
// check, as under `pre-commit run --from-ref` and before a push. Otherwise both are empty.
func HookRange() (from, to string) {
	from, to = os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	if from == "" || to == "" {
		return "", ""
	}
	return from, to
}
