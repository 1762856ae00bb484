package detect

import (
	"encoding/base64"

	"audit/internal/minhash"
)

const sketchSamples = minhash.Samples

// Sketch is a MinHash of a set, as text. The empty sketch says nothing.
type Sketch string

// SketchOf samples a set of hashes, such as those of a function's runs of tokens.
// Ledgers store the result, so it must be the same in every release.
func SketchOf(features []uint32) Sketch {
	if len(features) == 0 {
		return ""
	}
	var samples [sketchSamples]byte
	for i, least := range minhash.Least(features) {
		samples[i] = byte(least >> 16)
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
