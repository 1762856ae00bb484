package commands

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
)

// mention is a flag that stands without the name of its program.
type mention struct {
	word
	text  string // the paragraph, row or help entry that holds it
	first int    // the line on which text starts
	// list is the same for the flags that one list, table or help text defines,
	// and zero for a flag in running text.
	list int
}

var (
	leadingFlags = pattern.Lazy(`^\s*(?:-\w(?: [<\[A-Z][^\s,]*)?[,/| ] *)?(--?[A-Za-z][\w-]*\w)(?:$|[\s=,\[])`)
	plainWords   = pattern.Lazy(`[A-Za-z][\w-]*`)
)

// mentions lists the page's long flags.
func mentions(doc *document.Document) []mention {
	var found []mention
	list := 1 // lists and headings go on through the page, as a reference does
	for i := range doc.Blocks {
		switch b := &doc.Blocks[i]; {
		case b.Kind == document.Code && (isShell(b.Lang) || isPlain(b.Lang)):
			found = append(found, helpEntries(b)...)
		case b.Kind == document.Table:
			for _, row := range b.Rows[1:] {
				found = append(found, rowMentions(b, row)...)
			}
		case b.Item || b.Kind == document.Heading || strings.HasPrefix(b.Text, "`-"):
			found = append(found, inlineMentions(b.Inline, b.Line, list)...)
		default:
			found = append(found, inlineMentions(b.Inline, b.Line, 0)...)
		}
	}
	return found
}

func inlineMentions(in document.Inline, line, list int) []mention {
	var found []mention
	if match := leadingFlags().FindStringSubmatch(in.Text); match != nil && list != 0 {
		found = append(found, mention{word{match[1], line}, in.Text, line, list})
	}
	end := 0
	for _, span := range in.Spans {
		if strings.Trim(in.Text[end:span.Offset], " ,/|(") != "" {
			list = 0
		}
		end = span.Offset + len(span.Text) + 2
		if match := leadingFlags().FindStringSubmatch(span.Text); match != nil && !span.Linked {
			found = append(found, mention{word{match[1], span.Line}, in.Text, line, list})
		}
	}
	return found
}

func rowMentions(table *document.Block, row document.Row) []mention {
	var found []mention
	text := rowText(table.Rows[0], row)
	for i, cell := range row.Cells {
		list := 0
		if i < 2 {
			list = table.Line<<1 + i // a table may set two programs side by side
		}
		for _, m := range inlineMentions(cell, row.Line, list) {
			m.text = text
			found = append(found, m)
		}
	}
	return found
}

// rowText reads a row as a sentence, in which a column of defaults says what it is.
func rowText(header, row document.Row) string {
	var text strings.Builder
	for i, cell := range row.Cells {
		if i < len(header.Cells) && strings.HasPrefix(strings.ToLower(header.Cells[i].Text), "default") && cell.Text != "" {
			text.WriteString("Default: ")
		}
		text.WriteString(strings.TrimSuffix(cell.Text, ".") + ". ")
	}
	return text.String()
}

// helpEntries reads the options in a copy of what --help prints.
func helpEntries(b *document.Block) []mention {
	var found []mention
	continued, open := false, false
	line, indent := b.TextLine(0), 0
	for text := range strings.Lines(b.Text) {
		match := leadingFlags().FindStringSubmatch(text)
		depth := len(text) - len(strings.TrimLeft(text, " \t"))
		switch {
		case match != nil && !continued && (!open || depth <= indent+4):
			found, open, indent = append(found, mention{word{match[1], line}, text, line, b.Line << 1}), true, depth
		case open && (depth > indent || text == "\n"):
			found[len(found)-1].text += text
		default:
			open = false
		}
		continued = strings.HasSuffix(text, "\\\n")
		line++
	}
	return found
}

// checkMentions checks the flags that the page names outside a command line.
func (v *visit) checkMentions() {
	all := mentions(v.doc)
	if len(all) == 0 {
		return
	}
	candidates := v.catalog().near(v.page)
	name, p := v.subjectOf(candidates, all)
	if p == nil {
		return
	}
	listed, declared := map[int]int{}, map[int]int{}
	for _, m := range all {
		if listed[m.list]++; len(p.declarations(m.Text)) > 0 {
			declared[m.list]++
		}
	}
	others, foreign := v.otherPrograms()
	for _, m := range all {
		own := m.list != 0 && declared[m.list] >= 2 && 3*declared[m.list] >= 2*listed[m.list]
		switch {
		case len(p.declarations(m.Text)) > 0:
			if own || v.speaksOf(name, m) && !v.speaksOfAny(others, m) {
				v.checkDefault(p, m, all)
			}
		case !p.lacks(m.Text) || p.spells(m.Text) || foreign[m.Text] || v.speaksOfAny(others, m) && !p.isBeside(m),
			slices.ContainsFunc(candidates, func(e entry) bool { return e.program() != p && len(e.program().declarations(m.Text)) > 0 }):
		case own || v.isWitnessed(p, name, m):
			v.missingFlag(p, name, m.word)
		}
	}
}

