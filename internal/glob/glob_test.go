package glob

import "testing"

func TestPattern(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, name   string
		matches, covers bool
	}{
		{"*.go", "a/b/c.go", true, true},
		{"gen", "a/gen/c.go", false, true},
		{"gen/", "a/gen/c.go", false, true},
		{"/gen", "a/gen/c.go", false, false},
		{"./gen", "gen/c.go", false, true},
		{"a/*.go", "x/a/c.go", false, false},
		{"a/**", "a/b/c.go", true, true},
		{"*.{js,ts}", "a/b.ts", true, true},
		{"[", "[", false, false},
	} {
		p := New(c.pattern)
		if p.Matches(c.name) != c.matches || p.Covers(c.name) != c.covers {
			t.Errorf("%q on %q: matches %t, covers %t", c.pattern, c.name, p.Matches(c.name), p.Covers(c.name))
		}
	}
}

func TestIgnore(t *testing.T) {
	t.Parallel()
	ignore := ParseIgnore("# built\r\nsite/\r\n!site/keep.md\n*.log\n!kept.log\n\nout/**\n!out/index.md\n{a,b}\n")
	for name, want := range map[string]bool{
		"site": true, "docs/site/a.md": true, "site/keep.md": true, "x/a.log": true, "x/kept.log": false,
		"out/a.md": true, "out/index.md": false, "a": false, "{a,b}": true, "# built": false,
	} {
		if ignore.Covers(name) != want {
			t.Errorf("Covers(%q) = %t", name, !want)
		}
	}
}
