// Package flags reads the flags and subcommands that a JavaScript or TypeScript file
// declares with commander or yargs.
package flags

import (
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

type reader struct {
	cli.Reader
	yargs bool // the file uses it, and not commander
}

// Read returns what the text declares. A file that uses neither library is not parsed.
func Read(language syntax.Language, text []byte) (cli.File, error) {
	// A file that is handed the program need not import anything.
	uses := cli.Mentions(text, "commander", ".option('-", `.option("-`, ".command(", "yargs")
	if !uses || language == syntax.Vue || language == syntax.Svelte {
		return cli.File{}, nil
	}
	r := reader{yargs: cli.Mentions(text, "yargs") && !cli.Mentions(text, "commander", `"cac"`, "'cac'")}
	return r.Walk(language, text, r.visit)
}

func (r *reader) visit(n tree.Node) {
	switch {
	case n.Is("string") && n.Parent().Is("import_statement", "arguments"):
		switch name, _ := r.Text(n); name {
		case "yargs", "yargs/yargs", "cac", "sade", "minimist":
			r.Habits |= cli.Lenient | cli.Negates | cli.OpenCommands
		}
	case r.yargs:
		r.yargsNode(n)
	case n.Is("new_expression"):
		call := cli.Call{Node: n, Args: cli.Items(n.Field("arguments"))}
		if class := n.Field("constructor").Text(); strings.HasSuffix(class, "Option") {
			r.option(call)
		} else if strings.HasSuffix(class, "Command") {
			r.name(call)
		}
	default:
		r.commander(cli.CallOf(n))
	}
}

func (r *reader) commander(call cli.Call) {
	switch call.Method {
	case "option", "requiredOption", "createOption", "helpOption":
		r.option(call)
	case "version":
		spec, _ := r.Text(call.Arg(1))
		r.AddBuiltIn(call.Line(), "commander", cli.FlagsIn(spec)...)
	case "command", "addCommand":
		r.command(call)
	case "name":
		r.name(call)
		r.Programs = append(r.Programs, r.Texts(call.Arg(0), 0)...)
	case "alias", "aliases", "createCommand":
		r.name(call)
	case "argument", "arguments", "addArgument", "action":
		r.Operands[subject(call)] = true
	case "allowUnknownOption":
		r.Habits |= cli.OpenFlags
	case "passThroughOptions":
		r.Habits |= cli.Trailing
	}
}

func (r *reader) option(call cli.Call) {
	specs := r.Texts(call.Arg(0), cli.OpenFlags)
	if len(specs) == 0 || !strings.HasPrefix(specs[0], "-") {
		return
	}
	flag := cli.NewFlag(call.Line(), "option"+call.Field("arguments").Text())
	flag.Names = cli.FlagsIn(specs[0])
	if len(call.Args) > 2 {
		flag.Default = r.Value(call.Arg(len(call.Args) - 1))
	}
	if call.Method != "" && call.Method != "createOption" {
		flag.Set, flag.Local = cli.Set{Name: subject(call), Private: true}, true
		r.Add(flag)
		return
	}
	for _, next := range cli.ChainAfter(call.Node) { // an Option object has methods of its own
		switch next.Method {
		case "default":
			flag.Default = r.Value(next.Arg(0))
		case "hideHelp":
			flag.Hidden = true
		}
	}
	r.Add(flag)
}

func (r *reader) command(call cli.Call) {
	r.Groups[subject(call)] = call.Line()
	if call.Method == "command" {
		r.name(call)
	}
	if strings.Contains(call.Arg(len(call.Args)-1).Text(), "isDefault") {
		r.Habits |= cli.OpenCommands
	}
}

// name records a subcommand, or an alias of the one that the chain made.
func (r *reader) name(call cli.Call) {
	set := cli.Set{Name: call.Arg(0).Text(), Private: true}
	if strings.HasPrefix(call.Method, "alias") {
		set.Name = subject(call)
	}
	for _, usage := range r.Texts(call.Arg(0), cli.OpenCommands) {
		name := cli.FirstWord(usage)
		if name == "*" {
			r.Habits |= cli.OpenCommands
		}
		// Without a name, as in cac's "[root]", it is the program itself.
		unnamed := name == "" || strings.ContainsAny(name[:1], "[<*$")
		if unnamed {
			r.Shared = append(r.Shared, set)
		}
		r.Commands = append(r.Commands, cli.Command{Names: []string{name}, Set: set, Line: call.Line()})
	}
}

// subject names the command on which a call acts: the last subcommand that its
// chain made, or else the variable that holds the chain or with which it starts.
func subject(call cli.Call) string {
	const maxChain = 500
	n := call.Receiver
	for range maxChain {
		before := cli.CallOf(n)
		if before.Method == "command" && !before.Arg(1).Is("string") {
			return before.Arg(0).Text()
		}
		if !before.Receiver.Exists() {
			break
		}
		n = before.Receiver
	}
	if n.Is("identifier") {
		return n.Text()
	}
	if chain := cli.ChainAfter(n); len(chain) > 0 {
		return chain[len(chain)-1].Parent().Field("name").Text()
	}
	return ""
}
