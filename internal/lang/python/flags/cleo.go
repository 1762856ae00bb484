package flags

import (
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax/tree"
)

// cleoCommand reads a class such as that of "env use", each of whose words is a subcommand.
func (r *reader) cleoCommand(class tree.Node) {
	if !strings.Contains(class.Field("superclasses").Text(), "Command") {
		return
	}
	r.Habits |= cli.OpenCommands // cleo takes the start of a name for the name
	r.Groups["application"] = class.Line()
	r.AddBuiltIn(class.Line(), "cleo", "--quiet", "-q", "--verbose", "--ansi", "--no-ansi", "--no-interaction", "-n")
	for _, statement := range cli.Items(class.Field("body")) {
		assignment := statement.Child("assignment")
		if attribute := assignment.Field("left").Text(); attribute != "name" && attribute != "aliases" {
			continue
		}
		for word := range strings.FieldsSeq(strings.Join(r.Texts(assignment.Field("right"), 0), " ")) {
			r.Commands = append(r.Commands, cli.Command{Names: []string{word}, Line: assignment.Line()})
		}
	}
}

// cleoCall reads option("name", "n", ...). Commands inherit options, so none is tied to one command.
func (r *reader) cleoCall(c call) {
	if c.method != "option" && c.method != "Option" || c.receiver != "" {
		return
	}
	flag := cli.NewFlag(c.Line(), c.Text())
	flag.Default, flag.Set = r.Value(c.keywords["default"]), definitionSet(cli.Enclosing(c.Node, "class_definition"))
	c.args = c.args[:min(len(c.args), 2)]
	for _, name := range r.names(c, cli.OpenFlags, "long_name", "short_name") {
		flag.Names = append(flag.Names, cli.Dashed(name))
	}
	r.Add(flag)
}
