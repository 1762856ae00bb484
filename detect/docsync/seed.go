package docsync

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audit/detect"
	"audit/detect/index"
	"audit/docmap"
)

// The categories.
const (
	missingFile  = "missing-file"
	leftOnly     = "left-only"
	rightOnly    = "right-only"
	inconsistent = "inconsistent"
	inStep       = "ok"
)

// maxEvidence bounds the lines of evidence in one finding.
const maxEvidence = 200

// settled is a case that rules decide outright.
type settled detect.Verdict

func (s settled) Judge() detect.Verdict { return detect.Verdict(s) }
func (settled) Brief() detect.Brief     { return detect.Brief{} }

// missingCase is a pair that lacks a file.
type missingCase struct {
	settled
	pair docmap.Pair
}

func missingSeed(pair docmap.Pair, f *index.File, hasLeft bool) detect.Seed {
	present, absent := pair.Right, pair.Left
	if hasLeft {
		present, absent = absent, present
	}
	v := settled{
		Category: missingFile, Rule: missingPage.Name, Actionable: true, Severity: missingPage.Severity,
		Summary:   fmt.Sprintf("%s has no counterpart %s", present, absent),
		Rationale: "The doc-map pairs these files, so readers of one language miss a whole page.",
		Proposal:  fmt.Sprintf("Write %s, or delete %s if the page is gone.", absent, present),
		Evidence:  []string{present + " exists", absent + " does not"},
	}
	if pair.Inferred {
		v.Actionable, v.Severity, v.Rationale = false, detect.Low, rationaleOf(untranslated)
	}
	return detect.Seed{
		Key:       strings.Join([]string{missingFile, pair.Left, pair.Right}, "\n"),
		Marks:     []string{missingFile + f.ID() + languageKey(present, absent)},
		Locations: []detect.Location{{Path: present, StartLine: 1, EndLine: 1}},
		Review:    detect.Proved,
		Case:      missingCase{v, pair},
	}
}

func rationaleOf(excuse *detect.Reason) string {
	return fmt.Sprintf("%s (%s)", excuse.Doc, excuse.Name)
}

// languageKey returns what tells the second path from the first. It stays the
// same when both files move, and differs between the translations of one page.
func languageKey(a, b string) string {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a + "\n" + b
}

// sectionCase is one section of a pair.
type sectionCase struct {
	*comparison
	pair   docmap.Pair
	state  *detect.Reason // the pair's
	excuse *detect.Reason // why none of its differences needs action
	lags   bool           // a change edited the translation, and only leaves it behind the original
}

// roles returns the section in the translation and in the original; one may be nil.
func (c sectionCase) roles() (translation, original *passage) {
	if name, _ := roles(c.pair); name == c.pair.Right {
		return c.right, c.left
	}
	return c.left, c.right
}

// faults returns the differences that the finding rests on. Of an excused section, those are the excused ones.
func (c sectionCase) faults() []difference {
	return slices.DeleteFunc(slices.Clone(c.differences), func(d difference) bool {
		return d.weight == hint || d.excuse != nil && c.excuse == nil
	})
}

// parts tells the faults apart, so that accepting one accepts no other.
func (c sectionCase) parts() []string {
	var parts []string
	for _, d := range c.faults() {
		side := "both"
		if d.only != nil {
			side = strconv.FormatBool(d.only == c.left)
		}
		if d.kind == kindSection {
			parts = append(parts, side)
		}
		for _, item := range d.items {
			parts = append(parts, strings.Join([]string{side, item, d.values[0], d.values[1]}, "\n"))
		}
	}
	return parts
}

func (c sectionCase) rule() detect.Rule {
	faults := c.faults()
	switch {
	case len(faults) == 0:
		return modelJudged
	case len(c.passages()) == 1:
		return missingSection
	case slices.ContainsFunc(faults, func(d difference) bool { return d.kind == kindValue }):
		return wrongValue
	case slices.ContainsFunc(faults, func(d difference) bool { return c.counterpart(&d) != nil && c.counterpart(&d).weight > hint }):
		return wrongName
	}
	return missingDetail
}

func (c sectionCase) passages() []*passage {
	return slices.DeleteFunc([]*passage{c.left, c.right}, func(p *passage) bool { return p == nil })
}

func (c sectionCase) title() string {
	return cmp.Or(c.passages()[0].Title, c.passages()[len(c.passages())-1].Title, "(top)")
}

