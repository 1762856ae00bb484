//go:build unix

package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func testShell(t *testing.T, sandbox Sandbox) *Shell {
	s := New(t.TempDir(), string(sandbox))
	s.Program = "/bin/sh"
	t.Cleanup(s.Reap)
	return s
}

func TestVerifies(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {"go test ./...", "cd a && go build ./... 2>&1", "go vet . && echo ok", "npm run test:unit", "python3 -m pytest -q", "uv run pytest", "make", "npx tsc", "./gradlew check", "./run_tests.sh"},
		false: {
			"echo go test", "go test || true", "go test | tail", "go test; true", "! go test", "go test &", "true || go test", "echo $(go test)",
			"go test && sed -i s/a/b/ x.go", "go version", "go test -h", "npm install", "make clean", "pytest --version", "cat run_tests.sh",
		},
	} {
		for _, line := range lines {
			checks := (&Shell{Program: "bash", Dir: t.TempDir()}).Parse(line).Checks()
			if got := slices.ContainsFunc(checks, func(c Check) bool { return c.Decisive }); got != want {
				t.Errorf("%q verifies: %v, want %v", line, got, want)
			}
		}
	}
}

func TestCovers(t *testing.T) {
	s := &Shell{Program: "bash", Dir: t.TempDir()}
	for want, pairs := range map[bool][][2]string{
		true: {
			{"go test ./...", "go test ./a -run X"}, {"go test -count 1 -v ./a", "go test ./a"}, {"go test ./...", "cd a && go build"},
			{"python3 -m pytest -q", "pytest tests/a.py -k x"}, {"npm run test", "npm test"},
		},
		false: {
			{"go build ./...", "go test ./..."}, {"go test ./b", "go test ./a"}, {"go test", "go test ./a"}, {"go test -run X ./...", "go test ./..."},
			{"go test -short ./...", "go test ./..."}, {"cd a && go test ./...", "go test ./..."}, {"pytest a.py", "pytest"}, {"make", "make test"},
		},
	} {
		for _, pair := range pairs {
			if got := s.Parse(pair[0]).Checks()[0].Covers(s.Parse(pair[1]).Checks()[0]); got != want {
				t.Errorf("%q covers %q: %v", pair[0], pair[1], got)
			}
		}
	}
}

func TestLongOutputSpills(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	s := testShell(t, None)
	out, err := s.Run(t.Context(), "seq 100000; exit 3", time.Minute)
	if err == nil || !strings.Contains(err.Error(), "3") {
		t.Errorf("error %v does not give the exit status", err)
	}
	if !strings.HasPrefix(out, "1\n2\n") || !strings.HasSuffix(out, "\n100000\n") || len(out) > headBytes+tailBytes+500 {
		t.Errorf("the output of %d bytes is not the two ends", len(out))
	}
	spill := regexp.MustCompile(`can show (.*)\]`).FindStringSubmatch(out)[1]
	if all, _ := os.ReadFile(spill); strings.Count(string(all), "\n") != 100000 || !s.Spilled(spill) {
		t.Errorf("%s does not hold it all", spill)
	}
}

// A process that holds a pipe open is alive until the pipe gives EOF.
func TestTimeoutAndReapEndTheWholeGroup(t *testing.T) {
	for _, c := range []struct {
		line    string
		timeout time.Duration
	}{{"mkfifo pipe; sleep 600 3<>pipe & wait", 500 * time.Millisecond}, {"mkfifo pipe; sleep 600 3<>pipe >/dev/null 2>&1 &", time.Minute}} {
		s := testShell(t, None)
		_, err := s.Run(t.Context(), c.line, c.timeout)
		if timedOut := err != nil && strings.Contains(err.Error(), "timed out"); timedOut != (c.timeout < time.Minute) {
			t.Errorf("%q: %v", c.line, err)
		}
		s.Reap()
		if _, err := s.Run(t.Context(), "[ ! -p pipe ] || { exec 3<>pipe 4<pipe 3>&-; cat <&4; }", time.Minute); err != nil {
			t.Errorf("%q left a process behind: %v", c.line, err)
		}
	}
}

func TestSandboxes(t *testing.T) {
	for _, sandbox := range []Sandbox{Bubblewrap, Landlock} {
		t.Run(string(sandbox), func(t *testing.T) {
			s := testShell(t, sandbox)
			if s.Sandbox() != sandbox {
				t.Skipf("%s does not work on this machine", sandbox)
			}
			outside := unwritableDir(t)
			secret := filepath.Join(s.Dir, ".env")
			_ = os.WriteFile(secret, []byte("hidden"), 0o600)
			s.Secrets = func() []string { return []string{secret} }

			out, _ := s.Run(t.Context(), "mkdir d && echo in > in && mv in d/ && cat d/in; echo out > '"+outside+"/out'; cat .env", time.Minute)
			if _, err := os.Stat(filepath.Join(outside, "out")); err == nil || !strings.HasPrefix(out, "in\n") {
				t.Errorf("writes are not confined to the workspace: %s", out)
			}
			if sandbox == Bubblewrap && strings.Contains(out, "hidden") {
				t.Error("the secret is not hidden")
			}
			if err := os.WriteFile(filepath.Join(outside, "ours"), nil, 0o600); err != nil {
				t.Errorf("the sandbox has confined audit itself: %v", err)
			}
		})
	}
}

// unwritableDir is not made in the usual temporary folder, which commands may write to.
func unwritableDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/var/tmp", "audit-outside")
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", "/tmp")
	return dir
}

func FuzzParse(f *testing.F) {
	for _, line := range []string{"ls | wc > a", "A=1 b[2]=c git --no-pager", "cd a && {x,y} $(z) <<E\nE", "python -m", "echo {1..99999999}"} {
		f.Add(line)
	}
	s := &Shell{Program: "bash", Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.ContainsAny(line, "*?[") && strings.ContainsAny(line, "/~") {
			t.Skip("a glob would list folders outside the test's own")
		}
		script := s.Parse(line)
		for _, c := range script.Checks() {
			c.Covers(c)
		}
		for _, part := range script.Parts {
			if part.Effect(); len(part.Prefix()) == 0 {
				t.Error("a command has no name")
			}
		}
	})
}
