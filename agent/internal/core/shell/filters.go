package shell

import (
	"path"
	"slices"
	"strings"

	"audit/internal/pattern"
)

// sed and awk are mostly used to read, but their programs can write files and run
// commands. A program counts as harmless only if it is made of what is known to be.

// programs returns the indexes of the arguments that are sed's or awk's program text.
func (p Part) programs() (indexes []int) {
	if !among(p.Name(), "sed awk gawk mawk") {
		return nil
	}
	first := 0
	for i := 1; i < len(p.Args); i++ {
		switch arg := p.Args[i]; {
		case p.Name() == "sed" && sedExpression().MatchString(arg) && i+1 < len(p.Args):
			i++
			indexes = append(indexes, i)
		case p.Name() != "sed" && among(arg, "-F -v"):
			i++
		case first == 0 && arg != "" && !strings.HasPrefix(arg, "-"):
			first = i
		}
	}
	if len(indexes) == 0 && first > 0 && !p.programFromFile() {
		return []int{first}
	}
	return indexes
}

func (p Part) programFromFile() bool {
	return slices.ContainsFunc(p.Args[1:], func(arg string) bool { return strings.HasPrefix(arg, "-f") || strings.HasPrefix(arg, "--fi") })
}

// filter classifies a call of sed or awk.
func (p Part) filter() Effect {
	isSed, programs := p.Name() == "sed", p.programs()
	options := awkOption()
	if isSed {
		options = sedOption()
	}
	effect := Reads
	for i, arg := range p.Args[1:] {
		switch isProgram := slices.Contains(programs, i+1); {
		case isProgram && isSed && !harmlessSed().MatchString(arg), isProgram && !isSed && awkEffects().MatchString(arg):
			return Wraps
		case isProgram, !strings.HasPrefix(arg, "-"), options.MatchString(arg):
		case strings.HasPrefix(arg, "-f"): // like any script of the repository's
			effect = Unknown
		default:
			return Wraps
		}
	}
	if isSed && p.has("-i --in-place") {
		return Writes
	}
	return effect
}

var (
	sedExpression = pattern.Lazy(`^(-[nErsuz]*e|--expression)$`)
	sedOption     = pattern.Lazy(`^(-[nErsuz]*(e|i.*)?|--(expression|quiet|silent|regexp-extended|in-place(=.*)?))$`)
	awkOption     = pattern.Lazy(`^-[Fv]`)
	awkEffects    = pattern.Lazy(`(?s)system|getline|ARGV|SYMTAB|@|print.*[>|]`)
	harmlessSed   = pattern.Lazy(sedGrammar())
)

// sedGrammar leaves out the commands and flags that read, write or run: r, w and e.
func sedGrammar() string {
	// Implementations differ on a delimiter within brackets, so none may stand there.
	expression := func(delimiter string) string {
		return `(?:\\.|\[\^?(?:\[:\w+:\]|[^\]\[\n^` + delimiter + `])+\]|[^\\\[\n` + delimiter + `])*`
	}
	commands := []string{`[pdqnNPDgGhHxl=]`, `[aic][ \\][^\n]*(?:\n|$)`}
	for _, d := range []string{`/`, `\|`, `#`, `,`, `@`} {
		commands = append(commands, `[sy]`+d+expression(d)+d+`(?:\\.|[^\\\n`+d+`])*`+d+`[gpiI\d]*`)
	}
	address := `(?:[+~]?\d+(?:~\d+)?|\$|/` + expression(`/`) + `/I?)`
	scope := `\s*(?:` + address + `(?:,` + address + `)?)?\s*!?\s*`
	return `^(?:` + scope + `(?:\{|(?:` + strings.Join(commands, "|") + `)? *(?:[;}\n]|$)))*$`
}

// Skips reports whether a search's own options keep it out of files of this name.
func (p Part) Skips(base string) bool {
	if !among(p.Name(), "grep egrep fgrep") {
		return false
	}
	var includes, excludes []bool // whether each glob matches
	for i, arg := range p.Args[1:] {
		option, glob, _ := strings.Cut(arg, "=")
		matched, err := path.Match(glob, base)
		switch {
		case arg == "--", among(p.Args[i], "-e -f --regexp") && strings.HasPrefix(arg, "--"): // what looks like an option is none
			return false
		case option == "--exclude":
			excludes = append(excludes, matched)
		case strings.HasPrefix(option, "--inc"):
			includes = append(includes, matched || err != nil || glob == "" || strings.Contains(glob, "["))
		}
	}
	if len(includes) > 0 { // with both kinds, their order decides
		return len(excludes) == 0 && !slices.Contains(includes, true)
	}
	return slices.Contains(excludes, true)
}
