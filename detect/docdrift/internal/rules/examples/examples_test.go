package examples

import (
	"testing"

	"audit/detect/docdrift/internal/claim"
	"audit/docmap"
	"audit/internal/indextest"
)

// FuzzFence checks that any example, in either language, yields only faults that lie on the page.
func FuzzFence(f *testing.F) {
	f.Add(">>> import pkg\n>>> with pkg.A(1, c=2, ...) as a:\n...     [a.g() for x in a]\nTraceback")
	f.Add("import {A, B} from 'pkg'\nconst {f, g: [h]} = await new A({c: 'x', ...})\ninterface A { f(b: 1, a): string; x: 2 }")
	f.Add("A.f(b: string, a): number")
	f.Add("class A:\n  def f(self, b, a=2) -> int: ...\n  x: int")
	f.Fuzz(func(t *testing.T, code string) {
		x := indextest.Files{
			"README.md":       "# A\n```py\n" + code + "\n```\n```ts\n" + code + "\n```\n",
			"pkg/__init__.py": "class A:\n  def __init__(self, a): ...\n  def f(self, a=1, b=2) -> 'A': ...\n",
			"package.json":    `{"name": "pkg"}`,
			"index.ts":        "export class A { constructor(o: {c: 'y'}) {} f(a: number, b: string): A {} }",
		}.Open(t)
		page := &claim.Page{Doc: docmap.Doc{Path: "README.md"}, File: x.File("README.md")}
		result, err := Check(t.Context(), &claim.Input{Index: x, Pages: []*claim.Page{page}})
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range result.Faults {
			if fault.Line < 3 || fault.Line > page.File.LineCount() {
				t.Errorf("%q is on line %d, outside the examples", fault.Summary, fault.Line)
			}
		}
	})
}
