package docsync

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"audit/internal/document"
	"audit/internal/pattern"
)

// maxTables bounds how many tables of one section are aligned with each other.
const maxTables = 100

type table struct {
	Line   int
	Header []string
	Rows   []row
}

type row struct {
	Line  int
	Key   string // the name in the first cell; empty if that is prose
	Since string // a version beside the name
	Cells []string
}

var (
	versionTag = pattern.Lazy(`\bv?\.?(\d+\.\d+[\w.-]*)`)
	remark     = pattern.Lazy(`[(（][^()（）]*[^\x00-\x7f][^()（）]*[)）]| \([A-Za-z]+( [A-Za-z]+)+\)|\([A-Z][a-z]+( [a-z]+)*\)$`)
)

func readTable(b *document.Block) table {
	t := table{Line: b.Line}
	for _, cell := range b.Rows[0].Cells {
		t.Header = append(t.Header, cell.Plain())
	}
	for _, source := range b.Rows[1:] {
		r := row{Line: source.Line, Cells: mapped(source.Cells, visibleText)}
		r.Key, r.Since = readKey(source.Cells[0])
		t.Rows = append(t.Rows, r)
	}
	return t
}

// visibleText drops zero-width characters, which translation tools leave inside words.
func visibleText(cell document.Inline) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, cell.Plain())
}

func readKey(cell document.Inline) (key, since string) {
	text := strings.TrimLeft(cell.Text, " ~*")
	end := strings.IndexAny(text, " `(（")
	if len(cell.Spans) > 0 && text[0] == '`' {
		end = min(len(text), len(cell.Spans[0].Text)+2)
	}
	if end < 0 {
		end = len(text)
	}
	text, rest := text[:end], text[end:]
	if m := versionTag().FindStringSubmatch(rest); m != nil {
		since = m[1]
	}
	if !strings.HasPrefix(text, "`") && strings.HasPrefix(rest, " ") && len(rest) > 1 && since == "" && !strings.ContainsAny(rest[1:2], "`(/|<[-") {
		return "", "" // a phrase
	}
	text = strings.Trim(text, "` ~*,")
	if isForeign(text) || isBlank(text) {
		return "", ""
	}
	return text, since
}

func isBlank(cell string) bool {
	switch strings.ToLower(strings.Trim(cell, " -–—/\\_.")) {
	case "", "n/a", "无", "無", "なし", "없음", "нет":
		return true
	}
	return false
}

// tables compares the rows of each table with those of its counterpart.
func (c *comparison) tables() {
	left, right := c.left.Tables, c.right.Tables
	if max(len(left), len(right)) > maxTables {
		c.looseRows()
		return
	}
	keys := func(t table) (features []string) {
		for _, r := range t.Rows {
			features = append(features, r.Key)
		}
		return features
	}
	overlap := similarities(mapped(left, keys), mapped(right, keys))
	for _, m := range align(len(left), len(right), func(i, j int) float64 { return 0.1 + overlap(i, j) }) {
		switch {
		case m.right < 0:
			c.absentRows(c.left, c.right, left[m.left].Rows, true)
		case m.left < 0:
			c.absentRows(c.right, c.left, right[m.right].Rows, true)
		default:
			c.table(left[m.left], right[m.right])
		}
	}
}

// looseRows notes the rows that the other side never mentions, whichever table they are in.
func (c *comparison) looseRows() {
	rows := func(t table) []row { return t.Rows }
	c.absentRows(c.left, c.right, slices.Concat(mapped(c.left.Tables, rows)...), true)
	c.absentRows(c.right, c.left, slices.Concat(mapped(c.right.Tables, rows)...), true)
}

func (c *comparison) table(left, right table) {
	left.Rows, right.Rows = withoutRepeats(left.Rows, right.Rows), withoutRepeats(right.Rows, left.Rows)
	pairs, leftOnly, rightOnly, keyed := joinRows(left.Rows, right.Rows)
	switch {
	case keyed:
		// Unless a few of the keys are words, and translated.
		if len(leftOnly) != len(rightOnly) || !slices.ContainsFunc(slices.Concat(leftOnly, rightOnly), isProseRow) {
			c.absentRows(c.left, c.right, leftOnly, false)
			c.absentRows(c.right, c.left, rightOnly, false)
		}
	case len(left.Rows) == len(right.Rows):
		for i := range left.Rows {
			pairs = append(pairs, [2]row{left.Rows[i], right.Rows[i]})
		}
	}
	if filledRows(left) != filledRows(right) && !slices.ContainsFunc(slices.Concat(leftOnly, rightOnly), func(r row) bool { return keyed && r.Key != "" }) {
		c.differ(major, "table rows", at(left.Line, strconv.Itoa(len(left.Rows))), at(right.Line, strconv.Itoa(len(right.Rows))), string(kindRowCount))
	}
	for _, p := range pairs {
		c.since(p[0], p[1])
	}
	for _, col := range matchColumns(left.Header, right.Header, pairs) {
		if !keyed && col.isReordered(pairs) {
			continue // the rows were paired by their places alone
		}
		for _, p := range pairs {
			c.cell(col, p[0], p[1])
		}
	}
}

