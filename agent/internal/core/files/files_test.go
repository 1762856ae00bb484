package files

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"audit/agent/internal/core/host"
	"audit/agent/internal/core/tool"
)

type fixture struct {
	*testing.T
	*Tree
}

func newFixture(t *testing.T) fixture {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	tree, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return fixture{t, tree}
}

func (f fixture) put(name, content string) {
	if err := f.root.WriteFile(name, []byte(content), 0o755); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) want(name, content string) {
	f.Helper()
	if got, _ := f.root.ReadFile(name); string(got) != content {
		f.Errorf("%s holds %q, want %q", name, got, content)
	}
}

func (f fixture) edit(name, old, with string) tool.Edit {
	e, err := f.Rewrite(name, func(text string) (string, error) { return strings.Replace(text, old, with, 1), nil })
	if err != nil {
		f.Fatal(err)
	}
	return e
}

func (f fixture) apply(edits ...tool.Edit) []host.Change {
	changes, err := f.Apply(edits)
	if err != nil {
		f.Fatal(err)
	}
	return changes
}

func TestEditsKeepTheFilesForm(t *testing.T) {
	f := newFixture(t)
	for before, after := range map[string]string{
		"a\nb\n":                    "a\nx\ny\n",
		"\ufeffa\r\nb\r\n":          "\ufeffa\r\nx\r\ny\r\n",
		"a\r\nb":                    "a\r\nx\r\ny",
		"a\r\nb\nc\nd\n":            "a\r\nx\ny\nc\nd\n",
		"\xff\xfeb\x00\r\x00\n\x00": "\xff\xfex\x00\r\x00\n\x00y\x00\r\x00\n\x00",
	} {
		f.put("file", before)
		f.apply(f.edit("file", "b", "x\ny"))
		f.want("file", after)
	}
	if info, _ := f.root.Stat("file"); runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
		t.Errorf("the mode became %v", info.Mode())
	}
	f.put("latin1", "caf\xe9")
	if _, err := f.Rewrite("latin1", func(text string) (string, error) { return text, nil }); err == nil {
		t.Error("a file in another encoding would be damaged")
	}
}

func TestLineEndsNeverChangeTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces ...string) (s string) {
		for range random.IntN(12) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		old, changed := text("a", "b", "\n", "\r\n"), text("a", "b", "\n")
		if got := withLineEnds(old, changed); LF(got) != changed {
			t.Fatalf("%q over %q gave %q", changed, old, got)
		}
		if got := withLineEnds(old, LF(old)); got != old {
			t.Fatalf("no change to %q gave %q", old, got)
		}
	}
}

func TestAChangeDuringApprovalStopsEveryEdit(t *testing.T) {
	f := newFixture(t)
	f.put("a", "1")
	f.put("b", "1")
	edits := []tool.Edit{f.edit("a", "1", "2"), f.edit("b", "1", "2")}
	f.put("b", "the user's")
	if _, err := f.Apply(edits); err == nil {
		t.Error("the edits were applied")
	}
	f.want("a", "1")
	f.want("b", "the user's")
}

func TestUndo(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"twice", "later", "between", "deleted"} {
		f.put(name, "1")
	}
	f.put("empty", "")
	removal, _ := f.Remove("deleted")
	changes := f.apply(f.edit("twice", "1", "2"), f.edit("later", "1", "2"), f.edit("between", "1", "2"), f.edit("dir/new", "", "2"), f.edit("empty", "", "2"), removal)
	f.put("between", "2 and the user's")
	changes = append(changes, f.apply(f.edit("twice", "2", "3"), f.edit("between", "2", "3"))...)
	f.put("later", "the user's")

	if spared := f.Undo(changes).Spared; !slices.Equal(spared, []string{"later: it has been edited since"}) {
		t.Errorf("spared %q", spared)
	}
	for name, content := range map[string]string{"twice": "1", "later": "the user's", "between": "2 and the user's", "deleted": "1", "empty": ""} {
		f.want(name, content)
	}
	if _, err := os.Stat(filepath.Join(f.Dir(), "dir/new")); err == nil {
		t.Error("the new file is still there")
	}
}

func TestShadowSeesOnlyWhatACommandDid(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"changed", "deleted", "ignored", "same"} {
		f.put(name, "1")
	}
	_ = f.root.Chtimes("ignored", time.Unix(1e9, 0), time.Unix(1e9, 0))
	var shadow Shadow
	shadow.Sync(f.Tree, []string{"changed", "deleted", "same"})
	f.put("changed", "22")
	f.put("created", "1")
	f.put(".env", "1")
	_ = f.root.Remove("deleted")

	changes, _ := shadow.Sync(f.Tree, []string{".env", "changed", "created", "ignored", "same"})
	if u := f.Undo(changes); !slices.Equal(u.Restored, []string{"changed", "deleted"}) || !slices.Equal(u.Removed, []string{"created"}) {
		t.Errorf("undone: %q", u)
	}
	f.want("changed", "1")
	f.want("deleted", "1")
	f.want("ignored", "1")
}
