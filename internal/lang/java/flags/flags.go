// Package flags reads the flags and subcommands that a Java file declares with picocli.
package flags

import (
	"strings"

	"audit/internal/lang/cli"
	"audit/internal/syntax"
	"audit/internal/syntax/tree"
)

type reader struct {
	cli.Reader
	main bool // the file starts the program
}

// Read returns what the text declares. A file that does not use picocli is not parsed.
func Read(text []byte) (cli.File, error) {
	if !cli.Mentions(text, "picocli") {
		return cli.File{}, nil
	}
	r := reader{main: cli.Mentions(text, "void main(")}
	return r.Walk(syntax.Java, text, r.visit)
}

func (r *reader) visit(n tree.Node) {
	switch n.Kind() {
	case "annotation":
		switch name := n.Field("name").Text(); name[strings.LastIndex(name, ".")+1:] {
		case "Option":
			r.option(n)
		case "Command":
			r.command(n)
		}
	case "marker_annotation":
		if strings.HasSuffix(n.Field("name").Text(), "Unmatched") {
			r.Habits |= cli.OpenFlags
		}
	case "method_invocation":
		switch n.Field("name").Text() {
		case "setStopAtPositional", "setStopAtUnmatched":
			r.Habits |= cli.Trailing
		case "setAbbreviatedOptionsAllowed":
			r.Habits |= cli.Abbreviates
		case "addOption", "setUnmatchedArgumentsAllowed", "setUnmatchedOptionsArePositionalParams":
			r.Habits |= cli.OpenFlags
		}
	}
}

func elements(annotation tree.Node) map[string]tree.Node {
	values := map[string]tree.Node{}
	for _, pair := range cli.Items(annotation.Field("arguments")) {
		values[pair.Field("key").Text()] = pair.Field("value")
	}
	return values
}

// option reads a flag. Commands inherit flags and mix them in, so none is tied to one command.
func (r *reader) option(annotation tree.Node) {
	given := elements(annotation)
	flag := cli.NewFlag(annotation.Line(), annotation.Text())
	flag.Names = r.Texts(given["names"], cli.OpenFlags)
	flag.Set = cli.Set{Name: cli.Enclosing(annotation, "class_declaration").Field("name").Text(), Private: true}
	if value := r.Value(given["defaultValue"]); !strings.Contains(value.Text, "${") {
		flag.Default = value
	}
	if given["negatable"].Text() == "true" {
		r.Habits |= cli.Negates
	}
	r.Add(flag)
}

func (r *reader) command(annotation tree.Node) {
	given := elements(annotation)
	names := append(r.Texts(given["name"], cli.OpenCommands), r.Texts(given["aliases"], cli.OpenCommands)...)
	declaration := annotation.Parent().Parent()
	if len(names) == 0 && declaration.Is("method_declaration") {
		names = []string{declaration.Field("name").Text()}
	}
	outermost := !cli.Enclosing(declaration, "class_declaration").Exists()
	command := cli.Command{Names: names, Root: r.main && outermost, Line: annotation.Line()}
	command.Group = given["subcommands"].Exists() && !strings.Contains(declaration.Text(), "Parameters")
	if command.Root {
		r.Programs = append(r.Programs, names...)
	}
	r.Commands = append(r.Commands, command)
}
