package index_test

import (
	"fmt"
	"slices"
	"testing"

	"audit/detect/index"
	"audit/internal/indextest"
)

func TestOneFactsLimitLeavesTheOthers(t *testing.T) {
	size := index.Fact[int]{Name: "size", Compute: func(f *index.File) (int, error) { return len(f.Text()), nil }}
	for _, own := range []bool{true, false} {
		limited := index.Fact[int]{Name: "limited", OwnLimit: own, Compute: func(*index.File) (int, error) {
			return 0, fmt.Errorf("%w: too deep", index.ErrSkip)
		}}
		x := indextest.Files{"a.go": "package a\n"}.Open(t)
		f := x.File("a.go")
		if _, ok := limited.Find(f); ok || f.Readable() != own {
			t.Errorf("own limit %t: found is %t, and readable %t", own, ok, f.Readable())
		}
		if got, ok := size.Find(f); !x.Audits(f) || !ok || got != len("package a\n") {
			t.Errorf("own limit %t: audited is %t, and the size %d", own, x.Audits(f), got)
		}
		if want := []index.Skip{{Path: "a.go", Reason: "too deep"}}; !slices.Equal(x.Skipped(), want) {
			t.Errorf("own limit %t: skipped %v, want %v", own, x.Skipped(), want)
		}
	}
}
