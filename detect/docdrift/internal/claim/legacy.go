package claim

import (
	"context"
	"sync"

	"audit/detect"
	"audit/detect/index"
)

// Check proves claims of one sort false, for all pages at once.
type Check func(context.Context, *Input) (Result, error)

// Input is what a [Check] examines.
type Input struct {
	Index   *index.Index
	Pages   []*Page
	Changed []string
	Trees   [2]*index.Index
	Slugs   string
}

// Result is what a [Check] found.
type Result struct {
	Faults   []Fault
	Warnings []string
}

// Legacy runs a [Check] as one rule.
func Legacy(name string, check Check) *Rule {
	rule := &Rule{Rule: detect.Rule{Name: name, Severity: detect.High, Summary: name}}
	rule.run = func(page *Page) []Judged {
		results := Shared(page.Repository, func(*Repository) *sync.Map { return new(sync.Map) })
		stored, _ := results.LoadOrStore(name, sync.OnceValue(func() Result {
			result, _ := check(page.Context, &Input{Index: page.Index, Pages: page.Pages, Slugs: page.Slugs})
			for _, warning := range result.Warnings {
				page.Warn(warning)
			}
			return result
		}))
		get, _ := stored.(func() Result)
		var judged []Judged
		for _, f := range get().Faults {
			if f.Category != MissingSymbol && f.Category != StaleExample {
				f.Severity = detect.Medium
			}
			if f.Page == page {
				judged = append(judged, Judged{Claim: Claim{Line: f.Line, Text: f.Old}, Ruling: False(f), Page: page, Rule: rule})
			}
		}
		return judged
	}
	return rule
}
