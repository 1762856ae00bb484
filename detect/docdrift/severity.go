package docdrift

import (
	"cmp"
	"path"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/vanished"
	"audit/detect/internal/source"
)

// severityOf lets a fault block only on evidence that is right 19 times in 20 on new repositories.
func severityOf(j *claim.Judged) detect.Severity {
	isProved := !j.Fault.Doubtful || j.Broken || j.Fault.Renamed
	if !isProved || j.Page.Document().PartAt(j.Line).Private {
		return detect.Low
	}
	return cmp.Or(j.Fault.Severity, j.Rule.Severity)
}

// doubtNamesakes marks the missing names that the code has in some other place. Its owner may
// well get the name from there, in a way that no resolver follows.
func doubtNamesakes(page *claim.Page, claims []claim.Judged) {
	for i := range claims {
		j := &claims[i]
		if j.Outcome != detect.False || j.Fault.Category != claim.MissingSymbol || j.Rule.Name == vanished.RuleName {
			continue
		}
		if severityOf(j) != detect.Low && !isSure(j) && source.Of(page.Index).InCode(nameOf(j)) {
			j.Fault.Doubtful = true
		}
	}
}

// isUnproven reports whether the rule was right less often than 19 times in 20 in first runs on new
// repositories. docs/accuracy.md has the counts.
func isUnproven(rule string) bool {
	switch rule {
	case "dead-anchor", "dead-file-link", "dead-include", "dead-page-reference",
		"dead-symbol-reference", "documented-parameter",
		"example-arguments", "example-import", "example-member", "example-value",
		"listed-name", "misspelt-name", "qualified-name", "stated-default", "stated-type", "written-signature":
		return true
	}
	return false
}

// unprovenDoc ends the documentation of such a rule.
const unprovenDoc = "\n\nIn a full audit its findings are low, except on the pages at the top of the repository and those that the doc-map names. " +
	"Give the rule a severity under `rules` in the settings to have it block everywhere."

// doubtUnproven marks the faults that such rules find in a full audit. They do reach 19 in 20 on the pages at
// the top, which speak of the main product and which no site generator rewrites. A page that the user names is
// meant to block. A name that is false on one of those pages is as false on the others.
func doubtUnproven(claims []claim.Judged) {
	proved := map[string]bool{}
	var rest []*claim.Judged
	for i := range claims {
		j := &claims[i]
		if j.Outcome != detect.False || !isUnproven(j.Rule.Name) {
			continue
		}
		isTopPage := j.Page.Content == nil && path.Dir(j.Page.Path) == "."
		if !isTopPage && !j.Page.Named {
			rest = append(rest, j)
		} else if j.Fault.Category == claim.MissingSymbol {
			proved[j.Fault.Subject] = true
		}
	}
	for _, j := range rest {
		if !proved[j.Fault.Subject] {
			j.Fault = new(*j.Fault) // a session keeps the original
			j.Fault.Doubtful = true
		}
	}
}
