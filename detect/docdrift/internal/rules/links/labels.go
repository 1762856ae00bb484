package links

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/document/site"
)

// readLabels takes each [text][label] that has no definition. Brackets also index arrays
// and fill regular expressions, so the label must read as a name.
func readLabels(page *claim.Page) []claim.Claim {
	if page.Content != nil {
		return nil // in a doc comment the label names a declaration
	}
	var labels []claim.Claim
	for _, link := range page.Document().Links {
		if link.Kind == document.Undefined && !isExpression(link.Target) {
			labels = append(labels, claim.Claim{Line: link.Line, Column: link.Column, Text: link.Target})
		}
	}
	return labels
}

// mayDefine reports whether the text has a definition that CommonMark does not take for one. It may become
// one when its variables are filled in or under a site's own parser, or be struck out along with its uses.
func (v *visit) mayDefine(label string) bool {
	return slices.ContainsFunc(v.Document().Blocks, func(b document.Block) bool {
		before, rest, defined := strings.Cut(b.Text, "["+label+"]:")
		address, _, _ := strings.Cut(rest, "\n")
		isExcused := strings.Contains(address, "{") || strings.HasSuffix(before, "~~") || v.sites.IsBuilt(v.File)
		return defined && b.Kind != document.Code && isExcused
	})
}

func isExpression(text string) bool {
	ranges := []string{"a-z", "A-Z", "0-9", "a-f", "..."}
	return strings.ContainsAny(text, "^*+\\'\"=:`,$|<{%") || strings.HasPrefix(text, "-") ||
		slices.ContainsFunc(ranges, func(r string) bool { return strings.Contains(text, r) })
}

func judgeLabel(page *claim.Page, c claim.Claim) claim.Ruling {
	v := visitOf(page)
	var defined []string
	for _, part := range v.sites.Whole(page.File) {
		for _, link := range part.Document().Links {
			if link.Kind != document.Definition {
				continue
			}
			if strings.EqualFold(link.Text, c.Text) {
				return claim.Holds(part.Path, link.Line)
			}
			defined = append(defined, link.Text)
		}
	}
	const minLabel = 3 // bytes; on a page that defines none, [i][j] is an index
	switch {
	case len(defined) == 0 && len(c.Text) < minLabel:
		return claim.NotOne()
	case len(defined) == 0 && v.site.Generator != site.GitHub, v.sites.IsAssembled(page.File), v.site.Mentions("autorefs", "mkdocstrings", "auto_append"):
		return claim.Abstain(generated)
	case v.isRustdoc(), v.isTemplate(), v.mayDefine(c.Text), v.sites.IsInput(page.File), v.namesItem(c.Line, c.Text):
		return claim.Abstain(readElsewhere)
	}
	fault := claim.Fault{
		Category: claim.BrokenLink, Subject: c.Text, Summary: fmt.Sprintf("The reference [%s] is not defined", c.Text),
		Proof:    []claim.Proof{{Path: page.Path, Says: fmt.Sprintf("has no line that starts with [%s]:", c.Text)}},
		Proposal: fmt.Sprintf("Define [%s], or link to the address itself.", c.Text),
	}
	if meant, likeness := likely(c.Text, defined); likeness == claim.Typo {
		fault.New, fault.Proposal = meant, ""
	}
	return claim.False(fault)
}
