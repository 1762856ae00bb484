package ledger

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/internal/pattern"
)

// Entries of version 1 have no metrics, rule or sketch, and may stay so for as long
// as no run sees their findings. This file reads what they do hold.

// fitsVersion1 reports whether a release that knows only version 1 can read the entry.
func (e *Entry) fitsVersion1() bool {
	return e.Rule == "" && e.Sketch == "" && e.Accepted == nil && e.Regressions == 0 &&
		len(e.Metrics)+len(e.Tolerance)+len(e.Parts) == 0
}

// excessPattern matches each excess that version 1 named in a function's summary,
// as in "nesting depth 9 (limit 4)" and "120 lines of code (limit 100)".
var excessPattern = pattern.Lazy(`(?:(\w+) (?:complexity|depth) )?(\d+)(?: (lines|parameters)[a-z ]*)? \(limit (\d+)\)`)

// version1Metrics recovers the metrics that an entry's score was made from.
func version1Metrics(e *Entry) map[string]int {
	switch e.Family() {
	case "clone":
		return map[string]int{"copies": len(e.Places)}
	case "complexity":
		return version1Complexity(e.Summary, e.Score)
	}
	return nil
}

// version1Complexity takes a score apart. It is the cognitive complexity plus the
// excess over each other limit, and the summary lists every excess.
func version1Complexity(summary string, score int) map[string]int {
	excesses := excessPattern().FindAllStringSubmatch(summary, -1)
	if excesses == nil {
		return nil // a model wrote the summary
	}
	metrics := map[string]int{}
	for _, match := range excesses {
		metric := strings.Replace(match[1]+match[3], "parameters", "params", 1)
		value, _ := strconv.Atoi(match[2])
		limit, _ := strconv.Atoi(match[4])
		metrics[metric] = value
		if metric == "lines" {
			score -= (value - limit) / 10
		} else {
			score -= value - limit
		}
	}
	if _, stated := metrics["cognitive"]; !stated {
		metrics["cognitive"] = score
	}
	return withoutLines(metrics)
}

// pairVersion1 gives the entries that have no sketch a last chance, among the seeds
// that stand in the same file or under the same name.
func (m *matcher) pairVersion1() {
	if len(m.free) == 0 {
		return
	}
	nearby := map[Place][]int{}
	for i := range m.seeds {
		if s := &m.seeds[i]; s.entry == nil && s.Review != detect.ModelOnly {
			at := s.Locations[0]
			nearby[Place{Path: at.Path}] = append(nearby[Place{Path: at.Path}], i)
			if at.Symbol != "" {
				nearby[Place{Symbol: at.Symbol}] = append(nearby[Place{Symbol: at.Symbol}], i)
			}
		}
	}
	for _, e := range m.free {
		if e.Rule != "" || e.Sketch != "" || !e.decided() {
			continue
		}
		at := e.Places[0]
		for _, i := range slices.Concat(nearby[Place{Path: at.Path}], nearby[Place{Symbol: at.Symbol}]) {
			if s := &m.seeds[i]; s.entry == nil && resemblesVersion1(e, s.Seed) {
				m.assign(s, e)
				break
			}
		}
	}
	m.dropTaken()
}

// splitVersion1 returns, by seed, the accepted clone of which it was a piece. Version 1 joined
// some runs of copies that are now several findings, and only one of those takes over the entry.
func (m *matcher) splitVersion1() map[int]*Entry {
	pieces := map[int]*Entry{}
	for i := range m.seeds {
		e := m.seeds[i].entry
		if e == nil || e.Family() != "clone" || !e.fitsVersion1() || e.Status != Accepted || e.Places[0].Symbol != "" {
			continue
		}
		seen := map[int]bool{i: true}
		for run := []int{i}; len(run) > 0; run = run[1:] {
			for j := range m.seeds {
				s := &m.seeds[j]
				if seen[j] || !adjoins(m.seeds[run[0]].Locations, s.Locations) {
					continue
				}
				seen[j], run = true, append(run, j)
				if s.entry == nil && s.Score < e.Score {
					pieces[j] = e
				}
			}
		}
	}
	return pieces
}

// adjoins reports whether each copy of one clone stands next to that of another.
func adjoins(a, b []detect.Location) bool {
	const widestGap = 12 // lines
	return slices.EqualFunc(a, b, func(x, y detect.Location) bool {
		return x.Path == y.Path && max(x.StartLine-y.EndLine, y.StartLine-x.EndLine) <= widestGap
	})
}

func resemblesVersion1(e *Entry, seed *detect.Seed) bool {
	switch e.Family() {
	case "clone":
		return slices.Equal(e.Places, placesOf(seed.Locations))
	case "complexity":
		return isSameFunction(e, seed)
	}
	summary, was, at := seed.Case.Judge().Summary, e.Places[0], seed.Locations[0]
	if summary == e.Summary {
		return true
	}
	// The rule now words the fault otherwise. A summary of version 1 opens with the owner.
	owner, _, _ := strings.Cut(e.Summary, " ")
	return was == Place{at.Path, at.Symbol} && e.Mentions(seed.Quote) && hasWord(summary+" "+seed.Quote, owner)
}

// isSameFunction goes by the measures, which are all that is known of the content.
func isSameFunction(e *Entry, seed *detect.Seed) bool {
	const cognitive = "cognitive"
	was, at := e.Places[0], seed.Locations[0]
	gain := seed.Metrics[cognitive] - e.state().Metrics[cognitive]
	switch {
	case was.Path == at.Path: // renamed, along with its callees or itself
		return gain == 0 && seed.Metrics[cognitive] > 0 || seed.Score == e.Score
	case path.Base(was.Path) == path.Base(at.Path): // its file moved, and it was edited
		return max(gain, -gain) <= seed.Tolerance[cognitive]
	}
	return gain == 0 && seed.Score == e.Score
}

// Mentions reports whether the entry's summary names what a page's text refers to:
// the last part of a link's target or of a qualified name.
func (e *Entry) Mentions(text string) bool {
	if end := strings.IndexAny(text, "(="); end > 0 {
		text = text[:end]
	}
	separators := "/#.: "
	if e.Category == "broken-link" {
		separators = "/#" // a file's extension says nothing
	}
	text = strings.TrimRight(text, separators)
	return hasWord(e.Summary, text[strings.LastIndexAny(text, separators)+1:])
}

// hasWord reports whether word stands in text, and not as part of a longer name.
func hasWord(text, word string) bool {
	inName := func(i int) bool {
		if i < 0 || i >= len(text) {
			return false
		}
		c := text[i]
		return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for start := 0; word != "" && start+len(word) <= len(text); start++ {
		if strings.HasPrefix(text[start:], word) && !inName(start-1) && !inName(start+len(word)) {
			return true
		}
	}
	return false
}
