package claim

import (
	"math/rand/v2"
	"testing"
)

func TestNamesFindWhatAFullSearchDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	randomName := func() string {
		const letters = "abcabcAB_é"
		name := make([]rune, 1+random.IntN(8))
		for i := range name {
			name[i] = []rune(letters)[random.IntN(len([]rune(letters)))]
		}
		return string(name)
	}
	for range 2000 {
		candidates := make([]string, 1+random.IntN(12))
		for i := range candidates {
			candidates[i] = randomName()
		}
		name := randomName()
		want, wantLikeness := Nearest(name, candidates)
		if got, likeness := Nearest(name, NewNames(candidates).Around(name)); got != want || likeness != wantLikeness {
			t.Fatalf("%q among %q: got %q (%d), want %q (%d)", name, candidates, got, likeness, want, wantLikeness)
		}
	}
}
