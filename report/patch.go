package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"audit/internal/rewrite"
)

// writePatch writes the mechanical fixes as a diff for `git apply`, which passes over its remarks.
func writePatch(w io.Writer, r *Report) error {
	t := terminal{Writer: bufio.NewWriter(w)}
	batch := rewrite.NewBatch(func(name string) ([]byte, error) { return r.Index.File(name).Raw() })
	for _, f := range r.pending() {
		var edits []rewrite.Edit
		for _, edit := range f.Fix {
			edits = append(edits, rewrite.Edit(edit))
		}
		if err := batch.Add(edits...); err != nil {
			t.line("", fmt.Sprintf("# %s: left out: %v", f.Locations[0], err))
		}
	}
	changes, err := batch.Changes()
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.Edits == nil {
			t.line("", fmt.Sprintf("# %s: left out, as the file is not saved as UTF-8; `audit --fix` can edit it", c.Path))
			continue
		}
		before, after := gitName("a/"+r.fromTop(c.Path)), gitName("b/"+r.fromTop(c.Path))
		diff, err := udiff.ToUnified(before, after, string(c.Before), c.Edits, udiff.DefaultContextLines)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
		fmt.Fprintf(t, "diff --git %s %s\n%s", before, after, diff)
	}
	return t.Flush()
}

// gitName quotes a path as git does, if it needs that.
func gitName(name string) string {
	var quoted strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	if quoted.String() == name && !strings.Contains(name, " ") {
		return name
	}
	return `"` + quoted.String() + `"`
}
