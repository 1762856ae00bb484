package lex

import (
	"encoding/binary"
	"math/bits"
)

// A loop over the bytes of a word ends where the processor did not expect, which costs
// more than the loop. These functions look at eight bytes at once, with no such branch.
// Both may count too few, so their callers go on byte by byte.

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// leadingCopies returns how many times text starts with c.
func leadingCopies(text []byte, c byte) int {
	if len(text) < 8 {
		return 0
	}
	return bits.TrailingZeros64(binary.LittleEndian.Uint64(text)^uint64(c)*eachByte) / 8
}

// leadingWordBytes returns how many of the first bytes of text are part of a name in every language.
func leadingWordBytes(text []byte) int {
	count := 0
	for count+8 <= len(text) {
		eight := binary.LittleEndian.Uint64(text[count:])
		ascii := eight &^ topBits
		lowered := ascii | 0x20*eachByte
		inWord := eight | within(lowered, 'a', 'z') | within(ascii, '0', '9') | within(ascii, '_', '_')
		if others := topBits &^ inWord; others != 0 {
			return count + bits.TrailingZeros64(others)/8
		}
		count += 8
	}
	return count
}

// within sets the top bit of each of eight ASCII bytes that lies from first to last.
func within(ascii, first, last uint64) uint64 {
	return (ascii + (0x80-first)*eachByte) &^ (ascii + (0x7f-last)*eachByte)
}
