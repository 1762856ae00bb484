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
	"audit/detect/index"
	"audit/docmap"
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
	pages, err := read(ctx, in)
	if pages == nil || err != nil {
		return detect.Result{}, err
	}
	repo, result := pages.repo, pages.Result
	claims := slices.Concat(pages.judged...)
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
	for _, page := range repo.Documents() {
		if page.Content == nil && !in.Draft {
			result.Seeds = append(result.Seeds, sectionSeeds(page, result.Claims)...)
		}
	}
	result.Warnings = warningsOf(repo)
	return result, nil
}

// passOver returns the reason to judge no claim of a page, or nil.
type passOver func(*index.Index, docmap.Doc) *detect.Reason

// open reads the pages that the doc-map lists, and the doc comments. x is the input's index, or watches it.
func open(ctx context.Context, in *detect.Input, x *index.Index, why passOver) (*reading, error) {
	repo := &claim.Repository{Context: ctx, Index: x, Slugs: in.Choice(slugs)}
	if holdsTables(in.Index) {
		repo.Context = context.WithoutCancel(ctx)
	}
	if in.Change != nil && in.Change.Before != nil {
		repo.Change = &claim.Change{Before: in.Change.Before, Paths: in.Change.Paths}
	}
	docs := in.DocMap.Docs
	pages, reasons := make([]*claim.Page, len(docs)), make([]*detect.Reason, len(docs))
	err := parallel.Range(ctx, len(docs), func(i int) {
		f := x.File(docs[i].Path)
		if f == nil || x.Excluded(f.Path) {
			return
		}
		reasons[i] = why(x, docs[i])
		if f.Readable() {
			pages[i] = &claim.Page{Doc: docs[i], Repository: repo, File: f}
		}
	})
	var result detect.Result
	if err != nil {
		return nil, err
	}
	for i, page := range pages {
		if page == nil {
			continue
		}
		result.Examined = append(result.Examined, page.Path)
		if reasons[i] != nil {
			result.PassedOver = append(result.PassedOver, detect.PassedOver{Path: page.Path, Reason: reasons[i]})
		} else {
			repo.Add(page)
		}
	}
	comments, err := references.CommentPages(repo, in.DocMap.Comments)
	for _, page := range slices.Concat(links.Navigation(repo), comments) {
		result.Examined = append(result.Examined, page.Path)
		repo.Add(page)
	}
	return &reading{Result: result, repo: repo}, err
}

func warningsOf(repo *claim.Repository) []string {
	_, all := repo.Notes()
	for _, page := range repo.Pages() {
		_, warnings := page.Notes()
		all = append(all, warnings...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
