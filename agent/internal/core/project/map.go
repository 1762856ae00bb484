package project

import (
	"fmt"
	"path"
	"strings"

	"audit/detect/index"
	"audit/internal/llm"
	"audit/internal/lookup"
	"audit/internal/secret"
)

// Map outlines the repository as finely as a budget of tokens allows: every file with
// its public names, or every file, or folders with their sizes down to the depth that fits.
func Map(x *index.Index, budget int) string {
	const everyLevel, deepest = 1 << 10, 6
	text := outline(x, everyLevel, base)
	if llm.Tokens(text) < budget/2 {
		if fine := outline(x, everyLevel, withNames(x)); llm.Tokens(fine) <= budget {
			return fine
		}
	}
	for depth := deepest; depth > 0 && llm.Tokens(text) > budget; depth-- {
		text = outline(x, depth, nil)
	}
	if room := len(text) * budget / max(llm.Tokens(text), 1); room < len(text) {
		text = strings.ToValidUTF8(text[:room], "") + "…"
	}
	return text
}

func base(f *index.File) string { return path.Base(f.Path) }

func withNames(x *index.Index) func(*index.File) string {
	return func(f *index.File) string {
		const most = 8
		if x.Traits(f) != 0 {
			return base(f)
		}
		var names []string
		for _, s := range lookup.Outline(f) {
			if s.Public && !strings.Contains(s.Name, ".") && len(names) < most {
				names = append(names, s.Name)
			}
		}
		if len(names) == 0 {
			return base(f)
		}
		return base(f) + "(" + strings.Join(names, ",") + ")"
	}
}

// outline gives a line to each folder down to depth. Without describe it only counts
// the files, except for those at the top.
func outline(x *index.Index, depth int, describe func(*index.File) string) string {
	var order []string
	files := map[string][]*index.File{}
	for _, f := range x.Files() {
		parts := strings.Split(f.Path, "/")
		dir := path.Clean(path.Join(parts[:min(len(parts)-1, depth)]...))
		if secret.IsFile(f.Path) {
			continue
		}
		if files[dir] == nil {
			order = append(order, dir)
		}
		files[dir] = append(files[dir], f)
	}
	var text strings.Builder
	for _, dir := range order {
		text.WriteString(dir + "/ " + contents(dir, files[dir], describe) + "\n")
	}
	return text.String()
}

func contents(dir string, files []*index.File, describe func(*index.File) string) string {
	const mostAtTop = 40
	if describe == nil {
		if dir != "." || len(files) > mostAtTop {
			return fmt.Sprintf("(%d files)", len(files))
		}
		describe = base
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = describe(f)
	}
	return strings.Join(names, " ")
}
