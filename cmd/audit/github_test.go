package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"audit/internal/needs"
)

const jobToken = "token-of-the-job"

type author struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type issueComment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User author `json:"user"`
}

// gitHub stands in for the releases of acme/audit, and the comments on pull request 7 of acme/lib.
type gitHub struct {
	sync.Mutex
	assets   map[string][]byte // by tag and name
	comments []issueComment    // each at the index of its id
	owner    author            // of the token
	readOnly bool
	writes   int
}

func (g *gitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	const thread, single = "/api/repos/acme/lib/issues/7/comments", "/api/repos/acme/lib/issues/comments/"
	asset, released := g.assets[strings.TrimPrefix(r.URL.Path, "/acme/audit/releases/download/")]
	switch route := r.Method + " " + r.URL.Path; {
	case released:
		_, _ = w.Write(asset)
	case r.Header.Get("Authorization") != "Bearer "+jobToken:
		http.NotFound(w, r)
	case route == "GET /api/user" && g.owner.Type == "User":
		_ = json.NewEncoder(w).Encode(g.owner)
	case route == "GET "+thread:
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		rest := g.comments[min((page-1)*size, len(g.comments)):]
		_ = json.NewEncoder(w).Encode(rest[:min(size, len(rest))])
	case route == "POST "+thread && !g.readOnly:
		g.edit(w, r, g.add(g.owner, ""))
	case strings.HasPrefix(route, "PATCH "+single) && !g.readOnly:
		id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, single))
		g.edit(w, r, id)
	default:
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	}
}

func (g *gitHub) add(user author, body string) (id int) {
	g.comments = append(g.comments, issueComment{len(g.comments), body, user})
	return len(g.comments) - 1
}

func (g *gitHub) edit(w http.ResponseWriter, r *http.Request, id int) {
	g.writes++
	if err := json.NewDecoder(r.Body).Decode(&g.comments[id]); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

// fakeGo notes each build, and gives the binary under test as its result.
const fakeGo = `#!/bin/sh
[ "$1" = version ] && exec echo go version go1.24.0
echo "build GOTOOLCHAIN=$GOTOOLCHAIN GOOS=$GOOS" >> "$HOME/builds"
while [ "$1" != -o ]; do shift; done
ln -s "$AUDIT_UNDER_TEST" "$2/audit"
`

// job stands in for a runner. It knows as much of a composite action as action.yml uses.
type job struct {
	workspace
	home    workspace // the runner's own files
	github  *gitHub
	context map[string]string
	cache   map[string]string // by key, the folder that was saved
	log     string            // of the last use of the action
	added   string            // what that put on PATH
}

type actionStep struct {
	ID, If, Uses, Run string
	Env, With         map[string]string
}

func newJob(t *testing.T) *job {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in is a Linux runner")
	}
	needs.Program(t, "curl", "install curl")
	needs.Program(t, "jq", "install jq")
	j := &job{workspace: renamed(t), home: newWorkspace(t, map[string]string{"bin/go": fakeGo, "builds": ""}), cache: map[string]string{}}
	j.check(os.Chmod(filepath.Join(j.home.dir, "bin", "go"), 0o755))
	j.check(os.CopyFS(filepath.Join(j.home.dir, "action", "scripts", "action"), os.DirFS("../../scripts/action")))
	j.github = &gitHub{assets: map[string][]byte{}, comments: []issueComment{}, owner: author{"github-actions[bot]", "Bot"}}
	server := httptest.NewServer(j.github)
	t.Cleanup(server.Close)
	j.context = map[string]string{
		"github.action_repository": "acme/audit", "github.action_ref": "main", "github.token": jobToken,
		"github.event.pull_request.number": "7", "!cancelled()": "true",
	}
	j.env = append(j.env, "HOME="+j.home.dir, "AUDIT_UNDER_TEST="+needs.Program(t, "audit", "see TestMain"),
		"GITHUB_SERVER_URL="+server.URL, "GITHUB_API_URL="+server.URL+"/api", "GITHUB_REPOSITORY=acme/lib",
		"GITHUB_ACTION_PATH="+filepath.Join(j.home.dir, "action"),
		"RUNNER_OS=Linux", "RUNNER_ARCH="+map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH])
	return j
}

