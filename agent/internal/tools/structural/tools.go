package structural

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/detect/index"
	"audit/internal/parallel"
	"audit/internal/phrase"
	"audit/internal/syntax"
	"audit/internal/syntax/lex"
	"audit/internal/syntax/tree"
)

const (
	maxShown = 100
	maxQuote = 200
)

type query struct {
	Pattern  string `json:"pattern" description:"Code with holes: $NAME and $_ are one node, $$$NAME and $$$ any number."`
	Path     string `json:"path,omitempty" description:"A file, folder or glob."`
	Language string `json:"language,omitempty" description:"Such as go or python."`
	Kind     string `json:"kind,omitempty" description:"Only this kind of tree-sitter node."`
}

// Grep is ast_grep.
func Grep(a *plug.Site) tool.Tool {
	return tool.Reader("ast_grep", "Find code by its syntax, whatever its layout.", func(_ context.Context, q query) (tool.Action, error) {
		return tool.Action{Title: q.Pattern, Reads: []string{q.base()}, Run: tool.Text(func(ctx context.Context) (string, error) {
			results, err := q.search(ctx, a)
			return list(results), err
		})}, check(q.Pattern)
	})
}

// Edit is ast_edit.
func Edit(a *plug.Site) tool.Tool {
	type args struct {
		Pattern  string `json:"pattern" description:"As for ast_grep."`
		Rewrite  string `json:"rewrite" description:"May use the pattern's named holes. Empty deletes."`
		Path     string `json:"path,omitempty" description:"A file, folder or glob."`
		Language string `json:"language,omitempty"`
		Kind     string `json:"kind,omitempty"`
	}
	return tool.New("ast_edit", "Rewrite every match of an ast_grep pattern, as one edit.", func(ctx context.Context, args args) (tool.Action, error) {
		q := query{args.Pattern, args.Path, args.Language, args.Kind}
		if err := cmp.Or(check(q.Pattern), checkTemplate(q.Pattern, args.Rewrite)); err != nil {
			return tool.Action{}, err
		}
		results, err := q.search(ctx, a)
		if err != nil {
			return tool.Action{}, err
		}
		return q.edit(a, results, args.Rewrite)
	})
}

func (q query) edit(a *plug.Site, results []result, template string) (tool.Action, error) {
	action := tool.Action{Title: q.Pattern + " → " + template, Reads: []string{q.base()}}
	total, notes := 0, ""
	for _, r := range results {
		if r.err != nil {
			notes += r.skipped()
			continue
		}
		e, err := a.Files.Rewrite(r.file.Path, func(text string) (string, error) {
			done, err := q.rewrite(r.file.Language, text, template)
			total += done.count
			if done.lostComments > 0 {
				notes += fmt.Sprintf("%s lost %s from inside the matches.\n", r.file.Path, phrase.Count(done.lostComments, "comment"))
			}
			return done.text, err
		})
		if err != nil {
			return action, fmt.Errorf("nothing was written: %s: %w", r.file.Path, err)
		}
		if !slices.Equal(e.Before, e.After) {
			action.Edits = append(action.Edits, e)
		}
	}
	if len(action.Edits) == 0 {
		return action, errors.New("nothing to change; try the pattern with ast_grep\n" + notes)
	}
	action.Run = tool.Say(fmt.Sprintf("Rewrote %s in %s.\n%s%s", phrase.Count(total, "place"), phrase.Count(len(action.Edits), "file"), notes, tool.Diff(action.Edits...)))
	return action, nil
}

type rewritten struct {
	text                string
	count, lostComments int
}

// rewrite replaces the matches in a text, unless that would break its syntax.
func (q query) rewrite(lang syntax.Language, text, template string) (rewritten, error) {
	before, matches, err := q.find(lang, []byte(text))
	if err != nil {
		return rewritten{}, err
	}
	r := rewriter{text, template, matches, map[int]bool{}}
	text = r.render(span{0, len(text)}, 0)
	after, err := parse(lang, []byte(text))
	if err == nil && count(after, isError) > count(before, isError) {
		err = fmt.Errorf("the rewrite would leave a syntax error, at line %d", after.ErrorLine())
	}
	return rewritten{text, len(r.done), count(before, tree.Node.IsComment) - count(after, tree.Node.IsComment)}, err
}

func isError(n tree.Node) bool { return n.Is("ERROR") || n.Broken() && !firstChild(n).Exists() }

func count(root tree.Node, is func(tree.Node) bool) (total int) {
	for n := range root.Descendants() {
		if is(n) {
			total++
		}
	}
	return total
}

func parse(lang syntax.Language, text []byte) (tree.Node, error) {
	code, lang := lex.Scripts(lang, text)
	return tree.Parse(lang, code)
}

