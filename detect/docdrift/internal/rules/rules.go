// Package rules lists the rules of doc-drift. Each folder below holds those of one subject.
package rules

import (
	"slices"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/commands"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/docdrift/internal/rules/links"
	"audit/detect/docdrift/internal/rules/parameters"
	"audit/detect/docdrift/internal/rules/prose"
	"audit/detect/docdrift/internal/rules/references"
	"audit/detect/docdrift/internal/rules/schema"
	"audit/detect/docdrift/internal/rules/vanished"
)

// All lists the rules. Where two disprove the same claim, the earlier one speaks.
func All() []*claim.Rule {
	return slices.Concat(
		links.Rules(),
		references.Rules(),
		examples.Rules(),
		commands.Rules(),
		schema.Rules(),
		prose.Rules(),
		parameters.Rules(),
		vanished.Rules(),
	)
}
