// Package docsync finds translations that are missing or out of step.
//
// It understands no human language. It reduces each document to what translation
// leaves alone (the outline, code, names, table cells, numbers and links), aligns
// the sections by that, and reports what then differs.
package docsync

import (
	"cmp"
	"context"
	"slices"

	"audit/detect"
	"audit/detect/index"
	"audit/detect/internal/passover"
	"audit/docmap"
	"audit/internal/parallel"
)

// Family is the doc-sync family.
var Family = detect.Family{
	Name:    "doc-sync",
	Summary: "Translations that are missing or out of step with their originals.",
	Rules:   []detect.Rule{missingPage, missingSection, missingDetail, wrongName, wrongValue, oneSidedEdit, modelJudged},
	Detect:  run,
}

// outcome is what came of one pair.
type outcome struct {
	pair       docmap.Pair
	examined   []string
	passedOver *detect.Reason
	state      *detect.Reason // why the translation is not expected to keep up
	missing    []detect.Seed
	sections   []sectionCase
}

func run(ctx context.Context, in *detect.Input) (result detect.Result, err error) {
	outcomes, err := parallel.Map(ctx, affected(in), func(pair docmap.Pair) outcome { return examine(in, pair) })
	if err != nil {
		return result, err
	}
	var sections []sectionCase
	passedOver := map[string]bool{}
	for _, o := range outcomes {
		result.Examined = append(result.Examined, o.examined...)
		result.Seeds = append(result.Seeds, o.missing...)
		sections = append(sections, o.sections...)
		for _, name := range o.examined {
			if o.passedOver != nil && !passedOver[name] {
				passedOver[name] = true
				result.PassedOver = append(result.PassedOver, detect.PassedOver{Path: name, Reason: o.passedOver})
			}
		}
	}
	if in.Change != nil && in.Change.Before != nil {
		result.Seeds = append(changedFiles(in.Change, result.Seeds), changedSections(in.Change, sections)...)
	} else {
		for _, c := range sections {
			// The run after a change looks for each section among those before it.
			if len(c.differences) > 0 || c.left.Digest != c.right.Digest && c.left.Shape+c.right.Shape != "" || in.Change != nil {
				result.Seeds = append(result.Seeds, c.seed())
			}
		}
	}
	result.Tables = tablesOf(outcomes)
	slices.Sort(result.Examined)
	result.Examined = slices.Compact(result.Examined)
	return result, nil
}

// affected returns the pairs whose findings a change can alter, or else all.
func affected(in *detect.Input) []docmap.Pair {
	if in.Change == nil {
		return in.DocMap.Pairs
	}
	changes := func(name string) bool {
		if f := in.Index.File(name); f != nil && in.Index.Follow(f) != nil && touches(in.Change, in.Index.Follow(f).Path) {
			return true
		}
		return touches(in.Change, name)
	}
	return slices.DeleteFunc(slices.Clone(in.DocMap.Pairs), func(pair docmap.Pair) bool { return !changes(pair.Left) && !changes(pair.Right) })
}

func touches(change *detect.Change, name string) bool {
	_, found := slices.BinarySearch(change.Paths, name)
	return found
}

func examine(in *detect.Input, pair docmap.Pair) outcome {
	x, o := in.Index, outcome{pair: pair}
	var files [2]*index.File
	for i, name := range []string{pair.Left, pair.Right} {
		f := x.File(name)
		if f == nil {
			continue
		}
		if files[i] = x.Follow(f); files[i] == nil {
			f.Text() // so that the report names it as skipped
			return o
		}
		// Whoever generates a page answers for it, unless the doc-map asks.
		if pair.Inferred && !x.Audits(files[i]) {
			return o
		}
		if pair.Inferred && o.passedOver == nil {
			o.passedOver = whyPassOver(x, files[i])
		}
	}
	left, right := files[0], files[1]
	if left == nil || right == nil {
		present := cmp.Or(left, right)
		o.examined, o.state = []string{present.Path}, untranslated
		if o.passedOver == nil && (!pair.Inferred || !isSignpost(present)) {
			o.missing = []detect.Seed{missingSeed(pair, present, left != nil)}
		}
		return o
	}
	l, r := openSide(left), openSide(right)
	if !left.Readable() || !right.Readable() {
		return o
	}
	o.examined = []string{left.Path, right.Path}
	if o.passedOver == nil {
		o.compare(in, l, r)
	}
	return o
}

// whyPassOver keeps posts and proposals, which may be old but should still be translated rightly.
func whyPassOver(x *index.Index, f *index.File) *detect.Reason {
	if reason := passover.Why(x, docmap.Doc{Path: f.Path}); reason != passover.DatedRecord {
		return reason
	}
	return nil
}

func (o *outcome) compare(in *detect.Input, left, right *side) {
	comparisons, aligned := comparePair(left, right)
	if o.pair.Inferred {
		o.state = stateOf(in, o.pair, left, right)
		if o.state == nil && !aligned {
			o.state = abridged
		}
	}
	isTranslated := !o.pair.Inferred || !lacksItsScript(left.file)
	for _, c := range comparisons {
		section := sectionCase{comparison: c, pair: o.pair, state: o.state}
		switch {
		case !isTranslated && len(c.differences) > 0:
			section.excuse = untranslated
		case o.pair.Inferred:
			section.excuse = weigher{c, in.Index, in.DocMap.Pairs, left, right, o.state}.weigh()
		}
		o.sections = append(o.sections, section)
	}
}

// isSignpost reports whether a page only points to another, and so needs no translation.
func isSignpost(f *index.File) bool {
	page := merge(sectionsFact.Of(f))
	return page.Shape == "p" && len(page.Links) > 0
}
