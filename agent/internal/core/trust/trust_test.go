package trust

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"audit/agent/internal/core/chattest"
	"audit/agent/internal/core/host"
	"audit/agent/internal/core/plug"
)

type user struct {
	host.Silent
	answer host.Answer
	asked  int
}

func (u *user) Confirm(context.Context, host.Question) (host.Answer, error) {
	u.asked++
	return u.answer, nil
}

func TestCheck(t *testing.T) {
	u := &user{}
	a := chattest.New(t, u, nil, func(*plug.Site) plug.Hook { return plug.Hook{} })
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	write(file(a.Site), strings.Replace(string(stored), `"/home/me/project"`, strconv.Quote(a.Workspace.Root), 1))
	s := Subject{Name: "hooks", Text: "the definition", Words: []string{"sh", "./check.sh"}}

	for _, step := range []struct {
		what, script string
		answer       host.Answer
		asks         int
		runs         bool
	}{
		{"trusted in a file of version 1", "exit 0\n", host.No, 0, true},
		{"changed, and declined", "exit 1\n", host.No, 1, false},
		{"a no is not asked for again", "exit 1\n", host.Yes, 0, false},
		{"changed, and trusted", "exit 2\n", host.Yes, 1, true},
		{"a yes is kept", "exit 2\n", host.No, 0, true},
	} {
		write(filepath.Join(a.Workspace.Root, "check.sh"), step.script)
		u.answer, u.asked = step.answer, 0
		if err := Check(t.Context(), a.Site, s); (err == nil) != step.runs || u.asked != step.asks {
			t.Errorf("%s: asked %d times, and got %v", step.what, u.asked, err)
		}
	}

	for _, text := range []string{`{"version": 2}`, `{"vers`} {
		write(file(a.Site), text)
		failed := Check(t.Context(), a.Site, s) != nil && decide(t.Context(), a.Site, nil, "none") != nil
		if now, _ := os.ReadFile(file(a.Site)); !failed || string(now) != text {
			t.Errorf("%s: failed=%v, and it became %s", text, failed, now)
		}
	}
}
