package ledger

import (
	"slices"

	"audit/detect"
)

// Adopt makes a finding of a seed that no family gave, such as a fault that a model found.
// It has the status and ruling of the entry with the id, if there is one. An empty id
// stands for the one that the seed's key implies.
func (l *Ledger) Adopt(family, id string, seed *detect.Seed) Finding {
	if id == "" {
		id = family + ":" + detect.Digest(seed.Key)
	}
	e := l.entries[id]
	f := Finding{ID: id, Family: family, Seed: seed, Locations: seed.Locations, Status: e.Status, Ruling: e.Ruling, known: e.Ruling}
	if e.covers(seed) {
		f.Status = Accepted
	}
	return f
}

// HasMark reports whether the entry's seed had the mark.
func (e *Entry) HasMark(mark string) bool {
	return slices.Contains(e.Marks, digests([]string{mark})[0])
}

func (e *Entry) isOpenVerdict() bool { return e.Status == Open && e.Ruling != nil }
