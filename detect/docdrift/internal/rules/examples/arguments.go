package examples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// call is a call in an example.
type call struct {
	name             word
	callee, receiver value
	args             []argument
	constructs       bool // by new
	elided           bool // some arguments are spread or left out, and args lacks the positional ones after them
	broken           bool // they do not parse
	alone            bool // it is a statement by itself
}

// argument is what is passed to a parameter, or set under a key.
type argument struct {
	name    word       // the keyword or key; only the line, if it has none
	literal string     // its text, if it is a plain string, number or boolean
	keys    []argument // of an object literal
}

func (c call) positional() []argument {
	return slices.DeleteFunc(slices.Clone(c.args), func(a argument) bool { return a.name.text != "" })
}

func (j *judge) checkArguments(c call, signatures []*symbol) {
	if strings.ContainsAny(c.name.text, "(.[") {
		c.name.text = c.callee.symbols[0].Name // the callee is an expression, as in require("x")()
	}
	before := len(j.faults)
	for _, a := range c.args {
		if a.name.text != "" {
			j.checkKeyword(c, a, signatures)
		}
	}
	positional := c.positional()
	if len(j.faults) == before && c.callee.doubt == claim.Unlike {
		j.checkCount(c, signatures)
	}
	for i, a := range positional {
		j.checkValue(a, j.shapeAt(signatures, i), slot{c.name.text, signatures[0], c.callee.doubt})
	}
}

func takesKeywords(p decl.Param) bool { return p.Variadic && p.Keyword }

func (j *judge) checkKeyword(c call, a argument, signatures []*symbol) {
	var names []string
	shape := dynamic.Set{Closed: true}
	for _, s := range signatures {
		if slices.ContainsFunc(s.Params, takesKeywords) && !slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Name == a.name.text }) {
			return
		}
		for _, p := range s.Params {
			if names = append(names, p.Name); p.Name == a.name.text {
				shape.Add(j.resolver.Shape(s, p.Type))
			}
		}
	}
	if slices.Contains(names, a.name.text) {
		j.checkValue(a, shape, slot{c.name.text + "'s " + a.name.text, signatures[0], c.callee.doubt})
		return
	}
	fault := unknownParameter(c.name.text, a.name, names, signatures[0])
	fault.Category = claim.MissingSymbol
	if !claim.Placeholder(a.name.text) && overcomes(fault, c.callee.doubt) {
		j.report(fault)
	}
}

func unknownParameter(function string, name word, names []string, signature *symbol) claim.Fault {
	meant, likeness := claim.Nearest(name.text, names)
	fault := claim.Fault{
		Line: name.line, Category: claim.SignatureDrift, Subject: function + "." + name.text, Summary: function + " has no parameter " + name.text,
		Proof: []claim.Proof{claim.Declares(signature)}, Old: name.text, New: meant, Sure: likeness == claim.Typo,
	}
	if meant == "" {
		fault.Proposal = "Drop " + name.text + ", or use one of the declared parameters."
	}
	return fault
}

// checkCount reports a call with too many or too few arguments for every signature.
func (j *judge) checkCount(c call, signatures []*symbol) {
	fits := func(s *symbol) bool { return miscount(c, s) == "" }
	if slices.ContainsFunc(signatures, fits) {
		return
	}
	given := len(c.positional())
	distance := func(s *symbol) int { return max(len(s.Params)-given, given-len(s.Params)) }
	nearest := slices.MinFunc(signatures, func(a, b *symbol) int { return distance(a) - distance(b) })
	// A declaration file can lag behind the code, which then has the extra parameter.
	if given > len(nearest.Params) && slices.ContainsFunc(j.resolver.Bodies(nearest), fits) {
		return
	}
	j.report(claim.Fault{
		Line: c.name.line, Category: claim.SignatureDrift, Subject: c.name.text + " arguments", Summary: miscount(c, nearest),
		Proof: []claim.Proof{claim.Declares(nearest)}, Proposal: "Call it as it is declared: " + nearest.Signature,
	})
}

// miscount says how the number of arguments does not fit the signature, if it does not.
func miscount(c call, s *symbol) string {
	given, most, unbounded := len(c.positional()), 0, false
	var absent []string
	for _, p := range s.Params {
		if !p.Keyword {
			most, unbounded = most+1, p.Variadic
		}
		passed := !p.Keyword && most <= given || slices.ContainsFunc(c.args, func(a argument) bool { return a.name.text == p.Name })
		if !passed && isRequired(p, s) {
			absent = append(absent, p.Name)
		}
	}
	switch noun := "argument"; {
	case given > most && !unbounded:
		if s.Language == syntax.Python {
			noun = "positional argument"
		}
		return fmt.Sprintf("%s takes %s, but the example passes %d", c.name.text, atMost(most, noun), given)
	case len(absent) > 0 && !c.elided && (len(c.args) > 0 || !c.alone):
		// A bare f() on a line is a way to mention f.
		return fmt.Sprintf("%s needs %s, which the example does not pass", c.name.text, strings.Join(absent, " and "))
	}
	return ""
}

