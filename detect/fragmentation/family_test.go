package fragmentation_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"audit/detect"
	"audit/detect/fragmentation"
	"audit/detect/index"
	"audit/internal/indextest"
)

// module writes file n, which calls the functions of the files in uses.
type module func(n int, uses []int) (name, text string)

func spelled(ext, head, use, body, call, tail string) module {
	return func(n int, uses []int) (string, string) {
		text, calls := head, ""
		for _, u := range uses {
			if use != "" {
				text += fmt.Sprintf(use, u)
			}
			calls += fmt.Sprintf(call, u)
		}
		return fmt.Sprintf("m%d.%s", n, ext), text + fmt.Sprintf(body, n) + calls + tail
	}
}

func languages() map[string]module {
	return map[string]module{
		"go":     spelled("go", "package p\n", "", "func f%d() int { return 1", " + f%d()", " }\n"),
		"python": spelled("py", "", "from .m%[1]d import f%[1]d\n", "def f%d(): return 1", " + f%d()", "\n"),
		"script": spelled("ts", "", "import { f%[1]d } from './m%[1]d'\n", "export const f%d = () => 1", " + f%d()", "\n"),
	}
}

func seeds(tb testing.TB, x *index.Index, change *detect.Change) []detect.Seed {
	tb.Helper()
	result, err := fragmentation.Family.Detect(tb.Context(), &detect.Input{Index: x, Change: change})
	if err != nil {
		tb.Fatal(err)
	}
	return result.Seeds
}

// worsened lists the hosts whose score grew.
func worsened(before, after []detect.Seed) (hosts []string) {
	was := map[string]int{}
	for _, s := range before {
		was[s.Key] = s.Score
	}
	for _, s := range after {
		if s.Score > was[s.Key] {
			hosts = append(hosts, s.Key)
		}
	}
	return hosts
}

func TestChangeModeAgreesWithTwoFullRuns(t *testing.T) {
	const files = 10
	for name, write := range languages() {
		random, worse := rand.New(rand.NewPCG(1, 2)), 0
		for range 200 {
			older := indextest.Files{}
			for n := range files {
				file, text := write(n, random.Perm(files)[:random.IntN(3)])
				older[file] = text
			}
			newer := maps.Clone(older)
			changed, text := write(random.IntN(files), random.Perm(files)[:random.IntN(4)])
			if newer[changed] = text; random.IntN(4) == 0 {
				delete(newer, changed)
			}
			before, after := older.Open(t), newer.Open(t)

			want := worsened(seeds(t, before, nil), seeds(t, after, nil))
			change := detect.Change{Paths: []string{changed}}
			if random.IntN(4) > 0 { // the trees are optional
				change.Trees = [2]*index.Index{before, after}
			}
			first := seeds(t, before, &change)
			change.Before, change.Seeds = before, first
			got := worsened(first, seeds(t, after, &change))
			if worse += len(want); !slices.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q\nbefore: %q\nafter: %q", name, got, want, older, newer)
			}
		}
		if worse == 0 {
			t.Errorf("%s: no change made anything worse, so nothing was compared", name)
		}
	}
}

// BenchmarkLongChain guards against time that is quadratic in a cluster's depth.
func BenchmarkLongChain(b *testing.B) {
	files := indextest.Files{}
	for n := range 10_000 {
		name, text := languages()["script"](n, []int{n + 1})
		files[name] = text
	}
	for b.Loop() {
		seeds(b, files.Open(b), nil)
	}
}
