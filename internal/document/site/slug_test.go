package site

import "testing"

func TestSlugs(t *testing.T) {
	for _, c := range []struct{ heading, github, vitepress, mkdocs, docsify string }{
		{"Client.get() & more", "clientget--more", "client-get-more", "clientget-more", "clientget-more"},
		{"2. max_size", "2-max_size", "_2-max-size", "2-max_size", "_2-max_size"},
		{"--dry-run", "--dry-run", "dry-run", "-dry-run", "-dry-run"},
		{"Café 选项", "café-选项", "cafe-选项", "cafe", "café-选项"},
	} {
		for g, want := range map[Generator]string{GitHub: c.github, VitePress: c.vitepress, MkDocs: c.mkdocs, Docsify: c.docsify} {
			if got := sluggerOf(g).slug(c.heading); got != want {
				t.Errorf("generator %d: %q gives %q, want %q", g, c.heading, got, want)
			}
		}
	}
}

func TestRepeatedHeadingsNeverShareAnAnchor(t *testing.T) {
	next := sluggerOf(GitHub).numbered()
	for _, c := range [][2]string{{"A", "a"}, {"A 1", "a-1"}, {"A", "a-2"}, {"A 1", "a-1-1"}} {
		if got := next(c[0]); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}
