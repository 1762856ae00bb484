package pipeline

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"audit/detect"
	"audit/internal/syntax"
	"audit/report"
)

var (
	seed   = flag.Uint64("seed", 1, "of the random edits")
	rounds = flag.Int("rounds", 6, "how many random edits each fixture gets")
	stride = flag.Int("stride", 8, "take one in so many of doc-drift's fixtures")
)

// TestWarmEqualsCold edits the fixtures of doc-drift at random. After each edit a session, a run
// with the cache and a run without it must agree, on the whole tree and on the change.
func TestWarmEqualsCold(t *testing.T) {
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	fixtures, _ := filepath.Glob("../../../testdata/script/docdrift/*.txtar")
	var spared atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d changes were found to affect no page", spared.Load())
		if spared.Load() == 0 {
			t.Fail()
		}
	})
	for i, fixture := range append([]string{"../../../testdata/sample.txtar"}, fixtures...) {
		if i%*stride != 0 {
			continue
		}
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, fixture, rand.New(rand.NewPCG(*seed, uint64(i))))
			p.agree(Request{})
			for range *rounds {
				p.edit()
				p.agree(Request{})
				if r := p.agree(Request{Since: "HEAD"}); !slices.ContainsFunc(r.Families, isDocDrift) {
					spared.Add(1)
				}
				if p.IntN(2) == 0 {
					p.commit()
				}
			}
		})
	}
}

func isDocDrift(f report.Family) bool { return f.Name == "doc-drift" }

type project struct {
	*testing.T
	*rand.Rand
	workspace *Workspace
	session   Session
	names     []string
	texts     map[string]string
	dir       string
}

func newProject(t *testing.T, fixture string, random *rand.Rand) *project {
	t.Helper()
	p := &project{T: t, Rand: random, dir: t.TempDir(), texts: map[string]string{}}
	archive, err := txtar.ParseFile(fixture)
	p.check(err)
	for _, f := range archive.Files {
		if filepath.IsLocal(f.Name) && !strings.Contains(f.Name, ".audit/") {
			p.names = append(p.names, f.Name)
			p.write(f.Name, string(f.Data))
		}
	}
	if len(p.names) == 0 {
		t.Skip("the script makes its own files")
	}
	p.git("init", "--quiet")
	p.commit()
	p.workspace, err = OpenWorkspace(t.Context(), p.dir)
	p.check(err)
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, text string) {
	p.texts[name] = text
	p.check(os.MkdirAll(filepath.Join(p.dir, path.Dir(name)), 0o755))
	p.check(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644))
}

func (p *project) git(args ...string) {
	cmd := exec.CommandContext(p.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = p.dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + p.dir}
	p.check(cmd.Run())
}

func (p *project) commit() {
	p.git("add", "--all")
	p.git("commit", "--quiet", "--allow-empty", "--message=test")
}

var word = regexp.MustCompile(`\w+`)

// anyWord returns a word of some file, so that an edit often bears on a claim.
func (p *project) anyWord() string {
	words := append(word.FindAllString(p.texts[p.names[p.IntN(len(p.names))]], -1), "novel")
	return words[p.IntN(len(words))]
}

// edit mostly changes code, and mostly in ways that a record should outlast.
func (p *project) edit() {
	name := p.names[p.IntN(len(p.names))]
	for tries := 0; tries < 3 && !syntax.LanguageOf(name).IsCode(); tries++ {
		name = p.names[p.IntN(len(p.names))]
	}
	lines := strings.Split(p.texts[name], "\n")
	at, other := p.IntN(len(lines)), p.IntN(len(lines))
	comment := "// "
	if syntax.LanguageOf(name) == syntax.Python {
		comment = "# "
	}
	switch p.IntN(10) {
	case 0:
		lines = slices.Insert(lines, at, "")
	case 1, 2:
		lines = slices.Insert(lines, at, comment+p.anyWord())
	case 3:
		lines = slices.Insert(lines, at, lines[at])
	case 4, 8:
		lines[at] += " " + p.anyWord()[1:] + []string{"", "s", "_id"}[p.IntN(3)] // new, and often nearly a known one
	case 9:
		lines = slices.Delete(lines, at, at+1)
	case 5:
		lines[at], lines[other] = lines[other], lines[at]
	default:
		if places := word.FindAllStringIndex(lines[at], -1); len(places) > 0 {
			place := places[p.IntN(len(places))]
			lines[at] = lines[at][:place[0]] + p.anyWord() + lines[at][place[1]:]
		}
	}
	edited := strings.Join(lines, "\n") + strings.Repeat("\n", p.IntN(2))
	p.Log(udiff.Unified(name, name, p.texts[name], edited))
	p.write(name, edited)
}

// agree returns the report of the run that has the cache.
func (p *project) agree(req Request) *report.Report {
	req.NoHistory = true
	describe := func(r *report.Report, err error) string {
		p.check(err)
		var claims []detect.Claim
		if at := slices.IndexFunc(r.Families, isDocDrift); at >= 0 && !req.comparing() {
			claims = r.Families[at].Claims
		}
		var troubles []string // a change that affects no page is not told of them again
		if !req.comparing() {
			troubles = append([]string{fmt.Sprint(r.Skipped)}, r.Warnings...)
		}
		text, err := json.MarshalIndent([]any{r.Findings, claims, troubles}, "", " ")
		p.check(err)
		return string(text)
	}
	uncached := req
	uncached.NoCache = true
	cold := describe(p.workspace.Run(p.Context(), uncached))
	warm, err := p.workspace.Run(p.Context(), req)
	for way, got := range map[string]string{"cache": describe(warm, err), "session": describe(p.session.Run(p.Context(), p.workspace, req))} {
		if got != cold {
			p.Fatalf("since %q:\n%s", req.Since, udiff.Unified("cold", way, cold, got))
		}
	}
	return warm
}
