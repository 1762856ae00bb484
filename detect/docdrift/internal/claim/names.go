package claim

import (
	"slices"
	"strings"
)

// Names is many candidates for [Nearest], indexed for many searches. It is immutable.
type Names struct {
	byPart map[string][]string
}

// NewNames indexes the candidates.
func NewNames(candidates []string) *Names {
	n := &Names{byPart: map[string][]string{}}
	for _, candidate := range candidates {
		words := Words(candidate)
		for _, part := range slices.Concat(words, endsOf(words, 1), endsOf(words, 2)) {
			n.byPart[part] = append(n.byPart[part], candidate)
		}
	}
	return n
}

// Around returns some of the candidates, among which [Nearest] finds what it would among all.
func (n *Names) Around(name string) []string {
	const shortest = 5 // one edit can change the first two letters of a shorter name, and the last two
	words, length := Words(name), 2
	if len(strings.Join(words, "")) < shortest {
		length = 1
	}
	// Two names that are alike share a word, their start or their end.
	var found []string
	for _, part := range slices.Concat(words, endsOf(words, length)) {
		found = append(found, n.byPart[part]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func endsOf(words []string, length int) []string {
	letters := strings.Join(words, "")
	return []string{"^" + letters[:min(length, len(letters))], letters[max(0, len(letters)-length):] + "$"}
}