// filledRows counts the rows with a cell past the first. Any other is the end of a cell that was wrapped.
func filledRows(t table) int {
	n := 0
	for _, r := range t.Rows {
		if len(t.Header) == 1 || len(r.Cells) > 1 && slices.ContainsFunc(r.Cells[1:], func(cell string) bool { return cell != "" }) {
			n++
		}
	}
	return n
}

// withoutRepeats drops a row that repeats a name which the other table gives once: the reader misses nothing there.
func withoutRepeats(rows, others []row) []row {
	inOthers := map[string]int{}
	for _, r := range others {
		inOthers[r.Key]++
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		isRepeat := seen[r.Key] && isCoined(r.Key) && inOthers[r.Key] == 1
		seen[r.Key] = true
		return isRepeat
	})
}

// joinRows matches rows by their first cell or, if that is translated, by their second.
func joinRows(left, right []row) (pairs [][2]row, leftOnly, rightOnly []row, ok bool) {
	pairs, leftOnly, rightOnly = matchRows(left, right)
	enough := func() bool { return len(pairs) > 0 && 2*len(pairs) >= min(len(left), len(right)) }
	// Keys that are names on both sides are not translated, however few agree.
	if enough() || !slices.ContainsFunc(slices.Concat(left, right), func(r row) bool { return !isCoined(r.Key) }) {
		return pairs, leftOnly, rightOnly, true
	}
	bySecond := func(r row) row {
		if r.Key = r.cell(1); isWording(r.Key) || isBlank(r.Key) {
			r.Key = ""
		}
		return r
	}
	if pairs, leftOnly, rightOnly = matchRows(mapped(left, bySecond), mapped(right, bySecond)); enough() && len(left) != len(right) {
		return pairs, leftOnly, rightOnly, true
	}
	return nil, nil, nil, false
}

func isProseRow(r row) bool { return r.Key == "" || isCapitalised(r.Key) && !isCoined(r.Key) }

func isCapitalised(text string) bool {
	return len(text) > 1 && 'A' <= text[0] && text[0] <= 'Z' && 'a' <= text[1] && text[1] <= 'z'
}

func matchRows(left, right []row) (pairs [][2]row, leftOnly, rightOnly []row) {
	free := map[string][]int{}
	for j, r := range right {
		if r.Key != "" {
			free[rowID(r)] = append(free[rowID(r)], j)
		}
	}
	taken := make([]bool, len(right))
	for _, r := range left {
		if js := free[rowID(r)]; len(js) > 0 {
			pairs, free[rowID(r)], taken[js[0]] = append(pairs, [2]row{r, right[js[0]]}), js[1:], true
		} else {
			leftOnly = append(leftOnly, r)
		}
	}
	for j, r := range right {
		if !taken[j] {
			rightOnly = append(rightOnly, r)
		}
	}
	return pairs, leftOnly, rightOnly
}

// rowID is a key without the parameters or placeholders that follow the name.
func rowID(r row) string {
	if i := strings.IndexAny(r.Key, "( <["); i > 0 {
		return r.Key[:i]
	}
	return r.Key
}

// absentRows notes rows that have no counterpart. Where the other side has no
// table like theirs, it may hold the same in a list or elsewhere.
func (c *comparison) absentRows(have, lack *passage, rows []row, lenient bool) {
	var keys []term
	for _, r := range rows {
		if r.Key != "" && (!lenient || !isProseRow(r) && !mentions(lack.words(), r.Key)) {
			keys = append(keys, at(r.Line, r.Key))
		}
	}
	if len(keys) > 0 {
		c.only(have, major, kindRow, keys...)
	}
}

func mentions(v vocabulary, text string) bool {
	for _, word := range words(text) {
		if !v.has(word) {
			return false
		}
	}
	return true
}

// since compares the versions beside two keys. One side may give it in another cell.
func (c *comparison) since(left, right row) {
	lacks := func(r row, version string) bool { return !strings.Contains(strings.Join(r.Cells, " "), version) }
	if lacks(left, right.Since) || lacks(right, left.Since) {
		c.differ(minor, left.Key, at(left.Line, left.Since), at(right.Line, right.Since), "version of "+left.Key)
	}
}
