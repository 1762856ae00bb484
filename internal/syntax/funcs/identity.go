package funcs

import (
	"slices"

	"audit/internal/syntax/lex"
)

// Identity is what a function's own tokens say of which function it is. Layout,
// comments and its signature play no part. Ledgers store what is made from it.
type Identity struct {
	Outline  uint64   // a hash that is also blind to all names
	Features []uint32 // hashes of its runs of tokens, sorted; some see names and some do not
}

// The lengths of the runs. Without names it takes more tokens to tell one function from another.
const (
	namedRun = 3
	blindRun = 8
)

const hashPrime = 1099511628211

// identify reads the tokens of the spans, which are a function's own.
func (s source) identify(own []span, body int) Identity {
	var id Identity
	var named, blind []uint64
	for _, part := range own {
		for _, t := range s.tokens[min(max(part.from, body), part.to):part.to] {
			if isLayout(t) {
				continue
			}
			text := hashToken(t.Text(s.src))
			named = append(named, text)
			if t.Kind == lex.Ident {
				text = 1
			}
			blind = append(blind, text)
			id.Outline = (id.Outline ^ text) * hashPrime
		}
	}
	id.Features = slices.Concat(hashRuns(named, namedRun), hashRuns(blind, blindRun))
	slices.Sort(id.Features)
	id.Features = slices.Compact(id.Features)
	return id
}

// isLayout reports whether formatters add and drop the mark.
func isLayout(t lex.Token) bool {
	return t.Code == ',' || t.Code == ';' || t.Code == '(' || t.Code == ')'
}

// hashToken passes over quotes, which formatters change, and the spaces at which they wrap markup.
func hashToken(text []byte) (h uint64) {
	for _, c := range text {
		if c != '"' && c != '\'' && c > ' ' {
			h = (h ^ uint64(c)) * hashPrime
		}
	}
	return h
}

func hashRuns(tokens []uint64, length int) []uint32 {
	var hashes []uint32
	for end := length; end <= len(tokens); end++ {
		var h uint64
		for _, token := range tokens[end-length : end] {
			h = (h ^ token) * hashPrime
			h ^= h >> 29
		}
		hashes = append(hashes, uint32(h>>32))
	}
	return hashes
}
