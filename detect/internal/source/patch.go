package source

import (
	"maps"
	"slices"
	"strings"
)

// maxPatched is for how many words a search of all files is quicker than to read them all again.
const maxPatched = 64

// patched is traces that were read of an earlier snapshot, with the words that stand elsewhere now.
type patched struct {
	*traces
	moved map[string]*trace // nil for a word that is gone
}

// patch reports false if the words of the files are too unlike those that were read.
func (t *traces) patch(now []Words) (patched, bool) {
	if t == nil || len(t.source) != len(now) {
		return patched{}, false
	}
	moved := map[string]*trace{}
	for i, before := range t.source {
		if before == now[i] {
			continue
		}
		for _, word := range slices.Concat(differing(before, now[i], Words.Code), differing(before, now[i], Words.Comments)) {
			moved[word] = nil
		}
		if len(moved) > maxPatched {
			return patched{}, false
		}
	}
	for word := range moved {
		moved[word] = search(now, word)
	}
	return patched{t, moved}, true
}

// search returns a word's trace, or nil.
func search(files []Words, word string) *trace {
	first, later := word+" ", " "+word+" "
	has := func(words string) bool { return strings.HasPrefix(words, first) || strings.Contains(words, later) }
	if i := slices.IndexFunc(files, func(w Words) bool { return has(w.InCode) }); i >= 0 {
		return &trace{file: int32(i), inCode: true}
	}
	if i := slices.IndexFunc(files, func(w Words) bool { return has(w.InComments) }); i >= 0 {
		return &trace{file: int32(i)}
	}
	return nil
}

func (p patched) find(word string) (trace, bool) {
	switch t, isMoved := p.moved[word]; {
	case !isMoved:
		return p.traces.find(word)
	case t == nil:
		return trace{}, false
	default:
		return *t, true
	}
}

// filed returns the function that gives, in a new slice, the words in code that have a key.
func (p patched) filed(g *Grouping) func(key string) []string {
	read, added := p.filingBy(g), map[string][]string{}
	for _, word := range slices.Sorted(maps.Keys(p.moved)) {
		if t, _ := p.find(word); t.inCode {
			for _, key := range g.keysOf(word) {
				added[key] = append(added[key], word)
			}
		}
	}
	return func(key string) (words []string) {
		for word := range read.under(key) {
			if _, isMoved := p.moved[word]; !isMoved {
				words = append(words, word)
			}
		}
		return append(words, added[key]...)
	}
}
