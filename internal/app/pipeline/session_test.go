package pipeline

import (
	"context"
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
	"audit/detect/index"
	"audit/internal/lang/languages"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/report"
)

var (
	seed   = flag.Uint64("seed", 1, "of the random edits")
	rounds = flag.Int("rounds", 6, "how many random edits each fixture gets")
	stride = flag.Int("stride", 8, "take one in so many of the fixtures")
	folder = flag.String("project", "", "a checkout to copy and edit, in place of the fixtures")
)

// bystander is a page that depends on no other file, and comes first among the pages.
const bystander = ".0.md"

// TestWarmEqualsCold edits the families' fixtures at random. After each edit a session, a run
// with the cache and a run without it must agree, on the whole tree and on the change.
// A run that judges only some pages must leave out one that depends on nothing.
func TestWarmEqualsCold(t *testing.T) {
	t.Setenv("AUDIT_CACHE_DIR", t.TempDir())
	fixtures, _ := filepath.Glob("../../../testdata/script/docdrift/*.txtar")
	for _, family := range []string{"clone", "fragmentation"} {
		more, _ := filepath.Glob("../../../testdata/script/" + family + "/*.txtar")
		fixtures = append(fixtures, more...)
	}
	fixtures = append([]string{"../../../testdata/sample.txtar"}, fixtures...)
	if *folder != "" {
		fixtures = []string{*folder}
	}
	var spared, partial atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d changes were found to affect no page, and %d edits only some", spared.Load(), partial.Load())
		if spared.Load() == 0 || partial.Load() == 0 {
			t.Fail()
		}
	})
	for i, fixture := range fixtures {
		if i%*stride != 0 {
			continue
		}
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, append(filesOf(t, fixture), txtar.File{Name: bystander, Data: []byte("Nothing.\n")}))
			p.Rand = rand.New(rand.NewPCG(*seed, uint64(i)))
			p.agree(Request{})
			for range *rounds {
				p.edit()
				p.agree(Request{})
				for _, way := range []string{"cache", "session"} {
					judged := p.judged[way]
					p.Logf("%s: %d of %d pages, for %s", way, judged.count, p.judged["cold"].count, judged.cause)
					if judged.count == 0 || judged.count == p.judged["cold"].count {
						continue
					}
					partial.Add(1)
					if slices.Contains(judged.paths, bystander) {
						t.Errorf("the %s judged %v", way, judged.paths)
					}
				}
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
	judged    map[string]judgement // by the way of the latest runs
	claims    []detect.Claim       // of the latest whole run
}

// filesOf reads a fixture or a folder.
func filesOf(t *testing.T, name string) (files []txtar.File) {
	t.Helper()
	if archive, err := txtar.ParseFile(name); err == nil {
		return archive.Files
	}
	x, err := index.Open(t.Context(), name, index.Working(name, nil), index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range x.Files() {
		if text := f.Peek(); text != nil {
			files = append(files, txtar.File{Name: f.Path, Data: text})
		}
	}
	return files
}

func newProject(t *testing.T, files []txtar.File) *project {
	t.Helper()
	p := &project{T: t, dir: t.TempDir(), texts: map[string]string{}, judged: map[string]judgement{}}
	for _, f := range files {
		if !filepath.IsLocal(f.Name) || strings.Contains(f.Name, ".audit/") {
			continue
		}
		p.write(f.Name, string(f.Data))
		if f.Name != bystander {
			p.names = append(p.names, f.Name)
		}
	}
	if len(p.names) == 0 {
		t.Skip("the script makes its own files")
	}
	p.git("init", "--quiet")
	p.commit()
	workspace, err := OpenWorkspace(t.Context(), p.dir)
	p.check(err)
	p.workspace = workspace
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

// doubtedWord returns a word of a claim that does not hold, as a new declaration may settle that.
func (p *project) doubtedWord() string {
	words := []string{"novel"}
	for _, c := range p.claims {
		if c.Outcome != detect.Holds {
			words = append(words, word.FindAllString(c.Text, -1)...)
		}
	}
	return words[p.IntN(len(words))]
}

// anyFile mostly returns one in a language that is wanted.
func (p *project) anyFile(wanted func(syntax.Language) bool) string {
	name := p.names[p.IntN(len(p.names))]
	for tries := 0; tries < 8 && (!wanted(syntax.LanguageOf(name)) || strings.Contains(name, "test")); tries++ {
		name = p.names[p.IntN(len(p.names))]
	}
	return name
}

func (p *project) edit() {
	switch p.IntN(13) {
	case 0:
		name := p.anyFile(syntax.Language.IsCode)
		p.replace(path.Join(path.Dir(name), "copy_of_"+path.Base(name)), p.texts[name])
	case 1, 2, 3:
		p.editLine(p.anyFile(syntax.Language.IsDocument))
	case 4, 5, 6:
		p.rename(p.anyFile(syntax.Language.IsCode))
	default:
		p.editLine(p.anyFile(syntax.Language.IsCode))
	}
}

// rename gives one of the file's declarations a new name, often one that bears on a claim.
func (p *project) rename(name string) {
	x, err := p.workspace.Snapshot(p.Context(), nil)
	p.check(err)
	var all []decl.Decl
	if f := x.File(name); f != nil {
		all = slices.Clone(languages.Declarations(f))
	}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Members...)
	}
	if len(all) == 0 {
		p.editLine(name)
		return
	}
	d, lines := all[p.IntN(len(all))], strings.Split(p.texts[name], "\n")
	doubted := p.doubtedWord()
	names := []string{d.Name + "s", d.Name + "_all", "Fresh" + d.Name, p.anyWord(), doubted, doubted, doubted + "e", doubted + "_id"}
	renamed := names[p.IntN(len(names))]
	at := min(max(d.Line, 1), len(lines)) - 1
	lines[at] = strings.Replace(lines[at], d.Name, renamed, 1)
	p.replace(name, strings.Join(lines, "\n"))
}

// editLine mostly makes an edit that a record should outlast.
func (p *project) editLine(name string) {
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
	p.replace(name, strings.Join(lines, "\n")+strings.Repeat("\n", p.IntN(2)))
}

func (p *project) replace(name, edited string) {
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
			claims, p.claims = r.Families[at].Claims, r.Families[at].Claims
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
	cold := describe(p.traced("cold", func(ctx context.Context) (*report.Report, error) { return p.workspace.Run(ctx, uncached) }))
	warm, err := p.traced("cache", func(ctx context.Context) (*report.Report, error) { return p.workspace.Run(ctx, req) })
	session := describe(p.traced("session", func(ctx context.Context) (*report.Report, error) {
		return p.session.Run(ctx, p.workspace, req)
	}))
	for way, got := range map[string]string{"cache": describe(warm, err), "session": session} {
		if got != cold {
			p.Fatalf("since %q:\n%s", req.Since, udiff.Unified("cold", way, cold, got))
		}
	}
	return warm
}
