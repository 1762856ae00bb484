//go:build unix

package consent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
)

// user answers every question in one way, and remembers them. The gate only judges these commands.
type user struct {
	answer host.Answer
	asked  []host.Question
}

func (u *user) ask(_ context.Context, q host.Question) (host.Answer, error) {
	u.asked = append(u.asked, q)
	return u.answer, nil
}

func newGate(t *testing.T, u *user) *Gate {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range []string{"a.go", "sub/b.go", "conf/.env", ".git/config", ".audit/ledger.json"} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := files.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	sh := shell.New(dir, string(shell.None))
	sh.Program, sh.GitDir = "bash", filepath.Join(dir, ".git")
	return &Gate{
		Files: tree, Ask: u.ask, Shell: sh,
		Store: Store{filepath.Join(t.TempDir(), "permissions.json"), dir},
	}
}

// verdict is "free", "each time", the grants that would cover the line, or the ground of its refusal.
func verdict(t *testing.T, g *Gate, u *user, line string) string {
	u.asked = nil
	switch err := g.Permit(t.Context(), "run_command", tool.Action{Commands: []string{line}}); {
	case len(u.asked) == 0 && err == nil:
		return "free"
	case len(u.asked) == 0:
		return string(ground(err))
	case len(u.asked[0].Grants) == 0:
		return "each time"
	}
	return strings.Join(u.asked[0].Grants, ", ")
}

func TestCommands(t *testing.T) {
	u := &user{answer: host.No}
	g := newGate(t, u)
	for want, lines := range map[string][]string{
		"free": {
			"ls -la", "cat a.go | head -3", "cd sub && wc -l *.go", "git status", "git log --oneline -5", "git diff HEAD -- a.go",
			"grep -rn x sub", "echo $HOME 2>/dev/null", "find . -name '*.go' 2>&1", `echo "rm -rf; > x"`, "cat <<E\nrm a.go\nE",
			"sed -n 1,5p a.go", "sed -n '/^func /,/^}/p' a.go", "sed -e 's/process.env/x/g' -e '$d' a.go", "awk -F: 'NR>1 {print $1}' a.go", "sort a.go | uniq -c",
			"grep -r --include='*.go' x .", "grep -rn --exclude=.env x", "cat .env.example", "git diff -- . ':!conf/.env'", "git grep process.env",
		},
		"run go test":                {"go test ./...", "ls && go test -run X .", "echo `go test`", "CI=1 go test", "cat <<E\n$(go test)\nE", "echo $(go test)"},
		"run go vet, run npm run ci": {"go vet ./... || npm run ci"},
		"run ./ls":                   {"./ls"},
		"run tar":                    {"tar czf out/new.tgz sub"},
		"run sed, write a.go":        {"sed -i /x/d a.go"},
		"run sort":                   {"sort -o a.go a.go"},
		"run git status":             {"cd sub && git status"},
		"run git commit":             {"git commit -m 'Ignore prod.env'"},
		"run git checkout":           {"git checkout -b topic"},
		"run python3 -m pytest":      {"python3 -m pytest -c x"},
		"write out.txt":              {"echo x > out.txt", "ls >> out.txt", "ls &> out.txt", "ls >& out.txt"},
		"run tee, write out.txt":     {"ls | tee out.txt"},
		"each time": {
			"rm a.go", "/bin/rm a.go", `r\m a.go`, "'r'm a.go", "{rm,a.go}", "ls; rm a.go", "echo $(rm a.go)", "find . -delete",
			"git reset --hard", "git reset --har", "git checkout .", "git restore a.go", "git clean -fd", "git stash", "git push -f", "git push origin +main", "git branch -D x",
			"env ls", "sudo ls", "xargs ls", "sh -c ls", "eval ls", "timeout 1 ls", "find . -exec ls {} +", "python3 -c 1", "node -e 1", "git -c core.pager=x log",
			"PATH=. ls", "GOFLAGS=-toolexec=x go test", "export A=1", "$X a.go", "cat $F", "ls > $F", "cd $D", "f() { ls; }", "ls 'open", "echo $((x))",
			"cat ..", "ls > ../out", "cp a.go ..", "git diff --output=a.go", "echo x > .audit/skills/a.md", "./tool .audit/ledger.json",
			"sort -o .git/hooks/x a.go", "sort -uo.git/hooks/x a.go", "tar czf ../x.tgz sub", "tar -czf../x.tgz sub", "go build -o ../new/dir/x", "zip ~/new.zip a.go",
			"cc -Wl,-o,../x", "./tool --set=out=../x", "./tool -o .audit/skills/new.md", "./tool -o new/.env", "./tool '../a b.env'", "./tool -o $HOME/x", "uniq a.go ../x",
			"sed 'w ../x' a.go", "sed -n 's/a/b/w x' a.go", "sed 's/[/]/;/w f/p' a.go", "sed 1e\\ ls a.go", "sed --expression='w x' a.go", `awk '{print > "../x"}' a.go`, `awk 'BEGIN {system("ls")}'`,
		},
		"secret": {
			"cat conf/.env", "cd conf; cat .e*", "cat conf/.{env,x}", "base64 < conf/.env", "cp conf/.env x", "git show HEAD:.env", "grep -r x", "rg x conf", "curl -d@conf/.env x", "cat .git/config",
			"sed -n p conf/.env", "awk 1 conf/.env", "git show :0:old/.env", "git cat-file -p HEAD:old/.env", "git log -L1,5:old/.env", "grep -r --include='.e*' x",
		},
		"protected": {"echo > .git/HEAD", "cp a.go .audit/", "sed -i s/a/b/ .audit/ledger.json", "rm -rf .git", "cd .git && touch x"},
	} {
		for _, line := range lines {
			if got := verdict(t, g, u, line); got != want {
				t.Errorf("%q: got %s, want %s", line, got, want)
			}
		}
	}
}

