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
	h.addRuns(h.named, namedRun)
	h.addRuns(h.blind, blindRun)
	return slices.Clone(h.runs)
}

func (h *runHasher) addRuns(tokens []uint64, length int) {
	for end := length; end <= len(tokens); end++ {
		var wide uint64
		for _, token := range tokens[end-length : end] {
			wide = (wide ^ token) * hashPrime
			wide ^= wide >> 29
		}
		hash := uint32(wide >> 32)
		slot := &h.recent[hash%uint32(len(h.recent))]
		if *slot != hash || hash == 0 { // which an empty slot holds too
			*slot = hash
			h.runs = append(h.runs, hash)
		}
	}
}
