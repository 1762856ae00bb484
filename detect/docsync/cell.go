package docsync

import (
	"slices"
	"strings"

	"audit/internal/pattern"
)

// column is a column that is not translated, such as types or defaults, by its place on each side.
type column struct {
	left, right int
	name        string
}

// matchColumns finds the columns whose cells are mostly the same on both sides,
// or whose heading says that they should be.
func matchColumns(left, right []string, pairs [][2]row) (columns []column) {
	const widest = 32
	left, right = left[:min(len(left), widest)], right[:min(len(right), widest)]
	if len(left) < 2 || len(right) < 2 {
		return nil
	}
	agreement := func(i, j int) float64 { return agreement(pairs, i+1, j+1) }
	for _, m := range align(len(left)-1, len(right)-1, func(i, j int) float64 { return 0.01 + agreement(i, j) }) {
		if m.left < 0 || m.right < 0 {
			continue
		}
		col := column{m.left + 1, m.right + 1, right[m.right+1]}
		if isForeign(col.name) {
			col.name = left[col.left]
		}
		if agreement(m.left, m.right) >= 0.5 || len(left) == len(right) && col.left == col.right && isNeutralHeading(col.name) {
			columns = append(columns, col)
		}
	}
	return columns
}

func agreement(pairs [][2]row, i, j int) float64 {
	equal, filled := 0, 0
	for _, p := range pairs {
		if a, b := p[0].cell(i), p[1].cell(j); !isBlank(a) || !isBlank(b) {
			if filled++; a == b {
				equal++
			}
		}
	}
	return float64(equal) / float64(max(filled, 1))
}

func (r row) cell(i int) string {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

func isNeutralHeading(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"type", "default", "version", "since", "param", "argument", "slotprops", "return"},
		func(word string) bool { return strings.HasPrefix(name, word) })
}

func (c *comparison) cell(col column, left, right row) {
	a, b := left.cell(col.left), right.cell(col.right)
	if a == b {
		return
	}
	x, y := valueOf(a), valueOf(b)
	if translatesBlank(a, y) || translatesBlank(b, x) {
		return
	}
	if isWording(x) || isWording(y) || isLabel(x) && isLabel(y) && !strings.EqualFold(col.name, "type") || sameValue(x, y) {
		return
	}
	if linksTo(c.left, left, x) || linksTo(c.right, right, y) {
		return
	}
	name := left.Key
	if name == "" {
		name = right.cell(0)
	}
	c.differ(col.weigh(x, y), name, at(left.Line, a), at(right.Line, b), strings.ToLower(col.name)+" of "+name)
}

// weigh trusts a column of types or defaults. Any other may hold samples, so that only its names and numbers count in full.
func (col column) weigh(a, b string) weight {
	isExact := func(cell string) bool { return isNumber(cell) || isCoined(cell) && !strings.ContainsAny(cell, " /") }
	if isForeign(col.name) || isNeutralHeading(col.name) || isExact(a) && isExact(b) {
		return major
	}
	return minor
}

// isReordered reports whether a column has the same cells on both sides, in whatever order.
func (col column) isReordered(pairs [][2]row) bool {
	left := mapped(pairs, func(p [2]row) string { return p[0].cell(col.left) })
	right := mapped(pairs, func(p [2]row) string { return p[1].cell(col.right) })
	slices.Sort(left)
	slices.Sort(right)
	return slices.Equal(left, right)
}

// translatesBlank reports whether one cell says "none" in words, and the other is one plain word, which may say the same.
func translatesBlank(cell, other string) bool {
	return isBlank(cell) && isForeign(cell) && other != "" && strings.Trim(strings.ToLower(other), "abcdefghijklmnopqrstuvwxyz") == "" && !isCoined(other) &&
		other != "true" && other != "false"
}

// linksTo reports whether a cell is the label of a link, such as "details", that stands in for a value.
func linksTo(p *passage, r row, cell string) bool {
	return cell != "" && cell == strings.ToLower(cell) && p.doc.labels()[at(r.Line, cell)]
}

// valueOf returns a cell without its remarks, or nothing for one that says "none".
func valueOf(cell string) string {
	if cell = strings.TrimSpace(remark().ReplaceAllString(cell, "")); isBlank(cell) {
		return ""
	}
	return cell
}

var (
	phrase        = pattern.Lazy(`(?i)[a-z]{2,} [a-z]{2,}`)
	parameterName = pattern.Lazy(`^\w+\??:`)
)

// isWording reports whether a cell is in a human language.
func isWording(cell string) bool { return isForeign(cell) || phrase().MatchString(cell) }

// isLabel accepts a word such as Cancel, which a default may hold in each language.
func isLabel(cell string) bool {
	cell = strings.Trim(cell, `"'`)
	return isCapitalised(cell) && !isCoined(cell) && !strings.ContainsAny(cell, "<[(|")
}

// sameValue disregards punctuation, letter case, the order of a union, and a
// name that only one side gives to its value.
func sameValue(a, b string) bool {
	parts := func(cell string) (all []string) {
		for _, word := range words(strings.ToLower(cell)) {
			all = append(all, strings.TrimPrefix(strings.Trim(word, "_"), "v"))
		}
		if strings.Contains(cell, "[]") && len(all) > 0 {
			all = append(all, "array")
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	if strings.Contains(a, ":") != strings.Contains(b, ":") || strings.HasPrefix(a, "{") != strings.HasPrefix(b, "{") {
		a, b = parameterName().ReplaceAllString(a, ""), parameterName().ReplaceAllString(b, "")
	}
	return slices.Equal(parts(a), parts(b))
}
