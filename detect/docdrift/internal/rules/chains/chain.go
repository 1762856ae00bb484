package chains

import (
	"fmt"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/lang"
	"audit/internal/syntax/decl"
)

// value is what a chain has come to. The zero value is unknown.
type value struct {
	symbol   *lang.Symbol // a module, type or function
	instance bool         // it is a value of that type
	from     *lang.Symbol // the function that returned it
	guess    *lang.Symbol // the unimported type on which the chain rests
	distant  bool         // it is a variable of an earlier section, whose name may have been reused
}

// chain follows the chain that starts at a token, if one does, and returns its end.
func (r *reader) chain(at int) (value, int) {
	if before := r.text(at - 1); before == "." || before == "::" || before == "@" {
		return value{}, at
	}
	v, end := r.start(r, at)
	if end == at && r.isName(at) {
		v, end = r.meaning(r.text(at)), at+1
		if v.symbol != nil && v.symbol.Kind == decl.Function && r.text(end) == "(" {
			v, end = r.call(v, []*lang.Symbol{v.symbol}, at, end)
		}
	}
	for v.symbol != nil || v.from != nil {
		next, after := r.suffix(r, v, end)
		if after == end {
			if separator := r.text(end); separator != "." && separator != "::" || !r.isName(end+1) {
				break
			}
			next, after = r.member(v, end+1)
		}
		v, end = next, after
	}
	return v, end
}

// member follows the name at the token from its owner.
func (r *reader) member(owner value, at int) (value, int) {
	noun, called := "member", r.text(at+1) == "("
	if called {
		noun = "method"
	}
	found := r.lookup(owner, r.text(at), r.line(at), noun)
	if len(found) == 0 {
		return value{}, at + 1
	}
	callable := slices.DeleteFunc(slices.Clone(found), func(s *lang.Symbol) bool { return s.Kind != decl.Method && s.Kind != decl.Function })
	if called && len(callable) > 0 {
		return r.call(owner, callable, at, at+1)
	}
	switch s := found[0]; {
	case called || len(callable) > 0:
		return value{}, at + 1
	case s.Kind == decl.Module || s.Kind == decl.Type:
		return value{symbol: s, guess: owner.guess}, at + 1
	default:
		return value{symbol: r.TypeOf(s), instance: true, guess: owner.guess}, at + 1
	}
}

// lookup returns the members of a name, and reports it if there can be none.
func (r *reader) lookup(owner value, name string, line int, noun string) []*lang.Symbol {
	if owner.symbol == nil {
		return nil
	}
	members, closed := r.Members(owner.symbol)
	var found []*lang.Symbol
	for _, m := range members {
		if m.Name == name {
			found = append(found, m)
		}
	}
	switch {
	case len(found) > 0:
		// Any type may have a new or a builder, so those say little of which one is meant.
		if found[0].Public && (len(claim.Words(owner.symbol.Name)) > 1 || !slices.Contains([]string{"new", "builder", "default", "from"}, name)) {
			r.confirmed[owner.guess] = true
		}
	case closed && !claim.Placeholder(name) && !r.isDefined(name):
		if owner.symbol.Kind == decl.Module {
			noun = "item"
		}
		if fault := claim.Missing(r.page, line, owner.symbol, members, noun, name); !owner.distant || fault.New != "" {
			r.faults = append(r.faults, suspicion{fault, owner.guess})
		}
	}
	return found
}

// isDefined reports whether the page gives its own types or traits a function of this name.
func (r *reader) isDefined(name string) bool {
	_, defined := r.names["fn "+name]
	return defined
}

// call checks the arguments that open at a token against the overloads, and returns the result.
func (r *reader) call(owner value, overloads []*lang.Symbol, name, open int) (value, int) {
	end, closed := r.partner[open]
	if !closed {
		return value{}, open
	}
	r.read(open+1, end)
	if arguments, exact := r.items(open); exact {
		fitting := slices.DeleteFunc(slices.Clone(overloads), func(s *lang.Symbol) bool { return !r.fits(owner, s, len(arguments)) })
		if len(fitting) == 0 {
			r.miscounted(owner, overloads, name, len(arguments))
			return value{}, end + 1
		}
		overloads = fitting
	}
	result := value{symbol: r.TypeOf(overloads[0]), instance: true, from: overloads[0], guess: owner.guess}
	if slices.ContainsFunc(overloads[1:], func(s *lang.Symbol) bool {
		return !slices.Equal(s.Results, overloads[0].Results) || r.TypeOf(s) != result.symbol
	}) {
		return value{}, end + 1
	}
	return result, end + 1
}

func (r *reader) fits(owner value, s *lang.Symbol, arguments int) bool {
	params := len(s.Params)
	if s.Dynamic || params > 0 && s.Params[params-1].Variadic {
		return s.Dynamic || arguments >= params-1
	}
	// Through its type, a Rust method takes self as an argument.
	return arguments == params || !owner.instance && s.Kind == decl.Method && arguments == params+1 && r.passesSelf()
}

func (r *reader) passesSelf() bool {
	_, isRust := r.dialect.(rustSyntax)
	return isRust
}

func (r *reader) miscounted(owner value, overloads []*lang.Symbol, name, arguments int) {
	s := overloads[0]
	// An unknown supertype may have more overloads, and prose often leaves all arguments out.
	if _, closed := r.Members(owner.symbol); !closed && !r.passesSelf() && s.Kind == decl.Method || arguments == 0 && !r.endsStatement(name) {
		return
	}
	subject := s.Name
	if s.Owner != nil && s.Owner.Name != s.Name {
		subject = s.Owner.Name + "." + s.Name
	}
	fault := claim.Fault{
		Page: r.page, Line: r.line(name), Category: claim.SignatureDrift, Subject: subject + "()",
		Summary:  fmt.Sprintf("%s takes %s, not %d", subject, counts(overloads), arguments),
		Proposal: "Call it as it is declared: " + s.Signature,
	}
	for _, overload := range overloads[:min(len(overloads), 3)] {
		fault.Proof = append(fault.Proof, claim.Declares(overload))
	}
	r.faults = append(r.faults, suspicion{fault, owner.guess})
}

func (r *reader) endsStatement(at int) bool { return r.text(r.next(at, ";")) == ";" }

func counts(overloads []*lang.Symbol) string {
	var all []int
	for _, s := range overloads {
		all = append(all, len(s.Params))
	}
	slices.Sort(all)
	all = slices.Compact(all)
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(all), "[]"), " ", " or ")
	if text == "1" {
		return "1 argument"
	}
	return text + " arguments"
}
