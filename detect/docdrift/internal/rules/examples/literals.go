package examples

import (
	"cmp"
	"slices"
	"strings"

	"audit/detect"
	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/pattern"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// target is a parameter or field that an example fills.
type target struct {
	title string
	noun  string // for its keys
	in    *symbol
	guess *guess
}

// shapeAt returns all that any of the signatures takes at a position.
func (j *judge) shapeAt(signatures []*symbol, position int) dynamic.Set {
	shape := dynamic.Set{Closed: true}
	for _, s := range signatures {
		upTo := s.Params[:min(position+1, len(s.Params))]
		switch {
		case slices.ContainsFunc(upTo, func(p decl.Param) bool { return p.Variadic || p.Keyword }):
			return dynamic.Set{}
		case position < len(s.Params):
			shape.Add(j.Shape(s, cmp.Or(s.Params[position].Type, s.Params[position].Name)))
		}
	}
	return shape
}

// checkValue judges a literal, or the keys of an object, by what the target takes.
func (j *judge) checkValue(a use.Argument, shape dynamic.Set, to target) {
	if a.Literal != "" && shape.Closed && len(shape.Others) > 0 {
		at := use.Word{Text: decl.Unquote(a.Literal), Line: a.Line}
		ruling := literalRuling(a.Literal, shape, to)
		if ruling.Outcome == detect.False && ruling.Fault.New == "" && j.showsResult(a.Line) {
			ruling = withdrawn(ruling, claim.UnknownValue)
		}
		j.rule(checked.Value, at, ruling, to.guess)
	}
	if len(a.Keys) == 0 || len(shape.Symbols) == 0 {
		return
	}
	byName := map[string][]*symbol{}
	for _, s := range shape.Symbols {
		byName[s.Name] = append(byName[s.Name], s)
	}
	missing := absence{
		kind: checked.Option, owner: optionsOwner(shape), closed: shape.Closed, noun: to.noun, guess: to.guess,
		members: func() []*symbol { return shape.Symbols },
	}
	for _, key := range a.Keys {
		switch fields := byName[key.Text]; {
		case len(fields) > 0:
			j.holds(checked.Option, key.Word, fields[0], to.guess)
			j.checkField(key, fields, shape.Closed, to)
		case missing.owner != nil:
			j.absent(missing, key.Word)
		}
	}
}

// resultNote is a comment after the end of a call, on its line or the next.
var resultNote = pattern.Lazy(`^[^\n]*\);?[ \t]*\n?[ \t]*(?://|#)`)

// showsResult reports whether the call on a line is followed by a comment, as on what it gives.
// The writer has then tried the value, whatever the declared type says.
func (j *judge) showsResult(line int) bool {
	return 0 < line && line <= len(j.starts) && resultNote().MatchString(j.example.Text[j.starts[line-1]:])
}

func (j *judge) checkField(key use.Argument, fields []*symbol, closed bool, in target) {
	if key.Literal == "" && len(key.Keys) == 0 {
		return
	}
	// What is open may have another field of this name, of another type.
	inner := dynamic.Set{Closed: closed}
	for _, field := range fields {
		inner.Add(j.Shape(field, field.Type))
	}
	if in.noun == "prop" {
		in.noun = "option"
	}
	j.checkValue(key, inner, target{fields[0].Owner.Name + "." + key.Text, in.noun, fields[0], in.guess})
}

// optionsOwner returns the type that declares most of a shape's keys, or nil if it has none.
func optionsOwner(shape dynamic.Set) *symbol {
	var most *symbol
	counts := map[*symbol]int{}
	for _, key := range shape.Symbols {
		counts[key.Owner]++
		if key.Public && counts[key.Owner] > counts[most] {
			most = key.Owner
		}
	}
	return most
}

// kindOf returns the type of a literal, and anything else as it is.
func kindOf(text string) string {
	switch {
	case text == "true" || text == "false":
		return "boolean"
	case text == "":
		return ""
	case decl.Unquote(text) != text:
		return "string"
	case strings.ContainsAny(text[:1], "-.0123456789"):
		return "number"
	}
	return text
}

// excludes reports whether a type that takes some literals or primitives surely does not take this one.
func excludes(shape dynamic.Set, literal string) bool {
	admits := func(other string) bool {
		if kindOf(other) == "string" && kindOf(literal) == "string" && other != "string" && literal != "string" {
			return decl.Unquote(other) == decl.Unquote(literal)
		}
		return kindOf(other) == kindOf(literal)
	}
	return shape.Closed && len(shape.Others) > 0 && !slices.ContainsFunc(shape.Others, admits)
}

// standsIn reports whether a string describes a value rather than being one, as "<mode>" and "YOUR_KEY" do.
func standsIn(text string) bool {
	isShouted := text != strings.ToLower(text) && text == strings.ToUpper(text)
	return claim.Placeholder(text) || strings.ContainsAny(text, "<|.{[ ") || isShouted
}

func literalRuling(literal string, shape dynamic.Set, to target) claim.Ruling {
	text := decl.Unquote(literal)
	// JavaScript converts a number to its string, and back.
	converts := kindOf(text) == "number" && (slices.Contains(shape.Others, "number") || slices.Contains(shape.Others, "string"))
	isOtherCase := func(other string) bool { return strings.EqualFold(decl.Unquote(other), text) }
	switch {
	case !excludes(shape, literal) || converts:
		return claim.Holds(to.in.Path, to.in.Line)
	case slices.ContainsFunc(shape.Others, isOtherCase) && to.in.Language == syntax.Python:
		return claim.Abstain(claim.UnknownValue) // an annotation enforces nothing, and code often folds the case
	case text != literal && standsIn(text):
		return claim.Abstain(claim.StandIn)
	}
	const shown = 12
	takes := "It takes " + strings.Join(shape.Others[:min(len(shape.Others), shown)], ", ")
	if len(shape.Symbols) > 0 {
		takes += " or an object"
	}
	fault := claim.Fault{
		Category: claim.StaleExample, Subject: to.title + " " + text, Summary: to.title + " does not take " + literal,
		Proof: []claim.Proof{claim.Declares(to.in), {Says: takes}},
	}
	var choices []string
	for _, other := range shape.Others {
		if unquoted := decl.Unquote(other); unquoted != other {
			choices = append(choices, unquoted)
		}
	}
	if meant, likeness := claim.Nearest(text, choices); meant != "" {
		fault.Old, fault.New, fault.Sure = text, meant, likeness == claim.Typo
	} else {
		fault.Proposal = "Give a value of the declared type."
	}
	return claim.False(fault)
}
