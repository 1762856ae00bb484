package prose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"audit/detect/docdrift/internal/claim"
	"audit/internal/document"
	"audit/internal/pattern"
)

// entry is a row, list item, heading or term that describes one name.
type entry struct {
	step
	line      int
	ref       reference
	heading   bool
	row       bool
	unmarked  bool // it is not set as code
	nested    bool // it follows an owner of its own, as in build.target
	typ       string
	typeLine  int
	value     claim.Stated // its default; the Text is empty if it gives none
	valueLine int
}

// isDetailed reports whether the entry gives a type or a default, as only an option's does.
func (e entry) isDetailed() bool { return e.typ != "" || e.value.Text != "" }

// group is the entries of one table, one list, or the headings under one heading.
type group struct {
	entries []entry
	at      int    // the block with which it begins
	parent  string // the name in the item under which it is nested
	ballot

	missing []string // see unlisted
}

var (
	nameColumn = pattern.Lazy(`(?i)^(?:(?:option|field|property|parameter|config|method) )?` +
		`(?:name|option|field|propert(?:y|ie)|prop|param(?:eter)?|arg(?:ument)?|attribute|key|setting|config|method|function|member)s?$` +
		`|^(?:参数|属性|字段|选项|配置项?|方法)名?称?$|^名称$`)
	typeColumn    = pattern.Lazy(`(?i)^(?:(?:data |value )?type|类型)$`)
	defaultColumn = pattern.Lazy(`(?i)^(?:defaults?(?: value)?|默认值?|缺省值)$`)
	itemLead      = pattern.Lazy("^(?:`[^`]+`|[A-Za-z_][\\w.]*(?:\\([^()]*\\))?)")
	afterLead     = pattern.Lazy(`^\s*(?:[:–—(]|- )`)
	itemType      = pattern.Lazy("^\\s*(?:\\(`?|[-:–—] `|`?[<{])([\\w.|\\[\\]* ]+?)(?:`?[),]|`(?:$|[ .,:])|[>}])")
	typeLine      = pattern.Lazy("(?m)^(?:Type|类型)[:：] *`([^`]+)`\\s*\\\\?$")
	// A name with its type or value, as in `retries?: number` or `null = False`.
	declaredName = pattern.Lazy(`^([A-Za-z_]\w*)(?:\??: | ?= ?)\S`)
	// A name alone on the first line of a paragraph, as in a list of definitions.
	term = pattern.Lazy("^[^\\pL`\n]*`([^`\n]+)`[ :\\\\]*(?:\n|$)")
)

// terms is the level of the entries that are paragraphs, which no list encloses.
const terms = 0

func groupsOf(doc *document.Document) []*group {
	var groups []*group
	open := map[int]*group{} // by a list's depth, or the negative of a heading's
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		maps.DeleteFunc(open, func(level int, _ *group) bool { return ends(b, level) })
		if b.Kind == document.Table {
			groups = append(groups, &group{entries: tableEntries(b), at: i})
			continue
		}
		e, level, ok := entryAt(doc.Blocks[i:])
		if !ok {
			continue
		}
		if open[level] == nil {
			open[level] = &group{at: i}
			if outer := open[level-1]; level > 1 && outer != nil {
				open[level].parent = outer.entries[len(outer.entries)-1].name
			}
			groups = append(groups, open[level])
		}
		open[level].entries = append(open[level].entries, e)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.entries) == 0 })
}

// ends reports whether the block ends the list or the run of headings at that level.
func ends(b *document.Block, level int) bool {
	if b.Kind == document.Heading {
		return level >= terms || b.Level < -level
	}
	return level > b.Level
}

// entryAt reads the entry with which the blocks begin.
func entryAt(blocks []document.Block) (e entry, level int, ok bool) {
	switch b := &blocks[0]; {
	case b.Kind == document.Heading:
		e, ok = headingEntry(blocks)
		return e, -b.Level, ok
	case b.Kind == document.Paragraph && b.Item:
		e, ok = itemEntry(blocks)
		return e, b.Level, ok
	case b.Level == 0 && isTerm(b):
		e, ok = entryNamed(term().FindStringSubmatch(b.Text)[1], b.Line)
		e.describe(until(blocks, isTerm))
		return e, terms, ok
	}
	return entry{}, 0, false
}

func isTerm(b *document.Block) bool {
	return b.Kind == document.Paragraph && !b.Item && len(b.Spans) > 0 && term().MatchString(b.Text)
}

// until returns the first block and those after it, up to a heading or one that passes the test.
func until(blocks []document.Block, stop func(*document.Block) bool) []document.Block {
	end := 1
	for end < len(blocks) && blocks[end].Kind != document.Heading && !stop(&blocks[end]) {
		end++
	}
	return blocks[:end]
}

// entryNamed reads a name such as `timeout`, `.read()`, `options.retry`, `max-age` or `size: int`.
func entryNamed(text string, line int) (entry, bool) {
	unmarked, opensAsCode := !strings.Contains(text, "`"), strings.HasPrefix(text, "`")
	text = strings.TrimRight(strings.TrimSpace(strings.ReplaceAll(text, "`", "")), "?*:")
	if match := declaredName().FindStringSubmatch(text); match != nil && opensAsCode {
		text = match[1]
	}
	ref, ok := parseReference(strings.ReplaceAll(text, "-", "_"))
	if !ok || strings.HasPrefix(text, "-") {
		return entry{}, false
	}
	e := entry{step: ref.last(), ref: ref, line: line, unmarked: unmarked}
	if !strings.Contains(text, e.name) {
		e.name = strings.ReplaceAll(e.name, "_", "-")
	}
	if ref.qualified() {
		isOption := isOptionsName(ref.first()) && !ref.mayBeFileName()
		e.nested = len(ref.steps) > 2 || !isOption && !e.called
	}
	return e, true
}

