package index

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFrugalSnapshotKeepsItsText(t *testing.T) {
	const files = 5
	textOf := func(name string) string {
		return name + "\n" + strings.Repeat(name[:1], residentBytes/(files-2)) + "\nlast line\n"
	}
	for name, temp := range map[string]string{"shelved": t.TempDir(), "no temporary folder": filepath.Join(t.TempDir(), "missing")} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			write := func(name, text string) {
				if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			for i := range files {
				name := fmt.Sprintf("%d.go", i)
				write(name, textOf(name))
			}
			t.Setenv("TMPDIR", temp)
			x, err := Open(t.Context(), root, Working(root, nil), Options{Frugal: true})
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range x.Files() {
				f.Text()
				write(f.Path, "saved during the run")
			}
			runtime.GC()

			for _, f := range x.Files() {
				if string(f.Text()) != textOf(f.Path) || f.Lines(3, 3) != "last line" {
					t.Errorf("%s has lost the text that was read first", f.Path)
				}
			}
			wantShelved := name == "shelved" && runtime.GOOS != "windows"
			if isShelved := x.Files()[files-1].shelved != nil; isShelved != wantShelved {
				t.Errorf("the last file is shelved: %t, want %t", isShelved, wantShelved)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("%s is left in the temporary folder", left[0].Name())
			}
		})
	}
}
