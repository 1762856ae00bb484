// Package lookup is the read-only tools over the index that the evaluator, the
// agent and the MCP server share. Their output is bounded, and as the index holds
// no ignored files and follows no links, so is their reach. Secret files are left out.
package lookup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"audit/detect/index"
	"audit/internal/llm"
	"audit/internal/parallel"
	"audit/internal/secret"
)

// Bounds on one result.
const (
	maxRows      = 200
	maxFileLines = 400
	maxLineBytes = 400
	maxContext   = 20
)

// Tool is a function of a snapshot that a model can call. Its errors are for the model to read.
type Tool struct {
	llm.Tool
	Run func(ctx context.Context, x *index.Index, arguments string) (string, error)
}

func define[A any](name, description string, run func(context.Context, *index.Index, A) (string, error)) Tool {
	return Tool{llm.NewTool[A](name, description), func(ctx context.Context, x *index.Index, arguments string) (string, error) {
		args, err := llm.Arguments[A](arguments)
		if err != nil {
			return "", err
		}
		return run(ctx, x, args)
	}}
}

// Tools lists every tool.
func Tools() []Tool { return []Tool{ReadFile(), ListDir(), Glob(), Grep(), Symbols(), Mentions()} }

// ReadArgs are the arguments of read_file.
type ReadArgs struct {
	Path  string `json:"path" description:"Relative to the workspace."`
	Start int    `json:"start,omitempty" description:"The first line to show, from 1."`
	Lines int    `json:"lines,omitempty" description:"How many lines to show."`
}

// Page returns the numbered lines of text that the arguments ask for, and at most limit of them.
func (a ReadArgs) Page(text []byte, limit int) string {
	if a.Lines > 0 {
		limit = min(limit, a.Lines)
	}
	first, number := max(a.Start, 1), 0
	var page strings.Builder
	for line := range bytes.Lines(text) {
		if number++; number >= first && number < first+limit {
			fmt.Fprintf(&page, "%d\t%s\n", number, clip(line, 5*maxLineBytes))
		}
	}
	if first > number {
		return fmt.Sprintf("(the file has %d lines)", number)
	}
	if first+limit <= number {
		fmt.Fprintf(&page, "(%d lines in all; go on with start=%d)\n", number, first+limit)
	}
	return page.String()
}

// ReadFile shows part of a file.
func ReadFile() Tool {
	return define("read_file", "Show a file, with line numbers.", func(_ context.Context, x *index.Index, a ReadArgs) (string, error) {
		f := x.File(clean(x, a.Path))
		switch {
		case secret.IsFile(a.Path):
			return "", fmt.Errorf("%s may hold secrets and cannot be read", a.Path)
		case f == nil:
			return "", fmt.Errorf("there is no file %s; find it with glob", a.Path)
		case f.Text() == nil:
			return "", fmt.Errorf("%s is not a text file of readable size", a.Path)
		}
		return a.Page(f.Text(), maxFileLines), nil
	})
}

// ListDir lists a folder.
func ListDir() Tool {
	type args struct {
		Path string `json:"path,omitempty" description:"A folder; the workspace by default."`
	}
	return define("list_dir", "List the files and folders in a folder.", func(_ context.Context, x *index.Index, a args) (string, error) {
		files, err := under(x, a.Path)
		var names []string
		for _, f := range files {
			name, _, deeper := strings.Cut(strings.TrimPrefix(f.Path, clean(x, a.Path)+"/"), "/")
			if deeper {
				name += "/"
			}
			names = append(names, name)
		}
		return rows(slices.Compact(names)), err
	})
}

// Glob finds files by name.
func Glob() Tool {
	type args struct {
		Pattern string `json:"pattern" description:"Such as src/**/*.ts. With no slash it matches at any depth."`
	}
	return define("glob", "Find files by path.", func(_ context.Context, x *index.Index, a args) (string, error) {
		files, err := matching(x.Files(), a.Pattern)
		var names []string
		for _, f := range files {
			names = append(names, f.Path)
		}
		return rows(names), err
	})
}

