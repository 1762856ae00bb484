package commands

import (
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/detect/docdrift/internal/product"
	"audit/internal/document"
	"audit/internal/pattern"
	"audit/internal/syntax"
)

// mention is a flag that stands without the name of its program.
type mention struct {
	claim.Claim
	short string // the one-letter flag that is given as the same
	text  string // the paragraph, row or help entry that holds it
	first int    // the line on which text starts
	list  list
}

// list identifies the column or help text that defines a flag.
type list struct{ line, column int }

var (
	inProse = list{}
	// inItems is all list items and headings of a page, which go on as a reference does.
	inItems = list{line: -1}
)

var (
	leadingFlag = pattern.Lazy(`^\s*(?:(-\w)(?: [<\[A-Z][^\s,]*)?[,/| ] *)?(--?[A-Za-z](?:[\w-]|\.\w)*\w)(?:$|[\s=,\[])`)
	shortFlag   = pattern.Lazy(`^-\w$`)
	sameFlag    = pattern.Lazy(`^ ?\((?:or )?$|^ ?/ ?$`) // what stands between two names of one flag
)

// mentionsOf lists the flags of more than one letter that the page names outside command lines.
func mentionsOf(page *claim.Page) []mention {
	return claim.Once(page, func(page *claim.Page) []mention {
		var found []mention
		blocks := page.Document().Blocks
		for i := range blocks {
			switch b := &blocks[i]; {
			case mayBeShell(b), isUsage(b):
				found = append(found, helpEntries(b)...)
			case len(b.Rows) > 1:
				found = append(found, tableMentions(b)...)
			case b.Kind == document.Code || b.Kind == document.HTML:
			case b.Item || b.Kind == document.Heading || opensWithFlag(b.Text):
				found = append(found, inlineMentions(b.Inline, b.Line, inItems)...)
			default:
				found = append(found, inlineMentions(b.Inline, b.Line, inProse)...)
			}
		}
		return found
	})
}

// mentionAt reads the flag that opens text, which stands at the offset.
func mentionAt(in document.Inline, offset int, text string) (mention, bool) {
	if !strings.HasPrefix(strings.TrimLeft(text, " \t"), "-") {
		return mention{}, false
	}
	match := leadingFlag().FindStringSubmatchIndex(text)
	if match == nil {
		return mention{}, false
	}
	m := mention{Claim: product.ClaimAt(in, offset+match[4], text[match[4]:match[5]]), text: in.Text}
	if match[2] >= 0 {
		m.short = text[match[2]:match[3]]
	}
	return m, true
}

// inlineMentions returns the flags in running text. Those that open it belong to the list.
func inlineMentions(in document.Inline, line int, of list) []mention {
	var found []mention
	if m, ok := mentionAt(in, 0, in.Text); ok && of != inProse {
		m.first, m.list = line, of
		found = append(append(found, m), aliasesAfter(in, 0, m)...)
	}
	for i, span := range in.Spans {
		// A label such as "flag:" may stand before it.
		if lead := strings.Trim(gapBefore(in, i), " ,/|("); lead != "" && (strings.Contains(lead, " ") || !strings.HasSuffix(lead, ":")) {
			of = inProse
		}
		m, ok := mentionAt(in, span.Offset+1, span.Text)
		if !ok || span.Linked {
			continue
		}
		m.first, m.list = line, of
		if i > 0 && shortFlag().MatchString(in.Spans[i-1].Text) && sameFlag().MatchString(gapBefore(in, i)) {
			m.short = in.Spans[i-1].Text
		}
		if i+1 < len(in.Spans) && shortFlag().MatchString(in.Spans[i+1].Text) && sameFlag().MatchString(gapBefore(in, i+1)) {
			m.short = in.Spans[i+1].Text
		}
		found = append(append(found, m), aliasesAfter(in, span.Offset+1, m)...)
	}
	return append(found, plainMentions(in, line)...)
}

var nextName = pattern.Lazy(`^, (--[A-Za-z][\w-]*\w)(?:$|[\s=,\[\x60])`)

// aliasesAfter returns the further names in an entry such as "--light, --enable-light", which starts at the offset.
func aliasesAfter(in document.Inline, offset int, m mention) []mention {
	var found []mention
	end := offset + strings.Index(in.Text[offset:], m.Text) + len(m.Text)
	for {
		match := nextName().FindStringSubmatchIndex(in.Text[end:])
		if match == nil {
			return found
		}
		m.Claim, m.short = product.ClaimAt(in, end+match[2], in.Text[end+match[2]:end+match[3]]), ""
		found, end = append(found, m), end+match[3]
	}
}

