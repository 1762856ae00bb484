package git

import (
	"context"
	"strconv"
	"strings"
)

// Hunk is a run of lines that replaced another.
type Hunk struct {
	Start          int // the first new line, or the line that follows a deletion; from 1
	Added, Removed int
}

// Edit is what one commit did to one file.
type Edit struct {
	Commit string
	Hunks  []Hunk // from the top of the file down
}

// Edits returns, for each of the files, what the newest commits up to head did to
// it, the newest first. It follows first parents, so each edit applies to the
// result of the next.
func (r *Repo) Edits(ctx context.Context, head string, commits int, names []string) (map[string][]Edit, error) {
	// With paths, --max-count would count only the commits that match, and walk without bound.
	span := head
	if oldest := r.Commit(ctx, head+"~"+strconv.Itoa(commits)); oldest != "" {
		span = oldest + ".." + head
	}
	args := []string{
		"log", "--format=commit %H", "--first-parent", "--diff-merges=first-parent", "--patch", "--root",
		"--unified=0", "--inter-hunk-context=0",
		"--relative", "--no-prefix", "--no-renames", "--no-follow", "--no-color", "--no-ext-diff", "--no-textconv",
		"--diff-algorithm=myers", "--output-indicator-new=>", "--output-indicator-old=<", span, "--",
	}
	out, err := r.output(ctx, append(args, names...)...)
	if err != nil {
		return nil, err
	}
	edits := map[string][]Edit{}
	var commit, name string
	for line := range strings.Lines(string(out)) {
		switch marker, rest, _ := strings.Cut(strings.TrimRight(line, "\t\n"), " "); marker {
		case "commit":
			commit = rest
		case "+++":
			name = rest
			if unquoted, err := strconv.Unquote(rest); err == nil {
				name = unquoted
			}
			edits[name] = append(edits[name], Edit{Commit: commit})
		case "@@":
			if all := edits[name]; len(all) > 0 {
				all[len(all)-1].Hunks = append(all[len(all)-1].Hunks, parseHunk(rest))
			}
		}
	}
	return edits, nil
}

// parseHunk reads a header such as "-3,2 +4 @@".
func parseHunk(header string) Hunk {
	before, rest, _ := strings.Cut(header, " +")
	after, _, _ := strings.Cut(rest, " ")
	_, removed := parseRange(before)
	start, added := parseRange(after)
	if added == 0 {
		start++ // git names the line before
	}
	return Hunk{Start: start, Added: added, Removed: removed}
}

func parseRange(text string) (start, count int) {
	first, length, hasLength := strings.Cut(text, ",")
	start, _ = strconv.Atoi(first)
	if !hasLength {
		return start, 1
	}
	count, _ = strconv.Atoi(length)
	return start, count
}