// Grep searches the text of files.
func Grep() Tool {
	type args struct {
		Pattern string `json:"pattern" description:"A regular expression (RE2). Start it with (?i) to ignore case."`
		Path    string `json:"path,omitempty" description:"Search only this file or folder."`
		Glob    string `json:"glob,omitempty" description:"Search only files that match, such as *.go."`
		Context int    `json:"context,omitempty" description:"Lines to show around each match."`
	}
	return define("grep", "Search the text of files, line by line.", func(ctx context.Context, x *index.Index, a args) (string, error) {
		pattern, err := regexp.Compile("(?m)" + a.Pattern)
		if err != nil {
			return "", err
		}
		files, err := under(x, a.Path)
		if err == nil && a.Glob != "" {
			files, err = matching(files, a.Glob)
		}
		if err != nil {
			return "", err
		}
		return search(ctx, files, pattern, min(max(a.Context, 0), maxContext))
	})
}

// Mentions finds the documents that name a symbol.
func Mentions() Tool {
	type args struct {
		Symbol string `json:"symbol" description:"A name such as Dial or Client.Dial."`
	}
	return define("docs_mentioning", "List the lines of documentation that mention a symbol.", func(ctx context.Context, x *index.Index, a args) (string, error) {
		// An example writes client.Dial for Client.Dial, so only the last name counts.
		name := strings.TrimSuffix(a.Symbol[strings.LastIndexAny(a.Symbol, ".:#")+1:], "()")
		if name == "" {
			return "", errors.New("give the name of a symbol")
		}
		documents := slices.DeleteFunc(slices.Clone(x.Files()), func(f *index.File) bool { return !f.Language.IsDocument() })
		return search(ctx, documents, regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(name)+`(\W|$)`), 0)
	})
}

// search gives a match as PATH:N: and a line around it as PATH:N-. With those, indentation is kept.
func search(ctx context.Context, files []*index.File, pattern *regexp.Regexp, around int) (string, error) {
	hits, err := parallel.Map(ctx, files, func(f *index.File) (hits []string) {
		if secret.IsFile(f.Path) || !pattern.Match(f.Peek()) {
			return nil
		}
		lines := bytes.Split(bytes.TrimSuffix(f.Text(), []byte("\n")), []byte("\n"))
		next := 0 // the first line that has not been shown
		for i := 0; i < len(lines) && len(hits) <= maxRows; i++ {
			if !pattern.Match(lines[i]) {
				continue
			}
			for next = max(next, i-around); next <= min(i+around, len(lines)-1); next++ {
				line, mark := lines[next], "-"
				if pattern.Match(line) {
					mark = ":"
				}
				if around == 0 {
					line = bytes.TrimSpace(line)
				}
				hits = append(hits, fmt.Sprintf("%s:%d%s %s", f.Path, next+1, mark, clip(line, maxLineBytes)))
			}
		}
		return hits
	})
	return rows(slices.Concat(hits...)), err
}

// clean turns a model's path into one of the index.
func clean(x *index.Index, name string) string {
	if rel, err := filepath.Rel(x.Root(), name); err == nil && filepath.IsAbs(name) {
		name = rel
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

func under(x *index.Index, dir string) ([]*index.File, error) {
	files := x.Under(clean(x, dir))
	if len(files) == 0 && clean(x, dir) != "." {
		return nil, fmt.Errorf("the workspace has no file or folder %s, or git ignores it", dir)
	}
	return files, nil
}

func matching(files []*index.File, glob string) ([]*index.File, error) {
	if glob = strings.TrimPrefix(glob, "./"); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("%q is not a valid glob", glob)
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool { return !doublestar.MatchUnvalidated(glob, f.Path) }), nil
}

func rows(all []string) string {
	switch {
	case len(all) == 0:
		return "(nothing found)"
	case len(all) > maxRows:
		return strings.Join(all[:maxRows], "\n") + fmt.Sprintf("\n(and %d or more others; narrow the search)", len(all)-maxRows)
	}
	return strings.Join(all, "\n")
}

func clip(line []byte, limit int) string {
	if line = bytes.TrimSuffix(line, []byte("\n")); len(line) > limit {
		return strings.ToValidUTF8(string(line[:limit]), "") + "…"
	}
	return string(line)
}
