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
	"slices"

	"audit/detect"
	"audit/detect/docdrift/internal/abstain"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules"
	"audit/detect/docdrift/internal/rules/links"
	"audit/detect/docdrift/internal/rules/references"
	"audit/detect/internal/passover"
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
		about := rule.Rule
		about.Abstains = slices.Concat(about.Abstains, abstain.Reasons())
		described = append(described, about)
	}
	return append(described, misreadRule, sectionRule)
}

func run(ctx context.Context, in *detect.Input) (detect.Result, error) {
	repo, result, err := open(ctx, in)
	if err != nil {
		return result, err
	}
	all := rules.All()
	judged, err := parallel.Map(ctx, repo.Pages, func(page *claim.Page) []claim.Judged { return judge(page, all) })
	if err != nil {
		return result, err
	}
	claims := slices.Concat(judged...)
	abstain.InCopies(claims)
	result.Seeds = withdrawFloods(in, claims)

	result.Claims = make([]detect.Claim, len(claims))
	for i := range claims {
		j := &claims[i]
		result.Claims[i] = claimOf(j)
		if j.Outcome == detect.False {
			result.Seeds = append(result.Seeds, seedOf(j))
		}
	}
	for _, page := range repo.Pages {
		if page.Content == nil {
			result.Seeds = append(result.Seeds, sectionSeeds(page, result.Claims)...)
		}
	}
	result.Warnings = slices.Compact(slices.Sorted(slices.Values(repo.Warnings())))
	return result, nil
}

// open reads the pages that the doc-map lists, and the doc comments. The result names what was read.
func open(ctx context.Context, in *detect.Input) (*claim.Repository, detect.Result, error) {
	repo := &claim.Repository{Context: ctx, Index: in.Index, Slugs: in.Choice(slugs)}
	if in.Change != nil && in.Change.Before != nil {
		repo.Change = &claim.Change{Before: in.Change.Before, Paths: in.Change.Paths}
	}
	docs := in.DocMap.Docs
	pages, reasons := make([]*claim.Page, len(docs)), make([]*detect.Reason, len(docs))
	err := parallel.Range(ctx, len(docs), func(i int) {
		f := in.Index.File(docs[i].Path)
		if f == nil || in.Index.Excluded(f.Path) {
			return
		}
		reasons[i] = passover.Why(in.Index, docs[i])
		if f.Readable() {
			pages[i] = &claim.Page{Doc: docs[i], Repository: repo, File: f}
		}
	})
	var result detect.Result
	if err != nil {
		return nil, result, err
	}
	for i, page := range pages {
		if page == nil {
			continue
		}
		result.Examined = append(result.Examined, page.Path)
		if reasons[i] != nil {
			result.PassedOver = append(result.PassedOver, detect.PassedOver{Path: page.Path, Reason: reasons[i]})
		} else {
			repo.Pages = append(repo.Pages, page)
		}
	}
	comments, err := references.CommentPages(repo, in.DocMap.Comments)
	for _, page := range slices.Concat(links.Navigation(repo), comments) {
		result.Examined = append(result.Examined, page.Path)
		repo.Pages = append(repo.Pages, page)
	}
	return repo, result, err
}