// items returns what the finding rests on, without the hints.
func (c sectionCase) items() (items []string) {
	for _, d := range c.faults() {
		items = append(items, d.items...)
	}
	return items
}

func (c sectionCase) key(kind string) string {
	return strings.Join([]string{kind, c.pair.Left, c.pair.Right, c.title()}, "\n")
}

func (c sectionCase) seed() detect.Seed {
	seed := detect.Seed{Key: c.key("section"), Review: detect.ModelOnly, Case: c}
	language := languageKey(c.pair.Left, c.pair.Right)
	var digests, titles []string
	for _, p := range c.passages() {
		seed.Locations = append(seed.Locations, p.location())
		digests, titles = append(digests, p.Digest), append(titles, p.Title)
	}
	seed.Marks = []string{language + strings.Join(digests, "")}
	if len(c.differences) == 0 {
		return seed
	}
	seed.Review = detect.Proved
	seed.Parts = c.parts()
	for _, d := range c.faults() {
		seed.Score += max(1, len(d.items))
	}
	items := strings.Join(c.items(), " ")
	if p := c.passages()[0]; items == "" {
		items = p.Shape + strings.Join(features(*p.section), " ")
	}
	// The second survives a renamed heading, and the third a move.
	seed.Marks = append(seed.Marks, c.pair.Left+c.pair.Right+items, language+strings.Join(titles, "\n")+items)
	return seed
}

func (c sectionCase) category() string {
	category := inStep
	for _, d := range c.faults() {
		kind := rightOnly
		switch d.only {
		case nil:
			kind = inconsistent
		case c.left:
			kind = leftOnly
		}
		switch {
		case category == inStep:
			category = kind
		case category != kind:
			return inconsistent
		}
	}
	return category
}

// Judge implements [detect.Case].
func (c sectionCase) Judge() detect.Verdict {
	v := detect.Verdict{Category: c.category(), Rule: c.rule().Name, Severity: detect.Low}
	if v.Category == inStep {
		v.Summary = fmt.Sprintf("Section %q has the same code, names and numbers on both sides", c.title())
		return v
	}
	v.Actionable = c.excuse == nil
	isSure := slices.ContainsFunc(c.faults(), func(d difference) bool { return d.weight == major && !d.isWeak })
	if isSure && v.Actionable && !c.lags {
		v.Severity = detect.Medium
	}
	v.Rationale = "Translation leaves sections, code, names, numbers and links as they are, so one side has missed a change."
	if c.excuse != nil {
		v.Rationale = rationaleOf(c.excuse)
	}
	v.Summary, v.Proposal = c.describe(v.Category)
	for _, d := range c.differences[:min(len(c.differences), maxEvidence)] {
		v.Evidence = append(v.Evidence, d.text)
	}
	if rest := len(c.differences) - maxEvidence; rest > 0 {
		v.Evidence = append(v.Evidence, fmt.Sprintf("and %d more differences", rest))
	}
	return v
}

func (c sectionCase) describe(category string) (summary, proposal string) {
	have, lack := c.pair.Left, c.pair.Right
	if category == rightOnly {
		have, lack = lack, have
	}
	if len(c.passages()) == 1 {
		return fmt.Sprintf("Section %q is missing from %s", c.title(), lack),
			fmt.Sprintf("Translate the section into %s, or remove it from %s if it is obsolete.", lack, have)
	}
	const shown = 3
	items := c.items()
	list := strings.Join(mapped(items[:min(len(items), shown)], excerpt), ", ")
	if len(items) > shown {
		list += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	if category == inconsistent {
		return fmt.Sprintf("Section %q disagrees with %s on %s", c.title(), lack, list),
			"Check which side matches the code, and correct the other."
	}
	return fmt.Sprintf("Section %q of %s lacks %s", c.title(), lack, list),
		fmt.Sprintf("Add what is missing to %s, or remove it from %s if it is obsolete.", lack, have)
}

// Brief implements [detect.Case].
func (c sectionCase) Brief() detect.Brief {
	b := detect.Brief{
		Hash: detect.Digest(c.left.Digest, c.right.Digest),
		Exhibits: []detect.Exhibit{
			{Label: "left side", At: c.left.location(), Text: c.left.text()},
			{Label: "right side", At: c.right.location(), Text: c.right.text()},
		},
		Suspicion: 10,
	}
	if c.left.Shape != c.right.Shape {
		gap := len(c.left.Shape) - len(c.right.Shape)
		b.Suspicion = min(90, 40+10*max(gap, -gap))
	}
	return b
}
