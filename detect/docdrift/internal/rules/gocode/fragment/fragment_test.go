package fragment_test

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"audit/detect/docdrift/internal/rules/gocode/fragment"
)

// Each of these has one line that calls Kept.
var fragments = []string{
	"a.Kept()",
	"x := 1\nimport \"a\"\nfunc f() {}\nx := a.Kept(...)",
	"func main() {\n\t…\n\tif ok {\n\t\ta.Kept(b, ..., c)",
	"if x := f(); x {\n\ta.Kept()\n}",
	"f(T{\n\tA: ...,\n\tB: a.Kept()\n})",
	"func f() {\n\tthis is not Go\n\ta.Kept()\n}",
	"func(c *T) error {\n\treturn a.Kept([\"a\", \"b\"])\n}",
	"}\n//line x.go:90\nvar v = a.Kept()",
}

func lineOf(text, word string) int {
	before, _, found := strings.Cut(text, word)
	if !found {
		return -1
	}
	return strings.Count(before, "\n")
}

func TestCompleteKeepsCodeOnItsLine(t *testing.T) {
	for _, text := range fragments {
		file := fragment.Complete(text)
		if at := lineOf(file.Source, "Kept"); at < 0 || file.Lines[at] != lineOf(text, "Kept") {
			t.Errorf("%q became %q with lines %v", text, file.Source, file.Lines)
		}
	}
}

func FuzzComplete(f *testing.F) {
	for _, text := range fragments {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := fragment.Complete(text)
		if _, err := parser.ParseFile(token.NewFileSet(), "", file.Source, parser.SkipObjectResolution); err != nil {
			t.Errorf("%q does not parse: %v", file.Source, err)
		}
		if got := strings.Count(file.Source, "\n"); got != len(file.Lines) {
			t.Errorf("%d lines, but %d mapped", got, len(file.Lines))
		}
	})
}
