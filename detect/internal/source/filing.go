package source

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"

	"audit/internal/parallel"
)

// filing finds words by their keys. It stores only the keys' hashes, and makes a word's keys
// again to confirm a match, so it takes a fifth of the memory of a map.
type filing struct {
	words   *traces
	keysOf  func(word string) []string
	entries []entry  // by bucket
	starts  []uint32 // of each bucket among the entries, and then their end
}

type entry struct{ hash, word uint32 }

var seed = maphash.MakeSeed()

func hashOf(key string) uint32 { return uint32(maphash.String(seed, key)) }

// file takes in the words that stand in code.
func file(words *traces, keysOf func(word string) []string) *filing {
	const wordsPerBatch, entriesPerBucket = 8192, 2
	batches := make([][]entry, 1+len(words.of)/wordsPerBatch)
	// The work is bounded, and its result is shared by runs with different contexts.
	_ = parallel.Range(context.Background(), len(batches), func(i int) {
		for number := i * wordsPerBatch; number < min((i+1)*wordsPerBatch, len(words.of)); number++ {
			if !words.of[number].inCode {
				continue
			}
			for _, key := range keysOf(words.words.Word(number)) {
				batches[i] = append(batches[i], entry{hashOf(key), uint32(number)})
			}
		}
	})

	// A counting sort: each bucket's start goes from its end down, as its entries are put in.
	unsorted := slices.Concat(batches...)
	f := &filing{words, keysOf, make([]entry, len(unsorted)), make([]uint32, 2+len(unsorted)/entriesPerBucket)}
	for _, e := range unsorted {
		f.starts[f.bucket(e.hash)]++
	}
	for i := 1; i < len(f.starts); i++ {
		f.starts[i] += f.starts[i-1]
	}
	for _, e := range unsorted {
		start := &f.starts[f.bucket(e.hash)]
		*start--
		f.entries[*start] = e
	}
	return f
}

func (f *filing) bucket(hash uint32) uint32 { return hash % uint32(len(f.starts)-1) }

// under yields the words that have the key, the last in the vocabulary first.
func (f *filing) under(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		hash := hashOf(key)
		bucket := f.bucket(hash)
		for _, e := range f.entries[f.starts[bucket]:f.starts[bucket+1]] {
			if e.hash != hash {
				continue
			}
			if word := f.words.words.Word(int(e.word)); slices.Contains(f.keysOf(word), key) && !yield(word) {
				return
			}
		}
	}
}