// subjectOf returns the program that declares most of the flags, or else one that the
// page runs, or else the only one.
func (v *visit) subjectOf(candidates []entry, all []mention) (name string, subject *program) {
	best := 0
	for _, e := range candidates {
		count := 0
		if slices.ContainsFunc(v.runs, func(run invocation) bool { return slices.Contains(e.names, run.arg(0)) }) {
			count++
		}
		for _, m := range all {
			count += 2 * min(1, len(e.program().declarations(m.Text)))
		}
		if count > best || len(candidates) == 1 {
			name, subject, best = e.names[0], e.program(), count
		}
	}
	return name, subject
}

// isWitnessed reports whether something besides its absence shows a flag in running
// text to be meant as the program's: it resembles one, and the passage is about that program.
func (v *visit) isWitnessed(p *program, name string, m mention) bool {
	if !strings.HasPrefix(m.Text, "--") {
		return false
	}
	meant, likeness := claim.Nearest(m.Text, p.flagNames())
	common := slices.DeleteFunc(claim.Words(m.Text), func(w string) bool { return !slices.Contains(claim.Words(meant), w) })
	// One common word, or a longer name that starts with a whole flag's, is chance.
	alike := len(common) >= 2 || len(claim.Words(m.Text)) == len(claim.Words(meant)) && (strings.HasPrefix(m.Text, meant) || strings.HasPrefix(meant, m.Text))
	return likeness == claim.Typo || likeness == claim.Related && (p.isBeside(m) && len(common) > 0 || alike && v.names(name))
}

// isBeside reports whether the mention's sentence names a flag that the program has.
func (p *program) isBeside(m mention) bool {
	for sentence := range strings.SplitSeq(strings.ReplaceAll(m.text, "\n", " "), ". ") {
		if strings.Contains(sentence, m.Text) && slices.ContainsFunc(strings.Split(sentence, "`"), func(part string) bool { return len(p.declarations(part)) > 0 }) {
			return true
		}
	}
	return false
}

// names reports whether the page has the program's name anywhere.
func (v *visit) names(name string) bool {
	return strings.Contains(strings.ToLower(string(v.page.File.Text())), strings.ToLower(name))
}

// speaksOf reports whether the section names the program on the way to the mention.
func (v *visit) speaksOf(name string, m mention) bool {
	start := 1
	if trail := v.doc.Trail(m.Line); len(trail) > 0 {
		start = trail[0].Line
	}
	const reach = 40 // lines
	return strings.Contains(strings.ToLower(v.page.File.Lines(max(start, m.Line-reach), m.Line+1)), strings.ToLower(name))
}

// speaksOfAny reports whether the passage, or its heading, names another program.
func (v *visit) speaksOfAny(others map[string]bool, m mention) bool {
	text := m.text
	if m.list != 0 {
		text = "" // what describes an option may name anything
	}
	if trail := v.doc.Trail(m.Line); len(trail) > 0 {
		text += " " + trail[0].Text
	}
	return slices.ContainsFunc(plainWords().FindAllString(strings.ToLower(text), -1), func(w string) bool { return others[w] })
}

// otherPrograms returns the programs that are not the repository's, of which the page
// may speak, and the flags that it gives them.
func (v *visit) otherPrograms() (names, flags map[string]bool) {
	names, flags = map[string]bool{}, map[string]bool{}
	for name := range strings.FieldsSeq(`git npm npx pnpm yarn node deno bun cargo rustc rustup pip uv python pytest docker podman kubectl helm
		curl wget gcc clang java mvn gradle tsc jest vitest eslint prettier webpack bash zsh grep rg ripgrep xargs ssh rsync systemd gunicorn chrome`) {
		names[name] = true
	}
	for _, run := range v.runs {
		if strings.HasPrefix(run.arg(0), "-") || v.catalog().named(run.arg(0)) != nil {
			continue
		}
		for _, w := range run.Words[1:] {
			if flag, _, _ := strings.Cut(w.Text, "="); flagShape().MatchString(flag) {
				names[run.arg(0)], flags[flag] = true, true
			}
		}
	}
	for _, e := range v.catalog().entries {
		delete(names, e.names[0])
	}
	return names, flags
}
