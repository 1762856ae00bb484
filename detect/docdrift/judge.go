package docdrift

import (
	"context"
	"fmt"

	"audit/detect"
	"audit/detect/docdrift/internal/abstain"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/vanished"
)

// judge runs every rule on the page, and withdraws what the page itself excuses.
func judge(ctx context.Context, page *claim.Page, all []*claim.Rule) []claim.Judged {
	var claims []claim.Judged
	for _, rule := range all {
		if ctx.Err() != nil {
			return nil
		}
		claims = append(claims, runGuarded(rule, page)...)
	}
	if page.Change != nil {
		vanished.Repair(page.Repository, claims)
	}
	abstain.InPassage(claims)
	doubtNamesakes(page, claims)
	return distinct(claims)
}

var bug = &detect.Reason{Name: "bug", Doc: "A bug in audit stopped the rule on this page."}

// runGuarded keeps a bug in one rule from costing the user the whole audit.
func runGuarded(rule *claim.Rule, page *claim.Page) (claims []claim.Judged) {
	defer func() {
		if cause := recover(); cause != nil {
			page.Warn(fmt.Sprintf("%s: a bug in audit stopped the rule %s: %v", page.Path, rule.Name, cause))
			// With no text, the abstention keeps all of the page's ledger entries.
			claims = []claim.Judged{{Claim: claim.Claim{Line: 1}, Ruling: claim.Abstain(bug), Page: page, Rule: rule}}
		}
	}()
	return rule.Run(page)
}

// distinct keeps the first fault of each claim, with the highest severity that any rule gives it.
// An earlier rule knows the owner, and a later one may have the better proof.
func distinct(claims []claim.Judged) []claim.Judged {
	type place struct {
		line   int
		text   string
		column int // of a link, whose label may name the same path
	}
	first := map[place]*claim.Judged{}
	kept := make([]claim.Judged, 0, len(claims))
	for _, j := range claims {
		if j.Outcome != detect.False {
			kept = append(kept, j)
			continue
		}
		bySubject, byName := place{line: j.Line, text: j.Fault.Subject}, place{line: j.Line, text: nameOf(&j)}
		if j.Fault.Category == claim.BrokenLink && j.Fault.Sure && j.Page.Change != nil {
			bySubject.column, byName.column = j.Column, j.Column
		}
		earlier := first[bySubject]
		if earlier == nil && byName.text != "" {
			earlier = first[byName]
		}
		if earlier == nil {
			kept = append(kept, j)
			first[bySubject], first[byName] = &kept[len(kept)-1], &kept[len(kept)-1]
		} else if severityOf(&j).Rank() > severityOf(earlier).Rank() {
			earlier.Fault.Severity, earlier.Fault.Doubtful = severityOf(&j), false
		}
	}
	return kept
}
