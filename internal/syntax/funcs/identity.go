package funcs

import (
	"slices"
	"sync"

	"audit/internal/syntax/lex"
)

// Identity is what a function's own tokens say of which function it is. Layout,
// comments and its signature play no part. Ledgers store what is made from it.
type Identity struct {
	Outline  uint64   // a hash that is also blind to all names
	Features []uint32 // hashes of its runs of tokens, which may repeat; some see names and some do not
}

// The lengths of the runs. Without names it takes more tokens to tell one function from another.
const (
	namedRun = 3
	blindRun = 8
)

const hashPrime = 1099511628211

// identify reads the tokens of the spans, which are a function's own, and also returns its [Function.Shape].
func (s source) identify(own []span, body int) (id Identity, shape uint64) {
	h, _ := runHashers.Get().(*runHasher)
	defer runHashers.Put(h)
	h.named, h.blind = h.named[:0], h.blind[:0]
	for _, part := range own {
		for _, t := range s.tokens[min(max(part.from, body), part.to):part.to] {
			if isLayout(t) {
				continue
			}
			var text uint64
			text, shape = hashToken(t.Text(s.src), shape)
			h.named = append(h.named, text)
			if t.Kind == lex.Ident {
				text = 1
			}
			h.blind = append(h.blind, text)
			id.Outline = (id.Outline ^ text) * hashPrime
		}
	}
	id.Features = h.features()
	return id, shape
}

// isLayout reports whether formatters add and drop the mark.
func isLayout(t lex.Token) bool {
	return t.Code == ',' || t.Code == ';' || t.Code == '(' || t.Code == ')'
}

// hashToken returns a token's own hash, and the shape with the token added. Both pass over
// quotes, which formatters change, and the first also over the spaces at which they wrap markup.
func hashToken(text []byte, shape uint64) (own, longerShape uint64) {
	for _, c := range text {
		if c == '"' || c == '\'' {
			continue
		}
		shape = (shape ^ uint64(c)) * hashPrime
		if c > ' ' {
			own = (own ^ uint64(c)) * hashPrime
		}
	}
	return own, shape
}

// runHasher holds the buffers for one function.
type runHasher struct {
	named, blind []uint64 // the hashes of its tokens
	runs         []uint32
	// recent catches most repeats by the low bits of their hashes, at a fraction of the cost of sorting.
	recent [1 << 12]uint32
}

var runHashers = sync.Pool{New: func() any { return new(runHasher) }}

func (h *runHasher) features() []uint32 {
	clear(h.recent[:])
	h.runs = h.runs[:0]
	for t := h.named; len(t) >= namedRun; t = t[1:] {
		h.add(extend(extend(extend(0, t[0]), t[1]), t[2]))
	}
	for t := h.blind; len(t) >= blindRun; t = t[1:] {
		half := extend(extend(extend(extend(0, t[0]), t[1]), t[2]), t[3])
		h.add(extend(extend(extend(extend(half, t[4]), t[5]), t[6]), t[7]))
	}
	return slices.Clone(h.runs)
}

// extend adds a token to the hash of a run.
func extend(run, token uint64) uint64 {
	run = (run ^ token) * hashPrime
	return run ^ run>>29
}

func (h *runHasher) add(run uint64) {
	hash := uint32(run >> 32)
	slot := &h.recent[hash%uint32(len(h.recent))]
	h.runs = append(h.runs, hash)
	// A repeat is taken back, which needs no branch. An empty slot holds zero too.
	length := len(h.runs)
	if *slot == hash && hash != 0 {
		length--
	}
	h.runs, *slot = h.runs[:length], hash
}
