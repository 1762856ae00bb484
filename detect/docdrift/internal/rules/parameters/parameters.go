// Package parameters checks the names that running text calls a parameter without saying whose.
package parameters

import (
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/docdrift/internal/rules/examples"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang/languages"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// Rules lists the package's rules.
func Rules() []*claim.Rule {
	return []*claim.Rule{claim.NewRule(detect.Rule{
		Name: "named-parameter", Severity: detect.Low,
		Summary: "A sentence names a parameter that the code lacks, where a function of the section has a longer form of it.",
		Doc: "\"Use the `static_url` argument\", where the section calls `Blueprint`, which takes `static_url_path`. " +
			"The name must be nowhere in the code. The other is declared by a function or class that the section names, " +
			"or is given as a keyword in the section.",
		Abstains: []*detect.Reason{claim.UnknownOwner, claim.ReadersOwn},
	}, read, judge)}
}

var (
	noun      = pattern.Lazy(`^\s+(?:keyword\s+)?(?:argument|parameter)\b`)
	nameShape = pattern.Lazy(`^[a-z]\w{6,}$`) // a shorter name begins too many others
)

func read(page *claim.Page) []claim.Claim {
	if page.Content != nil {
		return nil
	}
	var named []claim.Claim
	for text := range product.Texts(page.Document().Blocks) {
		for _, span := range text.Spans {
			after := text.Text[min(len(text.Text), span.Offset+len(span.Text)+len("``")):]
			if !span.Linked && !span.Referenced && noun().MatchString(after) && nameShape().MatchString(span.Text) {
				named = append(named, product.ClaimAt(text, span.Offset+1, span.Text))
			}
		}
	}
	return named
}

func judge(page *claim.Page, c claim.Claim) claim.Ruling {
	if product.WordsOf(page.Index).HasInAnyCase(c.Text) {
		return claim.NotOne()
	}
	if examples.ViewOf(page).Declares(c.Text) {
		return claim.Abstain(claim.ReadersOwn)
	}
	s := section{page: page, name: c.Text, text: sectionText(page.Document(), c.Line), found: map[string]claim.Proof{}}
	s.addKeywords()
	s.addParameters()
	if len(s.found) != 1 {
		return claim.Abstain(claim.UnknownOwner)
	}
	fault := claim.Fault{Category: claim.MissingSymbol, Subject: c.Text, Summary: "No parameter is named " + c.Text}
	for meant, proof := range s.found {
		fault.New, fault.Proof = meant, []claim.Proof{proof}
	}
	return claim.False(fault)
}

// sectionText returns all text between the headings above and below the line.
func sectionText(doc *document.Document, line int) string {
	blocks := product.Section(doc, line)
	for _, b := range doc.Blocks[doc.At(line)+1:] {
		if b.Kind == document.Heading {
			break
		}
		blocks = append(slices.Clip(blocks), b)
	}
	var all strings.Builder
	for text := range product.Texts(blocks) {
		all.WriteString(text.Text + "\n")
	}
	return all.String()
}

// section is the search of one section for the parameters that a name may stand for.
type section struct {
	page       *claim.Page
	name, text string
	found      map[string]claim.Proof
}

// isMeant reports whether the other name is this one with one more word or with another ending.
// If the section sets both as code, it tells them apart.
func (s section) isMeant(other string) bool {
	if other == s.name || strings.Contains(s.text, "`"+other+"`") {
		return false
	}
	words, others := claim.Words(s.name), claim.Words(other)
	if len(others) == len(words)+1 {
		return len(words) > 1 && slices.Equal(words, others[:len(words)])
	}
	return len(others) == len(words) && strings.HasPrefix(other, strings.TrimSuffix(s.name, "e"))
}

func (s section) addKeywords() {
	for word := range source.Split(s.text) {
		if s.isMeant(word) && strings.Contains(s.text, word+"=") && product.WordsOf(s.page.Index).Has(word) {
			f, line := source.Of(s.page.Index).Find(word)
			s.found[word] = claim.Proof{Path: f.Path, Line: line, Says: "has " + word}
		}
	}
}

func (s section) addParameters() {
	stem := strings.TrimSuffix(s.name, "e")
	for _, f := range product.Code(s.page.Index, ".") {
		if source.CodeContains(f, stem) {
			s.addDeclared(f.Path, languages.Declarations(f), false)
		}
	}
}

// addDeclared reads the functions that the section names, and all those of a type that it names.
func (s section) addDeclared(path string, decls []decl.Decl, isOwnerNamed bool) {
	for _, d := range decls {
		isNamed := strings.Contains(s.text, d.Name+"(") || strings.Contains(s.text, d.Name+"`")
		for _, p := range d.Params {
			if (isNamed || isOwnerNamed) && s.isMeant(p.Name) {
				s.found[p.Name] = claim.Proof{Path: path, Line: d.Line, Says: "declares the parameter " + p.Name}
			}
		}
		s.addDeclared(path, d.Members, isNamed)
	}
}
