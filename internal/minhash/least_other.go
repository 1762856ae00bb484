//go:build !amd64

package minhash

// Least returns the samples of a set.
func Least(features []uint32) [Samples]uint64 { return portable(features) }
