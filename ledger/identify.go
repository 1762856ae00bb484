package ledger

import (
	"cmp"
	"slices"
	"strconv"

	"audit/detect"
)

// markLength keeps entries short. Marks are compared only among one family's leftovers.
const markLength = 10

// The likeness of content at which a finding takes over an entry. The less else
// the two have in common, the more it takes.
const (
	likenessInPlace   = 0.2 // above what unrelated code shares by idiom
	likenessNearby    = 0.5 // in the same file, or under the same name
	likenessElsewhere = 0.7
)

// Identify makes a finding of each of a family's seeds, with its id and any
// stored status and ruling, but no verdict yet.
//
// Seeds are matched to entries as a multiset: first by key, and then by marks and
// by likeness. Only an entry for which inScope holds can be matched without its
// key, since any other may still stand where it was.
func (l *Ledger) Identify(family string, seeds []detect.Seed, inScope func(*Entry) bool) []Finding {
	m := l.match(family, seeds, inScope)
	findings := make([]Finding, len(seeds))
	ids := idMaker{family: family, ledger: l, next: make(map[string]int, len(seeds))}
	for i, s := range m.seeds {
		f := &findings[i]
		f.Family, f.Seed, f.Locations, f.Metrics = family, s.Seed, s.Locations, s.Metrics
		if e := s.entry; e != nil {
			f.ID, f.Ruling, f.known = e.ID, e.Ruling, e.Ruling
			if e.covers(s.Seed) {
				f.Status = Accepted
			} else if e.Status != Accepted {
				f.Status = e.Status
			}
		} else {
			f.ID = ids.fresh(s.key)
		}
	}
	for i, e := range m.splitVersion1() {
		findings[i].Status, findings[i].splitFrom = Accepted, e
	}
	return findings
}

func (l *Ledger) match(family string, seeds []detect.Seed, inScope func(*Entry) bool) *matcher {
	m := &matcher{seeds: make([]candidate, len(seeds)), taken: map[*Entry]bool{}}
	for _, e := range l.Entries() {
		if e.Family() == family {
			m.free = append(m.free, &e)
		}
	}
	for i := range seeds {
		m.seeds[i] = candidate{Seed: &seeds[i], identity: identity{key: detect.Digest(seeds[i].Key)}}
		if len(m.free) > 0 {
			m.seeds[i].marks = digests(seeds[i].Marks)
		}
	}
	// A live entry has the first claim.
	slices.SortStableFunc(m.free, func(a, b *Entry) int { return a.retired() - b.retired() })
	m.pair(func(id identity) []string { return prefixed(id.key, id.marks) }, anyContent)
	m.pairAlike(func(s *candidate, e *Entry) bool { return s.key == e.KeyDigest() }, likenessNeeded)
	m.pair(byKey, func(s *candidate, e *Entry) bool { return s.Sketch == "" || e.Sketch == "" })

	// A resolved entry returns elsewhere only for the sake of its decision, as when
	// a run fell between a cut and a paste.
	m.free = slices.DeleteFunc(m.free, func(e *Entry) bool {
		if e.Status == Resolved {
			return !e.decided()
		}
		return !inScope(e)
	})
	m.pair(func(id identity) []string { return id.marks }, anyContent)
	m.pairAlike(anyContent, likenessNeeded)
	m.pairVersion1()
	return m
}

func (e *Entry) retired() int {
	if e.Status == Resolved {
		return 1
	}
	return 0
}

func digests(texts []string) []string {
	var short []string
	for _, text := range texts {
		short = append(short, detect.Digest(text)[:markLength])
	}
	return short
}

func prefixed(prefix string, marks []string) []string {
	joined := make([]string, len(marks))
	for i, mark := range marks {
		joined[i] = prefix + mark
	}
	return joined
}

type identity struct {
	key   string
	marks []string
}

func byKey(id identity) []string { return []string{id.key} }

// candidate is a seed in search of its entry.
type candidate struct {
	*detect.Seed
	identity
	entry *Entry
}

func anyContent(*candidate, *Entry) bool { return true }

type matcher struct {
	seeds []candidate
	free  []*Entry
	taken map[*Entry]bool
}

func (m *matcher) assign(s *candidate, e *Entry) { s.entry, m.taken[e] = e, true }

