package links

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
)

// minDefined is how many things a directive must define to show that the role of its name refers to them.
const minDefined = 5

// ownTerms holds, by the name of each of the project's own directives, where it defines what.
type ownTerms map[string]map[string]claim.Proof

func listOwnTerms(repo *claim.Repository) ownTerms {
	terms := ownTerms{}
	for _, page := range repo.Documents() {
		if page.Content != nil {
			continue
		}
		for _, g := range page.Document().Generated {
			if g.Argument == "" {
				continue
			}
			if terms[g.Name] == nil {
				terms[g.Name] = map[string]claim.Proof{}
			}
			name, _, _ := strings.Cut(g.Argument, " ")
			name, _, _ = strings.Cut(name, "(")
			terms[g.Name][name] = claim.Proof{Path: page.Path, Line: g.Line, Says: "defines the " + g.Name + " " + name}
		}
	}
	return terms
}

// readOwnRoles returns the names that a role of no domain marks.
func readOwnRoles(page *claim.Page) []reference {
	var references []reference
	blocks := page.Document().Blocks
	for i := range blocks {
		for in := range blocks[i].Inlines() {
			for _, span := range in.Spans {
				if isOwnRole(span) {
					references = append(references, reference{Claim: placeIn(span, span.Text), role: span.Role})
				}
			}
		}
	}
	return references
}

func isOwnRole(span document.Span) bool {
	return span.Role != "" && !span.Referenced && !strings.Contains(span.Role, ":") && !strings.ContainsAny(span.Text, " \n(.")
}

func judgeOwnRole(page *claim.Page, r reference) claim.Ruling {
	defined := claim.Shared(page.Repository, listOwnTerms)[r.role]
	if len(defined) < minDefined {
		return claim.NotOne()
	}
	guess := "names that the directive " + r.role + " defines"
	if at, ok := defined[r.Text]; ok {
		return claim.Holds(at.Path, at.Line).Guessing(guess)
	}
	// An extension may define it from the code.
	if source.Of(page.Index).Has(r.Text) {
		return claim.Abstain(generated)
	}
	meant, likeness := claim.Nearest(r.Text, slices.Sorted(maps.Keys(defined)))
	if likeness == claim.Unlike {
		return claim.Abstain(unseen)
	}
	return claim.False(claim.Fault{
		Category: claim.BrokenLink, Subject: r.role + " " + r.Text, Summary: fmt.Sprintf("No page defines the %s %s", r.role, r.Text),
		New: meant, Proof: []claim.Proof{defined[meant]},
	}).Guessing(guess)
}
