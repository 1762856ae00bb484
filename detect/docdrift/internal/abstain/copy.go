package abstain

import (
	"path"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
)

// InCopies withdraws the false claims that hold on the page from which theirs was copied,
// as when a script puts the top README, with its relative links, into each package.
func InCopies(claims []claim.Judged) {
	type statement struct{ file, rule, text string }
	statementOf := func(j *claim.Judged) statement {
		return statement{strings.ToLower(path.Base(j.Page.Path)), j.Rule.Name, j.Text}
	}
	doubted := map[statement][]*claim.Judged{}
	for i := range claims {
		if j := &claims[i]; j.Outcome == detect.False && j.Fault.Category == claim.BrokenLink {
			doubted[statementOf(j)] = append(doubted[statementOf(j)], j)
		}
	}
	copies := map[[2]*claim.Page]bool{}
	for i := range claims {
		original := &claims[i]
		if original.Outcome != detect.Holds || len(doubted) == 0 {
			continue
		}
		for _, j := range doubted[statementOf(original)] {
			pair := [2]*claim.Page{j.Page, original.Page}
			if _, known := copies[pair]; !known {
				copies[pair] = isCopy(j.Page, original.Page)
			}
			if copies[pair] {
				withdraw(j, CopiedPage)
			}
		}
	}
}

// isCopy reports whether the page stands below the original, and nearly all of its text is the original's.
func isCopy(page, original *claim.Page) bool {
	const nearlyAll = 0.8
	if depth := func(p *claim.Page) int { return strings.Count(p.Path, "/") }; depth(page) <= depth(original) {
		return false
	}
	known := map[string]bool{}
	for _, b := range original.Document().Blocks {
		known[b.Text] = true
	}
	shared, total := 0, 0
	for _, b := range page.Document().Blocks {
		if b.Kind == document.Code {
			continue // a translation keeps the examples too
		}
		total++
		if known[b.Text] {
			shared++
		}
	}
	return float64(shared) >= nearlyAll*float64(total)
}
