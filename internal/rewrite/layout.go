package rewrite

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/width"
)

// In reStructuredText the width of a title or a cell is syntax: a longer name would
// leave an underline too short, and a table that no longer parses.

// layout is a text with the edits that are made in it.
type layout struct {
	lines  []string // without their ends
	starts []int
	edits  map[int][]udiff.Edit // by line, from 0
}

// realign returns the further edits that keep a text's titles and tables well-formed.
func realign(text string, edits []udiff.Edit) []udiff.Edit {
	l := layout{edits: map[int][]udiff.Edit{}}
	start := 0
	for line := range strings.Lines(text) {
		l.lines, l.starts = append(l.lines, strings.TrimRight(line, " \t\r\n")), append(l.starts, start)
		start += len(line)
	}
	for _, e := range edits {
		next, _ := slices.BinarySearch(l.starts, e.Start+1)
		l.edits[next-1] = append(l.edits[next-1], e)
	}
	var more []udiff.Edit
	for i := 0; i < len(l.lines); i++ {
		if t, ok := l.tableAt(i); ok {
			more, i = append(more, t.realign()...), t.last
		} else if len(l.edits[i]) > 0 {
			more = append(more, l.adorn(i)...)
		}
	}
	return more
}

// columns returns the width of the text as docutils counts it.
func columns(text string) int {
	n := 0
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case r == '\ufeff':
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// offsetOf returns the offset of a column in the line, or -1 if the line has no character there.
func offsetOf(line string, column int) int {
	for offset, r := range line {
		if column == 0 {
			return offset
		}
		column -= runeColumns(r)
	}
	return -1
}

// growth returns by how many columns an edit lengthens line i.
func (l layout) growth(i int, e udiff.Edit) int {
	return columns(e.New) - columns(l.lines[i][l.within(i, e.Start):l.within(i, e.End)])
}

func (l layout) within(i, offset int) int { return min(offset-l.starts[i], len(l.lines[i])) }

// pad lengthens line i before an offset with copies of fill, or shortens it there if count is negative.
func (l layout) pad(i, offset, count int, fill string) udiff.Edit {
	at := l.starts[i] + offset
	return udiff.Edit{Start: at + min(count, 0), End: at, New: strings.Repeat(fill, max(count, 0))}
}

const adornments = "=-~^\"'`#*+_:."

func isAdornment(line string) bool {
	return len(line) > 1 && strings.Contains(adornments, line[:1]) && strings.Trim(line, line[:1]) == ""
}

// adorn fits the lines below and above a title to it, if they fitted it exactly or are now too short.
func (l layout) adorn(i int) []udiff.Edit {
	if i+1 == len(l.lines) || !isAdornment(l.lines[i+1]) {
		return nil
	}
	under, before := l.lines[i+1], columns(l.lines[i])
	after := before
	for _, e := range l.edits[i] {
		after += l.growth(i, e)
	}
	if len(under) < before || len(under) > before && len(under) >= after || len(under) == after {
		return nil
	}
	edits := []udiff.Edit{l.pad(i+1, len(under), after-len(under), under[:1])}
	if i > 0 && strings.TrimPrefix(l.lines[i-1], "\ufeff") == under {
		edits = append(edits, l.pad(i-1, len(l.lines[i-1]), after-len(under), under[:1]))
	}
	return edits
}

// table is a grid table or a simple one.
type table struct {
	layout
	first, last int
	isGrid      bool
	edges       []int // the columns before which cells end, in order
}

func isGridBorder(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "+-") && strings.Trim(line, "+-=") == ""
}

func isSimpleBorder(line string) bool {
	return strings.Contains(line, "= ") && strings.Trim(line, "= ") == ""
}

// tableAt returns the table whose top border is line i.
func (l layout) tableAt(i int) (table, bool) {
	t := table{layout: l, first: i, last: i, isGrid: isGridBorder(l.lines[i])}
	switch {
	case t.isGrid:
		t.readGrid()
	case isSimpleBorder(l.lines[i]):
		t.readSimple()
	}
	return t, t.last > t.first
}

func (t *table) readGrid() {
	corners := map[int]bool{}
	for i := t.first; i < len(t.lines); i++ {
		line := strings.TrimSpace(t.lines[i])
		if line == "" || line[0] != '+' && line[0] != '|' {
			break
		}
		t.last = i
		if !isGridBorder(line) {
			continue
		}
		for column, c := range t.lines[i] {
			if c == '+' {
				corners[column] = true
			}
		}
	}
	t.edges = slices.Sorted(maps.Keys(corners))[1:]
}

// readSimple leaves out the last column, which may be of any width.
func (t *table) readSimple() {
	top := t.lines[t.first]
	for column := 1; column < len(top); column++ {
		if top[column] == ' ' && top[column-1] == '=' {
			t.edges = append(t.edges, column)
		}
	}
	for i := t.first + 1; i < len(t.lines); i++ {
		if t.lines[i] == top && (i+1 == len(t.lines) || t.lines[i+1] == "") {
			t.last = i
			return
		}
	}
}

// end returns the offset at which a cell of line i ends at the edge. It is -1 if one spans it, or the line is shorter.
func (t table) end(i, edge int) int {
	offset := offsetOf(t.lines[i], edge)
	marks := " "
	if t.isGrid {
		marks = "|+"
	}
	if offset < 0 || !strings.Contains(marks, t.lines[i][offset:offset+1]) {
		return -1
	}
	return offset
}

// realign goes from left to right, and widens each column by what its fullest cell lacks.
func (t table) realign() []udiff.Edit {
	var edits []udiff.Edit
	owed := map[int]int{} // by line: how far its next cell's end must move to the right
	for n, edge := range t.edges {
		widen := 0
		for i := t.first; i <= t.last; i++ {
			owed[i] -= t.growthIn(i, n)
			widen = max(widen, -owed[i]-t.slack(i, edge))
		}
		for i := t.first; i <= t.last; i++ {
			owed[i] += widen
			if end := t.end(i, edge); end > 0 && owed[i] != 0 {
				edits, owed[i] = append(edits, t.pad(i, end, owed[i], t.fill(i, end))), 0
			}
		}
	}
	return edits
}

// growthIn returns by how much the edits that start in the n-th column lengthen line i.
func (t table) growthIn(i, n int) int {
	sum := 0
	for _, e := range t.edits[i] {
		column := columns(t.lines[i][:t.within(i, e.Start)])
		if column < t.edges[n] && (n == 0 || column >= t.edges[n-1]) {
			sum += t.growth(i, e)
		}
	}
	return sum
}

// slack returns how many columns the text of a cell may still take.
func (t table) slack(i, edge int) int {
	end := t.end(i, edge)
	if end < 0 {
		return max(0, edge-columns(t.lines[i]))
	}
	spaces := end - len(strings.TrimRight(t.lines[i][:end], " "))
	if t.isGrid {
		return max(0, spaces-1) // one sets the text off from the bar
	}
	return spaces
}

// fill returns what lengthens the cell of line i that ends at the offset: a border's own mark, or a space.
func (t table) fill(i, end int) string {
	line := t.lines[i]
	if t.isGrid && line[end] == '+' || !t.isGrid && strings.Trim(line, "=- ") == "" {
		return line[end-1 : end]
	}
	return " "
}
