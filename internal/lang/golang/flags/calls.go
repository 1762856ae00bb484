package flags

import (
	"bytes"
	"go/ast"
	"slices"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/pattern"
)

// definer matches the methods of flag and pflag that declare a flag: its type, Var, and P for a shorthand.
var definer = pattern.Lazy(`^((?:Bool|String|U?[iI]nt\d*|Float\d+|Duration|Count|IP|Bytes|Text|Time|Func)` +
	`(?:Slice|Array|To[A-Z][a-z]+\d*|Net|Mask|Hex|Base64|Func)*)?(Var)?(PF?)?$`)

// callee returns the name of what is called, and what stands before its dot.
func callee(call *ast.CallExpr) (receiver ast.Expr, method string) {
	switch fun := call.Fun.(type) {
	case *ast.SelectorExpr:
		return fun.X, fun.Sel.Name
	case *ast.Ident:
		return nil, fun.Name
	}
	return nil, ""
}

func (r *reader) call(call *ast.CallExpr) {
	receiver, method := callee(call)
	r.noteSetting(method)
	if r.kingpin {
		r.kingpinChain(call)
	}
	if method == "Parse" && slices.Contains(r.Imports, "flag") && !cli.Mentions(r.text, `/pflag"`, `/cobra"`) {
		r.Habits |= cli.OneDash | cli.Trailing
	}
	if len(call.Args) == 0 {
		return
	}
	if parts := definer().FindStringSubmatch(method); parts != nil && parts[1]+parts[2] != "" && receiver != nil {
		r.flagCall(call, parts[1], parts[2] != "", parts[3] != "")
		return
	}
	switch method {
	case "NewFlagSet":
		names := r.names(call.Args[0], 0, cli.FirstWord)
		r.Commands = append(r.Commands, cli.Command{Names: names, Line: r.line(call)})
		if r.Main && bytes.Count(r.text, []byte("NewFlagSet(")) == 1 { // of several, each is a subcommand's
			r.Programs = append(r.Programs, names...)
		}
	case "AddCommand":
		r.mount(call.Args)
	case "MarkHidden", "MarkDeprecated":
		r.Hidden = append(r.Hidden, r.names(call.Args[0], 0, cli.Dashed)...)
	case "AddFlagSet", "AddFlag":
		r.Habits |= cli.CopiesFlags
	case "BindPFlags", "Provider", "append": // they only read the set
	default:
		if slices.ContainsFunc(call.Args, r.isFlagSet) {
			r.Lends = append(r.Lends, method)
		}
	}
}

// mount notes the packages from which subcommands come.
func (r *reader) mount(commands []ast.Expr) {
	for _, command := range commands {
		qualifier, _, _ := strings.Cut(r.source(command), ".")
		if imported, ok := r.imports[qualifier]; ok {
			r.Mounts = append(r.Mounts, imported)
		}
	}
}

func (r *reader) isFlagSet(e ast.Expr) bool {
	source := r.source(e)
	return strings.HasSuffix(source, ".Flags()") || strings.HasSuffix(source, ".PersistentFlags()") ||
		strings.HasSuffix(source, ".CommandLine") || slices.Contains(r.apps, source)
}

// flagCall reads a call such as StringVarP(&target, name, shorthand, value, usage).
func (r *reader) flagCall(call *ast.CallExpr, kind string, target, shorthand bool) {
	args := call.Args
	if target {
		args = args[1:]
	}
	names := 1
	if shorthand {
		names = 2
	}
	// With fewer arguments this is some other String or Int.
	if len(args) <= names || len(args) == 2 && kind != "" && kind != "Count" {
		return
	}
	flag := cli.NewFlag(r.line(call), r.source(call))
	for _, arg := range args[:names] {
		flag.Names = append(flag.Names, r.names(arg, cli.OpenFlags, cli.Dashed)...)
	}
	if len(args) == names+2 && !strings.HasSuffix(kind, "Func") {
		flag.Default = r.value(args[names])
	}
	receiver, _ := callee(call)
	flag.Set, flag.Local = r.setOf(receiver)
	r.Add(flag)
}

// setOf returns the set that a flag set stands for, and whether it is a cobra command's.
func (r *reader) setOf(flagSet ast.Expr) (set cli.Set, ofCommand bool) {
	source := r.source(flagSet)
	if value := r.locals[source]; value != nil && r.isFlagSet(value) {
		source = r.source(value)
	}
	for _, getter := range []string{".Flags()", ".PersistentFlags()"} {
		if command, ok := strings.CutSuffix(source, getter); ok {
			return r.set(command), true
		}
	}
	return r.set(source), false
}

// kingpinChain reads app.Flag("name", "help").Short('n').Default("x").String(), and the like for a command.
func (r *reader) kingpinChain(last *ast.CallExpr) {
	if r.chained[last] {
		return
	}
	var aliases []string
	var fallback lang.Value
	for call := last; call != nil; {
		r.chained[call] = true
		receiver, method := callee(call)
		switch {
		case receiver == nil:
			return
		case method == "Short" && len(call.Args) == 1:
			aliases = append(aliases, "-"+strings.Trim(r.source(call.Args[0]), "'"))
		case method == "Alias" && len(call.Args) == 1:
			aliases = append(aliases, r.names(call.Args[0], cli.OpenCommands, cli.FirstWord)...)
		case method == "Default" && len(call.Args) == 1:
			fallback = r.value(call.Args[0])
		case method == "Flag" && len(call.Args) == 2:
			flag := cli.NewFlag(r.line(call), r.source(last))
			flag.Names = append(r.names(call.Args[0], cli.OpenFlags, cli.Dashed), aliases...)
			flag.Default, flag.Set, flag.Local = fallback, r.set(r.source(receiver)), true
			r.Add(flag)
			return
		case method == "Command" && len(call.Args) == 2 && r.source(receiver) != "exec":
			names := append(r.names(call.Args[0], cli.OpenCommands, cli.FirstWord), aliases...)
			r.Commands = append(r.Commands, cli.Command{Names: names, Set: r.set(r.holders[last]), Line: r.line(call)})
			return
		case method == "New" && len(call.Args) == 2 && r.source(receiver) == "kingpin":
			r.Programs = append(r.Programs, r.names(call.Args[0], 0, cli.FirstWord)...)
			r.AddBuiltIn(r.line(call), "kingpin", "--help-long", "--help-man", "--completion-script-bash", "--completion-script-zsh")
		}
		call, _ = receiver.(*ast.CallExpr)
	}
}
