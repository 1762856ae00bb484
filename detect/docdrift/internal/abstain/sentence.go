package abstain

import (
	"slices"
	"strings"

	"audit/detect/internal/source"
	"audit/internal/document"
	"audit/internal/pattern"
)

// sentence is the text on each side of a name, with other code reduced to an empty span.
type sentence struct {
	before, after string
	// In a table, the heading of the name's column and the row's other cells.
	column string
	cells  []string
}

var (
	sentenceEnd = pattern.Lazy("[.!?]\\s+[A-Z`]|。")
	// The other names in a list share what is said of it: "`a`, `b` and `c` were removed".
	listBefore = pattern.Lazy("(?:``(?:,|,? and|,? or| ?/|、|和)? ?)+$")
	listAfter  = pattern.Lazy("^(?:(?:,|,? and|,? or| ?/|、|和) ?``)+")
)

// sentenceOf returns the sentence in which the name stands on the line.
func sentenceOf(block *document.Block, line int, name string) sentence {
	if block.Kind == document.Table {
		return cellOf(block, line, name)
	}
	from := 0
	for range line - block.TextLine(0) {
		from += strings.IndexByte(block.Text[from:], '\n') + 1
	}
	return around(block.Inline, from, name)
}

func cellOf(table *document.Block, line int, name string) sentence {
	row := table.Rows[0]
	for _, r := range table.Rows {
		if r.Line <= line {
			row = r
		}
	}
	at := max(0, slices.IndexFunc(row.Cells, func(cell document.Inline) bool { return strings.Contains(cell.Text, name) }))
	var s sentence
	if at < len(row.Cells) {
		s = around(row.Cells[at], 0, name)
	}
	if header := table.Rows[0].Cells; at < len(header) {
		s.column = header[at].Plain()
	}
	for i, cell := range row.Cells {
		if i != at {
			s.cells = append(s.cells, withoutCode(cell.Text))
		}
	}
	return s
}

// around cuts the text at the name's first place from an offset on, or at the span that holds it there.
func around(in document.Inline, from int, name string) sentence {
	start, end := from, from
	if found := source.Offsets(in.Text[from:], name); len(found) > 0 {
		start = from + found[0]
		end = start + len(name)
	}
	for _, span := range in.Spans {
		if spanEnd := min(len(in.Text), span.Offset+len(span.Text)+len("``")); span.Offset <= start && start < spanEnd {
			start, end = span.Offset, spanEnd
		}
	}
	flatten := func(text string) string { return strings.ReplaceAll(withoutCode(text), "\n", " ") }
	before, after := flatten(in.Text[:start]), flatten(in.Text[end:])
	if ends := sentenceEnd().FindAllStringIndex(before+"`", -1); len(ends) > 0 {
		before = strings.TrimLeft(before[ends[len(ends)-1][0]:], ".!?。 ")
	}
	if stop := sentenceEnd().FindStringIndex(after); stop != nil {
		after = after[:stop[0]]
	}
	return sentence{before: listBefore().ReplaceAllString(before, ""), after: listAfter().ReplaceAllString(after, "")}
}

var (
	replacementLead = pattern.Lazy(`(?i)(?:(?:^|[.,;:(] *|please |should |must |now )use|renamed(?: \S+)? to|replaced (?:by|with)|in favou?r of|` +
		`is now(?: called)?|superseded by|→|->|=>)\s+(?:the )?$`)
	newColumn = pattern.Lazy(`(?i)^(?:new|now|after|replacement|replaced|use)\b`)
)

// namesReplacement reports whether the name is given as what took another's place, and so must exist.
func (s sentence) namesReplacement() bool {
	return replacementLead().MatchString(s.before) || newColumn().MatchString(s.column)
}

const (
	// What can be said of a name that does not exist today.
	gone = `(?:removed|deprecated|dropped|deleted|renamed|replaced|superseded|gone|obsolete|retired|unsupported|unimplemented|planned|no longer)\b`
	// What can describe one.
	former = `(?:old|older|former|formerly|previous|previously|earlier|original|legacy|removed|deprecated|obsolete|planned|proposed|hypothetical|non-?existent)`
)

var (
	// "`x` was removed", "the `x` option does not exist", "`x` (deprecated)", "`x` -> `y`".
	goneAfter = pattern.Lazy(`(?i)^(?: [\w'-]+){0,3}?,?(?: which| that)? (?:(?:is|are|was|were|(?:has|have|had)(?: \w+)? been|will be|got)(?: \w+ly| now| also| since| all)? ` + gone + `|` +
		`(?:is|are) (?:not|never)(?: yet)? (?:\w+ed|available|a|an|part|valid)\b|(?:is|are) now (?:called|named|` + "``" + `)|(?:does|do)(?: not|n['’]t) exist|` +
		`no longer|used to|became|(?:has|have) moved|(?:will|would|could|might) be added)|` +
		`^\W{0,4}` + gone + `|^\s*(?:→|->|=>)\s*` + "``" + `|^[^，,]{0,12}(?:已被?(?:移除|删除|废弃|弃用|更名|重命名)|不再|不存在)`)
	// "instead of `x`", which may set aside a name of ours as well as one that we lack.
	contrastBefore = pattern.Lazy(`(?i)\b(?:not|never|(?:instead of|rather than|unlike)(?: using)?)(?: (?:the|an?))* $`)
	// "there is no `x`", "the old `x` option".
	goneBefore = pattern.Lazy(`(?i)(?:\b(?:no|nor|lacks?|replaces?|replacing|supersedes|renamed?|removed|removal of|dropped|deleted|` +
		`(?:not|n['’]t|never|no longer) (?:have|provide|offer|support|expose|export|accept|use|call|need)s?|used to (?:be|have|use)|was|typo|` + former + `)` +
		`(?: (?:the|an?|any|such|from|called|named|known as|using|support for|need for))*[ :]*|(?:没有|不支持|移除了?|废弃|旧的|原来的) ?)$`)
	// A sentence that opens by setting itself in another time.
	otherTimeLead = pattern.Lazy(`(?i)^\W*(?:note\W+)?(?:previously|formerly|originally|historically|in the (?:past|future)|in a future|` +
		`(?:in|with|for|on) (?:older|earlier|previous|prior) |(?:before|prior to|until|up to) (?:\w+ )?v?\d|changed in (?:version )?v?\d)`)
	oldColumn  = pattern.Lazy(`(?i)^(?:` + former + `|before|was|from)\b`)
	goneAsCell = pattern.Lazy(`(?i)^\W*` + gone)
)

// saysGone reports whether the sentence says, of this name, that it does not exist today.
// A word elsewhere in the sentence says nothing of the name.
func (s sentence) saysGone() bool {
	struckOut := strings.Count(s.before, "~~")%2 == 1
	return struckOut || goneAfter().MatchString(s.after) || goneBefore().MatchString(s.before) || otherTimeLead().MatchString(s.before) ||
		oldColumn().MatchString(s.column) || slices.ContainsFunc(s.cells, goneAsCell().MatchString)
}
