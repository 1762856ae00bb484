// Package toolbox is the tools that every agent has.
package toolbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"audit/agent/internal/core/files"
	"audit/agent/internal/core/plug"
	"audit/agent/internal/core/tool"
	"audit/internal/lookup"
	"audit/internal/rewrite"
	"audit/internal/syntax"
)

const pageLines = 1000

// ReadFile shows a file from the disk, so also one that git ignores.
func ReadFile(a *plug.Site) tool.Tool {
	return tool.Reader("read_file", "Show a text file with line numbers, or an image.", func(_ context.Context, args lookup.ReadArgs) (tool.Action, error) {
		if a.Shell.Spilled(args.Path) {
			return tool.Action{Title: args.Path, Run: tool.Text(func(context.Context) (string, error) {
				raw, err := os.ReadFile(args.Path)
				return args.Page(raw, pageLines), err
			})}, nil
		}
		return tool.Action{Title: args.Path, Reads: []string{args.Path}, Run: func(context.Context) (tool.Result, error) {
			rel, raw, err := a.Files.Read(args.Path)
			if err != nil {
				return tool.Result{}, err
			}
			a.Files.Saw(rel, raw)
			if url := files.Image(raw); url != "" {
				return tool.Result{Text: "The image follows.", Images: []string{url}}, nil
			}
			text, err := syntax.Decode(raw)
			if err != nil || slices.Contains(text, 0) {
				return tool.Result{}, fmt.Errorf("%s is neither text nor an image", rel)
			}
			return tool.Result{Text: args.Page(text, pageLines)}, nil
		}}, nil
	})
}

// WriteFile creates, replaces or deletes a file.
func WriteFile(a *plug.Site) tool.Tool {
	type args struct {
		Path    string `json:"path"`
		Content string `json:"content"`
		Delete  bool   `json:"delete,omitempty" description:"Delete the file instead."`
	}
	return tool.New("write_file", "Create a file, or replace or delete one that you have read.", func(_ context.Context, args args) (tool.Action, error) {
		if args.Delete {
			e, err := a.Files.Remove(args.Path)
			if err == nil {
				err = a.Files.Known(e)
			}
			return tool.Action{Title: args.Path, Edits: []tool.Edit{e}}, err
		}
		return prepareEdit(a, args.Path, func(string) (string, error) { return args.Content, nil })
	})
}

// EditFile replaces one piece of a file.
func EditFile(a *plug.Site) tool.Tool {
	type args struct {
		Path string `json:"path"`
		Old  string `json:"old" description:"The exact text, without line numbers. It must occur once."`
		New  string `json:"new"`
		All  bool   `json:"all,omitempty" description:"Replace every occurrence."`
	}
	return tool.New("edit_file", "Replace a piece of a file that you have read.", func(_ context.Context, args args) (tool.Action, error) {
		var before, after string
		action, err := prepareEdit(a, args.Path, func(text string) (_ string, err error) {
			if text == "" {
				return "", fmt.Errorf("%s is empty or does not exist; use write_file", args.Path)
			}
			before = text
			after, err = replace(text, files.LF(args.Old), files.LF(args.New), args.All)
			return after, err
		})
		action.Run = tool.Text(func(context.Context) (string, error) {
			return "Edited " + action.Edits[0].Path + ".\n" + changedLines(before, after), nil
		})
		return action, err
	})
}

// changedLines numbers the new lines and their neighbours, which spares the model another read.
func changedLines(before, after string) string {
	const around, most = 2, 60
	lines := strings.Split(strings.TrimSuffix(after, "\n"), "\n")
	var shown []string
	next := 1 // the first line that has not been shown
	for _, h := range rewrite.Diff(before, after) {
		first := max(h.Start-around, next)
		if first > next && len(shown) > 0 {
			shown = append(shown, "…")
		}
		for next = first; next < h.Start+h.Added+around && next <= len(lines); next++ {
			if len(shown) >= most {
				return strings.Join(shown, "\n") + fmt.Sprintf("\n(and more, from line %d)", next)
			}
			shown = append(shown, fmt.Sprintf("%d\t%.400s", next, lines[next-1]))
		}
	}
	return strings.Join(shown, "\n")
}

func prepareEdit(a *plug.Site, name string, change func(string) (string, error)) (tool.Action, error) {
	e, err := a.Files.Rewrite(name, func(text string) (string, error) {
		changed, err := change(text)
		if strings.Count(changed, "[redacted]") > strings.Count(text, "[redacted]") && a.Redact(text) != text {
			err = errors.New("[redacted] stands for a secret that the file holds; edit around it")
		}
		return changed, err
	})
	// That the file was not read is the better explanation of a failure to match.
	if stale := a.Files.Known(e); stale != nil {
		err = stale
	}
	return tool.Action{Title: name, Edits: []tool.Edit{e}}, err
}

func replace(text, old, with string, all bool) (string, error) {
	first := strings.Index(text, old)
	switch {
	case old == "":
		return "", errors.New("old is empty; to replace a whole file, use write_file")
	case old == with:
		return "", errors.New("old and new are the same")
	case first < 0 && strings.Contains(strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(old), " ")):
		return "", errors.New("old was not found as it is, only with other white space; copy the tabs and spaces exactly")
	case first < 0:
		return "", errors.New("old was not found; read the file again and copy the text exactly")
	case !all && first != strings.LastIndex(text, old):
		return "", fmt.Errorf("old occurs %d times; include more of the lines around it, or set all", max(strings.Count(text, old), 2))
	}
	return strings.ReplaceAll(text, old, with), nil
}
