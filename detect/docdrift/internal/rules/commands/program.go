package commands

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/index"
	"audit/internal/lang/cli"
	goflags "audit/internal/lang/golang/flags"
	javaflags "audit/internal/lang/java/flags"
	pythonflags "audit/internal/lang/python/flags"
	rustflags "audit/internal/lang/rust/flags"
	scriptflags "audit/internal/lang/script/flags"
	"audit/internal/syntax"
)

// declarations is what a file adds to a command line.
var declarations = index.Tracked(index.Fact[cli.File]{Name: "cli", Compute: func(f *index.File) (cli.File, error) {
	if !hasReader(f.Language) {
		return cli.File{}, nil
	}
	return readDeclarations(f.Language, f.Text())
}})

func readDeclarations(language syntax.Language, text []byte) (cli.File, error) {
	switch {
	case language == syntax.Go:
		return goflags.Read(text), nil
	case language == syntax.Python:
		return pythonflags.Read(text)
	case language == syntax.Rust:
		return rustflags.Read(text)
	case language == syntax.Java:
		return javaflags.Read(text)
	case language.IsScript():
		return scriptflags.Read(language, text)
	}
	return cli.File{}, nil
}

func hasReader(l syntax.Language) bool {
	return l == syntax.Go || l == syntax.Python || l == syntax.Rust || l == syntax.Java || l.IsScript()
}

// program is a command line of the repository.
type program struct {
	files    []*index.File
	flags    map[string][]flag // of all its subcommands, by each of their names
	commands map[string][]command
	roots    []command
	habits   cli.Habits
	hidden   []string

	takers   map[set][]command // the commands that take each set
	shared   map[set]bool
	trailing map[set]bool

	lends bool // it hands its flag set to another project, which may add any flag
	// spelled says that no reader knows its parser, so that its flags are those that its source spells out.
	spelled bool
	// nearlyClosed says that it declares nearly all flags that the docs give it, although it could take others.
	nearlyClosed bool
}

// flag, command and set are declarations in their place.
type (
	flag struct {
		cli.Flag
		path string
	}
	command struct {
		cli.Command
		path string
	}
	set struct{ name, path string }
)

func setAt(s cli.Set, path string) set {
	if !s.Private {
		path = ""
	}
	return set{s.Name, path}
}

func (f flag) proof() claim.Proof {
	return claim.Proof{Path: f.path, Line: f.Line, Says: "declares " + f.Text}
}

// longName returns the name by which a list would give the flag.
func (f flag) longName() string {
	return f.Names[max(0, slices.IndexFunc(f.Names, isLong))]
}

func isLong(flag string) bool { return strings.HasPrefix(flag, "--") }

func bare(flag string) string { return strings.TrimLeft(flag, "-") }

// link gathers what the files declare.
func link(files []*index.File) *program {
	p := &program{
		files: files, flags: map[string][]flag{}, commands: map[string][]command{},
		takers: map[set][]command{}, shared: map[set]bool{}, trailing: map[set]bool{},
	}
	var lent, borrowed []string
	for _, f := range files {
		declared := declarations.Of(f)
		p.add(f.Path, declared)
		lent, borrowed = append(lent, declared.Lends...), append(borrowed, declared.Borrows...)
	}
	p.lends = slices.ContainsFunc(lent, func(function string) bool { return !slices.Contains(borrowed, function) })
	if p.lends {
		p.habits |= cli.OpenFlags
	}
	for s := range p.trailing {
		if len(p.takers[s]) == 0 || p.shared[s] {
			p.habits |= cli.Trailing
		}
	}
	return p
}

func (p *program) add(path string, declared cli.File) {
	p.habits |= declared.Habits
	p.hidden = append(p.hidden, declared.Hidden...)
	for _, f := range declared.Flags {
		for _, name := range f.Names {
			p.flags[name] = append(p.flags[name], flag{f, path})
		}
	}
	for _, c := range declared.Commands {
		if c.Root {
			p.roots = append(p.roots, command{c, path})
		}
		for _, name := range c.Names {
			p.commands[name] = append(p.commands[name], command{c, path})
		}
		if s := setAt(c.Set, path); s.name != "" {
			p.takers[s] = append(p.takers[s], command{c, path})
		}
	}
	delete(p.commands, "")
	for _, s := range declared.Shared {
		p.shared[setAt(s, path)] = true
	}
	for _, s := range declared.Trailing {
		p.trailing[setAt(s, path)] = true
	}
}

// isEmpty reports whether no command line was found in the program.
func (p *program) isEmpty() bool { return len(p.flags) == 0 && len(p.commands) < 2 }

func (p *program) has(habit cli.Habits) bool { return p.habits&habit != 0 }

// declarationsOf returns the flags that a name, with its dashes, stands for.
func (p *program) declarationsOf(name string) []flag {
	if p.has(cli.OneDash) {
		return slices.Concat(p.flags["-"+bare(name)], p.flags["--"+bare(name)])
	}
	return p.flags[name]
}

func (p *program) declares(name string) bool { return len(p.declarationsOf(name)) > 0 }

// parse returns the flags that the program's parser would take the name for.
func (p *program) parse(name string) []flag {
	if p.declares(name) {
		return p.declarationsOf(name)
	}
	if !isLong(name) && !p.has(cli.OneDash) {
		return p.flags[name[:2]] // a cluster, or a value with no space before it
	}
	if positive, ok := strings.CutPrefix(name, "--no-"); ok && p.has(cli.Negates) {
		return p.parse("--" + positive)
	}
	if p.has(cli.Lenient) { // such parsers take --dryRun for --dry-run, and --env.name for --env
		head, _, _ := strings.Cut(name, ".")
		wanted := cli.Kebab(bare(head))
		for _, known := range sortedKeys(p.flags) {
			if declared, _, _ := strings.Cut(known, "."); isLong(known) && cli.Kebab(bare(declared)) == wanted {
				return p.flags[known]
			}
		}
		return nil
	}
	if p.has(cli.Abbreviates) {
		for _, known := range sortedKeys(p.flags) {
			if strings.HasPrefix(known, name) {
				return p.flags[known]
			}
		}
	}
	return nil
}

// flagsLike returns the program's flags, written with as many dashes as the name if it is free to choose.
func (p *program) flagsLike(name string) []string {
	known := sortedKeys(p.flags)
	if p.has(cli.OneDash) && !isLong(name) {
		for i, flag := range known {
			known[i] = "-" + bare(flag)
		}
	}
	return known
}

// owners returns the subcommands that alone take a flag, or nil if any may.
func (p *program) owners(name string) []command {
	var owners []command
	for _, f := range p.declarationsOf(name) {
		s := setAt(f.Set, f.path)
		if !f.Local || p.shared[s] || len(p.takers[s]) == 0 || p.has(cli.CopiesFlags) {
			return nil
		}
		owners = append(owners, p.takers[s]...)
	}
	if slices.ContainsFunc(owners, func(c command) bool { return c.Root || len(c.Names) == 0 }) {
		return nil
	}
	return owners
}

// trails reports whether the subcommand leaves what follows an operand unparsed.
func (p *program) trails(name string) bool {
	return slices.ContainsFunc(p.commands[name], func(c command) bool { return p.trailing[setAt(c.Set, c.path)] })
}

// needsSubcommand reports whether only a subcommand can follow the named one, or the program itself.
func (p *program) needsSubcommand(name string, root bool) bool {
	candidates := p.commands[name]
	if root && len(p.roots) > 0 {
		candidates = p.roots
	}
	return len(candidates) > 0 && len(p.commands) > 1 && !slices.ContainsFunc(candidates, func(c command) bool { return !c.Group })
}
