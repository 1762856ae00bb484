package markdown

import (
	"bytes"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/pattern"
)

var (
	templateComment = pattern.Lazy(`(?s)\{/\*.*?\*/\}|\{%-? *comment *-?%\}.*?\{%-? *endcomment|\{# [^\n]*? #\}`)
	rawTemplate     = pattern.Lazy(`(?s)\{%-? *raw *-?%\}.*?\{%-? *endraw`)
)

// dropMuted forgets the links and includes in a comment of MDX, Liquid or Jinja, and the
// template's own includes in a raw passage, where they are only shown.
func (r *reader) dropMuted() {
	if slices.ContainsFunc([]string{"{/*", "endcomment", " #}"}, r.holds) {
		comments := templateComment().FindAllIndex(r.source, -1)
		r.doc.Links = slices.DeleteFunc(r.doc.Links, func(l document.Link) bool {
			return l.Kind != document.Definition && r.liesIn(comments, l.Line, l.Column)
		})
		r.dropTemplateIncludes(comments)
	}
	if len(r.doc.Includes) > 0 && r.holds("endraw") {
		r.dropTemplateIncludes(rawTemplate().FindAllIndex(r.source, -1))
	}
}

func (r *reader) holds(sign string) bool { return bytes.Contains(r.source, []byte(sign)) }

func (r *reader) dropTemplateIncludes(stretches [][]int) {
	r.doc.Includes = slices.DeleteFunc(r.doc.Includes, func(inc document.Include) bool {
		return strings.HasPrefix(inc.Syntax, "include") && r.liesIn(stretches, inc.Line, inc.Column)
	})
}

// liesIn reports whether a place in the file is within one of the stretches of the source, which are in order.
func (r *reader) liesIn(stretches [][]int, line, column int) bool {
	if line < 1 || line > len(r.starts) {
		return false
	}
	offset := r.starts[line-1] + max(0, column-1-r.shifts[line-1])
	i, _ := slices.BinarySearchFunc(stretches, offset, func(at []int, offset int) int { return at[1] - 1 - offset })
	if i == len(stretches) || stretches[i][0] > offset {
		return false
	}
	start := stretches[i][0]
	before := r.source[r.starts[r.line(start)-1]:start]
	return !isQuoted(string(before), len(before))
}
