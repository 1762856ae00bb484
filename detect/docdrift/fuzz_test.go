package docdrift

import (
	"testing"

	"audit/detect"
	"audit/detect/index"
	"audit/docmap"
	"audit/internal/indextest"
)

// FuzzRules gives the rules any page and any source, as a change. None may fail, and each claim must lie on its page.
func FuzzRules(f *testing.F) {
	f.Add("```rust\nuse kit::{A, m::*};\nlet a: A = A::new(1)?.b(|x| x, A { c: 1 });\n```", "pub struct A { pub c: u8 } impl A { pub fn new() -> Result<Self> {} } pub mod m { pub use super::*; }")
	f.Add("```java\nimport kit.A;\nA<B> a = new A.C(1).d((x) -> x);\n```", "package kit; public class A extends A { public static class C { C() {} A d() {} } }")
	f.Add("# A\n- `--b` defaults to 1\n\n`kit c --d`, `make e`, `KIT_F=1` [g](h/../README.md#i) [j][k]", "#[derive(Parser)] struct A { #[arg(long, default_value_t = 2)] b: u8 }")
	f.Add("```toml\n[a.b]\nc = 1\n```\n```json\n{\"a\": [{}]}\n```\n|a|\n|-|\n|b|", `{"properties": {"a": {"$ref": "#"}}, "additionalProperties": false}`)
	f.Fuzz(func(t *testing.T, text, source string) {
		x := indextest.Files{
			"AGENTS.md": text, "Cargo.toml": "[package]\nname = 'kit'", "src/lib.rs": source, "src/main.rs": source,
			"src/main/java/kit/A.java": source, "Makefile": source, "schema.json": source, "main.go": source, "cli.py": source, "cli.js": source,
		}.Open(t)
		before := indextest.Files{"a.py": source + text, "a.ts": text, "a.go": text, "a.rb": source}.Open(t)
		result, err := Family.Detect(t.Context(), &detect.Input{
			Index:  x,
			DocMap: &docmap.Map{Docs: []docmap.Doc{{Path: "AGENTS.md", Code: []string{"."}, Artifacts: []string{"schema.json"}}}},
			Change: &detect.Change{Paths: []string{"a.go", "a.py", "a.rb", "a.ts"}, Trees: [2]*index.Index{before, x}, Before: before},
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range result.Claims {
			if c.Reason == bug || c.At.StartLine < 1 || c.At.StartLine > x.File(c.At.Path).LineCount() {
				t.Errorf("claim %+v, with the warnings %q", c, result.Warnings)
			}
		}
		for _, seed := range result.Seeds {
			seed.Case.Judge()
		}
	})
}
