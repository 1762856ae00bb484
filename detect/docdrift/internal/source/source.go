// Package source forwards to the one that both document families share.
package source

import (
	"iter"

	"audit/detect/index"
	"audit/detect/internal/source"
)

// Vocabulary is [source.Vocabulary].
type Vocabulary = source.Vocabulary

// Words is [source.Words].
type Words = source.Words

// Of is [source.Of].
func Of(x *index.Index) *Vocabulary { return source.Of(x) }

// Counts is [source.Counts].
func Counts(f *index.File) bool { return source.Counts(f) }

// WordsOf is [source.WordsOf].
func WordsOf(f *index.File) Words { return source.WordsOf(f) }

// Split is [source.Split].
func Split[T string | []byte](text T) iter.Seq[T] { return source.Split(text) }

// IsWordByte is [source.IsWordByte].
func IsWordByte(c byte) bool { return source.IsWordByte(c) }

// Offsets is [source.Offsets].
func Offsets(text, word string) []int { return source.Offsets(text, word) }
