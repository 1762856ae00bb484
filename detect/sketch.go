package detect

import (
	"encoding/base64"
	"math"
)

// sketchSamples gives an estimate of likeness that is good to about 0.07.
const sketchSamples = 48

// Sketch is a MinHash of a set, as text. The empty sketch says nothing.
type Sketch string

// SketchOf samples a set of hashes, such as those of a function's runs of tokens.
// Ledgers store the result, so it must be the same in every release.
func SketchOf(features []uint32) Sketch {
	if len(features) == 0 {
		return ""
	}
	// Sample i takes the least scramble of ((i+1)<<32 | feature) * spread. From one sample
	// to the next that product grows by a constant, and four at a time keep the multiplier busy.
	const spread = 0x9E3779B97F4A7C15
	const step = spread << 32 & math.MaxUint64
	scramble := func(h uint64) uint64 { return (h ^ h>>32) * 0xBF58476D1CE4E5B9 }
	var samples [sketchSamples]byte
	for i := 0; i < sketchSamples; i += 4 {
		var a, b, c, d uint64 = math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64
		salt := uint64(i+1) * step
		for _, feature := range features {
			h := salt + uint64(feature)*spread
			a = min(a, scramble(h))
			b = min(b, scramble(h+step))
			c = min(c, scramble(h+step+step))
			d = min(d, scramble(h+step+step+step))
		}
		samples[i], samples[i+1], samples[i+2], samples[i+3] = byte(a>>16), byte(b>>16), byte(c>>16), byte(d>>16)
	}
	return Sketch(base64.RawURLEncoding.EncodeToString(samples[:]))
}

// Likeness estimates the share of their features that two sets have in common, from 0 to 1.
func (s Sketch) Likeness(t Sketch) float64 {
	size := base64.RawURLEncoding.EncodedLen(sketchSamples)
	if len(s) != size || len(t) != size {
		return 0
	}
	var a, b [sketchSamples]byte
	_, _ = base64.RawURLEncoding.Decode(a[:], []byte(s)) // a damaged sketch is like no other
	_, _ = base64.RawURLEncoding.Decode(b[:], []byte(t))
	equal := 0
	for i := range a {
		if a[i] == b[i] {
			equal++
		}
	}
	return float64(equal) / sketchSamples
}
