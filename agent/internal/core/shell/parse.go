// Package shell reads and runs command lines.
package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Bounds on what is worth understanding. Beyond them, the user is asked.
const (
	maxLineBytes = 64 << 10
	maxBrackets  = 500
	maxFields    = 2000
	maxDirs      = 16
	maxListings  = 2000
)

// Script is all that a command line would do, as far as its text shows.
type Script struct {
	Parts         []Part   // every simple command, in chains and substitutions too
	Reads, Writes []string // the absolute targets of redirections
	Doubts        []string // why there may be more to it
}

// Part is one simple command.
type Part struct {
	Args    []string // with quotes removed; as written, if only running can tell
	Paths   []string // the absolute paths that the arguments could name, with globs expanded
	Dirs    []string // the folders that it may run in
	Dynamic bool     // some argument is known only when it runs
	Assigns []string // the variables that are set for it
	// Decisive says that the whole line fails if this part does.
	Decisive bool
}

type reader struct {
	Script
	dirs     []string // the folders that the shell may be in by now
	decisive map[*syntax.CallExpr]bool
	listings int
}

// Parse reads a line as the shell would in the workspace.
func (s *Shell) Parse(line string) Script {
	variant, known := s.dialect()
	if !known {
		// The likeliest reading still finds what must be refused.
		script := parse(line, s.Dir, syntax.LangBash)
		script.Doubts = append(script.Doubts, "the syntax of "+filepath.Base(s.Program)+" cannot be checked")
		return script
	}
	return parse(line, s.Dir, variant)
}

func (s *Shell) dialect() (syntax.LangVariant, bool) {
	switch strings.TrimSuffix(filepath.Base(s.Program), ".exe") {
	case "bash", "zsh", "ksh", "mksh":
		return syntax.LangBash, true
	case "sh", "dash", "ash":
		return syntax.LangPOSIX, true
	}
	return syntax.LangBash, false
}

func parse(line, dir string, variant syntax.LangVariant) Script {
	if len(line) > maxLineBytes || strings.Count(line, "(")+strings.Count(line, "{") > maxBrackets {
		return Script{Doubts: []string{"the command is too long to check"}}
	}
	file, err := syntax.NewParser(syntax.Variant(variant)).Parse(strings.NewReader(line), "")
	if err != nil {
		return Script{Doubts: []string{"the command cannot be parsed: " + err.Error()}}
	}
	r := &reader{dirs: []string{dir}, decisive: map[*syntax.CallExpr]bool{}}
	if strings.ContainsAny(line, "\r\x00") {
		r.doubt("the command holds control characters")
	}
	r.markDecisive(file.Stmts)
	syntax.Walk(file, r.visit)
	return r.Script
}

func (r *reader) doubt(text string) {
	if !slices.Contains(r.Doubts, text) {
		r.Doubts = append(r.Doubts, text)
	}
}

func (r *reader) markDecisive(statements []*syntax.Stmt) {
	if len(statements) == 0 {
		return
	}
	last := statements[len(statements)-1]
	if last.Negated || last.Background {
		return
	}
	switch cmd := last.Cmd.(type) {
	case *syntax.CallExpr:
		r.decisive[cmd] = true
	case *syntax.Subshell:
		r.markDecisive(cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt {
			r.markDecisive([]*syntax.Stmt{cmd.X})
			r.markDecisive([]*syntax.Stmt{cmd.Y})
		}
	}
}

func (r *reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		r.call(node)
	case *syntax.Redirect:
		r.redirect(node)
	case *syntax.FuncDecl, *syntax.DeclClause, *syntax.CoprocClause, *syntax.ForClause, *syntax.WhileClause:
		r.doubt("it defines names or loops")
	case *syntax.ExtGlob, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause:
		r.doubt("it holds an expression that a shell may evaluate as code")
	case *syntax.ParamExp:
		if node.Exp != nil || node.Index != nil || node.Slice != nil || node.Excl {
			r.doubt("it holds an expression that a shell may evaluate as code")
		}
	}
	return true
}

