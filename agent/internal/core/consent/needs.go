package consent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/shell"
	"audit/agent/internal/core/tool"
)

// level is what it takes for a need to be met.
type level uint8

const (
	free      level = iota // nothing, unless a rule denies it
	grantable              // a grant, or a yes
	eachTime               // a yes, every time
)

// need is one thing that an action would do.
type need struct {
	verb  Verb
	scope string
	args  []string // of a command
	line  string   // the command line that it is part of
	level level
	why   string // no grant can cover it
}

// grant returns the narrowest rule that covers the need.
func (n need) grant() Rule {
	if n.verb == Write {
		return For(Write, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(n.scope))
	}
	return For(n.verb, n.scope)
}

// survey works out an action's needs. What nobody may allow becomes its error.
type survey struct {
	files *files.Tree
	// rigged says that even git's reading commands could run a program of the repository's choosing.
	rigged bool
	needs  []need
	err    error
}

func (g *Gate) survey(a tool.Action) ([]need, error) {
	s := &survey{files: g.Files}
	for _, name := range a.Reads {
		s.fail(s.read(name))
	}
	for _, e := range a.Edits {
		s.fail(s.write(e.Path))
	}
	for _, line := range a.Commands {
		script := g.Shell.Parse(line)
		s.rigged = g.Shell.GitRunsPrograms() || slices.ContainsFunc(script.Parts, func(p shell.Part) bool { return p.Name() == "cd" })
		first := len(s.needs)
		s.script(line, script)
		for i := range s.needs[first:] {
			s.needs[first+i].line = line
		}
	}
	for _, name := range a.Hosts {
		s.needs = append(s.needs, need{verb: Reach, scope: name, level: grantable})
	}
	if a.Uses != "" {
		s.needs = append(s.needs, need{verb: Use, scope: a.Uses, level: grantable})
	}
	return s.needs, s.err
}

func (s *survey) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *survey) ask(format string, args ...any) {
	s.needs = append(s.needs, need{verb: Run, level: eachTime, why: fmt.Sprintf(format, args...)})
}

func (s *survey) read(name string) error {
	rel, err := s.files.Resolve(name)
	if err == nil {
		s.needs = append(s.needs, need{verb: Read, scope: rel})
	}
	return err
}

func (s *survey) write(name string) error {
	rel, err := s.files.Writable(name)
	if err != nil {
		return err
	}
	n := need{verb: Write, scope: rel, level: grantable}
	if files.Instructs(rel) {
		n.level, n.why = eachTime, "later sessions will follow "+rel
	}
	s.needs = append(s.needs, n)
	return nil
}

// leniently leaves it to the user whether a command may go outside the workspace.
func (s *survey) leniently(name string, err error) {
	if ground(err) != tool.Outside {
		s.fail(err)
	} else if name != os.DevNull {
		s.ask("%s is outside the workspace", filepath.Clean(name))
	}
}

func ground(err error) tool.Ground {
	if refusal, ok := errors.AsType[*tool.Refusal](err); ok {
		return refusal.Ground
	}
	return ""
}

func (s *survey) script(line string, script shell.Script) {
	for _, doubt := range script.Doubts {
		s.needs = append(s.needs, need{verb: Run, args: []string{line}, level: eachTime, why: doubt})
	}
	for _, name := range script.Reads {
		s.leniently(name, s.read(name))
	}
	for _, name := range script.Writes {
		s.leniently(name, s.write(name))
	}
	for _, part := range script.Parts {
		s.command(part)
		for _, name := range part.Paths {
			s.argument(part, name)
		}
		if part.Searches() {
			s.search(part)
		}
	}
}

