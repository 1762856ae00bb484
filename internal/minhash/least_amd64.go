package minhash

import "golang.org/x/sys/cpu"

// Least returns the samples of a set.
func Least(features []uint32) (least [Samples]uint64) {
	if !cpu.X86.HasAVX512DQ || len(features) == 0 {
		return portable(features)
	}
	for i := range least {
		least[i] = uint64(i+1) * step
	}
	wide(features, &least)
	return least
}

// wide replaces each sample's salt with the sample, eight at a time. It needs a feature.
//
//go:noescape
func wide(features []uint32, samples *[Samples]uint64)
