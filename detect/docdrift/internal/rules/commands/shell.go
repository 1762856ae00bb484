package commands

import (
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// invocation is a simple command in a document.
type invocation struct {
	words []claim.Claim // the text of one that the shell would compute is empty
	// typed says that this is surely a command, and not a line of output that
	// happens to start with a program's name.
	typed bool
	// scripted says that it is a step of a CI job or of an image's build, most likely the reader's.
	scripted bool
}

func (v invocation) arg(i int) string {
	if i < len(v.words) {
		return v.words[i].Text
	}
	return ""
}

func (v invocation) has(word string) bool {
	return slices.ContainsFunc(v.words, func(w claim.Claim) bool { return w.Text == word })
}

var (
	flagShape   = pattern.Lazy(`^--?[A-Za-z](?:[\w.-]*\w)?$`)
	proseWord   = pattern.Lazy(`^[A-Za-z]+[,.!]?$`)
	prompt      = pattern.Lazy(`^\s*(?:\(\w+\) )?(?:[\w.@:~/-]*\$|[>%❯➜λ]) +`)
	placeholder = pattern.Lazy(`<[\w][^<>\n]*>`)
	heredoc     = pattern.Lazy(`<<-? *['"]?(\w+)`)
)

// flagIn returns the flag that a word gives, without its value.
func flagIn(word claim.Claim) (claim.Claim, bool) {
	word.Text, _, _ = strings.Cut(word.Text, "=")
	return word, flagShape().MatchString(word.Text)
}

// readsAsSentence recognises prose or output that starts with a program's name: a run of plain words.
func (v invocation) readsAsSentence() bool {
	const minWords = 4
	return len(v.words) >= minWords &&
		!slices.ContainsFunc(v.words[1:minWords], func(w claim.Claim) bool { return !proseWord().MatchString(w.Text) })
}

// unwrapped returns the command that a launcher such as npx or sudo runs.
func (v invocation) unwrapped() invocation {
	launchers := []string{"sudo", "env", "time", "exec", "npx", "bunx", "uvx", "node", "python", "python3"}
	pairs := []string{
		"python -m", "python3 -m", "pnpm exec", "pnpm dlx", "yarn dlx", "bundle exec",
		"uv run", "poetry run", "pipx run", "pipenv run", "go run", "go tool",
	}
	for {
		switch {
		case len(v.words) > 2 && slices.Contains(pairs, v.arg(0)+" "+v.arg(1)):
			v.words = v.words[2:]
		case len(v.words) > 1 && (slices.Contains(launchers, v.arg(0)) || strings.Contains(v.arg(0), "=")):
			v.words = v.words[1:]
		default:
			return v
		}
	}
}

// invocationsOf returns the commands in the page's scripts, transcripts and spans.
func invocationsOf(page *claim.Page) []invocation {
	return claim.Once(page, func(page *claim.Page) []invocation {
		r := shellReader{parser: shell.NewParser()}
		blocks := page.Document().Blocks
		for i := range blocks {
			r.block(&blocks[i])
		}
		return r.found
	})
}

// mayBeShell reports whether a block may hold commands or what they print.
func mayBeShell(b *document.Block) bool {
	language := syntax.LanguageNamed(b.Lang)
	return b.Kind == document.Code && (b.Lang == "" || language.IsShell() || language == syntax.PlainText)
}

type shellReader struct {
	parser *shell.Parser
	found  []invocation
}

func (r *shellReader) block(b *document.Block) {
	if mayBeShell(b) {
		r.script(b.Inline, syntax.LanguageNamed(b.Lang).IsShell())
	}
	if b.Kind == document.Code && (syntax.LanguageNamed(b.Lang) == syntax.YAML || strings.HasPrefix(b.Lang, "docker")) {
		r.steps(b.Inline)
	}
	for in := range b.Inlines() {
		for _, span := range in.Spans {
			if strings.Contains(span.Text, " ") && !span.Linked {
				r.script(document.At(span.Text, span.Line, span.Column), true)
			}
		}
	}
}

var step = pattern.Lazy(`^(?:\s*(?:- )?(?:run|script): +|RUN +)`)

// steps reads the commands of one line in a CI job or a Dockerfile.
func (r *shellReader) steps(text document.Inline) {
	first := len(r.found)
	for line := range text.Lines() {
		if lead := step().FindString(line.Text); lead != "" {
			r.command(line.From(len(lead)), true)
		}
	}
	for i := first; i < len(r.found); i++ {
		r.found[i].scripted = true
	}
}

// script reads each command alone, since the output between them is not shell.
func (r *shellReader) script(text document.Inline, labelled bool) {
	lines := slices.Collect(text.Lines())
	prompted := slices.ContainsFunc(lines, func(line document.Inline) bool { return prompt().MatchString(line.Text) })
	for i := 0; i < len(lines); i++ {
		lead := prompt().FindString(lines[i].Text)
		if prompted && lead == "" {
			continue
		}
		var joined document.Writer
		joined.Copy(lines[i].From(len(lead)))
		for i+1 < len(lines) && strings.HasSuffix(lines[i].Text, `\`) {
			i++
			joined.Add("\n")
			joined.Copy(lines[i])
		}
		command := joined.Inline()
		if match := heredoc().FindStringSubmatch(command.Text); match != nil {
			for i+1 < len(lines) && strings.TrimSpace(lines[i].Text) != match[1] {
				i++
			}
		}
		r.command(command, labelled || prompted)
	}
}

func (r *shellReader) command(text document.Inline, typed bool) {
	const maxCommand = 4096 // what is longer is data, and the parser recurses
	if len(text.Text) > maxCommand {
		return
	}
	// A <placeholder> would be two redirections. A variable of its length keeps the offsets.
	source := placeholder().ReplaceAllStringFunc(text.Text, func(s string) string { return "$" + strings.Repeat("_", len(s)-1) })
	script, err := r.parser.Parse(strings.NewReader(source), "")
	if err != nil {
		return
	}
	for node := range shell.Preorder(script) {
		call, ok := node.(*shell.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		v := invocation{typed: typed}
		for _, arg := range call.Args {
			v.words = append(v.words, product.ClaimAt(text, int(arg.Pos().Offset()), literal(arg)))
		}
		r.found = append(r.found, v.unwrapped())
	}
}

// literal returns a word's text; of --name="value", the part up to the value.
func literal(w *shell.Word) string {
	if start, ok := w.Parts[0].(*shell.Lit); ok && (len(w.Parts) == 1 || strings.Contains(start.Value, "=")) {
		return start.Value
	}
	return ""
}
