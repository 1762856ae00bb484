// Package minhash samples a set of hashes. Ledgers store what it returns, so that
// must be the same in every release and on every processor.
package minhash

import "math"

// Samples gives an estimate of likeness that is good to about 0.07.
const Samples = 48

// Sample i is the least scramble of ((i+1)<<32 | feature) * spread. From one sample to the next that product grows by step.
const (
	spread = 0x9E3779B97F4A7C15
	step   = spread << 32 & math.MaxUint64
	mixer  = 0xBF58476D1CE4E5B9
)

func scramble(h uint64) uint64 { return (h ^ h>>32) * mixer }

// portable is [Least] for any processor. Four samples at a time keep the multiplier busy.
func portable(features []uint32) (least [Samples]uint64) {
	for i := 0; i < Samples; i += 4 {
		var a, b, c, d uint64 = math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64
		salt := uint64(i+1) * step
		for _, feature := range features {
			h := salt + uint64(feature)*spread
			a = min(a, scramble(h))
			b = min(b, scramble(h+step))
			c = min(c, scramble(h+step+step))
			d = min(d, scramble(h+step+step+step))
		}
		least[i], least[i+1], least[i+2], least[i+3] = a, b, c, d
	}
	return least
}
