// Package flags reads the flags and subcommands that a Go file declares with
// flag, pflag, cobra, urfave/cli, kingpin or kong.
package flags

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"audit/internal/lang"
	"audit/internal/lang/cli"
	"audit/internal/syntax"
)

// reader walks a file that uses one of the libraries.
type reader struct {
	cli.File
	fset      *token.FileSet
	text      []byte
	imports   map[string]string // by the name that the file uses
	constants cli.Constants
	assigned  map[string]bool     // fields that some statement sets after the literal
	holders   map[ast.Expr]string // the variable to which each value is assigned
	chained   map[ast.Expr]bool   // calls that were read as part of a longer chain
	kingpin   bool
	apps      []string // the variables that hold a kingpin application

	function string              // the one being read
	locals   map[string]ast.Expr // its variables, with the value that each is given
	atRoot   bool                // the variable or function being read has "root" in its name
}

// Read returns what the text declares. Of a file that uses none of the libraries it reads only the imports.
func Read(text []byte) cli.File {
	r := reader{
		fset: token.NewFileSet(), text: text, imports: map[string]string{}, constants: cli.Constants{},
		assigned: map[string]bool{}, holders: map[ast.Expr]string{}, chained: map[ast.Expr]bool{},
	}
	head, err := parser.ParseFile(r.fset, "", text, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return cli.File{}
	}
	r.Main = head.Name.Name == "main" && cli.Mentions(text, "func main(") && !cli.Mentions(text, "//go:build ignore")
	r.kingpin = cli.Mentions(text, `.Flag("`) // a file that is handed a command need not import anything
	uses := r.kingpin || cli.Mentions(text, "Flags()", `help:"`, `kong:"`, `cmd:""`)
	for _, spec := range head.Imports {
		uses = r.noteImport(spec) || uses
	}
	if !uses {
		return r.File
	}
	file, err := parser.ParseFile(r.fset, "", text, parser.SkipObjectResolution)
	if err != nil {
		r.Habits |= cli.OpenFlags | cli.OpenCommands
		return r.File
	}
	ast.Inspect(file, r.gather)
	for _, declaration := range file.Decls {
		r.enter(declaration)
		ast.Inspect(declaration, r.visit)
	}
	ast.Inspect(file, r.hideConditional)
	return r.File
}

// hideConditional hides the flags that are declared under an if, as not every platform or mode has them.
func (r *reader) hideConditional(n ast.Node) bool {
	if _, ok := n.(*ast.IfStmt); !ok {
		return true
	}
	first, last := r.fset.Position(n.Pos()).Line, r.fset.Position(n.End()).Line
	for i := range r.Flags {
		if flag := &r.Flags[i]; first <= flag.Line && flag.Line <= last {
			flag.Hidden = true
		}
	}
	return false
}

// noteImport reports whether the import is one of the libraries.
func (r *reader) noteImport(spec *ast.ImportSpec) bool {
	imported, _ := strconv.Unquote(spec.Path.Value)
	name := path.Base(imported)
	if spec.Name != nil {
		name = spec.Name.Name
	}
	r.Imports, r.imports[name] = append(r.Imports, imported), imported

	has := func(parts ...string) bool { return cli.Mentions([]byte(imported), parts...) }
	switch {
	case has("urfave/cli", "codegangsta/cli"):
		r.Habits |= cli.OneDash
		if !has("/v3") {
			r.Habits |= cli.Trailing
		}
		return true
	case has("alecthomas/kingpin"):
		r.kingpin = true
		r.Habits |= cli.Negates
		return true
	case has("/glog", "/klog", "/go-flags", "/go-arg", "/docopt", "peterbourgon/ff", "/getopt"):
		r.Habits |= cli.OpenFlags | cli.OpenCommands // they bring flags that we do not read
	}
	return imported == "flag" || slices.Contains([]string{"pflag", "cobra", "kong"}, path.Base(imported))
}

// gather notes what the declarations may refer to.
func (r *reader) gather(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				r.define(values, n.Tok == token.CONST)
			}
		}
	case *ast.AssignStmt:
		r.hold(r.source(n.Lhs[0]), n.Rhs[0])
		if field, ok := n.Lhs[0].(*ast.SelectorExpr); ok {
			r.noteAssignment(field, n.Rhs[0])
		}
	case *ast.FuncDecl:
		if slices.ContainsFunc(n.Type.Params.List, takesFlags) {
			r.Borrows = append(r.Borrows, n.Name.Name)
		}
	}
	return true
}

func takesFlags(param *ast.Field) bool {
	typ := types.ExprString(param.Type)
	return strings.HasSuffix(typ, ".FlagSet") || strings.HasSuffix(typ, "kingpin.Application")
}

func (r *reader) define(spec *ast.ValueSpec, constant bool) {
	for i, value := range spec.Values[:min(len(spec.Values), len(spec.Names))] {
		r.hold(spec.Names[i].Name, value)
		if constant {
			r.constants.Define(spec.Names[i].Name, r.source(value))
		}
	}
}

