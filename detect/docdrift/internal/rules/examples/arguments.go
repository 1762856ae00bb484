package examples

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/rules/examples/checked"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
)

// call is a call of one of the repository's functions.
type call struct {
	*use.Use
	name   string
	callee value
}

func (c call) positional() []use.Argument {
	return slices.DeleteFunc(slices.Clone(c.Args), func(a use.Argument) bool { return a.Text != "" })
}

// checkArguments judges all that a call passes, and returns the signatures that it may mean.
func (j *judge) checkArguments(c call, signatures []*symbol) []*symbol {
	if j.isCompiled() {
		return j.checkExactCount(c, signatures)
	}
	keywordsFit := true
	for _, a := range c.Args {
		if a.Text != "" && !j.checkKeyword(c, a, signatures) {
			keywordsFit = false
		}
	}
	// A misspelt keyword is also a missing argument.
	if keywordsFit {
		j.checkCount(c, signatures)
	}
	for i, a := range c.positional() {
		if a.Literal != "" || len(a.Keys) > 0 {
			j.checkValue(a, j.shapeAt(signatures, i), target{c.name, "option", signatures[0], c.callee.guess})
		}
	}
	return signatures
}

// checkKeyword reports false if no signature takes the keyword.
func (j *judge) checkKeyword(c call, a use.Argument, signatures []*symbol) bool {
	var names []string
	var taker *symbol
	shape, open := dynamic.Set{Closed: true}, false
	for _, s := range signatures {
		at := slices.IndexFunc(s.Params, func(p decl.Param) bool { return p.Name == a.Text && !p.Variadic })
		switch {
		case at < 0:
			open = open || slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Variadic && p.Keyword })
		case a.Literal != "" || len(a.Keys) > 0:
			shape.Add(j.Shape(s, s.Params[at].Type))
			fallthrough
		default:
			taker = s
		}
		names = append(names, paramNames(s)...)
	}
	if taker == nil && !open {
		taker = j.bodyTaking(c, signatures[0], a.Text)
		open = taker != nil
	}
	on := c.callee.guess
	switch {
	case taker != nil:
		j.rule(checked.Option, a.Word, claim.Holds(taker.Path, taker.Line), on)
		if !open {
			j.checkValue(a, shape, target{c.name + "'s " + a.Text, "key", signatures[0], on})
		}
		return true
	case claim.Placeholder(a.Text):
		j.rule(checked.Option, a.Word, claim.Abstain(claim.StandIn), on)
		return true
	}
	fault := unknownParameter(c.name, a.Text, names, signatures[0])
	fault.Category = claim.MissingSymbol
	switch {
	case !open:
		j.rule(checked.Option, a.Word, claim.False(fault), on)
	case isPlainMisspelling(fault) && !isPlural(fault) && j.isNowhere(a.Text):
		j.rule(checked.Misspelling, a.Word, claim.False(fault), on)
	default:
		j.rule(checked.Option, a.Word, claim.Abstain(claim.OpenOwner), on)
	}
	return open
}

// bodies returns what may run in place of a signature. An object that the example constructs is of no subclass.
func (j *judge) bodies(c call, signature *symbol) []*symbol {
	if receiver := c.callee.receiver; j.syntax == syntax.Python && (receiver == nil || !receiver.instance || receiver.exact) {
		return nil
	}
	return j.Bodies(signature)
}

// bodyTaking returns one of a signature's bodies that declares the keyword, or nil.
func (j *judge) bodyTaking(c call, signature *symbol, keyword string) *symbol {
	for _, body := range j.bodies(c, signature) {
		if slices.Contains(paramNames(body), keyword) {
			return body
		}
	}
	return nil
}

func paramNames(s *symbol) []string {
	names := make([]string, len(s.Params))
	for i, p := range s.Params {
		names[i] = p.Name
	}
	return names
}

func unknownParameter(function, name string, names []string, signature *symbol) claim.Fault {
	meant, likeness := claim.Nearest(name, names)
	fault := claim.Fault{
		Category: claim.SignatureDrift, Subject: function + "." + name, Summary: function + " has no parameter " + name,
		Proof: []claim.Proof{claim.Declares(signature)}, Old: name, New: meant, Sure: likeness == claim.Typo,
	}
	if meant == "" {
		fault.Proposal = "Drop " + name + ", or use one of the declared parameters."
	}
	return fault
}

// checkCount judges the number of arguments, where parameters can be optional or named.
func (j *judge) checkCount(c call, signatures []*symbol) {
	fits := func(s *symbol) bool {
		_, problem := miscount(c, s)
		return problem == ""
	}
	if i := slices.IndexFunc(signatures, fits); i >= 0 {
		j.rule(checked.Arguments, c.Word, claim.Holds(signatures[i].Path, signatures[i].Line), c.callee.guess)
		return
	}
	given := len(c.positional())
	distance := func(s *symbol) int { return max(len(s.Params)-given, given-len(s.Params)) }
	nearest := slices.MinFunc(signatures, func(a, b *symbol) int { return distance(a) - distance(b) })
	// A declaration file can lag behind the code, and a subclass can take more than its base.
	if given > len(nearest.Params) {
		bodies := j.bodies(c, nearest)
		if i := slices.IndexFunc(bodies, fits); i >= 0 {
			j.rule(checked.Arguments, c.Word, claim.Holds(bodies[i].Path, bodies[i].Line), c.callee.guess)
			return
		}
	}
	// The type of a function that another returns seldom says all that it takes, and a script ignores the rest.
	if given > len(nearest.Params) && nearest.Name == decl.CallSignature && c.callee.site != nil {
		j.rule(checked.Arguments, c.Word, claim.Abstain(claim.OpenOwner), c.callee.guess)
		return
	}
	kind, problem := miscount(c, nearest)
	// Nothing checks plain JavaScript against the types, and the code often copes without the argument.
	if kind == checked.MissingArgument && j.example.language == syntax.JavaScript {
		j.rule(kind, c.Word, claim.Abstain(claim.UnknownValue), c.callee.guess)
		return
	}
	j.rule(kind, c.Word, claim.False(claim.Fault{
		Category: claim.SignatureDrift, Subject: c.name + " arguments", Summary: problem,
		Proof: []claim.Proof{claim.Declares(nearest)}, Proposal: "Call it as it is declared: " + nearest.Signature,
	}), c.callee.guess)
}

