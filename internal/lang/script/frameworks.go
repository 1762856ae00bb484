package script

import (
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/dynamic"
	"audit/internal/lang/tokens"
	"audit/internal/syntax"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// component returns the signature of a React component whose props only a wrapper
// shows, as in const C: FC<Props> or forwardRef<Element, Props>(...).
func (r *rules) component(s *symbol) []*symbol {
	props := ""
	if declared := lang.ParseType(s.Language, s.Type); len(declared.Args) == 1 {
		switch decl.CalleeName(declared.Name) {
		case "FC", "VFC", "FunctionComponent", "ComponentType":
			props = declared.Args[0]
		}
	} else if s.Type == "" && (strings.Contains(s.Value, "forwardRef") || strings.Contains(s.Value, "memo")) {
		props = r.wrappedProps(s, parseIn(syntax.TSX, "("+s.Value+"\n)").FirstNamed().FirstNamed())
	}
	if props == "" {
		return nil
	}
	return r.Make(dynamic.Key{Of: s, Text: "component"}, func() []decl.Decl {
		signature := *s.Decl
		signature.Kind, signature.Type, signature.Value = decl.Function, "", ""
		signature.Params = []decl.Param{{Name: "props", Type: props, Optional: true}}
		return []decl.Decl{signature}
	})
}

// wrappedProps returns the type of the props of a component in memo or forwardRef, or "".
func (r *rules) wrappedProps(from *symbol, n tree.Node) string {
	var params []decl.Param
	switch n.Kind() {
	case "call_expression":
		position := slices.Index([]string{"memo", "forwardRef"}, decl.CalleeName(n.Field("function").Text()))
		if position < 0 {
			return ""
		}
		if given := slices.Collect(n.Field("type_arguments").NamedChildren()); position < len(given) {
			return given[position].Text()
		}
		return r.wrappedProps(from, n.Field("arguments").FirstNamed())
	case "identifier":
		if found := r.lookup(from, n.Text()); len(found) == 1 && found[0].Path == from.Path && len(r.Calls(found[0])) == 1 {
			params = r.Calls(found[0])[0].Params
		}
	default:
		params = Function(n).Params
	}
	if len(params) == 0 {
		return ""
	}
	return params[0].Type
}

// schemaObject returns the object that lists the keys of a schema such as z.object({...}),
// and whether the methods that are called on it leave the keys as they are.
func schemaObject(n tree.Node) (object tree.Node, closed bool) {
	closed = true
	for n.Is("call_expression") {
		callee := n.Field("function")
		switch callee.Field("property").Text() {
		case "object", "strictObject":
			if first := n.Field("arguments").FirstNamed(); first.Is("object") {
				return first, closed
			}
		case "strict", "partial", "optional", "default", "describe", "refine", "superRefine", "readonly":
		default:
			closed = false
		}
		n = callee.Field("object")
	}
	return tree.Node{}, false
}

// inferred lists the keys of z.infer<typeof schema>, given the argument.
func (r *rules) inferred(at place, argument tree.Node) dynamic.Set {
	found := r.named(at, argument)
	if len(found) != 1 || found[0] == nil {
		return dynamic.Set{}
	}
	object, closed := schemaObject(parseValue(found[0].Value))
	if !object.Exists() {
		return dynamic.Set{}
	}
	set := r.Entries(r.literal(place{found[0], found[0].Value}, object))
	set.Closed = set.Closed && closed
	return set
}

// schemaDefault returns the default in z.number().default(5) or { type: "number", default: 5 }, or "".
func schemaDefault(value string) string {
	if !strings.Contains(value, "default") {
		return ""
	}
	list := tokens.Of(syntax.TypeScript, []byte(value))
	if at := list.Find(list.All(), "default"); list.Reads(at-1, ".", "default", "(") {
		return list.Slice(list.Inside(at + 1))
	}
	if !list.Is(0, "{") {
		return ""
	}
	// Without these, default is just one of a table's keys.
	if inside := list.Inside(0); list.Find(inside, "type", "enum", "format", "description", "validator") == inside.End {
		return ""
	}
	for pair := range list.Split(list.Inside(0), ",") {
		if list.Unquote(pair.Start) == "default" && list.Is(pair.Start+1, ":") {
			return list.Slice(tokens.Span{Start: pair.Start + 2, End: pair.End})
		}
	}
	return ""
}
