package references

import (
	"cmp"
	"fmt"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/document/comment"
	"audit/internal/lang"
	"audit/internal/lang/languages"
	"audit/internal/lang/literal"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

// remark is a claim that a comment makes of its owner.
type remark struct {
	claim.Claim
	*comment.Entry
}

func (r remark) title() string { return strings.Join(r.Owner.Path, ".") }

func openings(page *claim.Page) (claims []remark) {
	entries := entriesOf(page)
	for i := range entries {
		if e := &entries[i]; e.Opening.Text != "" {
			claims = append(claims, remark{claimOf(e.Opening), e})
		}
	}
	return claims
}

func judgeOpening(page *claim.Page, r remark) claim.Ruling {
	name := r.Owner.Name()
	if strings.EqualFold(r.Text, name) {
		return claim.NotOne() // letter case alone misleads nobody
	}
	_, likeness := claim.Nearest(r.Text, []string{name})
	if likeness == claim.Unlike {
		// It speaks of something else: a product, or what the declaration serves.
		return claim.NotOne()
	}
	// The comment on a helper may begin with the function that it helps. One that is copied has a sibling's name.
	if source.Of(page.Index).InCode(r.Text) && (r.Owner.Private || !isClose(r.Text, name)) {
		return claim.Abstain(claim.StillSpelled)
	}
	return claim.False(claim.Fault{
		Category: claim.MissingSymbol, Subject: r.title() + " opens with " + r.Text,
		Summary: fmt.Sprintf("The comment on %s calls it %s", r.title(), r.Text),
		New:     name, Sure: likeness == claim.Typo,
		Proof: []claim.Proof{{Path: page.Path, Line: r.Owner.Line, Says: "declares " + name}},
	})
}

// statedDefault claims that a parameter or, if there is none, the owner itself has a default.
type statedDefault struct {
	remark
	param  string
	stated claim.Stated
}

func statedDefaults(page *claim.Page) (claims []statedDefault) {
	entries := entriesOf(page)
	for i := range entries {
		e := &entries[i]
		add := func(param string, text document.Inline) {
			if c, stated, ok := defaultIn(text); ok {
				claims = append(claims, statedDefault{remark{c, e}, param, stated})
			}
		}
		add("", e.Default)
		for _, p := range e.Params {
			if p.Default.Text == "" {
				add(p.Name.Text, p.Text)
			} else {
				claims = append(claims, statedDefault{remark{claimOf(p.Default), e}, p.Name.Text, claim.Stated{Text: p.Default.Text}})
			}
		}
	}
	return claims
}

var operator = pattern.Lazy(`^(?:\.[/*]| ?(?:[*×]|<<) ?\w)`)

// defaultIn finds the default that a text states.
func defaultIn(text document.Inline) (claim.Claim, claim.Stated, bool) {
	stated, ok := claim.Default(text.Text)
	if !ok {
		return claim.Claim{}, stated, false
	}
	value, _, _ := strings.Cut(stated.Text, " ")
	before, after, _ := strings.Cut(text.Text[stated.Offset:], value)
	if operator().MatchString(after) {
		return claim.Claim{}, stated, false // it only starts an expression, as in 1./3 or 5 * MB
	}
	line, column := text.Place(stated.Offset + len(before))
	return claim.Claim{Line: line, Column: column, Text: value}, stated, true
}

func judgeDefault(page *claim.Page, c statedDefault) claim.Ruling {
	defaults := defaultsOf(page, c)
	if len(defaults) == 0 {
		return claim.Abstain(claim.UnknownValue)
	}
	for _, d := range defaults {
		// The quotes may be part of the value.
		if c.stated.Text == d.Value.Text || !c.stated.Contradicts(d.Value) {
			return claim.Holds(d.Path, d.Line)
		}
	}
	actual, subject := defaults[0], c.title()
	if name := c.Owner.Name(); c.param == "" && actual.Value.Kind == lang.String && isKeyConstant(name, actual.Value.Text) {
		return claim.Abstain(claim.UnknownValue)
	}
	field := &lang.Symbol{Decl: &decl.Decl{Name: c.Owner.Name()}, Path: page.Path}
	if c.param == "" && product.MayBeAnothers(page.Index, field, actual, c.stated.Text) {
		return claim.Abstain(claim.UnknownValue)
	}
	if c.param != "" {
		subject += "(" + c.param + ")"
	}
	return claim.False(claim.Fault{
		Category: claim.DefaultDrift, Subject: subject + " default",
		Summary:  fmt.Sprintf("%s defaults to %s, not %s", cmp.Or(c.param, subject), claim.Show(actual.Value), c.stated.Text),
		Proof:    []claim.Proof{{Path: actual.Path, Line: actual.Line, Says: "has " + actual.Text}},
		Proposal: fmt.Sprintf("Give the default as %s.", claim.Show(actual.Value)),
	})
}

// isKeyConstant reports whether a constant may hold the name of a setting, whose default its comment then gives.
// One that is named as a default holds that default, unless the word comes from the key that it spells.
func isKeyConstant(name, value string) bool {
	const word = "DEFAULT"
	spellsKey := len(value) > len(word) && strings.Contains(strings.ToUpper(value), word)
	return isConstant(name) && (!strings.Contains(name, word) || spellsKey)
}

func defaultsOf(page *claim.Page, c statedDefault) []lang.Default {
	s := scopeAt(page, c.Line, "", "")
	if len(s.owners) == 0 || s.owners[0].Name != c.Owner.Name() || s.owners[0].Path != page.Path {
		return declaredDefaults(page, c)
	}
	owner := s.owners[0]
	if c.param == "" {
		return s.resolver.Defaults(owner)
	}
	if owner.Kind == decl.Type {
		constructors, _ := s.member(owner, "__init__")
		if len(constructors) != 1 {
			return nil
		}
		owner = constructors[0]
	}
	return s.resolver.ParamDefaults(owner, c.param)
}

// declaredDefaults reads a parameter's default off a function that no module offers.
func declaredDefaults(page *claim.Page, c statedDefault) []lang.Default {
	d := declarationOf(languages.Declarations(page.File), c.Owner)
	if d == nil {
		return nil
	}
	return lang.ParamDefaults(&lang.Symbol{Decl: d, Path: page.Path}, c.param, func(_ decl.Param, expr string) (lang.Value, bool) {
		return literal.Of(page.File.Language, expr, nil)
	})
}
