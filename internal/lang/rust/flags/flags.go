// Package flags reads the flags and subcommands that a Rust file declares with clap or structopt.
package flags

import (
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

type reader struct{ cli.Reader }

// Read returns what the text declares. A file that does not use clap is not parsed.
func Read(text []byte) (cli.File, error) {
	if !cli.Mentions(text, "clap", "structopt", "#[arg(", "#[command(", "Arg::") {
		return cli.File{}, nil
	}
	var r reader
	return r.Walk(syntax.Rust, text, r.visit)
}

func (r *reader) visit(n tree.Node) {
	switch n.Kind() {
	case "identifier", "field_identifier":
		r.setting(n)
	case "call_expression":
		r.call(cli.CallOf(n))
	case "macro_invocation":
		if macro := n.Field("macro").Text(); strings.HasSuffix(macro, "arg") {
			r.macro(n)
		} else if strings.HasSuffix(macro, "clap_app") {
			r.Habits |= cli.OpenFlags | cli.OpenCommands
		}
	case "field_declaration":
		r.field(n)
	case "enum_item":
		if derives(n, "Subcommand", "Parser", "StructOpt") {
			r.variants(n)
		}
	case "struct_item":
		if derives(n, "Parser", "StructOpt", "Args") {
			r.parser(n)
		}
	}
}

// setting notes a word that loosens the parser, be it a method or an attribute.
func (r *reader) setting(word tree.Node) {
	switch word.Text() {
	case "trailing_var_arg", "TrailingVarArg", "allow_hyphen_values", "AllowLeadingHyphen":
		r.trail(word)
	case "allow_external_subcommands", "external_subcommand", "AllowExternalSubcommands", "infer_subcommands", "InferSubcommands":
		r.Habits |= cli.OpenCommands
	case "infer_long_args":
		r.Habits |= cli.Abbreviates
	case "load_yaml", "from_usage", "args_from_usage", "arg_from_usage":
		r.Habits |= cli.OpenFlags | cli.OpenCommands
	}
}

// trail notes a setting by which operands may start with a dash.
func (r *reader) trail(word tree.Node) {
	item := cli.Enclosing(word, "attribute_item")
	for item.Is("attribute_item") || item.IsComment() {
		item = item.Next()
	}
	switch {
	case !item.Is("field_declaration"):
		r.Habits |= cli.Trailing
	case !has(clapProperties(item), "long", "short"): // on a flag, it is about that flag's value
		r.Trailing = append(r.Trailing, setOf(item))
	}
}

func (r *reader) call(call cli.Call) {
	switch strings.TrimPrefix(call.Method, "clap::") {
	case "long", "short":
		if len(call.Args) == 1 {
			r.arg(call)
		}
	case "Command::new", "App::new", "SubCommand::with_name":
		r.command(call)
	}
}

// arg reads the chain in which the call names a flag, if it is the first to do so.
func (r *reader) arg(call cli.Call) {
	chain := []cli.Call{call}
	for before := cli.CallOf(call.Receiver); before.Exists(); before = cli.CallOf(before.Receiver) {
		if before.Method == "long" || before.Method == "short" {
			return
		}
		chain = append(chain, before)
	}
	whole := call
	for _, next := range cli.ChainAfter(call.Node) {
		chain, whole = append(chain, next), next
	}
	flag := cli.NewFlag(call.Line(), whole.Text())
	flag.Set = cli.Set{Name: strconv.Itoa(cli.Enclosing(call.Node, "function_item").Line()), Private: true}
	for _, link := range chain {
		r.apply(&flag, link.Method, link.Arg(0))
	}
	r.Add(flag)
}

// apply gives the flag what a builder's method, or the attribute of the same name, says.
func (r *reader) apply(flag *cli.Flag, name string, value tree.Node) {
	switch strings.TrimPrefix(name, "visible_") {
	case "long", "short", "alias", "aliases", "short_alias", "short_aliases":
		for _, text := range r.names(value, cli.OpenFlags) {
			flag.Names = append(flag.Names, cli.Dashed(text))
		}
	case "default_value", "default_value_t":
		flag.Default = r.Value(value)
	case "global":
		flag.Local = false
	}
}

// names returns the strings in a value, which may be the raw tokens of an attribute.
func (r *reader) names(value tree.Node, unknown cli.Habits) []string {
	if value.Is("&") {
		value = value.Next()
	}
	return r.Texts(value, unknown)
}

func (r *reader) command(call cli.Call) {
	name, known := r.Text(call.Arg(0))
	command := cli.Command{Names: []string{name}, Line: call.Line()}
	takesOperand, whole := false, call.Node
	for _, next := range cli.ChainAfter(call.Node) {
		whole = next.Node
		switch strings.TrimPrefix(next.Method, "visible_") {
		case "subcommand", "subcommands":
			command.Group = true
		case "alias", "aliases":
			command.Names = append(command.Names, r.Texts(next.Arg(0), cli.OpenCommands)...)
		case "arg", "args":
			isFlag := next.Method == "arg" && cli.Mentions([]byte(next.Arg(0).Text()), ".long(", ".short(", "(-")
			takesOperand = takesOperand || !isFlag
		}
	}
	nested := cli.CallOf(whole.Parent().Parent()).Method == "subcommand"
	if !known && nested {
		r.Habits |= cli.OpenCommands
	}
	command.Group = command.Group && !takesOperand
	r.Commands = append(r.Commands, command)
}

// macro reads arg!(-c --config <FILE> "help").
func (r *reader) macro(n tree.Node) {
	tokens := strings.NewReplacer(`--"`, "--", "(", " ", ")", " ").Replace(n.Child("token_tree").Text())
	spec, _, _ := strings.Cut(tokens, `"`)
	chain := cli.ChainAfter(n)
	flag := cli.NewFlag(n.Line(), n.Text())
	flag.Names = cli.FlagsIn(spec)
	flag.Hidden = flag.Hidden || slices.ContainsFunc(chain, func(next cli.Call) bool { return next.Method == "hide" })
	for _, next := range chain {
		r.apply(&flag, next.Method, next.Arg(0))
	}
	r.Add(flag)
}
