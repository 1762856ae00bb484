package flags

import (
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax/tree"
)

func (r *reader) typerCall(c call) {
	switch c.method {
	case "Typer":
		r.Groups[c.Parent().Field("left").Text()] = c.Line()
		r.AddBuiltIn(c.Line(), "typer", "--install-completion", "--show-completion")
		r.Commands = append(r.Commands, cli.Command{Names: r.Texts(c.keywords["name"], cli.OpenCommands), Line: c.Line()})
		if c.keywords["cls"].Exists() {
			r.Habits |= cli.OpenCommands
		}
	case "add_typer":
		r.Commands = append(r.Commands, cli.Command{Names: r.Texts(c.keywords["name"], cli.OpenCommands), Line: c.Line()})
	case "command", "callback":
		if !c.Parent().Is("decorator") {
			r.Habits |= cli.OpenFlags | cli.OpenCommands // it is given a function that may stand anywhere
		}
	case "Option":
		if !cli.Enclosing(c.Node, "parameters").Exists() { // in an alias that several commands use
			flag := cli.NewFlag(c.Line(), c.Text())
			flag.Names = r.typerNames(c)
			r.Add(flag)
		}
	}
}

// typerFunction reads the parameters of a command as its flags.
func (r *reader) typerFunction(function tree.Node) {
	var decorators []byte
	for child := range function.Parent().NamedChildren() {
		if child.Is("decorator") {
			decorators = append(decorators, child.Text()...)
		}
	}
	parameters := function.Field("parameters")
	registered := cli.Mentions(decorators, ".command", ".callback")
	declares := cli.Mentions([]byte(parameters.Text()), "Option(", "Argument(")
	if !registered && !declares && function.Field("name").Text() != "main" {
		return
	}
	for _, parameter := range cli.Items(parameters) {
		flag := r.typerParameter(parameter)
		flag.Set, flag.Local = definitionSet(function), true
		r.Add(flag)
	}
}

// typerParameter returns the flag that a parameter stands for. It has no names if it is an operand.
func (r *reader) typerParameter(parameter tree.Node) cli.Flag {
	var option call
	for n := range parameter.Descendants() {
		if !n.Is("call") {
			continue
		}
		switch c := callOf(n); c.method {
		case "Argument":
			return cli.Flag{}
		case "Option":
			option = c
		}
	}
	value := parameter.Field("value")
	if !option.Exists() && !value.Exists() {
		return cli.Flag{}
	}
	if value == option.Node { // the older style, in which the default is Option's first argument
		value = option.keywords["default"]
		if len(option.args) > 0 {
			value, option.args = option.args[0], option.args[1:]
		}
	}
	flag := cli.NewFlag(parameter.Line(), parameter.Text())
	flag.Default, flag.Names = r.Value(value), r.typerNames(option)
	if len(flag.Names) == 0 {
		name := strings.ReplaceAll(strings.ToLower(parameter.FirstNamed().Text()), "_", "-")
		flag.Names = []string{"--" + name}
		if strings.Contains(parameter.Field("type").Text(), "bool") || value.Is("true", "false") {
			flag.Names = append(flag.Names, "--no-"+name)
		}
		// An alias of Annotated may give it other names.
		flag.Hidden = flag.Hidden || !option.Exists()
	}
	return flag
}

func (r *reader) typerNames(option call) []string {
	return cli.FlagsIn(strings.Join(r.names(option, 0), " "))
}