func (m *matcher) dropTaken() {
	m.free = slices.DeleteFunc(m.free, func(e *Entry) bool { return m.taken[e] })
}

// pair matches seeds to the free entries with which they share a name. Every
// seed tries its first name before any tries its second.
func (m *matcher) pair(names func(identity) []string, fits func(*candidate, *Entry) bool) {
	if len(m.free) == 0 {
		return
	}
	offers := map[string][]*Entry{}
	for _, e := range m.free {
		for _, name := range names(identity{e.KeyDigest(), e.Marks}) {
			offers[name] = append(offers[name], e)
		}
	}
	wanted, rounds := make([][]string, len(m.seeds)), 0
	for i := range m.seeds {
		wanted[i] = names(m.seeds[i].identity)
		rounds = max(rounds, len(wanted[i]))
	}
	for round := range rounds {
		for i := range m.seeds {
			if s := &m.seeds[i]; s.entry == nil && round < len(wanted[i]) {
				name := wanted[i][round]
				offers[name] = m.takeFirst(s, offers[name], fits)
			}
		}
	}
	m.dropTaken()
}

// takeFirst gives the seed the first offer that fits, and returns those that may still be free.
func (m *matcher) takeFirst(s *candidate, offers []*Entry, fits func(*candidate, *Entry) bool) []*Entry {
	for len(offers) > 0 && m.taken[offers[0]] {
		offers = offers[1:]
	}
	if i := slices.IndexFunc(offers, func(e *Entry) bool { return !m.taken[e] && fits(s, e) }); i >= 0 {
		m.assign(s, offers[i])
	}
	return offers
}

// pairAlike matches seeds to the free entries that their sketches resemble, the closest first.
func (m *matcher) pairAlike(eligible func(*candidate, *Entry) bool, needed func(*candidate, *Entry) float64) {
	type offer struct {
		seed     *candidate
		entry    *Entry
		likeness float64
	}
	var offers []offer
	for i := range m.seeds {
		s := &m.seeds[i]
		if s.entry != nil || s.Sketch == "" {
			continue
		}
		for _, e := range m.free {
			if !eligible(s, e) {
				continue
			}
			if likeness := e.likeness(s.Sketch); likeness >= likenessInPlace && likeness >= needed(s, e) {
				offers = append(offers, offer{s, e, likeness})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, o := range offers {
		if o.seed.entry == nil && !m.taken[o.entry] {
			m.assign(o.seed, o.entry)
		}
	}
	m.dropTaken()
}

// likeness compares with what was accepted too, so that a series of edits can be undone at once.
func (e *Entry) likeness(sketch detect.Sketch) float64 {
	likeness := sketch.Likeness(e.Sketch)
	if e.Accepted != nil {
		likeness = max(likeness, sketch.Likeness(e.Accepted.Sketch))
	}
	return likeness
}

func likenessNeeded(s *candidate, e *Entry) float64 {
	places := placesOf(s.Locations)
	if s.key == e.KeyDigest() || containsPlaces(places, e.Places) || containsPlaces(e.Places, places) {
		return likenessInPlace
	}
	for _, at := range places {
		if slices.ContainsFunc(e.Places, func(p Place) bool { return p.Path == at.Path || p.Symbol != "" && p.Symbol == at.Symbol }) {
			return likenessNearby
		}
	}
	return likenessElsewhere
}

func containsPlaces(whole, part []Place) bool {
	return !slices.ContainsFunc(part, func(p Place) bool { return !slices.Contains(whole, p) })
}

func placesOf(locations []detect.Location) []Place {
	places := make([]Place, len(locations))
	for i, at := range locations {
		places[i] = Place{at.Path, at.Symbol}
	}
	return places
}

// idMaker gives new findings the ids that their keys imply, numbering equal keys
// and stepping over the ids that moved findings took with them.
type idMaker struct {
	family string
	ledger *Ledger
	next   map[string]int
}

func (m idMaker) fresh(key string) string {
	for {
		id := m.family + ":" + key
		if n := m.next[key]; n > 0 {
			id = m.family + ":" + detect.Digest(key, strconv.Itoa(n))
		}
		m.next[key]++
		if _, taken := m.ledger.entries[id]; !taken {
			return id
		}
	}
}
