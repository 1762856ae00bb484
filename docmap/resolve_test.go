package docmap

import (
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"audit/detect/index"
	"audit/internal/indextest"
)

func snapshot(tb testing.TB, names string) *index.Index {
	tb.Helper()
	files := indextest.Files{}
	for name := range strings.FieldsSeq(names) {
		files[name] = ""
	}
	return files.Open(tb)
}

func resolve(t *testing.T, names string, req Request) *Map {
	t.Helper()
	m, err := Resolve(snapshot(t, names), req)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func written(text string) Request { return Request{File: "map", Text: []byte(text)} }

func pairsOf(m *Map) string {
	var pairs []string
	for _, p := range m.Pairs {
		pairs = append(pairs, p.Left+"="+p.Right)
	}
	return strings.Join(pairs, " ")
}

func codeOf(m *Map) string {
	var docs []string
	for _, d := range m.Docs {
		docs = append(docs, d.Path+"="+strings.Join(d.Code, ","))
	}
	return strings.Join(docs, " ")
}

func TestVersion1(t *testing.T) {
	text, err := os.ReadFile("../testdata/docmap/version-1.jsonc")
	if err != nil {
		t.Fatal(err)
	}
	got := resolve(t, `README.md README.zh-CN.md config.schema.json docs/README.md docs/en/config.md docs/en/old.md docs/en/tour.md
		docs/en/api/core.md docs/zh/api/core.md docs/zh/old.md docs/zh/faq.md
		packages/cli/README.md packages/cli/src/main.ts packages/core/src/a.ts`, written(string(text)))
	want := &Map{
		Docs: []Doc{
			{Path: "README.md", Code: []string{"packages/cli/src/main.ts"}, Named: true},
			{Path: "docs/en/api/core.md", Code: []string{"packages/core/src"}},
			{Path: "docs/en/config.md", Artifacts: []string{"config.schema.json"}, Note: "Check only option names.", Named: true},
			{Path: "docs/en/tour.md", Code: []string{"packages"}},
			{Path: "packages/cli/README.md", Code: []string{"packages/cli/src"}},
		},
		Pairs:    []Pair{{Left: "README.zh-CN.md", Right: "README.md"}},
		Warnings: []string{`map leaves 5 pages out of doc-drift, such as README.zh-CN.md; add an entry, with "skip" if that is meant`},
	}
	for _, name := range []string{"api/core.md", "config.md", "faq.md", "old.md", "tour.md"} {
		want.Pairs = append(want.Pairs, Pair{Left: "docs/zh/" + name, Right: "docs/en/" + name})
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPairs(t *testing.T) {
	for _, c := range []struct{ name, pairs, files, want string }{
		{"suffix within its original's glob", `["*.zh.md", "*.md"]`, "a.md a.zh.md b.md", "a.zh.md=a.md b.zh.md=b.md"},
		{"folders within their original's glob", `["d/zh/**", "d/**"], ["d/ja/**", "d/**"]`, "d/a.md d/zh/a.md d/ja/a.md d/x.png", "d/ja/a.md=d/a.md d/zh/a.md=d/a.md"},
		{"backslashes", `[".\\zh\\**\\*.md", "en\\**\\*.md"]`, "zh/a/b.md", "zh/a/b.md=en/a/b.md"},
		{"given twice", `["a.md", "b.md"], ["b.md", "a.md"]`, "a.md b.md", "a.md=b.md"},
		{"brackets are literal", `["zh/[id].md", "en/[id].md"]`, "zh/[id].md zh/i.md", "zh/[id].md=en/[id].md"},
		{"a capture cannot climb", `["x*y/a.md", "*/a.md"]`, "x..y/a.md", ""},
		{"none wanted", ``, "README.md README.zh.md", ""},

		{"readmes", "-", "README.MD Readme_zh-CN.md README-ja.md README.pt_BR.md", "README-ja.md=README.MD README.pt_BR.md=README.MD Readme_zh-CN.md=README.MD"},
		{"a stem that ends like a locale", "-", "asr.md asr_zh.md asr_en.md asr_en_zh.md", "asr_en_zh.md=asr_en.md asr_zh.md=asr.md"},
		{"both tagged", "-", "a.en-US.md a.zh-CN.md b.zh-CN.md c.en-US.md", "a.zh-CN.md=a.en-US.md b.zh-CN.md=b.en-US.md c.zh-CN.md=c.en-US.md"},
		{"English is the translation", "-", "README.md README_EN.md", "README.md=README_EN.md"},
		{"tidied away", "-", "README.md docs/i18n/README.ko.md", "docs/i18n/README.ko.md=README.md"},
		{"one translated page is no habit", "-", "README.md README.zh.md DESIGN.md", "README.zh.md=README.md"},
		{"a habit of sibling folders", "-", "a/README.md a/README.zh.md b/README.md b/README.zh.md c/README.md", "a/README.zh.md=a/README.md b/README.zh.md=b/README.md c/README.zh.md=c/README.md"},
		{"words that are no locales", "-", "user.md user-id.md api.md api.ts.md use.md use-it.md how.md how-to.md", ""},
		{"beside en", "-", "d/en/a.md d/en/b.md d/zh/a.md", "d/zh/a.md=d/en/a.md d/zh/b.md=d/en/b.md"},
		{"beside the root", "-", "d/a.md d/b.md d/api/c.md d/CHANGELOG.md d/zh/a.md d/ja/a.md d/ja/b.md", "d/ja/a.md=d/a.md d/ja/b.md=d/b.md d/zh/a.md=d/a.md d/zh/b.md=d/b.md"},
		{"a page that no language takes up", "-", "en/a.md en/b.md fr/a.md ja/a.md zh/a.md", "fr/a.md=en/a.md ja/a.md=en/a.md zh/a.md=en/a.md"},
		{"en beside the root", "-", "d/a.md d/en/a.md", "d/a.md=d/en/a.md"},
		{"Docusaurus", "-", "docs/a.md i18n/fr/docusaurus-plugin-content-docs/current/a.md", "i18n/fr/docusaurus-plugin-content-docs/current/a.md=docs/a.md"},
		{"a folder that mirrors nothing", "-", "d/a.md d/it/b.md d/it/c.md", ""},
		{"fixtures", "-", "testdata/a.md testdata/a.zh.md", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var req Request
			if c.pairs != "-" {
				req = written(`{"sync": {"pairs": [` + c.pairs + `]}}`)
			}
			if got := pairsOf(resolve(t, c.files, req)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestFormats(t *testing.T) {
	const files = "d/a.md d/b.rst d/c.adoc d/e.ipynb d/f.org .cursorrules src/g.py src/test_g.py"
	for _, c := range []struct {
		name           string
		req            Request
		docs, comments string
	}{
		{"inferred", Request{}, ".cursorrules=. d/a.md=. d/b.rst=. d/c.adoc=. d/e.ipynb=.", "src/g.py=."},
		{"a glob takes Markdown", written(`{"docs": {"**": {}}}`), "d/a.md=.", ""},
		{"or what it spells", written(`{"docs": {"d/*.{rst,adoc}": {}, "**/*.py": {}}}`), "d/b.rst=. d/c.adoc=.", "src/g.py=."},
		{"one source file", Request{Docs: []string{"g.py"}}, "", "src/g.py=."},
	} {
		m := resolve(t, files, c.req)
		if docs, comments := codeOf(m), codeOf(&Map{Docs: m.Comments}); docs != c.docs || comments != c.comments {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, docs, comments, c.docs, c.comments)
		}
	}
	if got := resolve(t, files, Request{}).Unread; !reflect.DeepEqual(got, []string{"d/f.org"}) {
		t.Errorf("unread: got %v", got)
	}
}

func TestDocs(t *testing.T) {
	const files = `AGENTS.md docs/package.json docs/api.md lib/package.json lib/docs/api.md lib/CLAUDE.md
		mw/mw.go mw/README.md vendor/x/README.md test/fixtures/a.md`
	for _, c := range []struct {
		name string
		req  Request
		want string
	}{
		{"nearest package", Request{}, "AGENTS.md=. docs/api.md=. lib/CLAUDE.md=lib lib/docs/api.md=lib mw/README.md=mw"},
		{"empty table", written(`{"docs": {}}`), ""},
		{"no slash is the root", written(`{"docs": {"*.md": {"paths": ["m*"]}}}`), "AGENTS.md=mw"},
		{"only a note", written(`{"docs": {"lib/CLAUDE.md": {"note": "n"}}}`), "lib/CLAUDE.md=lib"},
		{"above $dir", written(`{"docs": {"lib\\docs\\api.md": {"paths": ["$dir\\..\\"]}}}`), "lib/docs/api.md=lib"},
		{"basename", Request{Docs: []string{"api.md"}}, "docs/api.md=. lib/docs/api.md=lib"},
		{"path beats suffix", Request{Docs: []string{"docs/api.md"}}, "docs/api.md=."},
		{"one-off", Request{Docs: []string{"test/fixtures/a.md"}, Code: []string{"mw"}}, "test/fixtures/a.md=mw"},
	} {
		if got := codeOf(resolve(t, files, c.req)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"version\": 2, \"novel\": 1}":                   "map:2: this is doc-map version 2",
		"{\n\n\"doc\": {}}":                                  `map:3: unknown key "doc"`,
		`{"docs": {"a.md": {"paths": "src"}}}`:               "write a list",
		`{"docs": {"a[.md": {}}}`:                            "not a valid glob",
		`{"docs": {"docs\new.md": {}}}`:                      "single backslash",
		`{"docs": {"../a.md": {}}}`:                          "outside the workspace",
		`{"docs": {"a.md": {"paths": ["$dir/../x"]}}}`:       "outside the workspace",
		`{"docs": {"a.md": {"artifacts": ["/srv/x"]}}}`:      "outside the workspace",
		`{"docs": {"a.md": {"artifacts": ["C:\\x"]}}}`:       "outside the workspace",
		`{"sync": {"pairs": [["a.md", "x\\..\\..\\b.md"]]}}`: "outside the workspace",
		`{"sync": {"pairs": [["zh/**/*.md", "en/*.md"]]}}`:   "same sequence of * and **",
		`{"sync": {"pairs": [["a.md"]]}}`:                    "two sides",
		`{"sync": {"pairs": [["a.md", "./a.md"]]}}`:          "both sides",
	} {
		if _, err := Resolve(snapshot(t, "a.md"), written(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzPairing(f *testing.F) {
	f.Add("docs/zh/**/*.md", "docs/en/**/*.md", "docs/zh/a/b.md")
	f.Add("**/*.zh.md", "**/*.md", "a.zh.md")
	f.Add("x*y/**", "*/**", "x..y/a.md")
	f.Fuzz(func(t *testing.T, left, right, name string) {
		p, q := newPattern(left), newPattern(right)
		if !p.fits(q) {
			return
		}
		other, ok := p.translate(name, q)
		if ok && (path.IsAbs(other) || slices.Contains(strings.Split(other, "/"), "..")) {
			t.Errorf("%q leaves the workspace", other)
		}
		if same, ok := p.translate(name, p); ok && same != name && strings.ToValidUTF8(name, "") == name {
			t.Errorf("%q became %q on its own side", name, same)
		}
	})
}

func BenchmarkInference(b *testing.B) {
	var names strings.Builder
	for i := range 2750 {
		fmt.Fprintf(&names, "p/%d/a.go p/%[1]d/b.go docs/en/%[1]d.md docs/zh/%[1]d.md ", i)
	}
	x := snapshot(b, names.String())
	for b.Loop() {
		if _, err := Resolve(x, Request{}); err != nil {
			b.Fatal(err)
		}
	}
}
