package docdrift

import (
	"cmp"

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