func (j *job) builds() int { return strings.Count(j.home.read("builds"), "build") }

func (j *job) mustPass(inputs map[string]string) {
	j.Helper()
	if !j.use(inputs) {
		j.Fatalf("the action failed:\n%s", j.log)
	}
}

// use runs the action as a new job would, and reports whether it passed.
func (j *job) use(inputs map[string]string) (passed bool) {
	j.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []actionStep }
	}
	text, err := os.ReadFile("../../action.yml")
	j.check(err)
	j.check(yaml.Unmarshal(text, &action))
	values := expressions(maps.Clone(j.context))
	values["runner.temp"] = j.TempDir()
	for name, input := range action.Inputs {
		values["inputs."+name] = cmp.Or(inputs[name], values.expand(input.Default))
	}

	j.log, j.added, passed = "", "", true
	for _, step := range action.Runs.Steps {
		switch {
		case !values.holds(step.If), !passed && !strings.Contains(step.If, "!cancelled()"):
		case step.Uses != "":
			j.useCache(step, values)
		case !j.runScript(step, values):
			passed = false
		}
	}
	return passed
}

func (j *job) useCache(step actionStep, values expressions) {
	key, folder := values.expand(step.With["key"]), values.expand(step.With["path"])
	switch name, _, _ := strings.Cut(step.Uses, "@"); name {
	case "actions/cache/save":
		j.cache[key] = folder
	case "actions/cache/restore":
		if saved, hit := j.cache[key]; hit {
			j.run("cp", "-a", saved+"/.", folder)
			values["steps."+step.ID+".outputs.cache-hit"] = "true"
		}
	default:
		j.Fatalf("the action uses %s, which may change the rest of the job", name)
	}
}

func (j *job) runScript(step actionStep, values expressions) (passed bool) {
	cmd := j.command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Env = append(cmd.Env, "RUNNER_TEMP="+values["runner.temp"],
		fmt.Sprintf("PATH=%s:%s/bin:/usr/local/bin:/usr/bin:/bin", cmp.Or(j.added, j.home.dir), j.home.dir))
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+values.expand(value))
	}
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"} {
		j.home.write(name, "")
		cmd.Env = append(cmd.Env, name+"="+filepath.Join(j.home.dir, name))
	}
	out, err := cmd.CombinedOutput()
	j.log += string(out)
	for line := range strings.Lines(j.home.read("GITHUB_OUTPUT")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values["steps."+step.ID+".outputs."+name] = value
	}
	j.added += strings.TrimSpace(j.home.read("GITHUB_PATH"))
	if left := j.home.read("GITHUB_ENV"); left != "" {
		j.Errorf("the action leaves this to later steps: %s", left)
	}
	return err == nil
}

// expressions holds the value of each name that can stand in ${{ }}. Any other expression is empty.
type expressions map[string]string

var expressionPattern = regexp.MustCompile(`\$\{\{ .*? \}\}`)

func (e expressions) expand(text string) string {
	return expressionPattern.ReplaceAllStringFunc(text, func(match string) string { return e[strings.Trim(match, "${} ")] })
}

// holds takes names and comparisons with literals, joined by &&.
func (e expressions) holds(condition string) bool {
	for term := range strings.SplitSeq(strings.Trim(condition, "${} "), " && ") {
		words := strings.Fields(term)
		if len(words) == 1 && e[words[0]] == "" {
			return false
		}
		if len(words) == 3 && (e[words[0]] == strings.Trim(words[2], "'")) != (words[1] == "==") {
			return false
		}
	}
	return true
}
