package examples

import (
	"strings"
	"testing"

	"audit/detect/docdrift/internal/claim"
	"audit/docmap"
	"audit/internal/indextest"
)

// FuzzExample checks that any example, in any language, yields only claims that lie
// on the page, and that a claim with a column stands at it.
func FuzzExample(f *testing.F) {
	f.Add(">>> import pkg\n>>> with pkg.A(1, c=2, ...) as a:\n...     [a.g() for x in a]\nTraceback")
	f.Add("import {A, B} from 'pkg'\nconst {f, g: [h]} = await new A({c: 'x', ...})\ninterface A { f(b: 1, a): string; x: 2 }")
	f.Add("A.f(b: string, a): number")
	f.Add("class A:\n  def f(self, b, a=2) -> int: ...\n  x: int")
	f.Add("# use pkg::{A, m::*};\nlet a: A = A::new(1)?.b(|x| x, A { c: 1 }, ...);")
	f.Add("import pkg.A;\n@A(b = 1) A<B> a = new A.C(1) { @Override void d() {} }.d((x) -> x);")
	f.Fuzz(func(t *testing.T, code string) {
		var text string
		for _, label := range []string{"py", "ts", "rust", "java"} {
			text += "```" + label + "\n" + code + "\n```\n"
		}
		x := indextest.Files{
			"README.md":       text,
			"pkg/__init__.py": "class A:\n  def __init__(self, a): ...\n  def f(self, a=1, b=2) -> 'A': ...\n",
			"package.json":    `{"name": "pkg"}`,
			"index.ts":        "export class A { constructor(o: {c: 'y'}) {} f(a: number, b: string): A {} }",
			"Cargo.toml":      "[package]\nname = 'pkg'",
			"src/lib.rs":      "pub struct A { pub c: u8 } impl A { pub fn new() -> Result<Self> {} } pub mod m { pub use super::*; }",

			"src/main/java/pkg/A.java": "package pkg; public class A extends A { public static class C { C() {} A d() {} } }",
		}.Open(t)
		repo := &claim.Repository{Context: t.Context(), Index: x}
		page := &claim.Page{Doc: docmap.Doc{Path: "README.md"}, Repository: repo, File: x.File("README.md")}
		for _, u := range check(page) {
			if u.Line < 2 || u.Line > page.File.LineCount() {
				t.Fatalf("%q is on line %d, outside the examples", u.Text, u.Line)
			}
			line := page.File.Lines(u.Line, u.Line)
			first, _, _ := strings.Cut(u.Text, "\n")
			if u.Column > 0 && !strings.Contains(line, "\t") && !strings.HasPrefix(line[u.Column-1:], first) {
				t.Errorf("%q is not at column %d of %q", u.Text, u.Column, line)
			}
		}
	})
}
