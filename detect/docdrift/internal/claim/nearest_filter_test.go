package claim

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNoNearNameIsPassedOver(t *testing.T) {
	pieces := []string{"a", "b", "c", "A", "B", "_", "1", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (name string) {
		for range random.IntN(7) {
			name += pieces[random.IntN(len(pieces))]
		}
		return name
	}
	passedOver := 0
	for range 50_000 {
		name, candidate := draw(), draw()
		words := Words(name)
		if mayBeNear(words, strings.Join(words, ""), candidate) {
			continue
		}
		passedOver++
		if score := similarity(words, Words(candidate)); score >= halfShare {
			t.Fatalf("%q was passed over, although it has a similarity of %v to %q", candidate, score, name)
		}
	}
	if passedOver == 0 {
		t.Error("no candidate was passed over")
	}
}
