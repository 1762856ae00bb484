package commands

import (
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"audit/detect/index"
	"audit/internal/document"
	"audit/internal/pattern"
)

// word is one word of a command. Its text is empty if the shell would compute it.
type word struct {
	Text string
	Line int
}

// invocation is a simple command in a document.
type invocation struct {
	Words []word
	// Typed says that this is surely a command, and not a line of output that
	// happens to start with a program's name.
	Typed bool
}

func (v invocation) arg(i int) string {
	if i < len(v.Words) {
		return v.Words[i].Text
	}
	return ""
}

// unwrapped returns the command that a launcher such as npx or sudo runs.
func (v invocation) unwrapped() invocation {
	launchers := []string{"sudo", "time", "exec", "npx", "bunx", "uvx", "node", "python", "python3"}
	pairs := []string{"python -m", "python3 -m", "pnpm exec", "pnpm dlx", "yarn dlx", "uv run", "poetry run", "pipx run", "pipenv run", "go run", "go tool"}
	for {
		switch {
		case len(v.Words) > 2 && slices.Contains(pairs, v.arg(0)+" "+v.arg(1)):
			v.Words = v.Words[2:]
		case len(v.Words) > 1 && slices.Contains(launchers, v.arg(0)):
			v.Words = v.Words[1:]
		default:
			return v
		}
	}
}

var runsFact = index.Fact[[]invocation]{Name: "commands", Compute: func(f *index.File) ([]invocation, error) {
	var runs []invocation
	blocks := f.Document().Blocks
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == document.Code && (isShell(b.Lang) || isPlain(b.Lang)) {
			runs = append(runs, invocations(b.Text, b.TextLine(0), isShell(b.Lang))...)
		}
		for in := range b.Inlines() {
			for _, span := range in.Spans {
				if strings.Contains(span.Text, " ") && !span.Linked {
					runs = append(runs, invocations(span.Text, span.Line, true)...)
				}
			}
		}
	}
	return runs, nil
}}

func isShell(lang string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "shell", "console", "shell-session", "shellsession", "sh-session", "terminal", "fish"}, lang)
}

func isPlain(lang string) bool {
	return slices.Contains([]string{"", "text", "txt", "plain", "plaintext", "none"}, lang)
}

var (
	prompt      = pattern.Lazy(`^\s*(?:\(\w+\) )?(?:[\w.@:~/-]*\$|[>%❯➜λ]) +`)
	placeholder = pattern.Lazy(`<[\w][^<>]*>`)
	heredoc     = pattern.Lazy(`<<-? *['"]?(\w+)`)
)

// invocations returns the commands in a script or a transcript that starts on the
// given line. Each is parsed alone, since the output between them is not shell.
func invocations(text string, first int, labelled bool) []invocation {
	lines := strings.Split(text, "\n")
	prompted := slices.ContainsFunc(lines, prompt().MatchString)
	var found []invocation
	for i := 0; i < len(lines); i++ {
		start, lead := i, prompt().FindString(lines[i])
		if prompted && lead == "" {
			continue
		}
		for i+1 < len(lines) && strings.HasSuffix(lines[i], `\`) {
			i++
		}
		source := strings.Join(lines[start:i+1], "\n")[len(lead):]
		if match := heredoc().FindStringSubmatch(source); match != nil {
			for i+1 < len(lines) && strings.TrimSpace(lines[i]) != match[1] {
				i++
			}
		}
		found = append(found, parseLine(source, first+start, labelled || prompted)...)
	}
	return found
}

func parseLine(source string, line int, typed bool) []invocation {
	const maxCommand = 4096 // what is longer is data, and the parser recurses
	if len(source) > maxCommand {
		return nil
	}
	script, err := shell.NewParser().Parse(strings.NewReader(placeholder().ReplaceAllLiteralString(source, "${_}")), "")
	if err != nil {
		return nil
	}
	var found []invocation
	for node := range shell.Preorder(script) {
		call, ok := node.(*shell.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		v := invocation{Typed: typed}
		for _, arg := range call.Args {
			v.Words = append(v.Words, word{literal(arg), line + int(arg.Pos().Line()) - 1})
		}
		found = append(found, v.unwrapped())
	}
	return found
}

// literal returns a word's text; of --name="value", the part up to the value.
func literal(w *shell.Word) string {
	if start, ok := w.Parts[0].(*shell.Lit); ok && (len(w.Parts) == 1 || strings.Contains(start.Value, "=")) {
		return start.Value
	}
	return ""
}
