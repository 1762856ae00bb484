package rust

import (
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/nodes"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// parse returns the tree of a file, with the bodies of its functions blank.
func parse(source []byte) (tree.Node, error) {
	list := tokens.Of(syntax.Rust, source)
	var bodies []int
	for i := 0; i < len(list.Tokens); i++ {
		switch {
		case list.Reads(i, "macro_rules", "!"):
			i = list.Next(i+3) - 1
		case list.Is(i, "fn") && list.IsIdent(i+1):
			i = list.Find(tokens.Span{Start: i, End: len(list.Tokens)}, "{", ";")
			if list.Closed(i) {
				bodies, i = append(bodies, i), list.Next(i)-1
			}
		}
	}
	return nodes.ParseWithout(tree.Parse, syntax.Rust, list, bodies)
}

// readAttributes notes the attributes above n, and what they say of the declaration.
func readAttributes(d *decl.Decl, n tree.Node) {
	for above := n.Prev(); above.Is("attribute_item") || above.IsComment(); above = above.Prev() {
		if attribute := above.Child("attribute"); attribute.Exists() {
			d.Decorators = append(d.Decorators, nodes.Compact(attribute.Text()))
		}
	}
	slices.Reverse(d.Decorators)
	for _, attribute := range d.Decorators {
		d.Hidden = d.Hidden || attribute == "doc(hidden)"
		d.Deprecated = d.Deprecated || strings.HasPrefix(attribute, "deprecated")
	}
}

// readTypeParams returns the type parameters of an item, with the bounds from its where clause too.
func readTypeParams(item tree.Node) []decl.Param {
	var params []decl.Param
	for p := range item.Field("type_parameters").NamedChildren() {
		if p.Is("lifetime") || p.IsComment() || strings.HasPrefix(p.Text(), "'") {
			continue
		}
		declared := lang.SplitOutside(p.Text(), '=')
		if len(declared) == 0 {
			continue
		}
		name, bound, _ := strings.Cut(declared[0], ":")
		param := decl.Param{Name: strings.TrimSpace(name), Default: strings.Join(declared[1:], "")}
		for predicate := range item.Child("where_clause").NamedChildren() {
			if predicate.Field("left").Reads(param.Name) {
				bound = predicate.Field("bounds").FirstNamed().Text()
			}
		}
		param.Type = strings.TrimSpace(bound)
		params = append(params, param)
	}
	return params
}

// serdeOptions maps each option in a declaration's serde attributes, also those under cfg_attr, to its strings.
func serdeOptions(d decl.Decl) map[string][]string {
	options := map[string][]string{}
	for _, attribute := range d.Decorators {
		_, arguments, ok := strings.Cut(attribute, "serde(")
		if !ok {
			continue
		}
		list := tokens.Of(syntax.Rust, []byte("("+arguments))
		for option := range list.Split(list.Inside(0), ",") {
			name := list.Text(option.Start)
			if list.Is(option.Start+1, "(") {
				option = list.Argument(option.Start+1, "deserialize")
			}
			options[name] = append(options[name], list.Strings(option)...)
		}
	}
	return options
}

// readKeys gives the fields or variants of a type that serde reads their serialised names.
func readKeys(owner *decl.Decl) {
	shared := serdeOptions(*owner)
	if len(shared) == 0 && !slices.Contains(owner.Bases, "Deserialize") && !slices.Contains(owner.Bases, "Serialize") {
		return
	}
	for i, m := range owner.Members {
		own := serdeOptions(m)
		has := func(options map[string][]string, name string) bool { _, ok := options[name]; return ok }
		owner.Members[i].Keys = []decl.Key{{
			Format:   "serde",
			Name:     append(own["rename"], lang.Recase(m.Name, strings.Join(shared["rename_all"], "")))[0],
			Aliases:  own["alias"],
			Inline:   has(own, "flatten"),
			Skipped:  has(own, "skip") || has(own, "skip_deserializing"),
			Optional: has(own, "default") || has(shared, "default") || Name(m.Type) == "Option",
		}}
	}
}

// readBody takes from the tokens of a function's body what says something of defaults. Its Value is
// the expression, if it has no parameters and only that. Its Locals are the fields that it sets.
func readBody(d *decl.Decl, body tree.Node) {
	const longest = 16 << 10 // of a constructor
	if body.End()-body.Start() > longest {
		return
	}
	if d.Kind == decl.Method && len(d.Params) == 1 {
		d.Locals = nodes.Assignments(syntax.Rust, body, "self")
	}
	constructs := d.Kind == decl.Function && (len(d.Params) == 0 || d.Name == "new")
	if !constructs && !slices.ContainsFunc(d.Params, func(p decl.Param) bool { return Name(p.Type) == "Option" }) {
		return
	}
	list := tokens.Of(syntax.Rust, []byte(body.Text()))
	for i := range list.Tokens {
		at := slices.IndexFunc(d.Params, func(p decl.Param) bool { return list.Is(i, p.Name) })
		if at >= 0 && !list.Is(i-1, ".") && list.Reads(i+1, ".", "unwrap_or", "(") {
			d.Params[at].Fallback, d.Params[at].FallbackLine = list.Slice(list.Inside(i+3)), body.Line()+list.Line(i)-1
		}
	}
	inside := list.Inside(0)
	if !constructs || list.Find(inside, ";") < inside.End && len(d.Params) > 0 {
		return
	}
	if list.Find(inside, ";", "{") == inside.End && len(d.Params) == 0 {
		d.Value = list.Slice(inside)
	}
	if len(d.Results) == 1 {
		d.Locals = literalFields(list, Name(d.Results[0]), body.Line()-1)
	}
}

// literalFields returns the fields of the literal of a type with which a body ends.
func literalFields(list *tokens.List, typ string, linesBefore int) []decl.Decl {
	inside := list.Inside(0)
	var fields []decl.Decl
	for i := inside.Start; i < inside.End; i = list.Next(i) {
		isResult := list.Is(i, "{") && list.Next(i) == inside.End && list.IsWord(i-1) && (i == 2 || list.Is(i-2, ";", "}"))
		if !isResult || typ != "Self" && !list.Is(i-1, "Self", typ) {
			continue
		}
		for pair := range list.Split(list.Inside(i), ",") {
			if list.Is(pair.Start+1, ":") {
				fields = append(fields, decl.Decl{
					Name: list.Text(pair.Start), Kind: decl.Field, Line: linesBefore + list.Line(pair.Start),
					Value: list.Slice(tokens.Span{Start: pair.Start + 2, End: pair.End}), Signature: nodes.Brief(list.Slice(pair)),
				})
			}
		}
	}
	return fields
}
