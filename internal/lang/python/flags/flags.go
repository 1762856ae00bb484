// Package flags reads the flags and subcommands that a Python file declares with
// argparse, click, typer or cleo.
package flags

import (
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

type reader struct {
	cli.Reader
	typer, cleo bool // the file uses it
}

// Read returns what the text declares. A file that uses none of the libraries is not parsed.
func Read(text []byte) (cli.File, error) {
	if !cli.Mentions(text, "add_argument", "add_parser", "parse_known_args", "click", "typer", "optparse", "cleo", ".command(") {
		return cli.File{}, nil
	}
	r := reader{typer: cli.Mentions(text, "import typer", "from typer"), cleo: cli.Mentions(text, "from cleo", "import cleo")}
	return r.Walk(syntax.Python, text, r.visit)
}

// call is a call with its arguments sorted out.
type call struct {
	tree.Node
	receiver, method string
	args             []tree.Node
	keywords         map[string]tree.Node
}

func callOf(n tree.Node) call {
	c := call{Node: n, keywords: map[string]tree.Node{}}
	function := n.Field("function")
	if function.Is("attribute") {
		c.receiver, function = function.Field("object").Text(), function.Field("attribute")
	}
	c.method = function.Text()
	for _, arg := range cli.Items(n.Field("arguments")) {
		if arg.Is("keyword_argument") {
			c.keywords[arg.Field("name").Text()] = arg.Field("value")
		} else if !arg.Is("dictionary_splat") {
			c.args = append(c.args, arg)
		}
	}
	return c
}

func (r *reader) visit(n tree.Node) {
	switch n.Kind() {
	case "import_statement", "import_from_statement":
		if slices.Contains([]string{"optparse", "absl"}, n.FirstNamed().Text()) {
			r.Habits |= cli.OpenFlags | cli.OpenCommands // they bring flags that we do not read
		}
	case "class_definition":
		if cli.Mentions([]byte(n.Field("superclasses").Text()), "Group", "MultiCommand") {
			r.Habits |= cli.OpenCommands
		}
		if r.cleo {
			r.cleoCommand(n)
		}
	case "for_statement":
		if cli.Mentions([]byte(n.Field("body").Text()), ".add_argument") {
			r.Shared = append(r.Shared, variableSet(n, n.Field("left").Text()))
		}
	case "function_definition":
		if r.typer {
			r.typerFunction(n)
		}
	case "call":
		r.call(callOf(n))
	}
}

func (r *reader) call(c call) {
	r.argparse(c)
	r.click(c)
	if r.typer {
		r.typerCall(c)
	}
	if r.cleo {
		r.cleoCall(c)
	}
}

// variableSet names the flags that are declared on a variable, as it is known at n.
func variableSet(n tree.Node, variable string) cli.Set {
	function := cli.Enclosing(n, "function_definition")
	return cli.Set{Name: strconv.Itoa(function.Line()) + " " + variable, Private: true}
}

// definitionSet names the flags that decorate a function, or are its parameters, or stand in a class.
func definitionSet(definition tree.Node) cli.Set {
	return cli.Set{Name: strconv.Itoa(definition.Line()), Private: true}
}

// names returns the strings among the arguments and under the keywords.
func (r *reader) names(c call, unknown cli.Habits, keywords ...string) []string {
	var names []string
	for _, arg := range c.args {
		names = append(names, r.Texts(arg, unknown)...)
	}
	for _, keyword := range keywords {
		names = append(names, r.Texts(c.keywords[keyword], unknown)...)
	}
	return names
}

// flag returns the flag that a call of argparse or click declares. It has no names if it is an operand.
func (r *reader) flag(c call) cli.Flag {
	flag := cli.NewFlag(c.Line(), c.Text())
	flag.Default = r.Value(c.keywords["default"])
	for _, spec := range r.names(c, cli.OpenFlags) {
		flag.Names = append(flag.Names, cli.FlagsIn(spec)...) // click writes "--color/--no-color"
	}
	action := c.keywords["action"].Text()
	if strings.HasSuffix(action, "BooleanOptionalAction") && len(flag.Names) > 0 {
		flag.Names = append(flag.Names, "--no-"+strings.TrimLeft(flag.Names[len(flag.Names)-1], "-"))
	}
	if strings.Contains(action, "store_false") {
		flag.Default = lang.Value{} // it is the default of the opposite
	}
	return flag
}

func (r *reader) argparse(c call) {
	switch c.method {
	case "add_argument":
		r.Habits |= cli.Abbreviates
		flag := r.flag(c)
		flag.Set, flag.Local = variableSet(c.Node, c.receiver), true
		r.Add(flag)
		if len(flag.Names) == 0 {
			r.Operands[c.receiver] = true
		}
		if cli.Mentions([]byte(c.keywords["nargs"].Text()), "REMAINDER", "...") {
			r.Trailing = append(r.Trailing, flag.Set)
		}
	case "ArgumentParser":
		r.Programs = append(r.Programs, r.Texts(c.keywords["prog"], 0)...)
	case "add_subparsers":
		r.Groups[c.receiver] = c.Line()
	case "add_parser":
		command := cli.Command{Names: r.names(c, cli.OpenCommands, "name", "aliases"), Line: c.Line()}
		if assignment := c.Parent(); assignment.Is("assignment") {
			command.Set = variableSet(c.Node, assignment.Field("left").Text())
		}
		r.Commands = append(r.Commands, command)
		for _, parent := range cli.Items(c.keywords["parents"]) {
			r.Shared = append(r.Shared, variableSet(c.Node, parent.Text()))
		}
	case "parse_known_args", "parse_known_intermixed_args":
		r.Habits |= cli.OpenFlags
	}
}

func (r *reader) click(c call) {
	decorates := c.Parent().Is("decorator")
	switch {
	case c.method == "option" && (decorates || c.receiver == "click"):
		flag := r.flag(c)
		if decorates {
			flag.Set, flag.Local = definitionSet(c.Parent().Parent().Field("definition")), true
		}
		r.Add(flag)
	case c.method == "Option" && c.receiver == "click":
		r.Habits |= cli.OpenFlags
	case strings.HasSuffix(c.method, "_option") && c.receiver == "click":
		r.clickReadyMade(c)
	case decorates && (c.method == "command" || c.method == "group"):
		r.clickCommand(c)
	case c.method == "add_command" && len(c.args) > 0:
		c.args = c.args[1:]
		if names := r.names(c, cli.OpenCommands, "name"); len(names) > 0 {
			r.Commands = append(r.Commands, cli.Command{Names: names, Line: c.Line()})
			r.Habits |= cli.CopiesFlags // the command's flags are known under its first name
		}
	}
}

// clickReadyMade reads version_option and its kin.
func (r *reader) clickReadyMade(c call) {
	name := strings.Replace(strings.TrimSuffix(c.method, "_option"), "confirmation", "yes", 1)
	if name == "version" && len(c.args) > 0 {
		c.args = c.args[1:] // the version itself
	}
	flag := r.flag(c)
	if len(flag.Names) == 0 {
		flag.Names = []string{"--" + name}
	}
	r.Add(flag)
}

// clickCommand reads the decorator of a command or group, which typer writes alike.
func (r *reader) clickCommand(c call) {
	decorated, group := c.Parent().Parent(), c.method == "group"
	function := decorated.Field("definition")
	command := cli.Command{Names: r.names(c, cli.OpenCommands, "name"), Set: definitionSet(function), Group: group, Line: c.Line()}
	if len(command.Names) == 0 {
		// Click has derived the name from the function's in three ways over the years.
		written := function.Field("name").Text()
		name := strings.ReplaceAll(strings.ToLower(written), "_", "-")
		command.Names = []string{name, written, strings.TrimSuffix(strings.TrimSuffix(name, "-command"), "-cmd")}
	}
	command.Names = append(command.Names, r.Texts(c.keywords["aliases"], cli.OpenCommands)...)
	for decorator := range decorated.NamedChildren() {
		if decorator.Is("decorator") && strings.HasSuffix(decorator.FirstNamed().Field("function").Text(), "argument") {
			command.Group = false
		}
	}
	command.Root = group && (c.receiver == "click" || c.receiver == "")
	if group && c.keywords["cls"].Exists() {
		r.Habits |= cli.OpenCommands
	}
	settings := []byte(c.keywords["context_settings"].Text())
	if cli.Mentions(settings, "ignore_unknown_options", "token_normalize_func") {
		r.Habits |= cli.OpenFlags
	}
	if cli.Mentions(settings, "allow_interspersed_args") {
		r.Trailing = append(r.Trailing, command.Set)
	}
	r.Commands = append(r.Commands, command)
}
