package git

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestStagedChangeEqualsTheTwoListings(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script := exec.CommandContext(t.Context(), "sh", "-ec", `
		git init -q; mkdir sub; : > sub/empty
		for name in kept edited removed moved mode 'with space'; do echo "$name" > "sub/$name"; done
		echo top > top; ln -s kept sub/link
		git add -A; git -c user.name=test -c user.email=test@example.com commit -qm first
		echo more >> sub/edited; echo more >> top; echo new > sub/added; : > sub/blank
		git mv sub/moved sub/elsewhere; rm sub/removed sub/link; echo plain > sub/link; chmod +x sub/mode
		git add -A; echo later > sub/intended; git add -N sub/intended`)
	script.Dir, script.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, folder := range []string{dir, dir + "/sub"} {
		r, err := Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		head := r.Commit(t.Context(), "HEAD")
		wantCommitted, _ := r.Committed(t.Context(), head)
		wantStaged, _ := r.Staged(t.Context())
		committed, staged, err := r.StagedChange(t.Context(), head)
		slices.SortFunc(committed, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
		if err != nil || len(committed) == 0 || !slices.Equal(committed, wantCommitted) || !slices.Equal(staged, wantStaged) {
			t.Errorf("in %s: %v\ncommitted %v\nwant      %v\nstaged %v\nwant   %v", folder, err, committed, wantCommitted, staged, wantStaged)
		}
	}
}
