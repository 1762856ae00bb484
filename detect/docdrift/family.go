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
	"audit/detect/docdrift/internal/rules"
	"audit/detect/docdrift/internal/rules/references"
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
		if isUnproven(about.Name) {
			about.Doc += unprovenDoc
		}
		described = append(described, about)
	}
	return append(described, misreadRule, sectionRule)
}

func run(ctx context.Context, in *detect.Input) (detect.Result, error) {
	m, err := read(ctx, in)
	if m == nil || err != nil {
		return detect.Result{}, err
	}
	result, claims := m.result(), slices.Concat(m.claims...)
	abstain.InCopies(claims)
	references.WeighAsides(in, claims)
	result.Seeds = withdrawFloods(in, claims)
	if in.Change == nil {
		doubtUnproven(claims)
	}

	result.Claims = make([]detect.Claim, len(claims))
	for i := range claims {
		j := &claims[i]
		result.Claims[i] = claimOf(j)
		if j.Outcome == detect.False {
			result.Seeds = append(result.Seeds, seedOf(j))
		}
	}
	for _, i := range sectionsOf(in, m) {
		if page := m.pages[i]; page.Content == nil {
			result.Seeds = append(result.Seeds, sectionSeeds(page, result.Claims)...)
		}
	}
	return result, nil
}
