package memory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestVersion1(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.md")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(stored)
	for name, text := range map[string]string{
		"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank rows": "\n\n" + clean + "\n\n", "letter case": strings.Replace(clean, "kind: rule", "Kind: Rule", 1),
	} {
		s := store(t.TempDir())
		if err := os.WriteFile(filepath.Join(string(s), "Make Check.MD"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := s.find("make-check")
		if err != nil || c.encode() != clean || !slices.Equal(c.links(), []string{"build-tags", "release"}) {
			t.Errorf("%s: read as %+v, %v", name, c, err)
		}
	}
}

func TestRecall(t *testing.T) {
	all := []concept{
		{name: "a-common", body: "The server has tests."},
		{name: "b-rare", body: "The server uses quic. [[c-linked]]"},
		{name: "c-linked", body: "Certificates rotate. [[d-two-hops]]"},
		{name: "d-two-hops", body: "Ask for them. [[e-too-far]]"},
		{name: "e-too-far", body: "Nothing."},
		{name: "f-failed", body: "Restarting the server did not help.", front: front{Kind: failure}},
		{name: "g-other-failure", body: "Soup boiled over.", front: front{Kind: failure}},
		{name: "h-pinned", body: "Be brief.", front: front{Pinned: true}},
		{name: "i-chinese", body: "部署之前先运行测试"},
	}
	for _, test := range []struct {
		query  string
		budget int
		want   string
	}{
		{"Why does the quic server hang?", 1000, "hfbacd"},
		{"Why does the quic server hang?", 32, "hf"},
		{"the", 1000, "h"},
		{"如何部署？", 1000, "hi"},
	} {
		chosen, _ := recall(all, test.query, test.budget)
		got := ""
		for _, c := range chosen {
			got += c.name[:1]
		}
		if got != test.want {
			t.Errorf("%q within %d: got %s, want %s", test.query, test.budget, got, test.want)
		}
	}
}

func TestFuse(t *testing.T) {
	got := fuse([]float64{9, 5, 5, 0}, []float64{0, 1, 0, 0})
	if got[0] != 1.0/61 || got[1] <= got[0] || got[2] != 1.0/62 || got[3] != 0 {
		t.Errorf("got %v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nkind: rule\npinned: true\n---\nText [[a]]")
	f.Add("---\n- a\n---\n---")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse(text)
		if err != nil {
			return
		}
		if again, err := parse(c.encode()); err != nil || again.Kind != c.Kind || again.Pinned != c.Pinned || !slices.Equal(strings.Fields(again.body), strings.Fields(c.body)) {
			t.Errorf("%+v came back as %+v, %v", c, again, err)
		}
	})
}
