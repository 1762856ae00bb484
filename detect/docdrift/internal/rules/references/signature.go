package references

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/lang"
	"audit/internal/lang/python"
	"audit/internal/pattern"
	"audit/internal/syntax/decl"
)

var signatureStart = pattern.Lazy(`^(?:async )?([\w.]*)`)

func signatureName(s document.Signature) string {
	return signatureStart().FindStringSubmatch(s.Text)[1]
}

// signatureReference returns the claim that what a directive describes exists.
func signatureReference(s document.Signature) document.Reference {
	name := signatureName(s)
	return document.Reference{
		Kind: document.ToSymbol, Role: describedRole, Target: name, Module: s.Module, Class: s.Class,
		Line: s.Line, Column: s.Column + strings.Index(s.Text, name),
	}
}

// spelledParam claims that a function takes a parameter, with the default if one is given.
type spelledParam struct {
	claim.Claim
	decl.Param
	title     string
	overloads []*lang.Symbol
	spelled   []string // all the names in the directive's signature
}

func spelledParams(page *claim.Page) (claims []spelledParam) {
	for _, sig := range page.Document().Signatures {
		ref := signatureReference(sig)
		names := pathOf(ref.Target)
		if names == nil || !strings.Contains(sig.Text, "(") && len(sig.Params) == 0 {
			continue
		}
		if isOperator(names[len(names)-1]) {
			continue
		}
		s := scopeAt(page, sig.Line, sig.Module, sig.Class)
		found := s.find(ref, names)
		if !found.complete() || found.guessed {
			continue // dead-symbol-reference answers for the name
		}
		c := spelledParam{title: names[len(names)-1]}
		for _, symbol := range found.symbols {
			c.overloads = append(c.overloads, python.New(page.Index).Calls(symbol)...)
		}
		params := paramsIn(sig.Text)
		for _, p := range params {
			c.spelled = append(c.spelled, p.Name)
		}
		for _, p := range params {
			c.Claim, c.Param = placeOf(page, sig, p.Name), p
			if !p.Variadic && p.Name != "self" && p.Name != "cls" {
				claims = append(claims, c)
			}
		}
		for _, field := range sig.Params {
			c.Claim, c.Param = claimOf(field), decl.Param{Name: field.Text, Keyword: true}
			if pathOf(field.Text) != nil && !slices.Contains(c.spelled, field.Text) {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// isOperator reports whether Python itself calls the method, so that nobody writes the names of its parameters.
func isOperator(method string) bool {
	return strings.HasPrefix(method, "__") && !slices.Contains([]string{"__init__", "__new__", "__call__"}, method)
}

func claimOf(s document.Span) claim.Claim {
	return claim.Claim{Line: s.Line, Column: s.Column, Text: s.Text}
}

// optionalBrackets are those of "f(a[, b])", which Python cannot read.
var optionalBrackets = pattern.Lazy(`\[\s*,`)

// paramsIn reads a directive's signature as Python.
func paramsIn(signature string) []decl.Param {
	_, list, _ := strings.Cut(signature, "(")
	if list == "" || strings.HasPrefix(list, "[") || optionalBrackets().MatchString(list) || strings.Contains(list, ", [") {
		return nil
	}
	read := python.Read([]byte("def f(" + strings.ReplaceAll(list, `\*`, "*") + ": pass\n")).Members
	if len(read) != 1 {
		return nil
	}
	return read[0].Params
}

// placeOf finds a parameter in a signature, which may run over several lines.
func placeOf(page *claim.Page, sig document.Signature, name string) claim.Claim {
	c, doc := claim.Claim{Line: sig.Line, Text: name}, page.Document()
	if at := doc.At(sig.Line); at >= 0 {
		b := &doc.Blocks[at]
		for _, offset := range source.Offsets(b.Text, name) {
			if before := strings.TrimRight(b.Text[:offset], " "); strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",") {
				c.Line, c.Column = b.Place(offset)
				break
			}
		}
	}
	return c
}

func judgeSpelledParam(page *claim.Page, c spelledParam) claim.Ruling {
	var unspelled []string
	open := len(c.overloads) == 0
	for _, o := range c.overloads {
		for _, p := range o.Params {
			if p.Name == c.Name {
				return judgeSpelledDefault(page, c, o, p)
			}
			open = open || p.Variadic
			if !slices.Contains(c.spelled, p.Name) {
				unspelled = append(unspelled, p.Name)
			}
		}
	}
	if open {
		return claim.Abstain(openParameters)
	}
	fault := noParameter(c.title, c.Name, unspelled, claim.Declares(c.overloads[0]))
	if !c.Keyword && c.Default == "" {
		fault.Severity = detect.Low // a caller who gives it by position comes to no harm
	}
	return claim.False(fault)
}

func judgeSpelledDefault(page *claim.Page, c spelledParam, function *lang.Symbol, p decl.Param) claim.Ruling {
	r := python.New(page.Index)
	stated, known := r.Fold(function, c.Default)
	actual, folded := r.Fold(function, p.Default)
	if !known || !folded || len(c.overloads) > 1 || stated.Kind == lang.Null || !claim.Differs(stated, actual) {
		return claim.Holds(function.Path, function.Line)
	}
	return claim.False(claim.Fault{
		Category: claim.DefaultDrift, Subject: c.title + "(" + c.Name + ") default",
		Summary:  fmt.Sprintf("%s of %s defaults to %s, not %s", c.Name, c.title, claim.Show(actual), c.Default),
		Proof:    []claim.Proof{claim.Declares(function)},
		Proposal: fmt.Sprintf("Write %s=%s.", c.Name, p.Default),
	})
}

// noParameter is the fault of describing a parameter that a function lacks. The undescribed ones may have been meant.
func noParameter(function, name string, undescribed []string, proof claim.Proof) claim.Fault {
	fault := claim.Fault{
		Category: claim.SignatureDrift, Subject: function + "(" + name + ")",
		Summary: fmt.Sprintf("%s has no parameter %s", function, name), Old: name, Proof: []claim.Proof{proof},
	}
	meant, likeness := claim.Nearest(name, undescribed)
	fault.New, fault.Sure = meant, likeness == claim.Typo
	if meant == "" {
		fault.Proposal = "Describe the parameters that it has, or remove this one."
	}
	return fault
}