// miscount says how the number of arguments does not fit the signature, if it does not.
func miscount(c call, s *symbol) (checked.Kind, string) {
	given, most, unbounded := len(c.positional()), 0, false
	var absent []string
	for _, p := range s.Params {
		if !p.Keyword {
			most, unbounded = most+1, p.Variadic
		}
		byPosition := !p.Keyword && most <= given
		if !byPosition && isRequired(p, s) && !slices.ContainsFunc(c.Args, func(a use.Argument) bool { return a.Text == p.Name }) {
			absent = append(absent, p.Name)
		}
	}
	if given > most && !unbounded && !passesSelf(c, s, given-most) {
		noun := "argument"
		if s.Language == syntax.Python {
			noun = "positional argument"
		}
		return checked.Arguments, fmt.Sprintf("%s takes %s, but the example passes %d", c.name, atMost(most, noun), given)
	}
	if len(absent) > 0 && !c.Is(use.Elided) && !c.isMention() {
		return checked.MissingArgument, fmt.Sprintf("%s needs %s, which the example does not pass", c.name, strings.Join(absent, " and "))
	}
	return checked.Arguments, ""
}

// isMention reports whether the call is a bare f() on a line, which is a way to name f.
func (c call) isMention() bool { return len(c.Args) == 0 && c.Is(use.Alone) }

// passesSelf reports whether the one extra argument is the receiver, as Python and Rust allow through the type.
func passesSelf(c call, s *symbol, extra int) bool {
	receiver := c.callee.receiver
	throughType := receiver != nil && !receiver.instance && receiver.symbols[0].Kind == decl.Type
	takesSelf := s.Language == syntax.Rust || s.Language == syntax.Python && !s.Decorated("classmethod", "staticmethod")
	return extra == 1 && throughType && takesSelf && s.Kind == decl.Method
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
	switch {
	case p.Optional || p.Variadic || s.Language == syntax.JavaScript:
		return false
	case !s.Language.IsScript():
		return true
	}
	for scope := s; scope != nil; scope = scope.Owner {
		if slices.ContainsFunc(scope.TypeParams, func(t decl.Param) bool { return t.Name == p.Type }) {
			return false // it may stand for void
		}
	}
	lenient := func(word string) bool { return dynamic.HasWord([]byte(p.Type), word) }
	return len(p.Type) > 1 && !slices.ContainsFunc([]string{"void", "undefined", "any", "unknown"}, lenient)
}

// checkExactCount judges the number of arguments in a compiled language, and returns the overloads that have it.
func (j *judge) checkExactCount(c call, overloads []*symbol) []*symbol {
	if c.Is(use.Elided) || c.isMention() {
		return overloads
	}
	given := len(c.Args)
	fitting := dynamic.Filter(overloads, func(s *symbol) bool {
		params := len(s.Params)
		if params > 0 && s.Params[params-1].Variadic {
			return given >= params-1
		}
		return given == params || passesSelf(c, s, given-params)
	})
	if len(fitting) > 0 {
		j.rule(checked.Arguments, c.Word, claim.Holds(fitting[0].Path, fitting[0].Line), c.callee.guess)
		return fitting
	}
	s := overloads[0]
	if j.syntax == syntax.Java && s.Kind == decl.Method {
		// An unknown supertype may have more overloads, and so may another class that is imported whole.
		if c.callee.receiver == nil {
			return nil
		}
		if _, closed := j.find(*c.callee.receiver, s.Name); !closed {
			j.rule(checked.Arguments, c.Word, claim.Abstain(claim.OpenOwner), c.callee.guess)
			return nil
		}
	}
	fault := claim.Fault{
		Category: claim.SignatureDrift, Subject: titleOf(s) + "()",
		Summary:  fmt.Sprintf("%s takes %s, not %d", titleOf(s), counts(overloads), given),
		Proposal: "Call it as it is declared: " + s.Signature,
	}
	const shown = 3
	for _, overload := range overloads[:min(len(overloads), shown)] {
		fault.Proof = append(fault.Proof, claim.Declares(overload))
	}
	j.rule(checked.Arguments, c.Word, claim.False(fault), c.callee.guess)
	return nil
}

// titleOf names a function with its owner, and a constructor by its class.
func titleOf(s *symbol) string {
	if s.Owner == nil || s.Owner.Name == s.Name {
		return s.Name
	}
	return s.Owner.Name + "." + s.Name
}

// counts says how many arguments the overloads take.
func counts(overloads []*symbol) string {
	var numbers []int
	for _, s := range overloads {
		numbers = append(numbers, len(s.Params))
	}
	slices.Sort(numbers)
	var words []string
	for _, n := range slices.Compact(numbers) {
		words = append(words, strconv.Itoa(n))
	}
	if text := strings.Join(words, " or "); text != "1" {
		return text + " arguments"
	}
	return "1 argument"
}
