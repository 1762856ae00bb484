package claim

import (
	"slices"
	"strings"
)

// Names is many candidates for [Nearest], indexed for many searches. It is immutable.
type Names struct {
	all    []string
	byPart map[string][]string
}

// NewNames indexes the candidates.
func NewNames(candidates []string) *Names {
	n := &Names{all: candidates, byPart: map[string][]string{}}
	for _, candidate := range candidates {
		for _, part := range partsOf(Words(candidate)) {
			n.byPart[part] = append(n.byPart[part], candidate)
		}
	}
	return n
}

// Around returns some of the candidates, among which [Nearest] finds what it would among all.
func (n *Names) Around(name string) []string {
	const shortest = 5 // one edit can change both ends of a shorter name
	words := Words(name)
	if len(strings.Join(words, "")) < shortest {
		return slices.Clone(n.all)
	}
	var found []string
	for _, part := range partsOf(words) {
		found = append(found, n.byPart[part]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// partsOf returns the words, the start and the end of a name. Two names that are alike share one of these.
func partsOf(words []string) []string {
	const edge = 2 // letters
	letters := strings.Join(words, "")
	return append(words, "^"+letters[:min(edge, len(letters))], letters[max(0, len(letters)-edge):]+"$")
}
