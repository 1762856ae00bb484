// Package docdrift finds the claims in documents that the code contradicts:
//
//	file -> document -> claims -> rules -> holds | false | abstained
//
// This package runs the rules on each page, lets package abstain withdraw the false
// claims that are not about today's code, and adds a seed for each section, which
// only a model can judge.
package docdrift

import (
	"context"
	"fmt"
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules"
	"audit/detect/docdrift/internal/rules/prose"
	"audit/detect/docdrift/internal/rules/references"
	"audit/internal/parallel"
)

var slugs = detect.Option{
	Name: "slugs", Doc: "how headings become anchors; auto goes by the site generator in use",
	Choices: []string{"auto", "github", "vitepress", "docusaurus", "mkdocs", "hugo", "docsify"},
}

// Family is the doc-drift family.
var Family = detect.Family{
	Name:    "doc-drift",
	Summary: "Documents that contradict the code: missing names, changed signatures and defaults, stale examples, broken links.",
	Options: []detect.Option{slugs},
	Rules:   describeRules(),
	Detect:  run,
}

func describeRules() []detect.Rule {
	var described []detect.Rule
	for _, rule := range rules.All() {
		described = append(described, rule.Rule)
	}
	return described
}

func run(ctx context.Context, in *detect.Input) (detect.Result, error) {
	repo, err := open(ctx, in)
	if err != nil {
		return detect.Result{}, err
	}
	var result detect.Result
	for _, page := range repo.Pages {
		result.Examined = append(result.Examined, page.Path)
	}
	repo.Pages = slices.DeleteFunc(repo.Pages, isHistoric)

	all := rules.All()
	judged, err := parallel.Map(ctx, repo.Pages, func(page *claim.Page) []claim.Judged { return judge(page, all) })
	if err != nil {
		return result, err
	}
	claims := slices.Concat(judged...)
	if repo.Change != nil {
		claims = withRenames(repo, claims)
	}
	tenses := newTenses(in.Index, repo.Pages)
	for _, j := range distinct(claims) {
		if j.Outcome == detect.False && tenses.excuses(*j.Fault) {
			j.Outcome, j.Reason = detect.Abstained, &detect.Reason{Name: "not-today"}
		}
		result.Claims = append(result.Claims, claimOf(j))
		if j.Outcome == detect.False {
			result.Seeds = append(result.Seeds, seedOf(j))
		}
	}
	for _, page := range repo.Pages {
		if page.Content == nil {
			result.Seeds = append(result.Seeds, sectionSeeds(in.Index, page)...)
		}
	}
	result.Warnings = slices.Compact(slices.Sorted(slices.Values(repo.Warnings())))
	return result, nil
}

func withRenames(repo *claim.Repository, claims []claim.Judged) []claim.Judged {
	var faults []claim.Fault
	for _, j := range claims {
		if j.Fault != nil {
			faults = append(faults, *j.Fault)
		}
	}
	faults = prose.Renames(&claim.Input{Index: repo.Index, Pages: repo.Pages, Changed: repo.Change.Paths}, repo.Change.Before, faults)
	for _, j := range claims {
		if j.Fault != nil {
			*j.Fault, faults = faults[0], faults[1:]
		}
	}
	for _, f := range faults {
		claims = append(claims, claim.Judged{Claim: claim.Claim{Line: f.Line, Text: f.Old}, Ruling: claim.False(f), Page: f.Page, Rule: claim.Legacy("renames", nil)})
	}
	return claims
}

// open reads the pages that the doc-map lists, and the doc comments.
func open(ctx context.Context, in *detect.Input) (*claim.Repository, error) {
	repo := &claim.Repository{Context: ctx, Index: in.Index, Slugs: in.Choice(slugs)}
	if in.Change != nil && in.Change.Before != nil {
		repo.Change = &claim.Change{Before: in.Change.Before, Paths: in.Change.Paths}
	}
	pages := make([]*claim.Page, len(in.DocMap.Docs))
	err := parallel.Range(ctx, len(pages), func(i int) {
		doc := in.DocMap.Docs[i]
		f := in.Index.File(doc.Path)
		if f == nil || in.Index.Excluded(doc.Path) {
			return
		}
		if content := f.Document(); content != nil && f.Readable() {
			pages[i] = &claim.Page{Doc: doc, Repository: repo, File: f}
		}
	})
	if err != nil {
		return nil, err
	}
	repo.Pages = slices.DeleteFunc(pages, func(p *claim.Page) bool { return p == nil })
	comments, err := references.Comments(repo)
	repo.Pages = append(repo.Pages, comments...)
	return repo, err
}

// judge runs every rule on the page.
func judge(page *claim.Page, all []*claim.Rule) []claim.Judged {
	var judged []claim.Judged
	for _, rule := range all {
		judged = append(judged, runGuarded(rule, page)...)
	}
	for _, j := range judged {
		if f := j.Fault; f != nil && f.Page == nil {
			f.Page, f.Line = page, j.Line
			if f.Old == "" {
				f.Old = j.Text
			}
		}
	}
	return judged
}

// runGuarded keeps a bug in one rule from costing the user the whole audit.
func runGuarded(rule *claim.Rule, page *claim.Page) []claim.Judged {
	defer func() {
		if cause := recover(); cause != nil {
			page.Warn(fmt.Sprintf("%s: a bug in audit stopped the rule %s: %v", page.Path, rule.Name, cause))
		}
	}()
	return rule.Run(page)
}

// distinct keeps the first fault of each claim.
func distinct(claims []claim.Judged) []claim.Judged {
	type place struct {
		page *claim.Page
		line int
		text string
	}
	seen := map[place]bool{}
	return slices.DeleteFunc(claims, func(j claim.Judged) bool {
		if j.Outcome != detect.False {
			return false
		}
		bySubject, byText := place{j.Page, j.Line, j.Fault.Subject}, place{j.Page, j.Line, j.Fault.Old}
		repeated := seen[bySubject] || j.Fault.Old != "" && seen[byText]
		seen[bySubject], seen[byText] = true, true
		return repeated
	})
}
