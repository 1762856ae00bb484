package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func (j *job) wantInLog(text string) {
	j.Helper()
	if !strings.Contains(j.log, text) || strings.Contains(j.log, jobToken) {
		j.Errorf("want %q and no token in the log:\n%s", text, j.log)
	}
}

func (j *job) wantComments(comments, writes int) {
	j.Helper()
	if len(j.github.comments) != comments || j.github.writes != writes {
		j.Fatalf("%d comments after %d writes, want %d after %d:\n%s", len(j.github.comments), j.github.writes, comments, writes, j.log)
	}
}

func TestActionBuildsOnce(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.env = append(j.env, "GOTOOLCHAIN=local", "GOOS=js")
	j.context["github.action_ref"] = "v9.9.9" // which has no release
	for range 2 {
		if j.use(map[string]string{"since": "main"}) {
			t.Error("the rename passed")
		}
		j.wantInLog("::error file=README.md,line=3")
	}
	if builds := j.home.read("builds"); builds != "build GOTOOLCHAIN=auto GOOS=\n" {
		t.Errorf("want one build, without the job's settings, got %q", builds)
	}
	j.wantComments(0, 0)

	j.context["github.action_ref"] = "main"
	j.home.write("action/main.go", "package main\n")
	j.mustPass(map[string]string{"run": "false"})
	if j.builds() != 2 {
		t.Error("the cache gave the build of other source")
	}
}

func TestActionRefusesADamagedRelease(t *testing.T) {
	t.Parallel()
	archive := "audit-v1.0.0-linux-" + runtime.GOARCH + ".tar.gz"
	j := newJob(t)
	j.context["github.action_ref"] = "v1.0.0"
	j.github.assets["v1.0.0/"+archive] = []byte("damaged")
	j.github.assets["v1.0.0/SHA256SUMS"] = []byte(strings.Repeat("0", 64) + "  " + archive + "\n")
	passed := j.use(nil)
	j.wantInLog("does not match the release's SHA256SUMS")
	if _, err := os.Stat(filepath.Join(j.added, "audit")); passed || err == nil {
		t.Errorf("the action went on:\n%s", j.log)
	}

	j.github.assets["v1.0.0/SHA256SUMS"] = []byte("<h1>Sign in</h1>\n")
	j.mustPass(map[string]string{"run": "false"})
	if j.builds() != 1 {
		t.Errorf("want a build in place of an archive without a sum:\n%s", j.log)
	}
}

func TestActionKeepsOneComment(t *testing.T) {
	t.Parallel()
	for _, owner := range []author{{"github-actions[bot]", "Bot"}, {"maintainer", "User"}} {
		j := newJob(t)
		j.github.owner = owner
		const others = 120 // more than a page
		for range others {
			j.github.add(author{"visitor", "User"}, "<!-- audit: -->\nA copy of the marker")
		}
		inputs := map[string]string{"since": "main", "comment": "true"}
		if j.use(inputs) {
			t.Error("the rename passed")
		}
		j.wantComments(others+1, 1)
		j.use(inputs)
		j.wantComments(others+1, 1)

		// An audit that breaks off leaves the comment alone.
		j.use(map[string]string{"since": "absent", "comment": "true"})
		j.wantComments(others+1, 1)

		_, block, _ := strings.Cut(j.github.comments[others].Body, "```diff\n")
		j.run("sh", "-c", strings.TrimSuffix(block, "```\n"))
		j.mustPass(inputs)
		j.wantComments(others+1, 2)
		if body := j.github.comments[others].Body; !strings.Contains(body, "No actionable findings") {
			t.Errorf("after its own patch, the comment says:\n%s", body)
		}
	}
}

func TestActionCommentsOnlyWhereItShould(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.mustPass(map[string]string{"since": "main", "comment": "true", "args": "--family complexity"})
	j.wantInLog("nothing to comment on")

	inputs := map[string]string{"since": "main", "comment": "true", "fail-on": "never"}
	j.github.readOnly = true
	j.mustPass(inputs)
	j.wantInLog("::warning title=audit::The comment was not updated: GitHub answered 403")
	j.wantComments(0, 0)

	j.github.readOnly = false
	for _, key := range []string{"api --> v2", "api", "api --> v2"} {
		inputs["comment-key"] = key
		j.mustPass(inputs)
	}
	j.wantComments(2, 2)

	inputs["comment-key"] = "push"
	delete(j.context, "github.event.pull_request.number")
	j.mustPass(inputs)
	j.wantComments(2, 2)
}
