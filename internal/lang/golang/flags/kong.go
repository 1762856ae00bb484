package flags

import (
	"cmp"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/pattern"
)

// Kong's tags are written as `name:"x" cmd:""` or as `kong:"name='x',cmd"`.
var (
	tagEntry  = pattern.Lazy(`(\w+)(?::"((?:[^"\\]|\\.)*)")?`)
	kongEntry = pattern.Lazy(`([\w-]+)(?:=(?:'([^']*)'|([^,]*)))?`)
)

type tags map[string]string

func (t tags) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := t[key]
		return ok
	})
}

func tagsOf(field *ast.Field) tags {
	if field.Tag == nil {
		return nil
	}
	text, _ := strconv.Unquote(field.Tag.Value)
	found := tags{}
	for _, entry := range tagEntry().FindAllStringSubmatch(text, -1) {
		found[entry[1]] = entry[2]
	}
	for _, entry := range kongEntry().FindAllStringSubmatch(found["kong"], -1) {
		found[entry[1]] = entry[2] + entry[3]
	}
	return found
}

func (r *reader) kongType(spec *ast.TypeSpec) {
	if fields, ok := spec.Type.(*ast.StructType); ok {
		r.kongStruct(fields, cli.Set{Name: spec.Name.Name})
	}
}

// kongStruct reads a struct in which some field has one of kong's tags.
func (r *reader) kongStruct(typ *ast.StructType, set cli.Set) {
	tagged := slices.ContainsFunc(typ.Fields.List, func(f *ast.Field) bool { return tagsOf(f).has("help", "cmd", "kong") })
	if !tagged || r.chained[typ] {
		return
	}
	r.chained[typ] = true
	for _, field := range typ.Fields.List {
		tags := tagsOf(field)
		if tags.has("passthrough") {
			r.Trailing = append(r.Trailing, set)
		}
		if len(field.Names) == 0 || tags.has("embed") {
			r.kongEmbed(field, tags)
		}
		for _, name := range field.Names {
			switch {
			case !name.IsExported() || tags.has("-", "arg", "embed"):
			case tags.has("cmd"):
				r.kongCommand(field, name.Name, tags)
				r.Shared = append(r.Shared, set) // it may be the program itself
			default:
				r.kongFlag(field, name.Name, tags, set)
			}
		}
	}
}

func (r *reader) kongEmbed(field *ast.Field, tags tags) {
	if tags.has("prefix") || strings.Contains(r.source(field.Type), ".") {
		r.Habits |= cli.OpenFlags | cli.OpenCommands
	}
	r.Shared = append(r.Shared, r.typeSet(field.Type))
}

// typeSet names the flags that are a type's fields.
func (r *reader) typeSet(typ ast.Expr) cli.Set {
	if _, inline := typ.(*ast.StructType); inline {
		return cli.Set{Name: strconv.Itoa(r.line(typ)), Private: true}
	}
	name := r.source(typ)
	return cli.Set{Name: name[strings.LastIndexAny(name, ".*")+1:]}
}

func (r *reader) kongCommand(field *ast.Field, name string, tags tags) {
	names := append([]string{cmp.Or(tags["name"], cli.Kebab(name))}, commaList(tags["aliases"])...)
	r.Commands = append(r.Commands, cli.Command{Names: names, Set: r.typeSet(field.Type), Line: r.line(field)})
	if tags.has("default") {
		r.Habits |= cli.OpenCommands | cli.CopiesFlags
	}
}

func (r *reader) kongFlag(field *ast.Field, name string, tags tags, set cli.Set) {
	flag := cli.NewFlag(r.line(field), r.source(field))
	flag.Set, flag.Local = set, true
	long := cmp.Or(tags["name"], cli.Kebab(name))
	for _, spelling := range commaList(long + "," + tags["short"] + "," + tags["aliases"]) {
		flag.Names = append(flag.Names, cli.Dashed(spelling))
	}
	if tags.has("negatable") {
		flag.Names = append(flag.Names, "--"+cmp.Or(tags["negatable"], "no-"+long))
	}
	if !strings.Contains(tags["default"], "${") {
		flag.Default = lang.Value{Kind: lang.String, Text: tags["default"]}
	}
	r.Add(flag)
}

func commaList(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
}