func (r *reader) hold(variable string, value ast.Expr) {
	if pointer, ok := value.(*ast.UnaryExpr); ok {
		value = pointer.X
	}
	r.holders[value] = variable
	if strings.HasPrefix(r.source(value), "kingpin.New(") {
		r.apps = append(r.apps, variable)
	}
}

func (r *reader) noteAssignment(field *ast.SelectorExpr, value ast.Expr) {
	name := field.Sel.Name
	r.assigned[name] = true
	r.noteSetting(name)
	if name == "Use" || name == "Aliases" { // a command is given another name
		if names := r.names(value, cli.OpenCommands, cli.FirstWord); len(names) > 0 {
			r.Commands = append(r.Commands, cli.Command{Names: names, Line: r.line(field)})
			r.Habits |= cli.CopiesFlags // its flags are known under its first name
		}
	}
	// As in Lookup("old").Hidden = true.
	if lookup, ok := field.X.(*ast.CallExpr); ok && len(lookup.Args) == 1 && (name == "Hidden" || name == "Deprecated") {
		r.Hidden = append(r.Hidden, r.names(lookup.Args[0], 0, cli.Dashed)...)
	}
}

// noteSetting notes a field or method that loosens the parser.
func (r *reader) noteSetting(name string) {
	switch name {
	case "DisableFlagParsing", "SkipFlagParsing", "SetInterspersed", "Interspersed", "StopOnNthArg":
		r.Habits |= cli.Trailing
	case "UnknownFlags", "FParseErrWhitelist", "AllowExtFlags", "SetNormalizeFunc", "SetGlobalNormalizationFunc", "FlagNamer":
		r.Habits |= cli.OpenFlags
	case "CommandNotFound", "DefaultCommand", "EnablePrefixMatching", "PrefixMatchCommands", "SetArgs", "DynamicCommand":
		r.Habits |= cli.OpenCommands
	}
}

// enter starts on a declaration at the top of the file.
func (r *reader) enter(declaration ast.Decl) {
	r.function, r.locals, r.atRoot = "", map[string]ast.Expr{}, false
	function, ok := declaration.(*ast.FuncDecl)
	if !ok {
		return
	}
	r.function = strconv.Itoa(r.line(function))
	r.atRoot = strings.Contains(strings.ToLower(function.Name.Name), "root")
	for _, param := range function.Type.Params.List {
		for _, name := range param.Names {
			r.locals[name.Name] = nil
		}
	}
}

func (r *reader) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ValueSpec:
		r.atRoot = r.atRoot || strings.HasPrefix(strings.ToLower(n.Names[0].Name), "root")
		if r.function != "" {
			r.locals[n.Names[0].Name] = nil
		}
	case *ast.AssignStmt:
		variable := r.source(n.Lhs[0])
		r.atRoot = r.atRoot || strings.HasPrefix(variable, "root") && strings.HasPrefix(r.source(n.Rhs[0]), "&cobra.")
		if n.Tok == token.DEFINE {
			r.locals[variable] = n.Rhs[0]
		}
	case *ast.RangeStmt:
		if n.Value != nil {
			r.locals[r.source(n.Value)] = nil
			r.Shared = append(r.Shared, r.set(r.source(n.Value)))
		}
	case *ast.CallExpr:
		r.call(n)
	case *ast.CompositeLit:
		r.literal(n, n.Type)
	case *ast.TypeSpec:
		r.kongType(n)
	case *ast.StructType:
		r.kongStruct(n, cli.Set{Name: strconv.Itoa(r.line(n)), Private: true})
	}
	return true
}

// set names the flags that are declared on a variable.
func (r *reader) set(variable string) cli.Set {
	if variable == "" {
		return cli.Set{}
	}
	if _, local := r.locals[variable]; local || strings.Contains(variable, ".") {
		return cli.Set{Name: r.function + " " + variable, Private: true}
	}
	return cli.Set{Name: variable}
}

// names returns the string, or the list of strings, that e stands for. If that
// cannot be known, the file takes up the habit.
func (r *reader) names(e ast.Expr, unknown cli.Habits, spell func(string) string) []string {
	elements := []ast.Expr{e}
	switch e := e.(type) {
	case nil:
		return nil
	case *ast.CompositeLit:
		elements = e.Elts
	}
	var names []string
	for _, element := range elements {
		switch value := r.value(element); {
		case value.Kind != lang.String:
			r.Habits |= unknown
		case value.Text != "":
			names = append(names, spell(value.Text))
		}
	}
	return names
}

func (r *reader) value(e ast.Expr) lang.Value {
	if e == nil {
		return lang.Value{}
	}
	return r.constants.Fold(syntax.Go, r.source(e))
}

func (r *reader) line(n ast.Node) int { return r.fset.PositionFor(n.Pos(), false).Line }

// source returns n's text, or the start of it: a long chain of calls nests, and
// copying each link whole would take quadratic time.
func (r *reader) source(n ast.Node) string {
	const limit = 1024
	file := r.fset.File(n.Pos())
	start := file.Offset(n.Pos())
	return string(r.text[start:min(file.Offset(n.End()), start+limit)])
}
