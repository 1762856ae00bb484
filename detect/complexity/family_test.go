package complexity_test

import (
	"reflect"
	"strings"
	"testing"

	"audit/detect"
	"audit/detect/complexity"
	"audit/internal/indextest"
)

func TestLayoutAndCommentsChangeNoIdentity(t *testing.T) {
	const plain = "function f(a, b) {\nif (a) {\nwhile (b) {\nif (c) {\nwhile (d) {\nif (e) g('x')\n}\n}\n}\n}\n}\n"
	edited := "\ufeff// Header.\n" + strings.NewReplacer("\n", " // if (note)\r\n\r\n  ", "'x')", `"x",);`).Replace(plain)
	var seen [2]detect.Seed
	for i, source := range []string{plain, edited} {
		result, err := complexity.Family.Detect(t.Context(), &detect.Input{Index: indextest.Files{"a.js": source}.Open(t)})
		if err != nil || len(result.Seeds) != 1 {
			t.Fatalf("got %d seeds and %v, want one", len(result.Seeds), err)
		}
		s := result.Seeds[0]
		seen[i] = detect.Seed{Key: s.Key + s.Case.Brief().Hash, Marks: s.Marks, Score: s.Score, Metrics: s.Metrics}
	}
	if !reflect.DeepEqual(seen[0], seen[1]) {
		t.Errorf("plain %+v\nedited %+v", seen[0], seen[1])
	}
}

func TestFilesPastALimitAreSkippedByName(t *testing.T) {
	const depth = 50_000
	blocks := strings.Repeat("if (a) {\n", depth) + strings.Repeat("}\n", depth)
	x := indextest.Files{
		"deep.go": "package a\nfunc f() {\n" + blocks + "}\n",
		"deep.ts": "function f() {\n" + blocks + "}\n",
		"deep.c":  "void f() {\n" + blocks + "}\n",
		"large.c": "void f() {\n" + strings.Repeat("total = total + 1234567890123456789;\n", 140_000) + "}\n",
	}.Open(t)
	result, err := complexity.Family.Detect(t.Context(), &detect.Input{Index: x})
	if err != nil || len(result.Seeds) > 0 || len(result.Examined) > 0 {
		t.Errorf("got %+v and %v, want nothing", result, err)
	}
	if skipped := x.Skipped(); len(skipped) != len(x.Files()) {
		t.Errorf("skipped only %v", skipped)
	}
}
