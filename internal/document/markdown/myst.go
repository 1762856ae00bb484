package markdown

import (
	"bytes"
	"slices"
	"strings"

	"audit/internal/document"
	"audit/internal/document/rst"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// MyST spells the roles and directives of Sphinx in Markdown, and package rst reads them.

var (
	mystFence = pattern.Lazy("^(\\s*)(`{3,}|:{3,})\\{([a-z][\\w:-]+)\\}")
	mystInfo  = pattern.Lazy(`^\{([a-z][\w:-]+)\} *`)
	mystRole  = pattern.Lazy(`\{([a-z][\w:+.-]*)\}$`)
)

// respellFences gives colons to the directives that wrap Markdown, so that it is read,
// and makes the others fences, so that their content is kept whole.
func respellFences(lines [][]byte) {
	for i := 0; i < len(lines); i++ {
		if !bytes.Contains(lines[i], []byte("``{")) && !bytes.Contains(lines[i], []byte("::{")) {
			i = fenceEnd(lines, i) // what a fence shows is left alone
			continue
		}
		match := mystFence().FindSubmatch(lines[i])
		if match == nil {
			continue
		}
		marker := match[2]
		length := slices.IndexFunc(lines[i+1:], func(line []byte) bool { return bytes.Equal(bytes.TrimSpace(line), marker) })
		if length < 0 {
			return
		}
		end, wraps, sign := i+1+length, rst.IsContainer(string(match[3])), "~"
		if wraps {
			sign = ":"
		}
		for _, n := range []int{i, end} {
			lines[n] = bytes.Replace(lines[n], marker, bytes.Repeat([]byte(sign), len(marker)), 1)
		}
		if !wraps {
			i = end
		}
	}
}

// directive reads a fence that is a directive, and reports whether it is one.
func (r *reader) directive(b *document.Block, info document.Inline) bool {
	match := mystInfo().FindStringSubmatch(info.Text)
	if match == nil || syntax.LanguageNamed(match[1]) != syntax.Unknown {
		return false // Quarto and R Markdown put a language in the braces
	}
	place, lines := document.Block{Level: b.Level, Quoted: b.Quoted}, b.Split()
	if match[1] == "eval-rst" {
		r.err = r.sphinx.Read(lines)
		return true
	}
	// Options may be written as front matter.
	if len(lines) > 0 && lines[0].Text == "---" {
		lines = lines[2+slices.IndexFunc(lines[1:], func(l document.Line) bool { return l.Text == "---" }):]
	}
	// An argument has one line, so what follows the options is content.
	options := 0
	for options < len(lines) && strings.HasPrefix(lines[options].Text, ":") {
		options++
	}
	argument := info.From(len(match[0]))
	lines = slices.Insert(lines, options, document.Line{Inline: argument.Slice(0, 0)})
	r.err = r.sphinx.Directive(match[1], argument, lines, place)
	return true
}
