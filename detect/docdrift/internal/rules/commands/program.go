package commands

import (
	"slices"
	"strings"

	"audit/detect/index"
	"audit/internal/syntax/cli"
)

var cliFact = index.Fact[cli.File]{
	Name:    "cli",
	Compute: func(f *index.File) (cli.File, error) { return cli.Parse(f.Language, f.Text()) },
}

// program is a command line of the repository. The flags of all its subcommands
// are pooled, so a flag is missing only if none of them takes it.
type program struct {
	files    []*index.File
	flags    map[string][]flag // by each of their names
	commands map[string][]command
	roots    []command
	habits   cli.Habits
}

// flag and command are declarations in their place.
type (
	flag struct {
		cli.Flag
		path string
	}
	command struct {
		cli.Command
		path string
	}
)

// link gathers what the files declare. It returns nil if they declare no command line.
func link(files []*index.File) *program {
	p := &program{files: files, flags: map[string][]flag{}, commands: map[string][]command{}}
	var lent, borrowed []string
	for _, f := range files {
		declared := cliFact.Of(f)
		p.add(f.Path, declared)
		lent, borrowed = append(lent, declared.Lends...), append(borrowed, declared.Borrows...)
	}
	if slices.ContainsFunc(lent, func(function string) bool { return !slices.Contains(borrowed, function) }) {
		p.habits |= cli.OpenFlags // another module may add to the set
	}
	if len(p.flags) == 0 && len(p.commands) < 2 {
		return nil
	}
	return p
}

func (p *program) add(path string, declared cli.File) {
	p.habits |= declared.Habits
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
	}
}

func (p *program) has(habit cli.Habits) bool { return p.habits&habit != 0 }

// declarations returns the flags that name, with its dashes, stands for.
func (p *program) declarations(name string) []flag {
	if bare := strings.TrimLeft(name, "-"); p.has(cli.OneDash) {
		return slices.Concat(p.flags["-"+bare], p.flags["--"+bare])
	}
	return p.flags[name]
}

// accepts reports whether the program may take the flag.
func (p *program) accepts(name string) bool {
	bare := strings.TrimLeft(name, "-")
	switch {
	case len(p.declarations(name)) > 0, slices.Contains([]string{"h", "help", "v", "V", "version"}, bare):
		return true
	case !strings.HasPrefix(name, "--") && len(bare) > 1 && !p.has(cli.OneDash):
		return p.accepts(name[:2]) // a cluster, or a value with no space before it
	case p.has(cli.Abbreviates):
		for known := range p.flags {
			if strings.HasPrefix(known, name) {
				return true
			}
		}
	}
	return false
}

// handles reports whether the source spells out the word, as it does to pass it to
// another program or to pick it from the arguments before they are parsed.
func (p *program) handles(word string) bool {
	return slices.ContainsFunc(p.files, func(f *index.File) bool {
		_, found := slices.BinarySearch(wordsFact.Of(f).Quoted, word)
		return found
	})
}

// spells reports whether the source has the long flag anywhere, be it in a comment.
func (p *program) spells(flag string) bool {
	return slices.ContainsFunc(p.files, func(f *index.File) bool {
		_, found := slices.BinarySearch(wordsFact.Of(f).Flags, flag)
		return found
	})
}

func (p *program) flagNames() []string { return sortedKeys(p.flags) }

// group returns the declaration that makes a subcommand obligatory after the
// command, or after the program itself if that is the name.
func (p *program) group(name string, root bool) (command, bool) {
	candidates := p.commands[name]
	if root && len(p.roots) > 0 {
		candidates = p.roots
	}
	if len(candidates) == 0 || len(p.commands) < 2 || slices.ContainsFunc(candidates, func(c command) bool { return !c.Group }) {
		return command{}, false
	}
	return candidates[0], true
}
