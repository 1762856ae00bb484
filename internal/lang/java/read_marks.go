package java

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

// parse returns the tree of a file, with nothing inside any braces but those of a type.
func parse(source []byte) (tree.Node, error) {
	list := tokens.Of(syntax.Java, source)
	var bodies []int
	declaresType := false
	for i := 0; i < len(list.Tokens); i++ {
		switch {
		case list.Is(i, "class", "interface", "enum", "record") && list.IsIdent(i+1):
			declaresType = true
		case list.Is(i, "{") && declaresType:
			declaresType = false
		case list.Closed(i):
			if list.Is(i, "{") {
				bodies = append(bodies, i)
			}
			i = list.Next(i) - 1
		}
	}
	return nodes.ParseWithout(tree.Parse, syntax.Java, list, bodies)
}

// readAnnotations notes a declaration's annotations, and what they say of it.
func readAnnotations(d *decl.Decl, modifiers tree.Node) {
	for n := range modifiers.NamedChildren() {
		if !n.IsComment() {
			d.Decorators = append(d.Decorators, strings.TrimPrefix(nodes.Compact(n.Text()), "@"))
		}
	}
	d.ReadMarks()
}

func readTypeParams(list tree.Node) []decl.Param {
	var params []decl.Param
	for p := range list.NamedChildren() {
		name, bound := p.Child("type_identifier", "identifier"), p.Child("type_bound").FirstNamed()
		params = append(params, decl.Param{Name: name.Text(), Type: bound.Text()})
	}
	return params
}

// jacksonKeys returns a member's serialised name, if its annotations or its class's naming strategy speak of it.
func jacksonKeys(owner, member decl.Decl) []decl.Key {
	key := decl.Key{Format: "jackson", Name: member.Name}
	spoken := false
	for _, annotation := range owner.Decorators {
		if strategy := namingStrategy(annotation); strategy != "" && member.Kind == decl.Field {
			key.Name, spoken = lang.Recase(member.Name, strategy), true
		}
	}
	for _, annotation := range member.Decorators {
		list := tokens.Of(syntax.Java, []byte(annotation))
		open := list.Find(list.All(), "(")
		names := list.Strings(list.Argument(open, "value"))
		if !list.Is(open+2, "=") {
			names = list.Strings(list.Inside(open))
		}
		switch decl.CalleeName(annotation) {
		case "JsonProperty", "JsonSetter", "SerializedName":
			key.Name = append(names, key.Name)[0]
			key.Aliases = append(key.Aliases, list.Strings(list.Argument(open, "alternate"))...)
		case "JsonAlias":
			key.Aliases = append(key.Aliases, names...)
		case "JsonIgnore":
			key.Skipped = true
		case "JsonUnwrapped":
			key.Inline = true
		default:
			continue
		}
		spoken = true
	}
	if !spoken {
		return nil
	}
	return []decl.Key{key}
}

// namingStrategy returns the case that a JsonNaming annotation asks for, as [lang.Recase] names it, or "".
func namingStrategy(annotation string) string {
	switch {
	case decl.CalleeName(annotation) != "JsonNaming":
		return ""
	case strings.Contains(annotation, "UpperSnakeCase"):
		return "SCREAMING_SNAKE_CASE"
	case strings.Contains(annotation, "SnakeCase"):
		return "snake_case"
	case strings.Contains(annotation, "KebabCase"):
		return "kebab-case"
	case strings.Contains(annotation, "UpperCamelCase"):
		return "PascalCase"
	}
	return ""
}

// writesMembers reports whether an annotation is one of Lombok's that add members at compile time.
func writesMembers(annotation string) bool {
	return slices.Contains([]string{
		"Data", "Value", "Getter", "Setter", "With", "Builder", "SuperBuilder", "Delegate", "FieldNameConstants",
		"AllArgsConstructor", "NoArgsConstructor", "RequiredArgsConstructor", "UtilityClass", "StandardException",
	}, annotation[strings.LastIndexByte(annotation, '.')+1:]) || strings.HasSuffix(annotation, "*")
}
