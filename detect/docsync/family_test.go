package docsync

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audit/detect"
	"audit/docmap"
	"audit/internal/indextest"
)

func seedsOf(tb testing.TB, left, right string) []detect.Seed {
	tb.Helper()
	result, err := Family.Detect(tb.Context(), &detect.Input{
		Index:  indextest.Files{"zh.md": left, "en.md": right}.Open(tb),
		DocMap: &docmap.Map{Pairs: []docmap.Pair{{Left: "zh.md", Right: "en.md"}}},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return result.Seeds
}

func proved(seeds []detect.Seed) []detect.Seed {
	return slices.DeleteFunc(seeds, func(s detect.Seed) bool { return s.Review != detect.Proved })
}

func manual(n int) (zh, en []string) {
	for i := range n {
		code := fmt.Sprintf("```js\nconfigure({ optionNo%d: true })\n```\n\n", i)
		zh = append(zh, fmt.Sprintf("## 第%c节\n\n说明。\n\n%s", '一'+i, code))
		en = append(en, fmt.Sprintf("## Part %c\n\nThe text.\n\n%s", 'α'+i, code))
	}
	return zh, en
}

func TestDroppedSectionIsFoundInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 100 {
		zh, en := manual(3 + random.IntN(20))
		dropped := random.IntN(len(zh))
		zh = slices.Delete(zh, dropped, dropped+1)
		if round%2 == 1 {
			random.Shuffle(len(zh), func(i, j int) { zh[i], zh[j] = zh[j], zh[i] })
		}
		seeds := proved(seedsOf(t, strings.Join(zh, ""), strings.Join(en, "")))
		if len(seeds) != 1 {
			t.Fatalf("round %d: %d findings, want 1", round, len(seeds))
		}
		v := seeds[0].Case.Judge()
		if v.Category != rightOnly || !strings.Contains(strings.Join(v.Evidence, ""), fmt.Sprint("optionNo", dropped)) {
			t.Fatalf("round %d: dropped %d, got %+v", round, dropped, v)
		}
	}
}

func TestBriefIsOneSectionPair(t *testing.T) {
	zh, en := manual(3)
	before := seedsOf(t, strings.Join(zh, ""), strings.Join(en, ""))
	en[1] = strings.Replace(en[1], "The text.", "Another text.\n\nAnd more.", 1)
	after := seedsOf(t, "\n\n"+strings.Join(zh, ""), strings.Join(en, ""))
	for i, seed := range after {
		was, b := before[i].Case.Brief(), seed.Case.Brief()
		if changed := b.Hash != was.Hash; changed != (i == 1) || changed != (b.Suspicion > was.Suspicion) {
			t.Errorf("section %d: brief went from %+v to %+v", i, was, b)
		}
		if seed.Review != detect.ModelOnly || b.Exhibits[0].Text != strings.TrimSpace(zh[i]) || b.Exhibits[1].Text != strings.TrimSpace(en[i]) {
			t.Errorf("section %d: exhibits %+v", i, b.Exhibits)
		}
	}
}

func TestUnalignedDocumentsGoWhole(t *testing.T) {
	left, right := "没有标题。\n\n只有正文。", strings.Repeat("## Heading\n\nText.\n\n", 6)
	seeds := seedsOf(t, left, right)
	if len(seeds) != 1 {
		t.Fatalf("%d seeds, want 1", len(seeds))
	}
	if b := seeds[0].Case.Brief(); b.Exhibits[0].Text != left || b.Exhibits[1].Text != strings.TrimSpace(right) {
		t.Errorf("exhibits %+v", b.Exhibits)
	}
}

func FuzzComparison(f *testing.F) {
	f.Add("# 一\n\n`aB` 30 [x](/zh/a)\n\n|a|b|\n|-|-|\n|`c` v1.2|d|\n", "# One\n\n```vue\n<a b=\"c\"><script>d()</script>\n```\n")
	f.Add("```yaml\na: B c\n```\n## x %{#y}%\n", "```sh\n$ a \\\n b\n```\n\n|~`|\n|-|\n|*`a`|")
	f.Fuzz(func(t *testing.T, left, right string) {
		x := indextest.Files{"zh.md": left, "en.md": right, "copy.md": left}.Open(t)
		for _, c := range examine(&detect.Input{Index: x}, docmap.Pair{Left: "zh.md", Right: "en.md"}).sections {
			if v := c.Judge(); v.Actionable != (len(v.Evidence) > 0) || len(c.seed().Locations) == 0 {
				t.Errorf("verdict %+v", v)
			}
		}
		for _, c := range examine(&detect.Input{Index: x}, docmap.Pair{Left: "zh.md", Right: "copy.md"}).sections {
			if len(c.differences) > 0 {
				t.Errorf("a document differs from its copy: %+v", c.Judge())
			}
		}
		for _, skip := range x.Skipped() {
			if strings.Contains(skip.Reason, "bug") {
				t.Error(skip.Reason)
			}
		}
	})
}

func BenchmarkLongestPair(b *testing.B) {
	zh, en := manual(maxSections)
	for b.Loop() {
		seedsOf(b, strings.Join(zh[1:], ""), strings.Join(en, ""))
	}
}