var plainFlag = pattern.Lazy(`[a-z]{2}\s(--[a-z][a-z\d-]*[a-z\d])(?:$|[\s=,)]|\.(?:\s|$))`)

// plainMentions returns the long flags that stand within a sentence, and not as code.
func plainMentions(in document.Inline, line int) []mention {
	if !strings.Contains(in.Text, "--") {
		return nil
	}
	var found []mention
	for _, match := range plainFlag().FindAllStringSubmatchIndex(in.Text, -1) {
		start := match[2]
		inSpan := strings.Count(in.Text[:start], "`")%2 == 1
		if !inSpan {
			found = append(found, mention{Claim: product.ClaimAt(in, start, in.Text[start:match[3]]), text: in.Text, first: line})
		}
	}
	return found
}

// gapBefore returns the text between a span and the one before it.
func gapBefore(in document.Inline, i int) string {
	start := 0
	if i > 0 {
		start = in.Spans[i-1].Offset + len(in.Spans[i-1].Text) + len("``")
	}
	return in.Text[min(start, in.Spans[i].Offset):in.Spans[i].Offset]
}

// tableMentions takes each column for a list, as a table may set two programs side by side.
func tableMentions(table *document.Block) []mention {
	var found []mention
	for _, row := range table.Rows[1:] {
		for i, cell := range row.Cells {
			for _, m := range inlineMentions(cell, row.Line, list{table.Line, i}) {
				m.text = product.RowText(table.Rows[0], row)
				found = append(found, m)
			}
		}
	}
	return found
}

var usageLine = pattern.Lazy(`(?im)^usage:`)

// isUsage recognises what --help prints under a label of the author's own.
func isUsage(b *document.Block) bool {
	return b.Kind == document.Code && !syntax.LanguageNamed(b.Lang).IsCode() && strings.Contains(b.Text, " --") && usageLine().MatchString(b.Text)
}

// helpEntries reads the options in a copy of what --help prints.
func helpEntries(b *document.Block) []mention {
	const shortFlagWidth = len("-x, ") // by which an entry with only a long flag is indented
	var found, described []mention
	continued, open, indent := false, false, 0
	for line := range b.Lines() {
		m, isEntry := mentionAt(line, 0, line.Text)
		depth := len(line.Text) - len(strings.TrimLeft(line.Text, " \t"))
		switch {
		case isEntry && !continued && (!open || depth <= indent+shortFlagWidth):
			m.first, m.list = m.Line, list{line: b.Line}
			found, open, indent = append(found, m), true, depth
		case open && (depth > indent || line.Text == ""):
			found[len(found)-1].text += "\n" + line.Text
			described = append(described, plainMentions(line, found[len(found)-1].first)...)
		default:
			open = false
		}
		continued = strings.HasSuffix(line.Text, `\`)
	}
	return append(found, described...)
}

// subject is the program that a page's flags are taken to be about.
type subject struct {
	name    string
	entry   *entry
	program *program // nil if there is none
	rivals  []*program
	owns    map[list]bool // the lists that it has most of
}

// subjectOf returns the program that declares most of the page's flags, or else one that the
// page runs, or else the only one.
func subjectOf(page *claim.Page) subject {
	return claim.Once(page, func(page *claim.Page) subject {
		var s subject
		best := 0
		for _, e := range catalogOf(page.Index).entries {
			if e.home != "." && !page.Describes(e.home) {
				continue
			}
			p := programOf(page, e)
			if p.isEmpty() {
				continue
			}
			s.rivals = append(s.rivals, p)
			if score := affinity(page, e, p); score > best || s.program == nil {
				s.name, s.entry, s.program, best = e.names[0], e, p, score
			}
		}
		if s.program == nil || best == 0 && len(s.rivals) > 1 {
			return subject{}
		}
		s.owns = ownedLists(s.program, mentionsOf(page))
		return s
	})
}

func affinity(page *claim.Page, e *entry, p *program) int {
	score := 0
	if slices.ContainsFunc(callsOf(page), func(c call) bool { return c.entry == e }) {
		score++
	}
	for _, m := range mentionsOf(page) {
		if p.declares(m.Text) {
			score += 2
		}
	}
	return score
}

func ownedLists(p *program, mentions []mention) map[list]bool {
	const minDeclared = 2 // one flag in common is chance
	listed, declared := map[list]int{}, map[list]int{}
	for _, m := range mentions {
		listed[m.list]++
		if len(p.parse(m.Text)) > 0 {
			declared[m.list]++
		}
	}
	owned := map[list]bool{}
	for l := range listed {
		owned[l] = l != inProse && declared[l] >= minDeclared && most(declared[l], listed[l])
	}
	return owned
}
