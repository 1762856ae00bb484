package docdrift

import (
	"testing"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/chains"
	"audit/detect/docdrift/internal/rules/commands"
	"audit/detect/docdrift/internal/rules/links"
	"audit/detect/docdrift/internal/rules/schema"
	"audit/docmap"
	"audit/internal/indextest"
)

// FuzzChecks gives the checks that read commands, links and token chains any page and
// any source. A fault must lie on the page.
func FuzzChecks(f *testing.F) {
	f.Add("```rust\nuse kit::{A, m::*};\nlet a: A = A::new(1)?.b(|x| x, A { c: 1 });\n```", "pub struct A { pub c: u8 } impl A { pub fn new() -> Result<Self> {} } pub mod m { pub use super::*; }")
	f.Add("```java\nimport kit.A;\nA<B> a = new A.C(1).d((x) -> x);\n```", "package kit; public class A extends A { public static class C { C() {} A d() {} } }")
	f.Add("# A\n- `--b` defaults to 1\n\n`kit c --d`, `make e`, `KIT_F=1` [g](h/../README.md#i) [j][k]", "#[derive(Parser)] struct A { #[arg(long, default_value_t = 2)] b: u8 }")
	f.Add("```toml\n[a.b]\nc = 1\n```\n```json\n{\"a\": [{}]}\n```\n|a|\n|-|\n|b|", `{"properties": {"a": {"$ref": "#"}}, "additionalProperties": false}`)
	f.Fuzz(func(t *testing.T, text, source string) {
		x := indextest.Files{
			"AGENTS.md": text, "Cargo.toml": "[package]\nname = 'kit'", "src/lib.rs": source, "src/main.rs": source,
			"src/main/java/kit/A.java": source, "Makefile": source, "schema.json": source, "main.go": source, "cli.py": source, "cli.js": source,
		}.Open(t)
		page := &claim.Page{Doc: docmap.Doc{Path: "AGENTS.md", Code: []string{"."}, Artifacts: []string{"schema.json"}}, File: x.File("AGENTS.md")}
		for _, check := range []claim.Check{links.Check, commands.Check, schema.Check, chains.Check} {
			result, err := check(t.Context(), &claim.Input{Index: x, Pages: []*claim.Page{page}})
			if err != nil {
				t.Fatal(err)
			}
			for _, fault := range result.Faults {
				if fault.Line < 1 || fault.Line > page.File.LineCount() {
					t.Errorf("%s is on line %d", fault.Summary, fault.Line)
				}
			}
		}
	})
}
