package structural

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// checkTemplate refuses a replacement that uses a hole which the pattern does not fill.
func checkTemplate(query, template string) error {
	var filled []string
	for _, h := range anyHole().FindAllString(query, -1) {
		filled = append(filled, hole(h).name())
	}
	code := quoted().ReplaceAllString(template, "") // in a string, $HOME is just text
	for _, h := range anyHole().FindAllString(code, -1) {
		if !slices.Contains(filled, hole(h).name()) {
			return fmt.Errorf("the rewrite uses %s, which the pattern does not capture", h)
		}
	}
	if strings.Contains(anyHole().ReplaceAllString(code, ""), "$$$") {
		return errors.New("the rewrite uses $$$, which captures nothing; name it in both, as in $$$ARGS")
	}
	return nil
}

// rewriter replaces the matches in one text.
type rewriter struct {
	text, template string
	matches        []match
	done           map[int]bool
}

// render returns a span of the text with the matches in it replaced, from the given one on.
func (r *rewriter) render(s span, from int) string {
	var out strings.Builder
	at := s.start
	from = max(from, sort.Search(len(r.matches), func(i int) bool { return r.matches[i].start >= s.start }))
	for i := from; i < len(r.matches) && r.matches[i].start < s.end; i++ {
		m := r.matches[i]
		if m.start < at || m.end > s.end {
			continue
		}
		r.done[i] = true
		gone, text := m.span, r.fill(i)
		if text == "" {
			gone = r.wholeLines(gone, span{at, s.end})
		}
		out.WriteString(r.text[at:gone.start] + text)
		at = gone.end
	}
	return out.String() + r.text[at:s.end]
}

// wholeLines widens a deletion that would leave a blank line.
func (r *rewriter) wholeLines(s, within span) span {
	start := len(strings.TrimRight(r.text[:s.start], " \t"))
	rest, ends := strings.CutPrefix(strings.TrimLeft(r.text[s.end:within.end], "; \t"), "\n")
	if ends && start >= within.start && (start == 0 || r.text[start-1] == '\n') {
		return span{start, within.end - len(rest)}
	}
	return s
}

// fill returns the template with what the i-th match captured, indented to fit.
func (r *rewriter) fill(i int) string {
	m, out, at := r.matches[i], "", 0
	template := r.template
	if strings.Contains(template, "\n") {
		template = reindent(template, "", indentAt(r.text, m.start))
	}
	for _, place := range anyHole().FindAllStringIndex(template, -1) {
		name := hole(template[place[0]:place[1]]).name()
		j := slices.IndexFunc(m.captures, func(c capture) bool { return c.name == name })
		if j < 0 {
			continue
		}
		out += template[at:place[0]]
		at = place[1]
		c := m.captures[j]
		if c.start == c.end && c.content == "" {
			out, at = dropComma(out, template, at)
			continue
		}
		out += r.moved(c, i, out)
		if c.last.IsComment() && !strings.HasSuffix(out, "*/") && !strings.HasPrefix(template[at:]+"\n", "\n") {
			out += "\n" + indentAt(r.text, m.start)
		}
	}
	return out + template[at:]
}

// moved returns a capture of the i-th match, as it should read after the text before.
func (r *rewriter) moved(c capture, i int, before string) string {
	text := strings.TrimRight(r.render(c.span, i+1), "\n")
	if !strings.Contains(text, "\n") || !strings.Contains(before, "\n") {
		return text
	}
	return reindent(text, indentAt(r.text, c.start), indentAt(before, len(before)))
}

// dropComma removes the comma that an empty run leaves with nothing to separate.
func dropComma(out, template string, at int) (string, int) {
	if rest, ok := strings.CutPrefix(template[at:], ","); ok {
		return out, len(template) - len(strings.TrimLeft(rest, " "))
	}
	if kept, ok := strings.CutSuffix(strings.TrimRight(out, " "), ","); ok {
		return kept, at
	}
	return out, at
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// reindent moves all lines but the first, except for those inside a string, whose value would change.
func reindent(text, from, to string) string {
	lines, open := strings.Split(text, "\n"), 0
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, from); ok && i > 0 && line != "" && open%2 == 0 {
			lines[i] = to + rest
		}
		open += strings.Count(line, "`") + strings.Count(line, `"""`) + strings.Count(line, `'''`)
	}
	return strings.Join(lines, "\n")
}
