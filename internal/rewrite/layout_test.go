package rewrite

import (
	"strings"
	"testing"
)

func TestEditsKeepTheLayoutOfReStructuredText(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ new, before, after string }{
		"title":          {"longer", "===\nold\n===\n\nold\n---\n", "======\nlonger\n======\n\nlonger\n------\n"},
		"shorter title":  {"no", "old\n---\n", "no\n--\n"},
		"long underline": {"four", "old\n--------\n", "four\n--------\n"},
		"wide letters":   {"four", "船 old\n------\n", "船 four\n-------\n"},
		"grid": {
			"longer",
			"+------+-----+\n| old  | old |\n+======+=====+\n| 船   | b   |\n+------+-----+\n| spans both |\n+------------+\n",
			"+--------+--------+\n| longer | longer |\n+========+========+\n| 船     | b      |\n+--------+--------+\n" +
				"| spans both      |\n+-----------------+\n",
		},
		"grid with room": {"four", "+------+\n| old  |\n+------+\n", "+------+\n| four |\n+------+\n"},
		"shorter cell":   {"no", "+-----+\n| old |\n+-----+\n", "+-----+\n| no  |\n+-----+\n"},
		"simple": {
			"longer",
			"  ==== ===\n  a    b\n  ==== ===\n  old  old\n       c\n  old\n  ==== ===\n\nold  text\n",
			"  ====== ===\n  a      b\n  ====== ===\n  longer longer\n         c\n  longer\n  ====== ===\n\nlonger  text\n",
		},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved := strings.ReplaceAll(c.before, "\n", end)
			batch := NewBatch(func(string) ([]byte, error) { return []byte(saved), nil })
			for i, line := range strings.Split(c.before, "\n") {
				for _, offset := range occurrences(line, "old") {
					if err := batch.Add(Edit{"a.rst", i + 1, offset + 1, "old", c.new}); err != nil {
						t.Fatal(err)
					}
				}
			}
			changes, err := batch.Changes()
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if got := string(changes[0].After); got != strings.ReplaceAll(c.after, "\n", end) {
				t.Errorf("%s: got\n%s", name, got)
			}
		}
	}
}

// Whatever the text, fitting its layout changes only spaces and the marks of borders.
func FuzzLayout(f *testing.F) {
	f.Add("+---+\n| a |\n+---+\n\n= =\na b\n= =\n\naa\n--\n", "bbb")
	f.Fuzz(func(t *testing.T, text, replacement string) {
		results := map[string]string{}
		for _, name := range []string{"a.md", "a.rst"} {
			batch := NewBatch(func(string) ([]byte, error) { return []byte(text), nil })
			for i, line := range strings.Split(text, "\n") {
				_ = batch.Add(Edit{name, i + 1, strings.Index(line, "a") + 1, "a", replacement}) // a line may have none
			}
			changes, err := batch.Changes()
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range changes {
				results[name] = strings.Join(strings.FieldsFunc(string(c.After), func(r rune) bool {
					return strings.ContainsRune(" \x00"+adornments, r)
				}), "")
			}
		}
		if results["a.md"] != results["a.rst"] {
			t.Errorf("%q became %q", results["a.md"], results["a.rst"])
		}
	})
}
