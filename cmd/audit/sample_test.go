package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"audit/internal/app/pipeline"
	"audit/ledger"
)

// workspace is a folder in which a test runs the binary, with a home and a cache of its own.
type workspace struct {
	*testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T, files map[string]string) workspace {
	t.Helper()
	w := workspace{t, t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AUDIT_CACHE_DIR=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	for name, text := range files {
		w.write(name, text)
	}
	return w
}

func sample(t *testing.T) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("../../testdata/sample.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func brokenLinks(prefix string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "[a](%s%d.md)\n\n", prefix, i)
	}
	return text.String()
}

func (w workspace) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) write(name, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o755))
	w.check(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644))
}

func (w workspace) read(name string) string {
	w.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.check(err)
	return string(text)
}

func (w workspace) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), name, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// run fails the test on an exit code other than 0 or 1.
func (w workspace) run(name string, args ...string) []byte {
	w.Helper()
	var stderr bytes.Buffer
	cmd := w.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code != exitClean && code != exitFindings {
		w.Errorf("%s %q: %v\n%s", name, args, err, &stderr)
	}
	return out
}

func (w workspace) commit() {
	w.run("git", "init", "--quiet")
	w.run("git", "add", "--all")
	w.run("git", "commit", "--quiet", "--allow-empty", "--message=test")
}

type result struct {
	Findings []ledger.Finding
	Skipped  []struct{ Path, Reason string }
	Warnings []string
}

func (w workspace) audit(args ...string) (r result) {
	w.Helper()
	w.check(json.Unmarshal(w.run("audit", append(args, "--format", "json")...), &r))
	return r
}

// describe gives a line for each actionable finding.
func (r result) describe(line func(ledger.Finding) string) string {
	var lines []string
	for _, f := range r.Findings {
		if f.Actionable {
			lines = append(lines, line(f))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func identity(f ledger.Finding) string {
	return fmt.Sprint(f.ID, " ", f.Category, " ", f.Severity, " ", f.Summary)
}

func TestSampleHasEveryFamily(t *testing.T) {
	t.Parallel()
	found := newWorkspace(t, sample(t)).audit().describe(identity)
	for _, family := range pipeline.FamilyNames() {
		if !strings.Contains(found, family+":") {
			t.Errorf("nothing of %s in\n%s", family, found)
		}
	}
}