// isOptionsName reports whether the name is one by which pages call an object of options.
func isOptionsName(name string) bool {
	return slices.Contains([]string{"options", "opts", "config", "cfg", "settings", "props", "params"}, strings.ToLower(name))
}

func tableEntries(table *document.Block) []entry {
	if len(table.Rows) == 0 {
		return nil
	}
	column := func(title *regexp.Regexp) int {
		return slices.IndexFunc(table.Rows[0].Cells, func(c document.Inline) bool { return title.MatchString(c.Plain()) })
	}
	names, types, defaults := column(nameColumn()), column(typeColumn()), column(defaultColumn())
	if names < 0 && types <= 0 && defaults <= 0 {
		return nil
	}
	names = max(names, 0)

	var entries []entry
	for _, row := range table.Rows[1:] {
		if len(row.Cells) <= max(names, types, defaults) {
			continue
		}
		e, ok := entryNamed(row.Cells[names].Text, row.Line)
		if !ok {
			continue
		}
		e.row, e.typeLine, e.valueLine = true, row.Line, row.Line
		if types >= 0 {
			e.typ = row.Cells[types].Plain()
		}
		if defaults >= 0 {
			e.value = valueIn(row.Cells[defaults])
		} else {
			e.value, _ = claim.Default(row.Cells[len(row.Cells)-1].Text)
		}
		entries = append(entries, e)
	}
	return entries
}

// valueIn reads a cell that gives a default, or a dash for none.
func valueIn(cell document.Inline) claim.Stated {
	if strings.Trim(cell.Text, "`-–— ") == "" {
		return claim.Stated{}
	}
	stated, _ := claim.Cell(cell.Text)
	return stated
}

// itemEntry reads the list item with which the blocks begin.
func itemEntry(blocks []document.Block) (entry, bool) {
	item := &blocks[0]
	lead := itemLead().FindString(item.Text)
	rest := item.Text[len(lead):]
	e, ok := entryNamed(lead, item.Line)
	if !ok || e.unmarked && (isLabel(lead) || !e.called && !afterLead().MatchString(rest)) {
		return entry{}, false
	}
	e.readType(rest)
	e.describe(until(blocks, func(b *document.Block) bool {
		return b.Level < item.Level || b.Level == item.Level && b.Item
	}))
	return e, true
}

// isLabel reports whether the word opens a remark on an entry, as in "Returns: a list".
func isLabel(word string) bool {
	return slices.Contains([]string{"Returns", "Return", "Extends", "Throws", "Note", "Example", "Default", "Type", "Since", "See"}, word)
}

// headingEntry reads the heading with which the blocks begin, and what stands under it.
func headingEntry(blocks []document.Block) (entry, bool) {
	heading := &blocks[0]
	lead := heading.Text
	if len(heading.Spans) > 0 && heading.Spans[0].Offset == 0 {
		lead = "`" + heading.Spans[0].Text + "`"
	}
	e, ok := entryNamed(lead, heading.Line)
	if !ok {
		return entry{}, false
	}
	e.heading = true
	e.readType(strings.TrimPrefix(heading.Text, lead))
	section := until(blocks, func(*document.Block) bool { return false })
	e.describe(section[1:])
	if e.value.Text == "" {
		e.readDefaultSection(blocks[len(section):], heading.Level)
	}
	return e, true
}

// readType takes the type from what follows the name, as in "(string)" or "<number>".
func (e *entry) readType(rest string) {
	if match := itemType().FindStringSubmatch(rest); match != nil {
		e.typ, e.typeLine = match[1], e.line
	}
}

// readDefaultSection takes the default from a subsection that is titled so and holds only a value.
func (e *entry) readDefaultSection(blocks []document.Block, level int) {
	if len(blocks) < 2 || blocks[0].Level <= level || !defaultColumn().MatchString(blocks[0].Plain()) {
		return
	}
	if body := &blocks[1]; body.Kind == document.Paragraph && !strings.Contains(body.Text, "\n") {
		e.value, _ = claim.Cell(body.Text)
		e.valueLine = body.Line
	}
}

// describe takes the entry's type and default from the paragraphs about it. Once
// they turn to other names, such as an option's own options, it stops.
func (e *entry) describe(blocks []document.Block) {
	afterExample := false
	for i := range blocks {
		b := &blocks[i]
		if b.Kind == document.Table || b.Line != e.line && b.Item && strings.HasPrefix(b.Text, "`") {
			return
		}
		if b.Kind != document.Paragraph {
			afterExample = true
			continue
		}
		if at := typeLine().FindStringSubmatchIndex(b.Text); at != nil && e.typ == "" && !afterExample {
			e.typ, e.typeLine = b.Text[at[2]:at[3]], b.TextLine(at[0])
		}
		stated, ok := claim.Default(b.Text)
		if !ok || e.value.Text != "" {
			continue
		}
		// An item, or text after an example, may be about anything.
		isAside := afterExample || b.Item && b.Line != e.line && !strings.HasPrefix(b.Text, "Default")
		if stated.Labelled || !isAside && e.isSubjectOf(b, stated) {
			e.value, e.valueLine = stated, b.TextLine(stated.Offset)
		}
	}
}

// isSubjectOf reports whether the statement is about the entry, not another name in its sentence.
func (e *entry) isSubjectOf(b *document.Block, stated claim.Stated) bool {
	subject, ok := subjectOf(b, stated)
	if !ok || keyOf(subject.last().name) == keyOf(e.name) {
		return true
	}
	// An item may name other things in passing, unless it says "`other` defaults to".
	return b.Line == e.line && !strings.Contains(strings.ToLower(b.Text[:stated.Offset]), "` default")
}