func (r *reader) call(call *syntax.CallExpr) {
	part := Part{Decisive: r.decisive[call], Dirs: slices.Clone(r.dirs)}
	for _, assign := range call.Assigns {
		part.Assigns = append(part.Assigns, assign.Name.Value)
	}
	if len(call.Args) == 0 {
		r.doubt("it sets variables for later commands")
		return
	}
	named := map[int][]string{} // the paths, by the argument that a word starts at
	for i, word := range call.Args {
		fields, paths, known := r.expand(word)
		if i == 0 && (!known || len(fields) != 1) {
			r.doubt("the program's name is known only when it runs")
		}
		named[len(part.Args)] = append(named[len(part.Args)], paths...)
		part.Args, part.Dynamic = append(part.Args, fields...), part.Dynamic || !known
	}
	if len(part.Args) == 0 {
		return
	}
	programs := part.programs()
	for i := 1; i < len(part.Args); i++ {
		// A word of several fields, as from a glob, may hold files after the program.
		if _, single := named[i+1]; !slices.Contains(programs, i) || !single && i+1 < len(part.Args) {
			part.Paths = append(part.Paths, named[i]...)
		}
	}
	if part.Args[0] == "cd" {
		r.enter(part)
	}
	r.Parts = append(r.Parts, part)
}

func (r *reader) enter(cd Part) {
	if len(cd.Args) != 2 || cd.Dynamic || strings.HasPrefix(cd.Args[1], "-") || len(r.dirs)+len(cd.Paths) > maxDirs {
		r.doubt("it changes to a folder that is known only when it runs")
		return
	}
	r.dirs = append(r.dirs, cd.Paths...)
}

func (r *reader) redirect(redirect *syntax.Redirect) {
	fields, paths, known := r.expand(redirect.Word)
	target := strings.Join(fields, " ")
	switch op := redirect.Op; {
	case op == syntax.Hdoc, op == syntax.DashHdoc, op == syntax.WordHdoc:
	case (op == syntax.DplOut || op == syntax.DplIn) && strings.Trim(target, "0123456789-") == "":
	case slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target):
	case !known:
		r.doubt("it redirects to a file that is known only when it runs")
	case op == syntax.RdrIn:
		r.Reads = append(r.Reads, paths...)
	default:
		r.Writes = append(r.Writes, paths...)
	}
}

// expand returns what a word becomes, and the paths that it could name.
func (r *reader) expand(word *syntax.Word) (fields, paths []string, known bool) {
	var written strings.Builder
	_ = syntax.NewPrinter().Print(&written, word)
	if !static(word.Parts) {
		return []string{written.String()}, nil, false
	}
	home, _ := os.UserHomeDir()
	for _, dir := range r.dirs {
		fields = nil
		config := &expand.Config{Env: expand.ListEnviron("HOME="+home, "PWD="+dir), ReadDir2: r.list}
		for field, err := range expand.FieldsSeq(config, word) {
			if err != nil || len(fields) > maxFields {
				return []string{written.String()}, nil, false
			}
			fields, paths = append(fields, field), append(paths, candidates(dir, field)...)
		}
	}
	return fields, paths, true
}

func (r *reader) list(dir string) ([]fs.DirEntry, error) {
	if r.listings++; r.listings > maxListings {
		r.doubt("its globs reach too far to check")
		return nil, nil
	}
	return os.ReadDir(dir)
}

func static(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !static(part.Parts)
		}
		return true
	})
}

// candidates also finds the path in --file=PATH, -fPATH, -czfPATH, @PATH, HEAD:PATH and -Wl,-o,PATH.
func candidates(dir, arg string) (paths []string) {
	const mostSeparators = 8
	names := []string{arg}
	for rest := strings.TrimPrefix(arg, "file://"); len(names) <= mostSeparators && !strings.Contains(rest, "://"); {
		if rest != arg {
			names = append(names, rest)
		}
		i := strings.IndexAny(rest, "=:@,")
		if i < 0 {
			break
		}
		rest = rest[i+1:]
	}
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
		names = append(names, arg[2:])
		if value := strings.TrimLeftFunc(arg[2:], unicode.IsLetter); value != arg[2:] && startsPath(value) {
			names = append(names, value)
		}
	}
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = dir + string(filepath.Separator) + name // Join would drop a link before ".."
		}
		paths = append(paths, name)
	}
	return paths
}

// startsPath tells the value in -czf/tmp/x or -uo.git/x from the end of that in -Isrc/x.
func startsPath(value string) bool {
	if !strings.HasPrefix(value, "/") {
		return strings.HasPrefix(value, ".")
	}
	top, _, _ := strings.Cut(value[1:], "/")
	_, err := os.Stat("/" + top)
	return err == nil
}