func (q query) find(lang syntax.Language, text []byte) (tree.Node, []match, error) {
	root, err := parse(lang, text)
	if err != nil {
		return root, nil, err
	}
	matches, err := find(root, q.Pattern, q.Kind)
	return root, matches, err
}

// base returns the file or folder that holds all that the query reads.
func (q query) base() string {
	if !strings.ContainsAny(q.Path, "*?{") {
		return cmp.Or(q.Path, ".")
	}
	base, _ := doublestar.SplitPattern(q.Path)
	return base
}

// files returns the code that the query covers and the user allows to be read.
func (q query) files(x *index.Index, a *plug.Site) ([]*index.File, error) {
	base, err := a.Files.Resolve(q.base())
	if err != nil {
		return nil, err
	}
	glob := "**"
	if q.Path != "" && q.Path != q.base() {
		if _, glob = doublestar.SplitPattern(q.Path); !strings.Contains(q.Path, "/") {
			glob = "**/" + glob
		}
	}
	if !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("%q is not a valid glob", q.Path)
	}
	var names []string
	for _, f := range x.Under(base) {
		if f.Language.IsCode() && q.reads(f.Language) && doublestar.MatchUnvalidated(glob, strings.TrimPrefix(f.Path, base+"/")) {
			names = append(names, f.Path)
		}
	}
	var files []*index.File
	for name := range strings.SplitSeq(a.Gate.Unread(strings.Join(names, "\n")), "\n") {
		if _, err := a.Files.Resolve(name); err == nil && x.File(name) != nil {
			files = append(files, x.File(name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no %s file in %s that the index holds", cmp.Or(q.Language, "code"), path.Clean(q.Path))
	}
	return files, nil
}

// reads accepts a language's name or its extension.
func (q query) reads(lang syntax.Language) bool {
	is := func(l syntax.Language) bool {
		return strings.EqualFold(q.Language, l.String()) || syntax.LanguageOf("x."+q.Language) == l
	}
	return q.Language == "" || is(lang) || lang == syntax.TSX && is(syntax.TypeScript)
}

// result is a file with matches, or one that could not be searched.
type result struct {
	file    *index.File
	text    string
	matches []match
	err     error
}

func (r result) skipped() string { return fmt.Sprintf("Skipped %s: %v.\n", r.file.Path, r.err) }

func (q query) search(ctx context.Context, a *plug.Site) ([]result, error) {
	x, err := a.Index(ctx)
	if err != nil {
		return nil, err
	}
	files, err := q.files(x, a)
	if err != nil {
		return nil, err
	}
	// A file that lacks one of the pattern's words need not be parsed.
	words := strings.FieldsFunc(anyHole().ReplaceAllString(q.Pattern, " "), func(r rune) bool { return !isWord(r) })
	results, err := parallel.Map(ctx, files, func(f *index.File) result { return q.searchFile(f, words) })
	return slices.DeleteFunc(results, func(r result) bool { return r.err == nil && len(r.matches) == 0 }), err
}

func (q query) searchFile(f *index.File, words []string) result {
	r := result{file: f, text: string(f.Peek())}
	if r.text == "" && !f.Readable() {
		r.err = errors.New("it is too large, or not text")
	} else if !slices.ContainsFunc(words, func(word string) bool { return word != "_" && !strings.Contains(r.text, word) }) {
		_, r.matches, r.err = q.find(f.Language, []byte(r.text))
	}
	if len(r.matches) == 0 {
		r.text = ""
	}
	for _, m := range r.matches {
		for i, c := range m.captures {
			m.captures[i] = capture{span: c.span, name: c.name} // lets go of the tree
		}
	}
	return r
}

func list(results []result) string {
	var out strings.Builder
	total := 0
	for _, r := range results {
		if r.err != nil {
			out.WriteString(r.skipped())
		}
		for _, m := range r.matches[:min(len(r.matches), max(0, maxShown-total))] {
			fmt.Fprintf(&out, "%s:%d: %s\n", r.file.Path, m.line, r.quote(m.span))
			for _, c := range m.captures {
				fmt.Fprintf(&out, "  $%s = %s\n", c.name, r.quote(c.span))
			}
		}
		total += len(r.matches)
	}
	if total > maxShown {
		fmt.Fprintf(&out, "(and %d others; narrow the search)\n", total-maxShown)
	}
	if total == 0 {
		out.WriteString("No match. A pattern must cover a whole node: write $$$ for the parts that do not matter.")
	}
	return out.String()
}

// quote returns a span on one line.
func (r result) quote(s span) string {
	text := strings.Join(strings.Fields(r.text[s.start:min(s.end, s.start+8*maxQuote)]), " ")
	if len(text) > maxQuote {
		return strings.ToValidUTF8(text[:maxQuote], "") + "…"
	}
	return text
}
