package tool

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"audit/internal/syntax"
)

// Edit is the change of one file. Package files makes them.
type Edit struct {
	Path          string // workspace-relative, with links resolved
	Before, After []byte // as on disk; nil if there is no file
}

// Diff returns the edits as one unified diff.
func Diff(edits ...Edit) string {
	side := func(label string, raw []byte) (string, string) {
		if raw == nil {
			return "/dev/null", ""
		}
		text, _ := syntax.Decode(raw)
		if bytes.IndexByte(text, 0) >= 0 {
			return label, fmt.Sprintf("(%d bytes that are not text)\n", len(raw))
		}
		return label, string(text)
	}
	var diff strings.Builder
	for _, e := range edits {
		from, before := side("a/"+e.Path, e.Before)
		to, after := side("b/"+e.Path, e.After)
		if before == after {
			diff.WriteString("--- " + from + "\n+++ " + to + "\n")
		}
		diff.WriteString(udiff.Unified(from, to, before, after))
	}
	return diff.String()
}
