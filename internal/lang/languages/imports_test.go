package languages_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"audit/internal/lang/golang"
	"audit/internal/lang/languages"
	"audit/internal/syntax"
)

// cases give each import as from[names]mode, and then the declared names.
var cases = []struct {
	lang      syntax.Language
	src, want string
}{
	{syntax.TypeScript, "import a, { type b as c, from } from 'x'\nimport * as n from \"y\";import 'z'", "x[default b from]0 y[*]0 z[]4"},
	{syntax.TypeScript, "// import 'a'\nconst s = `import 'b'`; o.import('c'); import.meta.url; o.require", ""},
	{syntax.TypeScript, "export { a }\nexport * as n from 'x'\nexport type { T } from 'y'", "x[*]1 y[T]1 a"},
	{syntax.TypeScript, "import { a } from 'x'\nexport { a }\nexport default async function f() { await import('y') }", "x[a]0 y[]2 x[a]1 a default"},
	{syntax.TypeScript, "import fs = require('x')\nexport const enum E {}", "x[*]0 E"},
	{syntax.JavaScript, "const { a, b: c } = require('x')\nrequire('y')\nif (d) { require('z') }\nmodule.exports = { e, f: 1 }", "x[b a]0 y[]4 z[]2 e f"},
	{syntax.Vue, "<template>import 'a'</template>\n<script setup lang=\"ts\">\nimport B from './B.vue'\n</script>", "./B.vue[default]0"},
	{syntax.Python, "'''import a'''\nimport b.c as d, e\nfrom ...f import (g,\n h as i)\nx = d, e, i\nif x: import j; j()", "b.c[*]0 e[*]0 ...f[g h]0 j[*]2 x"},
	{syntax.Python, "from . import a\nclass B:\n    def c(self): return 'app.tasks:run'", ".[a]1 app[tasks]2 B"},
	{syntax.Go, "package p\nimport _ \"a\"\nimport (b \"b/v2\"; \"c\")\nvar (\n\td, e = 1,\n\t\tf\n)\ntype T[K any] struct{ g int }\nfunc (t *T[K]) h() {}\nfunc (U) i() {}", "a[]4 b/v2[]0 c[]0 d e T .i"},
	{syntax.Rust, "pub use a::{self, b::{c as d, *}};\n#[cfg(unix)] mod e;\nmod f { mod g; }\npub(crate) const fn h() { i::j() }\nfn k() {}", "a[a]17 a::b::c[c]17 a::b[*]17 e[]10 f/g[]8 i::j[]0 h"},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		s := languages.Summarise(c.lang, []byte(c.src))
		var got []string
		for _, imp := range s.Imports {
			var names []string
			for _, name := range imp.Names {
				names = append(names, name.Name)
			}
			got = append(got, fmt.Sprintf("%s%v%d", imp.From, names, imp.Mode))
		}
		if got := strings.Join(append(got, s.Declares...), " "); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.src, got, c.want)
		}
	}
}

func TestLinesLeaveOutCommentsAndDocstrings(t *testing.T) {
	s := languages.Summarise(syntax.Python, []byte("# note\n\"\"\"Doc.\n\"\"\"\nimport a\n\nTEXT = \"\"\"one\ntwo\"\"\"; a()\n"))
	if got, want := []int{s.Lines, s.Body, s.FirstLine, s.LastLine}, []int{3, 2, 4, 7}; !slices.Equal(got, want) {
		t.Errorf("lines, body, first and last: got %v, want %v", got, want)
	}
}

func TestGoPaths(t *testing.T) {
	if got := golang.ImportPaths([]byte("/*\nfunc example()\n*/\npackage p\nimport (\"b\"\n\"a\")\nfunc f() {}")); got != "a b" {
		t.Errorf("got %q", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(uint8(c.lang), c.src)
	}
	f.Fuzz(func(t *testing.T, lang uint8, src string) {
		golang.ImportPaths([]byte(src))
		s := languages.Summarise(syntax.Language(lang)%syntax.Markdown, []byte(src))
		if s.Body < 0 || s.Body > s.Lines || s.Lines > strings.Count(src, "\n")+1 {
			t.Errorf("%d lines of body and %d of code in %q", s.Body, s.Lines, src)
		}
	})
}
