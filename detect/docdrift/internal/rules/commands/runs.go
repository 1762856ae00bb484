package commands

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/pattern"
	"audit/internal/syntax/cli"
)

var (
	flagShape    = pattern.Lazy(`^--?[A-Za-z](?:[\w.-]*\w)?$`)
	commandShape = pattern.Lazy(`^[a-z][a-z-]*[a-z]$`)
)

// checkRun checks one command line of a program of the repository.
func (v *visit) checkRun(p *program, run invocation) {
	name := strings.TrimPrefix(run.arg(0), "./")
	if !v.checkSubcommands(p, name, run) {
		return
	}
	passesOn := p.has(cli.Trailing) && (p.commands[run.arg(1)] == nil || p.has(cli.OneDash) || slices.ContainsFunc(run.Words[1:], launches))
	value := false // the word may be the value of the flag before it
	for _, w := range run.Words[1:] {
		flag, _, attached := strings.Cut(w.Text, "=")
		switch {
		case w.Text == "--":
			return
		case flagShape().MatchString(flag):
			if p.lacks(flag) && (len(flag) > 2 || run.Typed) {
				v.missingFlag(p, name, word{flag, w.Line})
			}
			value = !attached && slices.ContainsFunc(p.declarations(flag), takesValue)
		case passesOn && !value && p.commands[w.Text] == nil:
			return // the rest may be another program's
		default:
			value = false
		}
	}
}

// launches reports whether the word is a subcommand or flag of the sort that runs another program.
func launches(w word) bool {
	return slices.ContainsFunc(claim.Words(w.Text), func(part string) bool {
		return slices.Contains(strings.Fields("run exec execute x shell sh ssh call watch with wrap test start command tool script"), part)
	})
}

func takesValue(f flag) bool {
	return f.Default != "true" && f.Default != "false" && (f.Default != "" || containsAny(f.Text, ".String", ".Int", ".Duration"))
}

// checkSubcommands follows the words that must be subcommands, and reports whether
// the program knows them all.
func (v *visit) checkSubcommands(p *program, name string, run invocation) bool {
	for i := 1; commandShape().MatchString(run.arg(i)); i++ {
		w := run.Words[i]
		if p.commands[w.Text] != nil {
			continue
		}
		parent, required := p.group(run.arg(i-1), i == 1)
		if !required || slices.Contains([]string{"help", "completion", "version"}, w.Text) || p.handles(w.Text) {
			return true
		}
		known := slices.DeleteFunc(sortedKeys(p.commands), func(command string) bool { return command == name })
		if _, likeness := claim.Nearest(w.Text, known); !p.has(cli.OpenCommands) && !isStandIn(w.Text) && (run.Typed && !isSentence(run) || likeness == claim.Typo) {
			v.missing(w, name, "subcommand", known, func(meant string) claim.Proof {
				c := append(slices.Clip(p.commands[meant]), parent)[0]
				return claim.Proof{Path: c.path, Line: c.Line, Says: "declares the subcommand " + meant}
			})
		}
		return false
	}
	return true
}

// isSentence recognises a program's output that starts with its name.
func isSentence(run invocation) bool {
	return slices.ContainsFunc(run.Words, func(w word) bool {
		return slices.Contains([]string{"is", "the", "a", "has", "will", "was", "to", "on", "at"}, w.Text)
	})
}

// isStandIn reports whether the name is one that syntax summaries use for any other.
func isStandIn(name string) bool {
	words := claim.Words(name)
	return claim.Placeholder(name) || slices.Contains([]string{
		"flag", "flags", "option", "options", "opt", "arg", "args", "command", "cmd", "subcommand", "target", "script", "task",
		"unknown", "invalid", "bogus", "nonexistent", "example", "key", "x",
	}, words[0]) && len(words) <= 2 && (len(words) == 1 || words[1] == "name" || words[1] == "flag" || words[1] == "option")
}

// lacks reports whether the program is known not to take the flag.
func (p *program) lacks(name string) bool {
	if p.accepts(name) || isStandIn(name) || p.handles(name) {
		return false
	}
	if !p.has(cli.OpenFlags) {
		return true
	}
	// Where not all flags are known, only a misspelling of one is. Such parsers often take --dryRun for --dry-run.
	meant, likeness := claim.Nearest(name, p.flagNames())
	bare := strings.TrimLeft(name, "-")
	return likeness == claim.Typo && len(bare) > 4 && !slices.Equal(claim.Words(name), claim.Words(meant)) && !p.handles(bare) && !p.spells(name)
}

func (v *visit) missingFlag(p *program, name string, at word) {
	known := p.flagNames()
	if p.has(cli.OneDash) && !strings.HasPrefix(at.Text, "--") {
		for i, flag := range known {
			known[i] = "-" + strings.TrimLeft(flag, "-")
		}
	}
	v.missing(at, name, "flag", known, func(meant string) claim.Proof { return p.declarations(meant)[0].proof() })
}

func (f flag) proof() claim.Proof {
	return claim.Proof{Path: f.path, Line: f.Line, Says: "declares " + f.Text}
}
