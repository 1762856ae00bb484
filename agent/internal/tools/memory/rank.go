package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"audit/internal/llm"
)

const (
	fusionK = 60 // of reciprocal rank fusion
	seeds   = 3  // the most relevant concepts, from which links are followed
	maxHops = 2
)

// terms returns the distinct words of a text. Chinese and Japanese, having no spaces, give pairs of characters.
func terms(text string) []string {
	const common = " the and for with that this from are was not you but can has have what how why when does into its "
	var all []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }) {
			if len(word) > 2 && !strings.Contains(common, " "+word+" ") {
				all = append(all, strings.TrimSuffix(word, "s"))
			}
			continue
		}
		for runes := []rune(word); len(runes) > 1; runes = runes[1:] {
			all = append(all, string(runes[:2]))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// relevance scores each concept by the inverse document frequencies of the query's terms in it.
func relevance(all []concept, query string) []float64 {
	holders := map[string][]int{}
	for i, c := range all {
		for _, term := range terms(c.name + " " + c.body) {
			holders[term] = append(holders[term], i)
		}
	}
	scores := make([]float64, len(all))
	for _, term := range terms(query) {
		for _, i := range holders[term] {
			scores[i] += math.Log(1 + float64(len(all))/float64(len(holders[term])))
		}
	}
	return scores
}

// proximity scores each concept by how few links, in either direction, part it from the given ones.
func proximity(all []concept, from []int) []float64 {
	named := map[string]int{}
	for i, c := range all {
		named[c.name] = i
	}
	neighbours := make([][]int, len(all))
	for i, c := range all {
		for _, name := range c.links() {
			if j, ok := named[name]; ok {
				neighbours[i], neighbours[j] = append(neighbours[i], j), append(neighbours[j], i)
			}
		}
	}
	scores := make([]float64, len(all))
	for hops := range maxHops + 1 {
		var next []int
		for _, i := range from {
			if scores[i] == 0 {
				scores[i], next = 1/float64(1+hops), append(next, neighbours[i]...)
			}
		}
		from = next
	}
	return scores
}

// ranked returns the indices of the scores above zero, best first.
func ranked(scores []float64) (order []int) {
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	return order
}

// fuse is reciprocal rank fusion. Equal scores share a rank, so that no name has an advantage.
func fuse(lists ...[]float64) []float64 {
	fused := make([]float64, len(lists[0]))
	for _, scores := range lists {
		rank, above := 0, 0.0
		for place, i := range ranked(scores) {
			if scores[i] != above {
				rank, above = place+1, scores[i]
			}
			fused[i] += 1 / float64(fusionK+rank)
		}
	}
	return fused
}

// search returns the concepts that bear on the query, best first.
func search(all []concept, query string) (found []concept) {
	relevant := relevance(all, query)
	best := ranked(relevant)
	for _, i := range ranked(fuse(relevant, proximity(all, best[:min(len(best), seeds)]))) {
		found = append(found, all[i])
	}
	return found
}

// recall returns what fits the budget of tokens: all that is pinned, then the failures that
// bear on the query, then the rest that does. It names the pinned ones that did not fit.
func recall(all []concept, query string, budget int) (chosen []concept, crowded []string) {
	pinned := slices.DeleteFunc(slices.Clone(all), func(c concept) bool { return !c.Pinned })
	found := search(all, query)
	failures := slices.DeleteFunc(slices.Clone(found), func(c concept) bool { return c.Pinned || c.Kind != failure })
	rest := slices.DeleteFunc(found, func(c concept) bool { return c.Pinned || c.Kind == failure })
	for _, c := range slices.Concat(pinned, failures, rest) {
		if cost := llm.Tokens(c.String()); cost <= budget {
			chosen, budget = append(chosen, c), budget-cost
		} else if c.Pinned {
			crowded = append(crowded, c.name)
		}
	}
	return chosen, crowded
}
