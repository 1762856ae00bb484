package prose

import (
	"regexp"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
)

// entry is a row, list item or heading that describes one name.
type entry struct {
	name     string
	line     int
	called   bool
	typ      string
	typeLine int
	value    claim.Stated // its default; the Text is empty if it gives none
	lineOf   int          // the line of that default
}

// group is the entries of one table, one list, or the headings under one heading.
type group struct {
	entries []entry
	at      int // the block with which it begins
}

var (
	nameColumn    = pattern.Lazy(`(?i)^(?:(?:option|field|property|parameter|config|method) )?(?:name|option|field|propert(?:y|ie)|prop|param(?:eter)?|arg(?:ument)?|attribute|key|setting|config|method|function|member)s?$|^(?:参数|属性|字段|选项|配置项?|方法)名?称?$|^名称$`)
	typeColumn    = pattern.Lazy(`(?i)^(?:(?:data |value )?type|类型)$`)
	defaultColumn = pattern.Lazy(`(?i)^(?:defaults?(?: value)?|默认值?)$`)
	itemLead      = pattern.Lazy("^`([^`]+)`|^([A-Za-z_][\\w.]*(?:\\(\\))?)\\s*(?:[:–—(]|- )")
	itemType      = pattern.Lazy("^\\s*(?:\\(`?|[-:–—] `|`?[<{])([\\w.|\\[\\]* ]+?)(?:`?[),]|`(?:$|[ .,:])|[>}])")
	typeLine      = pattern.Lazy("(?m)^Type: *`([^`]+)`\\s*\\\\?$")
)

func groupsOf(doc *document.Document) []group {
	var groups []group
	open := map[int]int{} // from a list's depth, or the negative of a heading's, to its group
	join := func(level, at int, e entry, ok bool) {
		if _, started := open[level]; ok && !started {
			open[level], groups = len(groups), append(groups, group{at: at})
		}
		if ok {
			groups[open[level]].entries = append(groups[open[level]].entries, e)
		}
	}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		for level := range open {
			if ends(b, level) {
				delete(open, level)
			}
		}
		switch {
		case b.Kind == document.Table:
			groups = append(groups, group{tableEntries(b), i})
		case b.Kind == document.Heading:
			e, ok := headingEntry(doc.Blocks[i:])
			join(-b.Level, i, e, ok)
		case b.Kind == document.Paragraph && b.Item:
			e, ok := itemEntry(doc.Blocks[i:])
			join(b.Level, i, e, ok)
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.entries) == 0 })
}

// ends reports whether the block ends the list or the run of headings at that level.
func ends(b *document.Block, level int) bool {
	if b.Kind == document.Heading {
		return level > 0 || b.Level < -level
	}
	return level > b.Level
}

// entryNamed reads a name such as `timeout`, `.read()`, `options.retry` or `max-age`.
func entryNamed(text string, line int) (entry, bool) {
	text = strings.TrimRight(strings.TrimSpace(strings.ReplaceAll(text, "`", "")), "?*:")
	ref, ok := parseReference(strings.ReplaceAll(text, "-", "_"))
	if !ok || strings.HasPrefix(text, "-") || len(ref.steps) > 2 || len(ref.steps) == 2 && (ref.isFileName() || !isOptionsName(ref.steps[0].name) && !ref.last().called) {
		return entry{}, false
	}
	e := entry{name: ref.last().name, line: line, called: ref.last().called}
	if !strings.Contains(text, e.name) {
		e.name = strings.ReplaceAll(e.name, "_", "-")
	}
	return e, true
}

func isOptionsName(name string) bool {
	return slices.Contains([]string{"options", "opts", "config", "cfg", "settings", "props", "params"}, strings.ToLower(name))
}

func tableEntries(table *document.Block) []entry {
	column := func(title func() *regexp.Regexp) int {
		return slices.IndexFunc(table.Rows[0].Cells, func(cell document.Inline) bool { return title().MatchString(cell.Plain()) })
	}
	names, types, defaults := column(nameColumn), column(typeColumn), column(defaultColumn)
	if names < 0 && (types > 0 || defaults > 0) {
		names = 0
	}
	var entries []entry
	for _, row := range table.Rows[1:] {
		if names < 0 || len(row.Cells) <= max(names, types, defaults) {
			continue
		}
		e, ok := entryNamed(row.Cells[names].Text, row.Line)
		if types >= 0 {
			e.typ, e.typeLine = row.Cells[types].Plain(), row.Line
		}
		if e.lineOf = row.Line; defaults >= 0 {
			e.value, _ = claim.Cell(row.Cells[defaults].Text)
		} else {
			e.value, _ = claim.Default(row.Cells[len(row.Cells)-1].Text)
		}
		if ok {
			entries = append(entries, e)
		}
	}
	return entries
}

// itemEntry reads the list item with which the blocks begin.
func itemEntry(blocks []document.Block) (entry, bool) {
	item := &blocks[0]
	lead := itemLead().FindStringSubmatch(item.Text)
	if lead == nil {
		return entry{}, false
	}
	e, ok := entryNamed(lead[1]+lead[2], item.Line)
	ok = ok && !slices.Contains([]string{"Returns", "Return", "Extends", "Throws", "Note", "Example", "Default", "Type", "Since", "See"}, lead[2]) // labels
	if match := itemType().FindStringSubmatch(item.Text[len(lead[1])+len(lead[2])+2*min(1, len(lead[1])):]); match != nil {
		e.typ, e.typeLine = match[1], item.Line
	}
	end := 1
	for end < len(blocks) && blocks[end].Kind != document.Heading && (blocks[end].Level > item.Level || blocks[end].Level == item.Level && !blocks[end].Item) {
		end++
	}
	e.describe(blocks[:end])
	return e, ok
}

// headingEntry reads the heading with which the blocks begin, and what stands under it.
func headingEntry(blocks []document.Block) (entry, bool) {
	heading := &blocks[0]
	name := heading.Text
	if len(heading.Spans) > 0 && heading.Spans[0].Offset == 0 {
		name = heading.Spans[0].Text
	}
	e, ok := entryNamed(name, heading.Line)
	if match := itemType().FindStringSubmatch(strings.TrimPrefix(heading.Text, "`"+name+"`")); match != nil {
		e.typ, e.typeLine = match[1], heading.Line
	}
	end := 1
	for end < len(blocks) && blocks[end].Kind != document.Heading {
		end++
	}
	e.describe(blocks[1:end])
	return e, ok
}

// describe takes the entry's type and default from the paragraphs about it. Once
// they turn to other names, such as an option's own options, it stops.
func (e *entry) describe(blocks []document.Block) {
	for i := range blocks {
		b := &blocks[i]
		if b.Kind != document.Paragraph || b.Line != e.line && b.Item && strings.HasPrefix(b.Text, "`") {
			return
		}
		if at := typeLine().FindStringSubmatchIndex(b.Text); at != nil && e.typ == "" {
			e.typ, e.typeLine = b.Text[at[2]:at[3]], b.TextLine(at[0])
		}
		if stated, ok := claim.Default(b.Text); ok && e.value.Text == "" && e.isSubjectOf(b, stated) {
			e.value, e.lineOf = stated, b.TextLine(stated.Offset)
		}
	}
}

// isSubjectOf reports whether the statement is about the entry, not another name in its sentence.
func (e *entry) isSubjectOf(b *document.Block, stated claim.Stated) bool {
	subject, ok := subjectOf(b, stated)
	return !ok || keyOf(subject.last().name) == keyOf(e.name) || b.Line == e.line && !strings.Contains(strings.ToLower(b.Text[:stated.Offset]), "` default")
}
