package script

import (
	"cmp"
	"slices"
	"strings"

	"audit/internal/lang/nodes"
	"audit/internal/syntax/decl"
	"audit/internal/syntax/tree"
)

// destructured adds the keys of an object pattern, with their defaults.
func destructured(keys *decl.Decl, pattern tree.Node) {
	for n := range pattern.NamedChildren() {
		switch key := cmp.Or(n.Field("key"), n.Field("left"), n); {
		case n.Is("rest_pattern") || key.Is("computed_property_name"):
			keys.Dynamic = true
		case !n.IsComment():
			addKey(keys, key, n, cmp.Or(n.Field("right"), n.Field("value").Field("right")))
		}
	}
}

func addKey(keys *decl.Decl, key, use, fallback tree.Node) {
	d := decl.Decl{
		Name: decl.Unquote(key.Text()), Kind: decl.Field, Line: key.Line(), EndLine: key.Line(), Public: true, Optional: true,
		Value: nodes.Expression(fallback), Signature: nodes.Brief(use.Text()), Dynamic: true,
	}
	i := slices.IndexFunc(keys.Members, func(m decl.Decl) bool { return m.Name == d.Name })
	if i < 0 {
		keys.Members = append(keys.Members, d)
	} else if keys.Members[i].Value == "" && d.Value != "" {
		keys.Members[i] = d
	}
}

// keysRead adds the keys that the code in scope reads from an options object, which
// it calls name. They are Dynamic if the object gets to where it cannot be followed.
func keysRead(keys *decl.Decl, name string, scope tree.Node, hops int) {
	const mostHops, mostKeys = 3, 500
	for n := range scope.Descendants() {
		if n.End()-n.Start() != len(name) || !n.Is("identifier", "member_expression", "shorthand_property_identifier") || n.Text() != name {
			continue
		}
		use := widened(keys, n)
		parent := use.Parent()
		target := cmp.Or(parent.Field("name"), parent.Field("left"))
		switch {
		case len(keys.Members) > mostKeys:
			keys.Dynamic = true
			return
		case parent.Is("member_expression"):
			keyAccess(keys, parent)
		case use == target || parent.Is("unary_expression", "binary_expression") || use.FieldName() == "condition":
		case target.Is("object_pattern"):
			destructured(keys, target)
		case target.Text() == name:
		case hops < mostHops && parent.Is("variable_declarator"):
			keysRead(keys, target.Text(), scope, hops+1)
		case hops < mostHops && target.Field("object").Is("this") && nodes.Enclosing(n, "class_body").Exists():
			keysRead(keys, target.Text(), nodes.Enclosing(n, "class_body"), hops+1)
		default:
			keys.Dynamic = true
		}
	}
}

func keyAccess(keys *decl.Decl, access tree.Node) {
	parent := access.Parent()
	if access.FieldName() == "function" {
		keys.Dynamic = true // what has methods is more than options
	}
	if operator := parent.Field("operator").Text(); access.FieldName() == "left" && slices.Contains([]string{"??", "||", "??=", "||="}, operator) {
		addKey(keys, access.Field("property"), parent, parent.Field("right"))
	} else {
		addKey(keys, access.Field("property"), access, tree.Node{})
	}
}

// dropOverrides forgets the values of the keys after a spread: they are imposed, not defaults.
func dropOverrides(members []decl.Decl, spread tree.Node) {
	for after := spread.Next(); after.Exists(); after = after.Next() {
		for i := range members {
			if members[i].Name == decl.Unquote(after.Field("key").Text()) {
				members[i].Value = ""
			}
		}
	}
}

// widened returns the largest expression around n that has all of n's keys, such
// as n || {} or {...defaults, ...n}, and notes the defaults that it is merged with.
func widened(keys *decl.Decl, n tree.Node) tree.Node {
	for {
		parent := n.Parent()
		switch operator := parent.Field("operator").Text(); {
		case parent.Is("parenthesized_expression", "as_expression", "non_null_expression"), operator == "||", operator == "??":
			n = parent
		case parent.Is("spread_element") && parent.Parent().Is("object"):
			n = parent.Parent()
			known := len(keys.Members)
			ReadMembers(keys, n)
			dropOverrides(keys.Members[known:], parent)
			keys.Bases = slices.DeleteFunc(keys.Bases, func(base string) bool { return base == "typeof "+parent.FirstNamed().Text() })
		case parent.Parent().Field("function").Text() == "Object.assign" && parent.FirstNamed().Is("object"):
			for other := range parent.NamedChildren() {
				if other.Is("object") {
					ReadMembers(keys, other)
				} else if other != n {
					keys.Bases = append(keys.Bases, "typeof "+strings.TrimSpace(nodes.Expression(other)))
				}
			}
			n = parent.Parent()
		default:
			return n
		}
	}
}
