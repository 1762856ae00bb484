package rewrite

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEditsKeepTheEncoding(t *testing.T) {
	t.Parallel()
	wide := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			stored, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return stored
		}
	}
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"bare CR":      func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16LE":     wide(unicode.LittleEndian),
		"UTF-16BE":     wide(unicode.BigEndian),
	} {
		batch := NewBatch(func(string) ([]byte, error) { return []byte(save("é Get Get Get\nGet")), nil })
		err := errors.Join(
			batch.Add(Edit{"a", 1, 12, "Get", "Put"}, Edit{"a", 1, 4, "Get", "Fetch"}),
			batch.Add(Edit{"a", 1, 4, "Get", "Fetch"}, Edit{"a", 2, 0, "Get", "Go"}),
		)
		if batch.Add(Edit{"a", 1, 8, "Get", "Lost"}, Edit{"a", 1, 4, "Get", "Other"}) == nil {
			t.Errorf("%s: a conflicting edit was taken", name)
		}
		changes, _ := batch.Changes()
		if err != nil || len(changes) != 1 || string(changes[0].After) != save("é Fetch Get Put\nGo") {
			t.Errorf("%s: %v, %+v", name, err, changes)
		}
	}
}

func TestSaveIsAllOrNone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if err := errors.Join(root.WriteFile("a", []byte("old"), 0o644), root.WriteFile("b", []byte("edited"), 0o644)); err != nil {
		t.Fatal(err)
	}
	err = Save(root, []Change{
		{Path: "a", Before: []byte("old"), After: []byte("new")},
		{Path: "b", Before: []byte("old"), After: []byte("new")},
	})
	a, _ := root.ReadFile("a")
	left, _ := os.ReadDir(dir)
	if !errors.Is(err, ErrChanged) || string(a) != "old" || len(left) != 2 {
		t.Errorf("error %v, a is %q, and the folder has %v", err, a, left)
	}
}

func TestMovedFindsEveryLineThatStays(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var before, after []string
		for i := range 20 {
			if random.IntN(5) > 0 {
				before = append(before, strconv.Itoa(i))
			}
			if random.IntN(5) > 0 {
				after = append(after, strconv.Itoa(i))
			}
		}
		hunks := Diff(strings.Join(before, "\n"), strings.Join(after, "\n"))
		for i, text := range before {
			if line, _ := Moved(hunks, i+1); line != slices.Index(after, text)+1 {
				t.Fatalf("%q of %v is put on line %d of %v", text, before, line, after)
			}
		}
	}
}

func TestEditsThatWouldDamageAFileAreRefused(t *testing.T) {
	t.Parallel()
	for stored, edit := range map[string]Edit{
		"caf\xe9 old": {"latin1.md", 1, 0, "old", "né"},
		`["see old"]`: {"book.ipynb", 1, 0, "old", `"new"`},
		"old or old":  {"twice.md", 1, 0, "old", "new"},
		"x old":       {"moved.md", 1, 1, "old", "new"},
	} {
		if NewBatch(func(string) ([]byte, error) { return []byte(stored), nil }).Add(edit) == nil {
			t.Errorf("%s was edited", edit.Path)
		}
	}
}
