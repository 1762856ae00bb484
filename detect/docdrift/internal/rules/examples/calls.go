package examples

import (
	"cmp"
	"slices"

	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/use"
	"audit/internal/syntax/decl"
)

// call judges a call, and returns its result.
func (j *judge) call(u *use.Use, callee value) value {
	switch {
	case callee.returns != nil && !callee.pending:
		return *callee.returns
	case !callee.known():
		return value{}
	case callee.own != nil || callee.foreign:
		return instanceOf(callee) // whose constructor is not ours
	case u.Noun == "prop":
		return j.component(u, callee)
	}
	signatures := j.signatures(callee)
	if len(signatures) > 0 && !u.Is(use.Uncounted) {
		signatures = j.checkArguments(call{u, cmp.Or(u.Text, callee.symbols[0].Name), callee}, signatures)
	}
	result := j.result(callee, signatures, u.Is(use.Constructs))
	if len(signatures) > 0 {
		result.site = &site{signatures: signatures, guess: callee.guess}
		if callee.receiver != nil {
			result.site.receiver = callee.receiver.fullType()
		}
	}
	return result
}

func (j *judge) component(u *use.Use, component value) value {
	props := dynamic.Set{Closed: true}
	for _, s := range holders(component) {
		props.Add(j.Props(s))
	}
	j.checkValue(u.Args[0], props, target{noun: u.Noun, guess: component.guess})
	return value{site: &site{keys: props, guess: component.guess}}
}

// signatures returns the ways in which a value can be called, or none if unsure.
func (j *judge) signatures(callee value) []*symbol {
	if !callee.known() {
		return nil
	}
	if callee.instance {
		callee = named(append(j.membersNamed(callee.symbols, decl.CallSignature), j.membersNamed(callee.symbols, "__call__")...)...)
	}
	var all []*symbol
	for _, s := range holders(callee) {
		signatures := j.Calls(s)
		if len(signatures) == 0 && !isContainer(s) {
			return nil
		}
		all = append(all, signatures...)
	}
	return all
}

// result returns what a call gives.
func (j *judge) result(callee value, signatures []*symbol, constructs bool) value {
	if object := instanceOf(named(holders(callee)...)); object.known() && !callee.instance {
		object.exact = true
		return object.resting(callee.guess)
	}
	var receiver value
	if callee.receiver != nil {
		receiver = *callee.receiver
	}
	// Whichever overload applies, the result has no members but those of one of these.
	var either value
	for i, signature := range signatures {
		v := j.resultOf(signature, receiver, constructs)
		switch {
		case i == 0:
			either = v
		case v.same(either) && v.pending == either.pending:
			if !slices.Equal(signature.Results, signatures[0].Results) {
				either.typ = lang.Type{}
			}
		case len(v.symbols) == 0 || len(either.symbols) == 0 || v.instance != either.instance || v.pending != either.pending:
			return value{}
		default:
			more := dynamic.Filter(v.symbols, func(s *symbol) bool { return !slices.Contains(either.symbols, s) })
			either.symbols, either.typ = slices.Concat(either.symbols, more), lang.Type{}
		}
	}
	return either.resting(callee.guess)
}

func (j *judge) resultOf(signature *symbol, receiver value, constructs bool) value {
	declared := func() value { return objectOf(lang.TypeOfMember(j.surface, receiver.fullType(), signature)) }
	if j.isCompiled() {
		return declared()
	}
	result := j.Result(signature)
	v := named(result.Type)
	switch {
	case result.Receiver:
		v = value{symbols: receiver.symbols, typ: receiver.typ, own: receiver.own}
	case constructs && result.Type == nil && len(signature.Members) > 0 && len(signature.Results) == 0:
		v = named(signature) // a function with a prototype
	case result.Entered:
	case result.Type == nil && len(receiver.typ.Args) > 0:
		return declared() // one of the receiver's type arguments, perhaps
	case result.Type != nil && len(result.Type.TypeParams) > 0:
		if generic := declared().awaited(); generic.typ.Symbol == result.Type {
			v.typ = generic.typ
		}
	}
	v.instance = v.known() && (v.symbols[0].Kind == decl.Type || constructs)
	v.pending, v.manager = result.Awaited, result.Entered
	return v
}

// enter returns what `with v as name` binds.
func (j *judge) enter(v value) value {
	if v.manager {
		v.manager = false
		return v
	}
	method, _ := j.find(v, "__enter__")
	if !method.known() {
		method, _ = j.find(v, "__aenter__")
	}
	if v.foreign {
		return value{}
	}
	method.receiver = &v
	return j.result(method, j.signatures(method), false).awaited()
}

// parameter returns the value of an untyped parameter: what its caller passes, or else what its name suggests.
func (j *judge) parameter(u *use.Use) value {
	if u.Slot != nil {
		if at := j.values[u.Slot.In].site; at != nil {
			if v := objectOf(j.passed(at, u.Slot)); v.known() {
				return v.resting(at.guess)
			}
		}
	}
	return j.resembling(u.Text)
}

// passed returns the type that a site gives to a parameter of the function in a slot, if all its overloads agree.
func (j *judge) passed(at *site, slot *use.Slot) lang.Type {
	var offers [][]lang.Type
	if at.signatures == nil {
		offers = append(offers, j.paramsUnder(at.keys, slot.Keys))
	}
	for _, s := range at.signatures {
		i := slot.Position
		if slot.Keyword != "" {
			i = slices.IndexFunc(s.Params, func(p decl.Param) bool { return p.Name == slot.Keyword })
		}
		switch {
		case at.overrides:
			offers = append(offers, j.paramTypes(s))
		case i < 0 || i >= len(s.Params):
		case len(slot.Keys) > 0:
			offers = append(offers, j.paramsUnder(j.shapeAt([]*symbol{s}, i), slot.Keys))
		default:
			offers = append(offers, lang.CallbackParams(j.surface, at.receiver, s, s.Params[i]))
		}
	}
	var agreed lang.Type
	for i, types := range offers {
		if slot.Index >= len(types) || i > 0 && types[slot.Index].Symbol != agreed.Symbol {
			return lang.Type{}
		}
		agreed = types[slot.Index]
	}
	return agreed
}

// paramsUnder returns the parameters' types of the function that an object takes under the keys.
func (j *judge) paramsUnder(shape dynamic.Set, keys []string) []lang.Type {
	for i, key := range keys {
		fields := dynamic.Named(shape.Symbols, key)
		switch {
		case len(fields) != 1:
			return nil
		case i < len(keys)-1:
			shape = j.Shape(fields[0], fields[0].Type)
		case isCallable(fields[0]):
			return j.paramTypes(fields[0])
		default:
			return lang.CallbackParams(j.surface, lang.Type{}, fields[0], decl.Param{Type: fields[0].Type})
		}
	}
	return nil
}

func (j *judge) paramTypes(function *symbol) []lang.Type {
	var types []lang.Type
	for _, p := range function.Params {
		if p.Variadic {
			break
		}
		types = append(types, lang.TypeAt(j.surface, function, p.Type))
	}
	return types
}
