package flags

import (
	"strconv"
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax/tree"
)

func (r *reader) yargsNode(n tree.Node) {
	if n.Is("object") {
		r.yargsModule(properties(n))
		return
	}
	switch call := cli.CallOf(n); call.Method {
	case "option", "options":
		if len(call.Args) == 1 {
			r.yargsOptions(call.Arg(0))
			return
		}
		for _, name := range r.Texts(call.Arg(0), 0) {
			r.yargsOption(name, call.Line(), call.Arg(1), cli.Enclosing(n, "statement_block", "arrow_function"))
		}
	case "alias", "boolean", "string", "number", "array", "count", "describe", "choices":
		flag := cli.NewFlag(call.Line(), call.Method+call.Field("arguments").Text())
		flag.Names = r.dashed(call.Arg(0))
		if call.Method == "alias" {
			flag.Names = append(flag.Names, r.dashed(call.Arg(1))...)
		}
		r.Add(flag)
	case "command":
		r.yargsCommand(call.Arg(0))
		r.yargsOptions(call.Arg(2))
	case "scriptName":
		r.Programs = append(r.Programs, r.Texts(call.Arg(0), 0)...)
	}
}

// yargsModule reads an object such as {command: "add <name>", builder: {force: {...}}}.
func (r *reader) yargsModule(module map[string]tree.Node) {
	if module["command"].Exists() {
		r.yargsCommand(module["command"])
		r.yargsCommand(module["aliases"])
		r.yargsOptions(module["builder"])
	}
}

func (r *reader) yargsCommand(usages tree.Node) {
	for _, usage := range r.Texts(usages, 0) {
		r.Commands = append(r.Commands, cli.Command{Names: []string{cli.FirstWord(usage)}, Line: usages.Line()})
	}
}

// yargsOptions reads an object that has a description for each flag.
func (r *reader) yargsOptions(object tree.Node) {
	for _, pair := range cli.Items(object) {
		if object.Is("object") && pair.Is("pair") {
			r.yargsOption(keyOf(pair), pair.Line(), pair.Field("value"), object)
		}
	}
}

func (r *reader) yargsOption(name string, line int, description, scope tree.Node) {
	given := properties(description)
	flag := cli.NewFlag(line, name+": "+description.Text())
	flag.Names = append([]string{cli.Dashed(name)}, r.dashed(given["alias"])...)
	flag.Default = r.Value(given["default"])
	flag.Set = cli.Set{Name: strconv.Itoa(scope.Line()), Private: true}
	r.Add(flag)
}

func (r *reader) dashed(names tree.Node) []string {
	var flags []string
	for _, name := range r.Texts(names, 0) {
		flags = append(flags, cli.Dashed(name))
	}
	return flags
}

func properties(object tree.Node) map[string]tree.Node {
	values := map[string]tree.Node{}
	for pair := range object.NamedChildren() {
		if pair.Is("pair") {
			values[keyOf(pair)] = pair.Field("value")
		}
	}
	return values
}

func keyOf(pair tree.Node) string { return strings.Trim(pair.Field("key").Text(), `"'`) }
