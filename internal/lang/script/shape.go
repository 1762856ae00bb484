package script

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang/dynamic"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// Shape lists the members of a type expression or, given its name, of a parameter.
func (r *rules) Shape(from *symbol, expr string) dynamic.Set {
	return r.shapes.Get(&r.Table, dynamic.Key{Of: from, Text: expr}, func() dynamic.Set {
		if slices.ContainsFunc(from.Params, func(p decl.Param) bool { return p.Name == expr }) {
			return r.entriesOf(r.Resolve(from, expr))
		}
		return r.shape(place{from, expr}, parseType(expr))
	})
}

// place is where an expression is written: within a declaration, as this text.
type place struct {
	from *symbol
	text string
}

func (r *rules) shape(at place, n tree.Node) dynamic.Set {
	switch n.Kind() {
	case "parenthesized_type", "readonly_type":
		return r.shape(at, n.FirstNamed())
	case "union_type", "intersection_type":
		set := dynamic.Set{Closed: true}
		for part := range n.NamedChildren() {
			if !part.IsComment() {
				set.Add(r.shape(at, part))
			}
		}
		return set
	case "object_type", "function_type", "constructor_type":
		return r.Entries(r.literal(at, n))
	case "literal_type", "predefined_type":
		if isNothing(n) {
			return dynamic.Set{Closed: true}
		}
		return dynamic.Set{Closed: !slices.Contains([]string{"any", "unknown", "object"}, n.Text()), Others: []string{n.Text()}}
	case "array_type", "tuple_type":
		return dynamic.Set{Closed: true, Others: []string{"array"}}
	case "template_literal_type":
		return dynamic.Set{Closed: true, Others: []string{"string"}}
	case "generic_type":
		if set, ok := r.utility(at, n); ok {
			return set
		}
	}
	found := r.named(at, n)
	if len(found) == 0 || found[0] != nil && found[0].From != "" {
		return r.standard(at.from, cmp.Or(n.Field("name"), n).Text())
	}
	if len(found) == 1 && found[0] != nil && strings.Contains(found[0].Signature, "enum ") && !n.Is("type_query") {
		return dynamic.Set{} // its values are strings or numbers
	}
	return r.entriesOf(found...)
}

// standard knows the platform's types that are common among options and as bases.
func (r *rules) standard(from *symbol, name string) dynamic.Set {
	switch decl.CalleeName(name) {
	case "Array", "ReadonlyArray":
		return dynamic.Set{Closed: true, Others: []string{"array"}}
	case "URL", "RegExp", "Date", "Function", "Buffer", "Uint8Array":
		return dynamic.Set{Closed: true, Others: []string{name}}
	case "Error", "TypeError", "RangeError":
		if from.Kind == decl.Type && from.Type == "" {
			return dynamic.Set{Closed: true, Symbols: r.Implied(from, "name message stack cause captureStackTrace stackTraceLimit")}
		}
	case "EventEmitter":
		if from.Kind == decl.Type && from.Type == "" {
			return dynamic.Set{Closed: true, Symbols: r.Implied(from, emitterMembers)}
		}
	}
	return dynamic.Set{}
}

func isNothing(n tree.Node) bool {
	return slices.Contains([]string{"null", "undefined", "void", "never"}, n.Text())
}

// utility evaluates the types that make one object type from another: the standard
// ones, and those that libraries define under customary names.
func (r *rules) utility(at place, n tree.Node) (dynamic.Set, bool) {
	arguments := slices.DeleteFunc(slices.Collect(n.Field("type_arguments").NamedChildren()), tree.Node.IsComment)
	if len(arguments) == 0 {
		return dynamic.Set{}, false
	}
	first, last := arguments[0], arguments[len(arguments)-1]
	switch name := n.Field("name").Text(); name {
	case "Partial", "Required", "Readonly", "NonNullable", "DeepPartial", "PartialDeep", "DeepReadonly", "ReadonlyDeep",
		"Simplify", "Prettify", "Mutable", "Writable", "SetOptional", "SetRequired":
		return r.shape(at, first), true
	case "PropsWithChildren", "React.PropsWithChildren":
		set := r.shape(at, first)
		set.Inherit(dynamic.Set{Symbols: r.Implied(at.from, "children"), Closed: true})
		return set, true
	case "z.infer", "z.input", "z.output", "z.TypeOf":
		return r.inferred(at, first), true
	case "Omit", "Except", "Pick":
		set := r.shape(at, first)
		if keys, ok := r.keys(at, last); ok {
			set.Symbols = dynamic.Filter(set.Symbols, func(s *symbol) bool { return slices.Contains(keys, s.Name) == (name == "Pick") })
		}
		return set, true
	case "Record":
		keys, ok := r.keys(at, first)
		return dynamic.Set{Closed: ok, Symbols: r.Make(dynamic.Key{Of: at.from, Text: n.Text()}, func() (fields []decl.Decl) {
			for _, key := range keys {
				line := r.LineOf(at.from, n.Text())
				fields = append(fields, decl.Decl{Name: key, Kind: decl.Field, Line: line, EndLine: line, Public: true, Type: last.Text(), Signature: key + ": " + last.Text()})
			}
			return fields
		})}, true
	}
	return dynamic.Set{}, false
}

// keys returns the strings of a type that is a union of nothing else.
func (r *rules) keys(at place, n tree.Node) (keys []string, ok bool) {
	set := r.shape(at, n)
	for _, literal := range set.Others {
		if decl.Unquote(literal) == literal {
			return nil, false
		}
		keys = append(keys, decl.Unquote(literal))
	}
	return keys, set.Closed && len(keys) > 0
}
