package minhash

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestEachWayFollowsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 2, 7, 500} {
		features := make([]uint32, size)
		for i := range features {
			features[i] = random.Uint32()
		}
		var want [Samples]uint64
		for i := range want {
			want[i] = math.MaxUint64
			for _, feature := range features {
				want[i] = min(want[i], scramble((uint64(i+1)<<32|uint64(feature))*spread))
			}
		}
		if Least(features) != want || portable(features) != want {
			t.Errorf("%d features: got %x and %x, want %x", size, Least(features), portable(features), want)
		}
	}
}
