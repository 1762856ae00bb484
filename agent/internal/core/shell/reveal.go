package shell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"audit/internal/pattern"
	"audit/internal/secret"
)

// Git prints files that a command does not name, and versions that are no longer on
// disk. Where its output goes straight to the model, a screen takes out the diffs of
// secret files. Where it goes through a pipe, only asking git beforehand can tell.

// probeTimeout bounds that question, which may walk the whole history.
const probeTimeout = 30 * time.Second

var (
	diffHeader = pattern.Lazy(`^[|*/\\_ ]*diff --(?:git|cc|combined) (.*)`) // after any --graph
	diffBody   = pattern.Lazy(`^(?:[-+ @\\]|\r?$|(?:index|mode|old|new|deleted|rename|copy|similarity|dissimilarity|Binary) )`)
	colour     = pattern.Lazy("\x1b\\[[0-9;]*m")
)

// diffed returns the paths that a diff's header could name, or nothing for any other line.
func diffed(line string) (names []string) {
	match := diffHeader().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	both := strings.ReplaceAll(strings.TrimSpace(match[1]), `"`, "")
	// Names may hold spaces, and the prefixes depend on git's settings.
	from, to, _ := strings.Cut(both, " b/")
	names = []string{to}
	for _, name := range append(strings.Fields(both), from) {
		_, bare, _ := strings.Cut(name, "/")
		names = append(names, name, bare)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// screen passes output on line by line, without the diffs of secret files.
type screen struct {
	to          io.Writer
	unfinished  []byte
	withholding bool
}

func (s *screen) Write(p []byte) (int, error) {
	const longestLine = 1 << 20
	s.unfinished = append(s.unfinished, p...)
	end := bytes.LastIndexByte(s.unfinished, '\n') + 1
	if len(s.unfinished)-end > longestLine {
		end = len(s.unfinished)
	}
	s.pass(end)
	return len(p), nil
}

func (s *screen) flush() { s.pass(len(s.unfinished)) }

func (s *screen) pass(n int) {
	text := s.unfinished[:n]
	s.unfinished = s.unfinished[n:]
	if !s.withholding && !bytes.Contains(text, []byte("diff --")) {
		_, _ = s.to.Write(text)
		return
	}
	var shown []byte
	for line := range bytes.Lines(text) {
		plain := colour().ReplaceAllString(strings.TrimSuffix(string(line), "\n"), "")
		if s.withholding && diffBody().MatchString(plain) {
			continue
		}
		shown = append(shown, line...)
		s.withholding = slices.ContainsFunc(diffed(plain), secret.IsFile)
		if s.withholding {
			shown = append(shown, "[left out, as the file may hold secrets]\n"...)
		}
	}
	_, _ = s.to.Write(shown)
}

// Screened reports whether [Shell.Run] would see each diff that the line prints, in its usual form.
func (s Script) Screened() bool {
	if len(s.Parts) != 1 || len(s.Writes) > 0 {
		return false
	}
	return !slices.Contains(s.Parts[0].Args, "grep") && !slices.ContainsFunc(s.Parts[0].Args, reshapesDiff)
}

func reshapesDiff(arg string) bool {
	if option, _, _ := strings.Cut(arg, "="); option == "--color" { // an option of its own, and not short for --color-words
		return false
	}
	return Part{Args: []string{"git", arg}}.has("-z --graph --binary --check --word-diff --word-diff-regex --color-words --line-prefix " +
		"--src-prefix --dst-prefix --output-indicator-new --output-indicator-old --output-indicator-context")
}

// gitArgs returns the subcommand and its arguments, if the part is one of git's that only read.
func (p Part) gitArgs() []string {
	if p.Name() != "git" || p.effect() != Reads || p.Dynamic {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Args[1:]), func(arg string) bool { return arg == "--no-pager" })
}

// Blob returns an argument by which a git command names a file's content, but not the file.
func (s *Shell) Blob(ctx context.Context, p Part) (name string, err error) {
	args := p.gitArgs()
	if len(args) == 0 || !among(args[0], "show cat-file diff grep") {
		return "", nil
	}
	for _, arg := range args[1:] {
		if strings.HasPrefix(arg, "-") || strings.ContainsAny(arg, ": ") {
			continue
		}
		for _, dir := range p.Dirs {
			found := false
			err := s.probe(ctx, dir, []string{"rev-parse", "--verify", "--quiet", arg + "^{blob}"}, func(string) bool { found = true; return false })
			if found || err != nil {
				return arg, err
			}
		}
	}
	return "", nil
}

// Reveals returns a file that is to stay hidden, and whose content a git command would print or search.
func (s *Shell) Reveals(ctx context.Context, p Part, hidden func(name string) bool) (name string, err error) {
	args := p.gitArgs()
	var probes [][]string
	namesIn := diffed
	switch {
	case len(args) == 0:
	case args[0] == "grep": // the files with a match and those without, or a refusal would tell which
		args = slices.DeleteFunc(args[1:], func(arg string) bool { return among(arg, "-q --quiet -l -L") })
		probes = [][]string{slices.Concat([]string{"grep", "--full-name", "-l"}, args), slices.Concat([]string{"grep", "--full-name", "-L"}, args)}
		namesIn = func(line string) []string {
			return strings.FieldsFunc(line, func(r rune) bool { return r == 0 || r == ':' || r == '"' })
		}
	case among(args[0], "diff log show status stash whatchanged diff-tree diff-index diff-files"):
		for i, arg := range args {
			if reshapesDiff(arg) && strings.Contains(arg, "prefix") {
				return "", fmt.Errorf("%s hides which files are shown; leave it out", arg)
			} else if among(arg, "--check --binary") || strings.HasPrefix(arg, "--color-w") {
				args[i] = "--patch"
			}
		}
		probes = [][]string{args}
	}
	for _, dir := range p.Dirs {
		for _, args := range probes {
			err := s.probe(ctx, dir, args, func(line string) bool {
				names := namesIn(colour().ReplaceAllString(line, ""))
				for _, candidate := range names {
					if hidden(candidate) && (name == "" || len(candidate) < len(name)) {
						name = candidate
					}
				}
				return name == ""
			})
			if name != "" || err != nil {
				return name, err
			}
		}
	}
	return "", nil
}

// probe hands each line that git prints to more, until that has had enough. If git fails, so will the command.
func (s *Shell) probe(ctx context.Context, dir string, args []string, more func(line string) bool) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // the command cannot run there either
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cmd := s.Exec(ctx, "git", args...)
	cmd.Dir = dir
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := s.Start(cmd); err != nil {
		return fmt.Errorf("git did not start: %w", err)
	}
	for lines := bufio.NewReader(out); ; {
		line, err := lines.ReadString('\n')
		if line != "" && !more(strings.TrimSuffix(line, "\n")) || err != nil {
			break
		}
	}
	timedOut := ctx.Err()
	cancel()
	_ = cmd.Wait()
	if timedOut != nil {
		return errors.New("it takes too long to see which files that shows; narrow it with a range or a path")
	}
	return nil
}
