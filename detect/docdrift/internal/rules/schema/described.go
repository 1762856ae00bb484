package schema

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/pattern"
)

// describedDefaults returns the defaults that running text gives to the keys of a table of defaults:
// under a heading that is the key, or in a sentence that names it.
func describedDefaults(page *claim.Page) []statedDefault {
	var found []statedDefault
	heading := ""
	blocks := page.Document().Blocks
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == document.Heading {
			heading = b.Plain()
		}
		if b.Kind != document.Paragraph {
			continue
		}
		name, stated, ok := defaultIn(b, heading)
		if !ok || !keyShape().MatchString(name) || !isCompound(name) {
			continue
		}
		s := modelsOf(page.Index).tabled[product.Fold(name)]
		if s == nil {
			continue
		}
		at := claim.Claim{Line: b.TextLine(stated.Offset), Text: strings.Trim(stated.Text, `"'`)}
		found = append(found, statedDefault{at, key{path: []string{name}}, stated, s.defaultValue(), s.proof()})
	}
	return found
}

// mayChange opens the clause that says how to choose another value, which is no condition on the default.
var mayChange = pattern.Lazy(`,?\s+(?:but|and|which)\s+(?:(?:you|it|this)\s+)?(?:can|may)\s`)

// defaultIn returns the default that a paragraph states, and the key that it is stated of.
func defaultIn(b *document.Block, heading string) (name string, stated claim.Stated, ok bool) {
	if !strings.Contains(b.Text, "efault") {
		return "", claim.Stated{}, false
	}
	if stated, ok = claim.Default(b.Text); ok && stated.Labelled {
		// In an item, or below a term, it is of something narrower than the heading.
		return heading, stated, b.Level == 0 && stated.Offset < strings.IndexByte(b.Text+"\n", '\n')
	}
	clause := mayChange().FindStringIndex(b.Text)
	if clause == nil {
		return "", claim.Stated{}, false
	}
	if stated, ok = claim.Default(b.Text[:clause[0]]); !ok {
		return "", claim.Stated{}, false
	}
	// As in "The default codec is `a`, but you can change it with `task_codec`".
	subject := claim.Words(b.Text[strings.LastIndex(b.Text[:stated.Offset], ".")+1 : stated.Offset])
	rest, _, _ := strings.Cut(strings.ReplaceAll(b.Text[clause[1]:], "\n", " "), ". ")
	spans := strings.Split(rest, "`")
	if len(spans) != 3 {
		return "", claim.Stated{}, false
	}
	words := claim.Words(spans[1])
	return spans[1], stated, len(words) > 0 && slices.Contains(subject, words[len(words)-1])
}
