package shell

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"audit/internal/config"
)

func detect(choice string) Sandbox {
	wanted := func(s Sandbox) bool { return choice == "" || choice == string(s) }
	switch {
	// Being installed is not enough: containers often forbid its namespaces.
	case wanted(Bubblewrap) && exec.Command("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "true").Run() == nil:
		return Bubblewrap
	case wanted(Landlock) && landlockVersion() >= 2: // the first forbids moving files between folders
		return Landlock
	}
	return None
}

func (s *Shell) confine(cmd *exec.Cmd) error {
	switch s.Sandbox() {
	case Bubblewrap:
		bwrap, err := exec.LookPath("bwrap")
		if err != nil {
			return err
		}
		cmd.Path, cmd.Args = bwrap, slices.Concat([]string{"bwrap"}, s.mounts(), []string{"--", cmd.Path}, cmd.Args[1:])
	case Landlock:
		// Landlock binds one thread and its children. A thread that stays locked
		// ends with its goroutine, so the rest of this process is not affected.
		started := make(chan error)
		go func() {
			runtime.LockOSThread()
			if err := restrictThread(append(s.writable(), "/dev")); err != nil {
				started <- fmt.Errorf("landlock: %w; AUDIT_SANDBOX=none runs commands without a sandbox", err)
				return
			}
			started <- cmd.Start()
		}()
		return <-started
	}
	return cmd.Start()
}

// writable lists the folders that builds and tests need to write to.
func (s *Shell) writable() []string {
	dirs := []string{"/tmp", os.TempDir()}
	if caches, err := os.UserCacheDir(); err == nil {
		_ = os.MkdirAll(caches, 0o700) // no command could make it
		dirs = append(dirs, caches)
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range []string{"go/pkg", ".npm", ".cargo/registry", ".cargo/git", ".m2/repository", ".gradle/caches", ".local/share/pnpm/store"} {
			dirs = append(dirs, filepath.Join(home, name))
		}
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOTMPDIR", "CARGO_TARGET_DIR", "AUDIT_CACHE_DIR"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) {
			_ = os.MkdirAll(dir, 0o700)
			dirs = append(dirs, dir)
		}
	}
	return append(dirs, s.GitDir, s.Dir)
}

func (s *Shell) mounts() []string {
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--cap-drop", "ALL"}
	mount := func(how, from, to string) {
		if target, err := filepath.EvalSymlinks(to); err == nil && filepath.IsAbs(to) {
			args = append(args, how, from, target)
		}
	}
	for _, dir := range s.writable() {
		mount("--bind", dir, dir)
	}
	for _, name := range []string{filepath.Join(s.Dir, config.Dir), filepath.Join(s.GitDir, "hooks"), filepath.Join(s.GitDir, "config")} {
		mount("--ro-bind", name, name)
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{config.Dir, ".ssh", ".gnupg", ".aws", ".kube", ".azure"} {
		if dir, err := filepath.EvalSymlinks(filepath.Join(home, name)); err == nil && !strings.HasPrefix(s.Dir+"/", dir+"/") {
			args = append(args, "--tmpfs", dir)
		}
	}
	for _, name := range s.Secrets() {
		mount("--ro-bind", os.DevNull, name)
	}
	return args
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// restrictThread forbids the calling thread to write anywhere but below dirs.
func restrictThread(dirs []string) error {
	var writes uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	if landlockVersion() >= 3 {
		writes |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	handled := unix.LandlockRulesetAttr{Handled_access_fs: writes}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, dir := range dirs {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			continue // not every machine has every cache
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: writes, Parent_fd: int32(fd)}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		_ = unix.Close(fd)
		if errno != 0 {
			return errno
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