func (s *survey) command(p shell.Part) {
	n := need{verb: Run, scope: strings.Join(p.Prefix(), " "), args: p.Args, level: eachTime}
	switch effect := p.Effect(); {
	case effect == shell.Destructive:
		n.why = n.scope + " can destroy work"
	case effect == shell.Wraps:
		n.why = n.scope + " can run any other command"
	case slices.ContainsFunc(p.Assigns, loadsCode):
		n.why = "the variables set for " + n.scope + " can make it run other code"
	case p.Dynamic && effect != shell.Prints:
		n.why = "the arguments of " + n.scope + " are known only when it runs"
	case effect == shell.Prints, effect == shell.Reads && (p.Name() != "git" || !s.rigged):
		n.level = free
	default:
		n.level = grantable
	}
	s.needs = append(s.needs, n)
}

func loadsCode(variable string) bool {
	return !slices.Contains(strings.Fields("CI CGO_ENABLED GOOS GOARCH NODE_ENV RUST_BACKTRACE RUST_LOG LANG LC_ALL TZ NO_COLOR DEBUG PYTHONDONTWRITEBYTECODE"), variable)
}

// argument checks a word that may be a path.
func (s *survey) argument(p shell.Part, name string) {
	_, missing := os.Lstat(name)
	switch effect := p.Effect(); {
	case effect == shell.Prints:
	case effect == shell.Writes, effect == shell.Destructive:
		if _, err := s.files.Writable(name); err != nil || missing == nil || !strings.HasPrefix(filepath.Base(name), "-") {
			s.leniently(name, s.write(name))
		}
	case effect == shell.Reads:
		if missing == nil || p.Name() == "git" && !isPattern(p, name) { // git shows files that are no longer there
			s.leniently(name, s.read(name))
		}
	case missing == nil:
		s.target(p, name)
		s.leniently(name, s.read(name))
	default:
		s.target(p, name)
	}
}

// isPattern reports whether an argument of git's only searches or excludes, and so shows no file by naming it.
func isPattern(p shell.Part, name string) bool {
	base := filepath.Base(name)
	return slices.ContainsFunc(p.Args, func(arg string) bool {
		excludes := strings.HasPrefix(arg, ":!") || strings.HasPrefix(arg, ":^") || strings.HasPrefix(arg, ":(exclude)")
		return excludes && strings.HasSuffix(arg, base) && strings.ContainsAny(name, "!^)")
	}) || slices.Contains(p.Prefix(), "grep") // whose files are checked by asking git
}

// target asks before a program is handed a path that no grant may write, whether or not it exists yet.
func (s *survey) target(p shell.Part, name string) {
	rel, err := s.files.Writable(name)
	if dir, base := filepath.Split(name); ground(err) == tool.Secret && strings.Contains(base, " ") {
		rel, err = s.files.Writable(dir + "file") // a sentence may end like a secret's name
	}
	switch {
	case ground(err) == tool.Outside:
		s.leniently(name, err)
	case ground(err) != "", files.Instructs(rel):
		s.ask("%s could change %s", p.Name(), filepath.Clean(name))
	}
}

// search refuses to let a command comb through a folder that holds a secret.
func (s *survey) search(p shell.Part) {
	roots := slices.DeleteFunc(slices.Clone(p.Paths), func(name string) bool {
		_, err := os.Stat(name)
		return err != nil
	})
	// The pattern may happen to be the name of a file, so one path proves nothing.
	if last := p.Args[len(p.Args)-1]; len(roots) == 0 || !strings.HasSuffix(roots[len(roots)-1], last) || operands(p) < 2 {
		roots = append(roots, s.files.Dir())
	}
	for _, name := range s.files.Secrets() {
		if !p.Skips(filepath.Base(name)) && slices.ContainsFunc(roots, func(root string) bool {
			root, _ = filepath.EvalSymlinks(root)
			return strings.HasPrefix(name, root+string(filepath.Separator))
		}) {
			s.fail(tool.Refuse(tool.Secret, "%s would search %s, which may hold secrets; the grep tool leaves such files out", p.Name(), filepath.Base(name)))
		}
	}
}

func operands(p shell.Part) (n int) {
	for _, arg := range p.Args[len(p.Prefix()):] {
		if !strings.HasPrefix(arg, "-") {
			n++
		}
	}
	return n
}
