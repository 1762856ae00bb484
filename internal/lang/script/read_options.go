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
		if !n.Reads(name) || !n.Is("identifier", "member_expression", "shorthand_property_identifier") {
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
	if fallback := fallbackOf(access); fallback.Exists() {
		addKey(keys, access.Field("property"), parent, fallback)
	} else {
		addKey(keys, access.Field("property"), access, tree.Node{})
	}
}

// fallbackOf returns what the code around a value puts in its place when it is not given:
// the 5 of x ?? 5, x === undefined ? 5 : x and if (!x) x = 5.
func fallbackOf(value tree.Node) tree.Node {
	parent := value.Parent()
	switch role := value.FieldName(); {
	case role == "left" && parent.Field("operator").Is("??", "||", "??=", "||="):
		return parent.Field("right")
	case role == "alternative" && testsPresence(parent.Field("condition"), value):
		return parent.Field("consequence")
	case role == "consequence" && testsPresence(parent.Field("condition"), value):
		return parent.Field("alternative")
	case role != "left" || !parent.Is("assignment_expression"):
		return tree.Node{}
	}
	branch := parent.Parent()
	if branch.Parent().Is("statement_block") {
		branch = branch.Parent()
	}
	condition := branch.Parent().Field("condition").FirstNamed()
	if branch.FieldName() == "consequence" && testsAbsence(condition, value) {
		return parent.Field("right")
	}
	return tree.Node{}
}

// testsPresence reports whether a condition asks only whether the value is given, in either sense.
func testsPresence(condition, value tree.Node) bool {
	for condition.Is("parenthesized_expression") {
		condition = condition.FirstNamed()
	}
	name, left, right := value.Text(), condition.Field("left"), condition.Field("right")
	return condition.Reads(name) || condition.Reads("!"+name) || left.Reads("typeof "+name) ||
		left.Reads(name) && (right.Is("undefined", "null") || right.Reads("void 0"))
}

func testsAbsence(condition, value tree.Node) bool {
	if !testsPresence(condition, value) {
		return false
	}
	right := condition.Field("right")
	comparesToNothing := !right.Is("string") || decl.Unquote(right.Text()) == "undefined"
	return condition.Is("unary_expression") || condition.Field("operator").Is("==", "===") && comparesToNothing
}

// paramFallback returns the fallback at the first place where a body uses a parameter for more than a test.
func paramFallback(name string, body tree.Node) tree.Node {
	const reach = 4 // uses, among which a fallback comes early if at all
	uses := 0
	for n := range body.Descendants() {
		if !n.Reads(name) || !n.Is("identifier") {
			continue
		}
		uses++
		if fallback := fallbackOf(n); fallback.Exists() || uses == reach {
			return fallback
		}
	}
	return tree.Node{}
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