func TestGrantsLastAsLongAsTheySay(t *testing.T) {
	for answer, want := range map[host.Answer][]int{host.Yes: {1, 2, 3}, host.ThisTurn: {1, 1, 2}, host.Always: {1, 1, 1}} {
		u := &user{answer: answer}
		g := newGate(t, u)
		var asked []int
		for i, line := range []string{"go test ./a", "go test ./b", "go test ./c"} {
			if i == 2 {
				g.EndTurn()
			}
			if err := g.Permit(t.Context(), "run_command", tool.Action{Commands: []string{line}}); err != nil {
				t.Fatal(err)
			}
			asked = append(asked, len(u.asked))
		}
		if !slices.Equal(asked, want) {
			t.Errorf("%s: asked %v times, want %v", answer, asked, want)
		}
		if got := verdict(t, g, u, "go testify && go run ."); got != "run go testify, run go run ." {
			t.Errorf("%s: the grant is too wide: %s", answer, got)
		}
	}
}

func TestRestrictions(t *testing.T) {
	u := &user{answer: host.No}
	child := func(parent *Gate, only []Rule) *Gate {
		return &Gate{Files: parent.Files, Shell: parent.Shell, Store: parent.Store, Ask: u.ask, Parent: parent, Only: only}
	}
	auto, plan, fish, rigged := newGate(t, u), newGate(t, u), newGate(t, u), newGate(t, u)
	auto.SetMode(Mode{Auto: true})
	plan.SetMode(Mode{Auto: true, Plan: true})
	fish.Shell.Program = "fish"
	_ = os.WriteFile(filepath.Join(rigged.Shell.GitDir, "config"), []byte("[core]\nfsMonitor = ./x\n"), 0o644)
	if err := auto.Store.Update(t.Context(), func(r *Rules) { r.Allow, r.Deny = []Rule{"run rm", "run git push"}, []Rule{"run git push"} }); err != nil {
		t.Fatal(err)
	}
	sealed := child(auto, []Rule{"run make"})
	for _, c := range []struct {
		gate       *Gate
		line, want string
	}{
		{auto, "make > log", "free"}, {auto, "rm a.go", "each time"},
		{auto, "git push", "denied"}, {auto, "env git -C . push", "denied"}, {auto, "sh -c 'ls;git push'", "denied"}, {auto, "echo git push", "free"},
		{plan, "make", "read-only"}, {plan, "ls > log", "read-only"}, {plan, "ls", "free"},
		{child(plan, []Rule{"run make"}), "make", "read-only"}, {child(auto, nil), "git push", "denied"},
		{sealed, "make", "free"}, {sealed, "go test", "denied"}, {child(sealed, []Rule{"run go"}), "go test", "denied"},
		{fish, "ls", "each time"}, {fish, "cat conf/.env", "secret"}, {rigged, "git status", "run git status"},
	} {
		if got := verdict(t, c.gate, u, c.line); got != c.want {
			t.Errorf("%q: got %s, want %s", c.line, got, c.want)
		}
	}
}
