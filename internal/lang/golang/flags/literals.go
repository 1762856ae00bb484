package flags

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang/cli"
)

// literal reads a composite literal of cobra or urfave/cli, whose type may be implied by the list around it.
func (r *reader) literal(lit *ast.CompositeLit, typ ast.Expr) {
	switch typ := typ.(type) {
	case *ast.StarExpr:
		r.literal(lit, typ.X)
	case *ast.ArrayType:
		for _, element := range lit.Elts {
			if inner, ok := element.(*ast.CompositeLit); ok && inner.Type == nil {
				r.literal(inner, typ.Elt)
			}
		}
	case *ast.SelectorExpr:
		switch name, fields := r.source(typ), r.fields(lit); {
		case name == "cobra.Command":
			r.cobraCommand(lit, fields)
		case name == "cli.App" || name == "cli.Command":
			r.urfaveCommand(lit, fields, name == "cli.App")
		case strings.HasSuffix(name, "Flag") && fields["Name"] != nil && !r.chained[lit]:
			r.Add(r.urfaveFlag(lit))
		}
	}
}

func (r *reader) fields(lit *ast.CompositeLit) map[string]ast.Expr {
	fields := map[string]ast.Expr{}
	for _, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			fields[r.source(pair.Key)] = pair.Value
			r.noteSetting(r.source(pair.Key))
		}
	}
	return fields
}

func (r *reader) cobraCommand(lit *ast.CompositeLit, fields map[string]ast.Expr) {
	has := func(field string) bool { return fields[field] != nil || r.assigned[field] }
	command := cli.Command{Root: r.atRoot, Set: r.set(r.holders[lit]), Line: r.line(lit)}
	for _, field := range []string{"Use", "Aliases"} {
		command.Names = append(command.Names, r.names(fields[field], cli.OpenCommands, cli.FirstWord)...)
	}
	// Only below the root does a command that runs take operands without saying so.
	mayTakeOperands := has("Args") || !r.atRoot && (has("Run") || has("RunE"))
	command.Group = !mayTakeOperands || fields["Args"] != nil && r.source(fields["Args"]) == "cobra.NoArgs"
	if r.atRoot {
		r.Programs = append(r.Programs, command.Names...)
	}
	r.Commands = append(r.Commands, command)
	r.atRoot = false
	if fields["Use"] == nil && r.assigned["Use"] {
		r.Habits |= cli.OpenCommands
	}
}

func (r *reader) urfaveCommand(lit *ast.CompositeLit, fields map[string]ast.Expr, root bool) {
	command := cli.Command{Root: root, Group: fields["Action"] == nil && !r.assigned["Action"], Line: r.line(lit)}
	command.Set = cli.Set{Name: strconv.Itoa(command.Line), Private: true}
	for _, field := range []string{"Name", "Aliases", "ShortName"} {
		command.Names = append(command.Names, r.names(fields[field], cli.OpenCommands, cli.FirstWord)...)
	}
	if root {
		r.Programs = append(r.Programs, command.Names...)
	}
	r.Commands = append(r.Commands, command)

	// A list that is given elsewhere may be another command's.
	if fields["Flags"] != nil && strings.Contains(r.source(fields["Flags"]), ".Flags") {
		r.Habits |= cli.CopiesFlags
	}
	list, ok := fields["Flags"].(*ast.CompositeLit)
	if !ok {
		return
	}
	for _, element := range list.Elts {
		if pointer, ok := element.(*ast.UnaryExpr); ok {
			element = pointer.X
		}
		if inner, ok := element.(*ast.CompositeLit); ok && inner.Type != nil {
			r.chained[inner] = true
			flag := r.urfaveFlag(inner)
			flag.Set, flag.Local = command.Set, true
			r.Add(flag)
		}
	}
}

func (r *reader) urfaveFlag(lit *ast.CompositeLit) cli.Flag {
	flag, fields := cli.NewFlag(r.line(lit), r.source(lit)), r.fields(lit)
	flag.Set = cli.Set{Name: r.function, Private: true}
	lists := slices.Concat(
		r.names(fields["Name"], cli.OpenFlags, strings.TrimSpace),
		r.names(fields["Aliases"], cli.OpenFlags, strings.TrimSpace),
	)
	for _, list := range lists {
		for name := range strings.SplitSeq(list, ",") { // version 1 writes "port, p"
			flag.Names = append(flag.Names, cli.Dashed(strings.TrimSpace(name)))
			if strings.Contains(flag.Text, "BoolWithInverseFlag") {
				flag.Names = append(flag.Names, "--no-"+name)
			}
		}
	}
	if fields["DefaultText"] == nil {
		flag.Default = r.value(fields["Value"])
	}
	return flag
}
