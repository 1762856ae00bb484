package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"audit/internal/needs"
)

// renamed returns a repository whose staged rename leaves its README behind.
func renamed(t *testing.T) workspace {
	t.Helper()
	const code = "package lib\n\ntype Queue struct{ items []int }\n\nfunc (q *Queue) Enqueue(n int) { q.items = append(q.items, n) }\n"
	w := newWorkspace(t, map[string]string{
		"go.mod": "module example.com/lib\n", "lib.go": code, "README.md": "# lib\n\n`Queue.Enqueue` adds an item.\n",
	})
	w.run("git", "init", "--quiet", "--initial-branch=main")
	w.run("git", "add", "--all")
	w.run("git", "commit", "--quiet", "--message=Start")
	w.write("lib.go", strings.Replace(code, "Enqueue", "Push", 1))
	w.run("git", "add", "--all")
	return w
}

// succeed runs a tool in the developer's own environment, which a version manager's shim needs.
func succeed(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
}

func TestReleasePackages(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the commands are Linux's")
	}
	needs.Program(t, "python3", "install Python 3.10 or later")
	dist := t.TempDir()
	succeed(t, ".", "../../scripts/release", "v1.2.0-rc.1", "--binary", needs.Program(t, "audit", "see TestMain"), "--out", dist)
	succeed(t, dist, "sha256sum", "--check", "--strict", "SHA256SUMS")
	stem := "audit-v1.2.0-rc.1-linux-" + runtime.GOARCH

	findsRename := func(t *testing.T, program string) {
		t.Helper()
		if out := renamed(t).run(program, "--staged"); !strings.Contains(string(out), "README.md:3: high") {
			t.Errorf("%s did not report the rename:\n%s", program, out)
		}
	}
	t.Run("pip", func(t *testing.T) {
		dir := t.TempDir()
		wheels, _ := filepath.Glob(filepath.Join(dist, "audit-1.2.0rc1-py3-none-*.whl"))
		succeed(t, dir, "python3", append([]string{"-m", "pip", "install", "--no-index", "--target", dir}, wheels...)...)
		findsRename(t, filepath.Join(dir, "bin", "audit"))
	})
	t.Run("npm", func(t *testing.T) {
		dir := t.TempDir()
		succeed(t, dir, needs.Program(t, "npm", "install Node.js"), "install", "--offline", "--ignore-scripts", "--no-audit",
			"--prefix", dir, "--cache", t.TempDir(), filepath.Join(dist, stem+".tgz"))
		findsRename(t, filepath.Join(dir, "node_modules", ".bin", "audit"))
	})
	t.Run("action", func(t *testing.T) {
		j := newJob(t)
		for _, name := range []string{"SHA256SUMS", stem + ".tar.gz"} {
			content, err := os.ReadFile(filepath.Join(dist, name))
			j.check(err)
			j.github.assets["v1.2.0-rc.1/"+name] = content
		}
		j.context["github.action_ref"] = "v1.2.0-rc.1"
		j.mustPass(map[string]string{"run": "false"})
		if j.builds() != 0 {
			t.Errorf("built what was released:\n%s", j.log)
		}
		findsRename(t, filepath.Join(j.added, "audit"))
	})
}

func TestReleaseRefuses(t *testing.T) {
	t.Parallel()
	needs.Program(t, "python3", "install Python 3.10 or later")
	for want, args := range map[string][]string{
		"write v1.0.0":        {"1.0"},
		"no packages for":     {"v1.0.0", "plan9/386"},
		"is not a file":       {"v1.0.0", "--binary", "absent"},
		"is built for":        {"v1.0.0", "plan9/386", "--binary", needs.Program(t, "audit", "see TestMain")},
		"add -alpha.N, -beta": {"v1.0.0-nightly"},
	} {
		out, err := exec.Command("python3", append([]string{"../../scripts/release", "--out", t.TempDir()}, args...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%q: want an error with %q, got %v\n%s", args, want, err, out)
		}
	}
}
