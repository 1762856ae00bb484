package match

import (
	"cmp"
	"context"
	"math/bits"
	"runtime"
	"slices"

	"audit/detect/clone/internal/stmt"
	"audit/internal/parallel"
)

const (
	shardBits = 8
	// In a bucket of up to fewPlaces, every two are compared; in a larger one, only neighbours.
	fewPlaces = 8
	// Crowd is the size of a bucket that the user is told about.
	Crowd = 1000
)

// place is where a window stands.
type place struct {
	hash, before  uint32
	source, start int32
}

// shard deals the windows out by hash, keeping those that may have an equal.
// Each core takes a range of hashes, so none writes where another does.
func (c Corpus) shard(ctx context.Context) ([][]place, error) {
	total := 0
	for _, s := range c {
		total += len(s.windows)
	}
	d := dealer{c, 32 - max(shardBits, bits.Len(uint(total/4))), nil, make([][]place, 1<<shardBits)}
	d.seen = make([]struct{ once, twice uint64 }, 1<<(32-d.shift))
	cores := min(runtime.GOMAXPROCS(0), 8) // each reads all the windows
	return d.shards, parallel.Range(ctx, cores, func(i int) {
		d.deal(uint32(i<<shardBits/cores), uint32((i+1)<<shardBits/cores), total/2>>shardBits)
	})
}

type dealer struct {
	Corpus
	// Most windows are unique, and two bits for each value of a short hash show it.
	shift  int
	seen   []struct{ once, twice uint64 }
	shards [][]place
}

// deal fills the shards from first up to end, each of about the given size.
func (d dealer) deal(first, end uint32, size int) {
	var own []window
	for _, s := range d.Corpus {
		own = inShards(own, s, first, end)
		for _, at := range own {
			slot, bit := &d.seen[at.hash>>d.shift], uint64(1)<<(at.hash>>1&63)
			slot.twice |= slot.once & bit
			slot.once |= bit
		}
	}
	for n := first; n < end; n++ {
		d.shards[n] = make([]place, 0, size)
	}
	for i, s := range d.Corpus {
		own = inShards(own, s, first, end)
		for _, at := range own {
			if d.seen[at.hash>>d.shift].twice>>(at.hash>>1&63)&1 != 0 {
				n := at.hash >> (32 - shardBits)
				d.shards[n] = append(d.shards[n], place{at.hash, at.before, int32(i), at.start})
			}
		}
	}
}

// inShards returns the windows of the shards from first up to end, in the memory of buffer. Which
// those are cannot be predicted, so each is written, and then written over unless it is wanted.
func inShards(buffer []window, s *Source, first, end uint32) []window {
	buffer = slices.Grow(buffer[:0], len(s.windows))[:len(s.windows)]
	kept := 0
	for _, w := range s.windows {
		buffer[kept] = w
		if w.hash>>(32-shardBits)-first < end-first {
			kept++
		}
	}
	return buffer[:kept]
}

// seed is two places with an equal window, of which a comes first.
type seed struct{ a, b place }

type seeder struct {
	Corpus
	seeds   []seed
	crowded int
	ranked  []ranked
}

func (c Corpus) seeds(places []place) *seeder {
	const placesPerSeed = 2
	p := &seeder{Corpus: c, seeds: make([]seed, 0, len(places)/placesPerSeed)}
	// Sorting words is much quicker than sorting structs, and keeps the order of equals.
	order := make([]uint64, len(places))
	for i, at := range places {
		order[i] = uint64(at.hash)<<32 | uint64(i)
	}
	slices.Sort(order)
	var bucket []place
	for i, key := range order {
		if bucket = append(bucket, places[uint32(key)]); i+1 < len(order) && order[i+1]>>32 == key>>32 {
			continue
		}
		switch {
		case !slices.ContainsFunc(bucket[1:], func(at place) bool { return !at.follows(bucket[0]) }):
		case len(bucket) > fewPlaces:
			p.neighbours(bucket)
		default:
			p.everyTwo(bucket)
		}
		bucket = bucket[:0]
	}
	return p
}

func (p *seeder) everyTwo(bucket []place) {
	for i, a := range bucket {
		for j := i + 1; j < len(bucket); j++ {
			// Of three in a row, the first and the third would make a copy of double length.
			if j == i+1 || !p.inRow(a, bucket[i+1], bucket[j]) {
				p.try(a, bucket[j])
			}
		}
	}
}

// inRow reports whether the statements from a to b repeat from b on, and c is among the repeats.
func (p *seeder) inRow(a, b, c place) bool {
	period := b.start - a.start
	if a.source != c.source || (c.start-a.start)%period != 0 {
		return false
	}
	stmts := p.Corpus[a.source].Stmts
	for i := b.start; i < c.start; i++ {
		if stmts[i].Shape != stmts[i-period].Shape || stmts[i].Has(stmt.Wall) {
			return false
		}
	}
	return true
}

type ranked struct {
	context uint64
	index   int
}

// neighbours orders a large bucket by what follows each place, so that the most
// alike lie side by side.
func (p *seeder) neighbours(bucket []place) {
	if len(bucket) > Crowd {
		p.crowded++
	}
	p.ranked = p.ranked[:0]
	for i, at := range bucket {
		p.ranked = append(p.ranked, ranked{p.context(at), i})
	}
	slices.SortFunc(p.ranked, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.context, b.context), a.index-b.index) })
	for i := 1; i < len(bucket); i++ {
		a, b := p.ranked[i-1].index, p.ranked[i].index
		p.try(bucket[min(a, b)], bucket[max(a, b)])
	}
}

// context packs a few bits of each of the next statements, the nearest foremost,
// and last of all their names.
func (p *seeder) context(at place) uint64 {
	const reach, width = 12, 4
	stmts := p.Corpus[at.source].Stmts[at.start:]
	var shapes uint64
	var anchors uint32
	for i := 0; i < min(reach, len(stmts)) && (i == 0 || !stmts[i].Has(stmt.Wall)); i++ {
		shapes |= uint64(stmts[i].Shape>>(32-width)) << (64 - width*(i+1))
		anchors = stmt.Mix(anchors, stmts[i].Anchor)
	}
	return shapes | uint64(anchors>>16)
}

func (p *seeder) try(a, b place) {
	if !a.follows(b) && p.Corpus[a.source].Stmts[a.start].Shape == p.Corpus[b.source].Stmts[b.start].Shape {
		p.seeds = append(p.seeds, seed{a, b})
	}
}

// follows reports whether an earlier pair of windows has seeded the match of two places.
func (p place) follows(q place) bool { return p.before == q.before && p.before != 0 }