func atMost(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "at most 1 " + noun
	}
	return fmt.Sprintf("at most %d %ss", n, noun)
}

// isRequired reports whether a call must pass the parameter. Plain JavaScript does not say.
func isRequired(p decl.Param, s *symbol) bool {
	if s.Language == syntax.Python {
		return !p.Optional
	}
	lenient := func(word string) bool { return dynamic.HasWord([]byte(p.Type), word) }
	return !p.Optional && len(p.Type) > 1 && !slices.ContainsFunc([]string{"void", "undefined", "any", "unknown"}, lenient)
}

// shapeAt returns all that any of the signatures takes at a position.
func (j *judge) shapeAt(signatures []*symbol, position int) dynamic.Set {
	shape := dynamic.Set{Closed: true}
	for _, s := range signatures {
		switch {
		case slices.ContainsFunc(s.Params[:min(position+1, len(s.Params))], func(p decl.Param) bool { return p.Variadic || p.Keyword }):
			return dynamic.Set{}
		case position < len(s.Params):
			shape.Add(j.resolver.Shape(s, cmp.Or(s.Params[position].Type, s.Params[position].Name)))
		}
	}
	return shape
}

// slot is a parameter or field that an example fills.
type slot struct {
	title string
	in    *symbol
	doubt claim.Likeness
}

// checkValue holds a literal, or the keys of an object, against what the slot takes.
func (j *judge) checkValue(a argument, shape dynamic.Set, to slot) {
	if a.literal != "" && to.doubt == claim.Unlike && excludes(shape, a.literal) {
		j.wrongValue(a, shape, to)
	}
	for _, key := range a.keys {
		fields := dynamic.Named(shape.Symbols, key.name.text)
		if len(fields) == 0 {
			if owner := optionsOwner(shape); shape.Closed && owner != nil && !j.madeUp[key.name.text] {
				j.missing(owner, shape.Symbols, key.name, "option", to.doubt)
			}
			continue
		}
		// What is open may have another field of this name, of another type.
		inner := dynamic.Set{Closed: shape.Closed}
		for _, field := range fields {
			inner.Add(j.resolver.Shape(field, field.Type))
		}
		j.checkValue(key, inner, slot{fields[0].Owner.Name + "." + key.name.text, fields[0], to.doubt})
	}
}

// optionsOwner returns the type that declares most of a shape's keys, or nil if it has none.
func optionsOwner(shape dynamic.Set) *symbol {
	var most *symbol
	counts := map[*symbol]int{}
	for _, key := range shape.Symbols {
		if counts[key.Owner]++; key.Public && counts[key.Owner] > counts[most] {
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
	return shape.Closed && len(shape.Others) > 0 && !slices.ContainsFunc(shape.Others, func(other string) bool {
		return other == kindOf(literal) || kindOf(other) == literal || kindOf(other) == kindOf(literal) && (kindOf(other) != "string" || decl.Unquote(other) == decl.Unquote(literal))
	})
}

func (j *judge) wrongValue(a argument, shape dynamic.Set, to slot) {
	text := decl.Unquote(a.literal)
	if kindOf(text) == "number" && (slices.Contains(shape.Others, "number") || slices.Contains(shape.Others, "string")) {
		return // JavaScript converts the one to the other
	}
	if claim.Placeholder(text) && kindOf(a.literal) == "string" || strings.ContainsAny(text, "<|.{[ ") || text != strings.ToLower(text) && text == strings.ToUpper(text) {
		return
	}
	var choices []string
	for _, other := range shape.Others {
		if other != "string" && kindOf(other) == "string" {
			choices = append(choices, decl.Unquote(other))
		}
	}
	fault := claim.Fault{
		Line: a.name.line, Category: claim.StaleExample, Subject: to.title + " " + text, Summary: to.title + " does not take " + a.literal,
		Proof: []claim.Proof{claim.Declares(to.in), {Says: "It takes " + strings.Join(shape.Others[:min(len(shape.Others), 12)], ", ")}},
	}
	if len(shape.Symbols) > 0 {
		fault.Proof[1].Says += " or an object"
	}
	if meant, likeness := claim.Nearest(text, choices); meant != "" {
		fault.Old, fault.New, fault.Sure = text, meant, likeness == claim.Typo
	} else {
		fault.Proposal = "Give a value of the declared type."
	}
	j.report(fault)
}
