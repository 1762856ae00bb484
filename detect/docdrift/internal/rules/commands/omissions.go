package commands

import (
	"cmp"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
)

func undocumentedFlagRule() *claim.Rule {
	return claim.NewRule(detect.Rule{
		Name: "undocumented-flag", Severity: detect.Low,
		Summary: "A table, list or quoted help text gives nearly all of a command's flags, and lacks one.",
		Doc: "The list has at least six flags that are declared together, and lacks at most three, and no more than " +
			"one for every six. A flag that is hidden or deprecated is no omission. Nor is one that the page names " +
			"elsewhere or, unless the list is a quoted help text, one that another page lists.",
	}, omittedFlags, judgeOmission)
}

// omittedFlag is a flag that a list should have. Its claim stands at the list's last entry.
type omittedFlag struct {
	claim.Claim
	flag flag
}

func omittedFlags(page *claim.Page) []omittedFlag {
	lists := map[list][]mention{}
	for _, m := range mentionsOf(page) {
		if subjectOf(page).owns[m.list] {
			lists[m.list] = append(lists[m.list], m)
		}
	}
	var omitted []omittedFlag
	for _, entries := range lists {
		for _, flags := range subjectOf(page).program.advertised() {
			omitted = append(omitted, omittedFrom(page, entries, flags)...)
		}
	}
	slices.SortFunc(omitted, func(a, b omittedFlag) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.flag.longName(), b.flag.longName()), cmp.Compare(a.flag.path, b.flag.path))
	})
	return omitted
}

// advertised returns the flags that the docs owe an entry, by the place where they are declared together.
func (p *program) advertised() map[set][]flag {
	groups := map[set][]flag{}
	for name, flags := range p.flags {
		for _, f := range flags {
			hidden := f.Hidden || slices.Contains(p.hidden, name) || name == "--help" || name == "--version"
			if name == f.longName() && isLong(name) && !hidden {
				s := set{f.Set.Name, f.path}
				groups[s] = append(groups[s], f)
			}
		}
	}
	return groups
}

// omittedFrom returns those of the flags that a list lacks, if it has nearly all of them.
func omittedFrom(page *claim.Page, entries []mention, flags []flag) []omittedFlag {
	var lacking []flag
	listed, last := 0, 0
	for _, f := range flags {
		at := slices.IndexFunc(entries, func(m mention) bool {
			return slices.ContainsFunc(f.Names, func(name string) bool { return product.Fold(name) == product.Fold(m.Text) })
		})
		if at < 0 {
			lacking = append(lacking, f)
			continue
		}
		listed, last = listed+1, max(last, at)
	}
	// A list of another command's flags may have many in common with these.
	if !product.NearlyAll(listed, len(lacking)) || entries[0].list != inItems && !most(2*listed, len(entries)) {
		return nil
	}
	isHelpText := isInExample(page, entries[last].Line)
	var omitted []omittedFlag
	for _, f := range lacking {
		if !pageNames(page, f) && (isHelpText || !usageOf(page.Repository).listed[f.longName()]) {
			omitted = append(omitted, omittedFlag{claim.Claim{Line: entries[last].Line, Text: f.longName()}, f})
		}
	}
	return omitted
}

// pageNames reports whether the page has the flag anywhere, as it is or negated.
func pageNames(page *claim.Page, f flag) bool {
	for text := range product.Texts(page.Document().Blocks) {
		for _, name := range f.Names {
			if isLong(name) && (len(source.Offsets(text.Text, name[1:])) > 0 || strings.Contains(text.Text, "[no-]"+bare(name))) {
				return true
			}
		}
	}
	return false
}

func judgeOmission(page *claim.Page, o omittedFlag) claim.Ruling {
	s := subjectOf(page)
	before := programBefore(page, s.name)
	added := before != nil && !before.declares(o.Text)
	owner := s.name
	if takers := s.program.takers[setAt(o.flag.Set, o.flag.path)]; len(takers) == 1 && !takers[0].Root && len(takers[0].Names) > 0 {
		owner = takers[0].Names[0]
	}
	return claim.False(product.Omission(owner, "flag", o.Text, o.flag.proof(), added))
}
