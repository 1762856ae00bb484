package script

import (
	"slices"
	"strings"

	"audit/internal/lang/dynamic"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// What every object, function and event emitter has.
const (
	objectMembers   = "constructor toString valueOf hasOwnProperty"
	functionMembers = "call apply bind name length prototype"
	emitterMembers  = "on once off emit addListener removeListener removeAllListeners prependListener prependOnceListener " +
		"listeners rawListeners listenerCount eventNames setMaxListeners getMaxListeners"
)

func parse(source string) tree.Node { return parseIn(syntax.TypeScript, source) }

func parseIn(language syntax.Language, source string) tree.Node {
	root, err := Parse(language, []byte(source))
	if err != nil || root.Broken() {
		return tree.Node{}
	}
	return root.FirstNamed()
}

func parseType(expr string) tree.Node  { return parse("type T = " + expr).Field("value") }
func parseValue(expr string) tree.Node { return parse("(" + expr + "\n)").FirstNamed().FirstNamed() }

func (r *rules) Entries(owner *symbol) dynamic.Set {
	return r.entries.Get(&r.Table, dynamic.Key{Of: owner}, func() dynamic.Set {
		set := r.declared(owner)
		if owner.Owner == nil {
			return set
		}
		// A function or class merges with the namespaces and interfaces of its name.
		if namesakes := r.local(owner.Owner, owner.Name); slices.Contains(namesakes, owner) {
			for _, other := range namesakes {
				if other != owner && other.From == "" && (other.Kind != decl.Type || other.Type == "" && owner.Kind == decl.Type) &&
					(owner.Kind != decl.Type || other.Kind == decl.Type || other.Kind == decl.Module) {
					set.Add(r.declared(other))
				}
			}
		}
		return set
	})
}

// declared lists the members that one declaration gives.
func (r *rules) declared(owner *symbol) dynamic.Set {
	if owner.Kind == decl.Module {
		return r.moduleEntries(owner)
	}
	set := dynamic.Set{Symbols: r.Own(owner), Closed: !owner.Dynamic}
	switch {
	case owner.Kind == decl.Function || owner.Kind == decl.Method:
		set.Inherit(dynamic.Set{Symbols: r.Implied(owner, functionMembers), Closed: true})
	case owner.Kind != decl.Type:
		set.Inherit(r.entriesOf(r.TypeOf(owner)))
	case owner.Type != "":
		set = r.Shape(owner, owner.Type)
		set.Closed = set.Closed && !owner.Dynamic
		return set
	case strings.Contains(owner.Signature, "class "):
		set.Inherit(dynamic.Set{Symbols: r.Implied(owner, "prototype name"), Closed: true})
	}
	for _, base := range owner.Bases {
		set.Inherit(r.Shape(owner, base))
	}
	return set
}

func (r *rules) entriesOf(owners ...*symbol) dynamic.Set {
	set := dynamic.Set{Closed: len(owners) > 0}
	for _, owner := range owners {
		if owner == nil {
			return dynamic.Set{}
		}
		set.Add(r.Entries(owner))
	}
	return set
}

// named returns the declarations to which a type refers by name. A type and a
// value may share a name, and only typeof means the value.
func (r *rules) named(at place, n tree.Node) []*symbol {
	switch n.Kind() {
	case "generic_type":
		if n.Field("name").Text() == "ReturnType" {
			return []*symbol{r.returned(r.named(at, n.Field("type_arguments").FirstNamed()))}
		}
		return r.named(at, n.Field("name"))
	case "type_query":
		return r.lookup(at.from, n.FirstNamed().Text())
	case "type_identifier", "nested_type_identifier", "member_expression":
		found := r.lookup(at.from, n.Text())
		if types := dynamic.Filter(found, func(s *symbol) bool { return s.Kind == decl.Type }); len(types) > 0 {
			return types
		}
		return found
	case "lookup_type":
		key := slices.Collect(n.NamedChildren())[1].Text()
		return dynamic.Named(r.shape(at, n.FirstNamed()).Symbols, decl.Unquote(key))
	}
	return nil
}

// literal returns the symbol for an object, object type or function type that is written in place.
func (r *rules) literal(at place, n tree.Node) *symbol {
	return r.Make(dynamic.Key{Of: at.from, Text: n.Text()}, func() []decl.Decl {
		d := decl.Decl{Name: r.title(at.from), Kind: decl.Type, Line: n.Line(), EndLine: n.EndLine(), Public: true, Signature: at.from.Signature}
		if n.Is("object", "object_type") {
			ReadMembers(&d, n)
			d.Dynamic = d.Dynamic || n.Is("object_type") && len(d.Members) == 0
		} else {
			d.Members = []decl.Decl{Function(n)}
			d.Members[0].Name, d.Members[0].Public = decl.CallSignature, false
		}
		if n.Is("object") {
			d.Value = "{}"
		}
		shift(&d, r.LineOf(at.from, at.text)-1)
		return []decl.Decl{d}
	})[0]
}

// title is what to call a type that has no name but that of the declaration which holds it.
func (r *rules) title(s *symbol) string {
	for s.Owner != nil && slices.Contains([]string{"constructor", "default", decl.CallSignature, decl.WholeExport}, s.Name) {
		s = s.Owner
	}
	return s.Name
}

func shift(d *decl.Decl, lines int) {
	if d.Line == 1 {
		d.Column = 0 // the text was parsed apart from what precedes it on its line
	}
	for i := range d.Params {
		d.Params[i].FallbackLine += lines
	}
	d.Line, d.EndLine = d.Line+lines, d.EndLine+lines
	for _, inner := range [...][]decl.Decl{d.Members, d.Locals, d.Options} {
		for i := range inner {
			shift(&inner[i], lines)
		}
	}
}

func (r *rules) Resolve(from *symbol, expr string) *symbol {
	if expr == "" {
		return nil
	}
	return r.types.Get(&r.Table, dynamic.Key{Of: from, Text: expr}, func() *symbol {
		i := slices.IndexFunc(from.Params, func(p decl.Param) bool { return p.Name == expr })
		switch {
		case i < 0:
			return r.resolve(place{from, expr}, parseType(expr))
		case from.Params[i].Type == expr:
			return nil
		case from.Params[i].Type != "":
			// Where a comment names a type that leads nowhere, the code still tells.
			if t := r.Resolve(from, from.Params[i].Type); t != nil || from.Language != syntax.JavaScript {
				return t
			}
		}
		from := r.WithBody(from)
		if j := slices.IndexFunc(from.Options, func(keys decl.Decl) bool { return keys.Name == expr }); j >= 0 {
			return r.options(from)[j]
		}
		return nil
	})
}

// options returns the types made of the keys that a function reads from its parameters.
func (r *rules) options(function *symbol) []*symbol {
	return r.Make(dynamic.Key{Of: function, Text: "options"}, func() []decl.Decl {
		options := slices.Clone(function.Options)
		for i := range options {
			options[i].Name, options[i].Type, options[i].Signature = r.title(function), "", function.Signature
		}
		return options
	})
}

func (r *rules) resolve(at place, n tree.Node) *symbol {
	if n.Is("union_type") {
		if parts := slices.DeleteFunc(slices.Collect(n.NamedChildren()), isNothing); len(parts) == 1 {
			return r.resolve(at, parts[0])
		}
	}
	_, derived := r.utility(at, n)
	if found := r.named(at, n); len(found) > 0 && !derived {
		// No one symbol stands for the type of a function that has overloads.
		if found[0] == nil || found[0].From != "" || found[0].Overload {
			return nil
		}
		if parameter := found[0]; parameter.Line == 0 && parameter.Kind == decl.Type {
			return r.Resolve(parameter, parameter.Type)
		}
		return found[0]
	}
	if len(r.shape(at, n).Symbols) == 0 {
		return nil
	}
	return r.Make(dynamic.Key{Of: at.from, Text: "type " + n.Text()}, func() []decl.Decl {
		d := decl.Decl{Name: r.title(at.from), Kind: decl.Type, Public: true, Type: n.Text(), Signature: at.from.Signature}
		if inner := n.Field("type_arguments").FirstNamed(); inner.Is("type_identifier") {
			d.Name = inner.Text()
		}
		d.Line = r.LineOf(at.from, d.Type)
		d.EndLine = d.Line + strings.Count(d.Type, "\n")
		return []decl.Decl{d}
	})[0]
}

func (r *rules) TypeOf(s *symbol) *symbol {
	return r.held.Get(&r.Table, dynamic.Key{Of: s}, func() *symbol {
		switch {
		case s.Kind == decl.Function || s.Kind == decl.Method:
			result := r.Result(s)
			if result.Receiver {
				return s.Owner
			}
			return result.Type
		case s.Kind == decl.Type || s.From != "":
			return nil
		case s.Type != "":
			return r.Resolve(s, s.Type)
		case s.Dynamic && len(s.Members) == 0 || s.Value == "":
			return nil
		}
		return r.valueType(place{s, s.Value}, parseValue(s.Value))
	})
}

// valueType returns what holds the members of an expression's value.
func (r *rules) valueType(at place, n tree.Node) *symbol {
	switch n.Kind() {
	case "object":
		return r.literal(at, n)
	case "parenthesized_expression", "satisfies_expression", "non_null_expression":
		return r.valueType(at, n.FirstNamed())
	case "as_expression":
		if n.Child("const").Exists() {
			return r.valueType(at, n.FirstNamed())
		}
		return r.resolve(at, n.Child("as").Next())
	case "new_expression":
		if found := r.lookup(at.from, n.Field("constructor").Text()); len(found) > 0 {
			return r.instance(found[0])
		}
	case "call_expression":
		if n.Field("function").Text() == "Object.freeze" {
			return r.valueType(at, n.Field("arguments").FirstNamed())
		}
		return r.returned(r.lookup(at.from, n.Field("function").Text()))
	case "identifier":
		if found := r.lookup(at.from, n.Text()); len(found) == 1 && found[0].From == "" {
			return found[0]
		}
	}
	return nil
}

// instance returns what holds the members of an object made with new.
func (r *rules) instance(class *symbol) *symbol {
	if class.Kind == decl.Module {
		return dynamic.Agreed(r.whole(class), r.instance)
	}
	if class.Kind == decl.Type || class.Kind == decl.Function && len(class.Members) > 0 && len(class.Results) == 0 {
		return class
	}
	return nil
}

// returned is the type that a call of the functions gives at once.
func (r *rules) returned(functions []*symbol) *symbol {
	return dynamic.Agreed(functions, func(function *symbol) *symbol {
		if function == nil || function.Kind == decl.Type {
			return nil
		}
		return dynamic.Agreed(r.Calls(function), func(signature *symbol) *symbol {
			if result := r.Result(signature); !result.Awaited {
				return result.Type
			}
			return nil
		})
	})
}

func (r *rules) Result(function *symbol) dynamic.Result {
	if function.Name == "constructor" {
		return dynamic.Result{Type: function.Owner}
	}
	written := strings.Join(function.Results, "")
	if written == "" {
		function = r.WithBody(function)
	}
	result := dynamic.Result{Awaited: function.Async, Receiver: written == "this" || function.Value == "this"}
	if promised, ok := strings.CutPrefix(written, "Promise<"); ok {
		written, result.Awaited = strings.TrimSuffix(promised, ">"), true
	}
	result.Type = r.Resolve(function, written)
	if result.Type == nil && function.Value != "" && !function.Dynamic {
		result.Type = r.types.Get(&r.Table, dynamic.Key{Of: function}, func() *symbol {
			return r.valueType(place{function, function.Value}, parseValue(function.Value))
		})
	}
	return result
}

func (r *rules) Calls(s *symbol) []*symbol {
	return r.calls.Get(&r.Table, dynamic.Key{Of: s}, func() []*symbol {
		var signatures []*symbol
		switch s.Kind {
		case decl.Function, decl.Method:
			if s.Dynamic && strings.HasPrefix(s.Signature, s.Name+" =") {
				return nil // a variable that may come to hold another function
			}
			return []*symbol{s}
		case decl.Module:
			// Once it is built, require may well give the default export.
			for _, whole := range slices.Concat(r.whole(s), r.defaults(s)) {
				signatures = append(signatures, r.Calls(whole)...)
			}
			return signatures
		case decl.Type:
			return dynamic.Filter(r.Entries(s).Symbols, func(m *symbol) bool { return m.Name == "constructor" && m.Kind == decl.Method })
		}
		if component := r.component(s); component != nil {
			return component
		}
		if held := r.TypeOf(s); held != nil && (held.Kind != decl.Type || strings.HasPrefix(s.Type, "typeof ")) {
			return r.Calls(held)
		}
		if set := r.Entries(s); set.Closed && len(set.Others) == 0 {
			return dynamic.Named(set.Symbols, decl.CallSignature)
		}
		return nil
	})
}
