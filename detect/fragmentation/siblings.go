package fragmentation

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"audit/detect/index"
	"audit/internal/lang/imports"
	"audit/internal/syntax"
)

// catalogue is how many data files in one folder show that each is meant to be looked up by name.
const catalogue = 12

// keepSiblings gives a reason to those of a consumer's satellites that are
// alternatives to each other, or follow the habit of their folder.
func (g *graph) keepSiblings(consumer *index.File, satellites map[*index.File]string) {
	choices := setOf(summary.Of(consumer).Choices.List())
	likenesses := map[*index.File][]string{}
	count := map[string]int{}
	larger := map[string]int{} // by series
	data := map[string]int{}   // by folder
	for _, f := range g.linksOf(consumer).uses {
		likenesses[f] = g.likenesses(f, consumer, choices)
		for likeness := range setOf(likenesses[f]) {
			count[likeness]++
		}
		if !g.isTiny(f) {
			larger[seriesOf(f)]++
		}
		if isData(f) {
			data[dirOf(f)]++
		}
	}
	for f, reason := range satellites {
		switch {
		case reason != "":
		case inRoleFolder(f, consumer), larger[seriesOf(f)] >= g.limitsAt(consumer).several,
			slices.ContainsFunc(likenesses[f], func(l string) bool { return count[l] > 1 }):
			satellites[f] = sibling
		case isData(f) && data[dirOf(f)] >= catalogue:
			satellites[f] = catalogued
		case g.keepsOnePerFile(dirOf(f)):
			satellites[f] = onePerFile
		}
	}
	g.keepParts(consumer, satellites)
}

// keepParts spares the tiny satellites in a folder where at least as many others of
// the consumer's stay as ideas of their own. The layout is then one part to a file, as with
// a router's handlers, and to merge those that happen to be short would only break it.
func (g *graph) keepParts(consumer *index.File, satellites map[*index.File]string) {
	staying, merging := map[string]int{}, map[string]int{} // by folder
	for f, reason := range satellites {
		switch reason {
		case "":
			merging[dirOf(f)]++
		case substantial, sibling, testedApart:
			staying[dirOf(f)]++
		}
	}
	for f, reason := range satellites {
		if reason == "" && staying[dirOf(f)] >= max(merging[dirOf(f)], g.limitsAt(consumer).several) {
			satellites[f] = onePerPart
		}
	}
}

func isData(f *index.File) bool { return summary.Of(f).Traits&imports.Behaviour == 0 }

// seriesOf is the same for files such as reportErrors.ts and reportProgress.ts.
func seriesOf(f *index.File) string {
	if words := wordsIn(stemOf(f)); len(words) > 1 {
		return path.Join(dirOf(f), words[0])
	}
	return f.Path
}

// likenesses lists what f would share with another implementation of the same thing.
func (g *graph) likenesses(f, consumer *index.File, choices map[string]bool) (likenesses []string) {
	s := summary.Of(f)
	for _, base := range s.Bases {
		likenesses = append(likenesses, "extends "+base)
	}
	for _, name := range s.Declares {
		if name != "default" {
			likenesses = append(likenesses, "declares "+name)
		}
	}
	if words := wordsIn(nameOf(f)); len(words) > 1 {
		if last := words[len(words)-1]; isRole(last) && !slices.Contains(wordsIn(nameOf(consumer)), last) {
			likenesses = append(likenesses, "is a "+last)
		}
		if among(" cmd command handle handler plugin route ", words[0]) {
			likenesses = append(likenesses, "is a "+words[0])
		}
	}
	if slices.ContainsFunc(g.node(f).names[consumer], func(name string) bool { return choices[name] }) && !isConstants(f) {
		likenesses = append(likenesses, "is a choice")
	}
	return likenesses
}

// isConstants reports whether f declares only names such as MAX_SIZE, which are
// passed around without being alternatives.
func isConstants(f *index.File) bool {
	names := summary.Of(f).Declares
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.ContainsFunc(name, unicode.IsLower) })
}

// inRoleFolder reports whether f is filed under commands/, routes/ or the like,
// and its consumer is outside that folder or is the index of them all.
func inRoleFolder(f, consumer *index.File) bool {
	dir := dirOf(f)
	if isIndex(f) || f.Language == syntax.Go && dir != dirOf(consumer) {
		dir = path.Dir(dir)
	}
	words := wordsIn(path.Base(dir))
	if len(words) == 0 || !isRole(words[len(words)-1]) {
		return false
	}
	return dir != dirOf(consumer) || isIndex(consumer) && strings.HasSuffix(dir, "s")
}

// keepsOnePerFile reports whether a folder is full of tiny files that several
// others use. Merging a few of them would only make it inconsistent.
func (g *graph) keepsOnePerFile(dir string) bool {
	if keeps, known := g.habits[dir]; known {
		return keeps
	}
	const habit = 5
	shared := 0
	for _, f := range g.folder(dir) {
		if summary.Of(f).Body > 0 && g.isTiny(f) && !g.isTest(f) {
			if only, _ := g.consumerOf(f); only == nil && len(g.usersOf(f)) > 1 {
				shared++
			}
		}
	}
	g.habits[dir] = shared >= habit && 4*shared >= len(g.folder(dir))
	return g.habits[dir]
}
