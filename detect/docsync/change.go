package docsync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/docmap"
)

// A change answers for what it does to a translation. Whoever edits an original cannot be
// asked to write each language, so what that leaves behind is one low finding.

// changedFiles lowers the findings for the pages that an original's coming or going leaves unpaired.
func changedFiles(change *detect.Change, missing []detect.Seed) []detect.Seed {
	for i := range missing {
		c, _ := missing[i].Case.(missingCase)
		if _, original := roles(c.pair); touches(change, original) {
			c.Severity = detect.Low
			missing[i].Case = c
		}
	}
	return missing
}

// history is the sections before a change. One that was left alone is known by its text.
type history map[version]sectionCase

type version struct {
	pair         docmap.Pair
	path, digest string
}

func historyOf(seeds []detect.Seed) history {
	h := history{}
	for _, seed := range seeds {
		if c, ok := seed.Case.(sectionCase); ok {
			for _, p := range c.passages() {
				h[version{c.pair, p.path(), p.Digest}] = c
			}
		}
	}
	return h
}

// earlier returns the section that the passage stood in, if its text is as it was.
func (h history) earlier(c sectionCase, p *passage) (sectionCase, bool) {
	if p == nil {
		return sectionCase{}, false
	}
	was, ok := h[version{c.pair, p.path(), p.Digest}]
	return was, ok
}

// changedSections returns the seeds of the tree after a change.
func changedSections(change *detect.Change, sections []sectionCase) []detect.Seed {
	before := historyOf(change.Seeds)
	var seeds []detect.Seed
	var behind []sectionCase
	for _, c := range sections {
		translation, original := c.roles()
		was, sameTranslation := before.earlier(c, translation)
		wasOriginal, sameOriginal := before.earlier(c, original)
		translationPath, originalPath := roles(c.pair)
		switch {
		case !sameTranslation && (translation != nil || sameOriginal && touches(change, translationPath)):
			c.lags = !c.contradicts() && !c.drops(wasOriginal, sameOriginal)
			seeds = append(seeds, c.seed())
			if sameOriginal && c.state == nil && c.isReworded(wasOriginal) {
				seeds = append(seeds, editSeed(translation, original, c))
			}
		case !sameOriginal && touches(change, originalPath):
			if len(c.differences) == 0 {
				seeds = append(seeds, c.seed()) // for a model
			}
			if c.state == nil && c.fallsBehind(was, sameTranslation) {
				behind = append(behind, c)
			}
		}
	}
	return append(seeds, originalSeeds(behind)...)
}

// contradicts reports whether the translation says something that the original does not.
func (c sectionCase) contradicts() bool {
	translation, _ := c.roles()
	return slices.ContainsFunc(c.differences, func(d difference) bool {
		return d.counts() && (d.only == translation || d.only == nil && d.kind != kindRowCount)
	})
}

// drops reports whether the change took from the translation something that it now lacks.
func (c sectionCase) drops(was sectionCase, sameOriginal bool) bool {
	if !sameOriginal {
		return false
	}
	had, _ := was.roles()
	if had == nil {
		return false
	}
	return len(c.passages()) == 1 || slices.ContainsFunc(c.items(), func(item string) bool { return mentions(had.words(), item) })
}

// isReworded reports whether an edit to one side neither shows as a difference nor mends one.
func (c sectionCase) isReworded(was sectionCase) bool {
	if len(c.passages()) < 2 || len(was.passages()) < 2 {
		return false
	}
	caughtUp := was.left.Shape != was.right.Shape && c.left.Shape == c.right.Shape
	return !caughtUp && slices.Equal(c.parts(), was.parts())
}

// fallsBehind reports whether an edit to the original leaves the translation with something to do.
func (c sectionCase) fallsBehind(was sectionCase, known bool) bool {
	if !known {
		return len(c.differences) > 0
	}
	return c.isReworded(was) || slices.ContainsFunc(c.parts(), func(part string) bool { return !slices.Contains(was.parts(), part) })
}

// originalSeeds returns one seed for each edited section of an original, whatever the number of its translations.
func originalSeeds(behind []sectionCase) []detect.Seed {
	type place struct {
		path string
		line int
	}
	var order []place
	groups := map[place][]sectionCase{}
	for _, c := range behind {
		_, originalPath := roles(c.pair)
		at := place{path: originalPath} // the sections that it removed are one finding
		if _, original := c.roles(); original != nil {
			at.line = original.Line
		}
		if groups[at] == nil {
			order = append(order, at)
		}
		groups[at] = append(groups[at], c)
	}
	return mapped(order, func(at place) detect.Seed { return originalSeed(groups[at]) })
}

func originalSeed(group []sectionCase) detect.Seed {
	first := group[0]
	_, original := first.roles()
	_, originalPath := roles(first.pair)
	var stale []*passage
	var paths []string
	for _, c := range group {
		translation, _ := c.roles()
		if translation != nil {
			stale = append(stale, translation)
		}
		if translationPath, _ := roles(c.pair); !slices.Contains(paths, translationPath) {
			paths = append(paths, translationPath)
		}
	}
	v := editVerdict(originalPath == first.pair.Left, paths)
	at := detect.Location{Path: originalPath, StartLine: 1, EndLine: 1}
	if original == nil {
		v.Summary = fmt.Sprintf("Section %q was removed from %s but not from %s", first.title(), originalPath, listLocales(paths))
	} else {
		at = original.location()
		v.Summary = fmt.Sprintf("Section %q was edited in %s but not in %s", cmp.Or(original.Title, first.title()), originalPath, listLocales(paths))
		v.Evidence = []string{at.String() + " changed"}
	}
	for _, p := range stale {
		v.Evidence = append(v.Evidence, p.location().String()+" did not")
	}
	for _, d := range first.differences {
		v.Evidence = append(v.Evidence, d.text)
	}
	key := first.key("edit")
	if len(paths) > 1 {
		key = strings.Join([]string{"edit", originalPath, at.Symbol}, "\n")
	}
	return detect.Seed{Key: key, Review: detect.Proved, Case: v, Locations: append([]detect.Location{at}, mapped(stale, (*passage).location)...)}
}

// listLocales names one translation by its path, and several by their locales.
func listLocales(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return strings.Join(mapped(paths, func(name string) string { return cmp.Or(localeOf(name), name) }), ", ")
}

func editVerdict(editedLeft bool, stale []string) settled {
	v := settled{
		Category: rightOnly, Rule: oneSidedEdit.Name, Actionable: true, Severity: oneSidedEdit.Severity,
		Rationale: "An edit to one language is lost on the readers of the others, unless it only changed the wording.",
		Proposal:  fmt.Sprintf("If the meaning changed, make the same edit in %s.", strings.Join(stale, ", ")),
	}
	if editedLeft {
		v.Category = leftOnly
	}
	return v
}

// editSeed is for an edit to a translation alone.
func editSeed(edited, stale *passage, c sectionCase) detect.Seed {
	v := editVerdict(edited == c.left, []string{stale.path()})
	v.Summary = fmt.Sprintf("Section %q was edited in %s but not in %s", cmp.Or(edited.Title, c.title()), edited.path(), stale.path())
	v.Evidence = []string{edited.location().String() + " changed", stale.location().String() + " did not"}
	return detect.Seed{
		Key: c.key("edit"), Review: detect.Proved, Case: v,
		Locations: []detect.Location{edited.location(), stale.location()},
	}
}
