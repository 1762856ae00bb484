// Package intern numbers distinct words. Unlike a map of strings, its table holds
// no pointer for the collector to follow, and keeps no word's source alive.
package intern

import (
	"hash/maphash"
	"unsafe"
)

// leastSlots is a power of two, as the number of slots always is.
const leastSlots = 256

var seed = maphash.MakeSeed()

// Table numbers words from 0, in the order in which they are first added. Its zero value is empty.
// It is safe for concurrent use as long as nothing is added.
type Table struct {
	text   []byte   // each word and a space
	starts []uint32 // of each word in text, and then of the next
	slots  []slot   // searched from a word's hash on, up to an empty one
}

type slot struct {
	hash   uint32
	number uint32 // plus one, so that it is zero in an empty slot
}

func hashOf(word string) uint32 { return uint32(maphash.String(seed, word)) }

// Len returns the number of words.
func (t *Table) Len() int { return max(0, len(t.starts)-1) }

// Word returns the word with a number. It is valid until [Table.Reset].
func (t *Table) Word(number int) string {
	start, end := t.starts[number], t.starts[number+1]-1
	return unsafe.String(&t.text[start], end-start)
}

// Text returns all the words in order, each followed by a space. It is valid until [Table.Reset].
func (t *Table) Text() []byte { return t.text }

// Find returns a word's number, if it has one.
func (t *Table) Find(word string) (number int, ok bool) {
	if len(t.slots) == 0 {
		return 0, false
	}
	s := t.slotOf(word, hashOf(word))
	return int(s.number) - 1, s.number > 0
}

// Add returns a word's number, and whether the word is new.
func (t *Table) Add(word string) (number int, added bool) {
	if 3*t.Len() >= 2*len(t.slots) {
		t.grow()
	}
	hash := hashOf(word)
	s := t.slotOf(word, hash)
	if s.number > 0 {
		return int(s.number) - 1, false
	}
	if len(t.starts) == 0 {
		t.starts = append(t.starts, 0)
	}
	t.text = append(append(t.text, word...), ' ')
	t.starts = append(t.starts, uint32(len(t.text)))
	*s = slot{hash, uint32(t.Len())}
	return t.Len() - 1, true
}

// slotOf returns the slot that has the word, or else the empty one in which it belongs.
func (t *Table) slotOf(word string, hash uint32) *slot {
	mask := uint32(len(t.slots) - 1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.number == 0 || s.hash == hash && t.Word(int(s.number-1)) == word {
			return s
		}
	}
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]slot, max(leastSlots, 2*len(old)))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		i := s.hash
		for t.slots[i&mask].number != 0 {
			i++
		}
		t.slots[i&mask] = s
	}
}

// Reset empties the table, and keeps its memory for about so many words.
func (t *Table) Reset(words int) {
	size := leastSlots
	for size < 2*words {
		size *= 2
	}
	// Clearing all that a large file once needed would cost each small one more than its words do.
	if size > cap(t.slots) {
		t.slots = make([]slot, size)
	}
	t.text, t.starts, t.slots = t.text[:0], t.starts[:0], t.slots[:size]
	clear(t.slots)
}

// View returns text as a string without copying it. The text must never change.
func View(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
