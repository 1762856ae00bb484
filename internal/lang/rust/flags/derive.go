package flags

import (
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax/tree"
)

// property is one entry of an attribute: `long`, `long = "name"` or `long("name")`.
type property struct {
	name  string
	value tree.Node
}

// properties returns the entries of those attributes above n that have one of the names.
func properties(n tree.Node, names ...string) []property {
	var found []property
	for item := n.Prev(); item.Is("attribute_item") || item.IsComment(); item = item.Prev() {
		attribute := item.Child("attribute")
		tokens := attribute.Child("token_tree")
		if slices.Contains(names, attribute.FirstNamed().Text()) {
			found = append(found, entries(tokens)...)
		}
		if attribute.FirstNamed().Text() != "cfg_attr" {
			continue
		}
		for token := range tokens.Children() {
			if slices.Contains(names, token.Text()) {
				found = append(found, entries(token.Next())...)
			}
		}
	}
	return found
}

func entries(tokens tree.Node) []property {
	var found []property
	for token := range tokens.Children() {
		if !token.Is("identifier") || token.Prev().Is("=") {
			continue
		}
		p := property{name: token.Text()}
		switch next := token.Next(); {
		case next.Is("="):
			p.value = next.Next()
		case next.Is("token_tree"):
			p.value = next.FirstNamed()
		}
		// Of a longer expression, the first token is not the value.
		if after := p.value.Next(); after.Exists() && !after.Is(",", ")") && !p.value.Is("&") {
			p.value = after
		}
		found = append(found, p)
	}
	return found
}

func clapProperties(n tree.Node) []property {
	return properties(n, "arg", "command", "clap", "structopt")
}

func has(list []property, names ...string) bool {
	return slices.ContainsFunc(list, func(p property) bool { return slices.Contains(names, p.name) })
}

func derives(n tree.Node, traits ...string) bool { return has(properties(n, "derive"), traits...) }

// setOf names the flags of the struct or variant that holds a field.
func setOf(field tree.Node) cli.Set {
	owner := field.Parent().Parent()
	if owner.Is("enum_variant") {
		return cli.Set{Name: strconv.Itoa(owner.Line()), Private: true}
	}
	return cli.Set{Name: owner.Field("name").Text()}
}

// typeSet names the flags of the struct in a type such as Box<init::Args>.
func typeSet(typ tree.Node) cli.Set {
	name := strings.TrimRight(typ.Text(), ">")
	return cli.Set{Name: name[strings.LastIndexAny(name, ":<")+1:]}
}

// withAttributes returns the text of n, after its attributes and doc comments.
func withAttributes(n tree.Node) string {
	text := n.Text()
	for item := n.Prev(); item.Is("attribute_item") || item.IsComment(); item = item.Prev() {
		if item.IsComment() {
			text += " " + item.Text()
		} else {
			text = item.Text() + " " + text
		}
	}
	return text
}

func (r *reader) field(n tree.Node) {
	list := clapProperties(n)
	if len(list) == 0 {
		return
	}
	name := strings.TrimPrefix(n.Field("name").Text(), "r#")
	flag := cli.NewFlag(n.Line(), withAttributes(n))
	flag.Set, flag.Local = setOf(n), true
	flag.Hidden = flag.Hidden || strings.Contains(flag.Text, "#[cfg(") // not every build has it
	for _, p := range list {
		switch {
		case p.name == "long" && !p.value.Exists():
			flag.Names = append(flag.Names, "--"+longName(n, name))
		case p.name == "short" && !p.value.Exists():
			flag.Names = append(flag.Names, "-"+name[:min(1, len(name))])
		case p.name == "flatten":
			r.flatten(n.Field("type"))
		case (p.name == "id" || p.name == "name") && has(list, "long"):
			for _, id := range r.names(p.value, 0) { // a bare long is named after it
				flag.Names = append(flag.Names, "--"+cli.Kebab(id), "--"+id)
			}
		default:
			r.apply(&flag, p.name, p.value)
		}
	}
	r.Add(flag)
}

// longName spells a field's name as the rename_all of its type asks. With a style that
// is not known here, [reader.noteRenaming] leaves the flags open.
func longName(field tree.Node, name string) string {
	if renaming(field.Parent().Parent()) == "snake" {
		return name
	}
	return cli.Kebab(name)
}

// renaming returns "kebab", "snake", or the other style that a type sets.
func renaming(typ tree.Node) string {
	for _, p := range clapProperties(typ) {
		if p.name == "rename_all" {
			return strings.TrimRight(strings.TrimSuffix(strings.Trim(p.value.Text(), `"`), "case"), "-_")
		}
	}
	return "kebab"
}

func (r *reader) flatten(typ tree.Node) {
	r.Shared = append(r.Shared, typeSet(typ))
	if strings.Contains(typ.Text(), "Verbosity") {
		r.AddBuiltIn(typ.Line(), "clap-verbosity-flag", "--verbose", "-v", "--quiet", "-q")
	} else if strings.HasPrefix(typ.Text(), "clap_") {
		r.Habits |= cli.OpenFlags
	}
}

func (r *reader) variants(enum tree.Node) {
	r.noteRenaming(enum, cli.OpenCommands)
	if derives(enum, "Parser", "StructOpt") {
		r.Groups[enum.Field("name").Text()] = enum.Line()
	}
	for variant := range enum.Field("body").NamedChildren() {
		if !variant.Is("enum_variant") {
			continue
		}
		command := cli.Command{Names: []string{cli.Kebab(variant.Field("name").Text())}, Line: variant.Line()}
		command.Set = cli.Set{Name: strconv.Itoa(variant.Line()), Private: true}
		if body := variant.Field("body"); body.Is("ordered_field_declaration_list") {
			command.Set = typeSet(body.Field("type"))
		}
		for _, p := range clapProperties(variant) {
			if p.name == "name" || strings.Contains(p.name, "alias") {
				command.Names = append(r.names(p.value, cli.OpenCommands), command.Names...)
			}
		}
		r.Commands = append(r.Commands, command)
	}
}

func (r *reader) parser(n tree.Node) {
	r.noteRenaming(n, cli.OpenFlags)
	name := n.Field("name").Text()
	for field := range n.Field("body").NamedChildren() {
		switch list := clapProperties(field); {
		case !field.Is("field_declaration"):
		case has(list, "subcommand"):
			r.Shared = append(r.Shared, cli.Set{Name: name}) // it may be the program itself
			if !derives(n, "Args") {
				r.Groups[name] = field.Line()
			}
		case !has(list, "long", "short", "skip"):
			r.Operands[name] = true
		}
	}
}

func (r *reader) noteRenaming(n tree.Node, unknown cli.Habits) {
	if style := renaming(n); style != "kebab" && (style != "snake" || !n.Is("struct_item")) {
		r.Habits |= unknown
	}
}
